"""The second promise: what a release stored opens, whole, in this version."""

import asyncio
import base64
import dataclasses
import io
import re
import uuid

import pytest
from alembic import command
from sqlalchemy import text

from tests.compatibility import baselines
from tests.support.client import Client, new_person
from tests.support.replica import Replica, fetch
from tests.support.senders import Sender
from trodden.service.jobs import run_next_job
from trodden.store.database import Database
from trodden.store.migrate import alembic_config, migrate
from trodden.wiring import local_extractor
from trodden.worker.handlers import HANDLERS

# These follow the clock, or the cache that happens to hold a value.
_MOVING = {"age_s", "path_value", "fresh", "tier", "approval"}


async def _load(url, stored):
    database = Database(url)
    async with database.transaction() as connection:
        await connection.execute(text("CREATE EXTENSION vector"))
        await connection.run_sync(lambda sync: command.upgrade(alembic_config(sync), stored["revision"]))
    connection = await database.session()
    await connection.execute("SET session_replication_role = replica")  # so that the tables may come in any order
    for name, table in stored["tables"].items():
        await connection.copy_to_table(name, columns=table["columns"], source=io.BytesIO(table["rows"].encode()))
    await connection.close()
    await database.close()
    await migrate(url)


@pytest.fixture(scope="module", params=baselines.VERSIONS)
def stored(request):
    return baselines.read(request.param, "stored")


@pytest.fixture(scope="module")
def open_stored(stored, servers, tmp_path_factory):
    def opened(**options):
        name, folder = f"test_{uuid.uuid4().hex}", tmp_path_factory.mktemp("stored")
        asyncio.run(fetch(servers.database_url, f"CREATE DATABASE {name}"))
        own = dataclasses.replace(servers, database_url=servers.database_url.replace("/trodden?", f"/{name}?"))
        asyncio.run(_load(own.database_url, stored))
        for path, content in stored["files"].items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(base64.b64decode(content))
        return Replica(own, worker=False, data_dir=folder, secret_key=baselines.SECRET_KEY, **options)

    return opened


def losses(then, now, place=""):
    """Where a reply no longer says what it said. It may say more."""
    if isinstance(then, dict) and isinstance(now, dict):
        kept = (name for name in then if name not in _MOVING)
        return [lost for name in kept for lost in losses(then[name], now.get(name, "absent"), f"{place}.{name}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [lost for pair in zip(then, now, strict=True) for lost in losses(*pair, f"{place}[]")]
    if isinstance(then, str) and isinstance(now, str):
        then, now = (re.sub(r"^http://127.0.0.1:\d+/hooks/", "", url) for url in (then, now))
    lapsed = place.startswith("/v1/approvals") and now == "expired"
    return [] if then == now or lapsed else [f"{place}: {then!r:.80} is now {now!r:.80}"]


def changed_replies(person, replies):
    return [lost for path, reply in replies.items() for lost in losses(reply, person.http.get(path).json(), path)]


def drain(replica):
    """Only the stages: the stored pointers and subscriptions name servers that are long gone."""
    service = dataclasses.replace(replica.service, extractor=local_extractor(print))
    while replica.run(run_next_job(service, {kind: HANDLERS[kind] for kind in ("index", "extract")})):
        pass


def test_everything_reads_back_and_goes_on_working(stored, open_stored):
    with open_stored() as replica:
        person = Client(replica.url, stored["key"])
        assert changed_replies(person, stored["replies"]) == []
        for pointer, value in stored["values"].items():
            assert person.post("/v1/resolve", pointer=pointer, max_stale_s=-1)["value"] == value

        drain(replica)
        assert "bees" in person.get(f"/v1/writes/{stored['unread']}")["memories"][0]["text"]
        for question, answer in stored["answers"].items():
            assert answer in person.found(question) and answer in person.found(question, force=True)
        sender = Sender(person, "standard")
        sender.url, sender.secret = stored["hook"]["path"], stored["hook"]["secret"]
        assert sender.send({"text": "The gate is shut again."}) == "stored"

        # The comparison sees a loss.
        replica.sql("DELETE FROM sources")
        listing = {path: reply for path, reply in stored["replies"].items() if path.startswith("/v1/memories?")}
        claim = next(one for page in listing.values() for one in page["items"] if one["layer"] == "semantic")
        assert changed_replies(person, {f"/v1/memories/{claim['id']}": claim | {"sources": [{}]}})


def test_an_export_still_imports(stored, idle_replica):
    person = new_person(idle_replica.url)
    assert person.call("POST", "/v1/import", content=stored["export"])["added"] == len(stored["exported"])
    assert losses(stored["exported"], person.memories(status="all")) == []
