"""What becomes of a claim that meets another, over HTTP."""

from datetime import UTC, datetime, timedelta

import pytest


def say(person, text, **body):
    """The last claim of a turn that is not an event."""
    return [claim for claim in person.remember(text, **body)["memories"] if claim["kind"] != "event"][-1]


def current(person, question, **options):
    results = person.resolve(question, **options)["results"]
    return {found["value"] for found in results if found["kind"] == "fact"}


def status(person, claim):
    return person.memory(claim["id"])["status"]


def actions(person, claim):
    history = person.get(f"/v1/memories/{claim['id']}/history")["items"]
    return [entry["action"] for entry in history if entry["memory_id"] == claim["id"]]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I like figs.", "I like plums."),
        ("I have a dog.", "I have a cat."),
        ("My sister lives in Leeds.", "I live in York."),
        ("I love baking.", "I love chess."),
        ("My brother Tom lives in Leeds.", "My boss Tom lives in Hull."),
    ],
)
def test_compatible_facts_both_stay_current(person, first, then):
    made = [say(person, first), say(person, then)]
    assert made[0]["id"] != made[1]["id"]
    assert [(person.memory(c["id"])["status"], c["conflicts_with"]) for c in made] == [("active", [])] * 2


@pytest.mark.parametrize(
    ("first", "then", "question"),
    [
        ("My dentist is Dr Hale.", "My dentist is now Dr Vance.", "Who is my dentist?"),
        ("I work at Northwind.", "I've left Northwind. I'm at Contoso now.", "Where do I work?"),
        ("I enjoy jogging.", "I no longer enjoy jogging.", "Do I enjoy jogging?"),
        ("My brother Tom lives in Leeds.", "Tommy moved to York.", "Where does Tom live?"),
    ],
)
def test_an_update_supersedes_and_keeps_history(person, first, then, question):
    old, new = say(person, first), say(person, then)
    assert (status(person, old), status(person, new), actions(person, old)[-1]) == (
        "superseded",
        "active",
        "superseded",
    )
    assert person.memory(person.memory(old["id"])["superseded_by"])["status"] == "active"
    found = person.found(question)
    assert new["text"] in found and old["text"] not in found
    assert old["text"] in person.found(question, history=True)


def test_a_new_value_follows_one_that_was_only_ended_and_can_be_withdrawn(person):
    old, _, new = (say(person, text) for text in ("I live in York.", "I moved out of York.", "I live in Hull."))
    assert person.memory(old["id"])["superseded_by"] == new["id"]
    person.post("/v1/revoke", ids=[new["id"]])
    assert status(person, old) == "superseded"


def test_a_change_to_come_takes_over_on_its_day(person):
    year = datetime.now(UTC).year + 1
    old = say(person, "I work at Northwind.")
    say(person, "I start at Contoso in March.", occurred_at=f"{year}-01-10")
    assert status(person, old) == "active"
    assert current(person, "Where do I work?", as_of=f"{year}-02-20") == {"Northwind"}
    assert current(person, "Where do I work?", as_of=f"{year}-03-20") == {"Contoso"}


@pytest.mark.parametrize("deleted", [False, True])
def test_a_change_that_is_called_off_ends_nothing(person, deleted):
    old = say(person, "I work at Northwind.")
    new = person.fact("User works at Contoso.", valid_from=(datetime.now(UTC) + timedelta(days=60)).isoformat())
    assert person.memory(old["id"])["superseded_by"] == new["id"]
    if deleted:
        person.post("/v1/delete", ids=[new["id"]])
    else:
        person.fact("User does not work at Contoso.", valid_from=new["valid_from"])
    assert (status(person, old), person.memory(old["id"])["valid_until"]) == ("active", None)


@pytest.mark.parametrize(("text", "then"), [("I work in Leeds.", "active"), ("I live in Hull.", "superseded")])
def test_what_a_wrong_claim_superseded_is_weighed_against_its_correction(person, text, then):
    york, leeds = say(person, "I live in York."), say(person, "I live in Leeds.")
    person.post("/v1/correct", id=leeds["id"], text=text)
    assert status(person, york) == then


