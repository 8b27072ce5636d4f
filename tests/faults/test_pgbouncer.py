"""Through PgBouncer in transaction mode, with its default handling of prepared statements."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.pgbouncer import pgbouncer
from tests.start.harness import sql
from tests.support.client import eventually, new_person
from tests.support.replica import Replica
from trodden.embedded.servers import Servers
from trodden.service.diagnosis import diagnose
from trodden.store import connections
from trodden.store.cache import Cache
from trodden.store.database import Database
from trodden.store.migrate import migrate


@pytest.fixture(scope="module")
def pooled(fragile_servers, data_dir):
    """The API and a worker, on a database that two starts at once have migrated through the pooler."""

    async def start_twice():
        await asyncio.gather(migrate(url), migrate(url))

    postgres, redis = fragile_servers
    sql(postgres.url, "CREATE DATABASE pooled")
    with pgbouncer(postgres.server) as port:
        url = f"postgres://trodden@127.0.0.1:{port}/pooled?sslmode=disable"
        asyncio.run(start_twice())
        direct = postgres.url.replace("/trodden?", "/pooled?")
        with Replica(Servers(url, redis.url), data_dir=data_dir, database_direct_url=direct) as replica:
            yield replica


def test_every_verb_works_for_several_users_at_once(pooled):
    def live(number):
        person = new_person(pooled.url)
        messages = [{"role": "user", "content": text} for text in ("I live in York.", f"My locker is {number}.")]
        claims = person.remember(messages=messages, conversation="chat")["memories"]
        home = next(claim["id"] for claim in claims if "York" in claim["text"])
        assert f"{number}" in person.resolve("Which locker is mine?", force=True)["context"]
        moved = person.post("/v1/correct", id=home, text="I live in Hull.")["memory"]["id"]
        assert "Hull" in person.resolve("Where do I live?")["context"]
        person.post("/v1/revoke", ids=[moved])
        assert "Hull" not in person.resolve("Where do I live?")["context"]

        export, heir = person.http.get("/v1/export").content, new_person(pooled.url)
        assert json.loads(heir.http.post("/v1/import", content=export).text.splitlines()[-1])["status"] == "done"
        assert sorted(heir.texts()) == sorted(person.texts())
        person.post("/v1/delete", everything=True)
        assert person.memories() == []

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(live, range(214, 218)))


def test_the_drivers_own_statements_work_on_whichever_connection_they_reach(pooled):
    async def double(number):
        return [(await pooled.service.database.look_up("SELECT $1::int * 2", number))[0] for _ in range(5)]

    async def many():
        return await asyncio.gather(*map(double, range(12)))

    assert pooled.run(many()) == [[2 * number] * 5 for number in range(12)]


def test_limits_are_set_on_a_session_of_our_own_and_never_on_a_shared_one(pooled, fragile):
    async def lock_timeout(replica):
        return (await replica.service.database.look_up("SHOW lock_timeout"))[0]

    assert (fragile.run(lock_timeout(fragile)), pooled.run(lock_timeout(pooled))) == ("30s", "0")


def test_the_worker_listens_on_the_direct_url_and_doctor_asks_for_one(pooled):
    async def complaints(direct_url):
        database, cache = Database(pooled.servers.database_url, direct_url), Cache(pooled.servers.redis_url)
        try:
            return [
                one.detail async for one in diagnose(database, cache, pooled.service.embedder.name) if not one.sound
            ]
        finally:
            await database.close()
            await cache.close()

    listeners = "SELECT 1 FROM pg_stat_activity WHERE datname = 'pooled' AND (query LIKE 'LISTEN%' OR query = 'SELECT')"
    assert eventually(lambda: sql(pooled.settings.direct_url, listeners)) == [(1,)]
    assert "TRODDEN_DATABASE_DIRECT_URL" in "".join(pooled.run(complaints(None)))
    assert "TRODDEN_DATABASE_DIRECT_URL" not in "".join(pooled.run(complaints(pooled.settings.direct_url)))


def test_a_dead_postgres_is_503_though_the_pooler_would_wait_for_it(pooled, postgres, monkeypatch):
    person = new_person(pooled.url)
    postgres.kill()
    try:
        with monkeypatch.context() as patch:
            patch.setattr(connections, "_TICKS_TO_ANSWER", 2)
            assert [person.refused("/v1/remember", text="I like figs.")["status"] for _ in range(3)] == [503] * 3
    finally:
        postgres.start()
    eventually(lambda: person.http.post("/v1/remember", json={"text": "I like figs."}).is_success)
    eventually(lambda: person.http.get("/v1/status").json().get("pending") == 0)
