"""What the reader of an export gives, and what an import reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from trodden.domain.write import Message

ImportFormat = Literal["trodden", "chatgpt", "claude", "mem0"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportOptions:
    encoding: str | None = None
    mem0_user: str | None = None
    """Whose memories to take from a dump that holds several people's; `*` for everyone's."""


@dataclass(frozen=True, slots=True)
class Chat:
    """A conversation, or a stretch of a long one. Every message has a ref."""

    format: ImportFormat
    conversation: str
    messages: Sequence[Message]


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """One of Mem0's memories."""

    id: str
    text: str
    occurred_at: datetime | None
    expires_at: datetime | None
    metadata: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ImportProblem:
    """It holds no words of the file."""

    position: str
    detail: str


Entry = Chat | Note | ImportProblem


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    status: Literal["running", "done", "failed"] = "running"
    format: ImportFormat | None = None
    progress: float = 0.0
    added: int = 0
    skipped: int = 0
    rejected: int = 0
    problems: tuple[ImportProblem, ...] = ()
    warnings: tuple[str, ...] = ()
    pending: int = 0
    error: str | None = None
