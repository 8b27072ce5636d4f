"""Two API replicas and two workers as real processes, each started again when it ends, as an orchestrator would."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.deployment import ADMIN_KEY
from benchmarks.faults.provider import Provider, stand_in
from benchmarks.faults.servers import PATIENCE_S, Unwatched, unwatched_servers


class Member:
    def __init__(self, arguments: list[str], environment: dict[str, str], log: Path) -> None:
        self._command, self._environment = [sys.executable, "-m", "trodden", *arguments], environment
        self.log = log
        self.crashes = 0
        """Times that it ended by itself once ready. A start may fail, since Postgres may be down just then."""
        self._closing, self._turn = False, threading.Lock()
        log.touch()
        self._spawn()
        self._keeper = threading.Thread(target=self._keep, daemon=True)
        self._keeper.start()

    @property
    def ready(self) -> bool:
        return not self._signalled and b" is ready" in self.log.read_bytes()[self._log_start :]

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not self.ready:
            if time.monotonic() > deadline:
                raise RuntimeError(f"It did not start:\n{self.log.read_text()[-2000:]}")
            time.sleep(0.05)

    def send(self, number: int) -> "subprocess.Popen[bytes]":
        with self._turn:
            self._signalled = True
            self._process.send_signal(number)
            return self._process

    def close(self, number: int = signal.SIGKILL) -> "subprocess.Popen[bytes]":
        """End it for good."""
        self._closing = True
        return self.send(number)

    def join(self) -> None:
        self._keeper.join(PATIENCE_S)

    def _spawn(self) -> None:
        self._log_start, self._signalled = self.log.stat().st_size, False
        with self.log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command, env=self._environment, stdout=output, stderr=output, start_new_session=True
            )

    def _keep(self) -> None:
        while True:
            self._process.wait()
            with self._turn:
                self.crashes += self.ready
                if self._closing:
                    return
                self._spawn()


@dataclass(frozen=True, slots=True)
class Cluster:
    postgres: Unwatched
    redis: Unwatched
    provider: Provider
    urls: list[str]
    replicas: list[Member]
    workers: list[Member]

    @property
    def members(self) -> list[Member]:
        return [*self.replicas, *self.workers]


@contextmanager
def running_cluster() -> Iterator[Cluster]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trodden-faults-")))
        postgres, redis = stack.enter_context(unwatched_servers(folder))
        provider = stack.enter_context(stand_in())
        kept = ("TRODDEN_CACHE_DIR", "TRODDEN_CONDA_CHANNEL")
        environment = {name: value for name, value in os.environ.items() if name in kept or "TRODDEN_" not in name}
        environment |= provider.settings | {
            "TRODDEN_DATA_DIR": str(folder / "data"),
            "TRODDEN_DATABASE_URL": postgres.url,
            "TRODDEN_REDIS_URL": redis.url,
            "TRODDEN_ADMIN_KEY": ADMIN_KEY,
        }

        def member(name: str, *arguments: str) -> Member:
            started = Member(list(arguments), environment, folder / f"{name}.log")
            stack.callback(started.join)
            stack.callback(started.close)
            return started

        ports = _free_ports()
        replicas = [member(f"api-{port}", "serve", "--no-worker", "--port", str(port)) for port in ports]
        workers = [member(f"worker-{number}", "work") for number in (1, 2)]
        cluster = Cluster(postgres, redis, provider, [f"http://127.0.0.1:{port}" for port in ports], replicas, workers)
        for started in cluster.members:
            started.wait_until_ready()
        yield cluster


def _free_ports() -> list[int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return [first.getsockname()[1], second.getsockname()[1]]
