"""Erasing memories from Postgres, with everything that holds or repeats their words."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from trodden.domain.claim import USER
from trodden.domain.memory import Span
from trodden.domain.record import Record, SourceSpan
from trodden.domain.text import blank, has_words
from trodden.domain.user import User
from trodden.govern.visibility import falls, is_lost, restates
from trodden.retrieve.words import terms_of
from trodden.service.homes import move_out
from trodden.service.influence import repeats_of
from trodden.service.reconciling import release
from trodden.service.unit import Unit
from trodden.service.visibility import reindex, settle
from trodden.store.events import Events
from trodden.store.links import Links
from trodden.store.pointer_values import PointerValues
from trodden.store.recalls import Recalls
from trodden.store.records import Records, Sources
from trodden.store.trails import TrailRows


@dataclass(slots=True)
class Reach:
    doomed: dict[str, Record] = field(default_factory=dict)
    cut: dict[str, Record] = field(default_factory=dict)
    """Turns that survive, with their erased spans blanked."""
    lost: set[SourceSpan] = field(default_factory=set)
    cut_words: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Erased:
    ids: list[str]
    cut: list[str]
    counts: dict[str, int]
    repeated_in: list[str]
    reinstated: list[str]


async def erase(unit: Unit, ids: Sequence[str], *, spare_derived: bool = False) -> Erased:
    reach = await _reach(unit, ids, spare_derived=spare_derived)
    records = Records(unit.tenant)
    touched = [*reach.doomed, *reach.cut]
    bereft = {source.memory_id for source in reach.lost} | await records.children(reach.doomed)
    replaced = await records.replaced_by(reach.doomed)
    bereft |= {record.id for record in replaced}
    bereft |= {rival for record in reach.doomed.values() for rival in record.conflicts_with}
    survivors = [_without(record, reach) for record in (await records.get(bereft - reach.doomed.keys())).values()]

    await move_out(unit, (record.id for record in survivors), reach.doomed)
    await Sources(unit.tenant).remove([source for source in reach.lost if source.memory_id not in reach.doomed])
    await records.remove(reach.doomed)
    await records.save(survivors, "derived_from", "conflicts_with", "superseded_by")
    await records.save(list(reach.cut.values()), "text", "sensitive_spans", "sensitivity", "cut_at")
    await Events(unit.tenant).forget_reasons(touched)
    await PointerValues(unit.tenant).drop_personal()
    await Recalls(unit.tenant).forget_words(touched, await asyncio.to_thread(_terms, reach, unit.user))
    await Links(unit.tenant).forget_worded(reach.cut)
    await TrailRows(unit.tenant).forget(reach.cut)
    await reindex(unit, list(reach.cut.values()))
    await settle(unit, [*reach.cut, *(record.id for record in survivors)])
    back = await release(unit, replaced, "what replaced it was deleted")

    unit.changed.update(reach.doomed)
    unit.changed.update(source.memory_id for source in await Sources(unit.tenant).in_turns(reach.cut))
    unit.note("deleted", reach.doomed)
    unit.erased = True
    unit.wake.add("purge")
    counts = dict[str, int](Counter(record.kind for record in reach.doomed.values()))
    return Erased(
        list(reach.doomed),
        list(reach.cut),
        counts,
        await repeats_of(unit.tenant, reach.doomed.values(), list(reach.cut.values())),
        [record.id for record in back],
    )


def _terms(reach: Reach, user: User) -> set[int]:
    """Of the words that are erased. Every claim names its speaker, which is no reason to clear every query."""
    texts = [
        *reach.cut_words,
        *(record.text for record in reach.doomed.values() if record.kind != "summary" or record.direct),
    ]
    return {term for text in texts for term in terms_of(text)} - set(terms_of(f"{USER} {user.name or ''}"))


async def _reach(unit: Unit, ids: Sequence[str], *, spare_derived: bool) -> Reach:
    records, sources = Records(unit.tenant), Sources(unit.tenant)
    reach = Reach()
    cuts: dict[str, list[Span]] = defaultdict(list)
    named = await records.get(ids)
    wave = dict(named)
    while wave:
        reach.doomed |= wave
        # Only what was named, and its earlier wordings, cut their turns. What merely falls has lost its spans already.
        cutting = [record.id for record in wave.values() if record.id in named or record.status == "corrected"]
        newly_cut = set()
        for source in await sources.of_memories(cutting):
            if not source.cited:
                cuts[source.episode_id].append(source.span)
                newly_cut.add(source.episode_id)
        following: dict[str, Record] = {}
        for turn in (await records.get(newly_cut - reach.doomed.keys())).values():
            reach.cut[turn.id] = _cut(turn, cuts[turn.id], unit)
            reach.cut_words += (turn.text[span.start : span.end] for span in cuts[turn.id])
            if not has_words(reach.cut[turn.id].text):
                following[turn.id] = turn

        fallen_turns = {record.id for record in wave.values() if record.is_turn}
        lost = {
            source
            for source in await sources.in_turns(fallen_turns | newly_cut)
            if source.episode_id in reach.doomed or is_lost(source, cuts[source.episode_id])
        }
        reach.lost |= lost
        orphans = set() if spare_derived else await records.children(wave)
        suspects = await records.get(({source.memory_id for source in lost} | orphans) - reach.doomed.keys())
        own: dict[str, list[SourceSpan]] = defaultdict(list)
        for source in await sources.of_memories(suspects):
            own[source.memory_id].append(source)
        for suspect in suspects.values():
            standing = [source for source in own[suspect.id] if source not in reach.lost]
            gone = [source for source in own[suspect.id] if source in reach.lost]
            parent_fell = not spare_derived and not reach.doomed.keys().isdisjoint(suspect.derived_from)
            if falls(suspect, standing, gone, parent_fell=parent_fell):
                following[suspect.id] = suspect
        following |= {record.id: record for record in await records.replaced_by(wave) if restates(record)}
        wave = {memory_id: record for memory_id, record in following.items() if memory_id not in reach.doomed}
    reach.cut = {turn_id: turn for turn_id, turn in reach.cut.items() if turn_id not in reach.doomed}
    return reach


def _cut(turn: Record, spans: list[Span], unit: Unit) -> Record:
    text = blank(turn.text, spans)
    sensitive = tuple(span for span in turn.sensitive_spans if has_words(text[span.start : span.end]))
    categories = tuple(sorted({category for span in sensitive for category in span.categories}))
    return replace(turn, text=text, sensitive_spans=sensitive, sensitivity=categories, cut_at=unit.now)


def _without(record: Record, reach: Reach) -> Record:
    return replace(
        record,
        derived_from=tuple(parent for parent in record.derived_from if parent not in reach.doomed),
        conflicts_with=tuple(rival for rival in record.conflicts_with if rival not in reach.doomed),
        superseded_by=None if record.superseded_by in reach.doomed else record.superseded_by,
    )
