"""The container files, checked with no container engine: by Compose itself, and by running their commands here."""

import json
import re
import subprocess
import sys

import pytest

from tests.start.harness import REPOSITORY, TRODDEN, free_port, sql
from trodden.embedded.packages import install

ADMIN_KEY = "0123456789abcdef" * 3


@pytest.fixture(scope="module")
def compose_config():
    folder = install("docker-compose", "Docker Compose", [["docker-compose >=2"]], print)
    program = next(path for path in folder.rglob("docker-compose") if path.is_file())

    def run(**variables):
        command = [program, "--env-file", "/dev/null", "config", "--format", "json"]
        return subprocess.run(command, cwd=REPOSITORY, env=variables, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("missing", ["TRODDEN_ADMIN_KEY", "POSTGRES_PASSWORD"])
def test_compose_has_no_default_secret(compose_config, missing):
    done = compose_config(**{name: "set" for name in ("TRODDEN_ADMIN_KEY", "POSTGRES_PASSWORD") if name != missing})
    assert done.returncode != 0
    assert missing in done.stderr


def test_compose_publishes_only_the_api_and_keeps_the_database_in_a_volume(compose_config):
    services = json.loads(compose_config(TRODDEN_ADMIN_KEY=ADMIN_KEY, POSTGRES_PASSWORD="set").stdout)["services"]
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("api", "127.0.0.1")]
    assert [(each["type"], each["target"]) for each in services["postgres"]["volumes"]] == [
        ("volume", "/var/lib/postgresql")
    ]


def test_the_containers_commands_work_against_separate_servers(compose_config, outside, launch):
    done = compose_config(TRODDEN_ADMIN_KEY=ADMIN_KEY, POSTGRES_PASSWORD=outside.password)
    services = json.loads(done.stdout)["services"]
    dockerfile = (REPOSITORY / "Dockerfile").read_text()
    assert re.search(r'^ENTRYPOINT \["trodden"\]', dockerfile, re.MULTILINE)
    port = str(free_port())

    def here(word):
        places = {"postgres:5432": outside.postgres, "redis:6379": outside.redis, "0.0.0.0": "127.0.0.1", "8000": port}
        return re.sub("|".join(map(re.escape, places)), lambda found: places[found[0]], word)

    def start(service):
        settings = {name: here(value) for name, value in service["environment"].items()}
        return launch(*TRODDEN, *map(here, service["command"]), **settings)

    def is_healthy():
        _, *check = json.loads(re.search(r"^HEALTHCHECK .*\\\n\s+CMD (.*)", dockerfile, re.MULTILINE)[1])
        return subprocess.run([sys.executable, *map(here, check)], capture_output=True).returncode == 0

    assert not is_healthy()
    api, worker = start(services["api"]), start(services["worker"])
    worker.line("(The worker is ready)")
    assert api.post("remember", ADMIN_KEY, text="The spare key is under the fern.", wait=True)["status"] == "done"
    assert "fern" in api.post("resolve", ADMIN_KEY, query="Where is the spare key?")["context"]
    assert is_healthy()
    assert sql(outside.url("trodden"), "SELECT count(*) FROM alembic_version") == [(1,)]
    assert ADMIN_KEY not in api.output
    assert (api.stop(), worker.stop()) == (0, 0)
