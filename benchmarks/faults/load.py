"""The mixed load. A user's writers each change only their own memories, so the ledger knows the order for each."""

import asyncio
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmarks.faults.calls import Caller
from benchmarks.faults.ledger import Item, State
from trodden.domain.limits import MAX_RESULTS

_PLACES = ("shed", "loft", "cellar", "garage", "hall", "porch", "pantry", "study")
_ACTS = {
    "text": 20,
    "messages": 15,
    "document": 5,
    "fact": 15,
    "pointer": 3,
    "bulk": 0.3,
    "correct": 10,
    "revoke": 12,
    "restore": 6,
    "delete": 12,
}
_BULK = 65
_SENT_TWICE = 0.15
_RECENT = 12
_LONGEST_PAUSE_S = 0.8


@dataclass(slots=True)
class Writer:
    user: str
    person: Caller
    conversation: str
    items: list[Item] = field(default_factory=list)

    async def run(self, stop: asyncio.Event) -> None:
        dice = self.person.dice
        while not stop.is_set():
            [act] = dice.choices(list(_ACTS), list(_ACTS.values()))
            await (self._change(act) if act in ("correct", "revoke", "restore", "delete") else self._remember(act))
            await asyncio.sleep(dice.uniform(0, _LONGEST_PAUSE_S))

    async def _remember(self, form: str) -> None:
        ledger, claims = self.person.ledger, int(form in ("text", "messages"))
        items = [ledger.new_item(self.user, form, claims) for _ in range(_BULK if form == "bulk" else 1)]
        write = ledger.now()
        reply = await self._send("remember", self._body(form, items) | {"metadata": {"write": write}})
        stored = reply["memories"] if form in ("fact", "pointer") else reply["episodes"]
        for item, memory in zip(items, stored[: len(items)], strict=True):
            item.id, item.write = memory["id"], write
            ledger.acknowledge(item, "active")
        self.items += items

    def _body(self, form: str, items: list[Item]) -> dict[str, Any]:
        where = [f"{item.word} in the {self.person.dice.choice(_PLACES)}" for item in items]
        said = [{"role": "user", "content": f"I keep the {each}."} for each in where]
        recipe = {"resolver": "recall", "args": {"query": f"Where is it? {len(self.person.ledger.items)}"}}
        bodies: dict[str, dict[str, Any]] = {
            "text": {"text": said[0]["content"]},
            "messages": {"messages": [*said, {"role": "assistant", "content": "Noted."}]},
            "bulk": {"messages": said, "extract": False},
            "document": {"text": f"Inventory: one {where[0]}.", "source": "document", "extract": False},
            "fact": {"fact": {"text": f"There is a {where[0]}."}},
            "pointer": {"pointer": {**recipe, "description": f"News of the {where[0]}"}},
        }
        return bodies[form] | ({"conversation": self.conversation} if form == "messages" else {})

    async def _change(self, act: str) -> None:
        ledger = self.person.ledger
        may = {"restore": ("revoked",), "delete": ("active", "revoked")}.get(act, ("active",))
        fit = [item for item in self.items if item.state in may and (act, item.kind) != ("correct", "pointer")]
        if not fit:
            return
        # Mostly the newest, whose jobs may still be running.
        item = self.person.dice.choice(fit[-3:] if self.person.dice.random() < 0.7 else fit)
        if (act, item.state) != ("delete", "revoked"):
            item.since = None
        if act == "correct":
            new = ledger.new_item(self.user, "fact")
            reply = await self._send(act, {"id": item.id, "text": f"There is a {new.word} in the attic."})
            new.id, new.write, item.corrected_by = reply["memory"]["id"], item.write, new
            ledger.acknowledge(new, "active")
            self.items.append(new)
        else:
            await self._send(act, {"ids": [item.id]})
        states: dict[str, State] = {"correct": "corrected", "revoke": "revoked", "delete": "deleted"}
        ledger.acknowledge(item, states.get(act, "active"))

    async def _send(self, verb: str, body: dict[str, Any]) -> Any:
        once, ledger = uuid.uuid4().hex, self.person.ledger
        reply = await self.person.call("POST", f"/v1/{verb}", body, once)
        ledger.counts[f"{verb} acknowledged"] += 1
        if self.person.dice.random() < _SENT_TWICE:  # as if the reply had been lost
            again = await self.person.call("POST", f"/v1/{verb}", body, once)
            ledger.counts["acknowledged calls sent again"] += 1
            if _ids(again.body) != _ids(reply.body):
                ledger.breach("doubled", f"{verb} gave {_ids(reply.body)} and then {_ids(again.body)}")
        return reply.body


def _ids(reply: dict[str, Any]) -> list[object]:
    return [reply.get("id"), reply.get("episodes"), reply.get("revoked"), reply.get("memory", {}).get("id")]


async def read(user: str, agent: Caller, stop: asyncio.Event) -> None:
    """Asks mostly about what changed last, whoever's it is, and asks twice, so that Redis has a ranking to offer."""
    ledger, dice = agent.ledger, agent.dice
    while not stop.is_set():
        known = [item for item in ledger.items.values() if item.since is not None]
        if dice.random() < 0.9:
            known = [item for item in known if item.user == user]
        if dice.random() < 0.7:
            known = sorted(known, key=lambda item: item.since or 0)[-_RECENT:]
        if known and dice.random() < 0.9:
            item, narrowed = dice.choice(known), dice.random() < 0.5
            for _ in range(dice.randint(1, 2)):
                await ask(user, agent, [item], narrowed=narrowed)
        else:
            reply = await agent.call("GET", "/v1/memories?limit=50")
            ledger.check_served(user, reply.sent_at, reply.text)
        await asyncio.sleep(dice.uniform(0, _LONGEST_PAUSE_S / 2))


async def ask(user: str, agent: Caller, items: Sequence[Item], *, narrowed: bool) -> None:
    """Only a question that is `narrowed` to their writes must find the items: where they rank is not on trial."""
    body = {"query": " ".join(item.word for item in items), "limit": MAX_RESULTS, "min_relevance": 0}
    if narrowed:
        body["filter"] = {"metadata.write": {"in": sorted({item.write for item in items})}}
    reply = await agent.call("POST", "/v1/resolve", body)
    # Only a bulk write may wait for a worker to become searchable, and the reply then says so.
    own = [item for item in items if item.user == user and not (item.kind == "bulk" and reply.body["pending"])]
    wanted = [item for item in own if narrowed or item.state != "active"]
    agent.ledger.check_served(user, reply.sent_at, reply.text, wanted)
