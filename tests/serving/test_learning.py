"""Feedback, and what it moves."""

import pytest

from tests.support.client import eventually, new_person
from trodden.domain.ids import user_id_of

QUESTION = "What should I cook for Ravi?"
MEALS = ["lentil soup", "mushroom risotto", "fish pie", "bean chilli", "roast squash", "egg noodles"]


@pytest.fixture
def cook(replica):
    """Six direct matches, and a tip that only two links lead to."""
    person = new_person(replica.url)
    person.meals = [person.fact(f"I cooked {meal} for Ravi.", {"wait": False})["id"] for meal in MEALS]
    person.market = person.fact("The Saturday market has a stall at the gate.", {"wait": False})["id"]
    person.tip = person.fact("Bring a cool bag and exact change.", {"wait": False})["id"]
    person.fact("Ravi works at the observatory.", {"wait": False})
    person.settle()
    person.start = order(person)[0]
    for start, end in ((person.start, person.market), (person.market, person.tip)):
        person.post("/v1/links", **{"from": start, "to": end, "relation": "leads_to", "confidence": 0.4})
    return person


def ask(person, question=QUESTION, **options):
    return person.resolve(question, **{"limit": 20, **options})


def order(person, question=QUESTION, **options):
    return [result["id"] for result in ask(person, question, learn=False, **options)["results"]]


def reward(person, value, used, times=1, **fields):
    for _ in range(times):
        credit = person.post("/v1/feedback", recall_id=ask(person)["recall_id"], reward=value, used=used, **fields)
    return credit


def link_to_tip(person):
    return next(i for i in person.get(f"/v1/memories/{person.tip}/links")["items"] if i["relation"] == "leads_to")


def test_five_good_outcomes_lift_a_paths_end_for_that_kind_of_question_alone(cook, other_replica):
    other_question = "Where does Ravi work?"
    before, elsewhere = order(cook), order(cook, other_question)
    assert before.index(cook.tip) > 4
    credit = reward(cook, 1, [cook.tip], times=5)
    assert credit["links"] == [[cook.start, cook.market], [cook.market, cook.tip]]
    for asked in (QUESTION, "What dish would Ravi enjoy for dinner?"):
        assert cook.tip in order(cook.on(other_replica), asked)[:3] and cook.tip in order(cook, asked, force=True)[:3]
    assert order(cook, other_question) == elsewhere
    assert cook.tip not in order(cook, without=[cook.market])

    [lifted] = [result for result in ask(cook)["results"] if result["id"] == cook.tip]
    assert "learned +0.83 from 5 outcomes, the last within a day" in lifted["reason"]
    link = link_to_tip(cook)
    assert link["confidence"] == 0.4 and [(v["value"], v["uses"]) for v in link["path_value"]] == [(0.832, 5)]


def test_values_are_bounded_so_bad_outcomes_bring_it_down(cook):
    reward(cook, 1, [cook.tip], times=12)
    assert link_to_tip(cook)["path_value"][0]["value"] <= 1
    reward(cook, -1, [cook.tip], times=2)
    assert cook.tip not in order(cook)[:3]


def test_being_recalled_raises_nothing(cook):
    first = ask(cook)["results"]
    for _ in range(5):
        ask(cook)
    assert ask(cook)["results"] == first and link_to_tip(cook)["path_value"] == []


def test_unused_values_fade_when_read_and_nothing_is_deleted(cook, replica):
    before = order(cook)
    reward(cook, 1, [cook.tip], times=5)
    user_id = user_id_of(cook.handle)
    replica.sql("UPDATE trails SET updated_at = updated_at - interval '600 days' WHERE user_id = $1", user_id)
    assert order(cook, force=True) == before
    assert 0 < link_to_tip(cook)["path_value"][0]["value"] < 0.01


def test_bad_outcomes_never_hide_the_only_answer(person):
    only = person.fact("I cooked fish pie for Ravi.")["id"]
    reward(person, -1, [only], times=6)
    assert order(person) == [only]


