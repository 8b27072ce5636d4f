"""Events signed as Standard Webhooks: a text, chat messages, a deletion, or any JSON."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from trodden.capture.fields import dig, first_time, label_at, text_at, time_at
from trodden.capture.hooks.signatures import Headers
from trodden.capture.messages import read_messages
from trodden.domain.errors import Invalid
from trodden.domain.hook import Posting, Removal, Report
from trodden.domain.limits import MAX_LABEL, MAX_MESSAGES, MAX_TEXT
from trodden.domain.memory import Role
from trodden.domain.text import clean
from trodden.domain.times import utcnow
from trodden.domain.write import Message
from trodden.govern.secrets import redact_json

_DESCRIBING = {"text", "type", "author", "url", "ref", "conversation", "occurred_at", "timestamp"}
_EVENT_TYPE = re.compile(r"[\w.:/-]{1,64}", re.ASCII)
_LONGEST_NAME = 200


def read_standard(hook_id: str, headers: Headers, body: Any, zone: ZoneInfo) -> Report:
    delivery = headers.get("webhook-id") or headers["svix-id"]
    if _is_chat(dig(body, "messages")):
        return Report(delivery, "messages", _chat(hook_id, body, zone))
    if dig(body, "deleted") is True and text_at(body, "ref") and body.keys() <= {"deleted", *_DESCRIBING}:
        return Report(delivery, "deleted", Removal(ref=_name(body, "ref"), within=_name(body, "conversation")))
    if isinstance(dig(body, "text"), str):
        return Report(delivery, "text", _text(hook_id, delivery, body, zone))
    kind = text_at(body, "type")
    posting = _posting("\n".join(_lines(body)), body, delivery, first_time(body, "timestamp"))
    return Report(delivery, kind if _EVENT_TYPE.fullmatch(kind) else "json", posting)


def _is_chat(messages: Any) -> bool:
    """Other senders have a `messages` too, in shapes of their own."""
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        return False
    return any("role" in message or "content" in message for message in messages)


def _chat(hook_id: str, body: Any, zone: ZoneInfo) -> Posting:
    if len(body["messages"]) > MAX_MESSAGES:
        raise Invalid(f"messages has more than {MAX_MESSAGES:,} items. Send it in several events.")
    when, named = time_at(body, "occurred_at", zone), _name(body, "conversation")
    return Posting(
        messages=[replace(one, occurred_at=one.occurred_at or when) for one in read_messages(body["messages"], zone)],
        conversation=_conversation(hook_id, named) if named else None,
        within=named,
        metadata={"url": text_at(body, "url")},
    )


def _text(hook_id: str, delivery: str, body: Any, zone: ZoneInfo) -> Posting:
    ref, named = _name(body, "ref"), _name(body, "conversation")
    # What has no place of its own, such as an author who is an object, is kept as further lines.
    rest = _lines({name: value for name, value in body.items() if name not in _DESCRIBING or isinstance(value, dict)})
    when = time_at(body, "occurred_at", zone) or first_time(body, "timestamp")
    return replace(
        _posting("\n".join([body["text"], *rest]), body, ref or delivery, when),
        conversation=_conversation(hook_id, named) if ref or named else None,
        within=named,
        version=first_time(body, "timestamp") or utcnow(),
    )


def _posting(text: str, body: Any, ref: str, when: datetime | None) -> Posting:
    author = label_at(body, "author")
    # With an author, "I" is someone, and claims can be made about them.
    role: Role = "user" if author and "text" in body else "tool"
    message = Message(role=role, text=text, speaker=author, ref=clean(ref[:MAX_LABEL]), occurred_at=when)
    return Posting(messages=[message], conversation=None, metadata={"author": author, "url": text_at(body, "url")})


def _conversation(hook_id: str, named: str) -> str:
    """Under the hook's id, so that a sender's refs can never reach the person's own turns."""
    return f"{hook_id}:{named}" if named else hook_id


def _name(body: Any, field: str) -> str:
    if len(name := text_at(body, field)) > _LONGEST_NAME:
        raise Invalid(f"{field} must be text of at most {_LONGEST_NAME} characters.")
    return name


def _lines(value: Any) -> list[str]:
    """One `path: value` line for each value."""
    lines, size = [], 0
    for line in _walk(redact_json(value), ""):
        # Checked as it grows, because a long key is repeated for every value under it.
        if (size := size + len(line) + 1) > MAX_TEXT:
            raise Invalid(f"The event makes more than {MAX_TEXT:,} characters of text. Send less in each event.")
        lines.append(line)
    return lines


def _walk(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _walk(inner, f"{path}.{name[:MAX_LABEL]}" if path else name[:MAX_LABEL])
    elif isinstance(value, list):
        for inner in value:
            yield from _walk(inner, path)
    elif value is not None and value != "":
        text = str(value).lower() if isinstance(value, bool) else str(value)
        yield f"{path}: {text}" if path else text
