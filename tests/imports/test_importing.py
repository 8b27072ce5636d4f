"""POST /v1/import with other products' exports."""

import json

from tests.support.client import new_person
from tests.support.exports import chatgpt, claude, encoded, zipped
from trodden.domain.errors import Unavailable
from trodden.domain.ids import user_id_of
from trodden.service import history_import

AS_LINES = {"Accept": "application/x-ndjson"}
MANY = [chatgpt(f"c{number}", f"Question {number}?", f"Answer {number}.") for number in range(40)]


def imported(person, value, **options):
    return person.call("POST", "/v1/import", content=encoded(value), **options)


def lines(person, value):
    reply = person.http.post("/v1/import", content=encoded(value), headers=AS_LINES)
    return [json.loads(line) for line in reply.iter_lines()]


def test_turns_keep_their_dates_and_the_later_statement_wins_whatever_the_order(person):
    export = [claude("new", "I moved to Leeds.", "You might like pottery."), chatgpt("old", "I live in York.")]
    assert imported(person, zipped({"conversations.json": export}))["added"] == 3
    person.settle()
    assert [(turn["occurred_at"], turn["origin"]) for turn in person.memories(layer="episodic")] == [
        ("2024-03-13T14:00:00Z", "stated"),
        ("2024-03-13T14:01:00Z", "inferred"),
        ("2023-11-14T22:13:20Z", "stated"),
    ]
    assert ["York" in text for text in person.texts(layer="semantic", status="superseded")] == [True]
    assert "Leeds" in person.found("Where do I live?")[0]


def test_a_later_export_adds_only_what_is_new_and_not_what_was_deleted(person):
    imported(person, [chatgpt("a", "Hello.", "Hi.")])
    person.post("/v1/delete", ids=[person.memories(layer="episodic")[0]["id"]])
    reports = [imported(person, [chatgpt("a", "Hello.", "Hi.", *more)]) for more in ([], ["Hello."], ["Hello."])]
    assert [(report["added"], report["skipped"]) for report in reports] == [(0, 2), (1, 2), (0, 3)]
    assert person.texts(layer="episodic") == ["Hi.", "Hello."]


def test_an_old_chat_gives_no_guidance_and_keeps_no_secret(person):
    steps = "To release: tag it, wait for the build, then post the notes. My password is hunter2-Zq9x."
    imported(person, [chatgpt("a", steps)])
    person.settle()
    assert [one["authority"] for one in person.memories(layer="procedural")] == ["context"]
    assert "hunter2" not in person.http.get("/v1/export").text


def test_mem0_memories_become_facts_once(person):
    memory = {
        "id": "m1",
        "memory": "Prefers window seats",
        "user_id": "alice",
        "agent_id": "travel",
        "metadata": {"weight": 0.5, "note": "nul\u0000"},
        "created_at": "2024-07-20T01:30:36.275141-07:00",
    }
    assert imported(person, {"results": [memory]})["format"] == "mem0"
    [fact] = person.memories()
    assert (fact["text"], fact["occurred_at"]) == (memory["memory"], "2024-07-20T08:30:36.275141Z")
    assert (fact["metadata"]["weight"], fact["metadata"]["mem0"]["agent_id"]) == (0.5, "travel")
    person.post("/v1/delete", ids=[fact["id"]])
    assert imported(person, [memory])["added"] == 0 and person.memories() == []


def test_progress_comes_in_lines_and_a_large_import_waits_behind_live_writes(idle_replica):
    person = new_person(idle_replica.url)
    reports = lines(person, [*MANY, "not a record"])
    assert [(one["status"], one["added"]) for one in reports] == [("running", 50), ("running", 80), ("done", 80)]
    assert (reports[-1]["pending"], reports[-1]["problems"][0]["position"]) == (80, "record 41")
    late = "SELECT DISTINCT bulk FROM work WHERE user_id = $1 AND seq > 50"
    assert [row["bulk"] for row in idle_replica.sql(late, user_id_of(person.handle))] == [True]
    person.post("/v1/delete", everything=True)


def test_an_interrupted_import_goes_on_from_where_it_stopped(idle_replica, monkeypatch):
    person, real, seen = new_person(idle_replica.url), history_import._capture, []

    def failing_once(service, entry):
        seen.append(entry.conversation)
        if len(seen) == 26:
            raise Unavailable("The database is restarting.")
        return real(service, entry)

    monkeypatch.setattr(history_import, "_capture", failing_once)
    broken = lines(person, MANY)[-1]
    assert (broken["status"], broken["added"], broken["error"]) == ("failed", 50, "The database is restarting.")
    resumed = imported(person, MANY)
    assert (resumed["added"], resumed["skipped"], seen.count("c0")) == (30, 50, 1)
    assert len(person.memories()) == 80
    person.post("/v1/delete", everything=True)


def test_what_is_no_export_is_refused_by_name_in_either_kind_of_reply(person):
    for body in [b"", b"[]", b"<html>", b"\xff\xfe\x00", b'{"a": 1}', b"PK\x03\x04", zipped({"a.txt": b"x"})]:
        for headers in ({}, AS_LINES):
            reply = person.http.post("/v1/import", content=body, headers=headers)
            assert (reply.status_code, reply.json()["code"]) == (422, "invalid"), body


def test_an_idempotency_key_refuses_another_file(person):
    key = {"headers": {"Idempotency-Key": "one"}}
    imported(person, MANY[:1], **key)
    assert person.http.post("/v1/import", content=encoded(MANY[1:2]), **key).status_code == 409
    assert len(person.memories(layer="episodic")) == 2


def test_troddens_own_export_may_be_zipped(person, stranger):
    stranger.turn("The ferry leaves at nine.")
    imported(person, zipped({"trodden.jsonl": stranger.http.get("/v1/export").content}))
    assert person.texts() == ["The ferry leaves at nine."]
