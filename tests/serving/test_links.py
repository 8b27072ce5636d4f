"""Links, and walks along them."""

import pytest

from tests.support.client import new_person

QUESTION = "Who services the boiler?"
CHAIN = [
    "The boiler is serviced under contract 88.",
    "Pilkington holds that paperwork.",
    "Ring before noon on weekdays.",
    "Ask for extension nineteen.",
    "Quote the word marmalade.",
    "Parking is round the back.",
]


def link(person, start, end, relation="leads_to", **fields):
    return person.post("/v1/links", **{"from": start, "to": end, "relation": relation, **fields})


def chain(person, length, **write):
    ids = [person.fact(text, write if place == 1 else {})["id"] for place, text in enumerate(CHAIN[:length])]
    for place in range(1, length):
        # Every other link points back, since walks go both ways.
        link(person, *(ids[place - 1], ids[place])[:: 1 if place % 2 else -1])
    return ids


def links_of(person, memory_id):
    return {
        (item["relation"], item["other"]["text"]) for item in person.get(f"/v1/memories/{memory_id}/links")["items"]
    }


def results(person, question=QUESTION, **options):
    return {result["id"]: result for result in person.resolve(question, **options)["results"]}


@pytest.mark.parametrize("force", [False, True])
def test_a_callers_links_are_walked_at_once_for_four_hops(person, force):
    ids = chain(person, 6)
    found = results(person, force=force)
    assert list(found) == ids[:5]
    assert [(step["from"], step["to"]) for step in found[ids[2]]["path"]] == [(ids[0], ids[1]), (ids[1], ids[2])]
    assert found[ids[2]]["reason"] == f"Reached by “{CHAIN[0]}” —leads to→ “{CHAIN[1]}” ←leads to— this."
    assert found[ids[0]]["path"] == []
    assert [found[key]["relevance"] for key in found] == sorted((r["relevance"] for r in found.values()), reverse=True)


def test_a_walk_never_passes_through_what_is_left_out_or_hidden(person):
    ids = chain(person, 3, scope="home")
    assert ids[2] in results(person, scope="home")
    assert list(results(person, without=[ids[1]])) == list(results(person, scope="work")) == ids[:1]
    person.post("/v1/revoke", ids=[ids[1]])
    assert list(results(person)) == list(results(person, force=True)) == ids[:1]
    assert links_of(person.with_scopes("read"), ids[0]) == set()
    person.post("/v1/restore", ids=[ids[1]])
    assert list(results(person)) == ids


def test_a_walk_never_passes_through_what_is_withheld(person):
    start, end = (person.fact(text)["id"] for text in CHAIN[:2])
    private = person.fact("Something private.", sensitivity=["health"])["id"]
    link(person, start, private)
    link(person, private, end)
    assert list(results(person)) == [start]
    person.consent("health", "allow")
    assert list(results(person)) == [start, private, end]


def test_a_hub_passes_on_less_than_a_lone_link(person):
    ids = chain(person, 2)
    alone = results(person)[ids[1]]["relevance"]
    for number in range(15):
        link(person, ids[0], person.fact(f"Spare note {number}.", {"wait": False})["id"])
    assert results(person, limit=30)[ids[1]]["relevance"] < 0.8 * alone


def test_a_link_can_be_removed_and_needs_two_memories(person):
    ids = chain(person, 2)
    ends = {"from": ids[0], "to": ids[1], "relation": "leads_to"}
    assert person.refused("/v1/links", **{**ends, "to": ids[0]})["status"] == 422
    assert person.refused("/v1/links", **{**ends, "relation": "Leads To"})["status"] == 422
    person.post("/v1/unlink", **ends)
    assert list(results(person)) == ids[:1]
    assert person.refused("/v1/unlink", **ends)["status"] == 404


def test_a_correction_keeps_a_callers_links_less_surely(person):
    ids = chain(person, 2)
    done = person.post("/v1/correct", id=ids[1], text="Haversham holds that paperwork.")
    assert {"id": ids[0], "action": "relinked"} in done["affected"]
    [step] = results(person)[done["memory"]["id"]]["path"]
    assert 0 < step["confidence"] < 1


def test_the_worker_links_documents_by_name_and_a_question_hops_between_them(person):
    about = "Tessaly Quay. Tessaly Quay lies on the river Orwen, which floods each spring."
    person.remember(about, source="document")
    for town in ("Marlow Bridge", "Ashby Ford", "Denholm Weir"):
        person.remember(f"{town}. {town} lies on a river that floods each winter.", source="document")
    firm = person.turn("Harrow Instruments. Harrow Instruments has its head office in Tessaly Quay.", source="document")
    assert links_of(person, firm) == {("same_entity", about)}
    assert about in person.found("Which river runs by the head office of Harrow Instruments?")[:2]


def test_the_worker_links_turns_and_claims(person):
    person.remember("I work at Northwind.", conversation="c")
    write = person.remember("I sold my car because I moved to Lisbon. I work at Contoso now.", conversation="c")
    relations = {relation for memory in write["memories"] for relation, _ in links_of(person, memory["id"])}
    assert {"causes", "same_moment", "contradicts"} <= relations
    assert ("follows", "I work at Northwind.") in links_of(person, write["episodes"][0]["id"])
    basis = person.fact("The user swims on Mondays.")
    guess = person.fact("The user swims every Monday morning.", derived_from=[basis["id"]], origin="inferred")
    assert {("derived_from", basis["text"]), ("reminds_of", basis["text"])} <= links_of(person, guess["id"])


def test_a_memory_makes_a_bounded_number_of_links(replica):
    person = new_person(replica.url)
    lines = [{"role": "user", "content": f"We met Odile about item {number}."} for number in range(20)]
    last = person.remember(messages=lines, extract=False)["episodes"][-1]["id"]
    assert 1 <= len(links_of(person, last)) <= 5


def test_a_name_in_a_hidden_span_links_nothing_until_it_is_restored(person, agent):
    other = person.turn("The ferry to Zanthor sails at dawn.")
    write = person.remember("I like figs. I live in Zanthor.")
    turn, home = (
        write["episodes"][0]["id"],
        [memory["id"] for memory in write["memories"] if "Zanthor" in memory["text"]],
    )

    def linked():
        person.settle()
        return turn in {item["other"]["id"] for item in agent.get(f"/v1/memories/{other}/links")["items"]}

    assert linked()
    person.post("/v1/revoke", ids=home)
    assert not linked()
    person.post("/v1/restore", ids=home)
    assert linked()
    person.post("/v1/delete", ids=home)
    assert not linked()


def test_an_old_turn_that_is_worded_like_the_question_stays_below_the_current_claim(person):
    for day, text in (("2024-01-01", "I live in York. I work at Northwind."), ("2025-01-01", "I moved to Leeds.")):
        person.remember(messages=[{"role": "user", "name": "Noor", "content": text}], occurred_at=day)
    assert person.found("Where do I live?")[0] == "Noor lives in Leeds."


def test_a_walk_gives_a_claim_none_of_the_score_that_its_sibling_earned(person):
    person.remember("Biscuit is my dog. Biscuit loves the beach.")
    found = person.resolve("What does Biscuit love?")["results"]
    assert "beach" in found[0]["text"] and all(other["score"] < found[0]["score"] for other in found[1:])
