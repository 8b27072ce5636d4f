from sqlalchemy import Column, LargeBinary

from trodden.store.tables.base import user_table

# A keyed hash of each stretch of a chat, and each Mem0 memory, that has been imported.
imported = user_table("imported", Column("digest", LargeBinary, primary_key=True))
