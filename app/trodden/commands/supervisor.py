"""The worker that `serve` runs beside the API. It is a process of its own, because parsing holds the GIL.

Its standard input is one end of a socket pair. It sends one line on it, `ready` or why it cannot start,
and it ends when the other end closes, so it cannot outlive `serve`.
"""

import asyncio
import os
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from trodden.domain.errors import StartupError
from trodden.embedded.servers import Servers

READY = "ready"
JOB_GRACE_S = 5
LONGEST_PAUSE_S = 30

log = structlog.get_logger()


class Worker:
    """A child that is started at once and, after it has been ready, again whenever it dies."""

    def __init__(self, servers: Servers) -> None:
        self._urls = {"TRODDEN_DATABASE_URL": servers.database_url, "TRODDEN_REDIS_URL": servers.redis_url}
        self._restarts: asyncio.Task[None] | None = None
        self._spawn()

    async def ready(self) -> None:
        if (report := await self._receive()) != READY:
            raise StartupError(report or "The worker died while starting. Run `trodden work` to see why.")
        self._restarts = asyncio.create_task(self._restart_forever())

    async def close(self) -> None:
        if self._restarts:
            self._restarts.cancel()
            await asyncio.wait([self._restarts])
        await self._reap()

    def _spawn(self) -> None:
        self._link, far_end = socket.socketpair()
        self._link.setblocking(False)
        with far_end:
            # In its own session, so that on Ctrl-C it goes on working for the requests still being answered.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "trodden", "work", "--supervised"],
                stdin=far_end.fileno(),
                env=os.environ | self._urls,
                start_new_session=True,
            )

    async def _receive(self) -> str:
        """The child's line, or nothing once it has ended."""
        return (await asyncio.get_running_loop().sock_recv(self._link, 65536)).decode(errors="replace")

    async def _reap(self) -> int:
        self._link.close()
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(self._process.wait, JOB_GRACE_S + 2)
        self._process.kill()
        return self._process.wait()

    async def _restart_forever(self) -> None:
        pause_s = 0.5
        while True:
            began = time.monotonic()
            while report := await self._receive():
                if report != READY:
                    log.error("worker_cannot_restart", cause=report)
            status = await self._reap()
            pause_s = 0.5 if time.monotonic() - began > 2 * LONGEST_PAUSE_S else min(2 * pause_s, LONGEST_PAUSE_S)
            log.warning("worker_stopped_and_restarting", status=status, pause_s=pause_s)
            await asyncio.sleep(pause_s)
            while not self._respawned():  # noqa: ASYNC110 (a retry, with no event to wait for)
                await asyncio.sleep(LONGEST_PAUSE_S)

    def _respawned(self) -> bool:
        try:
            self._spawn()
        except OSError as error:
            log.error("worker_cannot_restart", cause=str(error))
            return False
        return True


@asynccontextmanager
async def supervised_worker(servers: Servers) -> AsyncIterator[Worker]:
    worker = Worker(servers)
    try:
        yield worker
    finally:
        await worker.close()
