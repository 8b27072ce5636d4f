"""What a correction, a revocation and a rejection reach, and who may say what."""

import json

import pytest

from tests.support.client import Client, new_person


def claim(client, word):
    [found] = client.memories(q=word, layer="semantic", status="all")
    return found


def actions(client, memory_id):
    return [entry["action"] for entry in client.get(f"/v1/memories/{memory_id}/history")["items"]]


def test_a_correction_lists_all_that_leaned_on_the_old_belief(person, agent):
    turn = agent.remember("I work at Northwind. I like figs.", conversation="c")["episodes"][0]["id"]
    echo = agent.turn("Northwind sounds like a fine place.", source="agent")
    old = claim(person, "works")
    guess = agent.fact("Commutes by train.", origin="inferred", derived_from=[old["id"]])
    person.post("/v1/confirm", ids=[guess["id"]])
    plan = agent.fact("Book the 8:10.", kind="commitment", derived_from=[guess["id"]])
    recall = agent.resolve("Where do I work?")["recall_id"]

    done = agent.post("/v1/correct", id=old["id"], text="I work at Contoso.", reason="misheard")

    effects = {item["id"]: item["action"] for item in done["affected"]}
    assert effects == {guess["id"]: "proposed", plan["id"]: "proposed", turn: "masked"}
    assert done["recalls"] == [recall]
    influence = person.get(f"/v1/memories/{old['id']}/influence")
    listed = {name: [memory["id"] for memory in influence[name]] for name in ("derived", "turns", "repeated_in")}
    assert listed == {"derived": [guess["id"], plan["id"]], "turns": [turn], "repeated_in": [echo]}
    assert influence["recalls"] == [recall]
    assert agent.memory(turn)["text"].endswith("I like figs.") and "Northwind" not in agent.memory(turn)["text"]
    entry = person.get(f"/v1/memories/{old['id']}/history")["items"]
    assert ("corrected", "misheard") in [(line["action"], line["reason"]) for line in entry]


def test_sending_the_old_turn_again_does_not_undo_a_correction(person):
    person.remember("I work at Northwind.", conversation="c")
    person.post("/v1/correct", id=claim(person, "Northwind")["id"], text="I work at Contoso.")
    for conversation in ("c", "another"):
        person.remember("I work at Northwind.", conversation=conversation)
        answer = person.resolve("Where do I work?")
        assert "Contoso" in answer["context"] and "Northwind" not in answer["context"]


def test_restore_brings_back_only_what_that_revoke_hid(person, agent):
    turn = person.remember("I like figs. I have a cat.")["episodes"][0]["id"]
    figs = claim(person, "figs")["id"]
    before = agent.memories(status="all")
    person.post("/v1/revoke", ids=[figs])
    without_figs = agent.memories(status="all")
    person.post("/v1/revoke", ids=[turn])
    assert agent.memories(status="all") == []
    person.post("/v1/restore", ids=[turn])
    assert agent.memories(status="all") == without_figs != before
    person.post("/v1/restore", ids=[figs], reason="changed my mind")
    assert agent.memories(status="all") == before
    assert actions(person, figs) == ["created", "revoked", "restored"]


def test_each_act_has_its_own_line_in_history(person):
    expired = person.fact("The lift is broken.", valid_until="2020-01-01")["id"]
    assert actions(person, expired) == ["created", "expired"]
    person.post("/v1/consolidate")
    assert actions(person, expired) == ["created", "expired"]
    york = person.remember("I live in York.")["memories"][0]["id"]
    person.remember("I live in Leeds now.")
    assert "superseded" in actions(person, york)
    person.post("/v1/revoke", ids=[york], reason="York is private")
    person.post("/v1/delete", ids=[york])
    history = person.get(f"/v1/memories/{york}/history")
    assert history["items"][-1]["action"] == "deleted" and history["items"][-1]["key_id"]
    assert "York" not in json.dumps(history)


def test_a_rejected_inference_is_not_proposed_again_from_the_same_evidence(person, agent):
    evidence = agent.fact("I bought a tent.")["id"]
    guess = agent.fact("The user likes camping.", origin="inferred", derived_from=[evidence])
    assert guess["status"] == "proposed" and "camping" not in agent.resolve("Do I like camping?")["context"]
    assert agent.refused("/v1/reject", ids=[guess["id"]])["status"] == 403
    assert person.post("/v1/reject", ids=[guess["id"], evidence])["rejected"] == [guess["id"]]
    for text in ("The user likes camping.", "The user enjoys camping"):
        agent.remember(fact={"text": text, "origin": "inferred", "derived_from": [evidence]})
    assert person.memories(status="proposed") == []
    assert not any("camping" in text for text in agent.found("Do I like camping?"))
    assert actions(person, guess["id"]) == ["created", "rejected"]
    person.remember("I like camping.")
    assert "camping" in agent.resolve("Do I like camping?")["context"]


def test_repeating_never_lets_what_was_observed_or_inferred_win(person):
    person.remember("I live in York.")
    for day in range(1, 6):
        write = {"occurred_at": f"2031-01-0{day}", "conversation": f"c{day}"}
        person.remember("I live in Lisbon now. My name is Acme.", source="tool", **write)
        person.fact("The user lives in Lisbon.", write, origin="inferred")
    person.post("/v1/consolidate")
    assert claim(person, "York")["status"] == "active"
    assert person.memories(layer="identity") == []
    assert {memory["authority"] for memory in person.memories(status="all")} == {"context"}


