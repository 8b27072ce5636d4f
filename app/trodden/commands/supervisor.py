"""The processes that `serve` runs beside itself: the worker, and with `--workers` those of the API.

A child's standard input is one end of a socket pair. It sends one line on it, `ready` or why it cannot start,
and it ends when the other end closes, so it cannot outlive `serve`.
"""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field

import structlog

from trodden.domain.errors import StartupError
from trodden.embedded.servers import Servers

READY = "ready"
JOB_GRACE_S = 5
LONGEST_PAUSE_S = 30

log = structlog.get_logger()


@dataclass(frozen=True, slots=True, kw_only=True)
class Role:
    name: str
    arguments: Sequence[str]
    if_it_dies: str
    """What to say when it dies before it is ready, and gives no cause."""
    grace_s: float
    environment: Mapping[str, str] = field(default_factory=dict)
    descriptors: Sequence[int] = ()
    ended: Callable[[int], object] = lambda pid: None


class Child:
    """A process that is started at once and, after it has been ready, again whenever it dies."""

    def __init__(self, role: Role, servers: Servers) -> None:
        self._role = role
        self._urls = {"TRODDEN_DATABASE_URL": servers.database_url, "TRODDEN_REDIS_URL": servers.redis_url}
        self._restarts: asyncio.Task[None] | None = None
        self._spawn()

    async def ready(self) -> None:
        if (report := await self._receive()) != READY:
            raise StartupError(report or self._role.if_it_dies)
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
            # In its own group, so that Ctrl-C reaches only `serve`, which stops the worker after the API.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "trodden", *self._role.arguments],
                stdin=far_end.fileno(),
                env={**os.environ, **self._urls, **self._role.environment},
                pass_fds=self._role.descriptors,
                process_group=0,
            )

    async def _receive(self) -> str:
        """The child's line, or nothing once it has ended."""
        return (await asyncio.get_running_loop().sock_recv(self._link, 65536)).decode(errors="replace")

    async def _reap(self) -> int:
        self._link.close()
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(self._process.wait, self._role.grace_s + 2)
        self._process.kill()
        self._role.ended(self._process.pid)
        return self._process.wait()

    async def _restart_forever(self) -> None:
        pause_s, name = 0.5, self._role.name
        while True:
            began = time.monotonic()
            while report := await self._receive():
                if report != READY:
                    log.error(f"{name}_cannot_restart", cause=report)
            status = await self._reap()
            pause_s = 0.5 if time.monotonic() - began > 2 * LONGEST_PAUSE_S else min(2 * pause_s, LONGEST_PAUSE_S)
            log.warning(f"{name}_stopped_and_restarting", status=status, pause_s=pause_s)
            await asyncio.sleep(pause_s)
            while not self._respawned():  # noqa: ASYNC110 (a retry, with no event to wait for)
                await asyncio.sleep(LONGEST_PAUSE_S)

    def _respawned(self) -> bool:
        try:
            self._spawn()
        except OSError as error:
            log.error(f"{self._role.name}_cannot_restart", cause=str(error))
            return False
        return True


@asynccontextmanager
async def supervised(role: Role, servers: Servers, count: int) -> AsyncIterator[list[Child]]:
    children: list[Child] = []
    try:
        for _ in range(count):
            children.append(Child(role, servers))
        yield children
    finally:
        await asyncio.gather(*(child.close() for child in children))


def supervised_workers(servers: Servers, count: int) -> AbstractAsyncContextManager[list[Child]]:
    """A worker is a process of its own, because parsing holds the GIL."""
    role = Role(
        name="worker",
        arguments=("work", "--supervised"),
        if_it_dies="The worker died while starting. Run `trodden work` to see why.",
        grace_s=JOB_GRACE_S,
    )
    return supervised(role, servers, count)


@contextmanager
def as_child(grace_s: float) -> Iterator[Callable[[], None]]:
    """The child's side. Gives what to call once it is ready."""
    threading.Thread(target=_end_with_parent, args=[grace_s], daemon=True).start()
    try:
        yield lambda: _report(READY)
    except StartupError as error:
        _report(str(error))
        sys.exit(1)


def _report(line: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdin.fileno(), line.encode(errors="replace"))


def _end_with_parent(grace_s: float) -> None:
    with suppress(ConnectionResetError):
        os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(grace_s)
    os._exit(1)  # a job that is still running will be run again
