import os
import signal
import stat
import subprocess
import sys
from contextlib import suppress

import asyncpg
import psutil
import pytest
import redis

from tests.start.harness import alive, sql
from tests.support.client import eventually
from trodden.domain.errors import StartupError
from trodden.embedded.servers import open_servers
from trodden.settings import Settings

HOLD = """
import sys, time
from trodden.embedded.servers import open_servers
from trodden.settings import Settings
with open_servers(Settings(), exclusive=False, progress=print) as servers:
    print("holding", servers.database_url, flush=True)
    time.sleep(600)
"""


def servers_in(folder, exclusive=False):
    settings = Settings(data_dir=folder, database_url=None, redis_url=None)
    return open_servers(settings, exclusive=exclusive, progress=print)


def server_process(folder, name):
    return psutil.Process(int((folder / "run" / f"{name}.pid").read_text()))


def kill(processes):
    # Frozen first, so that none can clear up after another.
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A data folder with a row in it, under a private parent, with spaces, too deep for a socket's path."""
    parent = tmp_path_factory.mktemp("private")
    parent.chmod(0o700)
    folder = parent / "my data, 100% é" / ("deep" * 30)
    with servers_in(folder) as servers:
        sql(servers.database_url, "CREATE TABLE kept AS SELECT 'mine' AS word")
    assert stat.S_IMODE(parent.stat().st_mode) == 0o700
    return folder


def test_the_servers_are_set_up_as_the_service_needs(folder):
    with servers_in(folder) as servers, redis.from_url(servers.redis_url) as cache:
        sql(servers.database_url, "CREATE EXTENSION vector")
        row = "SELECT upper('é'), '[3,4]'::halfvec <-> '[0,0]', current_setting('fsync'), current_setting('jit')"
        assert sql(servers.database_url, row) == [("É", 5.0, "on", "off")]
        settings = cache.config_get("save", "appendonly", "maxmemory")
    assert (settings["save"], settings["appendonly"]) == ("", "no")
    assert int(settings["maxmemory"]) > 0


def test_only_the_owner_can_reach_the_servers(folder):
    with servers_in(folder):
        for name in ("postgres", "valkey"):
            process = server_process(folder, name)
            assert process.net_connections("inet") == []
            assert process.uids().effective not in (0, 65534)
            assert stat.S_IMODE((folder / name).stat().st_mode) == 0o700
            sockets = [path for path in (folder / name).iterdir() if path.is_socket()]
            assert [stat.S_IMODE(path.stat().st_mode) for path in sockets] == [0o700]


def test_values_in_failing_statements_reach_no_log(folder):
    with servers_in(folder) as servers:
        sql(servers.database_url, "CREATE TABLE once (word text PRIMARY KEY CHECK (word <> 'marzipan'))")
        for statement in (
            "SELECT 'marzipan'::int",
            "INSERT INTO once VALUES ('marzipan')",
            "INSERT INTO once VALUES ('marzipans'), ('marzipans')",
        ):
            with pytest.raises(asyncpg.PostgresError):
                sql(servers.database_url, statement)
    log = (folder / "run" / "postgres.log").read_text()
    assert "ready to accept connections" in log
    assert "marzipan" not in log


def test_the_servers_run_until_the_last_command_ends_whichever_began_first(folder, launch):
    first = launch(sys.executable, "-c", HOLD, TRODDEN_DATA_DIR=folder)
    first.line(r"holding (\S+)")
    family = first.family()
    with servers_in(folder, exclusive=True) as servers:
        started = sql(servers.database_url, "SELECT pg_postmaster_start_time()")
        first.process.kill()
        first.process.wait()
        assert sql(servers.database_url, "SELECT pg_postmaster_start_time() FROM pg_sleep(0.5)") == started
    eventually(lambda: not alive(family))


def test_a_killed_postgres_that_left_its_lock_file_comes_back_with_its_data(folder, launch):
    holder = launch(sys.executable, "-c", HOLD, TRODDEN_DATA_DIR=folder)
    sql(holder.line(r"holding (\S+)"), "CREATE TABLE late AS SELECT 'just committed' AS word")
    account = server_process(folder, "postgres").uids().effective
    kill([psutil.Process(holder.process.pid), *holder.family()])

    # The hard case: by the next start, the process id in the lock file is another program's.
    with subprocess.Popen(["sleep", "600"], user=account if os.geteuid() == 0 else None) as bystander:
        try:
            lock = folder / "postgres" / "postmaster.pid"
            lock.write_text(f"{bystander.pid}\n" + lock.read_text().partition("\n")[2])
            with servers_in(folder) as servers:
                assert sql(servers.database_url, "SELECT * FROM kept, late") == [("mine", "just committed")]
            assert bystander.poll() is None
        finally:
            bystander.kill()


def test_servers_that_die_in_use_are_started_again(folder):
    def both_answer():
        with suppress(OSError, asyncpg.PostgresError, redis.RedisError), redis.from_url(servers.redis_url) as cache:
            return cache.ping() and sql(servers.database_url, "SELECT * FROM kept") == [("mine",)]

    with servers_in(folder) as servers:
        database, cache = server_process(folder, "postgres"), server_process(folder, "valkey")
        kill([database, cache.parent()])  # one server, and the other's keeper
        eventually(lambda: not alive([database, cache]))
        eventually(both_answer)


def test_a_second_serve_is_refused_by_name_while_other_commands_attach(folder):
    with servers_in(folder, exclusive=True):
        with pytest.raises(StartupError, match=rf"process {os.getpid()}\)") as refused, servers_in(folder, True):
            pass
        with servers_in(folder) as attached:
            assert sql(attached.database_url, "SELECT * FROM kept") == [("mine",)]
    assert str(folder) in str(refused.value)


@pytest.mark.parametrize(("version", "cause"), [(None, "PG_VERSION is missing"), ("17", "made by PostgreSQL 17")])
def test_a_database_that_cannot_be_opened_is_never_replaced(tmp_path, version, cause):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "precious").write_text("rows")
    if version:
        (tmp_path / "postgres" / "PG_VERSION").write_text(version)
    with pytest.raises(StartupError, match=cause), servers_in(tmp_path):
        pass
    assert (tmp_path / "postgres" / "precious").read_text() == "rows"


def test_a_server_that_cannot_start_says_why(folder):
    settings = folder / "postgres" / "postgresql.auto.conf"
    settings.write_text("shared_buffers = 'plenty'")
    try:
        with pytest.raises(StartupError, match=r"PostgreSQL did not start: .*postgres\.log"), servers_in(folder):
            pass
    finally:
        settings.write_text("")
