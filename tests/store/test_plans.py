"""A look-up costs the same whether or not Postgres's statistics have met the user."""

from sqlalchemy import text

from tests.support.client import new_person
from tests.support.replica import Replica
from trodden.domain.ids import user_id_of
from trodden.service.unit import reading
from trodden.store.entries import Searchable
from trodden.store.tables import metadata
from trodden.store.users import Users

TURNS = 200
READ = text(
    "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace"
)


def filled(replica):
    person = new_person(replica.url)
    messages = [{"role": "user", "content": f"Locker {number}."} for number in range(TURNS)]
    turns = person.remember(messages=messages, extract=False, wait=False)["episodes"]
    replica.work()
    return user_id_of(person.handle), [turn["id"] for turn in turns[:5]]


async def rows_read(database, user_id, ids, *settings):
    async with reading(database, user_id) as tenant:
        for setting in settings:
            await tenant.connection.execute(text(f"SET LOCAL {setting}"))
        user, before = await Users(tenant).get(), await tenant.connection.scalar(READ)
        assert len((await Searchable(tenant, user).batch(ids)).shown) == len(ids)
        return await tenant.connection.scalar(READ) - before


def test_a_few_memories_of_a_new_user_are_read_without_reading_the_rest(new_database, data_dir):
    with Replica(new_database(), worker=False, data_dir=data_dir) as replica:
        unwatched = "".join(f"ALTER TABLE {name} SET (autovacuum_enabled = off);" for name in metadata.tables)
        replica.sql(f"DO $$ BEGIN {unwatched} END $$")
        known = filled(replica)
        replica.sql("ANALYZE")
        new, database = filled(replica), replica.service.database
        assert max(replica.run(rows_read(database, *user)) for user in (known, new)) < TURNS / 2
        assert replica.run(rows_read(database, *new, "plan_cache_mode = force_custom_plan")) >= TURNS
