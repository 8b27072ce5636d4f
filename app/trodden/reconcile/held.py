"""A claim with all that reconciling needs of it."""

from dataclasses import dataclass, replace

from trodden.domain.claim import USER, Change, Mention
from trodden.domain.record import Record
from trodden.domain.stance import Stance
from trodden.reconcile.plain import completed
from trodden.reconcile.records import Known


@dataclass(frozen=True, slots=True)
class Held:
    record: Record
    stance: Stance
    keys: tuple[int, ...] = ()
    """Claims that can bear on each other share one."""
    mentions: tuple[Mention, ...] = ()
    """Of a claim that is not yet stored."""
    turn_texts: frozenset[str] = frozenset()
    """Of a new claim or a corrected one: the turns that it came from."""

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def live(self) -> bool:
        return self.record.status in ("active", "proposed") and self.record.hidden != "revoked"

    @property
    def never_begins(self) -> bool:
        """It was still to come, and has been ended before its start."""
        start, end = self.stance.starts_at, self.record.valid_until
        return start is not None and end is not None and end <= start

    @property
    def known(self) -> Known:
        record, stance = self.record, self.stance
        return Known(
            id=record.id,
            text=record.text,
            occurred_at=stance.said_at,
            kind=stance.kind,
            subject=stance.subject,
            subject_key=stance.subject_key,
            attribute=stance.attribute,
            value=stance.value,
            keyed=record.direct and record.attribute is not None,
            negated=stance.negated,
            change=stance.change,
            origin=stance.origin,
            scope=record.scope,
            # The rules read an end from `valid_until`, so what has expired is weighed as it was in its time.
            status="active" if record.status == "expired" else record.status,
            # With no date of its own a claim is valid from when it was first said, but may have been true long before.
            valid_from=None if record.valid_from == record.occurred_at else record.valid_from,
            valid_until=record.valid_until,
        )


def hold(
    record: Record, said_seq: int, own_name: str | None, *, negated: bool = False, change: Change = "none"
) -> Held:
    """A new claim. A subject that is the user's own name is the user."""
    stance = Stance(
        memory_id=record.id,
        kind=record.kind,
        origin=record.origin,
        said_at=record.occurred_at,
        said_seq=said_seq,
        subject=record.subject,
        attribute=record.attribute,
        value=record.value,
        negated=negated,
        change=change,
        term=record.valid_until,
    )
    read = completed(Held(record, stance).known)
    owner, possessive, rest = (read.subject or "").partition("'s ")
    is_own = own_name is not None and owner.casefold() == own_name.casefold()
    stance = replace(
        stance,
        kind=read.kind,
        subject=f"{USER}{possessive}{rest}" if is_own else read.subject,
        attribute=read.attribute,
        value=read.value,
        negated=read.negated,
        change=read.change,
    )
    return Held(record, stance)


def backdated(fact: Held) -> Held:
    """A state that a caller dates only by its start takes its place among others by that, whenever it is sent."""
    record, stance = fact.record, fact.stance
    is_state = stance.change == "none" and stance.kind != "event"
    if is_state and record.valid_from and record.valid_from < record.occurred_at == record.captured_at:
        return replace(fact, stance=replace(stance, said_at=record.valid_from))
    return fact
