"""The operator's view and repairs. Unlike all else here, these cross users, and no user's request runs them."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import Text, func, literal, null, or_, select, text, true
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from trodden.store.connections import APPLICATION
from trodden.store.tables.entries import entries, vectors
from trodden.store.tables.jobs import jobs, work
from trodden.store.tables.links import trails
from trodden.store.tables.memories import memories
from trodden.store.tables.recalls import recalls
from trodden.store.tables.users import installation, users
from trodden.store.work import FAILED_AFTER


@dataclass(frozen=True, slots=True)
class JobsOfKind:
    kind: str
    due: int
    age_s: float
    failing: int


@dataclass(frozen=True, slots=True)
class WorkOfStage:
    stage: str
    pending: int
    failed: int
    error: str | None


@dataclass(frozen=True, slots=True)
class Failure:
    """One user's work of one kind, which is set aside."""

    user: str
    kind: str
    count: int
    attempts: int
    next_try: datetime | None
    error: str | None


class Upkeep:
    def __init__(self, connection: AsyncConnection) -> None:
        self._run = connection.execute

    async def jobs(self) -> list[JobsOfKind]:
        ready_at = func.coalesce(jobs.c.leased_until, jobs.c.due_at)
        due = func.count().filter(or_(jobs.c.lease.is_not(None), ready_at <= func.now()))
        age = func.greatest(func.extract("epoch", func.now() - func.min(ready_at)), 0)
        rows = await self._run(
            select(jobs.c.kind, due, age, func.count().filter(jobs.c.failures > 0)).group_by(jobs.c.kind)
        )
        return [JobsOfKind(kind, count, float(age_s), failing) for kind, count, age_s, failing in rows]

    async def work(self) -> list[WorkOfStage]:
        failed = work.c.attempts >= FAILED_AFTER
        counts = func.count().filter(~failed), func.count().filter(failed), func.max(work.c.error).filter(failed)
        return [WorkOfStage(*row) for row in await self._run(select(work.c.stage, *counts).group_by(work.c.stage))]

    async def failures(self, user_id: UUID | None) -> list[Failure]:
        summary = func.count(), func.max(work.c.attempts), func.min(work.c.retry_at), func.max(work.c.error)
        of_work = select(users.c.handle, work.c.stage, *summary).join_from(
            work, users, work.c.user_id == users.c.user_id
        )
        of_work = of_work.where(work.c.attempts >= FAILED_AFTER).group_by(users.c.handle, work.c.stage)
        of_jobs = select(users.c.handle, jobs.c.kind, literal(1), jobs.c.failures, jobs.c.due_at, null())
        of_jobs = of_jobs.join_from(jobs, users, jobs.c.user_id == users.c.user_id).where(jobs.c.failures > 0)
        whose = users.c.user_id == user_id if user_id else true()
        return [Failure(*row) for rows in (of_work, of_jobs) for row in await self._run(rows.where(whose))]

    async def setting(self, name: str) -> str | None:
        return (await self._run(select(installation.c.value).where(installation.c.name == name))).scalar()

    async def other_connections(self) -> int:
        """Those of other Trodden processes to this database."""
        others = text(
            "SELECT count(*) FROM pg_stat_activity "
            "WHERE datname = current_database() AND application_name = :name AND pid <> pg_backend_pid()"
        )
        count: int = (await self._run(others, {"name": APPLICATION})).scalar_one()
        return count

    async def discard_vectors(self, model: str) -> None:
        """Drop all that the old model made, and put every searchable memory back on the work list."""
        for table in (entries, vectors, trails):
            await self._run(table.delete())
        await self._run(recalls.update().values(worded=recalls.c.worded.op("-")(literal("kind", Text))))
        worded = or_(memories.c.hidden.is_(None), memories.c.withheld_text.is_not(None))
        tasks = select(
            memories.c.user_id, memories.c.id, literal("index"), memories.c.seq, true(), func.length(memories.c.text)
        )
        columns = ["user_id", "memory_id", "stage", "seq", "bulk", "size"]
        await self._run(insert(work).from_select(columns, tasks.where(worded)).on_conflict_do_nothing())
        wakes = insert(jobs).from_select(
            ["user_id", "kind", "due_at"], select(users.c.user_id, literal("index"), func.now())
        )
        await self._run(wakes.on_conflict_do_update(constraint=jobs.primary_key, set_={"due_at": func.now()}))
        await self._run(users.update().values(version=users.c.version + 1))
        await self._run(installation.delete().where(installation.c.name == "embedding_model"))
        await self._run(installation.insert().values(name="embedding_model", value=model))
