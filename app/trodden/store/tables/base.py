"""What all tables share. A user's table has `user_id` first in every key, so no row can point at another user's."""

from typing import Any

from sqlalchemy import Column, DateTime, ForeignKey, ForeignKeyConstraint, MetaData, Table, Text, Uuid
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
    }
)

Id = Text(collation="C")
Time = DateTime(timezone=True)
Texts: ARRAY[str] = ARRAY(Text, dimensions=1, as_tuple=True)
LOCAL = {"exported": False}
"""The `info` of a table that stays out of exports: it is rebuilt on import, or it grants access."""


def user_table(name: str, *items: SchemaItem, **options: Any) -> Table:
    owner = Column("user_id", Uuid, ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, owner, *items, **options)


def of_memory(column: str) -> ForeignKeyConstraint:
    """The row goes when that memory is deleted. An index must begin with (`user_id`, `column`)."""
    return ForeignKeyConstraint(["user_id", column], ["memories.user_id", "memories.id"], ondelete="CASCADE")
