import dataclasses
import itertools
import socket
from contextlib import ExitStack

import pytest

from tests.start.harness import Command, free_port, sql
from trodden.embedded import postgres, valkey
from trodden.embedded.process import running


@pytest.fixture
def launch(tmp_path):
    """Start a command in the background, on the data folder `tmp_path / "data"` unless another is given."""
    with ExitStack() as stack:
        numbers = itertools.count()

        def start(*words, **settings):
            settings = {"TRODDEN_DATA_DIR": tmp_path / "data"} | settings
            command = Command(words, tmp_path / f"output-{next(numbers)}.txt", settings)
            stack.callback(command.stop)
            return command

        yield start


@dataclasses.dataclass(frozen=True)
class Outside:
    """A Postgres that asks for a password and a Redis, on loopback ports, which no command under test manages."""

    postgres: str
    redis: str
    password = "p@ss/word #1"
    escaped_password = "p%40ss%2Fword%20%231"

    def url(self, database, user="trodden"):
        return f"postgres://{user}:{self.escaped_password}@{self.postgres}/{database}?sslmode=prefer"


@pytest.fixture(scope="session")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "run").mkdir()
    postgres_port, redis_port = free_port(), free_port()

    def listens(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    database = postgres.server(folder / "postgres", folder / "postgres", print)
    database.prepare()
    (database.folder / "pg_hba.conf").write_text("host template1 trodden 127.0.0.1/32 trust\nhost all all all password")
    database = dataclasses.replace(
        database,
        command=[*database.command, "--listen_addresses=127.0.0.1", f"--port={postgres_port}"],
        is_ready=lambda: listens(postgres_port) and "ready" in (folder / "postgres/postmaster.pid").read_text(),
    )
    cache = valkey.server(folder / "valkey", folder / "valkey", print)
    cache = dataclasses.replace(
        cache,
        command=[*cache.command, "--bind", "127.0.0.1", "--port", str(redis_port)],
        is_ready=lambda: listens(redis_port),
    )
    with running(database), running(cache):
        servers = Outside(f"127.0.0.1:{postgres_port}", f"127.0.0.1:{redis_port}")
        sql(servers.url("template1"), f"ALTER ROLE trodden PASSWORD '{servers.password}'")
        yield servers
