"""The job that sends notices: each is signed, sent at least once, and tried again with back-off."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

import msgspec
from standardwebhooks.webhooks import Webhook

from trodden.domain.errors import Unavailable
from trodden.domain.subscription import Notice, Subscription
from trodden.domain.times import utcnow
from trodden.providers.outbound import Call, Caps, OutboundError, Reply
from trodden.service.core import Service
from trodden.service.signing import unseal
from trodden.store.subscriptions import Notices, Subscriptions
from trodden.store.tenant import Tenant

WAITS_S = (1, 5, 30, 120, 600, 1_800, 7_200, 21_600, 43_200, 86_400)
_CAPS = Caps(seconds=10, redirects=0, sent_bytes=2**20, decoded_bytes=2**20)
_BATCH = 500
# A slow receiver must not keep a worker from other jobs.
_TURN_S = 2


async def notify(service: Service, user_id: UUID) -> timedelta | None:
    """It takes no lock on the user: only this job changes a notice once it is queued."""
    async with service.database.statements() as connection:
        tenant = Tenant(connection, user_id)
        await Notices(tenant).release_finished(utcnow())
        subscriptions = await Subscriptions(tenant).all()
    waits = await asyncio.gather(*(_serve(service, user_id, subscription) for subscription in subscriptions))
    return min((wait for wait in waits if wait is not None), default=None)


async def _serve(service: Service, user_id: UUID, subscription: Subscription) -> timedelta | None:
    async with service.database.statements() as connection:
        due = await Notices(Tenant(connection, user_id)).due(subscription.id, utcnow(), _BATCH)
    tried = await _send_all(service, user_id, subscription, due) if due else []
    async with service.database.statements() as connection:
        notices = Notices(Tenant(connection, user_id))
        if tried:
            await notices.save(tried)
            await notices.prune(subscription.id, utcnow())
        next_due = await notices.next_due(subscription.id)
    return None if next_due is None else max(next_due - utcnow(), timedelta())


async def _send_all(service: Service, user_id: UUID, subscription: Subscription, due: Sequence[Notice]) -> list[Notice]:
    tried: list[Notice] = []
    deadline = time.monotonic() + _TURN_S
    try:
        signer = Webhook(await unseal(service, user_id, subscription.secret))
        while len(tried) < len(due) and time.monotonic() < deadline:
            notice = due[len(tried)]
            tried.append(_answered(notice, await _send(service, subscription.url, signer, notice)))
    except (OutboundError, Unavailable) as error:
        # A receiver that cannot be reached fails them all alike, and is not asked once for each.
        tried += [_failed(notice, str(error)) for notice in due[len(tried) :]]
    return tried


async def _send(service: Service, url: str, signer: Webhook, notice: Notice) -> Reply:
    body = msgspec.json.encode({"type": notice.type, "timestamp": notice.occurred_at, "data": notice.data})
    now = utcnow()
    headers = {
        "content-type": "application/json",
        "webhook-id": notice.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(notice.id, now, body),
    }
    return await service.outbound.send(Call(url=url, method="POST", headers=headers, body=body, caps=_CAPS))


def _answered(notice: Notice, reply: Reply) -> Notice:
    if 200 <= reply.status < 300:
        return replace(notice, status="delivered", attempts=notice.attempts + 1, due_at=None, error=None)
    asked = reply.headers.get("retry-after", "")[:9]
    return _failed(notice, f"The receiver answered {reply.status}.", int(asked) if asked.isdecimal() else 0)


def _failed(notice: Notice, error: str, asked_s: int = 0) -> Notice:
    failed = replace(notice, attempts=notice.attempts + 1, error=error)
    if notice.attempts >= len(WAITS_S):
        return replace(failed, status="failed", due_at=None)
    wait_s = max(WAITS_S[notice.attempts], min(asked_s, WAITS_S[-1]))
    return replace(failed, due_at=utcnow() + timedelta(seconds=wait_s))
