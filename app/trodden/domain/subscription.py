"""Webhooks out: a subscription, and each notice that is sent to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, get_args

EventType = Literal[
    "write.finished", "memory.proposed", "memory.superseded", "memory.corrected", "memory.revoked", "memory.deleted"
]
EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)
News = tuple[EventType, Sequence[str]]
"""An event, and the ids that it is about."""
NoticeStatus = Literal["waiting", "pending", "delivered", "failed"]
"""A `waiting` notice is about a write that has not finished."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Subscription:
    id: str
    url: str
    events: tuple[EventType, ...]
    secret: bytes = field(repr=False)
    """Sealed."""
    created_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Notice:
    id: str
    subscription_id: str
    type: EventType
    data: Mapping[str, Any]
    """Ids, and never content."""
    occurred_at: datetime
    status: NoticeStatus = "pending"
    attempts: int = 0
    due_at: datetime | None = None
    error: str | None = None
