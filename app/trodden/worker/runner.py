"""The worker's loop."""

import asyncio
from contextlib import suppress

from trodden.domain.errors import Unavailable
from trodden.service.core import Service
from trodden.service.jobs import listen_for_jobs, run_next_job
from trodden.worker.handlers import HANDLERS

_JOBS_AT_ONCE = 4
# Jobs that come due later, and those of a worker that died, announce themselves to nobody.
_LOOK_EVERY_S = 0.5


async def run_worker(service: Service, stop: asyncio.Event) -> None:
    """Runs until `stop` is set, and finishes the jobs in hand."""
    nudge = asyncio.Event()

    async def work() -> None:
        while not stop.is_set():
            nudge.clear()
            with suppress(Unavailable):
                if await run_next_job(service, HANDLERS):
                    continue
            if not stop.is_set():
                await nudge.wait()

    async def tick() -> None:
        while not stop.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), _LOOK_EVERY_S)
            nudge.set()

    listening = asyncio.create_task(listen_for_jobs(service, nudge.set))
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(tick())
            for _ in range(_JOBS_AT_ONCE):
                group.create_task(work())
    finally:
        listening.cancel()
        await asyncio.wait([listening])
