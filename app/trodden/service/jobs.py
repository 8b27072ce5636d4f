"""Taking a job from the queue, keeping it while it runs, and handing it back."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from trodden.domain.errors import Unavailable
from trodden.logs import log_failure
from trodden.service.core import Service
from trodden.service.unit import UserGone
from trodden.store.database import CONNECT_ERRORS
from trodden.store.jobs import CHANNEL, LEASE, Job, Queue
from trodden.telemetry import span

Handler = Callable[[Service, UUID], Awaitable[timedelta | None]]
"""Does a short piece of one user's work, and gives how soon to run again, or None. Running it twice is harmless."""

_LONGEST_BACKOFF_S = 300


async def run_next_job(service: Service, handlers: Mapping[str, Handler]) -> bool:
    """False when no job is due."""
    async with service.database.statements() as connection:
        job = await Queue(connection).take(list(handlers))
    if job is None:
        return False
    renewing = asyncio.create_task(_keep(service, job))
    again, failed = None, False
    try:
        with suppress(UserGone), span(f"job {job.kind}"):
            again = await handlers[job.kind](service, job.user_id)
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the job must come round again
        log_failure("job_failed", error, kind=job.kind)
        again, failed = timedelta(seconds=min(2 ** min(job.failures, 9), _LONGEST_BACKOFF_S)), True
    finally:
        renewing.cancel()
    async with service.database.statements() as connection:
        await Queue(connection).release(job, again, failed=failed)
    return True


async def _keep(service: Service, job: Job) -> None:
    while True:
        await asyncio.sleep(LEASE.total_seconds() / 4)
        with suppress(Unavailable):
            async with service.database.statements() as connection:
                await Queue(connection).renew(job)


async def listen_for_jobs(service: Service, heard: Callable[[], None]) -> None:
    """Calls `heard` whenever a job is queued. This only saves waiting: workers also look by themselves."""
    while True:
        with suppress(*CONNECT_ERRORS):
            connection = await service.database.connect()
            try:
                await connection.add_listener(CHANNEL, lambda *_: heard())
                while not connection.is_closed():  # noqa: ASYNC110 - asyncpg has no awaitable for this
                    await asyncio.sleep(1)
            finally:
                connection.terminate()
        await asyncio.sleep(1)
