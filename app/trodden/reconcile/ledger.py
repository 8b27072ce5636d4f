"""Applies the rules' outcomes to claims in memory, so that a whole batch is read and written once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from trodden.domain.record import Action, Record
from trodden.reconcile.claims import reconcile
from trodden.reconcile.duplicates import absorbs
from trodden.reconcile.held import Held
from trodden.reconcile.records import Known, Outcome

CLAIMS_A_KEY = 12
"""A claim is weighed against this many of the latest under each of its keys, so its cost has a ceiling."""
_INSTANT = timedelta(microseconds=1)
_RETRY_WINDOW = timedelta(days=1)
_CAPTURE_LAG = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Decision:
    memory_id: str
    """The memory that holds the claim: the new one, or one that said it before."""
    why: str
    related: tuple[str, ...] = ()
    veils: bool = False
    """That memory is sensitive or corrected, which can hide the words that it rests on."""


class Ledger:
    def __init__(self, stored: Iterable[Held], now: datetime) -> None:
        self._now = now
        self.before = {held.id: held for held in sorted(stored, key=lambda held: held.stance.said_at)}
        self.after = dict(self.before)
        self.history: list[tuple[Action, str, str | None]] = []
        """What happened, to which memory, because of which."""
        self.merged: list[tuple[Record, Record]] = []
        """Each duplicate, with the memory that now stands for it."""
        self._by_key: defaultdict[int, list[str]] = defaultdict(list)
        for held in self.before.values():
            self._index(held)

    def admit(self, new: Held, *, own_row: bool = False) -> Decision:
        """`own_row` keeps the claim as a memory of its own even if it repeats another."""
        near = self._near(new)
        outcome = reconcile(new.known, [_beside(old, new) for old in near])
        if not outcome.same_as and (wrong := _corrected_twin(new, near)):
            return Decision(wrong.id, "repeats what was corrected", veils=True)
        twin = self.after[outcome.same_as] if outcome.same_as else None
        if twin and not own_row and (not new.record.direct or absorbs(twin.record, new.record)):
            self._repeat(twin, new)
            memory_id = twin.id
        else:
            upcoming = new.record.valid_from if new.record.valid_from and new.record.valid_from > self._now else None
            self.after[new.id] = replace(new, stance=replace(new.stance, starts_at=upcoming, unsettled=bool(twin)))
            self._index(new)
            self._judge(new.id, outcome)
            memory_id = new.id
        self._affect_others(memory_id, outcome)
        related = (*(lost.id for lost in outcome.supersedes), *outcome.conflicts_with)
        related += tuple(filter(None, (outcome.superseded_by, outcome.refines)))
        return Decision(memory_id, outcome.why, related, bool(self.after[memory_id].record.sensitivity))

    def review(self, memory_id: str, *, merge: bool) -> None:
        """Weigh a stored claim again, after something other than a new claim has changed what it bears on."""
        self._restate(memory_id, unsettled=False)
        held = self.after[memory_id]
        if held.record.hidden == "revoked" or held.record.status in ("corrected", "compressed"):
            return
        outcome = reconcile(held.known, [_beside(old, held) for old in self._near(held)])
        if not held.live:
            # It is history, and in its time it still ended what came before it.
            self._affect_others(memory_id, Outcome(why=outcome.why, supersedes=outcome.supersedes))
            return
        twin = self.after[outcome.same_as] if outcome.same_as else None
        if twin and not merge:
            self._restate(memory_id, unsettled=True)
        elif twin and twin.live and absorbs(twin.record, held.record):
            memory_id = self._merge(held, twin)
        elif twin and twin.live and twin.stance.origin == held.stance.origin and absorbs(held.record, twin.record):
            self._merge(twin, held)
        else:
            self._judge(memory_id, outcome)
        self._affect_others(memory_id, outcome)

    def _index(self, held: Held) -> None:
        for key in held.keys:
            self._by_key[key].append(held.id)

    def _near(self, new: Held) -> list[Held]:
        # Twice as many as are fetched, so that a batch's own claims do not push out all the stored ones.
        ids = dict.fromkeys(memory_id for key in new.keys for memory_id in self._by_key[key][-2 * CLAIMS_A_KEY :])
        return [self.after[i] for i in ids if i != new.id and self.after[i].record.hidden != "revoked"]

    def _revise(self, memory_id: str, **changes: Any) -> None:
        held = self.after[memory_id]
        self.after[memory_id] = replace(held, record=replace(held.record, **changes))

    def _restate(self, memory_id: str, **changes: Any) -> None:
        held = self.after[memory_id]
        self.after[memory_id] = replace(held, stance=replace(held.stance, **changes))

    def _repeat(self, twin: Held, again: Held) -> None:
        """A weaker source adds no standing, however often it speaks."""
        if again.stance.origin != twin.stance.origin:
            return
        first, said = twin.record, again.record.occurred_at
        self._revise(twin.id, direct=first.direct or again.record.direct)
        if (again.stance.said_at, again.stance.said_seq) > (twin.stance.said_at, twin.stance.said_seq):
            self._restate(twin.id, said_at=again.stance.said_at, said_seq=again.stance.said_seq)
        if said < first.occurred_at == first.valid_from:
            self._revise(twin.id, occurred_at=said, valid_from=said)

    def _merge(self, duplicate: Held, keeper: Held) -> str:
        self._repeat(keeper, duplicate)
        # Derived from the keeper, so that revoking or deleting the fact reaches this wording of it too.
        self._revise(duplicate.id, status="compressed", retired_at=self._now, derived_from=(keeper.id,))
        self.history.append(("compressed", duplicate.id, keeper.id))
        self.merged.append((duplicate.record, keeper.record))
        return keeper.id

    def _judge(self, memory_id: str, outcome: Outcome) -> None:
        record = self.after[memory_id].record
        if outcome.status == "proposed" and record.status == "active":
            self._revise(memory_id, status="proposed", authority="context")
            self.history.append(("proposed", memory_id, next(iter(outcome.conflicts_with), None)))
        if outcome.valid_until and (outcome.superseded_by or outcome.status == "superseded"):
            self._retire(memory_id, outcome.valid_until, outcome.superseded_by, past=outcome.status == "superseded")

    def _affect_others(self, memory_id: str, outcome: Outcome) -> None:
        for lost in outcome.supersedes:
            if lost.id != memory_id:
                self._retire(lost.id, max(lost.at, self.after[lost.id].stance.said_at), memory_id)
        for earlier in outcome.follows if self.after[memory_id].record.status == "active" else ():
            # "I have left Northwind" ends the old job, but it is the new job that takes its place.
            ender = self.after.get(self.after[earlier].record.superseded_by or "")
            if ender and ender.stance.negated and ender.live:
                self._revise(earlier, superseded_by=memory_id)
        for rival in outcome.conflicts_with:
            if self.after[memory_id].live and self.after[rival].live:
                for one, other in ((memory_id, rival), (rival, memory_id)):
                    self._revise(one, conflicts_with=tuple(sorted({*self.after[one].record.conflicts_with, other})))
        if outcome.refines:
            self.history.append(("refined", outcome.refines, memory_id))

    def _retire(self, memory_id: str, at: datetime, successor: str | None, *, past: bool = False) -> None:
        """One that ends later stays active until then: validity is judged when read."""
        record = self.after[memory_id].record
        until = min(at, record.valid_until or at)
        # "I used to live in Hull" does not say since when.
        since = None if successor is None and record.valid_from == record.occurred_at else record.valid_from
        self._revise(
            memory_id,
            valid_from=since,
            valid_until=until,
            superseded_by=successor,
            retired_at=record.retired_at or self._now,
        )
        if (past or until <= self._now) and record.status != "superseded":
            self._revise(memory_id, status="superseded")
            self.history.append(("superseded", memory_id, successor))


def _beside(old: Held, new: Held) -> Known:
    """The old claim as it stood when the new one was said."""
    known, said = old.known, new.stance.said_at
    # The turns of one write share a time. A retry can extract them out of order, and must not change the winner.
    if known.occurred_at == said and (old.stance.said_seq, old.record.seq) > (new.stance.said_seq, new.record.seq):
        return replace(known, occurred_at=said + _INSTANT)
    if known.occurred_at > said and _overtakes(new, old):
        return replace(known, occurred_at=said - _INSTANT)
    # An import can fall inside the time of a claim that has since been superseded, and then ends it sooner.
    if known.status == "superseded" and known.valid_until and known.occurred_at <= said < known.valid_until:
        return replace(known, status="active")
    return known


def _overtakes(new: Held, old: Held) -> bool:
    """Whether a backdated fact that still holds arrived after a claim with no date, and so is the later word."""
    holds = new.record.valid_until is None or new.record.valid_until > new.record.occurred_at
    undated = old.stance.said_at >= old.record.occurred_at > old.record.captured_at - _CAPTURE_LAG
    is_backdated = new.record.direct and new.stance.said_at < new.record.occurred_at
    return is_backdated and holds and undated and old.record.seq < new.record.seq


def _corrected_twin(new: Held, near: list[Held]) -> Held | None:
    """The corrected claim that this one brings up again: said before the correction, or the same turn sent again."""
    for old in near:
        if old.record.status == "corrected" and (_said_again(new, old) or _inferred_again(new, old)):
            as_it_was = replace(old.known, status="active", valid_from=None, valid_until=new.record.valid_until)
            if reconcile(new.known, [as_it_was]).same_as:
                return old
    return None


def _said_again(new: Held, old: Held) -> bool:
    if not (old.record.retired_at and old.turn_texts and new.turn_texts):
        return False
    since = new.stance.said_at - old.record.retired_at
    return since <= timedelta() or (since < _RETRY_WINDOW and bool(new.turn_texts & old.turn_texts))


def _inferred_again(new: Held, old: Held) -> bool:
    """An inference that the person rejected or corrected, with no evidence that it did not have then."""
    both_inferred = new.stance.origin == old.stance.origin == "inferred"
    return both_inferred and set(new.record.derived_from) <= set(old.record.derived_from)
