import json


def test_subjects_come_with_the_user_first_and_their_newest_claims(person):
    hives = [person.fact(f"Tom keeps hive {n}.", subject="Tom", attribute=f"hive_{n}")["id"] for n in range(7)]
    person.fact("The gate sticks.", subject="gate")
    person.remember("I live in York.")
    first = person.get("/v1/subjects", limit=2)
    rest = person.get("/v1/subjects", limit=2, cursor=first["next_cursor"])
    found = [(one["subject"], one["count"]) for one in first["items"] + rest["items"]]
    assert found == [("user", 1), ("Tom", 7), ("gate", 1)] and rest["next_cursor"] is None
    assert [memory["id"] for memory in first["items"][1]["memories"]] == hives[:0:-1]
    assert [one["count"] for one in person.get("/v1/subjects", q="HIVE 3")["items"]] == [1]
    assert person.get("/v1/subjects", filter=json.dumps({"origin": "inferred"}))["items"] == []


def test_an_agent_sees_no_subject_or_count_of_what_is_hidden(person, agent):
    person.fact("Ana is allergic to peanuts.", subject="Ana")
    person.post("/v1/revoke", ids=[person.fact("Tom is a vet.", subject="Tom")["id"]])
    assert len(person.get("/v1/subjects", status="all")["items"]) == 2
    assert agent.get("/v1/subjects", status="all")["items"] == []


def test_a_conflict_is_listed_once_and_only_while_both_claims_are_active(person):
    ids = [person.remember(text)["memories"][0]["id"] for text in ("I'm a nurse.", "I'm a teacher.")]
    for revoked in ids:
        assert [[one["id"] for one in pair["memories"]] for pair in person.get("/v1/conflicts")["items"]] == [ids]
        person.post("/v1/revoke", ids=[revoked])
        assert person.get("/v1/conflicts")["items"] == []
        person.post("/v1/restore", ids=[revoked])
