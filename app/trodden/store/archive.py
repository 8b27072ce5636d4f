"""A user's rows, table by table, for export and import. The catalogue says which tables there are."""

from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ForeignKeyConstraint, Table, text, tuple_
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import DBAPIError

from trodden.store.tables import metadata
from trodden.store.tables.memories import events, memories
from trodden.store.tables.pointers import recipes
from trodden.store.tenant import Repository, Tenant, among

Row = Mapping[str, Any]
BATCH = 500
_ANALYZE_FROM = 1000
"""And again each time that the rows added to a table have doubled."""
TABLES: dict[str, Table] = {
    table.name: table
    for table in sorted(metadata.sorted_tables, key=lambda table: table is not memories)
    if "user_id" in table.c and table.info.get("exported", True)
}
"""Each comes after those that it refers to."""
SHAPES = {**TABLES, recipes.name: recipes}
"""All that a line of an export can be."""
# Bad data, a broken constraint, and a value too long for its index.
_BAD_VALUE = ("22", "23", "54")


class RefusedRow(Exception):
    """A row holds a value that its column cannot."""


class Archive(Repository):
    def __init__(self, tenant: Tenant) -> None:
        super().__init__(tenant)
        self._added: Counter[str] = Counter()

    async def batches(self, table: Table) -> AsyncIterator[list[dict[str, Any]]]:
        order = [memories.c.seq] if table is memories else list(table.primary_key)
        statement = self.select(table).order_by(*order).execution_options(yield_per=BATCH)
        async with self.tenant.connection.stream(statement) as result:
            async for rows in result.mappings().partitions():
                yield [{str(name): value for name, value in row.items()} for row in rows]

    async def ever_held(self, ids: Sequence[str]) -> set[str]:
        """Those of these memories that are here, or were deleted here."""
        here = self.select(memories, memories.c.id).where(among(memories.c.id, ids))
        deleted = self.select(events, events.c.memory_id).where(
            among(events.c.memory_id, ids), events.c.action == "deleted"
        )
        return set((await self.run(here.union(deleted))).scalars())

    async def add(self, table: Table, rows: Sequence[Row], after_seq: int) -> None:
        """Add the rows that are missing, and whose parents are here.

        A row about memories goes in only with one of them, so that nothing comes back that a delete took from the rest.
        """
        parents = [key for key in table.foreign_key_constraints if len(key.columns) > 1]
        arrived = [await self._arrived(key, rows, after_seq) for key in parents]
        of_memories = any(key.referred_table is memories for key in parents)
        wanted = []
        for row in rows:
            states = [found.get(_key(key, row)) for key, found in zip(parents, arrived, strict=True)]
            if None not in states and (any(states) or not of_memories):
                wanted.append(row)
        try:
            await self.insert(insert(table).on_conflict_do_nothing(), wanted)
        except DBAPIError as error:
            if str(getattr(error.orig, "sqlstate", "")).startswith(_BAD_VALUE):
                raise RefusedRow from None
            raise
        await self._keep_plans_sound(table, len(wanted))

    async def _keep_plans_sound(self, table: Table, added: int) -> None:
        """Autovacuum cannot see uncommitted rows. Planned for an empty table, each foreign key check reads them all."""
        before = self._added[table.name]
        self._added[table.name] += added
        if (before // _ANALYZE_FROM).bit_length() < (self._added[table.name] // _ANALYZE_FROM).bit_length():
            await self.run(text(f"ANALYZE (SKIP_LOCKED) {table.name}"))

    async def _arrived(self, key: ForeignKeyConstraint, rows: Sequence[Row], after_seq: int) -> dict[Any, bool]:
        """The parents that are here, and whether each is a memory that has just arrived."""
        targets = [element.column for element in key.elements if element.column.name != "user_id"]
        named = {_key(key, row) for row in rows}
        unset = {values: False for values in named if None in values}
        if key.referred_table is memories:
            statement = self.select(memories, memories.c.id, memories.c.seq)
            found = await self.run(statement.where(among(memories.c.id, (values[0] for values in named))))
            return unset | {(memory_id,): seq > after_seq for memory_id, seq in found}
        found = await self.run(self.select(key.referred_table, *targets).where(tuple_(*targets).in_(named)))
        return unset | {tuple(values): False for values in found}


def _key(key: ForeignKeyConstraint, row: Row) -> tuple[Any, ...]:
    return tuple(row[name] for name in key.column_keys if name != "user_id")
