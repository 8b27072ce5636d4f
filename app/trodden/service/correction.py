"""Correcting: the old belief never was true, so all that leaned on it is reached."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from trodden.domain.errors import Conflict, Invalid, NotFound
from trodden.domain.ids import new_id
from trodden.domain.memory import Memory, Span
from trodden.domain.record import Record
from trodden.domain.user import Caller, Reader
from trodden.domain.write import Fact
from trodden.govern.visibility import is_lost
from trodden.reconcile.layers import authority_of
from trodden.service.affected import Affected
from trodden.service.claims import store_fact
from trodden.service.core import Service
from trodden.service.doubting import doubt
from trodden.service.erasure import erase
from trodden.service.facts import capture_fact
from trodden.service.feedback import blame_recalls
from trodden.service.links import carry_links_over
from trodden.service.lookup import require
from trodden.service.reconciling import end_conflicts, release
from trodden.service.unit import Unit, once, reading
from trodden.service.visibility import settle
from trodden.store.recalls import Recalls
from trodden.store.records import Records, Sources
from trodden.store.views import Views


@dataclass(frozen=True, slots=True)
class Outcome:
    memory_id: str
    replaced: str
    affected: list[Affected]
    recalls: list[str]


@dataclass(frozen=True, slots=True)
class Correction:
    memory: Memory | None
    """None when the new text is sensitive and the key may not see it."""
    replaced: str
    affected: list[Affected]
    recalls: list[str]


async def correct(service: Service, caller: Caller, memory_id: str, text: str, reason: str | None) -> Correction:
    fact = await asyncio.to_thread(capture_fact, Fact(text=text))
    await service.footprints.flush()

    async def act(unit: Unit) -> Outcome:
        [old_id] = await require(unit.views, [memory_id])
        old = (await Records(unit.tenant).get([old_id]))[old_id]
        new = _replacement(unit, old, fact)
        affected = await retire(unit, [old], new.id, reason=reason)
        new_id_ = await store_fact(unit, new, corrects=old)
        served = await Recalls(unit.tenant).that_served([old.id, *(item.id for item in affected)])
        await blame_recalls(unit, served, old.id)
        affected += [Affected(other, "relinked") for other in await carry_links_over(unit, old.id, new_id_)]
        return Outcome(new_id_, old.id, affected, served)

    outcome = await once(service.database, caller, Outcome, act)
    async with reading(service.database, caller.user.user_id) as tenant:
        memory = (await Views(tenant, caller.reader).get([outcome.memory_id])).get(outcome.memory_id)
        if memory is None and not await Views(tenant, Reader(caller.user, governs=True)).existing([outcome.memory_id]):
            raise NotFound("The correction was made, and has since been deleted.")
    return Correction(memory, outcome.replaced, outcome.affected, outcome.recalls)


def _replacement(unit: Unit, old: Record, fact: Fact) -> Record:
    if old.layer == "pointer":
        raise Invalid("A pointer cannot be corrected. Delete it, and remember another.")
    if old.status == "corrected":
        raise Conflict("That memory was corrected already. Correct the one in its `superseded_by`.")
    if old.hidden == "revoked":
        raise Conflict("That memory is revoked. Restore it first, or remember the new text as a fact.")
    sensitivity = tuple(sorted({*fact.sensitivity, *(() if old.is_turn else old.sensitivity)}))
    if denied := unit.user.categories("deny").intersection(sensitivity):
        raise Conflict(
            f"Consent for {min(denied)} is `deny`, so this cannot be stored. Change it, or delete the memory."
        )
    layer = "semantic" if old.is_turn else old.layer
    return Record(
        id=new_id("mem"),
        seq=unit.next_seq(),
        layer=layer,
        kind="fact" if old.is_turn else old.kind,
        text=fact.text,
        captured_at=unit.now,
        # An event keeps its date. Anything else is said now, and so outranks the old turn if that is sent again.
        occurred_at=old.occurred_at if old.kind == "event" or old.status == "superseded" else unit.now,
        status="superseded" if old.status == "superseded" else "active",
        authority=authority_of(layer, "stated", governed=unit.governs),
        subject=old.subject,
        attribute=old.attribute,
        scope=old.scope,
        sensitivity=sensitivity,
        metadata=old.metadata,
        valid_from=old.valid_from or old.occurred_at,
        valid_until=old.valid_until,
        superseded_by=old.superseded_by,
        conversation=old.conversation,
        key_id=unit.key.id if unit.key else None,
        governed=unit.governs,
        direct=True,
    )


async def retire_edited(unit: Unit, turns: Sequence[Record], successor_id: str) -> None:
    """The claims of the old wording end nothing. Those of the new one are weighed when it is extracted."""
    affected = await retire(unit, turns, successor_id, reason="edited at its source")
    wrong = [one.id for one in affected if one.action == "corrected"]
    await release(unit, await Records(unit.tenant).replaced_by(wrong), "what replaced it was edited")


async def retire(
    unit: Unit, wrong: Sequence[Record], successor_id: str | None, *, reason: str | None
) -> list[Affected]:
    """Mark them corrected, with the claims that say the same, and send back for review what was derived.

    With no successor, they are proposals that the person rejected.
    """
    records = Records(unit.tenant)
    named = [record.id for record in wrong]
    twins, summaries = await _resting_on(unit, wrong)
    corrected = [
        replace(record, status="corrected", retired_at=unit.now, superseded_by=successor_id)
        for record in [*wrong, *twins]
    ]
    await records.save(corrected, "status", "retired_at", "superseded_by")
    unit.note("corrected" if successor_id else "rejected", named, reason=reason, related=successor_id)
    unit.note("corrected", (twin.id for twin in twins), related=successor_id)

    retired = {record.id for record in corrected}
    derived = await records.get(await records.descendants(retired) - retired)
    summaries |= {record.id: record for record in derived.values() if record.kind == "summary" and not record.direct}
    doubted = [one for one in derived.values() if one.status in ("active", "proposed") and one.id not in summaries]
    await doubt(unit, doubted, "its evidence was corrected", named[0])
    await end_conflicts(unit, corrected)

    shifts = await settle(unit, (record.id for record in corrected + doubted))
    # A summary repeats the wrong words, so it goes; consolidation writes it again from what is left.
    if summaries:
        await erase(unit, list(summaries), spare_derived=True)
    effects = [
        *((twin, Affected(twin.id, "corrected")) for twin in twins),
        *((record, Affected(record.id, "proposed")) for record in doubted),
        *((record, Affected(record.id, "deleted")) for record in summaries.values()),
        *((before, Affected(before.id, "masked")) for before, _ in shifts.values() if before.is_turn),
    ]
    return [effect for record, effect in effects if record.id not in named and (unit.governs or not record.hidden)]


async def _resting_on(unit: Unit, wrong: Sequence[Record]) -> tuple[list[Record], dict[str, Record]]:
    """The claims that have no other words than the wrong ones, and the summaries that cite those words."""
    records, sources = Records(unit.tenant), Sources(unit.tenant)
    cuts: dict[str, list[Span]] = defaultdict(list)
    for turn in (record for record in wrong if record.is_turn):
        cuts[turn.id].append(Span(0, len(turn.text)))
    for source in await sources.of_memories(record.id for record in wrong):
        if not source.cited:
            cuts[source.episode_id].append(source.span)
    lost = {source for source in await sources.in_turns(cuts) if is_lost(source, cuts[source.episode_id])}
    touched = await records.get({source.memory_id for source in lost} - {record.id for record in wrong})
    elsewhere = [source for source in await sources.of_memories(touched) if source not in lost]
    turns = await records.get(source.episode_id for source in elsewhere)
    supported = {source.memory_id for source in elsewhere if turns[source.episode_id].status != "corrected"}
    citing = {source.memory_id for source in lost if source.cited}
    unit.changed.update(touched)
    twins = [
        claim
        for claim in touched.values()
        if claim.id not in supported | citing and not claim.direct and claim.status != "corrected"
    ]
    return twins, {memory_id: touched[memory_id] for memory_id in citing & touched.keys()}
