"""Walks from the best matches for up to four hops, within a fixed budget of work."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import exp, log
from typing import NamedTuple

import numpy as np

from trodden.domain.link import MOST_HOPS, SAME_ENTITY
from trodden.domain.question import Hit
from trodden.retrieve.arrays import Floats, Mask
from trodden.retrieve.index import Index, turns_of
from trodden.retrieve.scoring import Scored
from trodden.retrieve.walks import steps
from trodden.retrieve.walks.graph import Graph, Way
from trodden.retrieve.walks.trails import Lessons

SEEDS = 5
FRONTIER = 8
FAN = 40
_TWINS = 4
_FAINTEST = log(0.02)
_WORTH_GOING_ON = log(0.1)
_UNFAMILIAR = log(0.02)
_RELEVANCE_FADING = 0.6
_FULL_TRUST = 0.8
DISTRUST = 5.0


class Hop(NamedTuple):
    from_id: str
    to_id: str
    way: Way
    value: float


class Reached(NamedTuple):
    row: int
    score: float
    relevance: float
    covered: Mask
    path: tuple[Hop, ...] = ()


class Option(NamedTuple):
    start: Reached
    row: int
    way: Way
    fan_out: int


def trusted(value: float) -> float:
    """Five good outcomes in a row earn full trust."""
    return min(value / _FULL_TRUST, 1.0)


class Walker:
    """Only what could itself be a result is ever stepped on, so nothing hidden or narrowed away lends a path."""

    def __init__(self, index: Index, graph: Graph, scored: Scored, lessons: Lessons, weights: Floats) -> None:
        self._index, self._graph, self._lessons, self._weights = index, graph, lessons, weights
        self._match, self._eligible = scored.match, scored.rules.eligible.data

    def seeds(self, hits: Sequence[Hit]) -> list[Reached]:
        """A claim and its turn are one thing, so the links of both are followed."""
        index, seeds = self._index, {}
        for hit in hits[:SEEDS]:
            row = index.rows[hit.id]
            turns = [index.rows.get(turn, 0) for turn in sorted(turns_of(index.at(row)))[:_TWINS]]
            for twin in (row, *turns, *index.claims.get(hit.id, ())[:_TWINS]):
                if twin not in seeds and self._eligible[twin] and self._graph.degree(index.ids[twin]):
                    seeds[twin] = Reached(twin, hit.score, hit.relevance, self._match.counts[:, twin] > 0)
        return list(seeds.values())

    def walk(self, seeds: list[Reached]) -> dict[int, Reached]:
        """The best path to each row."""
        best: dict[int, Reached] = {}
        frontier, top = seeds, max((seed.score for seed in seeds), default=0.0)
        for _ in range(MOST_HOPS):
            options = list(self.options(frontier, self._is_open))
            improved = {}
            for option, carried in zip(options, self._carried(options), strict=True):
                score = option.start.score + carried
                if carried >= _FAINTEST and (option.row not in best or score > best[option.row].score):
                    improved[option.row] = best[option.row] = self._step(option, carried)
            # A path that a caller drew, or that outcomes have trodden, goes on however faint it has become.
            going = [
                reached
                for reached in improved.values()
                if reached.score - top >= _WORTH_GOING_ON or reached.path[-1].way.given or reached.path[-1].value > 0
            ]
            frontier = sorted(going, key=lambda reached: -reached.score)[:FRONTIER]
            if not frontier:
                break
        return best

    def unfamiliar(self, seeds: list[Reached]) -> list[Reached]:
        """One step along each link of which outcomes have taught nothing yet."""
        options = self.options(seeds, lambda start, end, _: not self._value(start, end))
        return [self._step(option, _UNFAMILIAR) for option in options]

    def options(self, frontier: list[Reached], wanted: Callable[[int, int, Way], bool]) -> Iterator[Option]:
        """`wanted` takes the rows at the two ends of a step, and its way."""
        rows, ids, eligible = self._index.rows, self._index.ids, self._eligible
        for start in frontier:
            behind = {hop.from_id for hop in start.path}
            around = [
                (row, way)
                for other, way in islice(self._graph.around(ids[start.row]), FAN)
                if other not in behind and eligible[row := rows.get(other, 0)]
            ]
            for row, way in around:
                if wanted(start.row, row, way):
                    yield Option(start, row, way, len(around))

    def signals(self, options: Sequence[Option]) -> Floats:
        ids = self._index.ids
        candidates = steps.Steps(
            ends=np.array([option.row for option in options]),
            confidence=np.array([option.way.confidence for option in options]),
            covered=np.array([option.start.covered for option in options]),
            fan_out=np.array([option.fan_out for option in options]),
            fan_in=np.array([self._graph.degree(ids[option.row]) for option in options]),
        )
        return steps.signals(self._index, self._match, candidates)

    def _is_open(self, start: int, end: int, way: Way) -> bool:
        return steps.is_walked(way) or (bool(self._lessons) and self._value(start, end) > 0)

    def _value(self, start: int, end: int) -> float:
        if not self._lessons:
            return 0.0
        lesson = self._lessons.get((self._index.ids[start], self._index.ids[end]))
        return lesson.value if lesson else 0.0

    def _carried(self, options: Sequence[Option]) -> list[float]:
        named = [option for option in options if rests_on_name(option.way)]
        fitted = iter(steps.by_name(self.signals(named), self._weights).tolist() if named else ())
        carried = []
        for option in options:
            plain = next(fitted) if rests_on_name(option.way) else steps.by_relation(option.way, option.fan_out)
            value = self._value(option.start.row, option.row)
            carried.append(max(plain, _FAINTEST) * (1 - trusted(value)) if value > 0 else plain + DISTRUST * value)
        return carried

    def _step(self, option: Option, carried: float) -> Reached:
        start, ids = option.start, self._index.ids
        return Reached(
            option.row,
            start.score + carried,
            start.relevance * exp(_RELEVANCE_FADING * carried),
            start.covered | (self._match.counts[:, option.row] > 0),
            (*start.path, Hop(ids[start.row], ids[option.row], option.way, self._value(start.row, option.row))),
        )


def rests_on_name(way: Way) -> bool:
    return way.relation == SAME_ENTITY and not way.given
