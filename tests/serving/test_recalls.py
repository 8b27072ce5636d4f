"""Deep effort, deadlines, and the record of a recall."""

import pytest

from tests.support.client import new_person

QUESTION = "Where is the kayak kept?"


@pytest.fixture(scope="module")
def sailor(replica):
    person = new_person(replica.url)
    person.kayak = person.turn("The kayak is kept in the shed.", scope="home")
    person.office = person.turn("The team kayak is kept at the marina.", scope="work")
    person.bread = person.turn("Sourdough needs a long cold proof.")
    return person


def test_a_recall_shows_its_stages_on_any_replica(sailor, other_replica):
    answer = sailor.resolve(QUESTION, scope="home")
    recall = sailor.on(other_replica).get(f"/v1/recalls/{answer['recall_id']}")
    assert (recall["query"], recall["options"]) == (QUESTION, {"scope": "home"})
    assert [(r["id"], r["reason"]) for r in recall["results"]] == [(r["id"], r["reason"]) for r in answer["results"]]
    stages = {stage["name"]: stage for stage in recall["stages"]}
    assert list(stages) == ["match", "rank", "choose", "walk"]
    assert stages["rank"]["candidates"][0]["id"] == sailor.kayak


def test_a_recall_says_why_a_named_memory_was_not_returned(sailor):
    path = f"/v1/recalls/{sailor.resolve(QUESTION, scope='home')['recall_id']}"
    why = {name: sailor.get(path, memory=getattr(sailor, name))["why_not"] for name in ("kayak", "office", "bread")}
    assert why["kayak"] == "it was returned" and "scope" in why["office"]
    assert len(set(why.values())) == 3
    assert "after this recall" in sailor.get(path, memory=sailor.turn("Oars are in the loft."))["why_not"]


def test_learn_false_leaves_no_footprint(sailor):
    assert sailor.http.get(f"/v1/recalls/{sailor.resolve(QUESTION, learn=False)['recall_id']}").status_code == 404


def test_deep_adds_the_cross_encoder_and_says_when_the_deadline_cut_it(sailor):
    whole = sailor.resolve(QUESTION, effort="deep")
    assert whole["degraded"] == [] and "cross_encoder" in whole["results"][0]["signals"]
    cut = sailor.resolve(QUESTION, effort="deep", max_latency_ms=0)
    assert any("cross-encoder" in line for line in cut["degraded"])
    assert cut["results"] and "cross_encoder" not in cut["results"][0]["signals"]
    refusal = sailor.refused("/v1/resolve", query=QUESTION, effort="deep", max_latency_ms=0, on_downgrade="error")
    assert refusal["status"] == 504


def test_max_tokens_never_shortens_results(sailor):
    roomy, tight = sailor.resolve(QUESTION), sailor.resolve(QUESTION, max_tokens=0)
    assert [result["id"] for result in tight["results"]] == [result["id"] for result in roomy["results"]] != []
    assert (tight["context"], tight["tokens"]) == ("", 0)
    assert not any(result["in_context"] for result in tight["results"])
