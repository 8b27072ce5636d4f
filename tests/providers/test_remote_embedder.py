"""An OpenAI-compatible embedding endpoint, by itself and under a replica."""

import asyncio
import json

import numpy as np
import pytest

from tests.start.harness import free_port
from tests.support.client import eventually, new_person
from tests.support.embedding_server import EmbeddingServer
from tests.support.language_server import Raw
from tests.support.memories import embedder, turn
from tests.support.replica import Replica, fetch
from trodden.domain.errors import EmbeddingFailed, StartupError
from trodden.embedded.folders import cache_dir
from trodden.providers import remote_embedder
from trodden.providers.embedder import unit
from trodden.providers.embedders import open_embedder
from trodden.retrieve.analysis import analyse
from trodden.service.reembedding import begin_reembedding, finish_reembedding
from trodden.settings import Settings
from trodden.store.database import Database

KAYAK, BOAT = "The kayak is in the shed. Its paddle hangs above it.", "Where do I keep my boat?"
TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(remote_embedder, "FIRST_PAUSE_S", 0)
    monkeypatch.setattr(remote_embedder, "LONGEST_PAUSE_S", 0.05)
    with EmbeddingServer() as running:
        yield running


def opened(server, **options):
    return open_embedder(Settings(**server.options | options), cache_dir(), print)


@pytest.mark.parametrize(("asked", "dimension"), [(None, 1536), (3072, 3072), (385, 386)])
def test_vectors_keep_their_order_and_the_parts_add_up_to_the_whole(server, asked, dimension):
    remote, texts = opened(server, embedding_dimensions=asked), [KAYAK, BOAT, "Glaciers move.", KAYAK]
    ours, theirs = embedder().embed_texts(texts), remote.embed_texts(texts)
    assert theirs.shape == (4, dimension) and theirs @ theirs.T == pytest.approx(ours @ ours.T, abs=1e-4)
    embedding = remote.embed_parts(BOAT.split(), 96, query=True)
    assert unit(embedding.parts.sum(axis=0)) @ embedding.whole == pytest.approx(1, abs=1e-4)
    assert np.argmax(unit(embedding.parts) @ theirs[0]) == 5  # the boat
    assert remote.knows("boat") and not remote.knows("baot")


def test_memories_go_in_batches_and_no_text_is_empty_or_long(server):
    remote = opened(server)
    server.batches.clear()
    assert len(analyse([turn(f"Locker {number}.") for number in range(100)], remote)) == 100
    assert [len(batch) for batch in server.batches] == [96, 4]
    remote.embed_texts(["", " ", "half an emoji \ud83d", "長" * 100_000])
    assert max(len(text.encode()) for text in server.batches[-1]) < 1100


@pytest.mark.parametrize(
    "reply",
    [
        Raw(500),
        Raw(429, {"Retry-After": 0}),
        Raw(200, body="<html>"),
        Raw(200, body='{"data": []}'),
        Raw(200, body=json.dumps({"data": [{"embedding": [0] * 1536}]})),
    ],
)
def test_a_bad_reply_is_tried_again_and_then_fails_without_the_text(server, reply):
    remote = opened(server)
    server.script.extend([reply] * 2)
    assert remote.embed_texts([KAYAK]).any()
    server.default = reply
    with pytest.raises(EmbeddingFailed, match=r"^The embedding endpoint") as failure:
        remote.embed_texts([KAYAK])
    assert failure.value.retry_after_s and "kayak" not in str(failure.value)


def test_an_endpoint_that_asks_for_a_long_rest_is_left_alone(server):
    remote = opened(server)
    server.script.append(Raw(429, {"Retry-After": 600}))
    server.batches.clear()
    for _ in range(2):
        with pytest.raises(EmbeddingFailed, match="429") as failure:
            remote.embed_query(BOAT)
    assert len(server.batches) == 1 and failure.value.retry_after_s > 60


def test_an_endpoint_that_changes_its_model_is_refused(server):
    remote, server.dimensions = opened(server), 768
    with pytest.raises(EmbeddingFailed, match="now gives 768 dimensions"):
        remote.embed_query(BOAT)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"embedding_api_key": "wrong"}, "401. Check TRODDEN_EMBEDDING_API_KEY"),
        ({"embedding_model": "wrong"}, "404. Check TRODDEN_EMBEDDING_MODEL"),
        ({"embedding_base_url": f"http://127.0.0.1:{free_port()}"}, "could not be reached"),
        ({"embedding_base_url": "localhost:11434"}, "not an HTTP address"),
        ({"embedding_base_url": None}, "Set its _BASE_URL"),
    ],
)
def test_a_wrong_setting_stops_the_start_by_name(server, options, named):
    with pytest.raises(StartupError, match=named):
        opened(server, **options)


async def changed_to(servers, name):
    database = Database(servers.database_url)
    await begin_reembedding(database, name)
    await database.close()


def test_from_the_local_model_to_an_endpoint_through_an_outage_and_back(server, new_database, data_dir):
    servers, server.dimensions = new_database(), 3072
    with Replica(servers, worker=False, data_dir=data_dir) as replica:
        person = new_person(replica.url)
        for text in (KAYAK, "Sourdough needs a long cold proof."):
            person.turn(text, wait=False)
        replica.work()

    asyncio.run(changed_to(servers, opened(server).name))
    with Replica(servers, worker=False, data_dir=data_dir, **server.options) as replica:
        person, server.default = person.on(replica), Raw(503)
        with pytest.raises(StartupError, match=r"2 memories could not be embedded.+503"):
            replica.run(finish_reembedding(replica.service, print))
        assert "HTTP 503" in person.get("/v1/status")["error"]
        reply = person.http.post("/v1/resolve", json={"query": BOAT})
        assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1") and "embedding endpoint" in reply.text
        person.turn("The tent is in the loft.", wait=False)

        held = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'"
        server.default, open_during_calls = None, []
        server.meanwhile = lambda: open_during_calls.append(len(asyncio.run(fetch(servers.database_url, held))))
        eventually(lambda: replica.work() or not replica.sql("SELECT FROM work"))
        for force in (False, True):
            assert person.found(BOAT, force=force, learn=False)[0] == KAYAK
        person.resolve(f"Is my token {TOKEN} still good?", learn=False)
        assert "token" in server.batches[-1] and TOKEN not in str(server.batches)
        assert len(open_during_calls) >= 4 and not any(open_during_calls)

    with pytest.raises(StartupError, match=r"made by stand-in \(remote, 3072 dimensions\)"):
        Replica(servers, worker=False, data_dir=data_dir).__enter__()
    asyncio.run(changed_to(servers, embedder().name))
    with Replica(servers, worker=False, data_dir=data_dir) as replica:
        replica.run(finish_reembedding(replica.service, print))
        assert person.on(replica).found("Where is the tent?")[0] == "The tent is in the loft."
