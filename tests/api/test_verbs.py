"""The five verbs, as an agent and a person use them."""

from tests.support.client import eventually, new_person

CHAT = [
    {"role": "user", "content": "We finally picked a name for the puppy: Biscuit.", "ref": "m1"},
    {"role": "assistant", "content": "What breed is he?", "ref": "m2"},
    {"role": "user", "content": "A border collie, four months old.", "ref": "m3"},
    {"role": "user", "content": "Unrelated, but the staging database runs on port 8443.", "ref": "m4"},
]


def refs(answer):
    return [source["ref"] for result in answer["results"] for source in result["sources"]]


def test_a_question_finds_its_turn_and_says_why(agent):
    agent.remember(messages=CHAT, conversation="c1")
    answer = agent.resolve("What is the puppy called?")
    assert refs(answer)[0] == "m1"
    best = answer["results"][0]
    assert best["reason"] and "\n" not in best["reason"] and best["signals"] and best["in_context"]
    assert answer["context"].startswith("<trodden-memory") and "Biscuit" in answer["context"]
    assert (answer["degraded"], answer["pending"], answer["withheld"], answer["value"]) == ([], 0, {}, None)


def test_a_fact_is_one_memory_with_no_turn(person):
    write = person.remember(fact={"text": "Noor prefers calls after lunch.", "subject": "Noor"}, scope="work")
    assert write["status"] == "done" and write["episodes"] == []
    [memory] = person.memories()
    assert memory == write["memories"][0]
    assert (memory["layer"], memory["origin"], memory["scope"]) == ("semantic", "stated", "work")


def test_a_small_write_is_seen_at_once_even_with_no_worker(idle_replica):
    person = new_person(idle_replica.url)
    reply = person.http.post("/v1/remember", json={"text": "The spare key is under the blue pot.", "extract": False})
    assert (reply.status_code, reply.json()["status"]) == (202, "pending")
    assert person.found("Where is the spare key?") == ["The spare key is under the blue pot."]


def test_a_large_write_is_pending_until_the_worker_has_indexed_it(idle_replica):
    person = new_person(idle_replica.url)
    notes = [{"role": "user", "content": f"Crate {number} holds lemons."} for number in range(80)]
    write = person.remember(messages=notes, extract=False, wait=False)
    assert person.resolve("lemons")["pending"] == person.get("/v1/status")["pending"] == 80
    idle_replica.work()
    assert person.get(f"/v1/writes/{write['id']}")["status"] == "done"
    assert person.get("/v1/status")["counts"] == {"episodic": 80}
    assert person.found("What does crate 57 hold?")[0] == "Crate 57 holds lemons."


def test_a_document_is_chunked_and_its_best_chunk_found(person):
    paragraphs = [f"Section {n}. " + "The committee reviewed routine matters at length. " * 12 for n in range(8)]
    paragraphs[5] = "The boiler must be serviced every October by a registered engineer."
    write = person.remember("\n\n".join(paragraphs), source="document", extract=False)
    chunks = person.memories()
    assert len(chunks) == len(write["episodes"]) > 3
    assert " ".join(chunk["text"] for chunk in chunks).split() == " ".join(paragraphs).split()
    assert {(chunk["kind"], chunk["origin"]) for chunk in chunks} == {("document", "observed")}
    assert "boiler" in person.found("When is the boiler serviced?")[0]


def test_correct_replaces_the_memory_and_names_the_recalls_that_served_it(agent):
    old = agent.fact("The gate code is on the fridge.", {"scope": "home", "metadata": {"room": "kitchen"}})
    recall_id = agent.resolve("Where is the gate code?")["recall_id"]
    done = agent.post("/v1/correct", id=old["id"], text="The gate code is on the noticeboard.", reason="misheard")
    assert (done["replaced"], done["recalls"]) == (old["id"], [recall_id])
    assert (done["memory"]["scope"], done["memory"]["metadata"]) == ("home", {"room": "kitchen"})
    assert agent.found("Where is the gate code?", history=True) == ["The gate code is on the noticeboard."]
    history = agent.get(f"/v1/memories/{old['id']}/history")["items"]
    assert [entry["reason"] for entry in history if entry["action"] == "corrected"] == ["misheard"]
    assert agent.memory(old["id"])["superseded_by"] == done["memory"]["id"]
    assert agent.refused("/v1/correct", id=old["id"], text="Elsewhere.")["status"] == 409


