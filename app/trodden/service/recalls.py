"""What each stage did with a question."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from trodden.domain.errors import NotFound
from trodden.domain.ids import LATEST, is_fresh
from trodden.domain.question import Question
from trodden.domain.user import Caller
from trodden.retrieve.explain import why_not
from trodden.service.core import Service
from trodden.service.footprints import DELAY_S
from trodden.service.lookup import require
from trodden.service.unit import reading
from trodden.store.entries import Searchable
from trodden.store.recalls import Recall, Recalls
from trodden.store.records import Records
from trodden.store.views import Views

_PAUSES_S = (0, 1.5 * DELAY_S, 3 * DELAY_S, 10 * DELAY_S)
_FRESH_S = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class RecallView:
    id: str
    created_at: datetime
    key_id: str
    tier: str
    query: str | None
    options: Mapping[str, Any] | None
    results: list[dict[str, Any]]
    stages: list[dict[str, Any]]
    left_out: dict[str, str]
    degraded: list[str]


async def find_recall(service: Service, caller: Caller, recall_id: str) -> Recall:
    await service.footprints.flush()
    # One made on another replica may still be on its way.
    for pause in _PAUSES_S if is_fresh(recall_id, "rec", _FRESH_S) else (0,):
        await asyncio.sleep(pause)
        async with reading(service.database, caller.user.user_id) as tenant:
            recalls = Recalls(tenant)
            if recall := await recalls.get(await recalls.latest() or "" if recall_id == LATEST else recall_id):
                return recall
    raise NotFound("No recall has that id. One made with `learn: false` is not kept.")


async def get_recall(service: Service, caller: Caller, recall_id: str) -> RecallView:
    recall = await find_recall(service, caller, recall_id)
    ranking = recall.ranking
    named = {
        *recall.served,
        *ranking["left_out"],
        *(key for stage in ranking["stages"] for key, _ in stage["candidates"]),
    }
    async with reading(service.database, caller.user.user_id) as tenant:
        seen = await Views(tenant, caller.reader).existing(named)
        served = await Records(tenant).get(recall.served)
    # A question often repeats the words of its answer, so it is hidden from agents when any of those is.
    veiled = not caller.governs and any(record.hidden or record.veiled for record in served.values())
    worded = None if veiled else recall.worded
    reasons = worded["reasons"] if worded else [None] * len(ranking["results"])
    return RecallView(
        id=recall.id,
        created_at=recall.created_at,
        key_id=recall.key_id,
        tier=recall.tier,
        query=None if veiled else recall.query,
        options=worded and worded["options"],
        results=[
            {**result, "reason": reason}
            for result, reason in zip(ranking["results"], reasons, strict=True)
            if result["id"] in seen
        ],
        stages=[
            {**stage, "candidates": [{"id": key, "score": score} for key, score in stage["candidates"] if key in seen]}
            for stage in ranking["stages"]
        ],
        left_out={key: why for key, why in ranking["left_out"].items() if key in seen},
        degraded=ranking["degraded"],
    )


async def explain_absence(
    service: Service, caller: Caller, recall: RecallView, question: Question, memory_id: str
) -> str:
    """Why the recall did not return that memory."""
    async with reading(service.database, caller.user.user_id) as tenant:
        [memory_id] = await require(Views(tenant, caller.reader), [memory_id])
        record = (await Records(tenant).get([memory_id]))[memory_id]
        searchable = await Searchable(tenant, caller.user).memories([memory_id])
    served = [result["id"] for result in recall.results]
    if memory_id in served:
        return "it was returned"
    if record.captured_at > recall.created_at:
        return "it was remembered after this recall"
    if record.hidden:
        return (
            "it awaits consent" if record.hidden == "withheld" else "it is revoked, or all that it said was corrected"
        )
    if not searchable:
        return "it is not searchable yet"
    return why_not(served, recall.left_out, searchable[memory_id], question)
