"""A few users ingested for real, and databases of many copies of them. All are kept, and found again, by name."""

import asyncio
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import asyncpg

from benchmarks.copies import populate
from benchmarks.deployment import Client, Deployment, deployed
from benchmarks.sets import Case
from trodden.embedded.servers import Servers, open_servers
from trodden.settings import Settings
from trodden.store.migrate import migrate

ORIGINALS = "originals"
_TURNS_A_WRITE = 20


@dataclass(frozen=True, slots=True)
class Ingested:
    turns: int
    memories: int
    text_bytes: int
    stored_bytes: int
    cpu_s: float


def handle(number: int) -> str:
    return f"user-{number}"


@dataclass(frozen=True, slots=True)
class Stores:
    data_dir: Path
    servers: Servers
    cases: Sequence[Case]
    """User `n` holds case `n % len(cases)`."""

    def url(self, database: str) -> str:
        return self.servers.database_url.replace("/trodden?", f"/{database}?")

    def value(self, database: str, statement: str) -> Any:
        return asyncio.run(_value(self.url(database), statement))

    def deployed(self, database: str, *arguments: str, **settings: str) -> AbstractContextManager[Deployment]:
        urls = {"TRODDEN_DATABASE_URL": self.url(database), "TRODDEN_REDIS_URL": self.servers.redis_url}
        return deployed(self.data_dir, *arguments, **urls, **settings)

    def originals(self, memories: int) -> Ingested:
        note = self.data_dir / f"{ORIGINALS}-{memories}.json"
        if not note.exists():
            for other in self.data_dir.glob(f"{ORIGINALS}-*.json"):
                raise SystemExit(f"{other} is of another size. Give another --data-dir.")
            note.write_text(json.dumps(asdict(self._ingest(memories))))
        return Ingested(**json.loads(note.read_text()))

    def of(self, users: int) -> str:
        """The name of a database of so many users."""
        name, known = f"users_{users}", len(self.cases)
        if not self.value("trodden", f"SELECT true FROM pg_database WHERE datname = '{name}'"):
            began = time.perf_counter()
            self.fresh("draft", ORIGINALS)
            asyncio.run(populate(self.url("draft"), {handle(n): handle(n % known) for n in range(known, users)}))
            self.value("trodden", f"ALTER DATABASE draft RENAME TO {name}")
            self.value("trodden", "CHECKPOINT")  # now, and not in the middle of a measurement
            print(f"Copied to {users:,} users in {time.perf_counter() - began:.0f} s", flush=True)
        return name

    def fresh(self, name: str, template: str = "template1") -> str:
        self.value("trodden", f"DROP DATABASE IF EXISTS {name}")
        self.value("trodden", f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def _ingest(self, memories: int) -> Ingested:
        asyncio.run(migrate(self.url(self.fresh(ORIGINALS))))
        empty, turns, text_bytes, held = self._bytes(), 0, 0, 0
        with self.deployed(ORIGINALS) as deployment:
            cpu = deployment.cpu_s()
            for number, case in enumerate(self.cases):
                client, sent, size = Client(deployment, handle(number)), 0, 0
                client.allow_everything()
                while size < memories and sent < len(case.turns):
                    more = case.turns[sent : sent + max(_TURNS_A_WRITE, (memories - size) // 3)]
                    client.remember(more)
                    client.wait_until_done()
                    sent, size = sent + len(more), sum(client.call("GET", "/v1/status")["counts_by_status"].values())
                turns, held = turns + sent, held + size
                text_bytes += sum(len(turn.text.encode()) for turn in case.turns[:sent])
            cpu = deployment.cpu_s() - cpu
        self.value(ORIGINALS, "DELETE FROM jobs")  # later consolidation would change the store under a measurement
        self.value(ORIGINALS, "VACUUM ANALYZE")
        return Ingested(turns, held, text_bytes, self._bytes() - empty, cpu)

    def _bytes(self) -> int:
        return int(self.value(ORIGINALS, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"))


@contextmanager
def open_stores(data_dir: Path, cases: Sequence[Case]) -> Iterator[Stores]:
    settings = Settings(data_dir=data_dir, database_url=None, redis_url=None)
    with open_servers(settings, exclusive=True, progress=print) as servers:
        yield Stores(data_dir, servers, cases)


async def _value(url: str, statement: str) -> Any:
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(statement)
    finally:
        await connection.close()
