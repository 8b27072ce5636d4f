"""One embedded server, shared by every command that uses its data folder.

Four locks in the data folder's `run/` say all there is to know about it:
`users` is shared by the commands, `start` lets one of them start it, `keeper` is held by its keeper,
and `alive` is held by the server and all its children.
"""

import fcntl
import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import structlog

from trodden.domain.errors import StartupError
from trodden.embedded import keeper
from trodden.embedded.locks import is_free, locked

# Long enough to replay the write-ahead log after a crash, on a slow disk.
START_TIMEOUT_S = 600
WATCH_INTERVAL_S = 2

log = structlog.get_logger()


@dataclass(frozen=True)
class Server:
    title: str
    folder: Path
    command: list[str]
    account: int | None
    stop_signal: int
    prepare: Callable[[], None]
    """Makes the folder fit to start in. It is called only while none of the server's processes lives."""
    is_ready: Callable[[], bool]

    def run_file(self, suffix: str) -> Path:
        return self.folder.parent / "run" / f"{self.folder.name}.{suffix}"


@contextmanager
def running(server: Server) -> Iterator[None]:
    """Start the server or attach to it, and start it again if it dies. The last to leave waits for it to stop."""
    leaving = threading.Event()
    watcher = threading.Thread(target=_watch, args=(server, leaving), daemon=True)
    try:
        with locked(server.run_file("users"), fcntl.LOCK_SH):
            _ensure(server)
            watcher.start()
            try:
                yield
            finally:
                leaving.set()
                watcher.join()
    finally:
        # The data folder may have been deleted meanwhile; the keeper still stops the server.
        with suppress(FileNotFoundError):
            _wait_for(lambda: is_free(server.run_file("keeper")) or _has_users(server), keeper.STOP_TIMEOUT_S)


def answers(path: Path) -> bool:
    """Whether something listens on this Unix socket."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(str(path)) == 0


def _has_users(server: Server) -> bool:
    # A keeper that is stopping its server holds this lock alone, which refuses both modes.
    return not is_free(server.run_file("users"), fcntl.LOCK_EX) and is_free(server.run_file("users"))


def _watch(server: Server, leaving: threading.Event) -> None:
    while not leaving.wait(WATCH_INTERVAL_S):
        try:
            if is_free(server.run_file("keeper")):
                log.warning("server_stopped_and_restarting", server=server.title)
                _ensure(server)
        except (StartupError, OSError) as error:
            log.error("server_cannot_restart", server=server.title, cause=str(error))


def _ensure(server: Server) -> None:
    def is_kept() -> bool:
        return not is_free(server.run_file("keeper"))

    def comes_up() -> bool:
        return _wait_for(lambda: not is_kept() or server.is_ready(), START_TIMEOUT_S) and is_kept()

    with locked(server.run_file("start")):
        if is_kept() and comes_up():
            return
        if not is_kept():
            _end_orphan(server)
            server.prepare()
            _start_keeper(server)
            if comes_up():
                return
        raise StartupError(
            f"{server.title} did not start: {complaint(server.run_file('log').read_text(errors='replace'))}. "
            f"Its log is {server.run_file('log')}; mend that and start again."
        )


def complaint(output: str) -> str:
    """The line of a program's output that best says why it failed."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["it gave no reason"]
    grave = [line for line in lines if any(word in line for word in ("FATAL", "PANIC", "error:"))]
    return (grave[0] if grave else lines[-1]).rstrip(".")


def _end_orphan(server: Server) -> None:
    """Wait for what is left of a killed server, or stop one that outlived its keeper."""

    def is_gone() -> bool:
        return is_free(server.run_file("alive"))

    if _wait_for(is_gone, 3):
        return
    with suppress(ProcessLookupError, FileNotFoundError, ValueError):
        os.kill(int(server.run_file("pid").read_text()), server.stop_signal)
    if not _wait_for(is_gone, keeper.STOP_TIMEOUT_S):
        raise StartupError(f"An earlier {server.title} still runs in {server.folder}. End it and start again.")


def _start_keeper(server: Server) -> None:
    log_file = server.run_file("log")
    with suppress(FileNotFoundError):
        log_file.replace(server.run_file("log.previous"))
    with (
        locked(server.run_file("keeper")) as keeper_descriptor,
        locked(server.run_file("alive")) as alive_descriptor,
        log_file.open("ab") as output,
    ):
        orders = keeper.Orders(
            command=server.command,
            folder=str(server.folder),
            account=server.account,
            stop_signal=server.stop_signal,
            users_lock=str(server.run_file("users")),
            pid_file=str(server.run_file("pid")),
            keeper_descriptor=keeper_descriptor,
            alive_descriptor=alive_descriptor,
        )
        # In its own session, so that Ctrl-C reaches the command first and the servers stop last.
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", keeper.__file__, json.dumps(orders)],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=[keeper_descriptor, alive_descriptor],
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie


def _wait_for(condition: Callable[[], bool], timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
