import asyncio
import tempfile
from pathlib import Path

import pytest

from benchmarks.faults.servers import unwatched_servers
from tests.support.replica import Replica
from trodden.embedded.servers import Servers
from trodden.store.migrate import migrate


@pytest.fixture(scope="package")
def fragile_servers():
    """A Postgres and a Valkey that a test may harm, if it leaves them running."""
    with tempfile.TemporaryDirectory(prefix="trodden-") as folder, unwatched_servers(Path(folder)) as servers:
        yield servers


@pytest.fixture(scope="package")
def postgres(fragile_servers):
    return fragile_servers[0]


@pytest.fixture(scope="package")
def fragile(fragile_servers, data_dir):
    """An API on those servers, with no worker."""
    servers = Servers(*(server.url for server in fragile_servers))
    asyncio.run(migrate(servers.database_url))
    with Replica(servers, worker=False, data_dir=data_dir) as replica:
        yield replica
