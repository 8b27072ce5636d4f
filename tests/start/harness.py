"""Runs Trodden as a user does: in processes of its own, with settings in the environment."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import asyncpg
import httpx
import psutil

from tests.support.client import eventually
from trodden.embedded.folders import cache_dir

REPOSITORY = Path(__file__).parents[2]
TRODDEN = (sys.executable, "-m", "trodden")
PATIENCE_S = 300  # a first run downloads the servers and the models


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TRODDEN_")}
    shared = {"TRODDEN_CACHE_DIR": cache_dir(), "TRODDEN_CONDA_CHANNEL": os.environ.get("TRODDEN_CONDA_CHANNEL", "")}
    return inherited | {name: str(value) for name, value in (shared | settings).items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def sql(url, statement):
    async def run():
        connection = await asyncpg.connect(url)
        try:
            return [tuple(row) for row in await connection.fetch(statement)]
        finally:
            await connection.close()

    return asyncio.run(run())


def refusal(*arguments, **settings):
    """Run a command that must fail with one line, and give that line."""
    done = subprocess.run(
        [*TRODDEN, *map(str, arguments)],
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert "Admin key" not in done.stdout
    return done.stderr


class Command:
    def __init__(self, words, log, settings):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [str(word) for word in words],
                env=environment(**settings),
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def line(self, pattern):
        """Wait for output that matches, and give its group."""

        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output, re.MULTILINE)
            assert match or not ended, self.output
            return match

        return eventually(found, PATIENCE_S)[1]

    def post(self, verb, key, **body):
        url = self.line(r"ready at (\S+) ")
        reply = httpx.post(f"{url}/v1/{verb}", json=body, headers={"Authorization": f"Bearer {key}"}, timeout=60)
        assert reply.is_success, reply.text
        return reply.json()

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE_S)

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)
