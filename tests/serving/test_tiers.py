"""Redis, the loaded index and Postgres give the same answers, and each is used when it should be."""

import dataclasses
from contextlib import contextmanager

import pytest
import redis
from sqlalchemy import event

from tests.support.client import eventually, new_person
from tests.support.replica import Replica
from trodden.domain.ids import user_id_of
from trodden.service import search
from trodden.service.indexes import PAGE
from trodden.store.cache import user_key

KAYAK = "The kayak is in the shed."


@contextmanager
def statements(replica):
    """Every round trip that the replica makes to Postgres meanwhile."""
    database = replica.service.database
    seen, engine, look_up = [], database._engine.sync_engine, database.look_up

    def note(connection, cursor, statement, *_):
        seen.append(statement)

    event.listen(engine, "before_cursor_execute", note)
    database.look_up = lambda statement, *values: seen.append(statement) or look_up(statement, *values)
    try:
        yield seen
    finally:
        del database.look_up
        event.remove(engine, "before_cursor_execute", note)


@pytest.fixture(scope="module")
def quiet(new_database, data_dir):
    """No worker and no upkeep, so that every statement belongs to a request."""
    with Replica(new_database(), worker=False, data_dir=data_dir) as replica:
        replica.run(replica.service.background.close())
        yield replica


@pytest.fixture(scope="module")
def hoarder(replica):
    """Too many memories to load within a request."""
    person = new_person(replica.url)
    filler = [{"role": "user", "content": f"Kayak log {number}: calm."} for number in range(PAGE + 20)]
    person.remember(messages=filler, conversation="log", extract=False, wait=False)
    for number in range(12):
        person.turn(f"Paddle {number} hangs by the kayak.", scope="shed", metadata={"rare": True}, wait=False)
    person.turn("The trailer's spare wheel is under the tarpaulin.")
    person.settle()
    return person


def index_of(replica, person):
    return replica.service.indexes._loaded.get(user_id_of(person.handle))


def test_a_warm_resolve_makes_one_round_trip(quiet):
    person = new_person(quiet.url)
    person.turn(KAYAK, wait=False)
    quiet.work()
    assert person.resolve("kayak", learn=False)["tier"] == "L2"
    with statements(quiet) as seen:
        answer = person.resolve("Where is the kayak?", learn=False)
    assert (answer["tier"], len(answer["results"]), len(seen)) == ("L1", 1, 1)


def test_remember_makes_as_many_statements_for_forty_turns_as_for_two(quiet):
    counts = []
    for size in (2, 40):
        person = new_person(quiet.url)
        with statements(quiet) as seen:
            person.remember(messages=[{"role": "user", "content": f"Line {n}."} for n in range(size)], wait=False)
        counts.append(len(seen))
    assert counts[0] == counts[1] <= 20


def test_a_ranking_made_on_one_replica_serves_another_until_the_version_moves(
    replica, other_replica, person, monkeypatch
):
    person.turn(KAYAK)
    asked = {"query": "Where is the kayak?", "now": "2026-01-01"}
    first = person.resolve(**asked)
    with redis.from_url(replica.servers.redis_url) as cache:
        eventually(lambda: cache.hlen(user_key(user_id_of(person.handle), "rankings")) == 2)
    ranked, rank = [], search.score
    monkeypatch.setattr(search, "score", lambda *given: ranked.append(given) or rank(*given))

    second = person.on(other_replica).resolve(**asked)
    assert not ranked and second["recall_id"] != first["recall_id"]
    assert (second["results"], second["context"]) == (first["results"], first["context"])
    person.turn("The kayak is now on the roof rack.")
    assert len(person.on(other_replica).resolve(**asked)["results"]) == 2


def test_old_data_coming_back_to_redis_is_never_served(replica, person):
    turn = person.turn(KAYAK)
    asked = {"query": "kayak", "now": "2026-01-01"}
    person.resolve(**asked)
    key = user_key(user_id_of(person.handle), "rankings")
    with redis.from_url(replica.servers.redis_url) as cache:
        old = eventually(lambda: cache.hgetall(key))
        person.post("/v1/delete", ids=[turn])
        assert list(cache.hgetall(key)) == [b"version"]
        cache.hset(key, mapping=old)
    assert person.found(**asked) == []


