"""Making users, and changing their name and time zone."""

from collections.abc import Mapping
from dataclasses import replace

from trodden.domain.errors import Conflict
from trodden.domain.ids import new_id, user_id_of
from trodden.domain.page import Page, Paging
from trodden.domain.times import check_zone
from trodden.domain.user import SCOPES, Caller, Key, User
from trodden.service.auth import check_handle, new_token, token_digest
from trodden.service.core import Service
from trodden.service.keys import Issued
from trodden.service.unit import Unit, once, writing
from trodden.store.tenant import Tenant
from trodden.store.users import Keys, Users, page_of_users


async def create_user(service: Service, caller: Caller, handle: str, name: str | None, timezone: str) -> Issued:
    user = User(user_id=user_id_of(check_handle(handle, "id")), handle=handle, name=name, timezone=check_zone(timezone))
    token, key_id = new_token(user.user_id), new_id("key")

    async def act(unit: Unit) -> str:
        tenant = Tenant(unit.tenant.connection, user.user_id)
        if not await Users(tenant).create(user):
            raise Conflict("That user exists. To give them a key, POST /v1/keys with the Trodden-User header.")
        key = Key(id=key_id, label="first key", scopes=SCOPES, created_at=unit.now, created_by=caller.key.id)
        await Keys(tenant).add(key, token_digest(token))
        return key_id

    return Issued(handle, token if await once(service.database, caller, str, act) == key_id else None)


async def list_users(service: Service, paging: Paging) -> Page[User]:
    async with service.database.statements() as connection:
        return await page_of_users(connection, paging)


async def update_user(service: Service, caller: Caller, changes: Mapping[str, str | None]) -> User:
    """`changes` may hold `name` and `timezone`."""
    async with writing(service.database, caller.user.user_id, caller) as unit:
        name = changes.get("name", unit.user.name)
        timezone = check_zone(changes.get("timezone", unit.user.timezone) or "UTC")
        version = unit.user.version + 1
        await Users(unit.tenant).set(name=name, timezone=timezone, version=version)
        return replace(unit.user, name=name, timezone=timezone, version=version)
