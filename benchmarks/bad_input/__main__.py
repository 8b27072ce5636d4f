"""Tries bad input on Trodden, and fails if any of it is mishandled."""

import argparse
import time
from collections.abc import Callable

from benchmarks.bad_input import generated, parsers, slow_text
from benchmarks.bad_input.limits import LIMITS, try_limit
from benchmarks.bad_input.memory_cap import MemoryCap
from benchmarks.bad_input.sized import MIB
from benchmarks.bad_input.target import LOOPBACK, aimed_at
from benchmarks.deployment import ADMIN_KEY, deployed


def _requests(given: argparse.Namespace) -> list[str]:
    with deployed(TRODDEN_FETCH_ALLOW=LOOPBACK) as up, aimed_at(f"http://{LOOPBACK}:{up.port}", ADMIN_KEY) as target:
        return generated.run(target, given.seconds, given.seed)


def _limits(given: argparse.Namespace) -> list[str]:
    faults = []
    with deployed(TRODDEN_FETCH_ALLOW=LOOPBACK) as up, aimed_at(f"http://{LOOPBACK}:{up.port}", ADMIN_KEY) as target:
        target.post("/v1/remember", text="I live in York.", wait=True)  # so that the models are loaded
        cap = MemoryCap(up.processes(), given.spare_mb * MIB)
        print(f"  at rest, the largest process has {cap.peak_bytes() // MIB} MiB")
        for limit in (one for one in LIMITS if one.name in given.only or not given.only):
            began = time.monotonic()
            faults += try_limit(target, limit)
            if not cap.all_alive():
                return [*faults, f"{limit.name}: a process died"]
            print(f"  {limit.name:24} {time.monotonic() - began:5.1f} s, {cap.peak_bytes() // MIB} MiB", flush=True)
    return faults


PARTS: dict[str, Callable[[argparse.Namespace], list[str]]] = {
    "requests": _requests,
    "parsers": lambda given: parsers.run(given.examples, given.seed, given.only),
    "limits": _limits,
    "slow-text": lambda given: slow_text.run(given.length, given.only),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="by default, all of them")
    parser.add_argument("--only", action="append", default=[], help="one parser, limit or stage of that part")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=300, help="requests: begin no new round after this long")
    parser.add_argument("--examples", type=int, default=2_000, help="parsers: inputs for each")
    parser.add_argument("--spare-mb", type=int, default=1_024, help="limits: what each process may add to its memory")
    parser.add_argument("--length", type=int, default=256_000, help="slow-text: characters in the longest text")
    given = parser.parse_args()
    faults = []
    for name in [given.part] if given.part else PARTS:
        print(name, flush=True)
        found = PARTS[name](given)
        print(*(f"  FAULT {fault}" for fault in found), f"  {len(found)} faults", sep="\n", flush=True)
        faults += found
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