def test_with_redis_down_and_no_index_it_answers_from_postgres(servers, data_dir, replica, person, tmp_path):
    away = dataclasses.replace(servers, redis_url=f"unix://{tmp_path}/none.sock")
    with Replica(away, worker=False, index_memory_mb=0, rate_limit=1000, data_dir=data_dir) as bare:
        alone = person.on(bare)
        turn = alone.turn(KAYAK)
        answer = alone.resolve("Where is the kayak?")
        assert (answer["tier"], answer["results"][0]["id"]) == ("L2", turn)
        assert alone.get("/readyz")["redis"] is False
        assert any("Redis" in line for line in alone.post("/v1/delete", ids=[turn])["not_reached"])
        assert alone.found("Where is the kayak?") == []


def test_a_cold_user_is_answered_from_postgres_while_the_index_loads(hoarder, other_replica):
    elsewhere = hoarder.on(other_replica)
    cold = elsewhere.resolve("Where is the spare wheel?")
    eventually(lambda: index_of(other_replica, hoarder))
    warm = elsewhere.resolve("Where is the spare wheel?")
    assert (cold["tier"], warm["tier"]) == ("L2", "L1")
    assert cold["results"][0]["id"] == warm["results"][0]["id"] and "tarpaulin" in cold["context"]


@pytest.mark.parametrize("force", [False, True])
def test_a_filter_narrows_before_the_cut(hoarder, replica, force):
    eventually(lambda: hoarder.resolve("paddle") and index_of(replica, hoarder))
    found = hoarder.found("kayak log", filter={"metadata.rare": True}, min_relevance=0, force=force)
    assert len(found) == 10 and all(text.startswith("Paddle") for text in found)


def test_a_small_user_among_20000_other_rows_gets_all_ten(replica, hoarder, person):
    person.remember(messages=[{"role": "user", "content": f"Kayak {n} is moored."} for n in range(15)], extract=False)
    crowd = user_id_of(new_person(replica.url).handle)
    copy = """
        WITH copied AS (
            INSERT INTO memories
            SELECT (jsonb_populate_record(m, jsonb_build_object('user_id', $2::uuid, 'id', 'x' || n, 'seq', n))).*
            FROM memories m, generate_series(1, 20000) n WHERE user_id = $1 AND seq = 1 RETURNING id)
        INSERT INTO vectors (user_id, memory_id, vector)
        SELECT $2, id, (SELECT vector FROM vectors WHERE user_id = $1 LIMIT 1) FROM copied"""
    replica.sql(copy, user_id_of(hoarder.handle), crowd)
    try:
        found = person.found("kayak log", min_relevance=0, force=True)
    finally:
        replica.sql("DELETE FROM users WHERE user_id = $1", crowd)
    assert len(found) == 10 and all("moored" in text for text in found)


def test_one_write_changes_the_loaded_index_in_place(replica, hoarder):
    index = eventually(lambda: hoarder.resolve("paddle") and index_of(replica, hoarder))
    hoarder.turn("The bilge pump needs a new gasket.")
    answer = hoarder.resolve("What does the bilge pump need?")
    assert answer["tier"] == "L1" and "gasket" in answer["results"][0]["text"]
    assert index_of(replica, hoarder) is index


def test_the_least_recently_used_index_goes_first(quiet, monkeypatch):
    first, second, third = people = [new_person(quiet.url) for _ in range(3)]
    for person in people:
        person.turn(KAYAK, wait=False)
    quiet.work()
    indexes = quiet.service.indexes
    first.resolve("kayak")
    monkeypatch.setattr(indexes, "_max_bytes", int(index_of(quiet, first).nbytes * 2.5))
    for person in (second, first, third):
        person.resolve("kayak")
    assert [index_of(quiet, person) is not None for person in people] == [True, False, True]
    assert indexes.nbytes <= indexes._max_bytes and second.found("kayak") == [KAYAK]


def test_a_cold_search_mends_a_typing_slip(hoarder):
    assert "tarpaulin" in hoarder.found("tarpualin", force=True)[0]
