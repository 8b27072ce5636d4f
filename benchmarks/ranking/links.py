"""The links that the worker makes of a store, without a database."""

from collections import defaultdict
from collections.abc import Sequence

from trodden.domain.link import FOLLOWS, Holder, Link
from trodden.domain.memory import Memory
from trodden.evolve.linking import by_name, nearest_holders
from trodden.evolve.names import find_names
from trodden.retrieve.walks.graph import Graph


def graph_of(memories: Sequence[Memory]) -> Graph:
    """Those by name, and from each turn to the one before."""
    holders: dict[int, list[Holder]] = defaultdict(list)
    last: dict[str | None, str] = {}
    links: list[Link] = []
    for memory in sorted(memories, key=lambda memory: memory.seq):
        names = find_names(memory.text)
        known = {name.key: nearest_holders(holders[name.key], memory.seq) for name in names}
        links += by_name(memory.id, memory.kind, names, known)
        for name in names:
            holders[name.key].append(Holder(memory.id, memory.seq, name.sure, name.about))
        if memory.layer == "episodic":
            if memory.conversation in last:
                links.append(Link(memory.id, last[memory.conversation], FOLLOWS, 1.0, ""))
            last[memory.conversation] = memory.id
    graph = Graph()
    graph.apply(links)
    return graph
