"""Two replicas that may reach loopback, on a database of their own. No worker runs until a test calls `work`."""

import uuid

import pytest

from tests.support.client import Client, new_person
from tests.support.language_server import LanguageServer
from tests.support.replica import Replica
from tests.support.site import Site
from trodden.domain.ids import user_id_of
from trodden.service.jobs import run_next_job
from trodden.worker.handlers import HANDLERS

QUOTA = 2**20


class Asker(Client):
    def __init__(self, client, home):
        super().__init__(client.url, client.key, client.handle)
        self.home, self.user_id = home, user_id_of(client.handle)

    def point(self, resolver, args=None, inputs=(), description="A pointer", write=None, **fields):
        keys = [each["key"] for each in inputs]
        recipe = {"resolver": resolver, "args": args or {}, "description": description, "inputs": keys, **fields}
        return self.post("/v1/remember", pointer=recipe, **(write or {}))["memories"][0]

    def page(self, url, **fields):
        return self.point("http", {"url": url}, **fields)

    def ask(self, pointer, **options):
        return self.post("/v1/resolve", pointer=pointer["key"], **options)

    def denied(self, pointer, **options):
        return self.refused("/v1/resolve", pointer=pointer["key"], **options)

    def listed(self, pointer):
        return self.get(f"/v1/pointers/{pointer['id']}")

    def note(self, text, **fields):
        return self.post("/v1/remember", fact={"text": text, **fields})["memories"][0]

    def approve(self, pointer, key=None):
        return self.post("/v1/approvals", pointer=pointer["key"], idempotency_key=key or uuid.uuid4().hex)

    def age(self, pointer, seconds):
        """Move its last run into the past."""
        moved = ", ".join(
            f"{name} = {name} - make_interval(secs => $3)" for name in ("fetched_at", "as_of", "failed_at")
        )
        self.home.sql(
            f"UPDATE pointers SET {moved} WHERE user_id = $1 AND id = $2", self.user_id, pointer["id"], seconds
        )

    def in_redis(self):
        key = f"trodden:{{{self.user_id.hex}}}:values"
        return b" ".join(self.home.run(self.home.service.cache.attempt(lambda redis: redis.hvals(key))))

    def lose_redis(self):
        key = f"trodden:{{{self.user_id.hex}}}:values"
        self.home.run(self.home.service.cache.attempt(lambda redis: redis.delete(key)))

    def in_postgres(self):
        rows = self.home.sql("SELECT body FROM pointer_values WHERE user_id = $1", self.user_id)
        return b" ".join(row["body"] for row in rows)

    def in_objects(self):
        objects = self.home.service.pointers.objects
        return [self.home.run(objects.get(name)) for name in self.home.run(objects.names(self.user_id.hex))]

    def on(self, replica):
        return Asker(super().on(replica), replica)

    def work(self, kinds=("index", "shelve", "prefetch", "purge")):
        self.home.sql("DELETE FROM jobs WHERE user_id <> $1", self.user_id)  # what earlier tests left
        while self.home.run(run_next_job(self.home.service, {kind: HANDLERS[kind] for kind in kinds})):
            pass


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="package")
def language():
    with LanguageServer() as server:
        yield server


@pytest.fixture
def model(language):
    language.script.clear()
    language.asked.clear()
    language.default = "A summary."
    return language


@pytest.fixture(scope="package")
def options(data_dir, language):
    prices = {"llm_input_cents_per_mtok": 1_000, "llm_output_cents_per_mtok": 10_000}
    limits = {"fetch_allow": "127.0.0.1", "pointer_quota_mb": QUOTA / 2**20}
    return {"worker": False, "data_dir": data_dir, **limits, **prices, **language.options("openai")}


@pytest.fixture(scope="package")
def home(new_database, options):
    with Replica(new_database(), **options) as running:
        yield running


@pytest.fixture(scope="package")
def second(home, options):
    with Replica(home.servers, **options) as running:
        yield running


@pytest.fixture
def new_asker():
    return lambda replica: Asker(new_person(replica.url), replica)


@pytest.fixture
def me(home, new_asker):
    return new_asker(home)
