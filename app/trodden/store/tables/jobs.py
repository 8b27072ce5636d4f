from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Text, text

from trodden.store.tables.base import LOCAL, Id, Time, of_memory, user_table

# What is still to be done to each memory.
work = user_table(
    "work",
    Column("memory_id", Id, primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("bulk", Boolean, nullable=False),
    Column("size", Integer, nullable=False),
    Column("attempts", Integer, nullable=False, server_default=text("0")),
    Column("retry_at", Time),
    Column("error", Text),
    of_memory("memory_id"),
    Index(None, "user_id", "stage", "bulk", "seq"),
)

# The queue: at most one row for each user and kind of job, so a user's jobs of one kind run in order.
jobs = user_table(
    "jobs",
    Column("kind", Text, primary_key=True),
    Column("due_at", Time),
    Column("lease", Id),
    Column("leased_until", Time),
    Column("failures", Integer, nullable=False, server_default=text("0")),
    Index("jobs_ready_idx", text("COALESCE(leased_until, due_at)")),
    info=LOCAL,
)
