"""`/mem0`, as the official `MemoryClient` sees it."""

import httpx
import pytest

from tests.clients.sdk import NO_CERTIFICATES
from tests.support.client import eventually
from trodden.domain.ids import user_id_of


@pytest.fixture
def connect(mem0):
    return lambda key: mem0.MemoryClient(key.key, host=f"{key.url}/mem0", client=httpx.Client(**NO_CERTIFICATES))


@pytest.fixture
def client(connect, backend):
    return connect(backend)


@pytest.fixture
def user(new_handle):
    return new_handle()


def texts(reply):
    return [result["memory"] for result in reply["results"]]


def note(client, text, **options):
    [result] = client.add(text, infer=False, **options)["results"]
    return result["id"]


def test_a_memory_is_added_found_updated_and_deleted_under_one_id(mem0, client, user, other_replica, backend, connect):
    messages = [{"role": "user", "content": "I live in York."}, {"role": "assistant", "content": "A fine city."}]
    added = client.add(messages, user_id=user, metadata={"topic": "home"})
    [first] = added["results"]
    assert (added["status"], first["event"]) == ("SUCCEEDED", "ADD") and "York" in first["memory"]
    [found] = client.search("Where do I live?", filters={"user_id": user})["results"]
    assert (found["id"], found["user_id"], found["metadata"]) == (first["id"], user, {"topic": "home"})
    assert 0 < found["score"] <= 1

    client = connect(backend.on(other_replica))
    assert client.update(first["id"], text="Lives in Leeds.")["id"] == first["id"]
    client.update(first["id"], text="Lives in Hull.", metadata={"topic": "move"})
    [listed] = client.get_all(filters={"user_id": user})["results"]
    assert listed == client.get(first["id"])
    assert (listed["id"], listed["memory"], listed["metadata"]) == (first["id"], "Lives in Hull.", {"topic": "move"})
    assert first["created_at"] == listed["created_at"] < listed["updated_at"]
    assert texts(client.search("Where do I live?", filters={"user_id": user})) == ["Lives in Hull."]
    assert [(entry["event"], entry["old_memory"], entry["new_memory"]) for entry in client.history(first["id"])] == [
        ("ADD", None, first["memory"]),
        ("UPDATE", first["memory"], "Lives in Leeds."),
        ("UPDATE", "Lives in Leeds.", "Lives in Hull."),
    ]

    client.delete(first["id"])
    assert client.search("Where do I live?", filters={"user_id": user})["results"] == []
    with pytest.raises(mem0.exceptions.MemoryNotFoundError):
        client.get(first["id"])


def test_a_change_supersedes_and_what_was_deleted_can_be_added_again(client, user):
    mine = {"filters": {"user_id": user}}
    client.add("I live in York.", **mine)
    [leeds] = client.add("I moved to Leeds.", **mine)["results"][:1]
    assert not any("York" in text for text in texts(client.get_all(**mine)) + texts(client.search("my city", **mine)))
    assert any("York" in text for text in texts(client.get_all(latest_only=False, **mine)))
    client.delete(leeds["id"], delete_linked=True)
    assert not any("York" in text for text in texts(client.get_all(latest_only=False, show_expired=True, **mine)))
    assert "York" in texts(client.add("I live in York.", **mine))[0]


def test_a_statement_that_gives_no_fact_is_a_memory_itself_and_small_talk_is_not(client, user):
    mine, words = {"filters": {"user_id": user}}, "我每周六去青岛钓鱼"
    [added] = client.add(words, **mine)["results"]
    for talk in ("ok, thanks", "Which trains run late on Sundays?"):
        assert client.add(talk, **mine)["results"] == []
    assert texts(client.get_all(**mine)) == texts(client.search("青岛", top_k=1, rerank=True, **mine)) == [words]
    client.update(added["id"], text="我每周日去青岛钓鱼")
    assert [(each["id"], each["memory"]) for each in client.get_all(**mine)["results"]] == [
        (added["id"], "我每周日去青岛钓鱼")
    ]
    client.delete(added["id"])
    assert not any("青岛" in text for text in texts(client.search("青岛", **mine)))


