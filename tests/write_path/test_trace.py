"""What each stage did with a turn, over HTTP and from the command."""

import json

from typer.testing import CliRunner

from trodden.cli import app


def trace(client, write):
    reply = client.get(f"/v1/episodes/{write['episodes'][0]['id']}/trace")
    return {stage["name"]: stage for stage in reply["stages"]}


def test_a_trace_shows_each_claim_and_why_the_rest_was_dropped(person):
    [york] = person.remember("I live in York.")["memories"]
    write = person.remember("I live in Leeds now. Do I own a boat?")
    stages = trace(person, write)
    assert list(stages) == ["capture", "index", "extract", "reconcile", "evolve"]
    found, dropped = stages["extract"]["steps"]
    assert (found["memory_id"], dropped["quote"], dropped["why"]) == (
        write["memories"][0]["id"],
        "Do I own a boat",
        "a question",
    )
    [weighed] = stages["reconcile"]["steps"]
    assert (weighed["why"], weighed["related"]) == ("replaces an earlier claim", [york["id"]])


def test_another_language_stays_searchable_and_its_trace_says_so(person):
    text = "Abito a Torino con mia sorella da tre anni."
    write = person.remember(text)
    assert (write["memories"], person.found("Torino")) == ([], [text])
    assert "not English" in trace(person, write)["extract"]["steps"][0]["why"]


def test_a_trace_says_when_no_extraction_was_asked_for(person):
    assert trace(person, person.remember("I like figs.", extract=False))["extract"]["status"] == "skipped"


def test_a_trace_shows_nothing_hidden_or_deleted(person, agent):
    write = person.remember("I like figs. I like plums. I have asthma. I own a boat.")
    figs, plums = write["memories"][:2]
    person.post("/v1/revoke", ids=[figs["id"]])
    person.post("/v1/delete", ids=[plums["id"]])
    seen = json.dumps(trace(agent, write))
    assert "boat" in seen and not any(gone in seen for gone in ("figs", "plums", "asthma", "health", figs["id"]))
    assert "figs" in json.dumps(trace(person, write)) and "plums" not in json.dumps(trace(person, write))


def test_a_claim_has_no_trace_of_its_own(person):
    reply = person.http.get(f"/v1/episodes/{person.fact('User likes figs.')['id']}/trace")
    assert (reply.status_code, "sources" in reply.json()["detail"]) == (404, True)


def test_the_command_prints_the_latest_turns_trace(person):
    person.remember("I like figs. Do I own a boat?")
    result = CliRunner().invoke(app, ["trace"], env={"TRODDEN_URL": person.url, "TRODDEN_API_KEY": person.key})
    assert result.exit_code == 0
    assert "user likes figs." in result.output and "a question" in result.output
