from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.dialects.postgresql import JSON, JSONB

from trodden.store.tables.base import LOCAL, Id, Texts, Time, of_memory, user_table

# `domain.pointer.Pointer` says what most of these mean.
pointers = user_table(
    "pointers",
    Column("id", Id, primary_key=True),
    Column("key", Id, nullable=False),
    Column("resolver", Text, nullable=False),
    # Not JSONB, which would reorder a request's body.
    Column("args", JSON, nullable=False),
    Column("effect", Text, nullable=False),
    Column("input_ids", Texts, nullable=False),
    Column("graph", Texts, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("personal", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("max_stale_s", Double),
    Column("digest", LargeBinary),
    Column("basis", LargeBinary),
    Column("fetched_at", Time),
    Column("as_of", Time),
    Column("place", Text),
    Column("size", BigInteger, nullable=False),
    Column("sensitive", JSONB, nullable=False),
    Column("carries", Texts, nullable=False),
    Column("validators", JSONB, nullable=False),
    Column("cost_cents", Double, nullable=False),
    Column("run_s", Double, nullable=False),
    Column("runs", BigInteger, nullable=False),
    Column("error", Text),
    Column("failed_at", Time),
    Column("failed_basis", LargeBinary),
    Column("known_write", Boolean, nullable=False),
    Column("requested", Boolean, nullable=False),
    Column("uses", BigInteger, nullable=False),
    # Uses of the held value since its run began, and all uses weighted by how recent they are.
    Column("hits", BigInteger, nullable=False),
    Column("heat", Double, nullable=False),
    # Held by the one process that is running it.
    Column("lease", Id),
    Column("leased_until", Time),
    of_memory("id"),
    UniqueConstraint("user_id", "key"),
    info=LOCAL,
)

# The values whose place is Postgres.
pointer_values = user_table(
    "pointer_values",
    Column("pointer_id", Id, primary_key=True),
    Column("digest", LargeBinary, nullable=False),
    Column("body", LargeBinary, nullable=False),
    of_memory("pointer_id"),
    info=LOCAL,
)

# Not in the database: the shape of a pointer in an export, where a blob's content is among its arguments again.
recipes = Table(
    "recipes",
    MetaData(),
    Column("id", Id, primary_key=True),
    Column("resolver", Text, nullable=False),
    Column("args", JSON, nullable=False),
    Column("inputs", Texts, nullable=False),
    Column("max_stale_s", Double),
)

approvals = user_table(
    "approvals",
    Column("id", Id, primary_key=True),
    Column("pointer_id", Id, nullable=False),
    Column("status", Text, nullable=False),
    Column("key_id", Id, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time, nullable=False),
    of_memory("pointer_id"),
    Index(None, "user_id", "pointer_id"),
    info=LOCAL,
)

credentials = user_table(
    "credentials",
    Column("name", Id, primary_key=True),
    Column("host", Text, nullable=False),
    Column("header", Text),
    Column("parameter", Text),
    Column("sealed", LargeBinary, nullable=False),
    Column("created_at", Time, nullable=False),
    info=LOCAL,
)
