"""`trodden work`: a worker by itself, or as the child of `serve`."""

import asyncio
import os
import sys
from collections.abc import Callable

import uvloop

from trodden.commands.supervisor import JOB_GRACE_S, as_child
from trodden.commands.terminal import interrupt_on_signal, on_signal, say
from trodden.embedded.servers import Servers, open_servers
from trodden.settings import Settings, load_settings

_NICENESS = 10
"""A backlog can fill every core, and on a machine that it shares with the API, questions come first."""


def run_alone() -> None:
    from trodden.store.migrate import migrate

    settings = load_settings()
    with open_servers(settings, exclusive=False, progress=say) as servers:
        uvloop.run(migrate(servers.database_url))
        uvloop.run(_work(settings, servers, lambda: say("The worker is ready. Ctrl-C stops it.")))


def run_supervised() -> None:
    """Run on the migrated servers that `serve` names in the environment, and report to it."""
    with as_child(JOB_GRACE_S) as ready:
        settings = load_settings()
        with open_servers(settings, exclusive=False, progress=say) as servers:
            uvloop.run(_work(settings, servers, ready))


async def _work(settings: Settings, servers: Servers, on_ready: Callable[[], None]) -> None:
    from trodden.logs import configure_logs
    from trodden.wiring import open_service
    from trodden.worker.runner import run_worker

    configure_logs()
    os.nice(_NICENESS)  # before any thread that works is started, since each has its own
    # Embedding runs outside the interpreter's lock but needs it back between texts. At the default of 5 ms it would
    # spend most of its time waiting for the extractor's thread, and leave the second core idle.
    sys.setswitchinterval(0.0005)
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()

    def finish() -> None:
        interrupt_on_signal()  # a second signal does not wait for the running jobs
        loop.call_soon_threadsafe(stop.set)

    async with open_service(settings, servers.database_url, servers.redis_url, role="worker", progress=say) as service:
        on_signal(finish)
        on_ready()
        await run_worker(service, stop)
