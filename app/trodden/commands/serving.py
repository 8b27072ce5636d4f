"""`trodden serve`: the steps of a start, in the order that finds a fault soonest."""

import asyncio
import fcntl
import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

import uvloop

from trodden.commands.api_process import LOCAL_KEY_FILE, PROCESS_GRACE_S, SIGN_IN_FILE, http_server, open_api
from trodden.commands.listener import bound, listen, local_url
from trodden.commands.supervisor import Role, supervised, supervised_workers
from trodden.commands.terminal import on_signal, say
from trodden.commands.welcome import local_key_file, welcome
from trodden.domain.errors import StartupError
from trodden.embedded.servers import Servers, open_servers, refuse_second_serve
from trodden.service.sign_in import SignIn
from trodden.settings import Settings, load_settings

if TYPE_CHECKING:
    from trodden.store.database import Database


def run_serve(host: str, port: int, *, processes: int, with_worker: bool) -> None:
    settings = load_settings()
    refuse_second_serve(settings)  # before the port, which that other serve probably has too
    with bound(host, port) as listener, open_servers(settings, exclusive=True, progress=say) as servers:
        uvloop.run(_Serve(settings, servers, listener, processes, int(with_worker)).run())
    say("Trodden has stopped.")


@dataclass(frozen=True, slots=True)
class _Serve:
    settings: Settings
    servers: Servers
    listener: socket.socket
    processes: int
    workers: int
    local_key: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def run(self) -> None:
        from trodden.logs import configure_logs
        from trodden.store.migrate import migrate

        configure_logs()
        say("Checking the database's tables")
        await migrate(self.servers.database_url)
        async with self.stack:
            say("Loading the models")
            await (self._answer() if self.processes == 1 else self._supervise())

    async def _answer(self) -> None:
        service = await self.stack.enter_async_context(open_api(self.settings, self.servers, self.local_key))
        if self.workers:
            say("Starting the worker")  # only now, so that it finds the models they share downloaded and converted
        workers = await self.stack.enter_async_context(supervised_workers(self.servers, self.workers))
        server = http_server(service)  # loads while the worker does
        for worker in workers:
            await worker.ready()
        await self._open(service.database, service.sign_in, lambda: setattr(server, "should_exit", True))
        await server.serve([self.listener])

    async def _supervise(self) -> None:
        """This process then answers nothing, so whichever one a request brings down can be started again."""
        from prometheus_client.multiprocess import mark_process_dead

        from trodden.store.database import Database
        from trodden.telemetry import METRICS_FOLDER

        shared = self.stack.enter_context(_shared_folder(self.local_key))
        sign_in, descriptor = SignIn(shared / SIGN_IN_FILE), self.listener.fileno()
        role = Role(
            name="api_process",
            arguments=("answer", str(descriptor), str(shared)),
            if_it_dies="An API process died while starting. Run `trodden serve` without --workers to see why.",
            grace_s=PROCESS_GRACE_S,
            environment={
                METRICS_FOLDER: str(shared),
                "TRODDEN_INDEX_MEMORY_MB": str(self.settings.index_memory_mb_each(self.processes)),
            },
            descriptors=(descriptor,),
            ended=partial(mark_process_dead, path=shared),
        )
        workers = await self.stack.enter_async_context(supervised_workers(self.servers, self.workers))
        for child in (*await self.stack.enter_async_context(supervised(role, self.servers, self.processes)), *workers):
            await child.ready()
        stop, database = asyncio.Event(), Database(self.servers.database_url)
        try:
            await self._open(database, sign_in, partial(asyncio.get_running_loop().call_soon_threadsafe, stop.set))
        finally:
            await database.close()
        await stop.wait()
        self.listener.close()  # or new connections would wait, unanswered, while the children drain

    async def _open(self, database: "Database", sign_in: SignIn, stop: Callable[[], object]) -> None:
        from trodden.service.admin import ensure_admin_key

        listen(self.listener)
        url = local_url(self.listener)
        key_file = self.stack.enter_context(local_key_file(self.settings, url, self.local_key))
        # The admin key can be shown only once, so no step and no signal may come between making and printing it.
        on_signal(stop)
        ticket = sign_in.new_ticket() if _may_print_link(self.listener) else None
        say(welcome(url, await ensure_admin_key(self.settings, database), key_file, ticket))


def _may_print_link(listener: socket.socket) -> bool:
    """Not into the log of a server that other machines can reach: whoever read it could become the admin."""
    return ip_address(listener.getsockname()[0]).is_loopback or sys.stdout.isatty()


@contextmanager
def _shared_folder(local_key: str) -> Iterator[Path]:
    """What the API's processes have in common: the local key, the sign-in and the metrics. Only its owner can enter."""
    with ExitStack() as stack:
        try:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trodden-")))
            (folder / LOCAL_KEY_FILE).write_text(local_key)
        except OSError as error:
            raise StartupError(f"--workers needs a temporary folder: {error.strerror}. Set TMPDIR.") from None
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_SH)  # systemd's cleaner of old temporary files spares a locked folder
        yield folder
