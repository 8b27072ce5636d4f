"""A Postgres and a Valkey with nothing to watch over them, so that they stay killed or frozen until told otherwise."""

import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from trodden.embedded import postgres, valkey
from trodden.embedded.process import Server

PATIENCE_S = 300
"""It only ends a hang."""


class Unwatched:
    def __init__(self, server: Server, url: str, log: Path) -> None:
        self.server, self.url, self._log = server, url, log
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        server, account = self.server, self.server.account
        server.prepare()
        with self._log.open("ab") as output:
            self._process = subprocess.Popen(
                server.command,
                cwd=server.folder,
                env={"LC_ALL": "C"},
                user=account,
                group=account,
                extra_groups=None if account is None else [],
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + PATIENCE_S
        while not server.is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{server.title} did not start:\n{self._log.read_text()[-2000:]}")
            time.sleep(0.02)

    def freeze(self) -> None:
        self._send(signal.SIGSTOP)

    def thaw(self) -> None:
        self._send(signal.SIGCONT)

    def kill(self) -> None:
        """All its processes at once, as a crash of its machine would."""
        self.freeze()
        family = self._send(signal.SIGKILL)
        if self._process:
            self._process.wait()
        while any(map(_lives, family)):
            time.sleep(0.02)

    def stop(self) -> None:
        if self._process:
            self.thaw()
            self._process.send_signal(self.server.stop_signal)
            self._process.wait(PATIENCE_S)

    def _send(self, number: int) -> list[psutil.Process]:
        if self._process is None or self._process.poll() is not None:
            return []
        parent = psutil.Process(self._process.pid)
        family = [parent, *parent.children()]
        parent.send_signal(number)
        with suppress(psutil.NoSuchProcess):
            family += parent.children()  # any that it started meanwhile
        for child in family[1:]:
            with suppress(psutil.NoSuchProcess):
                child.send_signal(number)
        return family


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def unwatched_servers(folder: Path) -> Iterator[tuple[Unwatched, Unwatched]]:
    """Postgres and Valkey, set up as the embedded ones are. `folder` needs a short path, for their sockets."""
    with ExitStack() as stack:
        started = []
        for name, make, url in (("postgres", postgres.server, postgres.url), ("valkey", valkey.server, valkey.url)):
            server = Unwatched(make(folder / name, folder / name, print), url(folder / name), folder / f"{name}.log")
            stack.callback(server.stop)
            server.start()
            started.append(server)
        yield started[0], started[1]
