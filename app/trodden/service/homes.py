"""A claim carries the conversation, metadata and times of the turn that first said it: its home.

When that turn goes and another says the same, the claim moves there.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from trodden.domain.filters import Filter, matches
from trodden.domain.record import Record
from trodden.service.unit import Unit
from trodden.store.records import Records, Sources

_FIELDS = ("conversation", "metadata", "captured_at", "occurred_at", "valid_from")


async def without_said_elsewhere(unit: Unit, ids: Sequence[str], narrowed: Filter) -> list[str]:
    """Leaves out claims that match only through their home, since naming one would cut it from every other turn."""
    moves = await _moves(unit, ids, set(ids))
    seen = await unit.views.get(moves)
    spared = {claim.id for claim in seen.values() if not matches(narrowed, replace(claim, **moves[claim.id]))}
    return [memory_id for memory_id in ids if memory_id not in spared]


async def move_out(unit: Unit, claims: Iterable[str], doomed: Collection[str]) -> None:
    """Call it while the doomed turns still exist."""
    records, moves = Records(unit.tenant), await _moves(unit, claims, doomed)
    await records.save([replace(claim, **moves[claim.id]) for claim in (await records.get(moves)).values()], *_FIELDS)


async def _moves(unit: Unit, ids: Iterable[str], going: Collection[str]) -> dict[str, dict[str, Any]]:
    """The fields that change, for each claim whose home is going and that has another."""
    records = Records(unit.tenant)
    said_in: defaultdict[str, set[str]] = defaultdict(set)
    for source in await Sources(unit.tenant).of_memories(ids):
        if not source.cited:
            said_in[source.memory_id].add(source.episode_id)
    repeated = await records.get(claim_id for claim_id, turn_ids in said_in.items() if len(turn_ids) > 1)
    turns = await records.get({turn_id for claim_id in repeated for turn_id in said_in[claim_id]})
    moves = {}
    for claim in repeated.values():
        home, *others = sorted((turns[turn_id] for turn_id in said_in[claim.id]), key=lambda turn: turn.seq)
        staying = [turn for turn in others if turn.id not in going and turn.status != "corrected"]
        if home.id in going and staying and not claim.direct:
            moves[claim.id] = _as_said_in(claim, staying[0])
    return moves


def _as_said_in(claim: Record, turn: Record) -> dict[str, Any]:
    fields = {"conversation": turn.conversation, "metadata": turn.metadata, "captured_at": turn.captured_at}
    undated = claim.kind != "event" and claim.valid_from == claim.occurred_at
    if undated and (claim.valid_until is None or turn.occurred_at < claim.valid_until):
        return {**fields, "occurred_at": turn.occurred_at, "valid_from": turn.occurred_at}
    return fields
