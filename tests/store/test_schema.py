"""The migrated database matches the tables in the code, and keeps users apart."""

import re
from pathlib import Path

import pytest
from alembic import command

from tests.support.replica import fetch
from trodden.domain.errors import StartupError
from trodden.store.connections import asyncpg_url
from trodden.store.migrate import alembic_config, migrate

KEYS = """
SELECT conrelid::regclass::text AS table, conname AS name, attname AS first
FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
WHERE connamespace = 'public'::regnamespace AND contype IN ('p', 'f', 'u')
UNION ALL
SELECT indrelid::regclass::text, indexrelid::regclass::text, attname
FROM pg_index JOIN pg_class ON pg_class.oid = indrelid JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
WHERE relnamespace = 'public'::regnamespace AND indisunique
"""


def test_the_migrations_leave_nothing_to_generate(replica):
    async def check():
        async with replica.service.database.transaction() as connection:
            await connection.run_sync(lambda sync: command.check(alembic_config(sync)))

    replica.run(check())


def test_every_key_of_a_users_table_begins_with_the_user(replica):
    keys = replica.sql(KEYS)
    tables = {row["tablename"] for row in replica.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}
    assert {key["table"] for key in keys} == tables
    assert {key["table"] for key in keys if key["first"] != "user_id"} == {"alembic_version", "installation"}


async def test_a_database_newer_than_the_code_is_refused_by_name(new_database):
    url = new_database().database_url
    await fetch(url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StartupError, match="revision 9999"):
        await migrate(url)


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("postgres://u:p@db/x?sslmode=require&channel_binding=require", "postgresql://u:p@db/x?sslmode=require"),
        (
            "postgresql+asyncpg://u:p%40@db:6543/x?ssl=true&pgbouncer=true",
            "postgresql://u:p%40@db:6543/x?sslmode=require",
        ),
        ("postgresql:///x?host=%2Fa%20b", "postgresql:///x?host=%2Fa%20b"),
    ],
)
def test_urls_are_taken_as_hosts_spell_them(given, used):
    assert asyncpg_url(given) == used


def test_the_steps_for_citus_name_every_table_with_parents_first(replica):
    steps = (Path(__file__).parents[2] / "docs/scaling.md").read_text().partition("## Distribute by user")[2]
    order = ["users", *re.findall(r"'(\w+)'", steps[steps.index("ARRAY[") : steps.index("]) AS name")])]
    tables = [row["tablename"] for row in replica.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    assert sorted([*order, "jobs", "installation", "alembic_version"]) == sorted(tables)
    for name, child, parent in replica.sql(
        "SELECT conname, conrelid::regclass::text, confrelid::regclass::text FROM pg_constraint WHERE contype = 'f'"
    ):
        assert f"DROP CONSTRAINT {name};" in steps or order.index(parent) < order.index(child)
