from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.start.harness import TRODDEN, Command, free_port
from tests.support.replica import ADMIN_KEY


@dataclass(frozen=True)
class Cluster:
    urls: list[str]
    database_url: str
    redis_url: str
    folder: Path
    """Holds the three logs, and the data folder with its object store."""


@pytest.fixture(scope="package")
def cluster(new_database, tmp_path_factory):
    """Two API processes and a worker process, on a database of their own."""
    servers, folder = new_database(), tmp_path_factory.mktemp("cluster")
    settings = {
        "TRODDEN_DATA_DIR": folder / "data",
        "TRODDEN_DATABASE_URL": servers.database_url,
        "TRODDEN_REDIS_URL": servers.redis_url,
        "TRODDEN_ADMIN_KEY": ADMIN_KEY,
        "TRODDEN_RATE_LIMIT": 0,
        "TRODDEN_FETCH_ALLOW": "127.0.0.1",
    }
    with ExitStack() as stack:

        def start(name, *words):
            command = Command([*TRODDEN, *words], folder / f"{name}.log", settings)
            stack.callback(command.stop)
            return command

        start("worker", "work")
        apis = [start(name, "serve", "--no-worker", "--port", free_port()) for name in ("first", "second")]
        urls = [api.line(r"ready at (\S+) ") for api in apis]
        yield Cluster(urls, servers.database_url, servers.redis_url, folder)
