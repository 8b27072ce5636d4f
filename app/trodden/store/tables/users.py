from sqlalchemy import BigInteger, Boolean, Column, Index, LargeBinary, Table, Text, UniqueConstraint, Uuid
from sqlalchemy.dialects.postgresql import JSONB

from trodden.store.tables.base import LOCAL, Id, Texts, Time, metadata, user_table

installation = Table(
    "installation",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("user_id", Uuid, primary_key=True),
    Column("handle", Text, nullable=False),
    Column("name", Text),
    Column("timezone", Text, nullable=False),
    Column("secret", LargeBinary, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("erased_version", BigInteger, nullable=False),
    Column("learned_version", BigInteger, nullable=False),
    Column("last_seq", BigInteger, nullable=False),
    Column("consents", JSONB, nullable=False),
    Column("subscribed", Texts, nullable=False, server_default="{}"),
    Column("created_at", Time, nullable=False),
    info=LOCAL,
)

keys = user_table(
    "keys",
    Column("id", Id, primary_key=True),
    Column("digest", LargeBinary, nullable=False),
    Column("label", Text, nullable=False),
    Column("scopes", Texts, nullable=False),
    Column("any_user", Boolean, nullable=False),
    Column("admin", Boolean, nullable=False),
    Column("expires_at", Time),
    Column("created_at", Time, nullable=False),
    Column("created_by", Id),
    UniqueConstraint("user_id", "digest"),
    info=LOCAL,
)

attempts = user_table(
    "attempts",
    Column("key_digest", LargeBinary, primary_key=True),
    Column("request_digest", LargeBinary, nullable=False),
    Column("result", JSONB, nullable=False),
    Column("created_at", Time, nullable=False),
    Index(None, "user_id", "created_at"),
    info=LOCAL,
)
