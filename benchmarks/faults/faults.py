"""The faults. Each does its harm, waits, and undoes it. It blocks, so it runs in a thread beside the load."""

import asyncio
import random
import signal
import time
from collections.abc import Callable
from functools import partial

import asyncpg
from redis import Redis

from benchmarks.faults.cluster import Cluster, Member
from benchmarks.faults.provider import FAILURES
from benchmarks.faults.servers import Unwatched

_DUMP, _OLD_DUMP = "dump.rdb", "old.rdb"


class Faults:
    def __init__(self, cluster: Cluster, dice: random.Random, length: float) -> None:
        """`length` scales how long each lasts."""
        self._cluster, self._dice, self._length = cluster, dice, length
        self.kinds: dict[str, Callable[[], None]] = {
            "kill an API replica": partial(self._kill_member, cluster.replicas),
            "kill a worker": partial(self._kill_member, cluster.workers),
            "kill Postgres": partial(self._kill, cluster.postgres),
            "freeze Postgres": partial(self._freeze, cluster.postgres, 5),
            "cut database connections": lambda: asyncio.run(self._cut()),
            "kill Redis": partial(self._kill, cluster.redis),
            "freeze Redis": partial(self._freeze, cluster.redis, 2),
            "flush Redis": self._flush,
            "bring Redis back with old data": self._bring_back,
            "fail the model provider": self._fail_provider,
        }

    def plan(self, count: int) -> list[str]:
        """Every kind once in each round, in a new order."""
        rounds = range(-(-count // len(self.kinds)))
        return [kind for _ in rounds for kind in self._dice.sample(list(self.kinds), len(self.kinds))][:count]

    def save_redis(self) -> None:
        folder = self._cluster.redis.server.folder
        with Redis.from_url(self._cluster.redis.url) as redis:
            redis.save()
        (folder / _DUMP).replace(folder / _OLD_DUMP)

    def _wait(self, longest_s: float) -> None:
        time.sleep(self._length * self._dice.uniform(0.2, longest_s))

    def _kill_member(self, members: list[Member]) -> None:
        """It is started again while the next faults come, so both may be down at once."""
        members = self._dice.sample(members, len(members))
        victim = next((member for member in members if member.ready), members[0])
        victim.wait_until_ready()
        victim.send(signal.SIGKILL)

    def _kill(self, server: Unwatched) -> None:
        server.kill()
        self._wait(1)
        server.start()

    def _freeze(self, server: Unwatched, longest_s: float) -> None:
        server.freeze()
        self._wait(longest_s)
        server.thaw()

    async def _cut(self) -> None:
        connection = await asyncpg.connect(self._cluster.postgres.url)
        for _ in range(3):
            await connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'trodden'"
            )
            await asyncio.sleep(self._dice.uniform(0, 0.3))
        await connection.close()

    def _flush(self) -> None:
        with Redis.from_url(self._cluster.redis.url) as redis:
            redis.flushall()

    def _bring_back(self) -> None:
        """With what it held when this last happened."""
        redis, folder = self._cluster.redis, self._cluster.redis.server.folder
        old = (folder / _OLD_DUMP).replace(folder / "older.rdb")
        self.save_redis()
        redis.kill()
        old.replace(folder / _DUMP)
        redis.start()
        with Redis.from_url(redis.url) as client:
            while client.info("persistence")["loading"]:
                time.sleep(0.02)
        (folder / _DUMP).unlink()

    def _fail_provider(self) -> None:
        self._cluster.provider.fail(self._dice.choice(FAILURES))
        self._wait(4)
        self._cluster.provider.mend()
