"""Queues a unit's events for the user's subscriptions, in the unit's own transaction."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from trodden.domain.ids import new_id
from trodden.domain.record import Event
from trodden.domain.subscription import EVENT_TYPES, EventType, News, Notice
from trodden.domain.user import User
from trodden.store.jobs import Jobs
from trodden.store.subscriptions import Notices, Subscriptions
from trodden.store.tenant import Tenant

_TYPE_OF = {kind.removeprefix("memory."): kind for kind in EVENT_TYPES}
_IDS_IN_A_NOTICE = 1_000


async def queue_notices(tenant: Tenant, user: User, now: datetime, events: Sequence[Event], news: list[News]) -> None:
    happened = [(kind, data) for kind, data in _happenings(events, news) if kind in user.subscribed]
    if happened:
        subscriptions = await Subscriptions(tenant).all()
        await Notices(tenant).add(
            Notice(
                id=new_id("ntc"),
                subscription_id=subscription.id,
                type=kind,
                data={"user": user.handle, **data},
                occurred_at=now,
                status="waiting" if kind == "write.finished" else "pending",
                due_at=None if kind == "write.finished" else now,
            )
            for subscription in subscriptions
            for kind, data in happened
            if kind in subscription.events
        )
    # Any unit may be the one that ends a write's last piece of work.
    if happened or "write.finished" in user.subscribed:
        await Jobs(tenant).wake("notify")


def _happenings(events: Sequence[Event], news: list[News]) -> Iterator[tuple[EventType, dict[str, Any]]]:
    groups: dict[tuple[EventType, str | None], dict[str, None]] = defaultdict(dict)
    for kind, ids in news:
        groups[kind, None].update(dict.fromkeys(ids))
    for event in events:
        if noted := _TYPE_OF.get(event.action):
            successor = event.related_id if event.action in ("superseded", "corrected") else None
            groups[noted, successor][event.memory_id] = None
    for write_id in groups.pop(("write.finished", None), ()):
        yield "write.finished", {"write_id": write_id}
    for (kind, successor), group in groups.items():
        ids, more = list(group), {"superseded_by": successor} if successor else {}
        for start in range(0, len(ids), _IDS_IN_A_NOTICE):
            yield kind, {"ids": ids[start : start + _IDS_IN_A_NOTICE], **more}
