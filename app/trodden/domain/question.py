"""What retrieval takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import Struct

from trodden.domain.filters import Filter
from trodden.domain.memory import Layer, Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    text: str
    zone: ZoneInfo
    now: datetime
    """What "last week" in the text is relative to."""
    as_of: datetime
    """The moment at which validity is judged: the present, unless the caller asked for another."""
    known_at: datetime | None = None
    limit: int = 10
    min_relevance: float | None = None
    """None means the ranker's own low default."""
    layers: tuple[Layer, ...] | None = None
    scope: str | None = None
    filter: Filter | None = None
    history: bool = False
    without: tuple[str, ...] = ()


class Hit(Struct, frozen=True, kw_only=True):
    """One ranked memory. It holds ids and numbers, and no remembered text, so that it can be cached.

    A question makes and copies many, which takes a struct a tenth of the time that it takes a frozen dataclass.
    """

    id: str
    score: float
    relevance: float
    reason: str
    signals: Mapping[str, float] = {}
    best: Span | None = None
    """The part of a long memory that best answers the question."""
    replies_to: str | None = None
    """The turn that asked what this short turn answers."""
    said_in: str | None = None
    """A claim's turn, when that is current and says more than the claim does. A context may show it instead."""
    outdated: bool = False
    path: tuple[Mapping[str, str | float], ...] = ()


@dataclass(frozen=True, slots=True)
class Stage:
    """What one stage of a recall kept, best first, as (id, score)."""

    name: str
    ms: float
    candidates: tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranking:
    hits: tuple[Hit, ...]
    stages: tuple[Stage, ...] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Why each strong candidate is not a hit, as a fixed phrase by id."""
    degraded: tuple[str, ...] = ()
    kind: bytes = b""
    """The kind of the question, under which feedback on it is filed."""