def test_what_used_to_be_is_history(person):
    york, hull = say(person, "I live in York."), say(person, "I used to live in Hull.")
    assert (status(person, york), status(person, hull)) == ("active", "superseded")


def test_a_fact_can_come_back(person):
    for text in ("I live in York.", "I moved to Leeds.", "I live in York."):
        say(person, text)
    assert current(person, "Where do I live?") == {"York"}


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (0, 2, 1), (2, 1, 0)])
def test_event_time_decides_whatever_the_order_of_arrival(person, order):
    homes = [("I live in Hull.", "2020-01-01"), ("I moved to Leeds.", "2021-01-01"), ("I live in York.", "2022-01-01")]
    for text, day in (homes[at] for at in order):
        say(person, text, occurred_at=day)
    moments = ("2020-06-01", "2021-06-01", "2022-06-01")
    assert [current(person, "Where do I live?", as_of=day) for day in moments] == [{"Hull"}, {"Leeds"}, {"York"}]


def test_known_at_gives_what_was_believed_then(person):
    york = say(person, "I live in York.", occurred_at="2020-01-01")
    say(person, "I moved to Leeds.", occurred_at="2021-01-01")
    assert current(person, "Where do I live?", known_at=york["captured_at"]) == {"York"}


def test_an_inference_waits_until_the_person_confirms_it(person, agent):
    york = say(person, "I live in York.")
    lisbon = agent.fact("User lives in Lisbon.", origin="inferred")
    assert (status(person, york), lisbon["status"], lisbon["conflicts_with"]) == ("active", "proposed", [york["id"]])
    assert "Lisbon" not in agent.resolve("Where do I live?")["context"]
    person.post("/v1/confirm", ids=[lisbon["id"]])
    assert (status(person, york), status(person, lisbon)) == ("superseded", "active")
    assert person.memory(lisbon["id"])["conflicts_with"] == []


def test_an_observation_never_beats_a_statement(person):
    york = say(person, "I live in York.")
    for text in ("User lives in Lisbon.", "The user lives in Lisbon.", "User now lives in Lisbon."):
        assert person.fact(text, origin="observed")["status"] == "proposed"
    assert status(person, york) == "active"


def test_preferences_in_two_scopes_are_each_current_in_their_own(person):
    short, long = (
        say(person, "Short replies, please", scope="work"),
        say(person, "I like long replies", scope="research"),
    )
    for scope, own, other in (("work", short, long), ("research", long, short)):
        found = person.found("How long should replies be?", scope=scope)
        assert own["text"] in found and other["text"] not in found


def test_the_same_fact_again_adds_a_source_and_no_row(person):
    first, again = say(person, "I like figs.", conversation="a"), say(person, "I really like figs!", conversation="b")
    assert (again["id"], len(again["sources"])) == (first["id"], 2)
    assert person.fact("User likes figs.")["id"] == first["id"]
    person.post("/v1/delete", ids=[source["episode_id"] for source in again["sources"]])
    assert status(person, first) == "active"


def test_a_narrower_fact_refines_the_wider(person):
    wide, narrow = say(person, "I have a dog."), say(person, "I have a black dog.")
    assert (status(person, wide), status(person, narrow), actions(person, wide)[-1]) == ("active", "active", "refined")


def test_when_the_rules_cannot_tell_both_stay_marked_until_one_goes(person):
    nurse, teacher = say(person, "I'm a nurse."), say(person, "I'm a teacher.")
    assert (person.memory(nurse["id"])["conflicts_with"], teacher["conflicts_with"]) == ([teacher["id"]], [nurse["id"]])
    assert "disagree" in person.resolve("Am I a nurse or a teacher?")["context"]
    say(person, "I'm no longer a nurse.")
    assert person.memory(teacher["id"])["conflicts_with"] == []


