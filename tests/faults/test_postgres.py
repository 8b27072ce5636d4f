"""Postgres dies, freezes, turns read-only and goes back in time, under a replica that stays up."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import eventually, new_person
from trodden.domain.errors import Unavailable
from trodden.domain.ids import user_id_of
from trodden.service.unit import writing
from trodden.store import connections
from trodden.store.tenant import Tenant
from trodden.store.users import Users

KAYAK, OARS, TENT = "The kayak is in the shed.", "The kayak's oars are in the loft.", "The kayak's tent is in the hall."


@pytest.fixture
def person(fragile):
    person = new_person(fragile.url)
    person.turn(KAYAK, wait=False)
    return person


def at_once(count, call):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(lambda _: call(), range(count)))


def outcomes(person, count=20):
    """More callers than there are connections."""
    replies = at_once(count, lambda: person.http.post("/v1/resolve", json={"query": "kayak", "learn": False}))
    return {(reply.status_code, "Retry-After" in reply.headers) for reply in replies}


def test_a_dead_postgres_is_503_until_it_is_back(person, postgres):
    postgres.kill()
    try:
        assert outcomes(person) == {(503, True)}
        assert [person.http.get(probe).status_code for probe in ("/healthz", "/readyz")] == [200, 503]
    finally:
        postgres.start()
    eventually(lambda: person.http.get("/readyz").is_success)
    assert outcomes(person) == {(200, False)}


def test_connections_that_died_while_idle_cost_no_error(fragile, person):
    assert outcomes(person) == {(200, False)}
    cut = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'trodden'"
    assert len(fragile.sql(cut)) > 1
    assert outcomes(person) == {(200, False)}


def test_a_frozen_postgres_is_503_and_is_not_waited_for_again(fragile, person, postgres, monkeypatch):
    assert outcomes(person) == {(200, False)}
    postgres.freeze()
    try:
        with monkeypatch.context() as patch:
            patch.setattr(connections, "_TICKS_TO_ANSWER", 2)
            patch.setattr(connections, "_CONNECT_TIMEOUT_S", 1)
            assert outcomes(person) == {(503, True)}
        eventually(lambda: fragile.service.database._watch.silent)
        with monkeypatch.context() as patch:
            patch.setattr(fragile.service.database._engine.sync_engine.pool, "connect", None)  # nobody may try
            assert outcomes(person) == {(503, True)}
    finally:
        postgres.thaw()
    eventually(lambda: person.http.get("/readyz").is_success)
    assert outcomes(person) == {(200, False)}


def test_a_slow_statement_is_not_taken_for_a_frozen_server(fragile):
    assert fragile.run(fragile.service.database.look_up("SELECT 7 FROM pg_sleep(1.2)"))[0] == 7


def test_a_lock_that_is_waited_for_too_long_is_an_outage(fragile, person):
    async def wait_for_a_held_row():
        async with writing(database, user_id), database.transaction() as second:
            await second.exec_driver_sql("SET LOCAL lock_timeout = 1")
            await Users(Tenant(second, user_id)).lock()

    database, user_id = fragile.service.database, user_id_of(person.handle)
    with pytest.raises(Unavailable, match="in the way"):
        fragile.run(wait_for_a_held_row())


def test_a_read_only_postgres_refuses_writes_with_503_and_still_answers(fragile, person):
    def read_only(mode):
        fragile.sql(f"ALTER SYSTEM SET default_transaction_read_only = {mode}")
        fragile.sql("SELECT pg_reload_conf()")
        eventually(lambda: fragile.sql("SHOW default_transaction_read_only")[0][0] == mode)

    fragile.work()
    read_only("on")
    try:
        assert person.refused("/v1/remember", text=OARS)["status"] == 503
        assert eventually(lambda: person.http.post("/v1/resolve", json={"query": "kayak", "learn": False}).is_success)
    finally:
        read_only("off")
    assert person.turn(OARS, wait=False)


def test_after_a_restore_nothing_of_the_lost_future_is_served(fragile, person, postgres):
    def found():
        return set(person.found("kayak", now="2026-01-01", learn=False))

    def version():
        return fragile.sql("SELECT version FROM users WHERE user_id = $1", user_id_of(person.handle))

    def restart(between):
        postgres.stop()
        between()
        postgres.start()
        eventually(lambda: person.http.get("/readyz").is_success)

    def put_back():
        shutil.rmtree(folder)
        copy.rename(folder)

    folder = postgres.server.folder
    copy = folder.with_name("copy")
    fragile.work()
    restart(lambda: shutil.copytree(folder, copy))
    person.turn(OARS, wait=False)
    assert found() == {KAYAK, OARS}
    lost_version = version()

    restart(put_back)
    person.turn(TENT, wait=False)
    assert found() == {KAYAK, TENT}
    assert version() == lost_version
