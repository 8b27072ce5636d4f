"""After a delete the word is nowhere; after a revoke no route shows it. `planting.py` says how a feature joins."""

import asyncio
import json
from itertools import groupby

import asyncpg
import pytest
import redis

from tests.api.test_document import KEYED, example_of
from tests.govern.planting import SURVIVORS, plant
from tests.support.client import Client, eventually, new_person
from tests.support.replica import ADMIN_KEY
from trodden.domain.ids import user_id_of
from trodden.retrieve.words import terms_of
from trodden.store.entries import salted

COLUMNS = """
    SELECT table_name, column_name, data_type FROM information_schema.columns
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
"""
QUESTIONS = ("Who is my sister?", "Where do I work?", "Where did I live?", "my dentist", "kayak", "the ferry")


def on_database(cluster, read):
    async def run():
        connection = await asyncpg.connect(cluster.database_url)
        try:
            return await read(connection, await connection.fetch(COLUMNS))
        finally:
            await connection.close()

    return asyncio.run(run())


def whereabouts(cluster, plot):
    """Each column, Redis key and file that holds the word, or the hash by which it is searched."""
    word = plot.word.lower()
    [term] = terms_of(word)
    marks = [word, str(term), str(*salted(user_id_of(plot.person.handle), [term]))]

    async def columns(connection, catalogue):
        found = set()
        for table, column, kind in catalogue:
            text = f"""encode("{column}", 'escape')""" if kind == "bytea" else f'"{column}"::text'
            if await connection.fetchval(
                f'SELECT 1 FROM "{table}" WHERE {text} ILIKE ANY($1)', [f"%{m}%" for m in marks]
            ):
                found.add(f"{table}.{column}")
        return found

    places = {str(path): str(path).encode() + path.read_bytes() for path in cluster.folder.rglob("*") if path.is_file()}
    assert sum(name.endswith(".log") for name in places) == 3
    with redis.Redis.from_url(cluster.redis_url) as cache:
        readers = {
            b"string": cache.get,
            b"hash": cache.hgetall,
            b"set": cache.smembers,
            b"list": lambda key: cache.lrange(key, 0, -1),
            b"zset": lambda key: cache.zrange(key, 0, -1),
            b"none": lambda key: None,
        }
        places |= {f"redis {key}": key + repr(readers[cache.type(key)](key)).encode() for key in cache.scan_iter()}
    return on_database(cluster, columns) | {name for name, held in places.items() if word.encode() in held.lower()}


def tables_with_rows(cluster, person):
    async def tables(connection, catalogue):
        owned = [table for table, column, _ in catalogue if column == "user_id"]
        user_id = user_id_of(person.handle)
        return {one for one in owned if await connection.fetchval(f'SELECT 1 FROM "{one}" WHERE user_id = $1', user_id)}

    return on_database(cluster, tables)


def answers(client, word):
    """Every way of asking. They leave no footprint, which would itself hold the word."""
    ways = ({}, {"history": True}, {"force": True}, {"as_of": "2021-06-01"}, {"min_relevance": 0, "limit": 200})
    asked = [client.resolve(query, learn=False, **way) for query in (word, *QUESTIONS) for way in ways]
    return [*asked, client.resolve(word, learn=False, effort="deep")]


def test_after_a_delete_the_word_is_nowhere(cluster):
    plot = plant(new_person(cluster.urls[0]), "Zyxquorv")
    elsewhere = Client(cluster.urls[1], plot.agent.key)
    assert plot.word in elsewhere.resolve(plot.word)["context"]
    eventually(lambda: elsewhere.get("/v1/recalls/latest")["query"] == plot.word)
    assert {"memories.text", "mentions.name", "entries.terms", "recalls.query", "events.reason"} <= whereabouts(
        cluster, plot
    )

    receipt = plot.person.post("/v1/delete", ids=plot.roots)

    assert whereabouts(cluster, plot) == set()
    assert plot.word not in json.dumps([receipt, answers(plot.agent, plot.word), answers(elsewhere, plot.word)])
    plot.person.post("/v1/consolidate")
    plot.person.settle()
    assert whereabouts(cluster, plot) == set()
    assert all(any(word in text for text in elsewhere.found(word)) for word in SURVIVORS)


