"""Finds the few hundred memories worth ranking, for a user whose index is not loaded."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cache
from math import log

import numpy as np
from sqlalchemy import (
    CTE,
    BigInteger,
    ColumnElement,
    CompoundSelect,
    Text,
    Uuid,
    and_,
    any_,
    bindparam,
    func,
    literal,
    literal_column,
    or_,
    select,
    true,
    union,
    union_all,
)
from sqlalchemy.dialects.postgresql import ARRAY, array

from trodden.domain.entry import Entry, Vector
from trodden.domain.link import CALLER, CAUSES, DERIVED_FROM, MOST_HOPS, SAME_ENTITY, SUPPORTS, Link
from trodden.domain.question import Question
from trodden.domain.user import Reader, User
from trodden.store.conditions import condition
from trodden.store.entries import Searchable, salted
from trodden.store.links import Links
from trodden.store.tables.entries import entries, vectors
from trodden.store.tables.links import links, trails
from trodden.store.tables.memories import memories, sources
from trodden.store.tenant import Repository, Tenant, among

_NEAREST = 70
_BEST_WORDED = 70
_NEIGHBOURS = 2
_WALKED_FROM = 5
_MOST_LINKS = 60


@dataclass(frozen=True, slots=True)
class Found:
    entries: list[Entry]
    links: list[Link]
    size: int
    frequencies: dict[int, int]


class Candidates(Repository):
    def __init__(self, tenant: Tenant, user: User, question: Question) -> None:
        super().__init__(tenant)
        self._user = user
        self._limit = question.limit
        self._narrowing: list[ColumnElement[bool]] = []
        if question.layers is not None:
            self._narrowing.append(among(memories.c.layer, question.layers))
        if question.scope is not None:
            self._narrowing.append(or_(memories.c.scope.is_(None), memories.c.scope == question.scope))
        if question.filter is not None:
            self._narrowing.append(condition(question.filter, Reader(user)))
        if question.without:
            self._narrowing.append(~among(memories.c.id, question.without))

    async def find(
        self, vector: Vector, terms: Sequence[int], near_spellings: Callable[[Container[int]], list[int]]
    ) -> Found:
        """`near_spellings` gives what to look for in place of the terms that no memory holds."""
        size = (await self.run(self.select(vectors, func.count()))).scalar_one()
        postings = await self._postings(terms)
        if spellings := near_spellings({term for term, ids in postings.items() if not ids}):
            postings |= await self._postings(spellings)
        nearest, best_worded = await self._nearest(vector), await self._best_worded(postings, size)
        ids = await self._around(nearest + best_worded)
        links = await self._links(ids, {*nearest[:_WALKED_FROM], *best_worded[:_WALKED_FROM]})
        ids.update(end for link in links for end in (link.from_id, link.to_id))
        found = await Searchable(self.tenant, self._user).shown(among(memories.c.id, ids))
        return Found(found, links, size, {term: len(ids) for term, ids in postings.items()})

    async def _links(self, ids: set[str], likeliest: set[str]) -> list[Link]:
        """One hop by name from the likeliest matches, and four along links that were drawn, reasoned or trodden."""
        store = Links(self.tenant)
        found = set(await store.walkable(likeliest, links.c.relation == SAME_ENTITY, limit=_MOST_LINKS))
        ends = (links.c.from_id, links.c.to_id)
        trodden = (
            self.select(trails, true()).where(trails.c.via_id == one, trails.c.memory_id == other).limit(1)
            for one, other in (ends, ends[::-1])
        )
        far = or_(
            links.c.evidence == CALLER,
            among(links.c.relation, (CAUSES, DERIVED_FROM, SUPPORTS)),
            *(step.scalar_subquery() for step in trodden if self._user.learned_version),
        )
        seen, wave = set(ids), ids
        for _ in range(MOST_HOPS):
            reached = await store.walkable(wave, far, limit=_MOST_LINKS)
            found.update(reached)
            wave = {end for link in reached for end in (link.from_id, link.to_id)} - seen
            seen |= wave
        return sorted(found, key=lambda link: (link.from_id, link.to_id, link.relation))

    def _narrowed(self, memory_id: ColumnElement[str]) -> ColumnElement[bool]:
        if not self._narrowing:
            return true()
        return memory_id.in_(self.select(memories, memories.c.id).where(*self._narrowing))

    async def _nearest(self, vector: Vector) -> list[str]:
        # An exact scan of one user's rows: an approximate index would return too few for a small user.
        statement = self.select(vectors, vectors.c.memory_id).where(self._narrowed(vectors.c.memory_id))
        ordered = statement.order_by(vectors.c.vector.max_inner_product(np.asarray(vector)))
        return list((await self.run(ordered.limit(max(_NEAREST, self._limit)))).scalars())

    async def _postings(self, terms: Sequence[int]) -> dict[int, list[str]]:
        unsalted = dict(zip(salted(self.user_id, terms), terms, strict=True))
        wanted = func.unnest(literal(list(unsalted), ARRAY(BigInteger))).column_valued("term")
        holders = self.select(entries, func.array_agg(entries.c.memory_id)).where(
            entries.c.terms.contains(array([wanted]))
        )
        rows = await self.run(select(wanted, holders.correlate_except(entries).scalar_subquery()))
        return {unsalted[term]: ids or [] for term, ids in rows}

    async def _best_worded(self, postings: dict[int, list[str]], size: int) -> list[str]:
        scores: dict[str, float] = {}
        for ids in postings.values():
            rarity = log(1 + (size - len(ids) + 0.5) / (len(ids) + 0.5))
            for memory_id in ids:
                scores[memory_id] = scores.get(memory_id, 0.0) + rarity
        ids = list(scores)
        if self._narrowing:
            statement = self.select(memories, memories.c.id).where(among(memories.c.id, ids), *self._narrowing)
            ids = list((await self.run(statement)).scalars())
        return sorted(ids, key=lambda memory_id: (scores[memory_id], memory_id), reverse=True)[
            : max(_BEST_WORDED, self._limit)
        ]

    async def _around(self, seeds: list[str]) -> set[str]:
        rows = await self.tenant.connection.execute(_around(), {"user_id": self.user_id, "seeds": seeds})
        return set(rows.scalars())


@cache
def _around() -> CompoundSelect[str]:
    """The seeds, their turns, the turns either side, the claims of all those, what replaced them, and identity.

    It is built once, since that takes longer than running it.
    """
    user_id, seeds = bindparam("user_id", type_=Uuid), bindparam("seeds", type_=ARRAY(Text))
    own, own_sources = memories.c.user_id == user_id, sources.c.user_id == user_id

    def within(column: ColumnElement[str], found: CTE) -> ColumnElement[bool]:
        # As an array it is looked up by index, whatever the planner guesses of its length.
        return column == any_(func.array(select(found.c.id).scalar_subquery(), type_=ARRAY(Text)))

    quoted = select(sources.c.episode_id).where(own_sources, sources.c.memory_id == any_(seeds), ~sources.c.cited)
    turns = union(select(func.unnest(seeds).label("id")), quoted).cte("turns")
    other = memories.alias("other")
    beside = select(other.c.id).correlate(memories).where(other.c.user_id == memories.c.user_id)
    near = beside.where(other.c.conversation == memories.c.conversation, other.c.layer == "episodic").limit(_NEIGHBOURS)
    sides = union_all(
        near.where(other.c.seq < memories.c.seq).order_by(other.c.seq.desc()),
        near.where(other.c.seq > memories.c.seq).order_by(other.c.seq),
        beside.where(
            and_(memories.c.conversation.is_(None), other.c.captured_at == memories.c.captured_at),
            other.c.seq.between(memories.c.seq - _NEIGHBOURS, memories.c.seq + _NEIGHBOURS),
        ),
    ).lateral()
    neighbours = select(sides.c.id).select_from(memories.join(sides, true()))
    neighbours = neighbours.where(own, within(memories.c.id, turns), memories.c.layer == "episodic")
    said = union(select(turns.c.id), neighbours).cte("said")
    claims = select(sources.c.memory_id).where(own_sources, within(sources.c.episode_id, said))
    held = union(select(said.c.id), claims).cte("held")
    return union_all(
        select(held.c.id),
        select(memories.c.superseded_by).where(own, within(memories.c.id, held), memories.c.superseded_by.is_not(None)),
        select(memories.c.id).where(own, memories.c.layer == literal_column("'identity'")),
    )
