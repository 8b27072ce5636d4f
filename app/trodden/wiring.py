"""Builds the service from its parts, and closes them again."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Literal

from trodden.domain.errors import Unavailable
from trodden.embedded.folders import cache_dir, data_dir
from trodden.embedded.packages import parser_model
from trodden.extract.extractor import Extractor
from trodden.extract.model.extractor import ModelExtractor
from trodden.providers.embedders import open_embedder
from trodden.providers.language import open_language_model
from trodden.providers.outbound import AddressRule, Outbound
from trodden.providers.parser import load_parser
from trodden.providers.reranker import load_reranker
from trodden.providers.vault import Vault
from trodden.retrieve.network import fitted_weights
from trodden.service.admin import check_embedding_model
from trodden.service.background import Background
from trodden.service.core import Service
from trodden.service.footprints import Footprints
from trodden.service.indexes import Indexes
from trodden.service.pointers.parts import PointerParts
from trodden.service.rate_limit import RateLimit
from trodden.settings import Settings
from trodden.store.cache import Cache
from trodden.store.database import Database
from trodden.telemetry import exported_traces

_SCRUB_EVERY_S = 2
_THREADS_WITH_AN_ENDPOINT = 64


@asynccontextmanager
async def open_service(
    settings: Settings,
    database_url: str,
    redis_url: str,
    *,
    role: Literal["api", "worker"],
    progress: Callable[[str], None],
    local_key: str | None = None,
) -> AsyncIterator[Service]:
    """The database must be migrated already."""
    async with AsyncExitStack() as stack:
        fitted_weights(settings.ranker_weights)  # so that a bad file stops the start
        stack.enter_context(exported_traces())
        if settings.embedding_base_url:  # each call waits in a thread, and there are only a few by default
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS_WITH_AN_ENDPOINT))
        database, cache, background = Database(database_url, settings.direct_url), Cache(redis_url), Background()
        stack.push_async_callback(database.close)
        stack.push_async_callback(cache.close)
        stack.push_async_callback(background.close)
        pointers = PointerParts(settings, database, cache, background, partial(data_dir, settings))
        stack.push_async_callback(pointers.close)
        await database.check()
        if not await cache.ping():
            progress("Redis does not answer. Trodden works without it, more slowly. Check TRODDEN_REDIS_URL.")

        # The model loads first, so that a misspelt name is never recorded as the database's model.
        embedder = await asyncio.to_thread(open_embedder, settings, cache_dir(), progress)
        stack.callback(embedder.close)
        await check_embedding_model(database, embedder.name)
        service = Service(
            settings=settings,
            database=database,
            cache=cache,
            embedder=embedder,
            reranker=await asyncio.to_thread(load_reranker, cache_dir(), progress),
            background=background,
            indexes=Indexes(database, background, embedder.dimension, settings.index_memory_mb * 2**20),
            footprints=Footprints(database, background),
            rate_limit=RateLimit(cache, settings.rate_limit),
            outbound=Outbound(AddressRule.parse(settings.fetch_allow)),
            vault=Vault(settings, partial(data_dir, settings)),
            pointers=pointers,
            extractor=await _extractor(settings, stack, progress) if role == "worker" else None,
            local_key=local_key,
        )
        if role == "api":
            background.every(_SCRUB_EVERY_S, service.indexes.scrub_all)
        yield service
        with suppress(Unavailable):
            await service.footprints.flush()


def local_extractor(progress: Callable[[str], None]) -> Extractor:
    from trodden.extract.local.extractor import LocalExtractor  # imports spaCy, which only a worker needs

    return LocalExtractor(load_parser(parser_model(progress)))


async def _extractor(settings: Settings, stack: AsyncExitStack, progress: Callable[[str], None]) -> Extractor:
    if model := open_language_model(settings):
        stack.push_async_callback(model.close)
        return ModelExtractor(model)
    return await asyncio.to_thread(local_extractor, progress)
