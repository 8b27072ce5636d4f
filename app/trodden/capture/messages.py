"""Reads chat messages in the shapes of OpenAI (chat and Responses) and Anthropic."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from trodden.domain.errors import Invalid
from trodden.domain.limits import MAX_LABEL, MAX_TEXT, MAX_VOICES
from trodden.domain.memory import Role
from trodden.domain.times import parse_time
from trodden.domain.write import Message

_ROLES: dict[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}


def read_messages(raw: Sequence[Mapping[str, Any]], zone: ZoneInfo) -> list[Message]:
    """A message that holds several voices, such as a tool's result and the user's words, gives one for each."""
    messages: list[Message] = []
    refs: dict[str, Mapping[str, Any]] = {}
    for index, item in enumerate(raw):
        where = f"messages[{index}]"
        speaker, ref = _label(item, "name", where), _label(item, "ref", where)
        if ref is not None and ref in refs:
            if refs[ref] != item:
                raise Invalid(f"{where}.ref is the ref of another message in this list. Give each its own.")
            continue
        if ref is not None:
            refs[ref] = item
        when = item.get("occurred_at")
        occurred_at = None if when is None else parse_time(when, zone, f"{where}.occurred_at")
        own = _role(item, where)
        for role, parts in groupby(_parts(item, own, where), key=lambda part: part[0]):
            text = "\n".join(text for _, text in parts)
            if len(text) > MAX_TEXT:
                raise Invalid(f"{where}.content has more than {MAX_TEXT:,} characters. Send it in several messages.")
            if text.strip():
                name = speaker if role == own else None
                messages.append(Message(role=role, text=text, speaker=name, ref=ref, occurred_at=occurred_at))
            if len(messages) > MAX_VOICES:
                raise Invalid(f"messages has more than {MAX_VOICES:,} parts by different voices. Send fewer at once.")
    return messages


def _label(item: Mapping[str, Any], field: str, where: str) -> str | None:
    value = item.get(field)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int) or len(str(value)) > MAX_LABEL:
        raise Invalid(f"{where}.{field} must be text of at most {MAX_LABEL} characters.")
    return str(value) or None


def _role(item: Mapping[str, Any], where: str) -> Role:
    role = item.get("role")
    if role is None:
        # An item with no role is a tool's output or the model's own step, and never counts as the user's words.
        return "assistant" if item.get("type") == "reasoning" else "tool"
    if not isinstance(role, str) or role.lower() not in _ROLES:
        raise Invalid(f"{where}.role must be one of {', '.join(_ROLES)}. Put a speaker's name in `name`.")
    return _ROLES[role.lower()]


def _parts(item: Mapping[str, Any], role: Role, where: str) -> Iterator[tuple[Role, str]]:
    content = item.get("content")
    if not isinstance(content, str | list | dict | None):
        raise Invalid(f"{where}.content must be text, a list of parts, or null.")
    if "content" not in item and "type" not in item and {"text", "parts", "message"} & item.keys():
        raise Invalid(f"{where} has no `content`. Put the message's text there.")
    if item.get("type") != "reasoning":
        yield from _content(content, role)
    yield from _content(item.get("output"), "tool")
    yield from _content(item.get("refusal"), role)
    if item.get("role") is None:
        yield from _content(item.get("text"), role)


def _content(content: object, role: Role) -> Iterator[tuple[Role, str]]:
    if isinstance(content, str):
        yield role, content
    elif isinstance(content, list):
        for part in content:
            yield from _content(part, role)
    elif isinstance(content, dict):
        match content.get("type"):
            case "text" | "input_text" | "output_text" | None:
                yield from _content(content.get("text"), role)
            case "refusal":
                yield from _content(content.get("refusal"), role)
            case "document" if isinstance(source := content.get("source"), dict):
                text = source.get("data") if source.get("type") == "text" else source.get("content")
                yield from _content(text, "tool" if role == "tool" else "document")
            case str(kind) if kind.endswith("_result"):
                yield from _content(content.get("content"), "tool")
