"""The queue. A job says only "do this kind of thing for this user": what there is to do lives in other tables.

A wake-up during a run sets `due_at` again, so none is lost. A worker that dies stops renewing its lease, and
another takes the job.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Integer, and_, case, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from trodden.domain.ids import new_id
from trodden.store.tables.jobs import jobs
from trodden.store.tenant import Repository, among

CHANNEL = "trodden_jobs"
LEASE = timedelta(seconds=10)
_READY_AT = func.coalesce(jobs.c.leased_until, jobs.c.due_at)


@dataclass(frozen=True, slots=True)
class Job:
    user_id: UUID
    kind: str
    lease: str
    failures: int
    """Runs in a row that failed, or were abandoned."""
    abandoned: bool
    """Whether the last run's worker stopped renewing its lease."""


class Jobs(Repository):
    async def wake(self, kind: str, after: timedelta = timedelta()) -> None:
        """Have the job run once `after` has passed, or sooner if it is already due sooner."""
        statement = insert(jobs).values(user_id=self.user_id, kind=kind, due_at=func.now() + after)
        sooner = {"due_at": func.least(jobs.c.due_at, statement.excluded.due_at)}
        upsert = statement.on_conflict_do_update(constraint=jobs.primary_key, set_=sooner)
        await self.run(upsert.returning(func.pg_notify(CHANNEL, "")))


class Queue:
    """The workers' side, across all users."""

    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection

    async def take(self, kinds: list[str]) -> Job | None:
        """Lease the job that has waited longest."""
        ready = (
            select(jobs.c.user_id, jobs.c.kind, jobs.c.lease.is_not(None).label("abandoned"))
            .where(func.now() >= _READY_AT, among(jobs.c.kind, kinds))
            .order_by(_READY_AT)
            .limit(1)
            .with_for_update(skip_locked=True)
            .cte()
        )
        statement = (
            jobs.update()
            .where(jobs.c.user_id == ready.c.user_id, jobs.c.kind == ready.c.kind)
            .values(due_at=None, lease=new_id("run"), leased_until=func.now() + LEASE)
            .values(failures=jobs.c.failures + ready.c.abandoned.cast(Integer))
            .returning(jobs.c.user_id, jobs.c.kind, jobs.c.lease, jobs.c.failures, ready.c.abandoned)
        )
        row = (await self._connection.execute(statement)).first()
        return Job(*row) if row else None

    async def renew(self, job: Job) -> None:
        await self._connection.execute(jobs.update().where(_held(job)).values(leased_until=func.now() + LEASE))

    async def release(self, job: Job, again: timedelta | None, *, failed: bool = False) -> None:
        """End a run. The job stays if it asks to run `again`, or was woken meanwhile."""
        if again is None:
            done = await self._connection.execute(jobs.delete().where(_held(job), jobs.c.due_at.is_(None)))
            if done.rowcount:
                return
        # A job with more to do goes to the back of the queue, so that one user's backlog starves nobody.
        woken = case((jobs.c.due_at.is_not(None), func.greatest(jobs.c.due_at, func.now())))
        due_at: ColumnElement[Any] = woken if again is None else func.least(woken, func.now() + again)
        values = {"due_at": due_at, "lease": None, "leased_until": None, "failures": job.failures + 1 if failed else 0}
        await self._connection.execute(jobs.update().where(_held(job)).values(values))


def _held(job: Job) -> ColumnElement[bool]:
    return and_(jobs.c.user_id == job.user_id, jobs.c.kind == job.kind, jobs.c.lease == job.lease)
