"""The first schema."""

import pgvector.sqlalchemy
import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "installation",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("installation_pkey")),
    )
    op.create_table(
        "users",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("handle", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("erased_version", sa.BigInteger(), nullable=False),
        sa.Column("learned_version", sa.BigInteger(), nullable=False),
        sa.Column("last_seq", sa.BigInteger(), nullable=False),
        sa.Column("consents", postgresql.JSONB(), nullable=False),
        sa.Column(
            "subscribed", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), server_default="{}", nullable=False
        ),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("user_id", name=op.f("users_pkey")),
        info={"exported": False},
    )
    op.create_table(
        "arrivals",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("thread", sa.LargeBinary(), nullable=False),
        sa.Column("position", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("previous", sa.BigInteger(), nullable=True),
        sa.Column("ref_digest", sa.LargeBinary(), nullable=True),
        sa.Column("time_digest", sa.LargeBinary(), nullable=True),
        sa.Column("day_digest", sa.LargeBinary(), nullable=True),
        sa.Column("memory_ids", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("arrivals_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "thread", "position", name=op.f("arrivals_pkey")),
    )
    op.create_index(op.f("arrivals_user_id_digest_idx"), "arrivals", ["user_id", "digest"], unique=False)
    op.create_index(
        op.f("arrivals_user_id_ref_digest_idx"),
        "arrivals",
        ["user_id", "ref_digest"],
        unique=False,
        postgresql_where=sa.text("ref_digest IS NOT NULL"),
    )
    op.create_table(
        "attempts",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("key_digest", sa.LargeBinary(), nullable=False),
        sa.Column("request_digest", sa.LargeBinary(), nullable=False),
        sa.Column("result", postgresql.JSONB(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("attempts_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "key_digest", name=op.f("attempts_pkey")),
        info={"exported": False},
    )
    op.create_index(op.f("attempts_user_id_created_at_idx"), "attempts", ["user_id", "created_at"], unique=False)
    op.create_table(
        "changes",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("changes_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", name=op.f("changes_pkey")),
        info={"exported": False},
    )
    op.create_index(op.f("changes_user_id_version_idx"), "changes", ["user_id", "version"], unique=False)
    op.create_table(
        "credentials",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("header", sa.Text(), nullable=True),
        sa.Column("parameter", sa.Text(), nullable=True),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("credentials_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "name", name=op.f("credentials_pkey")),
        info={"exported": False},
    )
    op.create_table(
        "events",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("key_id", sa.Text(collation="C"), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("related_id", sa.Text(collation="C"), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("events_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "id", name=op.f("events_pkey")),
    )
    op.create_table(
        "hooks",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("scope", sa.Text(), nullable=True),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("rotated_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("old_secret", sa.LargeBinary(), nullable=True),
        sa.Column("old_secret_until", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("hooks_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("hooks_pkey")),
        info={"exported": False, "outlives_wipe": True},
    )
    op.create_table(
        "imported",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("imported_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "digest", name=op.f("imported_pkey")),
    )
    op.create_table(
        "jobs",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("lease", sa.Text(collation="C"), nullable=True),
        sa.Column("leased_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("failures", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("jobs_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "kind", name=op.f("jobs_pkey")),
        info={"exported": False},
    )
    op.create_index("jobs_ready_idx", "jobs", [sa.literal_column("COALESCE(leased_until, due_at)")], unique=False)
    op.create_table(
        "keys",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("scopes", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("any_user", sa.Boolean(), nullable=False),
        sa.Column("admin", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_by", sa.Text(collation="C"), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("keys_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("keys_pkey")),
        sa.UniqueConstraint("user_id", "digest", name=op.f("keys_user_id_digest_key")),
        info={"exported": False},
    )
    op.create_table(
        "memories",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("layer", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("captured_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("occurred_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("authority", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("attribute", sa.Text(), nullable=True),
        sa.Column("value", sa.Text(), nullable=True),
        sa.Column("scope", sa.Text(), nullable=True),
        sa.Column("sensitivity", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("metadata", postgresql.JSONB(), nullable=False),
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=True),
        sa.Column("valid_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("retired_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("superseded_by", sa.Text(collation="C"), nullable=True),
        sa.Column("conflicts_with", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("derived_from", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("speaker", sa.Text(), nullable=True),
        sa.Column("ref", sa.Text(), nullable=True),
        sa.Column("sensitive_spans", postgresql.JSONB(), nullable=False),
        sa.Column("key_id", sa.Text(collation="C"), nullable=True),
        sa.Column("governed", sa.Boolean(), nullable=False),
        sa.Column("direct", sa.Boolean(), nullable=False),
        sa.Column("cut_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("hidden", sa.Text(), nullable=True),
        sa.Column("veiled", sa.Text(), nullable=True),
        sa.Column("withheld", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("withheld_text", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("memories_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("memories_pkey")),
    )
    op.create_index(
        "memories_identity_idx", "memories", ["user_id"], unique=False, postgresql_where=sa.text("layer = 'identity'")
    )
    op.create_index(
        "memories_sensitive_idx", "memories", ["user_id"], unique=False, postgresql_where=sa.text("sensitivity <> '{}'")
    )
    op.create_index(
        op.f("memories_user_id_conversation_seq_idx"),
        "memories",
        ["user_id", "conversation", "seq"],
        unique=False,
        postgresql_where=sa.text("conversation IS NOT NULL"),
    )
    op.create_index(
        op.f("memories_user_id_seq_idx"),
        "memories",
        ["user_id", "seq"],
        unique=True,
        postgresql_where=sa.text("seq IS NOT NULL"),
    )
    op.create_index(
        op.f("memories_user_id_superseded_by_idx"),
        "memories",
        ["user_id", "superseded_by"],
        unique=False,
        postgresql_where=sa.text("superseded_by IS NOT NULL"),
    )
    op.create_table(
        "recalls",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("key_id", sa.Text(collation="C"), nullable=False),
        sa.Column("tier", sa.Text(), nullable=False),
        sa.Column("served", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("query", sa.Text(), nullable=True),
        sa.Column("terms", postgresql.ARRAY(sa.BigInteger(), dimensions=1), nullable=True),
        sa.Column("worded", postgresql.JSONB(none_as_null=True), nullable=True),
        sa.Column("ranking", postgresql.JSONB(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("recalls_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("recalls_pkey")),
    )
    op.create_index(op.f("recalls_served_idx"), "recalls", ["served"], unique=False, postgresql_using="gin")
    op.create_index(op.f("recalls_terms_idx"), "recalls", ["terms"], unique=False, postgresql_using="gin")
    op.create_table(
        "rewards",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("recall_id", sa.Text(collation="C"), nullable=False),
        sa.Column("judge", sa.Text(), nullable=False),
        sa.Column("reward", sa.Double(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("rewards_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "recall_id", "judge", name=op.f("rewards_pkey")),
    )
    op.create_table(
        "spent",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("spent_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "digest", name=op.f("spent_pkey")),
    )
    op.create_table(
        "subscriptions",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("events", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("subscriptions_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("subscriptions_pkey")),
        info={"exported": False, "outlives_wipe": True},
    )
    op.create_table(
        "writes",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("memory_ids", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("writes_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("writes_pkey")),
    )
    op.create_table(
        "approvals",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("pointer_id", sa.Text(collation="C"), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(collation="C"), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "pointer_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("approvals_user_id_pointer_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("approvals_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("approvals_pkey")),
        info={"exported": False},
    )
    op.create_index(op.f("approvals_user_id_pointer_id_idx"), "approvals", ["user_id", "pointer_id"], unique=False)
    op.create_table(
        "derivations",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("parent_id", sa.Text(collation="C"), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("derivations_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id", "parent_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("derivations_user_id_parent_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("derivations_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "parent_id", "memory_id", name=op.f("derivations_pkey")),
    )
    op.create_index(op.f("derivations_user_id_memory_id_idx"), "derivations", ["user_id", "memory_id"], unique=False)
    op.create_table(
        "entries",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("withheld", sa.Boolean(), nullable=False),
        sa.Column("terms", postgresql.ARRAY(sa.BigInteger(), dimensions=1), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("entries_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("entries_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "withheld", name=op.f("entries_pkey")),
        info={"exported": False},
    )
    op.create_index(op.f("entries_terms_idx"), "entries", ["terms"], unique=False, postgresql_using="gin")
    op.create_index("entries_withheld_idx", "entries", ["user_id"], unique=False, postgresql_where="withheld")
    op.create_table(
        "forgotten",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("request_id", sa.Text(collation="C"), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("forgotten_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("forgotten_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "memory_id", name=op.f("forgotten_pkey")),
    )
    op.create_index(op.f("forgotten_user_id_request_id_idx"), "forgotten", ["user_id", "request_id"], unique=False)
    op.create_table(
        "hook_deliveries",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("hook_id", sa.Text(collation="C"), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("event", sa.Text(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.Column("write_id", sa.Text(collation="C"), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id", "hook_id"],
            ["hooks.user_id", "hooks.id"],
            name=op.f("hook_deliveries_user_id_hook_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("hook_deliveries_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "hook_id", "digest", name=op.f("hook_deliveries_pkey")),
        info={"exported": False},
    )
    op.create_index(
        op.f("hook_deliveries_user_id_hook_id_id_idx"), "hook_deliveries", ["user_id", "hook_id", "id"], unique=False
    )
    op.create_table(
        "hook_items",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("hook_id", sa.Text(collation="C"), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("conversation_digest", sa.LargeBinary(), nullable=True),
        sa.Column("memory_ids", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("version", sa.DateTime(timezone=True), nullable=True),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "hook_id"],
            ["hooks.user_id", "hooks.id"],
            name=op.f("hook_items_user_id_hook_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("hook_items_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "hook_id", "digest", name=op.f("hook_items_pkey")),
        info={"exported": False},
    )
    op.create_index(
        op.f("hook_items_user_id_conversation_digest_idx"),
        "hook_items",
        ["user_id", "conversation_digest"],
        unique=False,
    )
    op.create_table(
        "links",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("from_id", sa.Text(collation="C"), nullable=False),
        sa.Column("to_id", sa.Text(collation="C"), nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("name", sa.BigInteger(), nullable=True),
        sa.Column("dormant", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "from_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("links_user_id_from_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id", "to_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("links_user_id_to_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("links_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "from_id", "to_id", "relation", name=op.f("links_pkey")),
    )
    op.create_index(op.f("links_user_id_to_id_idx"), "links", ["user_id", "to_id"], unique=False)
    op.create_table(
        "lookups",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("said_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("lookups_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("lookups_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "key", name=op.f("lookups_pkey")),
    )
    op.create_index(
        op.f("lookups_user_id_key_said_at_memory_id_idx"),
        "lookups",
        ["user_id", "key", "said_at", "memory_id"],
        unique=False,
    )
    op.create_table(
        "mentions",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("form", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("entity_id", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("relation", sa.Text(), nullable=True),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("is_subject", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("mentions_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("mentions_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "form", name=op.f("mentions_pkey")),
    )
    op.create_index(
        op.f("mentions_user_id_entity_id_form_memory_id_idx"),
        "mentions",
        ["user_id", "entity_id", "form", "memory_id"],
        unique=False,
    )
    op.create_table(
        "names",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("sure", sa.Boolean(), nullable=False),
        sa.Column("about", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("names_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("names_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "key", name=op.f("names_pkey")),
        info={"exported": False},
    )
    op.create_index(op.f("names_user_id_key_about_seq_idx"), "names", ["user_id", "key", "about", "seq"], unique=False)
    op.create_table(
        "notices",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("subscription_id", sa.Text(collation="C"), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("data", postgresql.JSONB(), nullable=False),
        sa.Column("occurred_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id", "subscription_id"],
            ["subscriptions.user_id", "subscriptions.id"],
            name=op.f("notices_user_id_subscription_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("notices_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "subscription_id", "id", name=op.f("notices_pkey")),
        info={"exported": False},
    )
    op.create_index(
        op.f("notices_user_id_subscription_id_due_at_idx"),
        "notices",
        ["user_id", "subscription_id", "due_at"],
        unique=False,
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "notices_waiting_idx", "notices", ["user_id"], unique=False, postgresql_where=sa.text("status = 'waiting'")
    )
    op.create_table(
        "pointer_values",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("pointer_id", sa.Text(collation="C"), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "pointer_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("pointer_values_user_id_pointer_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("pointer_values_user_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "pointer_id", name=op.f("pointer_values_pkey")),
        info={"exported": False},
    )
    op.create_table(
        "pointers",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("key", sa.Text(collation="C"), nullable=False),
        sa.Column("resolver", sa.Text(), nullable=False),
        sa.Column("args", postgresql.JSON(), nullable=False),
        sa.Column("effect", sa.Text(), nullable=False),
        sa.Column("input_ids", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("graph", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("personal", sa.Boolean(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("max_stale_s", sa.Double(), nullable=True),
        sa.Column("digest", sa.LargeBinary(), nullable=True),
        sa.Column("basis", sa.LargeBinary(), nullable=True),
        sa.Column("fetched_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("as_of", sa.DateTime(timezone=True), nullable=True),
        sa.Column("place", sa.Text(), nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("sensitive", postgresql.JSONB(), nullable=False),
        sa.Column("carries", postgresql.ARRAY(sa.Text(), as_tuple=True, dimensions=1), nullable=False),
        sa.Column("validators", postgresql.JSONB(), nullable=False),
        sa.Column("cost_cents", sa.Double(), nullable=False),
        sa.Column("run_s", sa.Double(), nullable=False),
        sa.Column("runs", sa.BigInteger(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("failed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("failed_basis", sa.LargeBinary(), nullable=True),
        sa.Column("known_write", sa.Boolean(), nullable=False),
        sa.Column("requested", sa.Boolean(), nullable=False),
        sa.Column("uses", sa.BigInteger(), nullable=False),
        sa.Column("hits", sa.BigInteger(), nullable=False),
        sa.Column("heat", sa.Double(), nullable=False),
        sa.Column("lease", sa.Text(collation="C"), nullable=True),
        sa.Column("leased_until", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id", "id"],
            ["memories.user_id", "memories.id"],
            name=op.f("pointers_user_id_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("pointers_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "id", name=op.f("pointers_pkey")),
        sa.UniqueConstraint("user_id", "key", name=op.f("pointers_user_id_key_key")),
        info={"exported": False},
    )
    op.create_table(
        "sources",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("episode_id", sa.Text(collation="C"), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("cited", sa.Boolean(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "episode_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("sources_user_id_episode_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("sources_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("sources_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "episode_id", "start", name=op.f("sources_pkey")),
    )
    op.create_index(op.f("sources_user_id_episode_id_idx"), "sources", ["user_id", "episode_id"], unique=False)
    op.create_table(
        "stances",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("said_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("said_seq", sa.BigInteger(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("subject_key", sa.Text(collation="C"), nullable=True),
        sa.Column("attribute", sa.Text(), nullable=True),
        sa.Column("value", sa.Text(), nullable=True),
        sa.Column("negated", sa.Boolean(), nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("term", sa.DateTime(timezone=True), nullable=True),
        sa.Column("starts_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("unsettled", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("stances_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("stances_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", name=op.f("stances_pkey")),
    )
    op.create_index(
        "stances_unsettled_idx", "stances", ["user_id"], unique=False, postgresql_where=sa.text("unsettled")
    )
    op.create_index(
        "stances_upcoming_idx",
        "stances",
        ["user_id", "starts_at"],
        unique=False,
        postgresql_where=sa.text("starts_at IS NOT NULL"),
    )
    op.create_table(
        "traces",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=True),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("steps", postgresql.JSONB(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("traces_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("traces_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", name=op.f("traces_pkey")),
    )
    op.create_table(
        "trails",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("via_id", sa.Text(collation="C"), nullable=False),
        sa.Column("kind_id", sa.Text(collation="C"), nullable=False),
        sa.Column("kind", sa.LargeBinary(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("trails_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id", "via_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("trails_user_id_via_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("trails_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "via_id", "kind_id", name=op.f("trails_pkey")),
    )
    op.create_index(op.f("trails_user_id_via_id_idx"), "trails", ["user_id", "via_id"], unique=False)
    op.create_table(
        "vectors",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("vector", pgvector.sqlalchemy.halfvec.HALFVEC(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("vectors_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("vectors_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", name=op.f("vectors_pkey")),
        info={"exported": False},
    )
    op.create_table(
        "work",
        sa.Column("user_id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Text(collation="C"), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("bulk", sa.Boolean(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id", "memory_id"],
            ["memories.user_id", "memories.id"],
            name=op.f("work_user_id_memory_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("work_user_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "memory_id", "stage", name=op.f("work_pkey")),
    )
    op.create_index(op.f("work_user_id_stage_bulk_seq_idx"), "work", ["user_id", "stage", "bulk", "seq"], unique=False)