def test_deleting_everything_leaves_no_content_and_removing_the_user_no_row(cluster):
    plot = plant(new_person(cluster.urls[0]), "Vorqlizx")
    plot.person.post("/v1/delete", everything=True)
    assert whereabouts(cluster, plot) == set()
    assert not {"hook_deliveries", "hook_items"} & tables_with_rows(cluster, plot.person)
    for kept_like_keys in ("hooks", "subscriptions"):
        plot.person.call("DELETE", f"/v1/{kept_like_keys}/latest")
    eventually(lambda: tables_with_rows(cluster, plot.person) == {"users", "keys"})
    Client(cluster.urls[1], ADMIN_KEY).call("DELETE", f"/v1/users/{plot.person.handle}")
    assert tables_with_rows(cluster, plot.person) == set()


def requests_for(name, plot):
    """The route's example, and the same with each planted id of a kind that the route takes."""
    example = json.dumps(example_of(name))
    yield json.loads(example)
    if "latest" in example:
        for kind, ids in groupby(sorted(plot.ids), lambda an_id: an_id.partition("_")[0]):
            requests = [json.loads(example.replace("latest", an_id)) for an_id in ids]
            if not name.startswith("GET"):
                # A body's ids are those of memories or recalls. One of each other kind shows that it is refused.
                yield from requests if kind in ("mem", "rec") else requests[:1]
            elif any(plot.person.http.request(**one).is_success for one in requests[:2]):
                yield from requests


@pytest.fixture(scope="module")
def exported(cluster):
    """A plot for one test to use up, and its export as it was planted."""
    plot = plant(new_person(cluster.urls[0]), "Quvzorlix")
    return plot, plot.person.http.get("/v1/export").content


def test_after_a_revoke_no_route_shows_the_word(cluster, exported):
    plot, _ = exported
    elsewhere = Client(cluster.urls[1], plot.agent.key)
    assert plot.word in json.dumps(answers(elsewhere, plot.word))
    before = plot.agent.memories(status="all")

    plot.person.post("/v1/revoke", ids=plot.roots, reason=f"no more {plot.word}")
    plot.person.consent("health", "allow")
    plot.person.consent("health", "ask")
    assert not any(answer["withheld"] for answer in answers(elsewhere, plot.word))
    plot.person.post("/v1/restore", ids=plot.roots)
    assert plot.agent.memories(status="all") == before

    plot.person.post("/v1/revoke", ids=plot.roots, reason=f"no more {plot.word}")
    plot.person.consent("health", "allow")
    assert plot.word not in json.dumps([answers(elsewhere, plot.word), answers(plot.person, plot.word)])
    assert elsewhere.memories(status="all", q=plot.word) == []
    assert plot.word not in json.dumps(elsewhere.memories(status="all"))
    # Reading comes first: the other routes change what there is to read.
    for name in sorted(KEYED, key=lambda name: not name.startswith("GET")):
        for request in requests_for(name, plot):
            reply = elsewhere.http.request(**request)
            assert reply.status_code < 500 and plot.word.lower() not in reply.text.lower(), (name, reply.text)
            if reply.status_code == 403:
                break
    assert plot.word in plot.person.http.get("/v1/export").text


def test_a_revoke_leaves_the_same_answers_as_a_delete(cluster, exported):
    """So what is hidden moves no score either."""
    plot, export = exported
    seen = []
    for verb in ("revoke", "delete"):
        twin = new_person(cluster.urls[1])
        twin.call("POST", "/v1/import", content=export)
        twin.post(f"/v1/{verb}", ids=plot.roots)
        twin.settle()
        asked = [twin.resolve(query, learn=False, now="2030-01-01") for query in (plot.word, *QUESTIONS, *SURVIVORS)]
        seen.append([{hit["text"]: round(hit["relevance"], 1) for hit in one["results"]} for one in asked])
    assert seen[0] == seen[1] and any(seen[0])
