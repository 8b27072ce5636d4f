"""A memory: a turn, a claim or a pointer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Layer = Literal["episodic", "semantic", "procedural", "identity", "pointer"]
Kind = Literal[
    "turn", "document", "fact", "preference", "event", "interpretation", "commitment", "procedure", "summary", "pointer"
]
Origin = Literal["stated", "observed", "inferred"]
Status = Literal["proposed", "active", "superseded", "corrected", "expired", "compressed", "revoked"]
Authority = Literal["context", "guidance"]
Category = Literal["health", "finance", "sexuality", "religion", "politics", "legal", "government_id"]
Effect = Literal["pure", "read", "write"]
Role = Literal["user", "assistant", "system", "tool", "document"]
Channel = Literal["user", "agent", "tool", "document"]
"""Who sent it in: the `source` of a write."""


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """Characters `start` up to `end` of a turn's text."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class SensitiveSpan:
    start: int
    end: int
    categories: tuple[Category, ...]


@dataclass(frozen=True, slots=True)
class Source:
    """Where a memory came from. A turn's source is itself."""

    episode_id: str
    ref: str | None
    conversation: str | None
    quote: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """A memory as one reader may see it: what is hidden from them is already gone from `text` and `sources`."""

    id: str
    seq: int
    """Order of arrival within the user. Turns of one conversation follow each other in this order."""
    layer: Layer
    kind: Kind
    text: str
    captured_at: datetime
    occurred_at: datetime
    origin: Origin = "stated"
    status: Status = "active"
    confidence: float = 1.0
    authority: Authority = "context"
    subject: str | None = None
    attribute: str | None = None
    value: str | None = None
    scope: str | None = None
    sensitivity: tuple[Category, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    retired_at: datetime | None = None
    """When Trodden learned that it was superseded or corrected: the second clock, which `known_at` reads."""
    superseded_by: str | None = None
    conflicts_with: tuple[str, ...] = ()
    derived_from: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    conversation: str | None = None
    source: Channel = "user"
    role: Role | None = None
    """Set on turns only."""
    speaker: str | None = None
    key: str | None = None
    effect: Effect | None = None
    """These two are set on pointers only."""


def status_at(memory: Memory, now: datetime) -> Status:
    """Validity is judged when read, and does not wait for a job. `store.conditions.STATUS` is the twin in SQL."""
    if memory.status == "active" and memory.valid_until is not None and memory.valid_until <= now:
        return "superseded" if memory.superseded_by else "expired"
    return memory.status
