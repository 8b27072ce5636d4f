from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import Field

from trodden.api.schemas.base import Reply
from trodden.domain.memory import Authority, Category, Channel, Effect, Kind, Layer, Origin, Role, Status
from trodden.domain.record import Action


class Source(Reply):
    episode_id: str
    ref: str | None
    conversation: str | None
    quote: str


class Memory(Reply):
    id: str
    layer: Layer
    kind: Kind
    text: str = Field(description="A part of a turn that is hidden or erased reads `[…]`.")
    subject: str | None
    attribute: str | None
    value: str | None
    origin: Origin
    status: Status
    confidence: float
    authority: Authority = Field(description="No value grants permission to act.")
    scope: str | None
    sensitivity: list[Category]
    metadata: dict[str, Any]
    captured_at: datetime
    occurred_at: datetime
    valid_from: datetime | None
    valid_until: datetime | None
    superseded_by: str | None
    conflicts_with: list[str]
    derived_from: list[str]
    sources: list[Source]
    conversation: str | None
    source: Channel
    role: Role | None = Field(description="Of a turn.")
    speaker: str | None
    key: str | None = Field(description="Of a pointer: the SHA-256 of its recipe.")
    effect: Effect | None = Field(description="Of a pointer.")


class HistoryEntry(Reply):
    action: Action
    at: datetime
    memory_id: str = Field(description="The version that this happened to.")
    text: str | None = Field(description="That version's text; null once it is deleted.")
    key_id: str | None = Field(description="The key that did it; null when Trodden did.")
    reason: str | None
    related_id: str | None = Field(description="What replaced it, or what set this off.")


def consent_notice(withheld: Mapping[Category, int]) -> str | None:
    if not withheld:
        return None
    return (
        f"Sensitive memories ({', '.join(withheld)}) are kept but held back until the person consents. To allow them, "
        f'PUT /v1/consents/{next(iter(withheld))} with {{"mode": "allow"}}, using a key with the `govern` scope.'
    )
