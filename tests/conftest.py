"""One real Postgres, Valkey and Trodden serve each test process. Tests keep apart by each having users of their own."""

import asyncio
import dataclasses
import gc
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import Client, new_person
from tests.support.replica import ADMIN_KEY, Replica, fetch
from trodden.embedded.servers import open_servers
from trodden.settings import Settings
from trodden.store.migrate import migrate

SLOWEST_FIRST = ["govern", "start", "faults", "bad_input", "ui", "pointers", "clients", "write_path", "operations"]
"""So that no process is left with a long folder at the end."""


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would put the folders with the most tests first


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests stay in one process: they share costly fixtures, and some install things."""
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef):
    """Imports and models stay to the end. Unfrozen, they would be walked by every full collection."""
    try:
        return (yield)
    finally:
        if fixturedef.scope == "session":
            gc.freeze()


def _run(coroutine):
    # In a thread of its own, because a fixture may be asked for while a test's loop is running.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="session")
def servers(data_dir):
    settings = Settings(data_dir=data_dir, database_url=None, redis_url=None)
    with open_servers(settings, exclusive=True, progress=print) as running:
        _run(migrate(running.database_url))
        yield running


@pytest.fixture(scope="session")
def new_database(servers):
    """Makes a migrated database that the shared worker does not touch."""

    def make():
        name = f"test_{uuid.uuid4().hex}"
        _run(fetch(servers.database_url, f"CREATE DATABASE {name}"))
        url = servers.database_url.replace("/trodden?", f"/{name}?")
        _run(migrate(url))
        return dataclasses.replace(servers, database_url=url)

    return make


@pytest.fixture(scope="session")
def replica(servers, data_dir):
    """The API and a worker."""
    with Replica(servers, data_dir=data_dir) as running:
        yield running


@pytest.fixture(scope="session")
def other_replica(replica, data_dir):
    """A second API on the same servers, with its own loaded indexes."""
    with Replica(replica.servers, worker=False, data_dir=data_dir) as running:
        yield running


@pytest.fixture(scope="session")
def idle_replica(new_database, data_dir):
    """An API on a database with no worker: jobs wait until a test calls `work`."""
    with Replica(new_database(), worker=False, data_dir=data_dir) as running:
        yield running


@pytest.fixture
def admin(replica):
    return Client(replica.url, ADMIN_KEY, "default")


@pytest.fixture
def person(replica):
    return new_person(replica.url)


@pytest.fixture
def agent(person):
    """The key that `person` would give an agent."""
    return person.with_scopes("read", "write")


@pytest.fixture
def stranger(replica):
    return new_person(replica.url)
