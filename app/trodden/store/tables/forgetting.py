from sqlalchemy import Column, Index

from trodden.store.tables.base import Id, Time, of_memory, user_table

# What the person asked, in a turn, to have forgotten. It is revoked, and waits for them to delete or restore it.
forgotten = user_table(
    "forgotten",
    Column("memory_id", Id, primary_key=True),
    # The turn that asked. No foreign key: deleting it leaves the rest on the list.
    Column("request_id", Id, nullable=False),
    Column("asked_at", Time, nullable=False),
    of_memory("memory_id"),
    Index(None, "user_id", "request_id"),
)
