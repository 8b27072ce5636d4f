"""The extract stage when things change under it, fail, or pile up."""

import asyncio
import json
import threading

import pytest
from sqlalchemy import Engine, event

from tests.support.client import new_person
from tests.support.language_server import INPUT_TOKENS, LanguageServer, Raw
from trodden.domain.errors import StageError
from trodden.domain.ids import user_id_of
from trodden.extract.model.extractor import ModelExtractor
from trodden.providers.language import open_language_model
from trodden.wiring import local_extractor


@pytest.fixture(scope="module")
def local():
    return local_extractor(print)


@pytest.fixture
def person(idle_replica):
    idle_replica.work()
    return new_person(idle_replica.url)


class Watched:
    """The real extractor, with `meanwhile` run between the stage's read and its commit."""

    def __init__(self, extractor, meanwhile):
        self.extractor, self.meanwhile = extractor, meanwhile

    async def extract(self, turns):
        await asyncio.to_thread(self.meanwhile, turns)
        return await self.extractor.extract(turns)


def send(person, *texts, **body):
    return person.remember(messages=[{"role": "user", "content": text} for text in texts], wait=False, **body)


def values(person):
    return [memory["value"] for memory in person.memories(status="all") if memory["layer"] != "episodic"]


def retry_now(replica, person):
    replica.sql("UPDATE work SET retry_at = now() WHERE user_id = $1", user_id_of(person.handle))
    replica.sql("UPDATE jobs SET due_at = now() WHERE user_id = $1 AND kind = 'extract'", user_id_of(person.handle))


def stages(person, turn_id):
    return {stage["name"]: stage for stage in person.get(f"/v1/episodes/{turn_id}/trace")["stages"]}


@pytest.mark.parametrize("everything", [False, True])
def test_a_turn_deleted_during_its_extraction_does_not_come_back(idle_replica, person, local, everything):
    doomed = send(person, "I like figs.", "I like plums.")["episodes"][0]["id"]
    body = {"everything": True} if everything else {"ids": [doomed]}
    idle_replica.work(
        Watched(local, lambda _: person.post("/v1/delete", **body) if doomed in str(person.memories()) else None)
    )
    person.post("/v1/consolidate")
    assert values(person) == ([] if everything else ["plums"])
    assert person.get("/v1/status")["failed"] == 0


def test_a_name_deleted_during_extraction_does_not_enter_the_next_turns_claim(idle_replica, person, local):
    doomed = send(person, "Ravi was late.", "He apologised.", conversation="c")["episodes"][0]["id"]
    idle_replica.work(Watched(local, lambda turns: turns[0].id == doomed and person.post("/v1/delete", ids=[doomed])))
    assert person.texts(status="all") == ["He apologised."]


def test_a_turn_revoked_during_extraction_is_extracted_once_restored(idle_replica, person, local):
    turn = send(person, "I like figs.")["episodes"][0]["id"]
    idle_replica.work(Watched(local, lambda _: person.post("/v1/revoke", ids=[turn])))
    assert (values(person), person.get("/v1/status")["pending"]) == ([], 0)
    person.post("/v1/restore", ids=[turn])
    idle_replica.work()
    assert values(person) == ["figs"]


def test_a_backlog_does_not_starve_another_users_write_or_the_users_own(idle_replica, person, local, monkeypatch):
    monkeypatch.setattr("trodden.service.extraction.BATCH", 20)
    other, batches = new_person(idle_replica.url), []

    def meanwhile(turns):
        batches.append(turns[0].text)
        if len(batches) == 1:
            send(other, "I like figs.")
            send(person, "I like plums.")

    send(person, *(f"ok {number}" for number in range(70)))
    idle_replica.work(Watched(local, meanwhile))
    assert (set(batches[1:3]), len(batches)) == ({"I like figs.", "I like plums."}, 6)


def test_a_turn_that_is_retried_late_does_not_beat_the_one_said_after_it(idle_replica, person, local):
    def fail_on_york(turns):
        if any("York" in turn.text for turn in turns):
            raise StageError("Not now.", retry_after_s=600)

    send(person, "I live in York.", "I live in Leeds.")
    for _ in range(2):
        idle_replica.work(Watched(local, fail_on_york))
        retry_now(idle_replica, person)
    idle_replica.sql("UPDATE work SET retry_at = now() + interval '1 hour' WHERE attempts > 1")
    idle_replica.work()
    assert values(person) == ["Leeds"]
    retry_now(idle_replica, person)
    idle_replica.work()
    assert [memory["value"] for memory in person.memories(subject="user")] == ["Leeds"]


def test_a_failing_model_is_a_visible_failure_that_finishes_once_it_is_back(idle_replica, person):
    person.consent("health", "deny")
    with LanguageServer() as server:
        model = open_language_model(server.settings("openai"))
        server.default = Raw(429, {"Retry-After": "0"})
        write = send(person, "I live in Leeds. I have asthma. My password is hunter2x9.")
        for _ in range(3):
            retry_now(idle_replica, person)
            idle_replica.work(ModelExtractor(model))
        failed, turn = person.get(f"/v1/writes/{write['id']}"), write["episodes"][0]["id"]
        assert (failed["status"], "429" in failed["error"], person.get("/v1/status")["failed"]) == ("failed", True, 1)
        assert stages(person, turn)["extract"]["status"] == "failed" and person.found("Leeds")

        server.default = json.dumps(
            {"claims": [{"turn": 1, "quote": "I live in Leeds", "text": "User lives in Leeds."}]}
        )
        retry_now(idle_replica, person)
        idle_replica.work(ModelExtractor(model))
        idle_replica.run(model.close())
    done, trace = person.get(f"/v1/writes/{write['id']}"), person.get(f"/v1/episodes/{turn}/trace")
    assert (done["status"], done["error"], done["memories"][0]["text"]) == ("done", None, "User lives in Leeds.")
    assert (trace["extractor"], trace["input_tokens"]) == ("openai:stand-in", INPUT_TOKENS)
    assert not any(word in asked.prompt for asked in server.asked for word in ("asthma", "hunter2x9"))


def test_a_batch_takes_as_many_statements_whatever_its_size(idle_replica, person):
    counts, run = [], []

    def count(connection, *_):
        if threading.current_thread() is idle_replica._thread:
            run.append(connection)

    for numbers in (range(2, 5), range(5, 45)):
        send(person, *(f"My friend Ana bought {number} chairs." for number in numbers))
        event.listen(Engine, "before_cursor_execute", count)
        idle_replica.work()
        event.remove(Engine, "before_cursor_execute", count)
        counts.append(len(run) - sum(counts))
    assert 0 < counts[1] < counts[0] + 20
