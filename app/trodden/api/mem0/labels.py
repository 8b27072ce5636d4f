"""What Mem0 knows of a memory and Trodden has no field for. It is kept in the metadata, under one key."""

import base64
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from trodden.domain.errors import NotFound
from trodden.domain.memory import Memory
from trodden.domain.user import Caller

KEY = "mem0"
PARTS = ("agent_id", "app_id", "run_id")


def labels_of(memory: Memory) -> Mapping[str, Any]:
    labels = memory.metadata.get(KEY)
    return labels if isinstance(labels, dict) else {}


def stamp(moment: datetime) -> str:
    """Of fixed width, so that these compare as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def public_id(own_id: str, caller: Caller) -> str:
    """The client sends an id with no user, and no query crosses users. So for an `any_user` key, the id names them."""
    if not caller.key.any_user:
        return own_id
    return f"{own_id}.{base64.urlsafe_b64encode(caller.user.handle.encode()).decode().rstrip('=')}"


def split_id(given: str) -> tuple[str, str | None]:
    """Trodden's own id, and the user if it names one."""
    own_id, _, user = given.partition(".")
    try:
        return own_id, base64.urlsafe_b64decode(f"{user}==").decode() or None
    except ValueError:
        raise NotFound("No memory has that id. get_all lists them.") from None


def show(memory: Memory, caller: Caller) -> dict[str, Any]:
    labels = labels_of(memory)
    created_at = labels.get("created_at", stamp(memory.captured_at))
    return {
        "id": public_id(first_id(memory), caller),
        "memory": memory.text,
        "user_id": caller.user.handle,
        **{part: labels.get(part) for part in PARTS},
        "metadata": {name: value for name, value in memory.metadata.items() if name != KEY},
        "categories": [],
        "created_at": created_at,
        "updated_at": labels.get("updated_at", created_at),
        "expiration_date": memory.valid_until and memory.valid_until.astimezone(caller.user.zone).date().isoformat(),
    }


def first_id(memory: Memory) -> str:
    """An update is a correction, which makes a new memory. Mem0's callers expect the id to stay."""
    return str(labels_of(memory).get("id", memory.id))
