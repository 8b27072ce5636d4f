from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, Text, text
from sqlalchemy.dialects.postgresql import JSONB

from trodden.store.tables.base import Id, Time, of_memory, user_table

# One column for each field of `domain.stance.Stance`.
stances = user_table(
    "stances",
    Column("memory_id", Id, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("said_at", Time, nullable=False),
    Column("said_seq", BigInteger, nullable=False),
    Column("subject", Text),
    Column("subject_key", Id),
    Column("attribute", Text),
    Column("value", Text),
    Column("negated", Boolean, nullable=False),
    Column("change", Text, nullable=False),
    Column("term", Time),
    Column("starts_at", Time),
    Column("unsettled", Boolean, nullable=False),
    of_memory("memory_id"),
    Index("stances_upcoming_idx", "user_id", "starts_at", postgresql_where=text("starts_at IS NOT NULL")),
    Index("stances_unsettled_idx", "user_id", postgresql_where=text("unsettled")),
)

# Keyed hashes by which a new claim finds the claims and the entities that it may bear on.
lookups = user_table(
    "lookups",
    Column("memory_id", Id, primary_key=True),
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Column("said_at", Time, nullable=False),
    of_memory("memory_id"),
    Index(None, "user_id", "key", "said_at", "memory_id"),
)

# There is no table of entities: a name is held only beside a claim that gave it, and goes when that claim does.
mentions = user_table(
    "mentions",
    Column("memory_id", Id, primary_key=True),
    # A keyed hash of the five columns after `entity_id`.
    Column("form", BigInteger, primary_key=True, autoincrement=False),
    Column("entity_id", Id, nullable=False),
    Column("name", Text),
    Column("kind", Text, nullable=False),
    Column("relation", Text),
    Column("owner", Text),
    Column("is_subject", Boolean, nullable=False),
    of_memory("memory_id"),
    Index(None, "user_id", "entity_id", "form", "memory_id"),
)

# One column for each field of `domain.trace.Trace`.
traces = user_table(
    "traces",
    Column("memory_id", Id, primary_key=True),
    Column("extractor", Text),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("steps", JSONB, nullable=False),
    of_memory("memory_id"),
)

# Keyed hashes of the evidence that consolidation has used. They outlive what it made, so that is not made again.
spent = user_table("spent", Column("digest", LargeBinary, primary_key=True))
