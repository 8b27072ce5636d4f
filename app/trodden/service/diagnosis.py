"""Looks for what is wrong with a deployment, and changes nothing."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from trodden.service.health import queue_standing
from trodden.store.cache import Cache
from trodden.store.database import Database
from trodden.store.migrate import is_current
from trodden.store.upkeep import Upkeep

_STUCK_S = 60


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    sound: bool
    detail: str


async def diagnose(database: Database, cache: Cache, model: str) -> AsyncIterator[Finding]:
    await database.check()
    yield Finding("Postgres", True, "answers")
    if not database.has_sessions:
        yield Finding("Pooler", False, "workers cannot listen through it. Set TRODDEN_DATABASE_DIRECT_URL")
    redis = await cache.ping()
    yield Finding("Redis", redis, "answers" if redis else "does not answer. Check TRODDEN_REDIS_URL")
    async with database.snapshot() as connection:
        current = await connection.run_sync(is_current)
        stored = await Upkeep(connection).setting("embedding_model") if current else None
    yield Finding("Tables", current, "up to date" if current else "not this version's. Run `trodden migrate`")
    if not current:
        return
    same = stored in (None, model)
    yield Finding("Vectors", same, model if same else f"made by {stored}, not {model}. Run `trodden reembed`")
    standing = await queue_standing(database)
    waited = max((kind.age_s for kind in standing.jobs), default=0)
    late = f"a job has waited {waited:.0f} s. Start a worker with `trodden work`, or add one"
    yield Finding("Queue", waited < _STUCK_S, "moving" if waited < _STUCK_S else late)
    for kind in standing.jobs:
        if kind.failing:
            yield Finding(
                "Jobs", False, f"{kind.failing} `{kind.kind}` jobs failed on their last run. See `trodden failures`"
            )
    for stage in standing.work:
        if stage.failed:
            yield Finding("Work", False, f"{stage.failed} memories keep failing to {stage.stage}. {stage.error}")
