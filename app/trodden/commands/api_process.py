"""`trodden serve`: the steps of a start, in the order that finds a fault soonest."""

import gc
import secrets
import socket
import sys
from contextlib import AsyncExitStack
from ipaddress import ip_address

import uvloop

from trodden.commands.listener import BACKLOG, bound, listen, local_url
from trodden.commands.supervisor import supervised_worker
from trodden.commands.terminal import on_signal, say
from trodden.commands.welcome import local_key_file, welcome
from trodden.embedded.servers import Servers, open_servers, refuse_second_serve
from trodden.settings import Settings, load_settings

# With the worker's, this stays within the 30 seconds that container hosts allow after SIGTERM.
REQUEST_GRACE_S = 10
# Longer than load balancers keep an idle connection, so that they never reuse one that is closing.
KEEP_ALIVE_S = 75


def run_api(host: str, port: int, *, with_worker: bool) -> None:
    settings = load_settings()
    refuse_second_serve(settings)  # before the port, which that other serve probably has too
    with bound(host, port) as listener, open_servers(settings, exclusive=True, progress=say) as servers:
        uvloop.run(_serve(settings, servers, listener, with_worker))
    say("Trodden has stopped.")


def _may_print_link(listener: socket.socket) -> bool:
    """Not into the log of a server that other machines can reach: whoever read it could become the admin."""
    return ip_address(listener.getsockname()[0]).is_loopback or sys.stdout.isatty()


async def _serve(settings: Settings, servers: Servers, listener: socket.socket, with_worker: bool) -> None:
    from trodden.logs import configure_logs
    from trodden.store.migrate import migrate

    configure_logs()
    say("Checking the database's tables")
    await migrate(servers.database_url)

    from trodden.wiring import open_service

    local_key = secrets.token_urlsafe(32)
    async with AsyncExitStack() as stack:
        say("Loading the models")
        service = await stack.enter_async_context(
            open_service(
                settings, servers.database_url, servers.redis_url, role="api", progress=say, local_key=local_key
            )
        )
        worker = None
        if with_worker:
            # Only now, so that the worker finds the models they share downloaded and converted.
            say("Starting the worker")
            worker = await stack.enter_async_context(supervised_worker(servers))

        # These load while the worker does.
        import uvicorn

        from trodden.api.app import create_app
        from trodden.service.admin import ensure_admin_key

        server = uvicorn.Server(
            uvicorn.Config(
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
        )
        if worker:
            await worker.ready()
        gc.freeze()  # or a full collection would walk every imported object in the middle of some request
        listen(listener)
        key_file = stack.enter_context(local_key_file(settings, local_url(listener), local_key))
        # The admin key can be shown only once, so no step and no signal may come between making and printing it.
        on_signal(lambda: setattr(server, "should_exit", True))
        ticket = service.sign_in.new_ticket() if _may_print_link(listener) else None
        say(welcome(local_url(listener), await ensure_admin_key(service), key_file, ticket))
        await server.serve([listener])
