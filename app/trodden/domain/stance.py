"""What reconciling keeps beside a claim."""

from dataclasses import dataclass
from datetime import datetime

from trodden.domain.claim import Change
from trodden.domain.memory import Kind, Origin


@dataclass(frozen=True, slots=True, kw_only=True)
class Stance:
    """A claim as the rules read it. What a caller's fact left out is filled in here, and not in the memory."""

    memory_id: str
    kind: Kind
    origin: Origin
    """`stated` once the person has confirmed it."""
    said_at: datetime
    """When an event happened. For any other kind, the time of its latest source."""
    said_seq: int
    """That source's place in the order of arrival, which decides between equal times."""
    subject: str | None = None
    subject_key: str | None = None
    """The entity that the subject is."""
    attribute: str | None = None
    value: str | None = None
    negated: bool = False
    change: Change = "none"
    term: datetime | None = None
    """The end that it came with, before any other claim cut it short."""
    starts_at: datetime | None = None
    """Set while it is yet to become true."""
    unsettled: bool = False
    """It may repeat or contradict a claim that it was never weighed against. Consolidation will do that."""
