"""The work list: which stage each memory still has to pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, get_args

from sqlalchemy import func, or_
from sqlalchemy.dialects.postgresql import insert

from trodden.domain.record import Record
from trodden.store.tables.jobs import work
from trodden.store.tenant import Repository, among

Stage = Literal["index", "extract", "forget"]
STAGES: tuple[Stage, ...] = get_args(Stage)
FAILED_AFTER = 3
"""Attempts after which work shows as failed. It is still tried, so that it finishes once the cause is mended."""


@dataclass(frozen=True, slots=True)
class Task:
    memory_id: str
    size: int
    bulk: bool
    attempts: int
    error: str | None


@dataclass(frozen=True, slots=True)
class Progress:
    pending: int
    failed: int
    error: str | None


class Work(Repository):
    async def add(self, stage: Stage, records: Sequence[Record], *, bulk: bool) -> None:
        rows = (
            {"memory_id": record.id, "stage": stage, "seq": record.seq, "size": len(record.text), "bulk": bulk}
            for record in records
        )
        await self.insert(insert(work).on_conflict_do_nothing(), rows)

    async def due(self, stage: Stage, limit: int) -> list[Task]:
        """Small writes first, then in order of arrival."""
        statement = (
            self.select(work, work.c.memory_id, work.c.size, work.c.bulk, work.c.attempts, work.c.error)
            .where(work.c.stage == stage, or_(work.c.retry_at.is_(None), work.c.retry_at <= func.now()))
            .order_by(work.c.bulk, work.c.seq)
            .limit(limit)
        )
        return [Task(*row) for row in await self.run(statement)]

    async def latest_small(self, stage: Stage, limit: int) -> list[Task]:
        statement = (
            self.select(work, work.c.memory_id, work.c.size, work.c.bulk, work.c.attempts, work.c.error)
            .where(work.c.stage == stage, ~work.c.bulk, work.c.attempts == 0)
            .order_by(work.c.seq.desc())
            .limit(limit)
        )
        return [Task(*row) for row in await self.run(statement)]

    async def next_retry(self, stage: Stage) -> timedelta | None:
        wait = func.min(func.coalesce(work.c.retry_at, func.now())) - func.now()
        return (await self.run(self.select(work, wait).where(work.c.stage == stage))).scalar()

    async def finish(self, stage: Stage, memory_ids: Iterable[str]) -> set[str]:
        """Gives those that were still to do: what is missing was deleted, or finished by someone else."""
        statement = self.delete(work).where(work.c.stage == stage, among(work.c.memory_id, memory_ids))
        return set((await self.run(statement.returning(work.c.memory_id))).scalars())

    async def fail(self, stage: Stage, memory_ids: Iterable[str], error: str, retry_after: timedelta) -> None:
        statement = self.update(work).where(work.c.stage == stage, among(work.c.memory_id, memory_ids))
        await self.run(statement.values(attempts=work.c.attempts + 1, error=error, retry_at=func.now() + retry_after))

    async def retry_now(self) -> None:
        await self.run(self.update(work).where(work.c.retry_at.is_not(None)).values(retry_at=None))

    async def exceeds(self, tasks: int, *, small: bool = False) -> bool:
        statement = self.select(work, work.c.seq).offset(tasks).limit(1)
        if small:
            statement = statement.where(among(work.c.stage, STAGES), ~work.c.bulk)
        return (await self.run(statement)).first() is not None

    async def progress(self, memory_ids: Iterable[str] | None = None, stage: Stage | None = None) -> Progress:
        failed = work.c.attempts >= FAILED_AFTER
        count = func.count(work.c.memory_id.distinct())
        statement = self.select(
            work, count.filter(~failed), count.filter(failed), func.max(work.c.error).filter(failed)
        )
        if memory_ids is not None:
            statement = statement.where(among(work.c.memory_id, memory_ids))
        if stage is not None:
            statement = statement.where(work.c.stage == stage)
        return Progress(*(await self.run(statement)).one())