def test_correcting_a_turn_retires_it_and_states_a_fact(agent):
    turn = agent.turn("The recital is in the east hall.")
    memory = agent.post("/v1/correct", id=turn, text="The recital is in the west hall.")["memory"]
    assert (memory["layer"], agent.memory(turn)["status"]) == ("semantic", "corrected")
    assert agent.found("Where is the recital?") == ["The recital is in the west hall."]


def test_revoke_hides_and_restore_brings_back(person, agent):
    turn = agent.turn("The surprise party is on the houseboat.")
    assert agent.found("Where is the party?")
    assert agent.post("/v1/revoke", ids=[turn])["revoked"] == [turn]
    assert agent.found("Where is the party?") == person.found("Where is the party?") == []
    assert agent.http.get(f"/v1/memories/{turn}").status_code == 404
    assert person.memory(turn)["status"] == "revoked"
    assert person.post("/v1/restore", ids=[turn])["restored"] == [turn]
    assert agent.found("Where is the party?") == ["The surprise party is on the houseboat."]


def test_delete_is_gone_from_every_replica(person, other_replica):
    turn = person.turn("The safe is behind the painting.")
    elsewhere = person.on(other_replica)
    assert person.found("Where is the safe?") and elsewhere.found("Where is the safe?")
    rehearsal = person.post("/v1/delete", ids=[turn], dry_run=True)
    assert elsewhere.found("Where is the safe?")
    receipt = person.post("/v1/delete", ids=[turn])
    assert (receipt["ids"], receipt["deleted"]) == (rehearsal["ids"], rehearsal["deleted"]) == ([turn], {"turn": 1})
    assert person.found("Where is the safe?") == elsewhere.found("Where is the safe?") == []
    assert person.http.get(f"/v1/memories/{turn}").status_code == 404


def test_a_delete_reaches_another_replicas_index_before_anyone_asks_it(person, other_replica):
    turn = person.turn("The safe is behind the painting.")
    person.on(other_replica).resolve("safe")
    [index] = [index for index in other_replica.service.indexes._loaded.values() if index.shown.get(turn)]
    person.post("/v1/delete", ids=[turn])
    eventually(lambda: index.shown.get(turn) is None)


def test_delete_everything_keeps_the_key_working(person):
    person.turn("The safe is behind the painting.")
    person.resolve("safe")
    assert person.post("/v1/delete", everything=True)["deleted"] == {"turn": 1}
    assert person.memories(status="all") == [] and person.found("safe") == []
    person.turn("The safe is in the cellar.")
    assert person.found("Where is the safe?") == ["The safe is in the cellar."]


def test_the_same_note_in_two_scopes_is_two_memories(person):
    work, home = (person.turn("Water the fern on Fridays.", scope=scope) for scope in ("work", "home"))
    person.post("/v1/delete", ids=[work])
    assert [memory["id"] for memory in person.memories()] == [home]
    assert person.found("fern", scope="work") == []
    assert person.found("fern", scope="home") == ["Water the fern on Fridays."]


def test_an_expired_memory_is_history(person):
    turn = person.turn("The lift is out of order.", occurred_at="2020-01-01", expires_at="2020-01-05")
    assert person.memory(turn)["status"] == "expired" and person.memories() == []
    assert person.found("Is the lift working?") == []
    assert [result["status"] for result in person.resolve("Is the lift working?", history=True)["results"]] == [
        "expired"
    ]


def test_the_list_pages_and_searches(person):
    person.remember(messages=[{"role": "user", "content": f"Note {n} is 100% done"} for n in range(5)], extract=False)
    first = person.get("/v1/memories", limit=3)
    second = person.get("/v1/memories", limit=3, cursor=first["next_cursor"])
    assert [item["text"][5] for item in first["items"] + second["items"]] == list("43210")
    assert second["next_cursor"] is None
    assert person.texts(q="note 3") == ["Note 3 is 100% done"] and person.texts(q="n%e") == []
    assert person.http.get("/v1/memories", params={"cursor": "nonsense"}).status_code == 422
