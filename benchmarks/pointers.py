"""Pointers over HTTP, on two replicas: each tier's latency, deadlines, shared fetches, and eviction beside LRU."""

import argparse
import itertools
import os
import random
import statistics
import tempfile
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import redis

from benchmarks.deployment import Client, Deployment, deployed
from trodden.domain.ids import user_id_of
from trodden.embedded.servers import open_servers
from trodden.pointers.resolver import Args, Resolver, Result, Run
from trodden.pointers.values import Value, encode
from trodden.settings import Settings
from trodden.store.cache import user_key

QUOTA = 128 * 1024
DEADLINE_MS = 50
PAGE = b"The ferry leaves the north quay at noon. " * 50


class Order(Args):
    number: int
    size: int
    cents: float


class Priced(Resolver[Order]):
    """Stands for any paid source. The replicas load it as a plug-in."""

    name, description, args, effect = "priced", "A value of a given size, at a given price.", Order, "read"
    max_stale_s = -1

    def ceiling_cents(self, args: Order, inputs: Sequence[Any]) -> float:
        return args.cents

    async def run(self, args: Order, run: Run) -> Result:
        return Result(value=str(args.number).ljust(args.size - len(encode(Value("")))), cost_cents=args.cents)


class Source(ThreadingHTTPServer):
    """Paths under /hang answer only when it closes, and those under /slow after half a second."""

    request_queue_size = 512

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Page)
        self.hits: Counter[str] = Counter()
        self.closing = threading.Event()


