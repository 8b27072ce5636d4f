"""Resolve's latency through HTTP, as ratios within one run. No user is asked the same question twice."""

import argparse
import asyncio
import gc
import tempfile
import time
import tracemalloc
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import asyncpg

from benchmarks.copies import multiply
from benchmarks.deployment import Client, Deployment, deployed
from benchmarks.sets import SetTurn
from benchmarks.speed import corpus, peers
from trodden.domain.ids import user_id_of
from trodden.embedded.folders import cache_dir
from trodden.embedded.servers import open_database
from trodden.providers.embedder import load_embedder
from trodden.service.background import Background
from trodden.service.indexes import Indexes
from trodden.service.unit import reading
from trodden.settings import Settings
from trodden.store.database import Database
from trodden.store.users import Users

_BASE, _COLD = 1_000, 10_000
_QUESTIONS, _WARM_UP, _ROUND = 250, 25, 50
_PEER_QUESTIONS = 50
_COLD_STARTS = 5
_A_WAITING_TURN = """
    SELECT true FROM work JOIN memories ON (memories.user_id, memories.id) = (work.user_id, work.memory_id)
    WHERE stage = 'index' AND layer = 'episodic' LIMIT 1
"""


@dataclass
class Figures:
    ms: dict[str, list[float]] = field(default_factory=dict)
    turns_a_second: dict[str, float] = field(default_factory=dict)
    bytes_a_turn: dict[str, float] = field(default_factory=dict)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench speed", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the locomo, realtalk and longmemeval sets")
    parser.add_argument("--sizes", type=int, nargs="*", default=[_COLD, 100_000], help="stores beside that of 1,000")
    parser.add_argument("--peers", nargs="*", default=list(peers.PEERS), choices=list(peers.PEERS))
    parser.add_argument("--peers-env", type=Path, default=cache_dir() / "peers", help="made if it is not there")
    parser.add_argument("--data-dir", type=Path, help="keep the large stores here, so that a later run need not ingest")
    arguments = parser.parse_args()
    turns = corpus.turns(arguments.folder, _COLD)
    questions = corpus.questions(arguments.folder, turns[:_BASE])
    figures = Figures()

    with tempfile.TemporaryDirectory(prefix="trodden-speed-") as scratch:
        settings = Settings(data_dir=arguments.data_dir or Path(scratch), database_url=None, redis_url=None)
        with open_database(settings, print) as database_url:
            with deployed(settings.data_dir) as deployment:
                users = _ingest(deployment, database_url, turns, arguments.sizes, figures)
                _time_warm(deployment, database_url, users, questions, figures)
            if _COLD in arguments.sizes:
                _time_cold(settings, users, questions, figures)
            for label in (f"{_BASE:,}", "with claims"):
                figures.bytes_a_turn[label] = asyncio.run(_index_bytes(database_url, users[label])) / _BASE
    job = {
        "model": settings.embedding_model,
        "turns": [{"text": turn.text, "conversation": turn.conversation} for turn in turns[:_BASE]],
        "questions": questions[:_PEER_QUESTIONS],
    }
    for name in arguments.peers:
        print(f"Timing {name}")
        measured = peers.measure(arguments.peers_env, name, job)
        figures.ms[name], figures.turns_a_second[name] = measured["ms"], _BASE / measured["ingest_s"]
    _report(figures, arguments.sizes)