def test_a_baseline_credits_only_the_difference_and_only_to_its_branch(cook):
    def judged(with_branch, without_branch):
        whole, cut = ask(cook), ask(cook, without=[cook.market])
        baseline = {"recall_id": cut["recall_id"], "reward": without_branch}
        return cook.post(
            "/v1/feedback", recall_id=whole["recall_id"], reward=with_branch, baseline=baseline, judge="model"
        )

    assert judged(0.8, 0.8)["memories"] == [] == link_to_tip(cook)["path_value"]
    credit = judged(1, 0.5)
    assert (credit["reward"], set(credit["memories"])) == (0.5, {cook.market, cook.tip})
    assert link_to_tip(cook)["path_value"][0]["value"] == 0.15


def test_a_reward_counts_once_for_each_judge_and_a_models_needs_a_baseline(cook):
    given = {"recall_id": ask(cook)["recall_id"], "reward": 1, "used": [cook.tip]}
    counted = [
        cook.post("/v1/feedback", **given, judge=judge)["counted"] for judge in ("user", "user", "task", "model")
    ]
    assert counted == [True, False, True, False]
    assert link_to_tip(cook)["path_value"][0]["uses"] == 2


def test_feedback_must_name_a_recall_and_what_it_served(cook):
    recall_id = ask(cook, limit=1)["recall_id"]
    assert cook.refused("/v1/feedback", recall_id="rec_unknown", reward=1)["status"] == 404
    assert cook.refused("/v1/feedback", recall_id=recall_id, reward=1, used=[cook.tip])["status"] == 422
    baseline = {"recall_id": ask(cook, "Where does Ravi work?")["recall_id"], "reward": 0}
    assert cook.refused("/v1/feedback", recall_id=recall_id, reward=1, baseline=baseline)["status"] == 422
    assert cook.post("/v1/feedback", recall_id=recall_id, reward=1)["memories"] == [cook.start]


def test_an_outcome_that_names_nothing_credits_the_links_walked_and_lifts_no_match(cook):
    credit = reward(cook, 1, None, times=3)
    assert credit["memories"] == [] and [cook.market, cook.tip] in credit["links"] and "`used`" in credit["detail"]
    assert not any("learned" in result["signals"] for result in ask(cook)["results"])
    assert link_to_tip(cook)["path_value"][0]["uses"] == 3


def test_a_correction_counts_against_the_path_that_served_the_old_belief(cook):
    ask(cook)
    cook.post("/v1/correct", id=cook.tip, text="Cards are accepted now.")
    [first_step] = [i for i in cook.get(f"/v1/memories/{cook.start}/links")["items"] if i["relation"] == "leads_to"]
    assert first_step["path_value"][0]["value"] < 0


def test_a_small_share_of_recalls_try_an_unfamiliar_route_in_the_last_slot(person):
    lines = [
        text for meal in MEALS for text in (f"I cooked {meal} for dinner.", f"Parcel {len(meal)} came by {meal[::-1]}.")
    ]
    person.remember(messages=[{"role": "user", "content": text} for text in lines], conversation="c", extract=False)
    questions = [f"What did I cook for dinner{'?' * marks}" for marks in range(1, 121)]

    def explored(question, **options):
        found = person.resolve(question, limit=5, **options)["results"]
        return [
            place for place, result in enumerate(found) if "unfamiliar route" in result["reason"] and result["path"]
        ]

    tried = {question: places for question in questions if (places := explored(question))}
    assert 1 <= len(tried) <= 18 and set(map(tuple, tried.values())) == {(4,)}
    assert all(explored(question) and not explored(question, learn=False) for question in tried)


def test_an_old_inference_that_recalls_lean_on_is_checked_against_its_evidence(person, replica):
    home = person.fact("I live in York.", subject="user", attribute="residence", value="York")["id"]
    guess = person.fact("The user cycles to the Minster.", origin="inferred", derived_from=[home])["id"]
    person.post("/v1/confirm", ids=[guess])
    person.fact("I live in Leeds.", subject="user", attribute="residence", value="Leeds")
    replica.sql("UPDATE memories SET captured_at = captured_at - interval '40 days' WHERE id = $1", guess)
    assert person.post("/v1/consolidate")["doubted"] == []
    for _ in range(3):
        ask(person, "Where do I cycle to?")
    eventually(lambda: len(person.get(f"/v1/memories/{guess}/influence")["recalls"]) == 3)
    assert person.post("/v1/consolidate")["doubted"] == [guess]
    assert person.memory(guess)["status"] == "proposed"
    person.post("/v1/confirm", ids=[guess])
    assert person.post("/v1/consolidate")["doubted"] == []
