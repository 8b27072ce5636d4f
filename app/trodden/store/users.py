"""A user's own row, and their keys."""

import secrets
from dataclasses import fields, replace
from typing import Any
from uuid import UUID

from sqlalchemy import RowMapping, Text, literal, literal_column, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from trodden.domain.ids import user_id_of
from trodden.domain.page import Page, Paging
from trodden.domain.times import utcnow
from trodden.domain.user import Key, User
from trodden.store.tables import metadata
from trodden.store.tables.users import keys, users
from trodden.store.tenant import Repository, among, row_of

KEY_COLUMNS = tuple(keys.c[field.name] for field in fields(Key))
# A restore or a failover brings another run of the server, or else another table.
_ERA = literal_column("concat(extract(epoch FROM pg_postmaster_start_time()), '/', users.tableoid)", Text).label("era")
USER_COLUMNS = (*users.c, _ERA)


def _user(row: RowMapping | None) -> User | None:
    return User(**row) if row else None


class Users(Repository):
    async def get(self) -> User | None:
        return _user((await self.run(select(*USER_COLUMNS).where(self.mine(users)))).mappings().first())

    async def lock(self) -> User | None:
        statement = select(*USER_COLUMNS).where(self.mine(users)).with_for_update(key_share=True)
        return _user((await self.run(statement)).mappings().first())

    async def create(self, user: User) -> bool:
        """False when the user is already there."""
        row = row_of(replace(user, secret=secrets.token_bytes(32), created_at=utcnow()))
        del row["era"]
        return bool((await self.run(insert(users).values(row).on_conflict_do_nothing().returning(literal(1)))).first())

    async def set(self, **values: Any) -> None:
        await self.run(self.update(users).values(values))

    async def remove(self) -> None:
        await self.wipe()
        await self.run(self.delete(users))

    async def count_lesson(self) -> None:
        await self.set(learned_version=users.c.learned_version + 1)

    async def wipe(self) -> bytes:
        """Empty every table of the user's but their keys and webhooks, and give them a new secret."""
        for table in reversed(metadata.sorted_tables):
            if "user_id" in table.c and table not in (users, keys) and not table.info.get("outlives_wipe"):
                await self.run(self.delete(table))
        secret = secrets.token_bytes(32)
        await self.set(secret=secret)
        return secret


class Keys(Repository):
    async def add(self, key: Key, digest: bytes) -> None:
        await self.insert(keys, [{**row_of(key), "digest": digest}])

    async def has_admin(self) -> bool:
        return bool((await self.run(self.select(keys, keys.c.id).where(keys.c.admin))).first())

    async def replace_admin(self, digest: bytes) -> bool:
        """False when there is none."""
        return (await self.run(self.update(keys).where(keys.c.admin).values(digest=digest))).rowcount > 0

    async def page(self, paging: Paging) -> Page[Key]:
        statement = self.select(keys, *KEY_COLUMNS).where(~keys.c.admin, keys.c.id > (paging.cursor or ""))
        rows = await self.run(statement.order_by(keys.c.id).limit(paging.limit + 1))
        return paging.page([Key(**row) for row in rows.mappings()], lambda key: key.id)

    async def latest_made_by(self, key_id: str) -> str | None:
        statement = self.select(keys, keys.c.id).where(keys.c.created_by == key_id)
        return (await self.run(statement.order_by(keys.c.id.desc()).limit(1))).scalar()

    async def remove(self, key_id: str) -> bool:
        return (await self.run(self.delete(keys).where(keys.c.id == key_id, ~keys.c.admin))).rowcount > 0


async def users_among(connection: AsyncConnection, user_ids: list[UUID]) -> dict[UUID, User]:
    """For upkeep only: this crosses users."""
    rows = await connection.execute(select(*USER_COLUMNS).where(among(users.c.user_id, user_ids)))
    return {row["user_id"]: User(**row) for row in rows.mappings()}


async def page_of_users(connection: AsyncConnection, paging: Paging) -> Page[User]:
    """For the admin only: this crosses users. The cursor is a handle, from which the key to go on from is derived."""
    statement = select(users).order_by(users.c.user_id).limit(paging.limit + 1)
    if paging.cursor:
        statement = statement.where(users.c.user_id > user_id_of(paging.cursor))
    rows = await connection.execute(statement)
    return paging.page([User(**row) for row in rows.mappings()], lambda user: user.handle)
