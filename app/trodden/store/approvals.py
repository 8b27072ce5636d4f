"""Approvals: each allows one run of a pointer that writes."""

from sqlalchemy import and_, case, func

from trodden.domain.page import Page, Paging
from trodden.domain.pointer import Approval, ApprovalStatus
from trodden.store.tables.pointers import approvals
from trodden.store.tenant import Repository, row_of

WAITING = and_(approvals.c.status == "granted", approvals.c.expires_at > func.now())
_STATUS = case((and_(approvals.c.status == "granted", ~WAITING), "expired"), else_=approvals.c.status).label("status")
_COLUMNS = [_STATUS, *(column for column in approvals.c if column.name not in ("user_id", "status"))]


class Approvals(Repository):
    async def add(self, approval: Approval) -> None:
        await self.insert(approvals, [row_of(approval)])

    async def get(self, approval_id: str) -> Approval | None:
        row = (await self.run(self.select(approvals, *_COLUMNS).where(approvals.c.id == approval_id))).first()
        return Approval(**row._mapping) if row else None

    async def page(self, paging: Paging) -> Page[Approval]:
        """Newest first."""
        start = paging.number or 0
        statement = self.select(approvals, *_COLUMNS).order_by(approvals.c.created_at.desc(), approvals.c.id)
        rows = await self.run(statement.offset(start).limit(paging.limit + 1))
        return paging.page([Approval(**row) for row in rows.mappings()], lambda _: start + paging.limit)

    async def use(self, pointer_id: str) -> str | None:
        """Use up the oldest that waits, and give its id. The user's row must be locked."""
        waiting = self.select(approvals, approvals.c.id).where(approvals.c.pointer_id == pointer_id, WAITING)
        approval_id: str | None = (await self.run(waiting.order_by(approvals.c.created_at).limit(1))).scalar()
        if approval_id:
            await self.mark(approval_id, "running")
        return approval_id

    async def mark(self, approval_id: str, status: ApprovalStatus) -> None:
        await self.run(self.update(approvals).where(approvals.c.id == approval_id).values(status=status))
