"""What one user, or one slow receiver, can take from the rest."""

import asyncio
import dataclasses
import errno
from concurrent.futures import ThreadPoolExecutor

import asyncpg
import pytest

from tests.support.client import eventually, new_person
from tests.support.language_server import LanguageServer, Raw
from tests.support.replica import Replica
from tests.support.site import Site
from trodden.domain.ids import user_id_of
from trodden.service import backlog, notifying, writes
from trodden.service.pointers import parts

KAYAK = "The kayak is in the shed."


@pytest.fixture
def person(fragile):
    return new_person(fragile.url)


def notes(count):
    return [{"role": "user", "content": f"Note number {number}."} for number in range(count)]


def test_a_user_with_too_much_waiting_gets_429_and_can_still_delete(fragile, person, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_SMALL_TASKS", 3)
    monkeypatch.setattr(writes, "CHECKED_EVERY", 2)
    turns = [person.turn(f"Note number {number}.", wait=False) for number in range(3)]
    for body in ({"text": KAYAK}, {"fact": {"text": KAYAK}}, {"messages": notes(5)[3:]}):
        reply = person.http.post("/v1/remember", json=body)
        assert (reply.status_code, "Retry-After" in reply.headers) == (429, True)
    assert len(person.memories()) == 3 and new_person(fragile.url).turn(KAYAK, wait=False)
    person.post("/v1/correct", id=turns[0], text="Note number seven.")
    person.post("/v1/delete", ids=[turns[1]])
    fragile.work()
    assert person.turn(KAYAK, wait=False)


def test_a_bulk_backlog_shuts_out_small_writes_and_imports_only_past_its_own_bound(person, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_SMALL_TASKS", 3)
    monkeypatch.setattr(writes, "CHECKED_EVERY", 1)
    person.remember(messages=notes(70), extract=False, wait=False)
    assert person.turn(KAYAK, wait=False)
    monkeypatch.setattr(backlog, "MOST_TASKS", 70)
    assert person.refused("/v1/remember", text="So are the oars.")["status"] == 429
    assert person.http.post("/v1/import", content=b"[]").status_code == 429
    person.post("/v1/delete", everything=True)


def test_writers_waiting_for_one_user_leave_the_pool_to_the_others(fragile, person):
    async def hold_the_row():
        connection = await asyncpg.connect(fragile.servers.database_url)
        await connection.execute("BEGIN")
        await connection.execute("SELECT FROM users WHERE user_id = $1 FOR UPDATE", user_id)
        return connection

    def queued():
        turns = fragile.service.database._turns.get(user_id)
        return turns and len(turns._waiters or ())

    user_id, other = user_id_of(person.handle), new_person(fragile.url)
    with ThreadPoolExecutor(24) as threads:
        holder = fragile.run(hold_the_row())
        try:
            waiting = [threads.submit(person.turn, note["content"], wait=False) for note in notes(24)]
            eventually(lambda: queued() == 22)
            assert other.turn(KAYAK, wait=False) and other.found("kayak") == [KAYAK]
        finally:
            fragile.run(holder.close())
        assert len({write.result() for write in waiting}) == 24


def test_pointer_runs_are_bounded_across_users(monkeypatch):
    async def fill():
        flights = parts.Flights()
        for user in "ab":
            assert not flights.is_full(user_id_of("c"))
            flights.start(user_id_of(user), "key", asyncio.sleep(0))
        assert flights.is_full(user_id_of("c"))
        await asyncio.sleep(0)
        await flights.close()

    monkeypatch.setattr(parts, "MOST_FLIGHTS", 2)
    asyncio.run(fill())


@pytest.mark.parametrize("step", ["_write", "tempfile.TemporaryFile"])
def test_a_replica_with_no_room_for_an_upload_answers_503(person, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(f"trodden.service.importing.{step}", full)
    reply = person.http.post("/v1/import", content=b"[]")
    assert (reply.status_code, "Retry-After" in reply.headers) == (503, True)


def test_hung_receivers_and_a_hung_model_do_not_hold_up_indexing(new_database, data_dir, monkeypatch):
    monkeypatch.setattr(notifying, "_CAPS", dataclasses.replace(notifying._CAPS, seconds=600))
    with Site() as site, LanguageServer() as model:
        url, gate = site.put("/in"), site.hang("/in")
        model.default = lambda _: gate.wait() and Raw(401)
        with Replica(new_database(), data_dir=data_dir, fetch_allow="127.0.0.1", **model.options("openai")) as replica:
            try:
                for _ in range(6):
                    person = new_person(replica.url)
                    person.post("/v1/subscriptions", url=url, events=["memory.revoked"])
                    person.post("/v1/revoke", ids=[person.turn("So are the oars.", wait=False)])
                    person.remember(KAYAK, wait=False)
                eventually(lambda: len(site.hits("/in")) == 6 and len(model.asked) == 4)
                assert new_person(replica.url).remember(KAYAK, extract=False)["status"] == "done"
            finally:
                gate.set()
