"""`python -m tests.compatibility.renew` writes this version's baselines. Never run it on a version that is released."""

import asyncio
import base64
import io
import sys
import tempfile
from pathlib import Path

import asyncpg

sys.path.append(str(Path(__file__).parents[2] / "app/client"))

from tests.compatibility import baselines
from tests.compatibility.surface import surface
from tests.govern.planting import plant
from tests.support.client import Client, eventually
from tests.support.replica import ADMIN_KEY, Replica
from tests.support.senders import Sender
from tests.support.site import Site
from trodden import __version__
from trodden.api.app import create_app
from trodden.embedded.servers import open_servers
from trodden.settings import Settings
from trodden.store.migrate import migrate

QUESTIONS = ("Where do I live?", "Who is my sister?", "Where do I work?")
UNREAD = "I keep bees on the roof."
_NOT_STORED = ("/healthz", "/readyz", "/metrics", "/v1/resolvers", "/v1/export")
_IDS = {
    "/v1/memories/{id}": "SELECT id FROM memories",
    "/v1/episodes/{id}": "SELECT id FROM memories WHERE layer = 'episodic'",
    **{f"/v1/{name}/{{id}}": f"SELECT id FROM {name}" for name in ("writes", "recalls", "hooks", "pointers")},
    "/v1/subscriptions/{id}": "SELECT id FROM subscriptions",
}


def main():
    document = create_app(None).openapi()
    with tempfile.TemporaryDirectory(prefix="trodden-") as folder:
        settings = Settings(data_dir=Path(folder), database_url=None, redis_url=None)
        with open_servers(settings, exclusive=True, progress=print) as servers:
            asyncio.run(migrate(servers.database_url))
            stored = _stored(servers, Path(folder), document)
    for name, value in (("openapi", document), ("surface", surface()), ("stored", stored)):
        baselines.write(__version__, name, value)
    print(f"Wrote {baselines.FOLDER / __version__}")


def _stored(servers, folder, document):
    options = {"data_dir": folder, "secret_key": baselines.SECRET_KEY, "fetch_allow": "127.0.0.1"}
    with Replica(servers, **options) as replica:
        made = Client(replica.url, ADMIN_KEY).post("/v1/users", id="noor", name="Noor", timezone="Europe/Lisbon")
        person = Client(replica.url, made["key"])
        sender = _live(person)
    with Replica(servers, worker=False, **options) as replica:
        person = person.on(replica)
        export, exported = person.http.get("/v1/export").text, person.memories(status="all")
        answers = {question: person.found(question, learn=False)[0] for question in QUESTIONS}
        values = {
            one["id"]: person.post("/v1/resolve", pointer=one["id"], max_stale_s=-1, learn=False)["value"]
            for one in person.get("/v1/pointers")["items"]
            if one["resolver"] != "recall" and one["tier"] in ("L1", "L2", "L3") and not one["inputs"]
        }
        unread = person.remember(UNREAD, wait=False)["id"]
        replies = {path: person.call("GET", path) for path in _paths(document, replica, person)}
    tables = asyncio.run(_dump(servers.database_url))
    if empty := [name for name, table in tables.items() if not table["rows"]]:
        raise SystemExit(f"Nothing was stored in {', '.join(empty)}. Use that feature in `_live`.")
    files = sorted(path for path in (folder / "objects").rglob("*") if path.is_file())
    return {
        "revision": tables.pop("alembic_version")["rows"].strip(),
        "tables": tables,
        "files": {str(path.relative_to(folder)): base64.b64encode(path.read_bytes()).decode() for path in files},
        "key": person.key,
        "hook": {"path": sender.url[sender.url.index("/hooks/") :], "secret": sender.secret},
        "replies": replies,
        "answers": answers,
        "values": values,
        "unread": unread,
        "export": export,
        "exported": exported,
    }


def _live(person):
    """Invented content, through every feature that stores any."""
    plant(person, "Quillon")
    person.consent("finance", "deny")
    person.post("/v1/revoke", ids=[person.fact("The spare key is under the mat.")["id"]], reason="Moved")
    person.post("/v1/delete", ids=[person.fact("The alarm is set at ten.")["id"]])
    person.remember("I play squash on Tuesdays.")
    person.remember("Please forget that I play squash.")
    with Site() as site:
        person.call("PUT", "/v1/credentials/diary", json={"host": f"127.0.0.1:{site.port}", "value": "Bearer invented"})
        recipe = {"resolver": "http", "args": {"url": site.url, "method": "POST"}, "description": "Order more tea"}
        person.post(
            "/v1/approvals", pointer=person.remember(pointer=recipe)["memories"][0]["id"], idempotency_key="tea"
        )
    person.settle()
    eventually(lambda: person.get("/v1/forget-requests")["items"])
    return Sender(person, "standard")


def _paths(document, replica, person):
    """Every GET route that the person may call, with every id that it takes."""
    for path, methods in document["paths"].items():
        if "get" not in methods or path in _NOT_STORED or {"key": ["admin"]} in methods["get"].get("security", ()):
            continue
        if path == "/v1/entities/{id}":
            yield from (path.format(**entity) for entity in person.get("/v1/entities")["items"])
        elif "{id}" in path:
            yield from (path.format(id=row[0]) for row in replica.sql(_IDS[path[: path.index("}") + 1]]))
        else:
            yield f"{path}?status=all&limit=1000" if path == "/v1/memories" else path


async def _dump(url):
    connection, tables = await asyncpg.connect(url), {}
    try:
        for name, columns in await connection.fetch(
            "SELECT table_name, array_agg(column_name::text ORDER BY ordinal_position) FROM information_schema.columns "
            "WHERE table_schema = 'public' GROUP BY 1 ORDER BY 1"
        ):
            await connection.copy_from_table(name, columns=columns, output=(rows := io.BytesIO()))
            tables[name] = {"columns": columns, "rows": rows.getvalue().decode()}
    finally:
        await connection.close()
    return tables


if __name__ == "__main__":
    main()
