import codecs
import json

import pytest

from tests.support.client import new_person
from trodden.store.archive import TABLES

CHAT = [
    {"role": "user", "content": "I live in York. My brother Tom is a vet. I'm allergic to peanuts.", "ref": "1"},
    {"role": "assistant", "content": "Noted. How is the new flat?", "ref": "2"},
    {"role": "user", "content": "I like figs. I have a cat.", "ref": "3"},
    {"role": "user", "content": "我每周六去青岛钓鱼", "ref": "3b"},
    {"role": "user", "content": "I moved to Leeds.", "ref": "4"},
]
QUESTIONS = ["Where do I live?", "What does Tom do?", "Any allergies?", "figs", "cat", "青岛", "meetings"]


def exported(client):
    reply = client.http.get("/v1/export")
    assert (reply.status_code, reply.headers["content-type"]) == (200, "application/x-ndjson")
    return reply.content


def imported(client, content, **options):
    reply = client.call("POST", "/v1/import", content=content, **options)
    client.settle()
    return reply


def claim(client, word):
    [found] = client.memories(q=word, layer="semantic", status="all")
    return found


def linked(client, memory_id):
    links = client.get(f"/v1/memories/{memory_id}/links")["items"]
    return [(one["from"], one["to"], one["relation"], [step["uses"] for step in one["path_value"]]) for one in links]


def everything(client):
    memories = client.memories(status="all")
    answers = [client.resolve(question, learn=False, now="2030-01-01") for question in QUESTIONS]
    return {
        "memories": memories,
        "histories": [client.get(f"/v1/memories/{memory['id']}/history") for memory in memories],
        "links": [linked(client, memory["id"]) for memory in memories],
        "entities": client.get("/v1/entities"),
        "consents": client.get("/v1/consents"),
        "timezone": client.get("/v1/me")["timezone"],
        "answers": [([hit["id"] for hit in one["results"]], one["context"], one["withheld"]) for one in answers],
    }


@pytest.fixture(scope="module")
def original(replica):
    person = new_person(replica.url, timezone="Asia/Tokyo")
    person.consent("finance", "allow")
    person.remember(messages=CHAT, conversation="c", metadata={"rank": 2})
    meetings = person.fact("I prefer meetings in the morning.")
    person.fact("Offer early slots first.", origin="inferred", derived_from=[meetings["id"]])
    person.post("/v1/correct", id=meetings["id"], text="I prefer meetings after lunch.", reason="misheard")
    person.post("/v1/revoke", ids=[claim(person, "figs")["id"]])
    person.post("/v1/delete", ids=[claim(person, "cat")["id"]])
    tom, tip = person.memories(q="vet", layer="semantic")[0]["id"], person.fact("Bring exact change.")["id"]
    person.post("/v1/links", **{"from": tom, "to": tip, "relation": "reminds_of"})
    person.post("/v1/feedback", recall_id=person.resolve("What does Tom do?")["recall_id"], reward=1, used=[tip])
    person.settle()
    return person


def test_an_empty_service_gives_the_same_memories_statuses_and_answers(original, person):
    reply = imported(person, exported(original))
    assert reply["added"] == len(original.memories(status="all"))
    assert everything(person) == everything(original)
    assert {"revoked", "corrected", "superseded", "proposed"} <= {m["status"] for m in person.memories(status="all")}


def test_importing_twice_adds_nothing(original, person):
    added = imported(person, exported(original))["added"]
    once = exported(person)
    again = imported(person, exported(original))
    assert (again["added"], again["skipped"]) == (0, added)
    assert exported(person) == once


def test_a_history_sent_again_after_the_move_is_still_known(original, person):
    imported(person, exported(original))
    before = person.memories(status="all")
    person.remember(messages=CHAT, conversation="c")
    assert person.memories(status="all") == before


def test_an_import_does_not_bring_back_what_was_deleted_since(original, person):
    imported(person, exported(original))
    person.post("/v1/delete", ids=[memory["id"] for memory in person.memories(q="vet", layer="semantic")])
    assert imported(person, exported(original))["added"] == 0
    assert b"vet" not in exported(person).partition(b"\n")[2]


def test_imported_claims_are_reconciled_with_later_ones_for_a_user_who_had_memories(original, person):
    person.remember("I play the cello.")
    imported(person, exported(original))
    person.remember("I moved to Bath.")
    current = " ".join(person.texts(layer="semantic", kind="fact"))
    assert "cello" in current and "Bath" in current and "Leeds" not in current


def test_the_consents_of_the_place_it_arrives_in_apply(original, person, stranger):
    person.consent("health", "allow")
    imported(person, exported(original))
    assert any("peanuts" in text for text in person.found("Any allergies?"))
    stranger.consent("health", "deny")
    assert stranger.http.post("/v1/import", content=exported(original)).status_code == 409
    assert stranger.memories(status="all") == []


def test_nothing_that_grants_access_is_exported_or_imported():
    assert not {"users", "keys", "attempts", "hooks", "subscriptions", "credentials", "approvals"} & TABLES.keys()


@pytest.mark.parametrize(
    "saved",
    [
        lambda content: codecs.BOM_UTF8 + content,
        lambda content: content.replace(b"\n", b"\r\n\r\n"),
        lambda content: content.decode().encode("utf-16"),
    ],
)
def test_a_file_saved_by_an_editor_is_read(original, person, saved):
    imported(person, saved(exported(original)))
    assert person.texts(status="all") == original.texts(status="all")


def changed(line, **fields):
    return json.dumps(json.loads(line) | fields).encode()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda lines: [*lines[:2], lines[2][:40], *lines[3:]], "Line 3: it is not one whole JSON object"),
        (lambda lines: [*lines[:2], changed(lines[2], status="zebra"), *lines[3:]], "Line 3: `status`"),
        (lambda lines: [*lines[:2], changed(lines[2], table="keys"), *lines[3:]], "Line 3: `table`"),
        (lambda lines: [*lines[:2], changed(lines[2], user_id="x"), *lines[3:]], "unknown field `user_id`"),
        (lambda lines: [*lines[:2], changed(lines[2], ref="a\0"), *lines[3:]], "cannot be stored"),
        (lambda lines: [*lines[:2], changed(lines[2], text="Edited."), *lines[3:]], "Line 3: the turn's text"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [*lines[:2], *lines[3:]], "another number of rows"),
    ],
)
def test_a_bad_record_is_reported_by_position_and_nothing_goes_in(original, person, spoil, said):
    reply = person.http.post("/v1/import", content=b"\n".join(spoil(exported(original).splitlines())))
    assert reply.status_code == 422 and said in reply.json()["detail"] and "zebra" not in reply.text
    assert person.memories(status="all") == [] and person.get("/v1/me")["timezone"] == "UTC"


def test_an_idempotency_key_covers_the_file(original, person, stranger):
    key = {"headers": {"Idempotency-Key": "move"}}
    assert imported(person, exported(original), **key)["added"] > 0
    assert person.http.post("/v1/import", content=exported(stranger), **key).status_code == 409
