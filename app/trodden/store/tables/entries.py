from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import BigInteger, Boolean, Column, Index, LargeBinary
from sqlalchemy.dialects.postgresql import ARRAY

from trodden.store.tables.base import LOCAL, Id, of_memory, user_table

entries = user_table(
    "entries",
    Column("memory_id", Id, primary_key=True),
    Column("withheld", Boolean, primary_key=True),
    # Salted by user, so that one user's look-up never reads another's part of the index.
    Column("terms", ARRAY(BigInteger, dimensions=1), nullable=False),
    Column("packed", LargeBinary, nullable=False),
    of_memory("memory_id"),
    Index(None, "terms", postgresql_using="gin"),
    Index("entries_withheld_idx", "user_id", postgresql_where="withheld"),
    info=LOCAL,
)

# Apart from `entries` so that a scan reads narrow rows. It has no size, so another model needs no migration.
vectors = user_table(
    "vectors",
    Column("memory_id", Id, primary_key=True),
    Column("vector", HALFVEC(), nullable=False),
    of_memory("memory_id"),
    info=LOCAL,
)

# The version at which each memory last changed or went. Loaded indexes catch up from it.
changes = user_table(
    "changes",
    Column("memory_id", Id, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Index(None, "user_id", "version"),
    info=LOCAL,
)