def test_what_is_corrected_or_rejected_disagrees_with_nothing(person, agent):
    york, nurse, teacher = (say(person, text) for text in ("I live in York.", "I'm a nurse.", "I'm a teacher."))
    lisbon = agent.fact("User lives in Lisbon.", origin="inferred")
    assert all(person.memory(one["id"])["conflicts_with"] for one in (york, nurse))
    person.post("/v1/reject", ids=[lisbon["id"]])
    person.post("/v1/correct", id=teacher["id"], text="I like figs.")
    assert [person.memory(one["id"])["conflicts_with"] for one in (york, nurse)] == [[], []]


def test_a_fact_is_reconciled_before_the_reply(person):
    fields = {"subject": "Noor", "attribute": "call_time"}
    old = person.fact("Noor prefers calls after lunch.", value="after lunch", **fields)
    write = person.remember(fact={"text": "Noor prefers calls at nine.", "value": "at nine", **fields}, wait=False)
    assert person.memory(old["id"])["superseded_by"] == write["memories"][0]["id"]


def test_a_fact_with_labels_of_its_own_is_not_merged_away(person):
    first, second = say(person, "I like figs."), person.fact("User likes figs.", {"metadata": {"list": "fruit"}})
    assert (second["id"] != first["id"], second["metadata"]) == (True, {"list": "fruit"})


def test_the_users_own_name_is_the_user(person):
    person.call("PATCH", "/v1/me", json={"name": "Noor"})
    york = say(person, "I live in York.")
    person.remember(messages=[{"role": "user", "name": "Noor", "content": "I moved to Leeds."}])
    assert status(person, york) == "superseded"


def test_a_correction_is_read_afresh_and_an_old_turn_does_not_undo_it(person):
    york = say(person, "I live in York.", conversation="a")
    hull = person.post("/v1/correct", id=york["id"], text="I live in Hull.")["memory"]
    assert (hull["attribute"], hull["value"]) == (york["attribute"], "Hull")
    person.remember("I live in York.", conversation="b")
    person.remember("We live in York", occurred_at=(datetime.now(UTC) - timedelta(days=3)).isoformat())
    assert "York" not in person.resolve("Where do I live? York?")["context"]
    say(person, "I've moved to York.")
    assert status(person, hull) == "superseded"


def test_an_edited_turn_keeps_the_claims_that_it_still_makes(person):
    for text in ("I live in York. I like figs.", "I live in Hull. I like figs."):
        person.remember(messages=[{"role": "user", "ref": "m1", "content": text}], conversation="c")
    assert {memory["value"] for memory in person.memories(subject="user")} == {"Hull", "figs"}


def test_a_revoked_change_to_come_ends_nothing_until_it_is_restored(person):
    old = say(person, "I work at Northwind.")
    new = person.fact("User works at Contoso.", valid_from=(datetime.now(UTC) + timedelta(days=60)).isoformat())
    person.post("/v1/revoke", ids=[new["id"]])
    assert person.memory(old["id"])["valid_until"] is None
    person.post("/v1/restore", ids=[new["id"]])
    assert person.memory(old["id"])["valid_until"] == new["valid_from"]


def homes(person):
    moves = (("I live in Hull.", 2020), ("I moved to Leeds.", 2021), ("I moved to York.", 2022))
    return [say(person, text, occurred_at=f"{year}-01-01") for text, year in moves]


def homes_by_year(person):
    return [current(person, "Where do I live?", as_of=f"{year}-06-01") for year in (2020, 2021, 2022)]


@pytest.mark.parametrize("verb", ["revoke", "delete"])
def test_a_withdrawn_claim_ends_nothing_and_the_reply_says_what_holds_again(person, verb):
    def withdraw(claim):
        reply = person.post(f"/v1/{verb}", ids=[claim["id"]])
        return reply.get("reinstated") or [
            one["id"] for one in reply.get("affected", ()) if one["action"] == "reinstated"
        ]

    hull, leeds, york = homes(person)
    assert withdraw(leeds) == [] and homes_by_year(person) == [{"Hull"}, {"Hull"}, {"York"}]
    assert withdraw(york) == [hull["id"]] and homes_by_year(person) == [{"Hull"}] * 3
    assert "outdated" not in person.resolve("Where do I live?")["context"]
    assert (person.memory(hull["id"])["valid_until"], actions(person, hull)[-1]) == (None, "reinstated")


