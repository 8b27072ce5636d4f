"""Claude's conversations: a list of messages, with the text of their attachments."""

from collections.abc import Iterator
from typing import Any

from trodden.capture.fields import dig, list_at, text_at
from trodden.domain.errors import Invalid
from trodden.domain.memory import Role

_ROLES: dict[str, Role] = {"human": "user", "user": "user", "assistant": "assistant"}


def listed(conversation: Any) -> list[tuple[str, Any]]:
    """Each message with its id."""
    if not isinstance(messages := conversation["chat_messages"], list):
        raise Invalid("`chat_messages` is not a list.")
    return [(text_at(message, "uuid") or str(number), message) for number, message in enumerate(messages, 1)]


def spoken(message: Any) -> Iterator[tuple[Role, str]]:
    if (role := _ROLES.get(text_at(message, "sender").strip().lower())) is None:
        raise Invalid("`sender` is neither `human` nor `assistant`.")
    # `text` repeats the blocks, with thinking and notices of tool calls mixed in, so it serves only where they do not.
    blocks = list_at(message, "content")
    written = "\n".join(filter(None, (text_at(block, "text") for block in blocks if dig(block, "type") == "text")))
    working = any(dig(block, "type") in ("thinking", "tool_use", "tool_result") for block in blocks)
    yield role, written or ("" if working else text_at(message, "text"))
    for attachment in list_at(message, "attachments"):
        yield "document", text_at(attachment, "extracted_content")
