"""Webhooks in: a hook, what its sender reports, and the log of its deliveries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from trodden.domain.write import Message

HookFormat = Literal["standard", "github", "slack"]
Outcome = Literal["stored", "edited", "deleted", "unchanged", "ignored", "invalid", "refused"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Hook:
    id: str
    format: HookFormat
    label: str | None
    scope: str | None
    secret: bytes = field(repr=False)
    """Sealed, as is the one before it."""
    created_at: datetime
    rotated_at: datetime | None = None
    old_secret: bytes | None = field(default=None, repr=False)
    old_secret_until: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Posting:
    """Something was said, or reworded, at the source."""

    messages: Sequence[Message]
    conversation: str | None
    """With None, its messages cannot be edited or removed later."""
    within: str = ""
    """Where its refs are unique, if not in all that the hook brings."""
    metadata: Mapping[str, str | None] = field(default_factory=dict)
    version: datetime | None = None
    """When the source wrote this wording. Deliveries can overtake each other."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Removal:
    """Something was deleted at the source."""

    ref: str
    within: str = ""
    conversation: str | None = None
    """One that goes with it, as an issue's comments do."""


@dataclass(frozen=True, slots=True)
class Report:
    """One delivery, read."""

    id: str
    """The same each time that it is delivered."""
    event: str
    change: Posting | Removal | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """What a hook knows of one thing at its source. It holds no words, and outlives the thing."""

    digest: bytes
    conversation_digest: bytes | None = None
    memory_ids: tuple[str, ...] = ()
    """The turns of every wording that it has had."""
    version: datetime | None = None
    removed: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    id: str
    event: str | None
    outcome: Outcome
    received_at: datetime
    times: int = 1
    write_id: str | None = None
    detail: str | None = None