class _Page(BaseHTTPRequestHandler):
    server: Source

    def do_GET(self) -> None:
        self.server.hits[self.path] += 1
        self.server.closing.wait({"hang": 120, "slow": 0.5}.get(self.path.split("/")[1], 0))
        with suppress(OSError):
            self.send_response(200)
            self.send_header("content-length", str(len(PAGE)))
            self.end_headers()
            self.wfile.write(PAGE)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def cluster() -> Iterator[tuple[list[Deployment], Source, redis.Redis]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trodden-bench-")))
        (plug_in := folder / "plug/priced-1.dist-info").mkdir(parents=True)
        (plug_in / "METADATA").write_text("Name: priced\nVersion: 1\n")
        (plug_in / "entry_points.txt").write_text("[trodden.resolvers]\npriced = benchmarks.pointers:Priced\n")
        embedded = Settings(data_dir=folder / "servers", database_url=None, redis_url=None)
        servers = stack.enter_context(open_servers(embedded, exclusive=True, progress=print))
        settings = {
            "PYTHONPATH": os.pathsep.join([str(plug_in.parent), str(Path(__file__).parents[1])]),
            "TRODDEN_DATABASE_URL": servers.database_url,
            "TRODDEN_REDIS_URL": servers.redis_url,
            "TRODDEN_FETCH_ALLOW": "127.0.0.1",
            "TRODDEN_POINTER_QUOTA_MB": str(QUOTA / 2**20),
        }
        replicas = [
            stack.enter_context(deployed(folder / "data", *flags, **settings)) for flags in ([], ["--no-worker"])
        ]
        source = stack.enter_context(Source())
        threading.Thread(target=source.serve_forever, daemon=True).start()
        stack.callback(source.shutdown)
        stack.callback(source.closing.set)
        yield replicas, source, stack.enter_context(redis.Redis.from_url(servers.redis_url))


def point(client: Client, resolver: str, **args: object) -> str:
    recipe = {"resolver": resolver, "args": args, "description": "A source"}
    return str(client.call("POST", "/v1/pointers", recipe)["memories"][0]["key"])


def page(client: Client, source: Source, path: str) -> str:
    return point(client, "http", url=f"http://127.0.0.1:{source.server_port}{path}")


def ask(client: Client, key: str, **options: object) -> Any:
    return client.call("POST", "/v1/resolve", {"pointer": key, **options})


def timed(call: Callable[..., Any], *arguments: object, **options: object) -> tuple[float, Any]:
    began = time.perf_counter()
    reply = call(*arguments, **options)
    return (time.perf_counter() - began) * 1000, reply


def spread(times: Sequence[float]) -> str:
    p99 = statistics.quantiles(times, n=100, method="inclusive")[98]
    return f"p50 {statistics.median(times):6.2f} ms   p99 {p99:6.2f} ms"


def tiers(replica: Deployment, source: Source, cache: redis.Redis, calls: int) -> None:
    client = Client(replica, "tiers")
    for number in range(24):  # more than Postgres's share of the quota
        ask(client, page(client, source, f"/page/{number}"))
    client.wait_until_done()
    time.sleep(1)
    in_redis = user_key(user_id_of("tiers"), "values")
    cache.delete(in_redis)
    keys = {item["tier"]: item["key"] for item in client.call("GET", "/v1/pointers")["items"]}
    times: dict[str, list[float]] = {name: [] for name in ("empty", "L1", "L2", "L3", "L4")}

    def measure(tier: str, key: str, **options: object) -> None:
        ms, answer = timed(ask, client, key, **options)
        if answer["tier"] != tier:
            raise SystemExit(f"Expected {tier}, and {answer['tier']} served it.")
        times[tier].append(ms)

    for _ in range(calls):
        cache.delete(in_redis)
        measure("L2", keys["L2"])
        measure("L3", keys["L3"])
    # In turns, so that both meet the same noise.
    for _ in range(calls * 3):
        times["empty"].append(timed(client.call, "GET", "/v1/me")[0])
        measure("L1", keys["L3"])
    for _ in range(calls):
        measure("L4", keys["L2"], force=True)
    print(f"Latency for a {len(PAGE):,}-byte page; `empty` is GET /v1/me, and L4's source is on loopback")
    for name, taken in times.items():
        print(f"  {name:5} {spread(taken)}")
    print(f"  L1 / empty: {statistics.median(times['L1']) / statistics.median(times['empty']):.2f} (at most 3)")


def deadlines(replica: Deployment, source: Source, calls: int) -> None:
    client = Client(replica, "deadlines")
    keys = [page(client, source, f"/hang/{number}") for number in range(calls // 10)]
    client.wait_until_done()
    past = [timed(ask, client, key, max_latency_ms=DEADLINE_MS)[0] - DEADLINE_MS for key in keys for _ in range(10)]
    within = sum(ms <= 25 for ms in past) / len(past)
    print(
        f"Past a {DEADLINE_MS} ms deadline, in {len(past)} calls to sources that hang, a tenth of which begin a fetch"
    )
    print(f"  {spread(past)}   within 25 ms: {within:.1%} (at least 99%)")


def sharing(replicas: Sequence[Deployment], source: Source, callers: int = 100) -> None:
    clients = [Client(replica, "sharing") for replica, _ in zip(itertools.cycle(replicas), range(callers))]
    key, start = page(clients[0], source, "/slow/one"), threading.Barrier(callers)

    def call(client: Client) -> bool:
        start.wait()
        return bool(ask(client, key)["value"] == PAGE.decode())

    with ThreadPoolExecutor(callers) as pool:
        served = sum(pool.map(call, clients))
    print(f"{callers} callers at once on {len(replicas)} replicas: {served} served, {source.hits['/slow/one']} fetch")


def lru_refetches(trace: Sequence[Order]) -> list[Order]:
    held: OrderedDict[int, int] = OrderedDict()
    seen, refetched = set(), []
    for order in trace:
        if order.number in seen and order.number not in held:
            refetched.append(order)
        seen.add(order.number)
        held[order.number] = order.size
        held.move_to_end(order.number)
        while sum(held.values()) > QUOTA:
            held.popitem(last=False)
    return refetched


def eviction(replica: Deployment, calls: int, seed: int, pointers: int = 200) -> None:
    """Use follows Zipf's law. Sizes and prices are log-normal, and depend neither on use nor on each other."""
    chance, client = random.Random(seed), Client(replica, "eviction")
    shares = [min(chance.lognormvariate(0, 0.7), 5) for _ in range(pointers)]
    orders = [
        Order(number=number, size=round(20 * QUOTA * share / sum(shares)), cents=round(chance.lognormvariate(0, 1), 3))
        for number, share in enumerate(shares)
    ]
    trace = chance.choices(orders, [1 / rank for rank in range(1, pointers + 1)], k=calls)
    keys: dict[int, str] = {}
    refetched, peak = [], 0
    for order in trace:
        first = order.number not in keys
        if first:
            keys[order.number] = point(client, "priced", **order.model_dump())
        cents = ask(client, keys[order.number], budget_cents=1000, on_downgrade="error", max_tokens=0)["cost_cents"]
        if cents:
            peak = max(peak, client.call("GET", "/v1/pointers?limit=1")["storage"]["used_bytes"])
            refetched += [cents] * (not first)
    lru = [order.cents for order in lru_refetches(trace)]
    asked = sum(order.size for order in orders if order.number in keys)
    print(f"Eviction: {calls:,} calls to {len(keys)} pointers, whose values are {asked / QUOTA:.1f} times the quota")
    print(f"  most stored: {peak:,} of {QUOTA:,} bytes")
    print(f"  Trodden    {len(refetched):5,} refetches, {sum(refetched):8,.0f} cents")
    print(f"  plain LRU  {len(lru):5,} refetches, {sum(lru):8,.0f} cents")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200, help="for each tier, and for the deadline")
    parser.add_argument("--eviction-calls", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with cluster() as (replicas, source, cache):
        tiers(replicas[0], source, cache, given.calls)
        sharing(replicas, source)
        deadlines(replicas[0], source, given.calls)
        eviction(replicas[0], given.eviction_calls, given.seed)


if __name__ == "__main__":
    main()
