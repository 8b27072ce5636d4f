"""Taking a job from the queue, keeping it while it runs, and handing it back."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

import structlog

from trodden.domain.errors import Unavailable
from trodden.logs import log_failure
from trodden.service.core import Service
from trodden.service.stages import suspect_batch
from trodden.service.unit import UserGone
from trodden.store.connections import CONNECT_ERRORS
from trodden.store.jobs import CHANNEL, LEASE, Job, Queue
from trodden.store.work import STAGES
from trodden.telemetry import span

Handler = Callable[[Service, UUID], Awaitable[timedelta | None]]
"""Does a short piece of one user's work, and gives how soon to run again, or None. Running it twice is harmless."""

_LONGEST_BACKOFF_S = 300
_RELEASE_AGAIN_S = 0.25
_STILL_THERE_S = 10


async def run_next_job(service: Service, handlers: Mapping[str, Handler]) -> bool:
    """False when no job is due."""
    if job := await take_job(service, handlers):
        await run_job(service, job, handlers[job.kind])
    return job is not None


async def take_job(service: Service, kinds: Iterable[str]) -> Job | None:
    async with service.database.statements() as connection:
        return await Queue(connection).take(list(kinds))


async def run_job(service: Service, job: Job, handler: Handler) -> None:
    renewing = asyncio.create_task(_keep(service, job))
    again, failed = None, False
    backoff = timedelta(seconds=min(2 ** min(job.failures, 9), _LONGEST_BACKOFF_S))
    try:
        with suppress(UserGone), span(f"job {job.kind}"):
            # One death is taken for chance. After more, the job may be the cause, and must not go round the workers.
            suspected = job.abandoned and job.failures > 1
            if job.abandoned and job.kind in STAGES:
                await suspect_batch(service.database, job.user_id, job.kind, repeatedly=suspected)
            if suspected and job.kind not in STAGES:
                again, failed = backoff, True
            else:
                again = await handler(service, job.user_id)
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the job must come round again
        log_failure("job_failed", error, kind=job.kind)
        again, failed = backoff, True
    finally:
        renewing.cancel()
    await _release(service, job, again, failed)


async def _keep(service: Service, job: Job) -> None:
    while True:
        await asyncio.sleep(LEASE.total_seconds() / 4)
        with suppress(Unavailable):
            async with service.database.statements() as connection:
                await Queue(connection).renew(job)


async def _release(service: Service, job: Job, again: timedelta | None, failed: bool) -> None:
    """It tries for as long as a lease lasts, so that a short outage is not taken for a worker's death."""
    for _ in range(int(LEASE.total_seconds() / _RELEASE_AGAIN_S)):
        with suppress(Unavailable):
            async with service.database.statements() as connection:
                return await Queue(connection).release(job, again, failed=failed)
        await asyncio.sleep(_RELEASE_AGAIN_S)
    return None


async def listen_for_jobs(service: Service, heard: Callable[[], None]) -> None:
    """Calls `heard` whenever a job is queued. This only saves waiting: workers also look by themselves."""
    while service.database.has_sessions:
        with suppress(*CONNECT_ERRORS):
            await _listen(service, heard)
        await asyncio.sleep(1)
    structlog.get_logger().warning(
        "cannot_listen_through_a_pooler", mend="Set TRODDEN_DATABASE_DIRECT_URL, or a job waits up to half a second."
    )


async def _listen(service: Service, heard: Callable[[], None]) -> None:
    connection, closed = await service.database.session(), asyncio.Event()
    try:
        connection.add_termination_listener(lambda _: closed.set())
        await connection.add_listener(CHANNEL, lambda *_: heard())
        while not connection.is_closed():
            with suppress(TimeoutError):
                await asyncio.wait_for(closed.wait(), _STILL_THERE_S)
            # A connection that only listens would never learn that its server has vanished.
            await connection.execute("SELECT", timeout=_STILL_THERE_S)
    finally:
        connection.terminate()
