"""`trodden doctor`, `reembed`, `backup` and `restore`."""

import subprocess

import pytest

from tests.start.harness import TRODDEN, environment
from tests.support.client import new_person
from tests.support.replica import Replica
from trodden.embedded.servers import open_servers
from trodden.service.reembedding import begin_reembedding
from trodden.settings import Settings
from trodden.store.database import Database

OTHER_MODEL = "intfloat/e5-small-v2"
KAYAK = "The kayak is in the shed."


def trodden(*words, succeeds=True, **settings):
    done = subprocess.run([*TRODDEN, *map(str, words)], env=environment(**settings), capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def stopped(new_database, data_dir):
    """A database with a memory in it, which no process is using, and the settings that name it."""
    servers = new_database()
    with Replica(servers, worker=False, data_dir=data_dir) as replica:
        person = new_person(replica.url)
        person.turn(KAYAK, wait=False)
        person.turn("Sourdough needs a long cold proof.", wait=False)
        replica.work()
    urls = {"TRODDEN_DATABASE_URL": servers.database_url, "TRODDEN_REDIS_URL": servers.redis_url}
    return servers, person, {**urls, "TRODDEN_DATA_DIR": data_dir}


async def test_doctor_names_a_changed_model_and_an_interrupted_reembed_finishes(stopped, data_dir):
    servers, person, settings = stopped
    changed = {**settings, "TRODDEN_EMBEDDING_MODEL": OTHER_MODEL}
    assert "MEND  Vectors" in trodden("doctor", succeeds=False, **changed)

    database = Database(servers.database_url)
    await begin_reembedding(database, OTHER_MODEL)
    await database.close()
    trodden("reembed", **changed)
    with Replica(servers, worker=False, data_dir=data_dir, embedding_model=OTHER_MODEL) as replica:
        answer = person.on(replica).resolve("Where do I keep my canoe or kayak?")
        assert (answer["results"][0]["text"], answer["pending"]) == (KAYAK, 0)
        assert "Stop every" in trodden("reembed", succeeds=False, **settings)
        assert person.on(replica).found("kayak", force=True)[0] == KAYAK


def test_a_backup_restores_into_a_new_folder_and_never_over_an_old_one(replica, person, data_dir, tmp_path):
    person.turn(KAYAK)
    stored = "x" * 2_000_000 + " the end"
    blob = person.remember(pointer={"resolver": "blob", "args": {"text": stored}, "description": "A long scroll"})
    backup, new = tmp_path / "trodden.tar", tmp_path / "new"
    trodden("backup", backup, TRODDEN_DATA_DIR=data_dir)
    assert backup.stat().st_mode & 0o077 == 0

    (tmp_path / "cut.tar").write_bytes(backup.read_bytes()[:2000])
    with open_servers(Settings(data_dir=new), exclusive=False, progress=print) as servers:
        assert "not a whole backup" in trodden("restore", tmp_path / "cut.tar", succeeds=False, TRODDEN_DATA_DIR=new)
        trodden("restore", backup, TRODDEN_DATA_DIR=new)
        assert "holds a database already" in trodden("restore", backup, succeeds=False, TRODDEN_DATA_DIR=new)
        with Replica(servers, worker=False, data_dir=new) as restored:
            again = person.on(restored)
            assert again.memories() == person.memories() and again.found("kayak") == [KAYAK]
            assert again.post("/v1/resolve", pointer=blob["memories"][0]["id"])["value"] == stored
