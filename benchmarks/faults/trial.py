"""One run: load, faults, quiet, and then the audit."""

import asyncio
import json
import random
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import asyncpg
import httpx

from benchmarks.deployment import ADMIN_KEY
from benchmarks.faults.calls import Caller
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.faults import Faults
from benchmarks.faults.ledger import Ledger
from benchmarks.faults.load import Writer, ask, read
from benchmarks.faults.servers import PATIENCE_S

_WRITERS_A_USER = 2
_CALLS_BETWEEN_FAULTS = 20
_WORDS_A_QUESTION = 10
# A job that is scheduled for later, such as the daily tidying, is not unfinished.
_LEFT = """
SELECT stage AS kind FROM work
UNION ALL SELECT kind FROM jobs WHERE lease IS NOT NULL OR failures > 0 OR due_at <= now() OR kind = 'purge'
"""


@dataclass(frozen=True, slots=True)
class Account:
    user: str
    person: Caller
    agent: Caller


@dataclass(frozen=True, slots=True)
class Trial:
    cluster: Cluster
    ledger: Ledger
    accounts: list[Account]
    seed: int

    async def suffer(self, count: int, tell: Callable[[str], None] = print, length: float = 1) -> None:
        """Run the load through `count` faults."""
        stop, dice = asyncio.Event(), random.Random(self.seed)
        faults = Faults(self.cluster, dice, length)
        async with asyncio.TaskGroup() as group:
            for account in self.accounts:
                group.create_task(read(account.user, account.agent, stop))
                for number in range(_WRITERS_A_USER):
                    person = replace(account.person, dice=random.Random(f"{self.seed} {account.user} {number}"))
                    group.create_task(Writer(account.user, person, f"chat-{number}").run(stop))
            await self._let_calls_through()
            await asyncio.to_thread(faults.save_redis)
            for number, kind in enumerate(faults.plan(count), 1):
                await asyncio.sleep(length * dice.uniform(0, 0.5))
                tell(f"{number:4} {kind}")
                await asyncio.to_thread(faults.kinds[kind])
                self.ledger.counts[kind] += 1
                await self._let_calls_through()
            stop.set()

    async def wait_for_jobs(self, patience_s: float = PATIENCE_S) -> None:
        deadline = time.monotonic() + patience_s
        connection = await asyncpg.connect(self.cluster.postgres.url)
        while (left := await connection.fetch(_LEFT)) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await connection.close()
        for row in left:
            self.ledger.breach("unfinished", row["kind"])

    async def audit(self) -> None:
        """Compare all that is stored with the ledger, and ask each replica about every memory."""
        for member in self.cluster.members:
            await asyncio.to_thread(member.wait_until_ready)
        await asyncio.gather(*map(self._audit, self.accounts))

    def read_logs(self) -> None:
        for member in self.cluster.members:
            for _ in range(member.crashes):
                self.ledger.breach("crash", f"{member.log.stem} ended by itself")
            log = member.log.read_text()
            for traceback in re.findall(r"^Traceback .*\n(?: .*\n)*.*", log, re.MULTILINE):
                self.ledger.breach("crash", "\n".join(traceback.splitlines()[-12:]))
            for line in re.findall(r"^\{.*\}$", log, re.MULTILINE):
                if (logged := json.loads(line))["level"] == "error" and logged.get("error") != "Unavailable":
                    self.ledger.breach("crash", line)

    async def _let_calls_through(self) -> None:
        """So that each fault meets a service at work."""
        goal = self.ledger.counts["calls answered"] + _CALLS_BETWEEN_FAULTS
        while self.ledger.counts["calls answered"] < goal:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def _audit(self, account: Account) -> None:
        memories: list[dict[str, Any]] = []
        cursor: str | None = ""
        while cursor is not None:
            path = "/v1/memories?status=all&limit=1000" + (f"&cursor={cursor}" if cursor else "")
            page = (await account.person.call("GET", path)).body
            memories, cursor = memories + page["items"], page["next_cursor"]
        self.ledger.check_stored(account.user, memories)
        items = [item for item in self.ledger.items.values() if item.user == account.user]
        bulk = {item.write for item in items if item.kind == "bulk"}
        small = [item for item in items if item.write not in bulk]
        questions = [[item for item in items if item.write == write] for write in bulk]
        questions += [small[start : start + _WORDS_A_QUESTION] for start in range(0, len(small), _WORDS_A_QUESTION)]
        for url, about in product(self.cluster.urls, questions):
            await ask(account.user, replace(account.agent, urls=[url]), about, narrowed=True)


@asynccontextmanager
async def open_trial(cluster: Cluster, users: int, seed: int) -> AsyncIterator[Trial]:
    ledger, accounts = Ledger(), []
    async with httpx.AsyncClient(timeout=120, trust_env=False) as http:
        admin = Caller(http, cluster.urls, ADMIN_KEY, ledger, random.Random(seed))
        for user in (f"user-{number}" for number in range(users)):
            person = replace(admin, key=(await admin.call("POST", "/v1/users", {"id": user})).body["key"])
            key = (await person.call("POST", "/v1/keys", {"label": "agent", "scopes": ["read", "write"]})).body["key"]
            accounts.append(Account(user, person, replace(admin, key=key, dice=random.Random(f"{seed} {user}"))))
        yield Trial(cluster, ledger, accounts, seed)
