"""Grouping texts that say much the same, in time linear in their number."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_GROUPS_A_TERM = 20


def alike(items: Iterable[tuple[T, frozenset[int]]], least: float) -> list[list[T]]:
    """Each item joins the group whose first member shares the most of its terms, if at least `least` (Jaccard)."""
    groups: list[tuple[frozenset[int], list[T]]] = []
    by_term: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_GROUPS_A_TERM))
    for item, terms in items:
        near = {number for term in terms for number in by_term[term]}
        share, number = max(((_share(terms, groups[number][0]), number) for number in near), default=(0.0, 0))
        if share >= least:
            groups[number][1].append(item)
        elif terms:
            for term in terms:
                by_term[term].append(len(groups))
            groups.append((terms, [item]))
    return [members for _, members in groups]


def _share(a: frozenset[int], b: frozenset[int]) -> float:
    return len(a & b) / len(a | b)
