"""Which stored values may stand, judged from what is known of them and without reading any."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from trodden.domain.memory import Category
from trodden.domain.pointer import ANY_AGE, Limits, Pointer
from trodden.pointers.resolver import Resolver

FAILURE_KEPT_S = 5


class Graph:
    def __init__(
        self,
        roots: Sequence[Pointer],
        pointers: Mapping[str, Pointer],
        resolvers: Mapping[str, Resolver[Any]],
        limits: Limits,
        allowed: frozenset[Category],
        now: datetime,
    ) -> None:
        self._pointers, self._resolvers, self._limits, self._allowed = pointers, resolvers, limits, allowed
        self._now = now
        self._fresh: dict[str, bool] = {}
        self._strictest: dict[str, float] = {}
        for root in roots:
            for pointer in (pointers[step] for step in root.graph):
                if pointer.max_stale_s is not None:
                    for step in pointer.graph:
                        self._strictest[step] = min(self._strictest.get(step, math.inf), _seconds(pointer.max_stale_s))

    def max_stale_s(self, pointer: Pointer) -> float:
        """The caller's; else the strictest of its own and those of the pointers above it; else its resolver's."""
        if self._limits.max_stale_s is not None:
            return _seconds(self._limits.max_stale_s)
        resolver = self._resolvers.get(pointer.resolver)
        return self._strictest.get(pointer.id, _seconds(resolver.max_stale_s) if resolver else 0)

    def is_young(self, pointer: Pointer) -> bool:
        """Whether its last value may stand, provided that its inputs are the same."""
        if pointer.pinned:
            return True
        if pointer.fetched_at is None or pointer.effect == "write" or self._limits.force:
            return False
        return not ages(pointer) or (self._now - pointer.fetched_at).total_seconds() <= self.max_stale_s(pointer)

    def is_fresh(self, pointer: Pointer) -> bool:
        """Whether it and all below it may stand, so that no input need be read."""
        if pointer.id not in self._fresh:
            inputs = [self._pointers[step] for step in pointer.input_ids]
            self._fresh[pointer.id] = (
                not pointer.personal
                and self.is_young(pointer)
                and all(map(self.is_fresh, inputs))
                and pointer.basis == basis_of([self.token(each) for each in inputs])
            )
        return self._fresh[pointer.id]

    def as_of(self, pointer: Pointer) -> datetime | None:
        """Of a fresh pointer. An input that was fetched again unchanged makes all above it younger."""
        steps = (self._pointers[step] for step in pointer.graph)
        return oldest([step.fetched_at for step in steps if ages(step)])

    def recent_failure(self, pointer: Pointer, basis: bytes) -> str | None:
        if pointer.failed_at is None or pointer.failed_basis != basis or self._limits.force:
            return None
        return pointer.error if (self._now - pointer.failed_at).total_seconds() < FAILURE_KEPT_S else None

    def token(self, pointer: Pointer) -> bytes:
        """Stands for its value as consent now shows it, so that a change of consent is a change of input."""
        return (pointer.digest or b"") + ",".join(sorted(pointer.sensitive.keys() - self._allowed)).encode()


def ages(pointer: Pointer) -> bool:
    """A blob never does, and a pure step is as old as its inputs."""
    return not pointer.pinned and (pointer.effect != "pure" or not pointer.input_ids)


def basis_of(tokens: Sequence[bytes]) -> bytes:
    return hashlib.sha256(b" ".join(token.hex().encode() for token in tokens)).digest()[:16]


def oldest(moments: Sequence[datetime | None]) -> datetime | None:
    return min(filter(None, moments), default=None)


def _seconds(max_stale_s: float) -> float:
    return math.inf if max_stale_s == ANY_AGE else max_stale_s
