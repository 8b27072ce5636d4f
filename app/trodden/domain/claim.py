"""What extraction takes and gives."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from trodden.domain.memory import Kind, Layer, Origin, Role, Span

USER = "user"
"""The subject of a claim about the user, when their turn names no speaker."""

Change = Literal["none", "became", "replaced", "added", "ended", "past"]
"""What the words say of change: nothing; "now", "moved to"; "switched to", "instead"; "also", "a second";
"no longer", "left"; "used to"."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """A stored turn. Hidden and erased characters are spaces, so offsets into `text` are offsets into the turn."""

    id: str
    text: str
    role: Role
    origin: Origin
    occurred_at: datetime
    zone: ZoneInfo
    speaker: str | None = None
    scope: str | None = None
    before: tuple["Turn", ...] = ()
    """The few turns that came just before it in its conversation, oldest first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """A person, place or thing that a claim names."""

    name: str | None
    """"Tom", "Locker 214"; None when known only by relation, as in "my sister"."""
    kind: Literal["person", "place", "organisation", "thing"]
    relation: str | None = None
    """What it is to `owner`: "brother", "boss"."""
    owner: str | None = None
    is_subject: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """One short statement that stands alone."""

    text: str
    span: Span
    """The fewest words of the turn that reveal it. Deleting the claim erases them."""
    occurred_at: datetime
    """When an event happened. For any other kind, when it was said: `valid_from` holds when it began."""
    layer: Layer = "semantic"
    kind: Kind = "fact"
    subject: str | None = None
    attribute: str | None = None
    value: str | None = None
    negated: bool = False
    change: Change = "none"
    origin: Origin = "stated"
    confidence: float = 0.9
    scope: str | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True, slots=True)
class Dropped:
    """A part of a turn that gave no claim. `why` is a fixed phrase, never the turn's words."""

    span: Span
    why: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Extraction:
    """What one extractor made of one turn."""

    extractor: str
    claims: tuple[Claim, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
