"""A bound on the work that one user can have waiting. Only new memories are refused, and never a correction."""

from trodden.domain.errors import RateLimited
from trodden.domain.user import User
from trodden.store.tenant import Tenant
from trodden.store.work import STAGES, Work

MOST_TASKS = 1_000_000
MOST_SMALL_TASKS = 50_000
"""Apart, so that a large import does not shut out the user's conversation."""
CHECKED_EVERY = 100
"""Memories. A refused write adds none, so the next is checked too."""


async def refuse_if_behind(tenant: Tenant, user: User) -> None:
    if user.last_seq * len(STAGES) <= MOST_SMALL_TASKS:
        return
    work = Work(tenant)
    if await work.exceeds(MOST_SMALL_TASKS, small=True) or await work.exceeds(MOST_TASKS):
        raise RateLimited(
            "This user has too much work waiting. Send more once GET /v1/status shows less, or add workers.",
            retry_after_s=30,
        )
