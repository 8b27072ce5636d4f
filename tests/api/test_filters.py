"""A filter means the same to the loaded index, to a cold search and to a delete."""

import pytest

from tests.support.client import new_person

NOTES = {
    "apple": {"metadata": {"rank": 2, "tags": ["red", "round"], "farm": {"county": "Kent"}}, "scope": "work"},
    "banana": {"metadata": {"rank": 9, "ripe": True}, "scope": "home", "occurred_at": "2026-01-10 23:59"},
    "cherry": {"metadata": {"rank": 10.0, "tags": ["red"], "ripe": 1}, "conversation": "c1"},
    "damson": {"metadata": {"rank": "n/a", "farm.county": "Kent"}, "source": "tool"},
    "elder": {},
}


@pytest.fixture(scope="module")
def orchard(replica):
    person = new_person(replica.url)
    for fruit, fields in NOTES.items():
        person.turn(f"Orchard harvest: {fruit}", **{"occurred_at": "2025-06-01", **fields})
    return person


@pytest.mark.parametrize(
    ("narrowing", "expected"),
    [
        ({"metadata.rank": {"gte": 9}}, "banana cherry"),
        ({"metadata.rank": {"gt": 2, "lt": 10}}, "banana"),
        ({"metadata.rank": {"gte": "a"}}, "damson"),
        ({"metadata.rank": 10}, "cherry"),
        ({"metadata.rank": {"ne": 2}}, "banana cherry damson elder"),
        ({"metadata.rank": {"in": [2, "n/a", None]}}, "apple damson elder"),
        ({"metadata.rank": {"in": []}}, ""),
        ({"metadata.ripe": True}, "banana"),
        ({"metadata.tags": "red"}, "apple cherry"),
        ({"metadata.farm.county": "Kent"}, "apple damson"),
        ({"scope": None}, "cherry damson elder"),
        ({"scope": {"gt": "home"}}, "apple"),
        ({"not": {"scope": "work"}}, "banana cherry damson elder"),
        ({"not": {"metadata.rank": {"lt": 10}}}, "cherry damson elder"),
        ({"or": [{"conversation": "c1"}, {"source": "tool"}]}, "cherry damson"),
        ({"and": [{"origin": "stated"}, {"occurred_at": {"gte": "2026-01-01"}}]}, "banana"),
        ({"occurred_at": "2026-01-10"}, "banana"),
        ({"occurred_at": {"ne": "2026-01-10"}}, "apple cherry damson elder"),
        ({"occurred_at": {"gte": "2026-01-10", "lte": "2026-01-10"}}, "banana"),
        ({"or": [{"occurred_at": {"gt": "2026-01-10"}}, {"occurred_at": {"lt": "2025-06-01"}}]}, ""),
        ({"occurred_at": {"in": ["2026-01-10", "2025-06-01T00:00"]}}, "apple banana cherry damson elder"),
        ({"occurred_at": {"in": ["2026-01-10T00:00", "2026-01-09"]}}, ""),
        ({"kind": {"in": ["turn"]}, "status": "active", "layer": "episodic", "scope": "home"}, "banana"),
        ({"sensitivity": "health"}, ""),
    ],
)
def test_every_path_matches_the_same_memories(orchard, narrowing, expected):
    asked = {"filter": narrowing, "min_relevance": 0}
    would_go = orchard.post("/v1/delete", filter=narrowing, dry_run=True)["ids"]
    for texts in (
        orchard.found("orchard harvest", **asked),
        orchard.found("orchard harvest", force=True, **asked),
        [orchard.memory(memory_id)["text"] for memory_id in would_go],
    ):
        assert sorted(text.split()[-1] for text in texts) == expected.split()


@pytest.mark.parametrize(
    "narrowing",
    [
        {},
        {"user_id": "x"},
        {"scope": {"like": "w"}},
        {"and": []},
        {"not": {}},
        {"scope": {}},
        {"layer": "nope"},
        {"scope": ["a"]},
    ],
)
def test_a_bad_filter_is_422_and_deletes_nothing(orchard, narrowing):
    assert "filter" in orchard.refused("/v1/delete", filter=narrowing)["detail"]
    assert len(orchard.memories()) == len(NOTES)
