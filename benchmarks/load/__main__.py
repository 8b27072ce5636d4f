"""Resolve under uniform traffic at two numbers of users, and beside a bulk import. Exits with 1 if a target is missed.

Three users are ingested. The rest are copies of their rows, made in SQL.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from rich.console import Console
from rich.table import Table

from benchmarks.load.neighbour import beside_an_import, chat_export
from benchmarks.load.stores import ORIGINALS, Ingested, Stores, open_stores
from benchmarks.load.traffic import Arm, Questions, Tally
from benchmarks.sets import read_set
from trodden.settings import Settings

CONNECTIONS = (1, 64)
_ROUNDS = 3
_ROOM_A_MEMORY = 4096
_FOR_REQUESTS = 64 * 2**20
Verdict = tuple[bool, str]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench load", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds locomo.jsonl.xz")
    parser.add_argument("--users", type=int, nargs=2, default=(100, 1000), help="few and many (default 100 1000)")
    parser.add_argument("--memories", type=int, default=1000, help="of each user (default 1000)")
    parser.add_argument("--bound", type=int, default=Settings().index_memory_mb, help="in MB (default: the server's)")
    parser.add_argument("--workers", type=int, default=1, help="API processes (default 1)")
    parser.add_argument("--seconds", type=float, default=12, help="for each figure (default 12)")
    parser.add_argument("--imported", type=int, default=5000, help="messages in the import (default 5000)")
    parser.add_argument("--only", choices=("users", "import"), help="run one half")
    parser.add_argument("--data-dir", type=Path, help="keep the stores here, so that a later run need not build them")
    options = parser.parse_args()
    cases = sorted(read_set(options.folder, "locomo"), key=lambda case: -len(case.turns))
    verdicts: list[Verdict] = []
    with ExitStack() as stack:
        folder = options.data_dir or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trodden-bench-")))
        stores = stack.enter_context(open_stores(folder.absolute(), cases[:3]))
        _report_turns(stores.originals(options.memories))
        if options.only != "import":
            verdicts += _many_users(stores, options)
        if options.only != "users":
            with stores.deployed(stores.fresh("importing", ORIGINALS), "--workers", str(options.workers)) as deployment:
                export = chat_export(cases, options.imported)
                verdicts += _judge_import(beside_an_import(deployment, Questions(cases[:1]), export, options.seconds))
    for met, what in verdicts:
        print(f"{'met' if met else 'MISSED':<8}{what}")
    raise SystemExit(0 if all(met for met, _ in verdicts) else 1)


def _many_users(stores: Stores, options: argparse.Namespace) -> list[Verdict]:
    few, many = options.users
    plans = [(few, options.bound), (many, many * options.memories * _ROOM_A_MEMORY // 2**20), (many, options.bound)]
    databases, questions, arms = {users: stores.of(users) for users in (few, many)}, Questions(stores.cases), []
    with ExitStack() as stack:
        for users, bound in plans:
            arguments = databases[users], "--no-worker", "--workers", str(options.workers)
            deployment = stack.enter_context(stores.deployed(*arguments, TRODDEN_INDEX_MEMORY_MB=str(bound)))
            arms.append(Arm(deployment, questions, users, bound))
        with ThreadPoolExecutor(len(arms)) as threads:
            list(threads.map(Arm.fill, arms))
        for _ in range(_ROUNDS):  # by turns, so that a change in the machine's speed touches all alike
            for connections in CONNECTIONS:
                for arm in arms:
                    arm.run(connections, options.seconds / _ROUNDS)
        _report_arms(arms)
        verdicts = [verdict for arm in arms for verdict in _judge(arm, arms[0])]
    recall = stores.value(databases[few], "SELECT pg_total_relation_size('recalls') / count(*) FROM recalls")
    print(f"A logged recall takes {recall:,} bytes.")
    return verdicts


def _report_turns(made: Ingested) -> None:
    print(
        f"Ingested {made.turns:,} turns of {made.text_bytes / made.turns:.0f} bytes, which gave {made.memories:,} "
        f"memories. A turn takes {made.stored_bytes / made.turns:,.0f} bytes in Postgres, with its claims and every "
        f"index, and {1000 * made.cpu_s / made.turns:.1f} ms of CPU.",
        flush=True,
    )


def _report_arms(arms: Sequence[Arm]) -> None:
    speed = Table("users", "bound MB", "connections", "a second", "p50 ms", "p99 ms", "CPU ms", "L1", "empty", "failed")
    memory = Table("users", "bound MB", "indexes MB", "loads", "resident MB at rest", "at most")
    for arm in arms:
        for connections, tally in arm.tallies.items():
            count = len(tally.ms)
            figures = count / tally.wall_s, tally.percentile(50), tally.percentile(99), 1000 * tally.cpu_s / count
            speed.add_row(
                *map(str, (arm.users, arm.bound_mb, connections)),
                *(f"{figure:.1f}" for figure in figures),
                *(f"{part / count:.0%}" for part in (tally.warm, tally.empty)),
                str(tally.failures.total()),
            )
        held, resting, peak = (size / 2**20 for size in (arm.peak_index_bytes, arm.resting_bytes, arm.peak_bytes))
        row = arm.users, arm.bound_mb, held, arm.metric("trodden_index_loads_total"), resting, peak
        memory.add_row(*(f"{figure:.0f}" for figure in row))
    Console(width=120).print(speed, memory)


def _judge(arm: Arm, base: Arm) -> Iterator[Verdict]:
    name, bound = f"{arm.users} users in {arm.bound_mb} MB", arm.bound_mb * 2**20 * arm.processes
    for connections in CONNECTIONS if arm is not base else ():
        ratio = arm.tallies[connections].percentile(50) / base.tallies[connections].percentile(50)
        yield ratio <= 1.5, f"{name}, {connections} at once: p50 is {ratio:.2f} times that at {base.users} users"
    grown = arm.peak_bytes - arm.resting_bytes
    yield (
        arm.peak_index_bytes <= bound and grown <= bound + _FOR_REQUESTS * arm.processes,
        f"{name}: indexes reached {arm.peak_index_bytes / bound:.0%} of the bound; resident memory grew by "
        f"{grown / bound:.0%} of it, and may by {_FOR_REQUESTS >> 20} MB more for the requests in hand",
    )
    failures = [cause for tally in arm.tallies.values() for cause in tally.failures.elements()]
    yield not failures, f"{name}: {len(failures)} requests failed {sorted(set(failures)) or ''}"


def _judge_import(phases: dict[str, Tally]) -> Iterator[Verdict]:
    usual = phases["before"].percentile(95)
    for phase, tally in phases.items():
        p50, p95 = tally.percentile(50), tally.percentile(95)
        yield (
            p95 <= 3 * usual and not tally.failures,
            f"an import, {phase} ({tally.wall_s:.0f} s): another's p50 is {p50:.1f} ms and p95 {p95:.1f} ms, "
            f"{p95 / usual:.2f} times the usual; {tally.failures.total()} of {len(tally.ms)} failed",
        )


if __name__ == "__main__":
    main()
