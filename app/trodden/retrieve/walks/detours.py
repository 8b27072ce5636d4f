"""Joins what a walk reached, and what outcomes have taught, with the ranker's own hits."""

import time
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from trodden.domain.question import Hit, Ranking, Stage
from trodden.retrieve.arrays import Floats
from trodden.retrieve.index import Index, turns_of
from trodden.retrieve.query import Query
from trodden.retrieve.scoring import Scored
from trodden.retrieve.slots import BELOW_LIMIT
from trodden.retrieve.walks.graph import Graph
from trodden.retrieve.walks.kinds import kind_of
from trodden.retrieve.walks.steps import fitted_step_weights
from trodden.retrieve.walks.trails import Lesson, Trails
from trodden.retrieve.walks.walker import DISTRUST, Reached, Walker, trusted

_ABOVE_THE_BEST = 1.0
_KEEPS_ORDER = 0.95
_FEWEST_SLOTS_TO_EXPLORE = 5
LINKED = "Is linked to a match"
UNFAMILIAR = "an unfamiliar route, tried to see whether it helps"


@dataclass(frozen=True, slots=True, kw_only=True)
class Terrain:
    graph: Graph
    trails: Trails
    now: datetime
    explore: int | None = None
    """A number that picks an unfamiliar route to try, or None to try none."""
    weights: Floats = field(default_factory=fitted_step_weights)


@dataclass(frozen=True, slots=True)
class Detour:
    """What is to be done to one memory's hit. It needs no index, so it can wait for the cross-encoder."""

    hit: Hit
    """The hit that it gets if it has none, with the score that it has without the walk."""
    walked: Reached | None = None
    lesson: Lesson | None = None


@dataclass(frozen=True, slots=True)
class Detours:
    kind: bytes
    best_score: float
    detours: tuple[Detour, ...]
    tried: Hit | None
    ms: float


def find_detours(index: Index, query: Query, scored: Scored, hits: tuple[Hit, ...], terrain: Terrain) -> Detours | None:
    if not hits:
        return None
    began = time.perf_counter()
    kind = kind_of(query, scored.match.names, index.at(index.rows[hits[0].id]).text)
    lessons = terrain.trails.lessons(kind, terrain.now)
    walker = Walker(index, terrain.graph, scored, lessons, terrain.weights)
    seeds = walker.seeds(hits)
    seats = _Seats(index, scored, hits)
    for reached in sorted(walker.walk(seeds).values(), key=lambda reached: -reached.score)[: query.question.limit + 10]:
        seats.offer(reached.row, walked=reached)
    for (via_id, memory_id), lesson in lessons.items():
        if via_id == memory_id:
            seats.offer(index.rows.get(memory_id, 0), lesson=lesson)
    tried = None
    if terrain.explore is not None and len(hits) >= query.question.limit >= _FEWEST_SLOTS_TO_EXPLORE:
        routes = [route for route in walker.unfamiliar(seeds) if seats.is_free(route)]
        if routes:
            route = routes[terrain.explore % len(routes)]
            tried = _with_path(seats.blank(route.row), route)
            tried = replace(tried, reason=f"{UNFAMILIAR.capitalize()}.", signals={"explored": 1.0})
    ms = round((time.perf_counter() - began) * 1000, 3)
    return Detours(kind, hits[0].score, tuple(seats.detours.values()), tried, ms)


