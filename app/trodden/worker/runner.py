"""The worker's loop."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from trodden.domain.errors import Unavailable
from trodden.service.core import Service
from trodden.service.jobs import listen_for_jobs, run_job, take_job
from trodden.store.jobs import Job
from trodden.worker.handlers import HANDLERS

# Jobs that come due later, and those of a worker that died, announce themselves to nobody.
_LOOK_EVERY_S = 0.5


@dataclass(slots=True)
class _Lane:
    free: int


def _lanes(service: Service) -> dict[str, _Lane]:
    """Each kind that waits for something outside has slots of its own, so that a hang there holds up nothing else."""
    lanes = dict.fromkeys(HANDLERS, _Lane(4))
    lanes |= {"notify": _Lane(32), "prefetch": _Lane(4)} | dict.fromkeys(("purge", "shelve"), _Lane(4))
    if service.settings.llm_provider != "none":
        lanes["extract"] = _Lane(4)
    return lanes


async def run_worker(service: Service, stop: asyncio.Event) -> None:
    """Runs until `stop` is set, and finishes the jobs in hand."""
    nudge, lanes = asyncio.Event(), _lanes(service)

    async def run(job: Job) -> None:
        await run_job(service, job, HANDLERS[job.kind])
        lanes[job.kind].free += 1
        nudge.set()

    async def tick() -> None:
        while not stop.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), _LOOK_EVERY_S)
            nudge.set()

    listening = asyncio.create_task(listen_for_jobs(service, nudge.set))
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(tick())
            while not stop.is_set():
                nudge.clear()
                kinds = [kind for kind, lane in lanes.items() if lane.free]
                with suppress(Unavailable):
                    if kinds and (job := await take_job(service, kinds)):
                        lanes[job.kind].free -= 1
                        group.create_task(run(job))
                        continue
                if not stop.is_set():
                    await nudge.wait()
    finally:
        listening.cancel()
        await asyncio.wait([listening])
