"""A memory as it is stored, with nothing hidden. Replies are never made from these, but from `Memory`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from trodden.domain.memory import Authority, Category, Channel, Kind, Layer, Origin, Role, SensitiveSpan, Span, Status

Hidden = Literal["revoked", "withheld", "emptied"]
"""Why agents cannot see a memory. An `emptied` turn has no words left outside revoked or corrected claims."""

Action = Literal[
    "created",
    "confirmed",
    "proposed",
    "rejected",
    "started",
    "refined",
    "reinstated",
    "expired",
    "superseded",
    "compressed",
    "corrected",
    "revoked",
    "restored",
    "deleted",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    id: str
    seq: int
    layer: Layer
    kind: Kind
    text: str
    captured_at: datetime
    occurred_at: datetime
    origin: Origin = "stated"
    status: Status = "active"
    """Never `revoked`: revoking is kept apart in `revoked_at`, so that restoring finds the status as it was."""
    confidence: float = 1.0
    authority: Authority = "context"
    subject: str | None = None
    attribute: str | None = None
    value: str | None = None
    scope: str | None = None
    sensitivity: tuple[Category, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    retired_at: datetime | None = None
    superseded_by: str | None = None
    conflicts_with: tuple[str, ...] = ()
    derived_from: tuple[str, ...] = ()
    conversation: str | None = None
    source: Channel = "user"
    role: Role | None = None
    speaker: str | None = None
    ref: str | None = None
    sensitive_spans: tuple[SensitiveSpan, ...] = ()
    key_id: str | None = None
    """The key that wrote it, or the turn that it came from."""
    governed: bool = False
    """Whether that key had `govern`."""
    direct: bool = False
    """A caller gave it as a fact, so it stands without any turn."""
    cut_at: datetime | None = None
    """When a delete last erased a part of this turn."""
    revoked_at: datetime | None = None
    """Set only on what was revoked by name. `hidden` also covers what that reached."""
    hidden: Hidden | None = None
    veiled: str | None = None
    """A turn's text with its hidden spans blanked; None when nothing in it is hidden."""
    withheld: tuple[Category, ...] = ()
    """The categories that await consent here."""
    withheld_text: str | None = None
    """The words that await consent. They are indexed apart, only to be counted."""

    @property
    def is_turn(self) -> bool:
        return self.layer == "episodic"

    @property
    def shown(self) -> str | None:
        """The text that agents get, if any."""
        return None if self.hidden else self.veiled or self.text


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceSpan:
    """The words of a turn that a memory rests on."""

    memory_id: str
    episode_id: str
    start: int
    end: int
    cited: bool = False
    """A summary cites a span: it falls when any of its citations does, and erasing it leaves the turn alone."""
    revoked: bool = False

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """One line of a memory's history."""

    memory_id: str
    action: Action
    at: datetime
    key_id: str | None = None
    """None when Trodden did it."""
    reason: str | None = None
    related_id: str | None = None
