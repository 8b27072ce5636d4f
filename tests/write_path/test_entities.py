"""People, places and things, over HTTP."""

from trodden.domain.ids import user_id_of


def say(person, *texts):
    return [person.remember(text)["memories"][-1] for text in texts]


def entities(person, kind="person"):
    return [entity for entity in person.get("/v1/entities")["items"] if kind in (None, entity["kind"])]


def names(person, kind="person"):
    return [{entity["name"], *entity["aliases"]} for entity in entities(person, kind)]


def test_nicknames_are_one_person_and_a_namesake_is_another(person):
    say(person, "My brother Tom is a vet.", "Thomas got a new van.", "Tommy hates the van.", "My boss Tom likes golf.")
    assert names(person) == [{"Tom", "Thomas", "Tommy"}, {"Tom"}]
    assert [entity["relations"][0]["relation"] for entity in entities(person)] == ["brother", "boss"]


def test_two_lockers_are_two_entities(person):
    person.remember("Locker 214 is mine. Locker 215 is Ana's.")
    assert {"Locker 214"} in names(person, None) and {"Locker 215"} in names(person, None)


def test_a_relation_is_remembered_however_often_the_bare_name_follows(person):
    say(person, "My boss Tom likes golf.")
    person.remember(messages=[{"role": "user", "content": f"Tom bought {n} chairs."} for n in range(2, 32)])
    say(person, "My brother Tom is a vet.")
    assert [entity["relations"][0]["relation"] for entity in entities(person)] == ["boss", "brother"]


def test_a_name_goes_with_the_last_memory_that_gave_it(person, replica):
    def holding_the_surname():
        query = "SELECT 1 FROM {} t WHERE user_id = $1 AND t::text ILIKE '%quillfeather%'"
        tables = "mentions", "stances", "traces"
        return [table for table in tables if replica.sql(query.format(table), user_id_of(person.handle))]

    vet, van = say(person, "My brother Zeb Quillfeather is a vet.", "Zeb got a new van.")
    assert "mentions" in holding_the_surname()
    person.post("/v1/revoke", ids=[vet["sources"][0]["episode_id"]])
    assert (names(person), entities(person)[0]["relations"]) == ([{"Zeb"}], [])
    person.post("/v1/delete", ids=[vet["sources"][0]["episode_id"]])
    assert holding_the_surname() == []
    person.post("/v1/delete", ids=[van["sources"][0]["episode_id"]])
    assert entities(person) == []


def test_an_entity_known_only_from_withheld_claims_is_not_shown_to_agents(person, agent):
    say(person, "Odile was diagnosed with diabetes.")
    assert (names(person), entities(agent, None)) == ([{"Odile"}], [])


def test_merging_joins_the_names_and_reconciles_the_claims(person):
    old, _ = say(person, "My sister Margarethe lives in Leeds.", "My friend Greta lives in York.")
    merged = person.post("/v1/entities/merge", ids=[entity["id"] for entity in entities(person)])
    assert ({merged["name"], *merged["aliases"]}, entities(person)) == ({"Margarethe", "Greta"}, [merged])
    assert person.memory(old["id"])["status"] == "superseded"


def test_splitting_brings_back_what_the_mix_up_retired(person):
    leeds, york = say(person, "My brother Thomas lives in Leeds.", "Tommy lives in York.")
    assert person.memory(leeds["id"])["status"] == "superseded"
    parts = person.post("/v1/entities/split", id=entities(person)[0]["id"], aliases=["tommy"])["entities"]
    assert [part["name"] for part in parts] == ["Thomas", "Tommy"]
    say(person, "Tommy lives in Hull.")
    assert [person.memory(claim["id"])["status"] for claim in (leeds, york)] == ["active", "superseded"]


def test_a_split_names_what_it_cannot_find(person):
    say(person, "My brother Tom is a vet.")
    for body, named in (({}, "aliases"), ({"aliases": ["Ana"]}, "aliases"), ({"memory_ids": ["x"]}, "memory_ids")):
        problem = person.refused("/v1/entities/split", id="latest", **body)
        assert problem["code"] == "invalid" and named in problem["detail"]


def test_entities_come_in_pages(person):
    for name in ("Ana", "Ravi", "Noor"):
        person.fact(f"{name} likes figs.", subject=name)
    first = person.get("/v1/entities", limit=2)
    rest = person.get("/v1/entities", cursor=first["next_cursor"])
    assert ([e["name"] for e in first["items"] + rest["items"]], rest["next_cursor"]) == (["Ana", "Ravi", "Noor"], None)
