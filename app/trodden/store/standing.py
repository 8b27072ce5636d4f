"""The one statement that every request makes: its key, its user, and whether they have a backlog."""

from typing import Any, NamedTuple
from uuid import UUID

import msgspec
from sqlalchemy import Select, exists, literal_column, select
from sqlalchemy.dialects.postgresql.asyncpg import dialect

from trodden.domain.user import Key, User
from trodden.store.database import Database
from trodden.store.tables.jobs import jobs
from trodden.store.tables.users import keys, users
from trodden.store.users import KEY_COLUMNS, USER_COLUMNS

_USER_FIELDS = [column.name for column in USER_COLUMNS]
_KEY_FIELDS = [column.name for column in KEY_COLUMNS]
_BACKLOG = exists().where(jobs.c.user_id == literal_column("$1"), jobs.c.kind == "index")
_IS_THE_USER = users.c.user_id == literal_column("$1")


def _sql(statement: Select[*tuple[Any, ...]]) -> str:
    return str(statement.compile(dialect=dialect(), compile_kwargs={"literal_binds": True}))  # type: ignore[no-untyped-call]


_OF_USER = _sql(select(_BACKLOG, *USER_COLUMNS).where(_IS_THE_USER))
_OF_KEY = _sql(
    select(_BACKLOG, *USER_COLUMNS, *KEY_COLUMNS)
    .select_from(keys.outerjoin(users, _IS_THE_USER))
    .where(keys.c.user_id == literal_column("$2"), keys.c.digest == literal_column("$3"))
)


class Standing(NamedTuple):
    user: User | None = None
    backlog: bool = False
    key: Key | None = None


async def standing_of(database: Database, user_id: UUID) -> Standing:
    row = await database.look_up(_OF_USER, user_id)
    return Standing(_user(row[1:]), row[0]) if row else Standing()


async def standing_for_key(database: Database, user_id: UUID, owner_id: UUID, digest: bytes) -> Standing:
    if (row := await database.look_up(_OF_KEY, user_id, owner_id, digest)) is None:
        return Standing()
    key = dict(zip(_KEY_FIELDS, row[-len(_KEY_FIELDS) :], strict=True))
    key["scopes"] = tuple(key["scopes"])
    return Standing(_user(row[1 : -len(_KEY_FIELDS)]), row[0], Key(**key))


def _user(values: tuple[Any, ...]) -> User | None:
    user = dict(zip(_USER_FIELDS, values, strict=True))
    if user["user_id"] is None:
        return None
    user["consents"], user["subscribed"] = msgspec.json.decode(user["consents"]), tuple(user["subscribed"])
    return User(**user)
