"""What is done to the store as time passes, over HTTP."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.client import eventually, new_person
from trodden.domain.ids import user_id_of

TRIP = [
    "Hi there! I am planning a trip to Lisbon in May.",
    "My sister Ana booked the Lisbon flat for the trip.",
    "I have asthma, so the Lisbon trip worries me a lot.",
    "ok thanks",
    "bye",
]


def consolidate(person):
    return {name: ids for name, ids in person.post("/v1/consolidate").items() if ids}


def old_conversation(person, **body):
    messages = [{"role": "user", "content": text} for text in TRIP]
    return person.remember(messages=messages, conversation="trip", occurred_at="2022-03-01", **body)


def swim(person, *days):
    return [person.remember("I went swimming.", occurred_at=f"2022-03-{day:02}")["memories"][0] for day in days]


def last_action(person, memory_id):
    history = person.get(f"/v1/memories/{memory_id}/history")["items"]
    return [entry["action"] for entry in history if entry["memory_id"] == memory_id][-1]


def test_an_old_conversation_is_compressed_into_a_summary_that_cites_it(person, agent):
    turns = [episode["id"] for episode in old_conversation(person)["episodes"]]
    done = consolidate(person)
    summary = agent.memory(*done["summaries"])
    assert (summary["kind"], summary["origin"], summary["derived_from"]) == ("summary", "inferred", turns[:2])
    assert [source["quote"] in summary["text"] for source in summary["sources"]] == [True, True]
    assert "asthma" not in summary["text"]
    assert (done["compressed"], last_action(person, turns[0])) == (turns, "compressed")
    assert TRIP[3] in agent.found("thanks")


def test_a_second_run_changes_nothing(person):
    old_conversation(person)
    swim(person, 5, 12, 19)
    person.fact("The lift is out of order.", valid_until="2022-01-01")
    assert set(consolidate(person)) == {"summaries", "compressed", "proposed", "expired"}
    before = person.memories(status="all")
    assert (consolidate(person), person.memories(status="all")) == ({}, before)


@pytest.mark.parametrize("verb", ["delete", "revoke"])
def test_what_was_rejected_is_not_made_again_from_the_same_evidence(person, verb):
    old_conversation(person)
    swim(person, 5, 12, 19)
    done = consolidate(person)
    person.post(f"/v1/{verb}", ids=done["summaries"] + done["proposed"])
    swim(person, 26)
    person.consent("health", "deny")
    assert consolidate(person) == {}
    assert (TRIP[1] in person.texts()) == (verb == "delete")


def test_a_summary_falls_with_a_deleted_claim_and_is_made_again_without_it(person):
    made = old_conversation(person)["memories"]
    [summary] = consolidate(person)["summaries"]
    person.post("/v1/delete", ids=[claim["id"] for claim in made if "Ana" in claim["text"]])
    assert person.http.get(f"/v1/memories/{summary}").status_code == 404
    assert len(consolidate(person)["summaries"]) == 1
    assert "Ana" not in str(person.memories(status="all"))


def test_a_summary_of_allowed_words_is_withheld_when_consent_is_taken_back(person, agent):
    person.consent("health", "allow")
    messages = [{"role": "user", "content": text} for text in (TRIP[2], "ok", "yes", "bye")]
    person.remember(messages=messages, conversation="c", occurred_at="2022-03-01")
    assert "asthma" in agent.memory(*consolidate(person)["summaries"])["text"]
    person.consent("health", "ask")
    assert "asthma" not in str(agent.memories(status="all"))


def test_a_pattern_is_only_proposed_and_only_from_what_agents_may_see(person):
    swims = swim(person, 5, 12, 19)
    person.post("/v1/revoke", ids=[swims[0]["id"]])
    assert consolidate(person) == {}
    person.post("/v1/restore", ids=[swims[0]["id"]])
    pattern = person.memory(*consolidate(person)["proposed"])
    assert (pattern["status"], pattern["origin"]) == ("proposed", "inferred")
    assert pattern["derived_from"] == [one["id"] for one in swims]
    assert "habit" not in person.resolve("Do I go swimming on Saturdays?")["context"]
    swim(person, 26, 27, 28)
    assert consolidate(person) == {}


def test_steps_that_worked_twice_are_proposed_as_a_procedure(person):
    for conversation in ("monday", "friday"):
        steps = {"role": "assistant", "content": "Clear the build cache, then restart the runner."}
        person.remember(messages=[steps, {"role": "user", "content": "That worked!"}], conversation=conversation)
    routine = person.memory(*consolidate(person)["proposed"])
    assert (routine["layer"], routine["status"], routine["authority"]) == ("procedural", "proposed", "context")


def test_duplicates_are_merged_and_then_deleted_together(person):
    [first] = person.remember("I like figs.", conversation="a")["memories"]
    person.post("/v1/revoke", ids=[first["id"]])
    [second] = person.remember("I like figs.", conversation="b")["memories"]
    person.post("/v1/restore", ids=[first["id"]])
    [merged] = consolidate(person)["merged"]
    [kept] = {first["id"], second["id"]} - {merged}
    assert (person.memory(merged)["status"], len(person.memory(kept)["sources"])) == ("compressed", 2)
    assert person.found("figs").count(first["text"]) == 1
    person.post("/v1/delete", ids=[kept])
    assert person.memories(status="all") == []


def test_a_change_that_has_come_due_is_put_on_record(person):
    old = person.fact("User works at Northwind.")
    new = person.fact("User works at Contoso.", valid_from=(datetime.now(UTC) + timedelta(seconds=3)).isoformat())
    eventually(lambda: person.memory(old["id"])["status"] == "superseded")
    consolidate(person)
    assert (last_action(person, old["id"]), last_action(person, new["id"])) == ("superseded", "started")


def test_the_worker_consolidates_after_a_quiet_spell_and_then_daily(idle_replica):
    person = new_person(idle_replica.url)
    user_id = user_id_of(person.handle)

    def days_pass(days):
        age = "UPDATE memories SET captured_at = captured_at - make_interval(days => $2) WHERE user_id = $1"
        idle_replica.sql(age, user_id, days)
        idle_replica.sql("UPDATE jobs SET due_at = now() WHERE user_id = $1", user_id)
        idle_replica.work()

    def next_run():
        return idle_replica.sql("SELECT due_at - now() FROM jobs WHERE user_id = $1", user_id)[0][0]

    old_conversation(person, wait=False)
    idle_replica.work()
    assert next_run() <= timedelta(minutes=10)
    days_pass(1)
    assert person.memories(kind="summary") == [] and timedelta(hours=12) < next_run() <= timedelta(hours=24)
    days_pass(30)
    assert len(person.memories(kind="summary")) == 1
