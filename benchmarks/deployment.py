"""A `trodden serve` of the benchmark's own, and a client that adds as little as it can to each request."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import psutil

from benchmarks.sets import SetTurn
from trodden.domain.limits import MAX_MESSAGES
from trodden.domain.user import CATEGORIES

ADMIN_KEY = "benchmark-admin-key"


@dataclass(frozen=True, slots=True)
class Deployment:
    port: int
    data_dir: Path
    pid: int

    def processes(self) -> list[psutil.Process]:
        """`serve`, and those of its children that answer or work."""
        serve = psutil.Process(self.pid)
        return [serve, *(child for child in serve.children() if {"answer", "work"} & set(child.cmdline()))]

    def cpu_s(self) -> float:
        """Of the API, the worker and the embedded Postgres, with the children that they have reaped."""
        postgres = psutil.Process(int((self.data_dir / "postgres/postmaster.pid").read_text().split()[0]))
        total = 0.0
        for process in (*self.processes(), postgres, *postgres.children()):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total


@contextmanager
def deployed(data_dir: Path | None = None, *arguments: str, **settings: str) -> Iterator[Deployment]:
    """Default settings but for the rate limit, on a temporary data folder unless one is given."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trodden-bench-")))
        folder, log = data_dir or scratch / "data", scratch / "serve.log"
        environment = {name: value for name, value in os.environ.items() if not name.endswith(("_URL", "_PROVIDER"))}
        environment |= {"TRODDEN_DATA_DIR": str(folder), "TRODDEN_ADMIN_KEY": ADMIN_KEY, "TRODDEN_RATE_LIMIT": "0"}
        output = stack.enter_context(log.open("w"))
        command = [sys.executable, "-m", "trodden", "serve", "--port", "0", *arguments]
        server = stack.enter_context(
            subprocess.Popen(command, env=environment | settings, stdout=output, stderr=output)
        )
        stack.callback(server.send_signal, signal.SIGINT)
        while not (ready := re.search(r"ready at \S+:(\d+)", log.read_text())):
            if server.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.1)
        yield Deployment(int(ready[1]), folder, server.pid)


class Client:
    """One kept-alive connection, acting as one user."""

    def __init__(self, deployment: Deployment, user: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", deployment.port, timeout=600)
        self._headers = {"Authorization": f"Bearer {ADMIN_KEY}", "Trodden-User": user}
        self._used_at = 0.0

    def act_as(self, user: str) -> None:
        self._headers["Trodden-User"] = user

    def call(self, method: str, path: str, body: object = None) -> Any:
        content = self.send(method, path, body)
        return json.loads(content) if content else None

    def send(self, method: str, path: str, body: object = None) -> bytes:
        if time.monotonic() - self._used_at > 30:
            self._connection.close()  # before the server does
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        self._connection.request(method, path, payload, self._headers)
        reply = self._connection.getresponse()
        content = reply.read()
        self._used_at = time.monotonic()
        if reply.status >= 400:
            raise RuntimeError(f"{method} {path} gave {reply.status}: {content.decode()}")
        return content

    def close(self) -> None:
        """The next call connects again."""
        self._connection.close()

    def resolve(self, query: str, **options: object) -> Any:
        return self.call("POST", "/v1/resolve", {"query": query, **options})

    def allow_everything(self) -> None:
        for category in CATEGORIES:
            self.call("PUT", f"/v1/consents/{category}", {"mode": "allow"})

    def remember(self, turns: Sequence[SetTurn], **options: object) -> None:
        """One write for each conversation."""
        for (conversation, is_document), group in groupby(turns, lambda t: (t.conversation, t.role == "document")):
            messages = [
                {
                    "role": "user" if is_document else turn.role,
                    "content": turn.text,
                    "name": turn.name,
                    "ref": turn.ref,
                    "occurred_at": turn.at.isoformat(),
                }
                for turn in group
            ]
            body = {"conversation": conversation, "source": "document" if is_document else "user", **options}
            for start in range(0, len(messages), MAX_MESSAGES):
                self.call("POST", "/v1/remember", {"messages": messages[start : start + MAX_MESSAGES], **body})

    def wait_until_done(self, pause_s: float = 0.25) -> None:
        while (status := self.call("GET", "/v1/status"))["pending"]:
            time.sleep(pause_s)
        if status["failed"]:
            raise RuntimeError(f"{status['failed']} memories failed: {status['error']}")

    def wait_until_loaded(self) -> None:
        while self.resolve(f"Is the index loaded at {time.time()}?", learn=False)["tier"] != "L1":
            time.sleep(0.25)
