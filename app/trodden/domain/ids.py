"""Opaque ids, and the internal id of a user."""

import re
import secrets
import time
from datetime import datetime
from uuid import UUID, uuid5

DEFAULT_USER = "default"
LATEST = "latest"
"""Stands for the newest thing of its kind, wherever a route takes an id."""

_USERS = UUID("6c1f0a52-8a53-4a0e-9d5e-3f0b7e4d21c9")


def new_id(prefix: str) -> str:
    """Ids begin with the time, which keeps new rows together in an index."""
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(6)}"


def first_id_at(prefix: str, moment: datetime) -> str:
    """Every id made before that moment sorts below this."""
    return f"{prefix}_{int(moment.timestamp() * 1_000_000):014x}"


def is_fresh(an_id: str, prefix: str, seconds: float) -> bool:
    """Whether `new_id` could have made it within so many seconds of now, on any replica's clock."""
    found = re.fullmatch(rf"{prefix}_([0-9a-f]{{14}})[0-9a-f]{{12}}", an_id)
    return found is not None and abs(int(found[1], 16) / 1e6 - time.time()) < seconds


def user_id_of(handle: str) -> UUID:
    """Derived and not looked up, so that finding a user by name never searches across users."""
    return uuid5(_USERS, handle)
