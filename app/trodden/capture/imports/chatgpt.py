"""ChatGPT's conversations: a tree of messages, of which one branch was kept."""

import re
from collections.abc import Iterator
from typing import Any

from trodden.capture.fields import dig, first_time, list_at, text_at
from trodden.domain.errors import Invalid
from trodden.domain.memory import Role
from trodden.domain.text import clean

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
# The app draws its widgets from private-use characters. An entity's holds its name; the others are citations and such.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*+", ?"([^"\ue200]*+)"[^\ue200\ue201]*+\ue201')
_WIDGET = re.compile(" ?\ue200[^\ue200\ue201]*+\ue201|[\ue200-\ue206]|【[^【】†]*+†[^【】]*+】")


def kept_branch(conversation: Any) -> list[tuple[str, Any]]:
    """Each message with its node's id, oldest first. The other branches are abandoned edits."""
    nodes = conversation["mapping"]
    if not isinstance(nodes, dict):
        raise Invalid("`mapping` is not an object.")
    branch: dict[str, Any] = {}
    current = conversation.get("current_node")
    if nodes and not (isinstance(current, str) and current in nodes):
        current = _newest_leaf(nodes)
    while isinstance(current, str) and current in nodes:
        if current in branch:
            raise Invalid("Its messages are each other's parents.")
        branch[current] = dig(nodes[current], "message") if isinstance(nodes[current], dict) else nodes[current]
        current = dig(nodes[current], "parent")
    return [(node, message) for node, message in reversed(branch.items()) if message is not None]


def spoken(message: Any) -> Iterator[tuple[Role, str]]:
    """What the person saw, or typed."""
    role, content = text_at(message, "author", "role").strip().lower(), dig(message, "content")
    if role not in (*_ROLES, "system", "developer", "tool"):
        raise Invalid("`author.role` is none of `user`, `assistant`, `system`, `developer` and `tool`.")
    hidden = dig(message, "metadata", "is_visually_hidden_from_conversation")
    if role not in _ROLES or hidden or dig(message, "recipient") not in ("all", None):
        return
    if not isinstance(content, dict):
        raise Invalid("`content` is not an object.")
    if content.get("content_type") in ("text", "multimodal_text", None):
        if not isinstance(content.get("parts"), list | None):
            raise Invalid("`content.parts` is not a list.")
        # Of the parts that are objects, only a transcript of speech has text.
        parts = (clean(part) if isinstance(part, str) else text_at(part, "text") for part in list_at(content, "parts"))
        text = "\n".join(filter(None, parts))
        yield _ROLES[role], _WIDGET.sub("", _ENTITY.sub(r"\1", text)) if role == "assistant" else text


def _newest_leaf(nodes: dict[str, Any]) -> str | None:
    parents = {text_at(node, "parent") for node in nodes.values()}
    times = {key: first_time(dig(node, "message"), "create_time") for key, node in nodes.items() if key not in parents}
    if not times:
        raise Invalid("Its messages are each other's parents.")
    return max(reversed(times), key=lambda key: moment.timestamp() if (moment := times[key]) else 0)
