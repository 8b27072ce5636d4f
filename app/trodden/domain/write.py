"""What a caller asks to have remembered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from trodden.domain.memory import Category, Channel, Kind, Layer, Origin, Role, SensitiveSpan


@dataclass(frozen=True, slots=True, kw_only=True)
class Envelope:
    """What applies to everything in one write."""

    conversation: str | None = None
    occurred_at: datetime | None = None
    source: Channel = "user"
    scope: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    expires_at: datetime | None = None
    extract: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One voice's text, whatever shape it arrived in."""

    role: Role
    text: str
    speaker: str | None = None
    ref: str | None = None
    occurred_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Piece:
    """The text of one turn, or of one chunk of a document."""

    text: str
    sensitive: tuple[SensitiveSpan, ...]


@dataclass(frozen=True, slots=True)
class Captured:
    """A message with its secrets gone, cut into the pieces that will be stored."""

    message: Message
    pieces: tuple[Piece, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrival:
    """The trace that a message leaves so that it is known when sent again. It outlives the turn, and holds no words."""

    position: int
    digest: bytes
    previous: int | None = None
    """The position of the message that it followed. Regenerated replies make this a tree."""
    ref_digest: bytes | None = None
    time_digest: bytes | None = None
    """Of the message's own `occurred_at`, if it had one."""
    day_digest: bytes | None = None
    """Of the write's `occurred_at`, or else of the day."""
    memory_ids: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    text: str
    layer: Layer | None = None
    kind: Kind | None = None
    subject: str | None = None
    attribute: str | None = None
    value: str | None = None
    origin: Origin | None = None
    confidence: float | None = None
    derived_from: tuple[str, ...] = ()
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    sensitivity: tuple[Category, ...] = ()