def test_filters_narrow_both_lists_and_searches(client, user):
    note(client, "Note on kayaks.", user_id=user, agent_id="travel", metadata={"rank": 2}, timestamp=1_700_000_000)
    note(client, "Note on trains.", user_id=user, agent_id="travel", run_id="r1", metadata={"rank": 10, "tag": "x"})
    note(client, "Note on bread.", user_id=user, app_id="kitchen", metadata={"rank": 9})
    cases = [
        ({"agent_id": "travel"}, "kayaks trains"),
        ({"agent_id": "travel", "run_id": "r1"}, "trains"),
        ({"run_id": "*"}, "trains"),
        ({"app_id": {"in": ["kitchen", "garden"]}}, "bread"),
        ({"agent_id": {"ne": "travel"}}, "bread"),
        ({"metadata": {"tag": "x"}}, "trains"),
        ({"metadata": {"rank": {"gte": 9}}}, "bread trains"),
        ({"metadata": {"rank": {"nin": [2, 9]}}}, "trains"),
        ({"OR": [{"run_id": "r1"}, {"app_id": "kitchen"}]}, "bread trains"),
        ({"OR": [{"user_id": user}, {"user_id": user, "run_id": "r1"}]}, "bread kayaks trains"),
        ({"NOT": [{"run_id": "r1"}, {"app_id": "kitchen"}]}, "kayaks"),
        ({"created_at": {"gte": "2023-11-01", "lt": "2023-12-01"}}, "kayaks"),
        ({"created_at": "2023-11-14"}, "kayaks"),
        ({"updated_at": {"gt": "2024-01-01"}}, "bread trains"),
    ]
    for condition, expected in cases:
        filters = {"AND": [{"user_id": user}, condition]}
        for reply in (client.get_all(filters=filters), client.search("note", filters=filters, threshold=0)):
            assert sorted(texts(reply)) == [f"Note on {word}." for word in expected.split()], condition
    assert texts(client.get_all(filters={"user_id": user}, end_date="2023-11-14")) == ["Note on kayaks."]


def test_the_same_words_stay_apart_for_each_agent_and_run(client, user):
    for ids in ({}, {"agent_id": "a"}, {"agent_id": "b"}, {"agent_id": "b", "run_id": "1"}):
        [result] = client.add("I like figs.", user_id=user, **ids)["results"]
        assert result.items() >= ids.items()
    client.delete_all(user_id=user, agent_id="b")
    assert [each["agent_id"] for each in client.get_all(filters={"user_id": user})["results"]] == ["a", None]


def test_pages_are_numbered_and_counted(client, user):
    client.add([{"role": "user", "content": f"Locker {n} is in use."} for n in range(5)], user_id=user, infer=False)
    pages = [client.get_all(filters={"user_id": user}, page=n, page_size=2, fields=["memory"]) for n in (1, 2, 3)]
    assert [result for page in pages for result in page["results"]] == [
        {"memory": f"Locker {n} is in use."} for n in range(4, -1, -1)
    ]
    assert [(page["count"], bool(page["previous"]), bool(page["next"])) for page in pages] == [
        (5, False, True),
        (5, True, True),
        (5, True, False),
    ]


def test_an_expiry_hides_a_memory_until_it_is_cleared(client, user):
    memory_id = note(client, "The ferry pass is valid.", user_id=user, expiration_date="2020-01-01")
    assert client.get_all(filters={"user_id": user})["count"] == 0
    [expired] = client.get_all(filters={"user_id": user}, show_expired=True)["results"]
    assert expired["expiration_date"] == "2020-01-01"
    client.update(memory_id, expiration_date=None)
    assert texts(client.search("ferry pass", filters={"user_id": user})) == ["The ferry pass is valid."]


