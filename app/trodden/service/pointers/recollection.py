"""Asks a `recall` pointer's question."""

from dataclasses import dataclass, field
from typing import Any

from trodden.domain.memory import Category, Layer, Memory
from trodden.domain.pointer import Pointer, Tier
from trodden.domain.question import Question
from trodden.domain.times import utcnow
from trodden.domain.user import User
from trodden.service.core import Service
from trodden.service.search import Search, search

# Pointers are left out, or one could come to be its own input.
_LAYERS: tuple[Layer, ...] = ("episodic", "semantic", "procedural", "identity")


@dataclass(slots=True)
class Recollection:
    service: Service
    user: User
    pointer: Pointer
    force: bool
    tier: Tier = "L1"
    withheld: dict[Category, int] = field(default_factory=dict)
    served: list[Memory] = field(default_factory=list)

    async def ask(self, query: str, limit: int) -> list[dict[str, Any]]:
        user, now = self.user, utcnow()
        question = Question(
            text=query, zone=user.zone, now=now, as_of=now, limit=limit, scope=self.pointer.scope, layers=_LAYERS
        )
        key = user.digest("recall", user.version, query, limit, self.pointer.scope, int(now.timestamp()) // 60)
        found = await search(self.service, Search(user=user, question=question, cache_key=None if self.force else key))
        hits = [(hit, found.memories[hit.id]) for hit in found.ranked.ranking.hits if hit.id in found.memories]
        current = [
            memory
            for hit, memory in hits
            # A conclusion drawn from this pointer is no evidence for it.
            if not hit.outdated and memory.status != "proposed" and self.pointer.id not in memory.derived_from
        ]
        self.tier, self.withheld = found.tier, found.ranked.withheld
        self.served = current
        # In order of arrival, so that a shift in ranking alone is no change of value.
        return [
            {
                "id": memory.id,
                "text": memory.text,
                "origin": memory.origin,
                "occurred_at": memory.occurred_at.isoformat(),
            }
            for memory in sorted(current, key=lambda memory: memory.seq)
        ]
