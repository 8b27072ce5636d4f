"""One process of the API: `serve` itself, or one of its children."""

import gc
import os
import shutil
import socket
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import uvloop

from trodden.commands.listener import BACKLOG
from trodden.commands.supervisor import as_child
from trodden.commands.terminal import on_signal, say
from trodden.embedded.servers import Servers, open_servers
from trodden.settings import Settings, load_settings

if TYPE_CHECKING:
    import uvicorn

    from trodden.service.core import Service

# With the worker's, this stays within the 30 seconds that container hosts allow after SIGTERM.
REQUEST_GRACE_S = 10
PROCESS_GRACE_S = REQUEST_GRACE_S + 3
# Longer than load balancers keep an idle connection, so that they never reuse one that is closing.
KEEP_ALIVE_S = 75
LOCAL_KEY_FILE, SIGN_IN_FILE = "local-key", "sign-in"


def open_api(settings: Settings, servers: Servers, local_key: str) -> AbstractAsyncContextManager["Service"]:
    from trodden.wiring import open_service

    urls = servers.database_url, servers.redis_url
    return open_service(settings, *urls, role="api", progress=say, local_key=local_key)


def http_server(service: "Service") -> "uvicorn.Server":
    import uvicorn

    from trodden.api.app import create_app

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            service.draining.set()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        create_app(service),
        http="httptools",
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="warning",
        access_log=False,  # a query string can hold remembered text
        server_header=False,
        backlog=BACKLOG,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=REQUEST_GRACE_S,
    )
    # A question gives up the interpreter's lock dozens of times. Beside a busy thread it would wait 5 ms for each.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # or a full collection would walk every imported object in the middle of some request
    return Server(config)


def run_supervised(descriptor: int, shared: Path) -> None:
    """Answer on the socket that `serve` passed down, with the local key and the sign-in that lie in `shared`."""
    parent = os.getppid()
    try:
        with as_child(PROCESS_GRACE_S) as ready, socket.socket(fileno=descriptor) as listener:
            listener.set_inheritable(False)
            settings, local_key = load_settings(), (shared / LOCAL_KEY_FILE).read_text()
            with open_servers(settings, exclusive=False, progress=say) as servers:
                uvloop.run(_answer(open_api(settings, servers, local_key), listener, shared, ready))
    finally:
        if os.getppid() != parent:  # it was killed, and could not tidy up
            shutil.rmtree(shared, ignore_errors=True)


async def _answer(
    opening: AbstractAsyncContextManager["Service"], listener: socket.socket, shared: Path, ready: Callable[[], None]
) -> None:
    from trodden.logs import configure_logs
    from trodden.service.sign_in import SignIn

    configure_logs()
    async with opening as service:
        server = http_server(replace(service, sign_in=SignIn(shared / SIGN_IN_FILE)))
        on_signal(lambda: setattr(server, "should_exit", True))
        ready()
        await server.serve([listener])
