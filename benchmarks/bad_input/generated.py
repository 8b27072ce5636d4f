"""Generated requests to a running Trodden: by Schemathesis from its OpenAPI document, and from damaged samples."""

import json
import time
from collections import Counter, defaultdict
from contextlib import suppress
from random import Random
from typing import Any

import httpx
import schemathesis
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import APIOperation, Case, GenerationMode
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from benchmarks.bad_input import samples
from benchmarks.bad_input.strategies import encoded, explore, mutated
from benchmarks.bad_input.target import Target
from benchmarks.bad_input.world import World

_CHECKS = [
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
_RECEIVER = "/hooks/{owner}/{id}"
# These go last in a round, in this order, so that the others have something to work on.
_DESTRUCTIVE = ("/v1/entities/merge", "/v1/correct", "/v1/reject", "/v1/revoke", "/v1/restore", "/v1/delete")
_MEM0_ADD = {"messages": samples.MESSAGES[:1], "agent_id": "a", "timestamp": 1.7e9, "metadata": {}, "infer": False}
_TOOL_CALLS = [("resolve", {"query": "Tom"}), ("remember", {"text": "I like figs."}), ("revoke", {"ids": ["latest"]})]
_SAMPLES: dict[str, list[Any]] = {
    "/v1/remember": [{"messages": samples.MESSAGES, "metadata": {"rank": 2}}, {"fact": {"text": "Figs.", "value": 2}}],
    "/v1/resolve": [{"query": "Tom", "force": force, "filter": one} for one in samples.FILTERS for force in (0, 1)],
    "/v1/delete": [{"filter": one, "dry_run": True} for one in samples.FILTERS],
    "/v1/import": samples.EXPORTS,
    "/mem0/v3/memories/add/": [_MEM0_ADD],
    "/mem0/v3/memories/": [{"filters": one, "page": 1, "end_date": "2030-01-01"} for one in samples.MEM0_FILTERS[:2]],
    "/mem0/v3/memories/search/": [{"query": "Tom", "filters": samples.MEM0_FILTERS[1], "reference_date": 1.7e9}],
    "/mcp": [
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        for name, arguments in _TOOL_CALLS
    ],
}


@schemathesis.serializer("application/x-ndjson")
def _as_lines(_: schemathesis.SerializationContext, value: Any) -> bytes:
    return str(value).encode(errors="replace")


class Trial:
    def __init__(self, target: Target, document: dict[str, Any]) -> None:
        self._target = target
        self._schema = schemathesis.openapi.from_dict(document)
        self.operations: list[APIOperation[Any, Any, Any, Any]] = [
            result.ok()  # type: ignore[union-attr]
            for result in self._schema.get_all_operations()
        ]
        self.statuses: dict[str, Counter[int]] = defaultdict(Counter)
        self.faults: dict[str, str] = {}
        """One request for each kind of fault."""

    @property
    def unreached(self) -> list[str]:
        """Routes that never succeeded, so that only their refusals were checked."""
        return [name for name, seen in self.statuses.items() if min(seen) >= 300]

    def round(self, *, examples: int, seed: int) -> None:
        """Every route, as a new user: that many requests within its schema, and half as many outside it."""
        world, chance = World(self._target), Random(seed)
        for operation in sorted(chance.sample(self.operations, len(self.operations)), key=_place):
            if operation.path == _DESTRUCTIVE[0]:
                self._damaged_samples(world, 2 * examples, seed)
                self._note_work(world)
            for mode, count in ((GenerationMode.POSITIVE, examples), (GenerationMode.NEGATIVE, examples // 2)):
                for case in _draw(operation.as_strategy(mode), count, seed):
                    self.check(case, self._send(world, case, chance))
        self._note_work(world)

    def _send(self, world: World, case: Case[Any], chance: Random) -> httpx.Response:
        path, person = case.operation.path, world.person
        if path == _RECEIVER and chance.random() < 0.7:
            return person.deliver(world.hook, chance.choice(samples.EVENTS["standard"]))
        if path.startswith("/v1/") and chance.random() < 0.8:
            case.path_parameters |= {
                name: world.an_id(path, chance) for name in case.path_parameters.keys() - {"category"}
            }
        sent = case.as_transport_kwargs(base_url=person.url)
        is_admin = case.operation.definition.raw.get("security") == [{"key": ["admin"]}]
        # A generated key would only ever be refused, and so would a person who acts as another.
        kept = {"idempotency-key": 0.15, "trodden-user": 1 if is_admin else 0.05}
        headers = {
            name: value.strip().encode("latin-1", "replace")
            for name, value in sent["headers"].items()
            if chance.random() < kept.get(name.lower(), 0)
        }
        query = world.steered(path, sent["params"], chance) or {}
        body = world.steered(path, sent.get("json"), chance)
        if path == "/v1/import":
            body = chance.choice([world.export, encoded(chance.choice(samples.EXPORTS)), sent.get("data")])
        query = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in query.items()}
        sender = person.as_admin() if is_admin else person
        return sender.send(case.method, sent["url"], body, params=query, headers=headers)

    def check(self, case: Case[Any], reply: httpx.Response) -> None:
        self._count(case.operation.label, reply)
        try:
            case.validate_response(reply, checks=_CHECKS)
        except FailureGroup as failures:
            for failure in failures.exceptions:
                self._note(f"{case.operation.label}: {str(failure)[:200]}", reply)

    def _damaged_samples(self, world: World, examples: int, seed: int) -> None:
        """For what the document leaves free or leaves out: filters, messages, files, events, Mem0's routes and MCP."""
        person = world.person
        headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        for path, bodies in _SAMPLES.items():
            for body in _draw(mutated(*bodies), examples, seed):
                self._count(f"POST {path}", person.send("POST", path, body, headers=headers))
        for event in _draw(mutated(*samples.EVENTS["standard"]), examples, seed):
            self._count(f"POST {_RECEIVER}", person.deliver(world.hook, event))
        lines, chance = [json.loads(line) for line in world.export.splitlines()], Random(seed)
        for place in chance.choices(range(len(lines)), k=examples // 2):
            line = _draw(mutated(lines[place]), 3, chance.getrandbits(32))[-1]
            file = b"\n".join(encoded(person.confined(one)) for one in (*lines[:place], line, *lines[place + 1 :]))
            mover = person.as_new_user()
            self._count("POST /v1/import", mover.send("POST", "/v1/import", file))
            self._count("POST /v1/resolve", mover.send("POST", "/v1/resolve", {"query": "Where does Tom work?"}))
            self._count("GET /v1/memories", mover.send("GET", "/v1/memories?status=all"))

    def _count(self, name: str, reply: httpx.Response) -> None:
        self.statuses[name][reply.status_code] += 1
        # MCP reports a bug inside a 200.
        if reply.status_code in (500, 503) or b"Trodden hit a bug" in reply.content:
            self._note(f"{name}: {reply.status_code}", reply)

    def _note(self, fault: str, reply: httpx.Response) -> None:
        request = reply.request
        self.faults.setdefault(fault, f"{str(request.url)[:300]} {request.content[:600]!r} gave {reply.text[:300]}")

    def _note_work(self, world: World) -> None:
        self.faults |= dict.fromkeys(world.person.unfinished_work(), world.person.user)


def _draw(strategy: st.SearchStrategy[Any], examples: int, seed: int) -> list[Any]:
    drawn: list[Any] = []
    with suppress(Unsatisfiable):  # a route that takes nothing has no request outside its schema
        explore(lambda data: drawn.append(data.draw(strategy)), examples=examples, start=seed)
    return drawn


def _place(operation: APIOperation[Any, Any, Any, Any]) -> int:
    if operation.path in _DESTRUCTIVE:
        return _DESTRUCTIVE.index(operation.path)
    return len(_DESTRUCTIVE) if operation.method == "delete" else -1


def run(target: Target, seconds: float, seed: int) -> list[str]:
    trial, rounds, deadline = Trial(target, target.get("/openapi.json")), 0, time.monotonic() + seconds
    while not rounds or time.monotonic() < deadline:
        trial.round(examples=14, seed=seed + rounds)
        rounds += 1
        print(f"  round {rounds}: {len(trial.faults)} faults so far", flush=True)
    total = sum(trial.statuses.values(), Counter[int]())
    print(f"  {total.total():,} requests, {len(trial.statuses)} routes, {rounds} rounds: {dict(sorted(total.items()))}")
    return [f"{fault}: {request}" for fault, request in trial.faults.items()] + [
        f"{name} never succeeded: {dict(trial.statuses[name])}" for name in trial.unreached
    ]
