"""`trodden serve` with its data and its log on a small filesystem, which only its own processes have mounted."""

import asyncio
import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import asyncpg
import pytest

from tests.start.harness import TRODDEN, Command
from tests.support.client import Client, eventually
from tests.support.replica import ADMIN_KEY
from trodden.embedded import postgres

_MOUNT = 'disk=$1; shift; mount -t tmpfs -o size=128m,mode=755 tmpfs "$disk" && exec "$@" 2>>"$disk/errors.log"'


def on_a_small_disk(folder):
    if os.geteuid() == 0:
        return ["unshare", "--mount", "sh", "-c", _MOUNT, "sh", folder]
    as_we_were = ["unshare", f"--map-user={os.getuid()}", f"--map-group={os.getgid()}"]
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, "sh", folder, *as_we_were]


@pytest.fixture
def served(tmp_path):
    """A client, and the disk as this process can reach it."""
    with tempfile.TemporaryDirectory(prefix="disk-") as folder:
        if not shutil.which("unshare") or subprocess.run([*on_a_small_disk(folder), "true"]).returncode:
            pytest.skip("this machine does not let this user mount a tmpfs in a namespace of their own")
        settings = {"TRODDEN_DATA_DIR": f"{folder}/data", "TRODDEN_ADMIN_KEY": ADMIN_KEY}
        serve = Command([*on_a_small_disk(folder), *TRODDEN, "serve", "--port", 0], tmp_path / "output", settings)
        try:
            yield Client(serve.line(r"ready at (\S+) "), ADMIN_KEY), Path(f"/proc/{serve.process.pid}/root{folder}")
        finally:
            serve.stop()


@pytest.fixture
def switch_wal(served):
    """Makes Postgres need a new file of write-ahead log. It connects early: a full disk can refuse new connections."""
    _, disk = served
    with asyncio.Runner() as runner:
        connection = runner.run(asyncpg.connect(postgres.url(disk / "data/postgres")))

        def switch():
            with suppress(OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
                runner.run(connection.execute("SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()"))

        yield switch
        connection.terminate()


def fill(ballast):
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**20))


def test_a_full_disk_loses_nothing_acknowledged_and_needs_only_room(served, switch_wal):
    client, disk = served
    acknowledged, numbers = [], itertools.count()

    def write():
        text = f"Parcel {next(numbers)} is in the shed."
        reply = client.http.post("/v1/remember", json={"text": text, "metadata": {"label": secrets.token_hex(400)}})
        assert reply.is_success or (reply.status_code, "Retry-After" in reply.headers) == (503, True), reply.text
        acknowledged.extend([text] * reply.is_success)
        return reply.is_success

    assert write()
    with (disk / "errors.log").open("a") as log:
        log.write("\n" * (-log.tell() % os.sysconf("SC_PAGESIZE") or os.sysconf("SC_PAGESIZE")))  # to its page's end
    fill(disk / "ballast")

    # First the tables cannot grow. Then the write-ahead log cannot, and Postgres stops.
    eventually(lambda: not write())

    def stopped():
        fill(disk / "ballast")
        switch_wal()
        return not write() and not (disk / "data/postgres/postmaster.pid").exists()

    eventually(stopped)
    eventually(lambda: fill(disk / "ballast") or (disk / "data/run/postgres.log.previous").exists())

    (disk / "ballast").unlink()
    eventually(write)
    eventually(lambda: not any(map(client.get("/v1/status").get, ("pending", "failed"))))
    turns = client.texts(layer="episodic")
    assert [text for text in turns if text in acknowledged] == acknowledged
    assert client.found(acknowledged[0])
