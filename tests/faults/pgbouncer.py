"""A real PgBouncer in transaction mode: the one on PATH, or else Debian's package, unpacked into the cache folder."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.start.harness import free_port
from tests.support.client import eventually
from trodden.embedded.accounts import seen_from_inside
from trodden.embedded.folders import cache_dir
from trodden.embedded.locks import locked

# Few connections to the server, handed out in turn, so that a client seldom gets the same one twice. It never ends a
# client's wait, so Trodden must.
_SETTINGS = """
[databases]
* = host={host} user=trodden
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
server_login_retry = 1
query_wait_timeout = 0
log_connections = 0
log_disconnections = 0
"""


def _run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"})
    if done.returncode:
        pytest.fail(f"These tests need pgbouncer on PATH, and could not fetch it: {done.stderr}", pytrace=False)
    return done.stdout


def _unpack(folder):
    """With lists of its own, apt needs no root and changes nothing on the machine."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lists/partial").mkdir(parents=True)
        own = ("-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}")
        _run("apt-get", *own, "update", cwd=scratch)
        needed = _run("apt-cache", *own, "depends", "--important", "pgbouncer", cwd=scratch)
        libraries = re.findall(r"Depends: (libevent\S+|libc-?ares\S+)", needed)
        _run("apt-get", *own, "download", "pgbouncer", *libraries, cwd=scratch)
        for package in Path(scratch).glob("*.deb"):
            _run("dpkg-deb", "--extract", package, folder, cwd=scratch)


def _program():
    if found := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"):
        return found, {}
    if not shutil.which("apt-get"):
        pytest.skip("pgbouncer is not on PATH, and there is no apt-get to fetch it with")
    folder = cache_dir() / "pgbouncer"
    with locked(folder.with_suffix(".lock")):
        if not (folder / ".complete").exists():
            _unpack(folder)
            (folder / ".complete").touch()
    return folder / "usr/sbin/pgbouncer", {"LD_LIBRARY_PATH": ":".join(map(str, folder.glob("usr/lib/*-linux-*")))}


@contextmanager
def pgbouncer(server):
    """Gives its port. It runs as the server's account and in its folder, where the socket is."""
    (program, environment), port, account = _program(), free_port(), server.account
    settings = server.folder / "pgbouncer.ini"
    settings.write_text(_SETTINGS.format(host=seen_from_inside(server.folder, account), port=port))
    settings.chmod(0o644)

    def listens():
        assert process.poll() is None, "pgbouncer did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, settings.name], cwd=server.folder, env=environment, user=account) as process:
        try:
            eventually(listens)
            yield port
        finally:
            process.kill()