def test_delete_all_reaches_only_what_it_names(mem0, client, user, new_handle):
    other = new_handle()
    for owner, run in ((user, "r1"), (user, "r2"), (other, "r1")):
        note(client, f"Said in {run}.", user_id=owner, run_id=run)
    for vague in ({}, {"filters": {}}, {"filters": {"metadata": {}}}, {"user_id": "*"}, {"user_id": [user, other]}):
        with pytest.raises(mem0.exceptions.ValidationError):
            client.delete_all(**vague)
    client.delete_all(filters={"user_id": user, "run_id": "r1"})
    assert texts(client.get_all(filters={"user_id": user})) == ["Said in r2."]
    client.delete_all(user_id=user)
    assert [client.get_all(filters={"user_id": owner})["count"] for owner in (user, other)] == [0, 1]


def test_what_is_not_supported_is_refused_by_name(mem0, client, user):
    memory_id, mine = note(client, "A note.", user_id=user), {"user_id": user}
    refusals = {
        "custom_instructions": lambda: client.add("Hello.", user_id=user, custom_instructions="Be brief."),
        "enable_graph": lambda: client.search("a", filters=mine, enable_graph=True),
        "categories": lambda: client.get_all(filters={**mine, "categories": {"in": ["food"]}}),
        "icontains": lambda: client.get_all(filters={**mine, "metadata": {"tag": {"icontains": "x"}}}),
        "exactly one": lambda: client.get_all(filters={"OR": [mine, {"agent_id": "a"}]}),
        "timestamp": lambda: client.update(memory_id, timestamp=5),
        "reserved": lambda: client.add("Hello.", user_id=user, metadata={"mem0": 1}),
        "top_k": lambda: client.search("a", filters=mine, top_k=0),
        "this part of Mem0": client.users,
    }
    for cause, call in refusals.items():
        with pytest.raises(mem0.exceptions.ValidationError, match=cause):
            call()
    assert texts(client.get_all(filters=mine)) == ["A note."]


def test_scopes_users_and_visibility_apply_as_everywhere(mem0, connect, client, person, agent, stranger):
    theirs = note(client, "The gate code is on the fridge.", user_id=stranger.handle)
    own = connect(agent)
    memory_id = note(own, "The van is on Mill Lane.", user_id=person.handle)
    assert person.memory(memory_id)["text"] == "The van is on Mill Lane."
    for call in (lambda: own.delete(memory_id), lambda: own.get(theirs), lambda: own.add("Hi.", user_id="other")):
        with pytest.raises(mem0.exceptions.AuthenticationError):
            call()
    with pytest.raises(mem0.exceptions.MemoryNotFoundError):
        own.get(theirs.partition(".")[0])

    assert "consent" in own.add("I'm allergic to peanuts.")["message"]
    assert "consent" in own.search("Am I allergic to peanuts?")["message"]
    person.post("/v1/revoke", ids=[memory_id])
    assert own.get_all()["results"] == own.search("peanuts van", threshold=0)["results"] == []
    with pytest.raises(mem0.exceptions.MemoryNotFoundError):
        connect(person).get(memory_id)
    agent.key = "wrong"
    with pytest.raises(ValueError, match="key is not known"):
        connect(agent)


async def test_the_async_client_works_too(mem0, backend, user):
    async with mem0.AsyncMemoryClient(backend.key, host=f"{backend.url}/mem0") as client:
        added = await client.add("I like figs.", user_id=user, async_mode=True)
        eventually(lambda: backend.get(f"/mem0/v1/event/{added['event_id']}/")["status"] == "SUCCEEDED")
        assert "figs" in texts(await client.search("What fruit do I like?", filters={"user_id": user}))[0]


def test_each_call_counts_once_against_the_user_it_names(replica, backend, user, monkeypatch):
    counted = []

    async def count(user_id):
        counted.append(user_id)

    monkeypatch.setattr(replica.service.rate_limit, "check", count)
    backend.post("/mem0/v3/memories/search/", query="figs", filters={"user_id": user})
    assert backend.http.post("/mem0/v3/memories/search/", content=b"[" * 100_000).status_code == 422
    assert backend.http.post("/mcp", json={}).is_error
    assert counted == [user_id_of(user), user_id_of("default"), user_id_of("default")]
