"""What extraction and reconciling did with a turn: spans, ids and fixed phrases, and none of its words."""

from dataclasses import dataclass

from trodden.domain.memory import Span


@dataclass(frozen=True, slots=True)
class Step:
    span: Span
    why: str
    memory_id: str | None = None
    """The claim that holds what the span said. None when it was dropped."""
    related: tuple[str, ...] = ()
    """The claims that it was weighed against, where that had an effect."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    memory_id: str
    extractor: str | None = None
    """None when the turn was hidden or retired before it could be read."""
    input_tokens: int = 0
    output_tokens: int = 0
    steps: tuple[Step, ...] = ()
