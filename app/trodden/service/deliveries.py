"""Receiving a webhook: checking its signature, and storing what it reports once."""

import asyncio
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from trodden.capture.hooks.github import read_github
from trodden.capture.hooks.signatures import Headers, verify
from trodden.capture.hooks.slack import read_slack
from trodden.capture.hooks.standard import read_standard
from trodden.capture.turns import capture
from trodden.domain.errors import BadSignature, Invalid, NotFound, RequestError
from trodden.domain.hook import Delivery, Hook, Outcome, Posting, Removal, Report
from trodden.domain.ids import LATEST, new_id
from trodden.domain.limits import MAX_TEXT
from trodden.domain.times import utcnow
from trodden.domain.user import User
from trodden.domain.write import Captured, Envelope
from trodden.govern.secrets import redact
from trodden.service.core import Service
from trodden.service.deletion import purge
from trodden.service.postings import Mirror
from trodden.service.signing import unseal
from trodden.service.unit import reading, writing
from trodden.store.hooks import Deliveries, Hooks
from trodden.store.tenant import Tenant
from trodden.store.users import Users

_NO_HOOK = "No hook has this URL. It may have been removed; GET /v1/hooks lists those that exist."
_LONGEST_LINK = 2_000


@dataclass(frozen=True, slots=True)
class Inbox:
    """A hook and its owner."""

    user: User
    hook: Hook


async def find_inbox(service: Service, owner: str, hook_id: str) -> Inbox:
    try:
        user_id = UUID(owner)
    except ValueError:
        raise NotFound(_NO_HOOK) from None
    async with reading(service.database, user_id) as tenant:
        hook, user = None if hook_id == LATEST else await Hooks(tenant).get(hook_id), await Users(tenant).get()
    if hook is None or user is None:
        raise NotFound(_NO_HOOK)
    return Inbox(user, hook)


async def admit(service: Service, inbox: Inbox, headers: Headers, raw: bytes) -> None:
    """Only a signed delivery counts against the rate limit, so that knowing the URL is not enough to use it up."""
    hook, user_id = inbox.hook, inbox.user.user_id
    overlapping = hook.old_secret_until is not None and utcnow() < hook.old_secret_until
    sealed = filter(None, [hook.secret, hook.old_secret if overlapping else None])
    accepted = [await unseal(service, user_id, one) for one in sealed]
    try:
        await asyncio.to_thread(verify, hook.format, accepted, headers, raw)
    except BadSignature as error:
        await log_refusal(service, inbox, error)
        raise
    await service.rate_limit.check(user_id)


async def log_refusal(service: Service, inbox: Inbox, error: RequestError) -> None:
    """Each kind of refusal has one line, with a count, so strangers can neither fill the log nor hold up the user."""
    outcome: Outcome = "refused" if isinstance(error, BadSignature) else "invalid"
    delivery = Delivery(id=new_id("dlv"), event=None, outcome=outcome, received_at=utcnow(), detail=error.detail)
    async with service.database.statements() as connection:
        await Deliveries(Tenant(connection, inbox.user.user_id), inbox.hook.id).log(outcome.encode(), delivery)


async def receive(service: Service, inbox: Inbox, headers: Headers, body: Any) -> Delivery:
    report, captured = await asyncio.to_thread(_read, inbox, headers, body)
    hook, change = inbox.hook, report.change
    async with writing(service.database, inbox.user.user_id) as unit:
        if await Hooks(unit.tenant).get(hook.id) is None:
            raise NotFound(_NO_HOOK)
        log, digest = Deliveries(unit.tenant, hook.id), unit.user.digest("delivery", report.id)
        if earlier := await log.again(digest):
            return earlier
        outcome: Outcome = "ignored"
        write_id = None
        if isinstance(change, Removal):
            outcome = await Mirror(unit, hook.id).remove(change)
        elif change is not None and captured:
            outcome, write_id = await Mirror(unit, hook.id).store(change, captured, _envelope(hook, change))
        delivery = Delivery(
            id=new_id("dlv"), event=report.event, outcome=outcome, received_at=unit.now, write_id=write_id
        )
        await log.log(digest, delivery)
    if unit.erased:
        await purge(service, inbox.user.user_id)
    return delivery


def _read(inbox: Inbox, headers: Headers, body: Any) -> tuple[Report, list[Captured]]:
    match inbox.hook.format:
        case "github":
            report = read_github(headers, body)
        case "slack":
            report = read_slack(body)
        case "standard":
            report = read_standard(inbox.hook.id, headers, body, inbox.user.zone)
    messages = report.change.messages if isinstance(report.change, Posting) else ()
    if any(len(message.text) > MAX_TEXT for message in messages):
        raise Invalid(f"The event has more than {MAX_TEXT:,} characters of text. Send less in each event.")
    # Whatever the body says of itself, it came from outside: `tool` makes every turn observed.
    return report, capture(messages, "tool")


def _envelope(hook: Hook, posting: Posting) -> Envelope:
    metadata = {name: redact(value[:_LONGEST_LINK]) for name, value in posting.metadata.items() if value}
    return Envelope(
        conversation=posting.conversation, source="tool", scope=hook.scope, metadata={**metadata, "hook": hook.id}
    )