@pytest.mark.parametrize(("revoked", "restored"), [((1,), (1,)), ((1, 2), (1, 2)), ((1, 2), (2, 1))])
def test_restoring_puts_each_claim_back_in_its_time(person, revoked, restored):
    made = homes(person)
    for verb, places in (("revoke", revoked), ("restore", restored)):
        for place in places:
            person.post(f"/v1/{verb}", ids=[made[place]["id"]])
    assert homes_by_year(person) == [{"Hull"}, {"Leeds"}, {"York"}]


def test_what_was_told_as_past_ends_its_fact_only_while_it_stands(person):
    old, past = say(person, "I live in York."), say(person, "I used to live in York.")
    for verb, then in (("revoke", "active"), ("restore", "superseded")):
        person.post(f"/v1/{verb}", ids=[past["id"]])
        assert status(person, old) == then


def test_a_claim_that_was_edited_out_of_its_turn_ends_nothing(person):
    york = say(person, "I live in York.")
    for text, then in (("I live in Leeds.", "superseded"), ("I work in Leeds.", "active")):
        person.remember(messages=[{"role": "user", "ref": "m1", "content": text}], conversation="c")
        assert status(person, york) == then


def test_forgetting_an_address_does_not_bring_back_the_one_before(person):
    homes(person)
    person.remember("Forget where I live.")
    assert current(person, "Where do I live?") == set()


def test_an_observed_identity_entry_is_reinstated_only_as_a_proposal(person):
    fields = {"layer": "identity", "subject": "user", "attribute": "name"}
    observed = person.fact("The user is called Acme.", value="Acme", origin="observed", **fields)
    stated = person.fact("The user is called Noor.", value="Noor", **fields)
    assert status(person, observed) == "superseded"
    person.post("/v1/delete", ids=[stated["id"]])
    assert status(person, observed) == "proposed"


def test_a_restored_claim_is_weighed_at_once_against_what_it_missed(person):
    york = say(person, "I live in York.", occurred_at="2021-01-01")
    person.post("/v1/revoke", ids=[york["id"]])
    say(person, "I live in Leeds.", occurred_at="2022-01-01")
    person.post("/v1/restore", ids=[york["id"]])
    assert current(person, "Where do I live?") == {"Leeds"}


@pytest.mark.parametrize("order", ["ABC", "CBA", "ACB", "BCA"])
def test_dated_facts_take_their_turns_in_whatever_order_they_arrive(person, order):
    jobs = {"A": ("Northwind", 2018), "B": ("Contoso", 2020), "C": ("Fabrikam", 2022)}
    for name, year in map(jobs.get, order):
        person.fact(f"User works at {name}.", valid_from=f"{year}-01-01")
    assert person.found("Where do I work?") == ["User works at Fabrikam."]
    for name, year in jobs.values():
        assert person.found("Where do I work?", as_of=f"{year}-06-01") == [f"User works at {name}."]


def test_a_dated_fact_gives_way_to_a_later_turn_and_replaces_an_undated_one(person):
    person.fact("User lives in York.", valid_from="2020-01-01")
    say(person, "I moved to Leeds.", occurred_at="2022-01-01")
    assert current(person, "Where do I live?") == {"Leeds"}
    old = say(person, "I work at Northwind.")
    new = person.fact("User works at Contoso.", valid_from="2024-01-01")
    assert (status(person, old), status(person, new)) == ("superseded", "active")


def test_a_revoked_claim_is_weighed_against_nothing(person):
    york = say(person, "I live in York.", occurred_at="2022-01-01")
    person.post("/v1/revoke", ids=[york["id"]])
    assert say(person, "I live in Leeds.", occurred_at="2021-01-01")["status"] == "active"
