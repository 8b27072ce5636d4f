"""One user's links, by the memory at either end."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trodden.domain.link import CALLER, Link

_NODE_BYTES, _EDGE_BYTES = 150, 20


class Way(NamedTuple):
    """A link as seen from one of its ends. Equal ways are shared, so an edge costs two pointers."""

    relation: str
    confidence: float
    given: bool
    backwards: bool


class Graph:
    def __init__(self) -> None:
        self._ends: dict[str, list[str]] = {}
        self._ways: dict[str, list[Way]] = {}
        self._shared: dict[Way, Way] = {}
        self._edges = 0

    @property
    def nbytes(self) -> int:
        return _NODE_BYTES * 2 * len(self._ends) + _EDGE_BYTES * self._edges

    def degree(self, memory_id: str) -> int:
        return len(self._ends.get(memory_id, ()))

    def around(self, memory_id: str) -> Iterator[tuple[str, Way]]:
        """Callers' links first, then the newest."""
        return zip(reversed(self._ends.get(memory_id, ())), reversed(self._ways.get(memory_id, ())), strict=True)

    def apply(self, links: Iterable[Link], changed: Iterable[str] = ()) -> None:
        """`links` must hold every link that touches a changed memory."""
        gone = {memory_id for memory_id in changed if memory_id in self._ends}
        for neighbour in {other for memory_id in gone for other in self._ends[memory_id]} | gone:
            ends, ways = self._ends.pop(neighbour), self._ways.pop(neighbour)
            kept = [] if neighbour in gone else [place for place, other in enumerate(ends) if other not in gone]
            self._edges += len(kept) - len(ends)
            if kept:
                self._ends[neighbour], self._ways[neighbour] = [ends[at] for at in kept], [ways[at] for at in kept]
        ids: dict[str, str] = {}  # so that an id with many links is held once
        for link in links:
            start, end = ids.setdefault(link.from_id, link.from_id), ids.setdefault(link.to_id, link.to_id)
            given = link.evidence == CALLER
            self._add(start, end, Way(link.relation, link.confidence, given, False))
            self._add(end, start, Way(link.relation, link.confidence, given, True))

    def _add(self, memory_id: str, other: str, way: Way) -> None:
        ends, ways = self._ends.setdefault(memory_id, []), self._ways.setdefault(memory_id, [])
        place = len(ways)
        while not way.given and place and ways[place - 1].given:
            place -= 1
        ends.insert(place, other)
        # A caller's label is their own words, so it must not outlive its link in the shared table.
        ways.insert(place, way if way.given else self._shared.setdefault(way, way))
        self._edges += 1
