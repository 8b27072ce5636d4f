from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Text

from trodden.store.tables.base import LOCAL, Id, Time, of_memory, user_table

links = user_table(
    "links",
    Column("from_id", Id, primary_key=True),
    Column("to_id", Id, primary_key=True),
    Column("relation", Text, primary_key=True),
    Column("confidence", Double, nullable=False),
    Column("evidence", Text, nullable=False),
    Column("name", BigInteger),
    # The name that it rests on is hidden at one end.
    Column("dormant", Boolean, nullable=False),
    of_memory("from_id"),
    of_memory("to_id"),
    Index(None, "user_id", "to_id"),
)

# Hashes of the names in each searchable memory's visible text.
names = user_table(
    "names",
    Column("memory_id", Id, primary_key=True),
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    Column("sure", Boolean, nullable=False),
    Column("about", Boolean, nullable=False),
    of_memory("memory_id"),
    Index(None, "user_id", "key", "about", "seq"),
    info=LOCAL,
)

# One column for each field of `domain.link.Trail`.
trails = user_table(
    "trails",
    Column("memory_id", Id, primary_key=True),
    Column("via_id", Id, primary_key=True),
    Column("kind_id", Id, primary_key=True),
    Column("kind", LargeBinary, nullable=False),
    Column("value", Double, nullable=False),
    Column("uses", Integer, nullable=False),
    Column("updated_at", Time, nullable=False),
    of_memory("memory_id"),
    of_memory("via_id"),
    Index(None, "user_id", "via_id"),
)

rewards = user_table(
    "rewards",
    Column("recall_id", Id, primary_key=True),
    Column("judge", Text, primary_key=True),
    Column("reward", Double, nullable=False),
    Column("created_at", Time, nullable=False),
)
