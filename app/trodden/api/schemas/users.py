from datetime import datetime
from typing import Self

from pydantic import AliasChoices, Field

from trodden.api.schemas.base import Body, Label, Reply, When, example
from trodden.domain import user
from trodden.domain.user import Scope


class UserRequest(Body):
    model_config = example({"id": "example", "name": "Example", "timezone": "Europe/London"})

    id: Label
    name: Label | None = None
    timezone: Label | None = Field(None, description="An IANA name. UTC by default.")


class User(Reply):
    id: str = Field(validation_alias=AliasChoices("handle", "id"))
    name: str | None
    timezone: str
    created_at: datetime


class KeyRequest(Body):
    model_config = example({"label": "my agent", "scopes": ["read", "write"]})

    label: Label
    scopes: list[Scope] = Field(min_length=1, max_length=16)
    expires_at: When | None = None
    any_user: bool = Field(False, description="Lets the key act as any user, by the `Trodden-User` header.")


class Issued(Reply):
    id: str
    key: str | None = Field(description="Shown once. Null when an `Idempotency-Key` replays the request.")


class Key(Reply):
    id: str
    label: str
    scopes: list[Scope]
    any_user: bool
    admin: bool
    expires_at: datetime | None
    created_at: datetime | None


class MeRequest(Body):
    model_config = example({"timezone": "UTC"})

    name: Label | None = None
    timezone: Label | None = None


class Me(Reply):
    id: str
    name: str | None
    timezone: str
    created_at: datetime | None = Field(description="Null until the user's first write.")
    key: Key = Field(description="The key that made this request.")

    @classmethod
    def of(cls, who: user.User, key: user.Key) -> Self:
        return cls(
            id=who.handle, name=who.name, timezone=who.timezone, created_at=who.created_at, key=Key.model_validate(key)
        )
