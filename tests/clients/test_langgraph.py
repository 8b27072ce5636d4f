import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import InvalidNamespaceError
from langgraph.store.memory import InMemoryStore

from tests.clients.sdk import sdk_of
from trodden_client import Conflict
from trodden_client.langgraph import TroddenStore
from trodden_client.values import read_value, write_value

HERE = ("memories", "noor")


@pytest.fixture
def store(agent):
    return TroddenStore(sdk_of(agent))


class State(TypedDict, total=False):
    user: str
    said: str
    recalled: list[str]


async def test_a_graph_remembers_across_runs_and_keeps_users_apart(backend, person, stranger):
    def recall(state: State, runtime: Runtime):
        found = runtime.store.search(("memories", state["user"]), query=state["said"], limit=1)
        return {"recalled": [item.value["text"] for item in found]}

    async def keep(state: State, runtime: Runtime):
        await runtime.store.aput(("memories", state["user"]), str(uuid.uuid4()), {"text": state["said"]})

    async def run(user, said):
        builder = StateGraph(State).add_sequence([recall, keep]).add_edge(START, "recall")
        graph = builder.compile(store=TroddenStore(sdk_of(backend), user_at=1))
        return (await graph.ainvoke({"user": user.handle, "said": said}))["recalled"]

    for said in ("The van is parked on Mill Lane.", "Figs ripen in August."):
        await run(person, said)
    assert await run(person, "Where did we leave the van?") == ["The van is parked on Mill Lane."]
    assert await run(stranger, "Where did we leave the van?") == []
    assert "Figs ripen" in person.found("When do figs ripen?")[0]
    with pytest.raises(InvalidNamespaceError):
        TroddenStore(sdk_of(backend), user_at=1).search(("memories",))


def test_it_answers_as_langgraphs_own_store_does(store):
    reference = InMemoryStore()
    puts = [
        (HERE, "a", {"n": 1, "tags": ["x", "y"], "inner": {"on": True, "odd key": None}}),
        (HERE, "b..c", {"n": 5, "text": 'line one\nline "two"', "id": "3f2b8c1e-9d4a-4c6b-8e21-7a5d0f9b1c34"}),
        ((*HERE, "work"), "a", {"n": 9}),
        (("memories", "nooria"), "a", {"n": 2}),
        (("settings",), "", {}),
        (HERE, "a", {"n": 2}),
        (HERE, "a", {"n": 1, "tags": ["x", "y"], "inner": {"on": True, "odd key": None}}),
        (HERE, "gone", {"n": 7}),
    ]
    for each in (store, reference):
        for put in puts:
            each.put(*put)
        each.delete(HERE, "gone")
        each.delete(HERE, "never there")

    def items(found):
        return sorted((item.namespace, item.key, repr(item.value)) for item in found if item)

    for namespace, key, _ in puts:
        assert items([store.get(namespace, key)]) == items([reference.get(namespace, key)])
    filters = [
        None,
        {"n": 5},
        {"n": {"$gt": 1, "$lte": 9}},
        {"n": {"$ne": 1}},
        {"inner": {"on": True}},
        {"tags": ["x"]},
    ]
    for prefix in (HERE, ("memories",), ("mem",)):
        for wanted in filters:
            assert items(store.search(prefix, filter=wanted)) == items(reference.search(prefix, filter=wanted))
    for options in (
        {},
        {"prefix": HERE},
        {"suffix": ("work",)},
        {"prefix": ("*", "noor")},
        {"max_depth": 1, "offset": 1},
    ):
        assert store.list_namespaces(**options) == reference.list_namespaces(**options)
    assert [item.key for item in store.search(HERE, limit=2, offset=1)] == ["a", "b..c"]


def test_a_query_respects_the_filter_and_what_is_not_indexed(store):
    store.put(HERE, "van", {"text": "The van is on Mill Lane.", "kept": True})
    store.put(HERE, "old", {"text": "The van was on Quay Street.", "kept": False})
    store.put(HERE, "quiet", {"text": "The van needs fuel.", "kept": True}, index=False)
    [found] = store.search(HERE, query="Where is the van?", filter={"kept": True})
    assert found.key == "van" and found.score > 0
    assert store.get(HERE, "quiet")


def test_an_item_keeps_its_creation_time_and_can_expire(store):
    store.put(HERE, "a", {"n": 1})
    first = store.get(HERE, "a")
    store.put(HERE, "a", {"n": 2}, ttl=60)
    second = store.get(HERE, "a")
    assert first.created_at == second.created_at < second.updated_at
    store.put(HERE, "a", {"n": 2}, ttl=0)
    assert store.get(HERE, "a") is None


def test_writers_at_once_leave_one_item(store, person):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: store.put(HERE, "a", {"n": n}), range(6)))
    assert len(person.memories()) == 1 and store.get(HERE, "a").value["n"] in range(6)


def test_a_withheld_or_secret_field_leaves_the_others_readable(store, person):
    value = {"name": "Noor", "note": "She is allergic to peanuts.", "password": "hunter2-Xy9!", "pets": ["cat"]}
    store.put(HERE, "profile", value)
    seen = store.get(HERE, "profile").value
    assert (seen["name"], seen["pets"]) == ("Noor", ["cat"]) and "peanuts" not in str(seen)
    with pytest.raises(Conflict):
        store.put(HERE, "profile", {**seen, "name": "Nour"})
    person.consent("health", "allow")
    assert store.get(HERE, "profile").value == {**value, "password": "[redacted]"}


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10)


@settings(derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.text(), VALUES, max_size=4))
def test_any_value_reads_back_from_its_lines(value):
    assert read_value(write_value(value)) == value
