"""The one path to a user's rows: a repository is made for a user, and its methods take no user id."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Delete, FromClause, Select, Table, Text, Update, any_, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, Insert, insert
from sqlalchemy.engine import CursorResult
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlalchemy.sql import Executable


@dataclass(frozen=True, slots=True)
class Tenant:
    connection: AsyncConnection
    user_id: UUID


class Repository:
    def __init__(self, tenant: Tenant) -> None:
        self.tenant = tenant
        self.user_id = tenant.user_id

    def mine(self, table: FromClause) -> ColumnElement[bool]:
        return table.c.user_id == self.user_id

    def select(self, table: FromClause, *columns: Any) -> Select[*tuple[Any, ...]]:
        """The named columns, or all but `user_id`."""
        chosen = columns or [column for column in table.c if column.name != "user_id"]
        return select(*chosen).select_from(table).where(self.mine(table))

    def update(self, table: Table) -> Update:
        return table.update().where(self.mine(table))

    def delete(self, table: Table) -> Delete:
        return table.delete().where(self.mine(table))

    async def run(self, statement: Executable) -> CursorResult[*tuple[Any, ...]]:
        return await self.tenant.connection.execute(statement)

    async def insert(self, into: Table | Insert, rows: Iterable[Mapping[str, Any]]) -> None:
        """One round trip, however many rows."""
        if owned := [{**row, "user_id": self.user_id} for row in rows]:
            await self.tenant.connection.execute(insert(into) if isinstance(into, Table) else into, owned)


def among(column: ColumnElement[Any], values: Iterable[Any]) -> ColumnElement[bool]:
    """`IN`, but as one array: the statement stays the same, and has no limit on the number of values."""
    kind = Text() if isinstance(column.type, Text) else column.type
    return column == any_(literal(list(values), ARRAY(kind, dimensions=1)))


def row_of(record: Any) -> dict[str, Any]:
    """A dataclass's fields by name, without the deep copy that `asdict` makes."""
    return {field.name: getattr(record, field.name) for field in fields(record)}
