"""What reconciling takes and gives."""

from dataclasses import dataclass
from datetime import datetime

from trodden.domain.claim import Change
from trodden.domain.memory import Kind, Origin, Status


@dataclass(frozen=True, slots=True, kw_only=True)
class Known:
    """A stored claim, or one that is about to be stored."""

    id: str
    text: str
    occurred_at: datetime
    """When an event happened. For any other kind, when it was last said: the latest of its sources."""
    kind: Kind = "fact"
    subject: str | None = None
    subject_key: str | None = None
    """The entity that the subject was resolved to. Without one, the words of `subject` are compared."""
    attribute: str | None = None
    value: str | None = None
    keyed: bool = False
    """A caller chose the attribute, and so means a new value to replace the old unless it holds many."""
    negated: bool = False
    change: Change = "none"
    origin: Origin = "stated"
    scope: str | None = None
    status: Status = "active"
    valid_from: datetime | None = None
    valid_until: datetime | None = None


@dataclass(frozen=True, slots=True)
class Retirement:
    """Known claim `id` stops being true `at` this time. If that is still to come, it stays active until then."""

    id: str
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What to do with a new claim."""

    why: str
    """A fixed phrase for the trace, never the claim's words."""
    same_as: str | None = None
    """Store no row: add a source to this claim. `supersedes` still applies, in favour of that claim."""
    status: Status = "active"
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    superseded_by: str | None = None
    """The known claim that ends the new one, at `valid_until`."""
    refines: str | None = None
    """A wider claim that the new one narrows. Both stay true."""
    supersedes: tuple[Retirement, ...] = ()
    follows: tuple[str, ...] = ()
    """Claims that the new one would replace, had they not ended already."""
    conflicts_with: tuple[str, ...] = ()
