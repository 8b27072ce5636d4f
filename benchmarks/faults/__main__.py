"""Two API replicas and two workers under mixed load and faults. It exits with 1 if the ledger is not kept."""

import argparse
import asyncio
import sys
import time
from collections import Counter
from statistics import median
from typing import get_args

from benchmarks.faults.cluster import Cluster, running_cluster
from benchmarks.faults.ledger import Breach
from benchmarks.faults.trial import open_trial
from trodden.commands.terminal import interrupt_on_signal, say

_BREACHES_SHOWN = 20


async def run(cluster: Cluster, faults: int, users: int, seed: int) -> bool:
    async with open_trial(cluster, users, seed) as trial:
        began = time.monotonic()
        await trial.suffer(faults, say)
        ended = time.monotonic()
        await trial.wait_for_jobs()
        say(f"\n{faults} faults in {ended - began:.0f} s. The jobs took {time.monotonic() - ended:.0f} s more.")
        await trial.audit()
        trial.read_logs()
    ledger = trial.ledger
    states = Counter(f"memories that end {item.state}" for item in ledger.items.values())
    for name, count in sorted({**ledger.counts, **states, "model calls failed": cluster.provider.failed_calls}.items()):
        say(f"{count:8,} {name}")
    if waits := ledger.waits_for_503:
        say(f"{len(waits):8,} 503s, which came after {median(waits):.2f} s (median) and at most {max(waits):.1f} s")
    say("\nBreaches:")
    found = Counter(kind for kind, _ in ledger.breaches)
    for kind in get_args(Breach):
        say(f"{found[kind]:8,} {kind}")
    for kind, detail in list(dict.fromkeys(ledger.breaches))[:_BREACHES_SHOWN]:
        say(f"{kind}: {detail}")
    return not ledger.breaches


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench faults", description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--users", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1, help="fixes the order of faults and each caller's choices")
    arguments = parser.parse_args()
    interrupt_on_signal()
    with running_cluster() as cluster:
        kept = asyncio.run(run(cluster, arguments.faults, arguments.users, arguments.seed))
    sys.exit(0 if kept else 1)


if __name__ == "__main__":
    main()