class _Seats:
    """One thing never takes two slots, so what is reached goes to the hit that already stands for it."""

    def __init__(self, index: Index, scored: Scored, hits: tuple[Hit, ...]) -> None:
        self.detours: dict[str, Detour] = {}
        self._index, self._scored, self._least = index, scored, scored.least_relevance
        self._hits: dict[str, Hit] = {}
        self._by_turn: dict[str, Hit] = {}
        self._by_text: dict[str, Hit] = {}
        for hit in hits:
            self._seat(hit)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {row: place for place, row in enumerate(self._scored.candidates.rows.tolist())}

    def offer(self, row: int, *, walked: Reached | None = None, lesson: Lesson | None = None) -> None:
        if not self._scored.rules.eligible[row]:
            return
        if (hit := self._standing_for(row)) is None:
            hit = self.blank(row)
            if max(hit.relevance, walked.relevance if walked else 0) < self._least or not (walked or hit.relevance):
                return
            self._seat(hit)
        elif hit.outdated:
            return  # lifted, it could pass the claim that replaced it
        earlier = self.detours.get(hit.id, Detour(hit))
        if walked and (earlier.walked or self._standing_for(self._index.rows[walked.path[0].from_id]) is hit):
            return
        self.detours[hit.id] = Detour(hit, earlier.walked or walked, lesson or earlier.lesson)

    def is_free(self, route: Reached) -> bool:
        return route.relevance >= self._least and self._standing_for(route.row) is None

    def blank(self, row: int) -> Hit:
        index, scored = self._index, self._scored
        # A claim has its turn's score, unless another of the turn's claims is what earned it.
        turn = int(index.columns.turn[row])
        place = self._places.get(row, None if index.ids[turn] in self._by_turn else self._places.get(turn))
        return Hit(
            id=index.ids[row],
            score=-np.inf if place is None else float(scored.scores[place]),
            relevance=0.0 if place is None else float(scored.relevance[place]),
            reason="Is a weaker match.",
            outdated=scored.rules.is_outdated(index, row),
        )

    def _seat(self, hit: Hit) -> None:
        memory = self._index.at(self._index.rows[hit.id])
        self._hits[hit.id] = hit
        self._by_text.setdefault(memory.text, hit)
        for turn in turns_of(memory):
            self._by_turn.setdefault(turn, hit)

    def _standing_for(self, row: int) -> Hit | None:
        memory = self._index.at(row)
        shown_turns = (self._hits[turn] for turn in sorted(turns_of(memory)) if turn in self._hits)
        return (
            self._hits.get(memory.id)
            or self._by_turn.get(memory.id)
            or next(shown_turns, self._by_text.get(memory.text))
        )


def take_detours(ranking: Ranking, found: Detours, limit: int) -> Ranking:
    hits = {hit.id: hit for hit in ranking.hits}
    best = ranking.hits[0].score
    for detour in found.detours:
        hit = hits.get(detour.hit.id, detour.hit)
        if detour.walked:
            hit = _with_path(hit, detour.walked._replace(score=detour.walked.score + best - found.best_score))
        hits[hit.id] = hit
    best = max(hit.score for hit in hits.values())
    hits.update((d.hit.id, _with_lesson(hits[d.hit.id], d.lesson, best)) for d in found.detours if d.lesson)
    ordered = sorted(hits.values(), key=lambda hit: -hit.score)
    if found.tried:
        ordered.insert(limit - 1, replace(found.tried, score=ordered[limit - 1].score))
    kept, moved = ordered[:limit], [hits[detour.hit.id] for detour in found.detours]
    left_out = {**ranking.left_out, **{hit.id: BELOW_LIMIT for hit in ordered[limit:]}}
    for hit in kept:
        left_out.pop(hit.id, None)
    walk = Stage("walk", found.ms, tuple((hit.id, hit.score) for hit in sorted(moved, key=lambda hit: -hit.score)))
    stages = (*ranking.stages, walk)
    return Ranking(hits=tuple(kept), stages=stages, left_out=left_out, degraded=ranking.degraded, kind=found.kind)


def _with_path(hit: Hit, walked: Reached) -> Hit:
    """The two ways of finding it add up as chances do. It shows the path when that counted for more."""
    score = round(float(np.logaddexp(hit.score, walked.score)), 4)
    relevance = max(hit.relevance, walked.relevance)
    hit_by_path = walked.score > hit.score
    hit = replace(hit, score=score, relevance=relevance, signals={**hit.signals, "walk": round(walked.score, 3)})
    if not hit_by_path:
        return hit
    path = tuple(
        {
            "from": hop.from_id,
            "to": hop.to_id,
            "relation": hop.way.relation,
            "direction": "backward" if hop.way.backwards else "forward",
            "confidence": hop.way.confidence,
            "path_value": round(hop.value, 3),
        }
        for hop in walked.path
    )
    return replace(hit, path=path, reason=f"{LINKED}.")


def _with_lesson(hit: Hit, lesson: Lesson, best: float) -> Hit:
    """Bad outcomes lower the score and leave the relevance, so the only answer to a question is never hidden."""
    if lesson.value > 0:
        lift = _KEEPS_ORDER * trusted(lesson.value) * (best + _ABOVE_THE_BEST - hit.score)
    else:
        lift = DISTRUST * lesson.value
    signals = {"learned": round(lesson.value, 3), "uses": lesson.uses, "age_days": round(lesson.age_days, 1)}
    return replace(
        hit,
        score=round(hit.score + lift, 4),
        reason=f"{hit.reason[:-1]}; {lesson}.",
        signals={**hit.signals, **signals},
    )
