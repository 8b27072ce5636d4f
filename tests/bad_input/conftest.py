import socket

import pytest

from benchmarks.bad_input.target import LOOPBACK, aimed_at
from tests.support.replica import ADMIN_KEY, Replica


@pytest.fixture(scope="package")
def target(new_database, data_dir):
    """On a database of its own, because generated requests also act as the admin."""
    settings = {"data_dir": data_dir, "fetch_allow": LOOPBACK, "searxng_url": None, "llm_provider": "none"}
    with Replica(new_database(), **settings) as replica, aimed_at(replica.url, ADMIN_KEY) as aimed:
        yield aimed


@pytest.fixture
def strayed(target, monkeypatch):
    """Each host but loopback that this process tries to look up. None is looked up."""
    hosts, look_up = [], socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        if host not in (LOOPBACK, LOOPBACK.encode()):
            hosts.append(host)
            raise socket.gaierror
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    return hosts
