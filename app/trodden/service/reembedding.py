"""Changing the embedding model. The work list holds what is left to do, so an interrupted run resumes."""

import asyncio
from collections.abc import Callable

from trodden.domain.errors import EmbeddingFailed, StartupError
from trodden.service.core import Service
from trodden.service.health import queue_standing
from trodden.service.indexing import index_batch
from trodden.service.jobs import run_next_job
from trodden.store.database import Database
from trodden.store.upkeep import Upkeep


async def begin_reembedding(database: Database, model: str) -> None:
    async with database.transaction() as connection:
        upkeep = Upkeep(connection)
        unfinished = any(stage.stage == "index" for stage in await upkeep.work())
        if unfinished and await upkeep.setting("embedding_model") == model:
            return
        if await upkeep.other_connections():
            raise StartupError(
                "Trodden is running on this database, and would mix the two models' vectors. "
                "Stop every `trodden serve` and `trodden work` first."
            )
        await upkeep.discard_vectors(model)


async def finish_reembedding(service: Service, left: Callable[[int], None]) -> None:
    left(sum(one.pending for one in (await queue_standing(service.database)).work if one.stage == "index"))
    while True:
        for _ in range(20):
            if not await run_next_job(service, {"index": index_batch}):
                await asyncio.sleep(0.2)  # for a retry, or for the lease of a run that was killed
                break
        stage = next((one for one in (await queue_standing(service.database)).work if one.stage == "index"), None)
        left(stage.pending if stage else 0)
        if stage is None:
            return
        if stage.failed and not (stage.pending and await _embeds(service)):
            raise StartupError(
                f"{stage.failed + stage.pending} memories could not be embedded. {stage.error} Then run this again."
            )


async def _embeds(service: Service) -> bool:
    try:
        await asyncio.to_thread(service.embedder.embed_query, "Are you there?")
    except EmbeddingFailed:
        return False
    return True
