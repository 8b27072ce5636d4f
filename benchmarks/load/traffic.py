"""Questions from users chosen uniformly, over any number of connections."""

import http.client
import itertools
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from benchmarks.deployment import Client, Deployment
from benchmarks.load.stores import handle
from benchmarks.sets import Case


class Questions:
    """Each user's own, in turn and from a place that differs by run, so that no cached ranking answers one."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._texts = [sorted({question.text for question in case.questions}) for case in cases]
        self._asked: dict[int, Iterator[int]] = defaultdict(lambda: itertools.count(random.randrange(1000)))

    def next_of(self, user: int) -> str:
        texts = self._texts[user % len(self._texts)]
        turn, place = divmod(next(self._asked[user]), len(texts))
        return texts[place] + " " * turn  # another key for the cache, and the same question


@dataclass(slots=True)
class Tally:
    ms: list[float] = field(default_factory=list)
    warm: int = 0
    empty: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    wall_s: float = 0.0
    cpu_s: float = 0.0

    def percentile(self, share: float) -> float:
        return float(np.percentile(self.ms, share))

    def ask(self, client: Client, question: str) -> None:
        began = time.perf_counter()
        try:
            answer = client.resolve(question)
        except (RuntimeError, OSError, http.client.HTTPException) as error:
            self.failures[str(error)[:200]] += 1
            client.close()
        else:
            self.ms.append(1000 * (time.perf_counter() - began))
            self.warm += answer["tier"] == "L1"
            self.empty += not answer["results"]


@dataclass(slots=True)
class Arm:
    """One deployment under test, and what has been seen of it."""

    deployment: Deployment
    questions: Questions
    users: int
    bound_mb: int
    tallies: dict[int, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """By the number of connections."""
    resting_bytes: int = 0
    peak_bytes: int = 0
    peak_index_bytes: float = 0
    chance: random.Random = field(default_factory=lambda: random.Random(0))

    def fill(self) -> None:
        """Ask as each user until they are loaded, or the indexes' memory is full."""
        clients = [Client(self.deployment, "") for _ in range(4 * self.processes - 3)]
        for client in clients:
            self._ask(client, self.users, Tally())  # as a user with nothing, so that only the code is warmed
        self.resting_bytes = self.resident_bytes()
        room, asking = 0.97 * self.bound_mb * 2**20 * self.processes, 4
        for _ in range(4):
            loads = self.metric("trodden_index_loads_total")
            for first in range(0, self.users, asking):
                if self.metric("trodden_index_bytes") > room:
                    return
                seen = Tally()
                for client, user in itertools.product(clients, range(first, min(first + asking, self.users))):
                    self._ask(client, user, seen)
                self._wait_for_loads(len(seen.ms) - seen.warm)
            if self.processes == 1 or loads == self.metric("trodden_index_loads_total"):
                return

    def run(self, connections: int, seconds: float) -> None:
        tally, began, cpu = self.tallies[connections], time.perf_counter(), self.deployment.cpu_s()

        def keep_asking(_: int) -> None:
            client = Client(self.deployment, "")
            while time.perf_counter() < began + seconds:
                self._ask(client, self.chance.randrange(self.users), tally)
            client.close()

        with ThreadPoolExecutor(connections) as threads:
            list(threads.map(keep_asking, range(connections)))
        tally.wall_s += time.perf_counter() - began
        tally.cpu_s += self.deployment.cpu_s() - cpu
        self.peak_bytes = max(self.peak_bytes, self.resident_bytes())
        self.peak_index_bytes = max(self.peak_index_bytes, self.metric("trodden_index_bytes"))

    @property
    def processes(self) -> int:
        return max(1, len(self.deployment.processes()) - 1)

    def resident_bytes(self) -> int:
        return sum(process.memory_info().rss for process in self.deployment.processes())

    def metric(self, name: str) -> float:
        client = Client(self.deployment, handle(0))
        found = re.search(rf"^{name} (\S+)$", client.send("GET", "/metrics").decode(), re.MULTILINE)
        client.close()
        return float(found[1]) if found else 0.0

    def _ask(self, client: Client, user: int, tally: Tally) -> None:
        client.act_as(handle(user))
        tally.ask(client, self.questions.next_of(user))

    def _wait_for_loads(self, cold: int) -> None:
        """A process lets only a few loads wait."""
        while cold and self.metric("trodden_index_loading") > 3 * self.processes:
            time.sleep(0.05)
