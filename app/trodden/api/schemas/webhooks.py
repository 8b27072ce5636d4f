from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from trodden.api.schemas.base import Body, Label, NotBlank, Reply, example
from trodden.domain.hook import HookFormat, Outcome
from trodden.domain.subscription import EVENT_TYPES, EventType, NoticeStatus

Secret = Annotated[str, Field(max_length=1024), NotBlank]
_SHOWN_ONCE = "Shown once. Null when an `Idempotency-Key` replays the request."
_WEEK_S = 7 * 86_400


class HookRequest(Body):
    model_config = example({"format": "standard", "label": "my notes"})

    format: HookFormat
    secret: Secret | None = Field(None, description="One is made if you give none. Slack issues its own.")
    label: Label | None = None
    scope: Label | None = Field(None, description="The scope of all that the hook brings.")


class RotationRequest(Body):
    model_config = example({"overlap_s": 3600})

    secret: Secret | None = None
    overlap_s: int = Field(0, ge=0, le=_WEEK_S, description="How long the old secret is still accepted.")


class Hook(Reply):
    id: str
    url: str = Field(description="Where the sender POSTs.")
    format: HookFormat
    label: str | None
    scope: str | None
    created_at: datetime
    rotated_at: datetime | None


class IssuedHook(Hook):
    secret: str | None = Field(description=_SHOWN_ONCE)


class Delivery(Reply):
    id: str
    event: str | None
    outcome: Outcome
    received_at: datetime
    times: int = Field(description="How often it arrived. All `refused` deliveries share a line, as do `invalid` ones.")
    write_id: str | None
    detail: str | None


class Challenge(Reply):
    """The answer to Slack's check of a new URL."""

    challenge: str


class SubscriptionRequest(Body):
    model_config = example({"url": "https://example.invalid/trodden", "events": ["memory.deleted"]})

    url: str = Field(max_length=2048)
    events: list[EventType | Literal["*"]] = Field(["*"], min_length=1, max_length=32)
    secret: Secret | None = Field(None, description="`whsec_` and base64. One is made if you give none.")

    def wanted(self) -> list[EventType]:
        return [kind for kind in EVENT_TYPES if kind in self.events or "*" in self.events]


class Subscription(Reply):
    id: str
    url: str
    events: list[EventType]
    created_at: datetime


class IssuedSubscription(Subscription):
    secret: str | None = Field(description=_SHOWN_ONCE)


class Notice(Reply):
    id: str = Field(description="Its `webhook-id`.")
    type: EventType
    data: dict[str, Any]
    occurred_at: datetime
    status: NoticeStatus = Field(description="`waiting` until its write has finished; `failed` once given up.")
    attempts: int
    due_at: datetime | None = Field(description="When it will next be tried.")
    error: str | None
