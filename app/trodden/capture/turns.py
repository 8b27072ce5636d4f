"""Prepares messages for storing. Only secrets, and Trodden's own context pasted back, are dropped."""

import re
from collections.abc import Iterable
from dataclasses import replace

from trodden.capture.chunks import chunk
from trodden.domain.memory import Channel, Origin, Role
from trodden.domain.write import Captured, Message, Piece
from trodden.govern.secrets import redact
from trodden.govern.sensitivity import classify

ROLE_OF_TEXT: dict[Channel, Role] = {"user": "user", "agent": "assistant", "tool": "tool", "document": "document"}
_OPEN = re.compile(r"<trodden-memory(?: [^<>]{0,200})?>")
_CLOSE = "</trodden-memory>"


def capture(messages: Iterable[Message], source: Channel) -> list[Captured]:
    captured = []
    for message in messages:
        text = redact(without_own_context(message.text))
        if text.strip():
            role = "document" if source == "document" else message.role
            pieces = tuple(Piece(piece, classify(piece)) for piece in (chunk(text) if role == "document" else [text]))
            captured.append(Captured(replace(message, text=text, role=role), pieces))
    return captured


def without_own_context(text: str) -> str:
    kept, done = [], 0
    while (opening := _OPEN.search(text, done)) and (closing := text.find(_CLOSE, opening.end())) >= 0:
        kept.append(text[done : opening.start()].strip())
        done = closing + len(_CLOSE)
    return "\n".join(filter(None, [*kept, text[done:].strip()])) if kept else text


def origin_of(role: Role, source: Channel) -> Origin:
    """Only the person's own words, sent as theirs, are `stated`."""
    if source in ("tool", "document") or role in ("tool", "document", "system"):
        return "observed"
    return "inferred" if source == "agent" or role == "assistant" else "stated"
