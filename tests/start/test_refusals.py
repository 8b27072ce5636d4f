"""A start that cannot succeed prints one line, with the cause and the mend."""

import http.server
import os
import socket
import threading

import pytest

from tests.start.harness import free_port, refusal, sql
from trodden.domain.errors import StartupError
from trodden.embedded import packages
from trodden.embedded.accounts import check_runnable


def test_a_taken_port_is_found_before_anything_is_set_up(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = refusal("serve", "--port", port, TRODDEN_DATA_DIR=tmp_path)
    assert f"Port {port} " in line
    assert "--port" in line
    assert not (tmp_path / "postgres").exists()


@pytest.mark.parametrize("command", [("serve", "--port", 0), ("work",), ("migrate",)], ids=lambda words: words[0])
def test_an_unreachable_database_is_named_without_its_password(tmp_path, command):
    place = f"127.0.0.1:{free_port()}"
    line = refusal(*command, TRODDEN_DATA_DIR=tmp_path, TRODDEN_DATABASE_URL=f"postgres://me:hunter2@{place}/db")
    assert place in line
    assert "TRODDEN_DATABASE_URL" in line
    assert "hunter2" not in line


def test_a_missing_extension_is_named(outside):
    sql(outside.url("trodden"), f"CREATE ROLE tenant LOGIN PASSWORD '{outside.password}'")
    sql(outside.url("trodden"), "CREATE DATABASE plain OWNER tenant")
    assert "CREATE EXTENSION vector" in refusal("migrate", TRODDEN_DATABASE_URL=outside.url("plain", user="tenant"))


def test_a_redis_url_that_cannot_be_read_is_named(outside, tmp_path):
    sql(outside.url("trodden"), "CREATE DATABASE misspelt")
    urls = {"TRODDEN_DATABASE_URL": outside.url("misspelt"), "TRODDEN_REDIS_URL": outside.redis}
    assert "TRODDEN_REDIS_URL" in refusal("work", TRODDEN_DATA_DIR=tmp_path, **urls)


def test_a_data_folder_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "TRODDEN_DATA_DIR" in refusal("serve", "--port", 0, TRODDEN_DATA_DIR=tmp_path / "file")


@pytest.fixture(params=[404, 200], ids=["missing", "a login page"])
def broken_mirror(request):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(request.param)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(b"<html>Please sign in</html>")

        do_HEAD = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/mirror"
        server.shutdown()


def test_a_failed_download_is_named_and_never_counts_as_installed(tmp_path, broken_mirror, monkeypatch):
    settings = {"TRODDEN_CACHE_DIR": str(tmp_path / "cache"), "TRODDEN_CONDA_CHANNEL": broken_mirror}
    line = refusal("serve", "--port", 0, TRODDEN_DATA_DIR=tmp_path / "data", **settings)
    assert "Cannot download PostgreSQL" in line
    assert "TRODDEN_CONDA_CHANNEL" in line

    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(StartupError, match="Cannot download PostgreSQL"):
        packages.postgres_programs(print)
    with pytest.raises(StartupError, match="Cannot download the English parser"):
        packages.parser_model(print)


def test_programs_that_the_servers_account_cannot_reach_are_explained(tmp_path):
    tmp_path.chmod(0o700)
    with pytest.raises(StartupError, match="TRODDEN_CACHE_DIR"):
        check_runnable(tmp_path / "postgres", account=os.geteuid() + 1)
