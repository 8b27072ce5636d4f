"""Runs one batch of a user's work list through a stage, and records a failure where the caller can see it."""

import random
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from uuid import UUID

from trodden.domain.errors import StageError, Unavailable
from trodden.logs import log_failure
from trodden.service.unit import UserGone, reading, writing
from trodden.store.database import Database
from trodden.store.work import FAILED_AFTER, Stage, Task, Work

BATCH = 128
BATCH_CHARS = 60_000
_LONGEST_WAIT_S = 60.0
_DIED = "A worker died each time that it had this in hand. It may need more memory."
# Each try costs a worker. The spread parts the cause from whatever else was in hand then.
_AFTER_DEATHS_S = (1_800, 3_600)


def first_batch(tasks: Sequence[Task]) -> list[Task]:
    """What has failed before goes alone, so that one bad turn cannot hold back the rest."""
    batch, size = list(tasks[:1]), sum(task.size for task in tasks[:1])
    for task in tasks[1:]:
        size += task.size
        if size > BATCH_CHARS or task.attempts or batch[0].attempts or task.bulk != batch[0].bulk:
            break
        batch.append(task)
    return batch


async def run_stage(
    database: Database,
    user_id: UUID,
    stage: Stage,
    process: Callable[[list[Task]], Awaitable[None]],
    limit: int = BATCH,
) -> timedelta | None:
    """`process` must finish its tasks in the transaction that stores their results. Gives when to run again."""
    async with reading(database, user_id) as tenant:
        tasks = first_batch(await Work(tenant).due(stage, limit))
        if not tasks:
            return await Work(tenant).next_retry(stage)
    try:
        await process(tasks)
    except (Unavailable, UserGone):
        raise
    except StageError as error:
        await _fail(database, user_id, stage, tasks, error)
        return timedelta(seconds=error.retry_after_s or 0)
    except Exception as error:  # noqa: BLE001 - a bug must become a visible failure, and must not block the list
        log_failure("stage_failed", error, stage=stage)
        unexpected = StageError(f"The {stage} stage hit an unexpected {type(error).__name__}. See the worker's log.")
        await _fail(database, user_id, stage, tasks, unexpected)
    return timedelta()


async def suspect_batch(database: Database, user_id: UUID, stage: Stage, *, repeatedly: bool) -> None:
    """A worker died at this stage. Count that against its batch, so that a turn which kills workers is set aside."""
    async with reading(database, user_id) as tenant:
        tasks = first_batch(await Work(tenant).due(stage, BATCH))
    if tasks and ((known := tasks[0].error == _DIED) or repeatedly):
        last = known and tasks[0].attempts + 1 >= FAILED_AFTER
        died = StageError(_DIED, retry_after_s=random.uniform(*_AFTER_DEATHS_S) if last else None)
        await _fail(database, user_id, stage, tasks, died)


async def _fail(database: Database, user_id: UUID, stage: Stage, tasks: list[Task], error: StageError) -> None:
    attempts = tasks[0].attempts + 1
    wait_s = 0.2 * attempts if attempts < FAILED_AFTER else min(2.0 ** min(attempts - FAILED_AFTER, 9), _LONGEST_WAIT_S)
    async with writing(database, user_id) as unit:
        ids = [task.memory_id for task in tasks]
        await Work(unit.tenant).fail(stage, ids, str(error), timedelta(seconds=error.retry_after_s or wait_s))
