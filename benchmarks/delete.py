"""What deleting one claim costs in a small store and in a large one.

The small store is written through the API. It is then copied row by row, under new ids, until it is large: every
word is then as common as it was, in a store many times the size.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.copies import multiply
from benchmarks.deployment import Client, deployed
from trodden.embedded.servers import open_database
from trodden.settings import Settings

_USER = "deleter"
_PAUSE_S = 0.3
"""Lets the recall be logged, and the last delete's turn be embedded again."""
_VERBS = ("bought", "repaired", "painted", "borrowed", "sold", "found")
_THINGS = ("kayak", "lamp", "bicycle", "guitar", "table", "camera", "tent", "clock", "rug", "telescope")


def write_store(client: Client, memories: int, chance: random.Random) -> None:
    """Each turn gives two claims."""

    def name() -> str:
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).title()

    turns = [
        {"role": "user", "content": f"I {chance.choice(_VERBS)} a {name()} {chance.choice(_THINGS)}. I met {name()}."}
        for _ in range(memories // 3 + 1)
    ]
    for start in range(0, len(turns), 20):
        client.call("POST", "/v1/remember", {"messages": turns[start : start + 20], "conversation": f"c{start}"})
    client.wait_until_done()


def time_deletes(client: Client, claims: list[dict[str, str]]) -> None:
    """With the index loaded, and a recall that served each claim, since a delete must clear both."""
    client.wait_until_loaded()
    size = sum(client.call("GET", "/v1/status")["counts_by_status"].values())
    taken = []
    for claim in claims:
        client.resolve(claim["text"])
        time.sleep(_PAUSE_S)
        started = time.perf_counter()
        receipt = client.call("POST", "/v1/delete", {"ids": [claim["id"]]})
        taken.append((time.perf_counter() - started) * 1000)
        if claim["id"] not in receipt["ids"]:
            raise RuntimeError("The claim was not deleted.")
    p95 = statistics.quantiles(taken, n=20)[-1]
    print(f"{size:>7,} memories: p50 {statistics.median(taken):.1f} ms, p95 {p95:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=1000, help="memories in the small store")
    parser.add_argument("--times", type=int, default=100, help="how many times larger the large store is")
    parser.add_argument("--deletes", type=int, default=30, help="claims deleted at each size")
    arguments = parser.parse_args()
    chance, count = random.Random(5), arguments.deletes
    with tempfile.TemporaryDirectory(prefix="trodden-bench-") as scratch:
        folder = Path(scratch) / "data"
        with deployed(folder) as deployment:
            client = Client(deployment, _USER)
            write_store(client, arguments.small + count, chance)
            listed = client.call("GET", "/v1/memories?layer=semantic&limit=1000")["items"]
            # One from each turn, since a claim can take another of its turn with it.
            claims = chance.sample(list({one["sources"][0]["episode_id"]: one for one in listed}.values()), 2 * count)
            time_deletes(client, claims[:count])
            client.wait_until_done()
        with open_database(Settings(data_dir=folder, database_url=None), print) as url:
            asyncio.run(multiply(url, _USER, arguments.times))
        with deployed(folder) as deployment:
            time_deletes(Client(deployment, _USER), claims[count:])


if __name__ == "__main__":
    main()
