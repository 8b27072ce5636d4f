"""Turns by their place in a conversation, and the other readings that consolidation makes of the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Text, and_, cast, exists, func, or_, select, true, union
from sqlalchemy.dialects.postgresql import insert

from trodden.domain.record import Record
from trodden.store.records import Records
from trodden.store.tables.claims import spent
from trodden.store.tables.jobs import work
from trodden.store.tables.memories import IN_ORDER, memories
from trodden.store.tenant import Repository, among

_IS_TURN = memories.c.layer == "episodic"


@dataclass(frozen=True, slots=True)
class Stretch:
    """The turns of one conversation and scope that no summary covers."""

    conversation: str
    scope: str | None
    first_seq: int
    last_seq: int
    state: str
    """Differs whenever one of them has been added, cut, hidden or shown again."""


class Conversations(Repository):
    async def with_earlier(self, turn_ids: Sequence[str], count: int) -> list[Record]:
        """These turns and the `count` before each, in order. With no conversation, a write's turns belong together."""
        turn, earlier = memories.alias("turn"), memories.alias("earlier")
        before = self.select(earlier, earlier.c.id).where(earlier.c.layer == "episodic", earlier.c.seq < turn.c.seq)
        threaded = before.where(earlier.c.conversation == turn.c.conversation).order_by(earlier.c.seq.desc())
        loose = before.where(earlier.c.seq >= turn.c.seq - count, earlier.c.captured_at == turn.c.captured_at)
        near = union(threaded.limit(count).correlate(turn), loose.correlate(turn)).lateral()
        statement = select(near.c.id).select_from(turn.join(near, true()))
        found = await self.run(statement.where(self.mine(turn), among(turn.c.id, turn_ids)).distinct())
        return await Records(self.tenant).where(among(memories.c.id, {*turn_ids, *found.scalars()}))

    async def old(self, said_before: datetime, stored_before: datetime, fewest: int) -> list[Stretch]:
        same = (memories.c.conversation, memories.c.scope)
        marks = func.concat(memories.c.veiled, memories.c.hidden, memories.c.cut_at, memories.c.retired_at)
        state = func.concat(func.count(), " ", func.sum(func.hashtext(marks)))
        waiting = exists().where(self.mine(work), work.c.memory_id == memories.c.id, work.c.stage == "extract")
        statement = (
            self.select(memories, *same, func.min(memories.c.seq), func.max(memories.c.seq), cast(state, Text))
            .where(memories.c.kind == "turn", memories.c.conversation.is_not(None), ~self._summarised())
            .group_by(*same)
            .having(
                func.count() >= fewest,
                func.max(memories.c.occurred_at) <= said_before,
                func.max(memories.c.captured_at) <= stored_before,
                ~func.bool_or(waiting),
            )
            .order_by(func.min(memories.c.seq))
        )
        return [Stretch(*row) for row in await self.run(statement)]

    async def bereft(self) -> list[Record]:
        """Compressed turns whose summary is gone."""
        return await Records(self.tenant).where(_IS_TURN, memories.c.status == "compressed", ~self._summarised())

    async def turns(self, stretches: Sequence[Stretch]) -> list[Record]:
        return await Records(self.tenant).where(_IS_TURN, or_(*map(_within, stretches)))

    async def latest(self, kind: str, count: int) -> list[Record]:
        newest = (
            self.select(memories, memories.c.id)
            .where(IN_ORDER, memories.c.kind == kind)
            .order_by(memories.c.seq.desc())
        )
        return await Records(self.tenant).where(among(memories.c.id, (await self.run(newest.limit(count))).scalars()))

    async def last_turn_at(self) -> datetime | None:
        statement = (
            self.select(memories, memories.c.captured_at).where(IN_ORDER, _IS_TURN).order_by(memories.c.seq.desc())
        )
        return (await self.run(statement.limit(1))).scalar()

    async def lapsed(self, now: datetime) -> list[Record]:
        return await Records(self.tenant).where(memories.c.status == "active", memories.c.valid_until <= now)

    def _summarised(self) -> ColumnElement[bool]:
        """A summary covers the turns of its conversation and scope that arrived before it was made."""
        same = (memories.c.conversation, memories.c.scope)
        summaries = self.select(memories, *same, func.max(memories.c.seq).label("seq"))
        covered = summaries.where(memories.c.kind == "summary", ~memories.c.direct).group_by(*same).subquery()
        return exists().where(
            covered.c.conversation == memories.c.conversation,
            func.coalesce(covered.c.scope, "") == func.coalesce(memories.c.scope, ""),
            covered.c.seq > memories.c.seq,
        )


def _within(stretch: Stretch) -> ColumnElement[bool]:
    return and_(
        memories.c.conversation == stretch.conversation,
        memories.c.scope.is_not_distinct_from(stretch.scope),
        memories.c.seq.between(stretch.first_seq, stretch.last_seq),
    )


class Spent(Repository):
    async def among(self, digests: Iterable[bytes]) -> set[bytes]:
        return set((await self.run(self.select(spent).where(among(spent.c.digest, digests)))).scalars())

    async def add(self, digests: Iterable[bytes]) -> None:
        await self.insert(insert(spent).on_conflict_do_nothing(), ({"digest": digest} for digest in digests))