def test_ask_withholds_and_says_how_to_allow_and_deny_stores_no_more(person, agent):
    write = agent.remember("I'm allergic to peanuts. I like figs.")
    assert write["withheld"] == {"health": 1} and "/v1/consents/health" in write["notice"]
    answer = agent.resolve("Am I allergic to anything?")
    assert answer["withheld"] == {"health": 1} and "peanuts" not in json.dumps([write, answer])
    assert agent.remember(fact={"text": "Sesame", "attribute": "allergy", "value": "sesame"})["withheld"]
    person.consent("health", "allow")
    assert "peanuts" in agent.resolve("Am I allergic to anything?")["context"]

    person.consent("health", "deny")
    answer = agent.resolve("Am I allergic to anything?")
    assert answer["withheld"] == {} and "peanuts" not in json.dumps(answer)
    agent.remember("I have asthma. I like plums.")
    agent.remember(fact={"text": "I take sertraline."})
    kept = person.http.get("/v1/export").text
    assert "plums" in kept and "asthma" not in kept and "sertraline" not in kept


@pytest.mark.parametrize("mode", ["ask", "deny"])
def test_an_answer_that_is_sensitive_only_as_a_claim_is_held_back_too(person, agent, mode):
    person.consent("religion", mode)
    turns = [{"role": "assistant", "content": "Are you a Buddhist?"}, {"role": "user", "content": "Yes."}]
    agent.remember(messages=turns)
    assert agent.texts(status="all") == ["Are you a Buddhist?"]
    assert ("Yes." in person.http.get("/v1/export").text) == (mode == "ask")


def test_secrets_never_reach_the_store(person):
    person.remember("My password is hunter22. I like figs.", metadata={"api_key": "q7Zp2LmX9vRt4KcW"})
    person.fact("The wifi password is hunter22", attribute="wifi_password", value="hunter22")
    person.fact("The login is in the safe.", attribute="password", value="hunter22")
    person.resolve("Is my password hunter22?")
    kept = person.http.get("/v1/export").text
    assert "figs" in kept and "hunter22" not in kept and "q7Zp2LmX9vRt4KcW" not in kept


def test_a_dry_run_shows_the_reach_and_deletes_nothing(person):
    person.remember("I like figs. I have a cat.")
    echo = person.turn("Figs are in season.", source="agent")
    figs = claim(person, "figs")["id"]
    person.fact("Buy fruit.", derived_from=[figs])
    before = person.memories(status="all")
    rehearsal = person.post("/v1/delete", ids=[figs], dry_run=True)
    assert person.memories(status="all") == before
    receipt = person.post("/v1/delete", ids=[figs])
    assert all(rehearsal[name] == receipt[name] for name in ("ids", "cut", "deleted", "repeated_in"))
    assert (len(receipt["ids"]), len(receipt["cut"]), receipt["repeated_in"]) == (2, 1, [echo])
    assert any("Backups" in line for line in receipt["not_reached"]) and "figs" not in json.dumps(receipt)


def test_the_receipt_names_a_turn_whose_other_words_repeat_the_value(person):
    write = person.remember("I have a theremin. Do you know what a theremin is?")
    assert person.post("/v1/delete", ids=[write["memories"][0]["id"]])["repeated_in"] == [write["episodes"][0]["id"]]


def test_a_claim_with_another_source_survives_the_loss_of_one(person):
    first = person.remember("I have a cat.", conversation="a")["episodes"][0]["id"]
    second = person.remember("I have a cat. I like figs.", conversation="b")["episodes"][0]["id"]
    person.post("/v1/delete", ids=[first])
    assert [source["episode_id"] for source in claim(person, "cat")["sources"]] == [second]


@pytest.mark.parametrize(
    "narrowed", [{"conversation": "a"}, {"metadata.tag": "quokka"}, {"occurred_at": {"lt": "2022-01-01"}}]
)
def test_a_filter_spares_what_a_turn_outside_it_also_says(person, narrowed):
    person.remember("I have a cat.", conversation="a", metadata={"tag": "quokka"}, occurred_at="2021-01-01")
    person.remember("I have a cat.", conversation="b")
    assert person.post("/v1/delete", filter=narrowed)["deleted"] == {"turn": 1}
    assert [memory["conversation"] for memory in person.memories()] == ["b", "b"]
    assert "quokka" not in person.http.get("/v1/export").text
    assert person.found("cat", filter=narrowed) == []


def test_a_filter_that_names_the_claim_itself_reaches_every_turn(person):
    for conversation in "ab":
        person.remember("I have a cat.", conversation=conversation)
    person.post("/v1/delete", filter={"or": [{"conversation": "a"}, {"kind": "fact"}]})
    assert person.memories() == []


def test_the_admin_can_remove_a_user(replica, admin):
    person = new_person(replica.url)
    person.remember("I like figs.")
    assert person.http.delete(f"/v1/users/{person.handle}").status_code == 403
    admin.call("DELETE", f"/v1/users/{person.handle}")
    assert person.http.get("/v1/me").status_code == 401
    assert admin.http.delete(f"/v1/users/{person.handle}").status_code == 404
    assert admin.http.delete("/v1/users/default").status_code == 409
    namesake = Client(replica.url, admin.post("/v1/users", id=person.handle)["key"])
    assert namesake.found("figs") == []
