"""What becomes of a new claim, and of the known claims that it bears on."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from trodden.domain.claim import USER
from trodden.extract.attributes import KINDS
from trodden.extract.words import stemmed, stems
from trodden.reconcile.denials import is_attainment
from trodden.reconcile.exclusions import sides
from trodden.reconcile.names import find_name
from trodden.reconcile.readings import Bearing, Reading, read_claim
from trodden.reconcile.records import Known, Outcome, Retirement
from trodden.reconcile.rivalry import bearing

_MOST_KEYS = 16
_LONGEST_KEY = 80
_RANK = {"inferred": 0, "observed": 1, "stated": 2}
# A change from long before a claim was made says nothing of that claim: "I moved to Leeds in 2010".
_OLD_NEWS = timedelta(days=730)

_Verdict = Literal["wins", "gives way", "outranked", "undecided", "coexists"]


def lookup_keys(claim: Known) -> tuple[str, ...]:
    """A claim shares one of these with each claim that it can bear on. None of them gathers all that a user likes."""
    reading = read_claim(claim)
    about = " ".join(reading.path) or USER
    if reading.claim.kind == "event":
        gained = [f"{about}|sought {word}" for word in reading.core[-1:] if is_attainment(reading)]
        return tuple(key[:_LONGEST_KEY] for key in (f"event|{' '.join(stems(claim.text))}", *gained))
    owner = " ".join(reading.owner) or USER
    kinds = [f"~{kind}" for kind in reading.fillers if kind in KINDS and kind not in ("weekday", "month")]
    marks = [f"={reading.attribute}"] if reading.holds != "many" or not reading.words else []
    marks += ["=residence"] if reading.attribute == "dwelling" else []
    marks += [f"!{row}" for row, _ in sorted(sides(reading))[:3]]
    verb = reading.verb or " ".join(stems(reading.claim.value or "")[:2] if reading.attribute == "does" else ())
    marks += [verb, *reversed(reading.core[-3:]), *sorted(reading.displaced)[:2], *kinds[:2]]
    marks += [
        *sorted(reading.kind_names),
        *sorted(reading.context),
        *stems(reading.attribute)[: reading.holds != "many"],
    ]
    marks += [f"sought {word}" for word in reading.core[-1:] if reading.verb in stemmed("pursuits")]
    keys = [f"{owner}|{word}" for word in reading.topic[-2:] if not claim.subject_key or "weekday" in reading.fillers]
    if reading.about_a_thing and (name := find_name(reading)):
        keys += [f"{owner}|{min(name.words)}"]
    if not stemmed("undertakings").isdisjoint(reading.topic) or reading.attribute == "is":
        keys += [f"{owner}|{mark}" for mark in (*kinds[:2], *reading.core[-2:])]
    anchors = [about, claim.subject_key] if claim.subject_key else [about]
    keys += [f"{anchor[-48:]}|{mark}" for mark in marks if mark for anchor in anchors]
    keys += [f"text|{' '.join(stems(claim.text[:200]))}"] if not keys else []
    return tuple(dict.fromkeys(key[:_LONGEST_KEY] for key in keys))[:_MOST_KEYS]


def reconcile(new: Known, known: Sequence[Known]) -> Outcome:
    """A conflict is decided by origin, then scope, then event time. Where these cannot tell, both claims stay."""
    reading = read_claim(new)
    new = reading.claim
    related = [
        (old, found)
        for old in known
        if old.id != new.id
        and old.status in ("active", "proposed", "superseded")
        and (found := _bearing(reading, read_claim(old))) != "none"
    ]
    verdicts: list[tuple[Known, _Verdict]] = [
        (old, _verdict(new, old, found)) for old, found in related if found in ("contradicts", "doubtful")
    ]

    def judged(verdict: _Verdict) -> list[Known]:
        return [old for old, given in verdicts if given == verdict]

    outcome = Outcome(
        why="new",
        status=new.status,
        valid_from=new.valid_from,
        valid_until=new.valid_until,
        conflicts_with=tuple(old.id for old in judged("outranked") + judged("undecided")),
    )
    twin = next((old for old, found in related if found == "same" and _repeats(new, old)), None)
    if judged("outranked"):
        return replace(outcome, why="contradicts a better source", status="proposed", same_as=twin.id if twin else None)
    if judged("gives way"):
        outcome = _ended_by(outcome, new, min(judged("gives way"), key=_start))
    elif new.change == "past":
        outcome = replace(outcome, why="told as past", status="superseded", valid_until=new.occurred_at)
    weaker = [old for old, found in related if found == "same" and _improves(new, old)]
    retired = tuple(Retirement(old.id, _handover(new, old)) for old in judged("wins") + weaker)
    followed = tuple(old.id for old, found in related if found == "contradicts" and _follows(new, old))
    outcome = replace(outcome, supersedes=retired, follows=followed)
    if twin and (outcome.status == twin.status or (twin.status == "active" and not outcome.superseded_by)):
        return replace(outcome, why="said before", same_as=twin.id)
    wider = next((old.id for old, found in related if found == "narrows" and _repeats(new, old)), None)
    if outcome.why == "new":
        reasons = (
            (retired, "replaces an earlier claim"),
            (outcome.conflicts_with, "disagrees with a claim, and the rules cannot tell which holds"),
            (wider, "narrows a known claim"),
        )
        outcome = replace(outcome, why=next((why for applies, why in reasons if applies), "new"))
    return replace(outcome, refines=wider)


def _bearing(new: Reading, old: Reading) -> Bearing:
    if new.claim.occurred_at >= old.claim.occurred_at:
        return bearing(new, old)
    found = bearing(old, new)
    return "none" if found == "narrows" else found


def _start(claim: Known) -> datetime:
    return claim.valid_from or claim.occurred_at


def _ended(claim: Known, at: datetime) -> bool:
    return claim.valid_until is not None and claim.valid_until <= at


def _repeats(new: Known, old: Known) -> bool:
    """Whether the new claim can be one more source of the old."""
    if old.scope != new.scope or _RANK[old.origin] < _RANK[new.origin]:
        return False
    if old.status == "superseded":
        return old.change == new.change == "past" or (
            _start(old) <= new.occurred_at and not _ended(old, new.occurred_at)
        )
    same_term = new.valid_until in (None, old.valid_until) or old.valid_until is None
    upcoming = [_start(claim) > new.occurred_at and claim.valid_from is not None for claim in (new, old)]
    confirms = old.status == "proposed" and new.status == "active" and new.origin == "stated"
    return same_term and not _ended(old, new.occurred_at) and upcoming[0] >= upcoming[1] and not confirms


def _improves(new: Known, old: Known) -> bool:
    """Whether the new claim is the old one again, from a better source or with a new term."""
    live = old.status != "superseded" and not _ended(old, new.occurred_at) and new.status == "active"
    return live and old.scope == new.scope and _RANK[new.origin] >= _RANK[old.origin] and not _repeats(new, old)


def _follows(new: Known, old: Known) -> bool:
    holds_now = not new.negated and _start(new) <= new.occurred_at and new.change != "past"
    peer = old.scope == new.scope and _RANK[new.origin] >= _RANK[old.origin]
    return holds_now and peer and old.status == "superseded" and _ended(old, new.occurred_at)


def _verdict(new: Known, old: Known, found: Bearing) -> _Verdict:
    if old.scope != new.scope and old.scope and new.scope:
        return "coexists"
    later = new.occurred_at >= old.occurred_at
    first, second = (old, new) if later else (new, old)
    live = old.status != "superseded"
    if _ended(first, _start(second)) or (later and not live) or first.change == "past":
        return "coexists"
    if found == "doubtful":
        return "undecided" if live else "coexists"
    if _RANK[new.origin] < _RANK[old.origin]:
        return "outranked" if live else "coexists"
    if new.status == "proposed" and old.status == "active":
        return "undecided"
    if _RANK[new.origin] > _RANK[old.origin] or old.status == "proposed":
        return "wins" if live else "coexists"
    if old.scope != new.scope and (second.scope or second.change == "none"):
        # A scoped claim is an exception to the general one, which still holds elsewhere.
        return "coexists" if "preference" in (new.kind, old.kind) or not live else "undecided"
    return _by_time(first, second, later) if live or not later else "coexists"


def _by_time(first: Known, second: Known, new_is_second: bool) -> _Verdict:
    if second.change != "none" and _start(second) < first.occurred_at - _OLD_NEWS:
        return "undecided"
    if _start(first) > _start(second) and _start(first) > second.occurred_at and second.change == "none":
        # The first announced a change that is still to come, and the second tells how things stand until then.
        return "gives way" if new_is_second else "wins"
    if second.valid_until and not first.valid_until and second.change == "none" and second.status != "superseded":
        return "coexists"  # "no coffee this week" is a pause
    return "wins" if new_is_second else "gives way"


def _handover(winner: Known, loser: Known) -> datetime:
    """When the loser stops being true: never before it was last said to be."""
    return _start(winner) if _start(winner) >= loser.occurred_at else max(winner.occurred_at, loser.occurred_at)


def _ended_by(outcome: Outcome, new: Known, successor: Known) -> Outcome:
    until = _handover(successor, new)
    pending = until > max(new.occurred_at, successor.occurred_at)
    return replace(
        outcome,
        why="holds until a known change" if pending else "a later claim replaces it",
        status=outcome.status if pending else "superseded",
        valid_until=min(until, new.valid_until or until),
        superseded_by=successor.id,
    )
