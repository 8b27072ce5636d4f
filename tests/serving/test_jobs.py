"""The queue and the index stage, when things go wrong."""

import asyncio

import pytest

from tests.support.client import new_person
from tests.support.replica import Replica, fetch
from trodden.domain.errors import StartupError
from trodden.domain.ids import user_id_of
from trodden.service import indexing
from trodden.service.jobs import run_next_job
from trodden.store.jobs import Jobs, Queue
from trodden.store.work import FAILED_AFTER

KAYAK = "The kayak is in the shed."


@pytest.fixture
def person(idle_replica):
    idle_replica.work()
    return new_person(idle_replica.url)


def pending(person):
    return person.get("/v1/status")["pending"]


def test_a_turn_is_not_stored_without_its_job(person, monkeypatch, capfd):
    async def broken(*_):
        raise RuntimeError(f"while storing {KAYAK}")

    with monkeypatch.context() as patch:
        patch.setattr(Jobs, "wake", broken)
        failure = person.refused("/v1/remember", text=KAYAK)
    assert (failure["status"], person.memories()) == (500, [])
    logged = "".join(capfd.readouterr())
    assert failure["detail"].split()[-1].rstrip(".") in logged and "kayak" not in logged


def test_a_dead_workers_job_is_taken_once_its_lease_ends(idle_replica, person):
    async def take_and_die():
        async with idle_replica.service.database.statements() as connection:
            return await Queue(connection).take(["index"])

    person.turn(KAYAK, wait=False)
    assert idle_replica.run(take_and_die())
    idle_replica.work()
    assert pending(person) == 1
    idle_replica.sql("UPDATE jobs SET leased_until = now() WHERE lease IS NOT NULL")
    idle_replica.work()
    assert pending(person) == 0


def test_a_write_during_a_job_is_not_lost(idle_replica, person):
    async def finishes_as_a_write_arrives(service, user_id):
        await asyncio.to_thread(person.turn, "Oars are in the loft.", wait=False)

    person.turn(KAYAK, wait=False)
    idle_replica.run(run_next_job(idle_replica.service, {"index": finishes_as_a_write_arrives}))
    idle_replica.work()
    assert pending(person) == 0


def test_a_delete_during_embedding_is_not_undone(idle_replica, person, monkeypatch):
    turn, analyse = person.turn(KAYAK, wait=False), indexing.analyse
    monkeypatch.setattr(indexing, "analyse", lambda *given: person.post("/v1/delete", ids=[turn]) and analyse(*given))
    idle_replica.work()
    assert idle_replica.sql("SELECT 1 FROM entries WHERE user_id = $1", user_id_of(person.handle)) == []
    assert person.get("/v1/status")["failed"] == 0


def test_a_turn_that_keeps_failing_is_visible_blocks_nothing_and_recovers(idle_replica, person, monkeypatch):
    analyse = indexing.analyse

    def fussy(memories, embedder):
        if any("poison" in memory.text for memory in memories):
            raise ValueError("poison")
        return analyse(memories, embedder)

    def retry_now():
        idle_replica.sql("UPDATE work SET retry_at = now()")
        idle_replica.sql("UPDATE jobs SET due_at = now() WHERE kind = 'index'")
        idle_replica.work()

    messages = [{"role": "user", "content": text} for text in ("A poison pen letter.", KAYAK)]
    path = f"/v1/writes/{person.remember(messages=messages, extract=False, wait=False)['id']}"
    with monkeypatch.context() as patch:
        patch.setattr(indexing, "analyse", fussy)
        for _ in range(FAILED_AFTER):
            retry_now()
        write = person.get(path)
        assert write["status"] == "failed" and "ValueError" in write["error"] and "poison" not in write["error"]
        assert person.found("kayak") == [KAYAK] and person.get("/v1/status")["failed"] == 1
    retry_now()
    assert person.get(path)["status"] == "done"


def test_another_embedding_model_is_refused_by_name(new_database, replica, data_dir):
    servers = new_database()
    replica.run(fetch(servers.database_url, "INSERT INTO installation VALUES ('embedding_model', 'some/other')"))
    with pytest.raises(StartupError, match=r"some/other.*trodden reembed"), Replica(servers, data_dir=data_dir):
        pass
