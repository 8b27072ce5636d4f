from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Text, text
from sqlalchemy.dialects.postgresql import JSONB

from trodden.store.tables.base import Id, Texts, Time, of_memory, user_table

# One column for each field of `domain.record.Record`, which says what they mean.
memories = user_table(
    "memories",
    Column("id", Id, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("layer", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("captured_at", Time, nullable=False),
    Column("occurred_at", Time, nullable=False),
    Column("origin", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("authority", Text, nullable=False),
    Column("subject", Text),
    Column("attribute", Text),
    Column("value", Text),
    Column("scope", Text),
    Column("sensitivity", Texts, nullable=False),
    Column("metadata", JSONB, nullable=False),
    Column("valid_from", Time),
    Column("valid_until", Time),
    Column("retired_at", Time),
    Column("superseded_by", Id),
    Column("conflicts_with", Texts, nullable=False),
    Column("derived_from", Texts, nullable=False),
    Column("conversation", Text),
    Column("source", Text, nullable=False),
    Column("role", Text),
    Column("speaker", Text),
    Column("ref", Text),
    Column("sensitive_spans", JSONB, nullable=False),
    Column("key_id", Id),
    Column("governed", Boolean, nullable=False),
    Column("direct", Boolean, nullable=False),
    Column("cut_at", Time),
    Column("revoked_at", Time),
    Column("hidden", Text),
    Column("veiled", Text),
    Column("withheld", Texts, nullable=False),
    Column("withheld_text", Text),
    # Partial, so that a look-up by id cannot use them. The planner takes a user whom its statistics have not met
    # to have one row, and would then read all of theirs through either index for every foreign key that it checks.
    Index(None, "user_id", "seq", unique=True, postgresql_where=text("seq IS NOT NULL")),
    Index(None, "user_id", "conversation", "seq", postgresql_where=text("conversation IS NOT NULL")),
    Index(None, "user_id", "superseded_by", postgresql_where=text("superseded_by IS NOT NULL")),
    Index("memories_identity_idx", "user_id", postgresql_where=text("layer = 'identity'")),
    Index("memories_sensitive_idx", "user_id", postgresql_where=text("sensitivity <> '{}'")),
)

IN_ORDER = memories.c.seq > 0
"""Always true. A query that only orders by `seq` needs it to use that index."""

sources = user_table(
    "sources",
    Column("memory_id", Id, primary_key=True),
    Column("episode_id", Id, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    Column("cited", Boolean, nullable=False),
    Column("revoked", Boolean, nullable=False),
    of_memory("memory_id"),
    of_memory("episode_id"),
    Index(None, "user_id", "episode_id"),
)

# `memories.derived_from` read the other way.
derivations = user_table(
    "derivations",
    Column("parent_id", Id, primary_key=True),
    Column("memory_id", Id, primary_key=True),
    of_memory("parent_id"),
    of_memory("memory_id"),
    Index(None, "user_id", "memory_id"),
)

# No foreign key: that a memory was deleted, and by which key, outlives it.
events = user_table(
    "events",
    Column("memory_id", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("action", Text, nullable=False),
    Column("at", Time, nullable=False),
    Column("key_id", Id),
    Column("reason", Text),
    Column("related_id", Id),
)

arrivals = user_table(
    "arrivals",
    Column("thread", LargeBinary, primary_key=True),
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("digest", LargeBinary, nullable=False),
    Column("previous", BigInteger),
    Column("ref_digest", LargeBinary),
    Column("time_digest", LargeBinary),
    Column("day_digest", LargeBinary),
    Column("memory_ids", Texts, nullable=False),
    Index(None, "user_id", "digest"),
    Index(None, "user_id", "ref_digest", postgresql_where=text("ref_digest IS NOT NULL")),
)

writes = user_table(
    "writes",
    Column("id", Id, primary_key=True),
    Column("memory_ids", Texts, nullable=False),
    Column("created_at", Time, nullable=False),
)
