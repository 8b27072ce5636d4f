"""Keeps what agents may see in step with what was revoked, corrected and consented to.

What is hidden is worked out again from those facts each time, and never edited directly. That is why restoring one
revocation leaves every other in force.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from trodden.domain.memory import Span
from trodden.domain.record import Record, SourceSpan
from trodden.domain.text import blank
from trodden.govern.visibility import VEIL_FIELDS, falls, is_lost, restates, revoked_spans, veil_claim, veil_turn
from trodden.service.storing import queue_indexing
from trodden.service.unit import Unit
from trodden.store.entries import Entries
from trodden.store.records import Records, Sources

Shift = tuple[Record, Record]
"""A memory before and after."""


async def settle(unit: Unit, ids: Iterable[str]) -> dict[str, Shift]:
    """Call it after changing the status, sensitivity, sources or revocation of `ids`. Gives all that it moved."""
    shifts: dict[str, Shift] = {}
    records = Records(unit.tenant)
    wave = set(ids)
    unit.changed |= wave
    while wave:
        moved = await _settle_around(unit, await records.get(wave))
        await records.save([after for _, after in moved], *VEIL_FIELDS)
        for before, after in moved:
            shifts[after.id] = (shifts.get(after.id, (before,))[0], after)
        flipped = [after.id for before, after in moved if (before.hidden == "revoked") != (after.hidden == "revoked")]
        wave = await records.children(flipped) if flipped else set()
        if moved:
            # These name the moved ones in `superseded_by` or `conflicts_with`, so their view moves too.
            earlier = await records.replaced_by(after.id for _, after in moved)
            wave.update(record.id for record in earlier if record.superseded_by in flipped)
            unit.changed.update(record.id for record in earlier)
            unit.changed.update(rival for _, after in moved for rival in after.conflicts_with)
    unit.changed.update(shifts)
    reworded = [after for before, after in shifts.values() if _indexed(before) != _indexed(after)]
    await reindex(unit, reworded)
    return shifts


async def drop_denied(unit: Unit, spans: Mapping[str, Sequence[Span]]) -> None:
    """Erase spans of turns that only their claims showed to be in a denied category, as capture would have."""
    records = Records(unit.tenant)
    cut = [replace(turn, text=blank(turn.text, spans[turn.id])) for turn in (await records.get(spans)).values()]
    await records.save(cut, "text")
    await reindex(unit, cut)
    await settle(unit, spans)


async def reindex(unit: Unit, records: Sequence[Record]) -> None:
    """Their words have changed, so their vectors and postings must go in this same transaction."""
    await Entries(unit.tenant).remove([record.id for record in records])
    await queue_indexing(unit, records)


def _indexed(record: Record) -> tuple[str | None, str | None]:
    return record.shown, record.withheld_text


async def _settle_around(unit: Unit, seeds: dict[str, Record]) -> list[Shift]:
    """Work out the seeds, the turns that they rest on, and the other claims of those turns."""
    records, sources = Records(unit.tenant), Sources(unit.tenant)
    rested_on = await sources.of_memories(seed.id for seed in seeds.values() if not seed.is_turn)
    turn_ids = {source.episode_id for source in rested_on} | {seed.id for seed in seeds.values() if seed.is_turn}
    in_turns = await sources.in_turns(turn_ids)
    known = seeds | await records.get((turn_ids | {source.memory_id for source in in_turns}) - seeds.keys())
    parents = await records.get({parent for record in known.values() for parent in _parents(record)})

    def parent_fell(record: Record) -> bool:
        return any(parents[parent].hidden == "revoked" for parent in _parents(record) if parent in parents)

    claims_of: dict[str, list[tuple[SourceSpan, Record]]] = defaultdict(list)
    for source in in_turns:
        claims_of[source.episode_id].append((source, known[source.memory_id]))

    settled: list[Record] = []
    flipped_sources: list[SourceSpan] = []
    for turn in (known[turn_id] for turn_id in turn_ids):
        revoked = turn.revoked_at is not None or parent_fell(turn)
        settled.append(veil_turn(turn, claims_of[turn.id], unit.user, revoked=revoked))
        if settled[-1] != turn:
            unit.changed.update(claim.id for _, claim in claims_of[turn.id])  # their quotes come from it
        cuts = revoked_spans(claims_of[turn.id])
        for source, _ in claims_of[turn.id]:
            if (lost := revoked or is_lost(source, cuts)) != source.revoked:
                flipped_sources.append(replace(source, revoked=lost))
    await sources.save(flipped_sources)
    unit.changed.update(source.memory_id for source in flipped_sources)

    claims = [record for record in known.values() if not record.is_turn]
    sources_of: dict[str, list[SourceSpan]] = defaultdict(list)
    for source in await sources.of_memories(claim.id for claim in claims):
        sources_of[source.memory_id].append(source)
    for claim in claims:
        own = sources_of[claim.id]
        standing, gone = [s for s in own if not s.revoked], [s for s in own if s.revoked]
        if claim.status == "corrected" and parent_fell(claim):
            standing = []
        revoked = claim.revoked_at is not None or falls(claim, standing, gone, parent_fell=parent_fell(claim))
        settled.append(veil_claim(claim, unit.user, revoked=revoked))
    return [(known[record.id], record) for record in settled if record != known[record.id]]


def _parents(record: Record) -> tuple[str, ...]:
    if record.superseded_by and restates(record):
        return (*record.derived_from, record.superseded_by)
    return record.derived_from
