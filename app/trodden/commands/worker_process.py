"""`trodden work`: a worker by itself, or as the child of `serve`."""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import uvloop

from trodden.commands.supervisor import JOB_GRACE_S, READY
from trodden.commands.terminal import interrupt_on_signal, on_signal, say
from trodden.domain.errors import StartupError
from trodden.embedded.servers import Servers, open_servers
from trodden.settings import Settings, load_settings


def run_alone() -> None:
    from trodden.store.migrate import migrate

    settings = load_settings()
    with open_servers(settings, exclusive=False, progress=say) as servers:
        uvloop.run(migrate(servers.database_url))
        uvloop.run(_work(settings, servers, lambda: say("The worker is ready. Ctrl-C stops it.")))


def run_supervised() -> None:
    """Run on the migrated servers that `serve` names in the environment, and report to it."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        settings = load_settings()
        with open_servers(settings, exclusive=False, progress=say) as servers:
            uvloop.run(_work(settings, servers, lambda: _report(READY)))
    except StartupError as error:
        _report(str(error))
        sys.exit(1)


async def _work(settings: Settings, servers: Servers, on_ready: Callable[[], None]) -> None:
    from trodden.logs import configure_logs
    from trodden.wiring import open_service
    from trodden.worker.runner import run_worker

    configure_logs()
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


def _report(line: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdin.fileno(), line.encode(errors="replace"))


def _end_with_parent() -> None:
    with suppress(ConnectionResetError):
        os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(JOB_GRACE_S)
    os._exit(1)  # the job that is still running will be run again
