"""What was acknowledged, and whether a reply agrees with it. Each memory holds a made-up word that no other has."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

State = Literal["unsent", "active", "revoked", "corrected", "deleted"]
Breach = Literal["lost", "doubled", "served when hidden", "shown to another", "unfinished", "bad reply", "crash"]

_SYLLABLES = [first + second for first in "bdfgklmnprtv" for second in "aiou"]
_WORD = re.compile(r"zq[a-z]{6}x")


@dataclass(slots=True)
class Item:
    word: str
    user: str
    kind: str
    claims: int = 0
    """How many claims its turn must give."""
    id: str = ""
    write: int = 0
    """In its metadata, which its claims and corrections keep."""
    corrected_by: "Item | None" = field(default=None, repr=False)
    state: State = "unsent"
    since: int | None = None
    """When `state` was acknowledged, on the ledger's clock. None while a change is under way, when either may show."""


@dataclass(slots=True)
class Ledger:
    items: dict[str, Item] = field(default_factory=dict)
    breaches: list[tuple[Breach, str]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    waits_for_503: list[float] = field(default_factory=list)
    _clock: "itertools.count[int]" = field(default_factory=itertools.count)

    def now(self) -> int:
        return next(self._clock)

    def new_item(self, user: str, kind: str, claims: int = 0) -> Item:
        # Multiplying by a prime scatters the words, so that no two in a row pass for a typing slip.
        number, base = len(self.items) * 70_001, len(_SYLLABLES)
        word = f"zq{''.join(_SYLLABLES[number // base**place % base] for place in range(3))}x"
        self.items[word] = Item(word, user, kind, claims)
        return self.items[word]

    def acknowledge(self, item: Item, state: State) -> None:
        item.state, item.since = state, self.now()

    def breach(self, kind: Breach, detail: str) -> None:
        self.breaches.append((kind, detail))

    def check_served(self, user: str, sent_at: int, reply: str, wanted: Iterable[Item] = ()) -> None:
        """`reply` is all that an agent was sent for a request made at `sent_at`. It must hold what is `wanted`."""
        words = set(_WORD.findall(reply))
        for item in (self.items[word] for word in words):
            if item.user != user:
                self.breach("shown to another", f"{item} was shown to {user}")
            elif item.state != "active" and _settled(item, sent_at):
                self.breach("served when hidden", str(item))
        for item in wanted:
            if _settled(item, sent_at):
                self.counts[f"questions about something {'active' if item.state == 'active' else 'hidden'}"] += 1
                if item.state == "active" and item.word not in words:
                    self.breach("lost", f"{item} was not found")

    def check_stored(self, user: str, memories: Sequence[dict[str, Any]]) -> None:
        """`memories` is all that the user has, in every status, once nothing is under way."""
        holding: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        for memory in memories:
            for word in set(_WORD.findall(memory["text"])):
                holding[word].append(memory)
                if self.items[word].user != user:
                    self.breach("shown to another", f"{self.items[word]} is stored for {user}")
        for item in self.items.values():
            if item.user == user:
                self._check_item(item, holding[item.word])

    def _check_item(self, item: Item, held: list[dict[str, Any]]) -> None:
        latest = item
        while latest.corrected_by:
            latest = latest.corrected_by
        # Revoking or deleting a correction reaches the wordings that it replaced.
        state = item.state if latest.state == "active" else latest.state
        if state == "deleted":
            if held:
                self.breach("served when hidden", f"{item} is still stored")
            return
        held = [memory for memory in held if not memory["derived_from"] and memory["kind"] != "summary"]
        own = [memory for memory in held if memory["id"] == item.id]
        # Two equal claims would be merged into one with two sources.
        claims = sum(max(len(memory["sources"]), 1) for memory in held if memory not in own)
        if not own or own[0]["status"] != state:
            self.breach("lost", f"{item} is {own[0]['status'] if own else 'missing'}")
        elif item.state == "active" and claims < item.claims:
            self.breach("lost", f"{item} has no claim")
        if claims > item.claims:
            self.breach("doubled", f"{item} is held by {[memory['id'] for memory in held]}")


def _settled(item: Item, before: int) -> bool:
    return item.since is not None and item.since < before
