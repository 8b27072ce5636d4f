"""Storing claims: those that an extractor found, and those that a caller worded."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from trodden.domain.claim import USER, Claim, Mention
from trodden.domain.errors import Conflict
from trodden.domain.ids import new_id
from trodden.domain.memory import Category, Span
from trodden.domain.record import Record, SourceSpan
from trodden.domain.trace import Step
from trodden.govern.sensitivity import classify
from trodden.reconcile.findings import Finding
from trodden.reconcile.held import Held, backdated, hold
from trodden.reconcile.layers import EXTRACTED_IDENTITY_ENTRIES, IDENTITY_ENTRIES, placed
from trodden.service.reconciling import admit, load_claims, reinstate, rekey, review
from trodden.service.storing import add_memories, queue_extraction
from trodden.service.unit import Unit
from trodden.service.visibility import drop_denied, settle
from trodden.store.mentions import Mentions
from trodden.store.records import Records, Sources
from trodden.store.stances import Stances
from trodden.store.traces import Traces

DENIED = "in a category that is denied"
_LONGEST_NAME = 4


def findings_in(turn: Record, claims: Iterable[Claim]) -> list[Finding]:
    return [
        Finding(turn, placed(claim, turn.origin), sensitivity_of(claim.text, [(turn, claim.span)])) for claim in claims
    ]


def sensitivity_of(text: str, sources: Iterable[tuple[Record, Span]]) -> tuple[Category, ...]:
    """What the text shows by itself, and what it inherits from the parts of turns that it was made from."""
    found = {category for span in classify(text) for category in span.categories}
    for turn, used in sources:
        touched = (span for span in turn.sensitive_spans if span.start < used.end and used.start < span.end)
        found.update(category for span in touched for category in span.categories)
    return tuple(sorted(found))


async def store_findings(unit: Unit, findings: Sequence[Finding], *, bulk: bool) -> defaultdict[str, list[Step]]:
    """Gives what became of each, by turn."""
    steps: defaultdict[str, list[Step]] = defaultdict(list)
    denied, allowed = unit.user.categories("deny"), []
    for finding in findings:
        if denied.isdisjoint(finding.sensitivity):
            allowed.append(finding)
        else:
            steps[finding.turn.id].append(Step(finding.claim.span, DENIED))
    await drop_denied(unit, {turn_id: [step.span for step in own] for turn_id, own in steps.items()})
    allowed = await _within_identity(unit, allowed)
    claims = await asyncio.to_thread(
        lambda: [one.held(new_id("mem"), unit.next_seq(), unit.now, unit.user.name) for one in allowed]
    )
    decisions = await admit(unit, claims, bulk=bulk)

    sources: dict[tuple[str, str, int], SourceSpan] = {}
    veiling: set[str] = set()
    for finding, decision in zip(allowed, decisions, strict=True):
        turn_id, span = finding.turn.id, finding.claim.span
        source = SourceSpan(memory_id=decision.memory_id, episode_id=turn_id, start=span.start, end=span.end)
        sources[decision.memory_id, turn_id, span.start] = source
        steps[turn_id].append(Step(span, decision.why, decision.memory_id, decision.related))
        if decision.veils:
            veiling.add(turn_id)
    await Sources(unit.tenant).save(list(sources.values()))
    unit.changed.update(decision.memory_id for decision in decisions)
    await settle(unit, veiling)
    return steps


async def store_fact(unit: Unit, record: Record, *, corrects: Record | None = None) -> str:
    """Gives the id of the memory that now holds the fact. A correction always has its own."""
    if record.layer == "identity" and not corrects and await Stances(unit.tenant).identity_size() >= IDENTITY_ENTRIES:
        raise Conflict(
            f"Identity is read on every call, and already has its {IDENTITY_ENTRIES} entries. "
            "Correct or revoke one of them, or store this in the semantic layer."
        )
    if record.kind == "summary":
        await add_memories(unit, [record])
        memory_id = record.id
    else:
        claim = await _corrected(unit, record, corrects) if corrects else _worded(unit, record)
        [decision] = await admit(unit, [claim], own_row=corrects is not None)
        memory_id = decision.memory_id
    if record.derived_from:
        await settle(unit, [memory_id])
    return memory_id


async def weigh_confirmed(unit: Unit, ids: Iterable[str]) -> None:
    """Confirming is the person saying it, now: it outranks what it was outranked by."""
    claims = [
        replace(claim, stance=replace(claim.stance, origin="stated", said_at=max(claim.stance.said_at, unit.now)))
        for claim in await load_claims(unit, ids)
        if claim.stance.kind != "event"
    ]
    await rekey(unit, claims)
    await review(unit, (claim.id for claim in claims), merge=False)


async def catch_up(unit: Unit, ids: Sequence[str]) -> None:
    """These are back in sight, and have missed what was done while they were hidden."""
    if ids:
        await Stances(unit.tenant).unsettle(ids)
        unread = await Records(unit.tenant).get(await Traces(unit.tenant).take_unread(ids))
        await queue_extraction(unit, list(unread.values()))


async def _within_identity(unit: Unit, findings: list[Finding]) -> list[Finding]:
    entries = [at for at, finding in enumerate(findings) if finding.claim.layer == "identity"]
    room = max(0, EXTRACTED_IDENTITY_ENTRIES - await Stances(unit.tenant).identity_size()) if entries else 0
    over = set(entries[room:])
    return [
        replace(finding, claim=replace(finding.claim, layer="semantic")) if at in over else finding
        for at, finding in enumerate(findings)
    ]


def _worded(unit: Unit, record: Record) -> Held:
    """No parser runs here, so the only entity is a subject that the caller gave as a name."""
    held, words = backdated(hold(record, record.seq, unit.user.name)), (record.subject or "").split()
    is_name = 0 < len(words) <= _LONGEST_NAME and all(word[0].isupper() or word[0].isdigit() for word in words)
    if not is_name or (held.stance.subject or "").casefold() in (USER, "agent", "i"):
        return held
    is_person = not any(word[0].isdigit() for word in words)
    return replace(
        held, mentions=(Mention(name=record.subject, kind="person" if is_person else "thing", is_subject=True),)
    )


async def _corrected(unit: Unit, record: Record, old: Record) -> Held:
    """The new words are read afresh, and keep those of the old entities that they still name.

    What the wrong claim had superseded is current again, unless the correction supersedes it in turn.
    """
    held = hold(replace(record, attribute=None), record.seq, unit.user.name)
    if old.direct or held.stance.value is None:
        held = hold(record, record.seq, unit.user.name)
    was = (await Stances(unit.tenant).get([old.id])).get(old.id)
    if was:  # and not the record's own end, which a later claim may have set
        held = replace(held, stance=replace(held.stance, term=was.term))
    if was and was.change in ("became", "replaced") and held.stance.change == "none" and not held.stance.negated:
        held = replace(held, stance=replace(held.stance, change=was.change))
    if held.stance.value is not None and record.status == "active":  # words that cannot be read could not supersede it
        wrong = await Records(unit.tenant).replaced_by([record.id])
        displaced = await Records(unit.tenant).replaced_by(claim.id for claim in wrong)
        await reinstate(unit, (claim.id for claim in displaced), "what replaced it was corrected")
    text = record.text.casefold()
    seen = (sighting.mention for sighting in await Mentions(unit.tenant).in_claims([old.id]))
    named = tuple(one for one in seen if (one.name or one.relation or "").casefold() in text)
    record = replace(record, attribute=held.stance.attribute, value=held.stance.value)
    return replace(held, record=record, mentions=named)