def _ingest(
    deployment: Deployment, url: str, turns: Sequence[SetTurn], sizes: Sequence[int], figures: Figures
) -> dict[str, str]:
    """Gives each store's user. Like the peers, all but one hold the turns alone. Past 10,000 they are copies."""
    users = {f"{_BASE:,}": uuid.uuid4().hex, "with claims": uuid.uuid4().hex}
    for label, user in users.items():
        client = Client(deployment, user)
        client.allow_everything()
        began = time.perf_counter()
        client.remember(turns[:_BASE], extract=label == "with claims")
        if label == "with claims":
            asyncio.run(_until_turns_are_searchable(url))
            figures.turns_a_second["turns, while claims are made"] = _BASE / (time.perf_counter() - began)
        client.wait_until_done(0.05)
        figures.turns_a_second[label] = _BASE / (time.perf_counter() - began)
    for size in sizes:
        print(f"Storing {size:,} memories")
        users[f"{size:,}"] = f"store-{size}"
        client = Client(deployment, f"store-{size}")
        if not client.call("GET", "/v1/status")["counts"]:
            client.allow_everything()
            client.remember(turns[: min(size, _COLD)], extract=False)
            client.wait_until_done(2)
            if size > _COLD:
                asyncio.run(multiply(url, f"store-{size}", size // _COLD))
    return users


async def _until_turns_are_searchable(url: str) -> None:
    connection = await asyncpg.connect(url)
    while await connection.fetchval(_A_WAITING_TURN):  # noqa: ASYNC110 - nothing announces it
        await asyncio.sleep(0.1)
    await connection.close()


def _time_warm(deployment: Deployment, url: str, users: dict[str, str], questions: list[str], figures: Figures) -> None:
    """Everything takes its turn in short rounds, so that a noisy moment falls on all alike."""
    embedder = load_embedder(Settings().embedding_model, cache_dir(), print)
    clients = {label: Client(deployment, user) for label, user in users.items()}
    for client in clients.values():
        client.wait_until_loaded()
    with asyncio.Runner() as runner:
        connection = runner.run(asyncpg.connect(url))

        async def round_trips() -> list[float]:
            moments = [time.perf_counter() for _ in range(_ROUND + 1) if await connection.fetchval("SELECT 1")]
            return [(moments[at + 1] - moments[at]) * 1000 for at in range(_ROUND)]

        probe = Client(deployment, "nobody")
        calls: dict[str, Callable[[str], object]] = {label: client.resolve for label, client in clients.items()}
        calls |= {"empty request": lambda _: probe.call("GET", "/healthz"), "embedding": embedder.embed_query}
        for call in calls.values():
            for question in questions[-_WARM_UP:]:
                call(question)
        for start in range(0, _QUESTIONS, _ROUND):
            figures.ms.setdefault("round trip", []).extend(runner.run(round_trips()))
            for label, call in calls.items():
                asked = questions[start : start + _ROUND]
                figures.ms.setdefault(label, []).extend(_ms(partial(call, question)) for question in asked)
        runner.run(connection.close())


def _time_cold(settings: Settings, users: dict[str, str], questions: list[str], figures: Figures) -> None:
    """A new API process each time, which has served other users but has never loaded this one."""
    for question in questions[_QUESTIONS : _QUESTIONS + _COLD_STARTS]:
        with deployed(settings.data_dir, "--no-worker") as deployment:
            other, cold = Client(deployment, users[f"{_BASE:,}"]), Client(deployment, users[f"{_COLD:,}"])
            for warming in questions[-_WARM_UP:]:
                other.resolve(warming, force=True, learn=False)
            cold.call("GET", "/healthz")
            figures.ms.setdefault("cold", []).append(_ms(partial(cold.resolve, question)))


async def _index_bytes(url: str, handle: str) -> int:
    """As Python's allocator sees it, which includes NumPy's arrays."""
    database, background = Database(url), Background()
    async with reading(database, user_id_of(handle)) as tenant:
        user = await Users(tenant).get()
    assert user is not None
    dimension = load_embedder(Settings().embedding_model, cache_dir(), print).dimension
    indexes = Indexes(database, background, dimension, 2**40)
    await indexes.load(user)  # once beforehand, so that statements and imports are not counted
    tracemalloc.start()
    await indexes.load(user)
    gc.collect()
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    await database.close()
    return size


def _ms(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1000


def _report(figures: Figures, sizes: Sequence[int]) -> None:
    p50 = {label: median(times) for label, times in figures.ms.items()}
    p99 = {label: quantiles(times, n=100, method="inclusive")[-1] for label, times in figures.ms.items()}
    print(f"\n{'':<16}{'p50 ms':>9}{'p99 ms':>9}")
    for label in p50:
        print(f"{label:<16}{p50[label]:>9.2f}{p99[label]:>9.2f}")
    base, floor = f"{_BASE:,}", p50["empty request"] + p50["round trip"] + p50["embedding"]
    print()
    for label in (base, "with claims"):
        print(
            f"{label}: p50 is {p50[label] / floor:.2f} times the floor; p99 is {p99[label] / p50[label]:.2f} times p50"
        )
        print(f"{label}: the loaded index takes {figures.bytes_a_turn[label] / 1000:.2f} kB a turn")
        for peer in sorted(p50.keys() & peers.PEERS):
            print(f"{label}: {p50[peer] / p50[label]:.1f} times as fast as {peer}")
    for size in sizes:
        print(f"{size:,}: p50 is {p50[f'{size:,}'] / p50[base]:.2f} times that at {base}")
    if "cold" in p50:
        print(f"{_COLD:,}: a cold user's first resolve takes {p50['cold'] / p50[f'{_COLD:,}']:.1f} times a warm one")
    for label, rate in figures.turns_a_second.items():
        against = figures.turns_a_second.get("extremis")
        print(
            f"ingest, {label}: {rate:.0f} turns a second"
            + (f", {rate / against:.2f} times extremis" if against else "")
        )


if __name__ == "__main__":
    main()
