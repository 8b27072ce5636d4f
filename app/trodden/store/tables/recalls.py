from sqlalchemy import BigInteger, Column, Index, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from trodden.store.tables.base import Id, Texts, Time, user_table

recalls = user_table(
    "recalls",
    Column("id", Id, primary_key=True),
    Column("created_at", Time, nullable=False),
    Column("key_id", Id, nullable=False),
    Column("tier", Text, nullable=False),
    # The memories in the results or the context, and the turns that they quote.
    Column("served", Texts, nullable=False),
    # All that can hold words is in these three, which a delete clears.
    Column("query", Text),
    Column("terms", ARRAY(BigInteger, dimensions=1)),
    Column("worded", JSONB(none_as_null=True)),
    Column("ranking", JSONB, nullable=False),
    Index(None, "served", postgresql_using="gin"),
    Index(None, "terms", postgresql_using="gin"),
)
