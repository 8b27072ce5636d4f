"""Users, their keys, and who is calling."""

import hmac
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, get_args
from uuid import UUID
from zoneinfo import ZoneInfo

from trodden.domain.errors import Forbidden
from trodden.domain.memory import Category

Scope = Literal["read", "write", "govern"]
Mode = Literal["allow", "ask", "deny"]
HASH_KEY_BYTES = 32
SCOPES: tuple[Scope, ...] = get_args(Scope)
CATEGORIES: tuple[Category, ...] = get_args(Category)


@dataclass(frozen=True, slots=True, kw_only=True)
class User:
    user_id: UUID
    handle: str
    """The id that callers use."""
    name: str | None = None
    timezone: str = "UTC"
    secret: bytes = field(default=b"", repr=False)
    """Keys this user's hashes. Deleting everything replaces it, which also retires every cached index."""
    version: int = 0
    erased_version: int = 0
    """The version made by the last delete."""
    learned_version: int = 0
    """Moves with each feedback. It is apart from `version`, so that learning reloads nothing but the trails."""
    last_seq: int = 0
    consents: Mapping[str, Mode] = field(default_factory=dict)
    subscribed: tuple[str, ...] = ()
    """The events that any subscription wants. Kept here so that a user with none pays no query for them."""
    created_at: datetime | None = None
    """None for a user who has been named but has not written yet."""
    era: str = ""
    """Changes whenever the database may have gone back in time, after which a version can mean something else."""

    @property
    def lineage(self) -> tuple[bytes, str]:
        """Two versions can be compared only while this stays the same."""
        return self.secret, self.era

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def hash_key(self) -> bytes:
        """The part of the secret that moves with an export. An import adds to it, so no old index looks current."""
        return self.secret[:HASH_KEY_BYTES]

    def mode(self, category: Category) -> Mode:
        return self.consents.get(category, "ask")

    def categories(self, mode: Mode) -> frozenset[Category]:
        return frozenset(category for category in CATEGORIES if self.mode(category) == mode)

    def digest(self, *parts: object) -> bytes:
        """A hash that recognises the same thing again, and says nothing of it to anyone without the secret."""
        return hmac.digest(self.hash_key, json.dumps(parts, default=str, sort_keys=True).encode(), "sha256")[:16]

    def number(self, *parts: object) -> int:
        """`digest`, cut to fit a bigint."""
        return int.from_bytes(self.digest(*parts)[:8], signed=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class Key:
    id: str
    label: str
    scopes: tuple[Scope, ...]
    any_user: bool = False
    admin: bool = False
    expires_at: datetime | None = None
    created_at: datetime | None = None
    created_by: str | None = None


@dataclass(frozen=True, slots=True)
class Attempt:
    """An `Idempotency-Key`, and a hash of the request that it came with."""

    key: str
    request: str


@dataclass(frozen=True, slots=True)
class Reader:
    """Whose view of the store this is. Without `governs`, what is revoked or withheld does not exist."""

    user: User
    governs: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    user: User
    """As it stood when the key was checked."""
    key: Key
    backlog: bool = False
    """Whether some of the user's memories may not be searchable yet."""
    attempt: Attempt | None = None

    @property
    def governs(self) -> bool:
        return "govern" in self.key.scopes

    @property
    def reader(self) -> Reader:
        return Reader(self.user, self.governs)

    def within(self, scopes: Collection[str]) -> "Caller":
        """The same caller with no scope but these, and no longer the admin."""
        kept = tuple(scope for scope in self.key.scopes if scope in scopes)
        return replace(self, key=replace(self.key, scopes=kept, admin=False))

    def require(self, scope: Scope | Literal["admin"]) -> None:
        if scope == "admin":
            if not self.key.admin:
                raise Forbidden("Only the admin key may do this.")
        elif scope not in self.key.scopes:
            raise Forbidden(f"This key lacks the `{scope}` scope. Use a key that has it.")
