"""What ChatGPT's and Claude's conversations share: ids, dates, and a bad message that spares the rest."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from trodden.capture.fields import label_at, time_at
from trodden.capture.imports import chatgpt, claude
from trodden.domain.errors import Invalid
from trodden.domain.imports import Chat, Entry, ImportFormat, ImportProblem
from trodden.domain.limits import MAX_LABEL, MAX_TEXT
from trodden.domain.memory import Role
from trodden.domain.text import clean
from trodden.domain.write import Message

_STRETCH_MESSAGES, _STRETCH_CHARS = 200, 200_000


@dataclass(frozen=True, slots=True)
class Dialect:
    format: ImportFormat
    time_field: str
    messages: Callable[[Any], list[tuple[str, Any]]]
    spoken: Callable[[Any], Iterator[tuple[Role, str]]]


DIALECTS = {
    "mapping": Dialect("chatgpt", "create_time", chatgpt.kept_branch, chatgpt.spoken),
    "chat_messages": Dialect("claude", "created_at", claude.listed, claude.spoken),
}
"""By the field that gives each away."""


def read_chat(record: Any, dialect: Dialect, position: str, zone: ZoneInfo) -> Iterator[Entry]:
    messages: list[Message] = []
    when = time_at(record, dialect.time_field, zone)
    for number, (ref, raw) in enumerate(dialect.messages(record), 1):
        try:
            said = list(dialect.spoken(raw))
            when = time_at(raw, dialect.time_field, zone) or when
        except Invalid as error:
            yield ImportProblem(f"{position}, message {number}", error.detail)
            continue
        for place, (role, text) in enumerate(said):
            own = clean(ref)[: MAX_LABEL - 16] + (f"/{place}" if place else "")
            if len(text) > MAX_TEXT:
                yield ImportProblem(f"{position}, message {number}", f"A text has over {MAX_TEXT:,} characters.")
            elif text.strip():
                messages.append(Message(role=role, text=text, ref=own, occurred_at=when))
    if messages:
        named = next(filter(None, (label_at(record, name) for name in ("conversation_id", "id", "uuid"))), None)
        conversation = named or hashlib.sha256(repr(messages[0]).encode()).hexdigest()[:32]
        yield from (Chat(dialect.format, conversation, stretch) for stretch in _stretches(messages))


def _stretches(messages: Sequence[Message]) -> Iterator[Sequence[Message]]:
    """Each is short enough for one transaction."""
    start = size = 0
    for end, message in enumerate(messages, 1):
        size += len(message.text)
        if end == len(messages) or end - start >= _STRETCH_MESSAGES or size >= _STRETCH_CHARS:
            yield messages[start:end]
            start, size = end, 0
