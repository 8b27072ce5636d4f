"""Ingest's rate against parsing and embedding alone, and the cost of a turn in a small store and in a large one."""

import argparse
import asyncio
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import asyncpg

from benchmarks.copies import multiply
from benchmarks.deployment import Client, Deployment, deployed
from benchmarks.sets import SetTurn, read_set
from trodden.embedded.folders import cache_dir
from trodden.embedded.packages import parser_model
from trodden.embedded.servers import open_database
from trodden.providers.embedder import load_embedder
from trodden.providers.parser import load_parser
from trodden.settings import Settings

SMALL = 1000
PROBES, TURNS_A_PROBE = 10, 20


@dataclass(slots=True)
class Cost:
    turns: int = 0
    wall_s: float = 0.0
    cpu_s: float = 0.0

    def __str__(self) -> str:
        return (
            f"{self.turns / self.wall_s:6.1f} turns/s, {1000 * self.wall_s / self.turns:5.1f} ms a turn, "
            f"{1000 * self.cpu_s / self.turns:5.1f} ms of CPU"
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench ingest", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds locomo.jsonl.xz")
    parser.add_argument("--turns", type=int, default=2000, help="turns for the rate (default 2000)")
    parser.add_argument("--large", type=int, default=100_000, help="memories in the large store (default 100000)")
    options = parser.parse_args()
    turns = [
        replace(turn, conversation=f"{case.id}-{turn.conversation}")
        for case in read_set(options.folder, "locomo")
        for turn in case.turns
    ]
    alone = _parse_and_embed(turns[: options.turns])
    with deployed() as deployment:
        _ingest(deployment, _user(deployment, "warm-up"), turns[-50:], Cost())
        whole = _ingest(deployment, _user(deployment, "rate"), turns[: options.turns], Cost())
        print(f"Parsing and embedding alone  {alone}\nIngest                       {whole}")
        print(f"Ingest keeps {alone.wall_s / whole.wall_s:.2f} of the rate ({alone.cpu_s / whole.cpu_s:.2f} by CPU)")
        # With no names every claim is about one person, which gives each the most to be weighed against.
        _compare_stores(deployment, [replace(turn, name=None) for turn in turns], options.large)


def _parse_and_embed(turns: Sequence[SetTurn]) -> Cost:
    """Each turn once, in batches, on one thread."""
    texts = [turn.text for turn in turns]
    parser = load_parser(parser_model(print))
    embedder = load_embedder(Settings().embedding_model, cache_dir(), print)
    list(parser.pipe(texts[:50]))
    wall, cpu = time.perf_counter(), time.process_time()
    list(parser.pipe(texts, batch_size=64))
    embedder.embed_texts(texts)
    return Cost(len(texts), time.perf_counter() - wall, time.process_time() - cpu)


def _compare_stores(deployment: Deployment, turns: Sequence[SetTurn], size: int) -> None:
    small, large = _user(deployment, "small"), _user(deployment, "large")
    stored = 0
    while _size(small) < SMALL:
        _ingest(deployment, small, turns[stored : stored + 25], Cost())
        stored += 25
    stored *= 3
    _ingest(deployment, large, turns[:stored], Cost())
    with _database(deployment) as url:
        asyncio.run(multiply(url, "large", math.ceil(size / _size(large))))
    stores = [(client, _size(client), Cost()) for client in (small, large)]
    for start in range(stored, stored + PROBES * TURNS_A_PROBE, TURNS_A_PROBE):
        for client, _, cost in stores:  # by turns, so that a change in the machine's speed touches both
            _ingest(deployment, client, turns[start : start + TURNS_A_PROBE], cost)
    for _, memories, cost in stores:
        print(f"At {memories:7,} memories          {cost}")
    few, many = (cost for _, _, cost in stores)
    print(f"A turn costs {many.wall_s / few.wall_s:.2f} times as much ({many.cpu_s / few.cpu_s:.2f} by CPU)")


def _user(deployment: Deployment, name: str) -> Client:
    client = Client(deployment, name)
    client.allow_everything()
    return client


def _size(client: Client) -> int:
    return int(sum(client.call("GET", "/v1/status")["counts_by_status"].values()))


def _ingest(deployment: Deployment, client: Client, turns: Sequence[SetTurn], cost: Cost) -> Cost:
    """From the first request until the last claim is searchable."""
    with _database(deployment) as url, _timed(deployment, cost):
        client.remember(turns)
        asyncio.run(_drained(url))
    cost.turns += len(turns)
    return cost


def _database(deployment: Deployment) -> AbstractContextManager[str]:
    return open_database(Settings(data_dir=deployment.data_dir, database_url=None), print)


async def _drained(url: str) -> None:
    """Watches the work list itself: the status route also counts the store, which is no part of a turn's cost."""
    connection = await asyncpg.connect(url)
    try:
        while task := await connection.fetchrow("SELECT error FROM work LIMIT 1"):
            if task["error"]:
                raise SystemExit(task["error"])
            await asyncio.sleep(0.02)
    finally:
        await connection.close()


@contextmanager
def _timed(deployment: Deployment, cost: Cost) -> Iterator[None]:
    cpu, wall = deployment.cpu_s(), time.perf_counter()
    yield
    cost.wall_s += time.perf_counter() - wall
    cost.cpu_s += deployment.cpu_s() - cpu


if __name__ == "__main__":
    main()
