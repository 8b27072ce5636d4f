"""Reconciling inside a unit: fetch what some claims bear on, let the ledger decide, and store what it changed."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from trodden.domain.claim import Mention
from trodden.domain.ids import new_id
from trodden.domain.record import Record
from trodden.reconcile import entities
from trodden.reconcile.filing import entity_keys, filed, with_keys
from trodden.reconcile.held import Held
from trodden.reconcile.layers import needs_confirming
from trodden.reconcile.ledger import CLAIMS_A_KEY, Decision, Ledger
from trodden.service.storing import add_memories
from trodden.service.unit import Unit
from trodden.service.visibility import settle
from trodden.store.mentions import Mentions
from trodden.store.records import Records, Sources
from trodden.store.stances import Lookups, Stances

_REVISED = (
    "status",
    "authority",
    "direct",
    "occurred_at",
    "valid_from",
    "valid_until",
    "retired_at",
    "superseded_by",
    "conflicts_with",
    "derived_from",
)


async def admit(
    unit: Unit, claims: Sequence[Held], *, bulk: bool | None = None, own_row: bool = False
) -> list[Decision]:
    """Store new claims, in order. The caller adds their sources, to the memory that each decision names."""
    if not claims:
        return []
    mentioned = await Lookups(unit.tenant).latest(
        entity_keys(unit.user, {mention for claim in claims for mention in claim.mentions}), CLAIMS_A_KEY
    )
    directory = entities.Directory(await Mentions(unit.tenant).around(mentioned), lambda: new_id("ent"))
    keyed, sightings = await asyncio.to_thread(filed, claims, directory, unit.user)
    ledger = Ledger(await _bearing_on(unit, keyed), unit.now)
    decisions = await asyncio.to_thread(lambda: [ledger.admit(claim, own_row=own_row) for claim in keyed])

    added = {held.id: held for held in ledger.after.values() if held.id not in ledger.before}
    await add_memories(unit, [held.record for held in added.values()], bulk=bulk)
    await Mentions(unit.tenant).add(unit.user, (sighting for sighting in sightings if sighting.memory_id in added))
    await _add_lookups(unit, added.values())
    await _save(unit, ledger)
    return decisions


async def review(unit: Unit, ids: Iterable[str], *, merge: bool = True) -> Ledger:
    """Weigh stored claims again. Without `merge`, duplicates are left for consolidation."""
    claims = await load_claims(unit, ids)
    keyed = await asyncio.to_thread(lambda: [with_keys(claim, unit.user) for claim in claims])
    near = {held.id: held for held in await _bearing_on(unit, keyed)}
    ledger = Ledger((near | {held.id: held for held in keyed}).values(), unit.now)
    await asyncio.to_thread(_review_each, ledger, keyed, merge)
    await _save(unit, ledger)
    sources = Sources(unit.tenant)
    for duplicate, keeper in ledger.merged:
        moved = await sources.of_memories([duplicate.id])
        await sources.remove(moved)
        await sources.save([replace(source, memory_id=keeper.id) for source in moved])
        await Records(unit.tenant).derive(duplicate.id, keeper.id)
    await settle(unit, (keeper.id for _, keeper in ledger.merged))
    return ledger


async def load_claims(unit: Unit, ids: Iterable[str]) -> list[Held]:
    """In order of arrival. Turns, summaries and whatever else is never reconciled are left out."""
    stances = await Stances(unit.tenant).get(ids)
    return [Held(record, stances[record.id]) for record in (await Records(unit.tenant).get(stances)).values()]


async def rekey(unit: Unit, claims: Sequence[Held]) -> None:
    """Store the stances of claims whose subject or time has changed, and file them afresh."""
    mentions: defaultdict[str, list[Mention]] = defaultdict(list)
    for sighting in await Mentions(unit.tenant).in_claims(claim.id for claim in claims):
        mentions[sighting.memory_id].append(sighting.mention)
    keyed = await asyncio.to_thread(
        lambda: [with_keys(replace(claim, mentions=tuple(mentions[claim.id])), unit.user) for claim in claims]
    )
    await Stances(unit.tenant).save(claim.stance for claim in claims)
    await Lookups(unit.tenant).remove(claim.id for claim in claims)
    await _add_lookups(unit, keyed)


async def reinstate(unit: Unit, ids: Iterable[str], reason: str) -> list[str]:
    """What ended these claims has turned out not to. Gives those that are as they were before it."""
    back = [
        replace(
            claim.record,
            status="proposed" if needs_confirming(claim.record.layer, claim.stance.origin) else "active",
            superseded_by=None,
            retired_at=None,
            valid_until=claim.stance.term,
        )
        for claim in await load_claims(unit, ids)
        if claim.record.status in ("active", "superseded") and claim.stance.change != "past"
    ]
    await Records(unit.tenant).save(back, "status", "superseded_by", "retired_at", "valid_until")
    unit.changed.update(record.id for record in back)
    unit.note("reinstated", (record.id for record in back), reason=reason)
    return [record.id for record in back]


async def release(unit: Unit, displaced: Iterable[Record], reason: str) -> list[Record]:
    """What ended these claims is withdrawn, so they stand as if it had never been said. Gives those that hold again.

    Each is weighed afresh, since a still later claim may end it in its turn.
    """
    if not (back := await reinstate(unit, (record.id for record in displaced), reason)):
        return []
    ledger = await review(unit, back, merge=False)
    return [ledger.after[memory_id].record for memory_id in back if ledger.after[memory_id].live]


def _review_each(ledger: Ledger, claims: Sequence[Held], merge: bool) -> None:
    # Newest first, so that of two duplicates the older id is the one that stays.
    for claim in reversed(claims):
        ledger.review(claim.id, merge=merge)


async def _bearing_on(unit: Unit, claims: Sequence[Held]) -> list[Held]:
    found = await Lookups(unit.tenant).latest((key for claim in claims for key in claim.keys), CLAIMS_A_KEY)
    near = await load_claims(unit, found)
    texts = await _turn_texts(unit, [held for held in near if held.record.status == "corrected"])
    return [Held(held.record, held.stance, tuple(found[held.id]), (), frozenset(texts[held.id])) for held in near]


async def _turn_texts(unit: Unit, corrected: Sequence[Held]) -> defaultdict[str, set[str]]:
    """What each was extracted from. A claim retired because its turn was edited may well be in the new wording too."""
    sources = await Sources(unit.tenant).of_memories(held.id for held in corrected)
    successors = {held.id: held.record.superseded_by or "" for held in corrected}
    records = await Records(unit.tenant).get({*successors.values(), *(source.episode_id for source in sources)})
    texts: defaultdict[str, set[str]] = defaultdict(set)
    for source in sources:
        successor = records.get(successors[source.memory_id])
        if successor and not successor.is_turn:
            texts[source.memory_id].add(records[source.episode_id].text)
    return texts


async def _add_lookups(unit: Unit, claims: Iterable[Held]) -> None:
    keys = {claim.stance: [*claim.keys, *entity_keys(unit.user, claim.mentions)] for claim in claims}
    await Lookups(unit.tenant).add(keys)


async def _save(unit: Unit, ledger: Ledger) -> None:
    moved = [
        (ledger.before.get(held.id), held) for held in ledger.after.values() if held is not ledger.before.get(held.id)
    ]
    revised = [held.record for was, held in moved if was and was.record != held.record]
    await Records(unit.tenant).save(revised, *_REVISED)
    await Stances(unit.tenant).save(held.stance for was, held in moved if not was or was.stance != held.stance)
    await Lookups(unit.tenant).redate(
        [held.stance for was, held in moved if was and was.stance.said_at != held.stance.said_at]
    )
    unit.changed.update(record.id for record in revised)
    for action, memory_id, related in ledger.history:
        unit.note(action, [memory_id], related=related)
    await end_conflicts(unit, [held.record for _, held in moved if not held.live])
    if called_off := [held.id for _, held in moved if held.never_begins]:
        await _call_off(unit, called_off)


async def _call_off(unit: Unit, changes: Iterable[str]) -> None:
    """These were still to come, and no longer end anything."""
    replaced = await Records(unit.tenant).replaced_by(changes)
    waiting = [old.id for old in replaced if old.status == "active" and old.valid_until and old.valid_until > unit.now]
    await reinstate(unit, waiting, "the change that would end it was called off")


async def end_conflicts(unit: Unit, retired: Sequence[Record]) -> None:
    """What is no longer current disagrees with nothing."""
    over = {record.id for record in retired if record.conflicts_with}
    records = Records(unit.tenant)
    parties = await records.get(over.union(*(record.conflicts_with for record in retired)))
    at_peace = [
        replace(record, conflicts_with=tuple(i for i in record.conflicts_with if over.isdisjoint((i, record.id))))
        for record in parties.values()
    ]
    await records.save(at_peace, "conflicts_with")
    unit.changed.update(parties)
