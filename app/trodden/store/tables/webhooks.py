from sqlalchemy import Boolean, Column, ForeignKeyConstraint, Index, Integer, LargeBinary, Text, text
from sqlalchemy.dialects.postgresql import JSONB

from trodden.store.tables.base import LOCAL, Id, Texts, Time, user_table

# Like keys, these are ways in and out and hold no memory, so deleting everything leaves them.
_KEPT = {**LOCAL, "outlives_wipe": True}


def _of(parent: str, column: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["user_id", column], [f"{parent}.user_id", f"{parent}.id"], ondelete="CASCADE")


hooks = user_table(
    "hooks",
    Column("id", Id, primary_key=True),
    Column("format", Text, nullable=False),
    Column("label", Text),
    Column("scope", Text),
    Column("secret", LargeBinary, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("rotated_at", Time),
    Column("old_secret", LargeBinary),
    Column("old_secret_until", Time),
    info=_KEPT,
)

hook_deliveries = user_table(
    "hook_deliveries",
    Column("hook_id", Id, primary_key=True),
    Column("digest", LargeBinary, primary_key=True),
    Column("id", Id, nullable=False),
    Column("event", Text),
    Column("outcome", Text, nullable=False),
    Column("received_at", Time, nullable=False),
    Column("times", Integer, nullable=False),
    Column("write_id", Id),
    Column("detail", Text),
    _of("hooks", "hook_id"),
    Index(None, "user_id", "hook_id", "id"),
    info=LOCAL,
)

hook_items = user_table(
    "hook_items",
    Column("hook_id", Id, primary_key=True),
    Column("digest", LargeBinary, primary_key=True),
    Column("conversation_digest", LargeBinary),
    Column("memory_ids", Texts, nullable=False),
    Column("version", Time),
    Column("removed", Boolean, nullable=False),
    _of("hooks", "hook_id"),
    Index(None, "user_id", "conversation_digest"),
    info=LOCAL,
)

subscriptions = user_table(
    "subscriptions",
    Column("id", Id, primary_key=True),
    Column("url", Text, nullable=False),
    Column("events", Texts, nullable=False),
    Column("secret", LargeBinary, nullable=False),
    Column("created_at", Time, nullable=False),
    info=_KEPT,
)

notices = user_table(
    "notices",
    Column("subscription_id", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("type", Text, nullable=False),
    Column("data", JSONB, nullable=False),
    Column("occurred_at", Time, nullable=False),
    Column("status", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Time),
    Column("error", Text),
    _of("subscriptions", "subscription_id"),
    Index(None, "user_id", "subscription_id", "due_at", postgresql_where=text("due_at IS NOT NULL")),
    Index("notices_waiting_idx", "user_id", postgresql_where=text("status = 'waiting'")),
    info=LOCAL,
)
