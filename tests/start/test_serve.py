import json
import re
import signal
import stat
import subprocess

import httpx
import psutil

from tests.start.harness import TRODDEN, alive, environment, free_port, refusal, sql
from tests.support.client import eventually


def paste_curl(serve):
    line = serve.line(r"^(curl .*)\n")
    return json.loads(subprocess.run(["sh", "-c", line], capture_output=True, check=True).stdout)


def worker_of(serve):
    children = alive(psutil.Process(serve.process.pid).children())
    return next((child for child in children if "work" in child.cmdline()), None)


def test_a_deployment_from_its_first_start_through_a_kill_to_ctrl_c(launch, tmp_path):
    folder, port = tmp_path / "Noor's data", free_port()
    first = launch(*TRODDEN, "serve", "--port", port, TRODDEN_DATA_DIR=folder)
    key = first.line(r"^Admin key: (\S+)\n")
    assert paste_curl(first)["status"] == "done"
    everyone = [psutil.Process(first.process.pid), *first.family()]
    listening = [link.laddr for each in alive(everyone) for link in each.net_connections() if link.status == "LISTEN"]
    assert listening == [("127.0.0.1", port)]

    # A second serve is refused for its folder, not for its port; other commands attach.
    assert str(folder) in refusal("serve", "--port", port, TRODDEN_DATA_DIR=folder)
    subprocess.run([*TRODDEN, "migrate"], env=environment(TRODDEN_DATA_DIR=folder), check=True)

    # A worker that dies is replaced.
    worker_of(first).kill()
    assert first.post("remember", key, text="My locker is number 214.", wait=True)["status"] == "done"

    # Nothing outlives kill -9.
    everyone = first.family()
    first.process.kill()
    first.process.wait()
    eventually(lambda: not alive(everyone))

    # The next start needs no network: every download would go to a proxy that is not there.
    nowhere = f"http://127.0.0.1:{free_port()}"
    offline = dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HF_ENDPOINT", "TRODDEN_CONDA_CHANNEL"), nowhere)
    later = launch(*TRODDEN, "serve", "--port", port, TRODDEN_DATA_DIR=folder, **offline)
    assert "started using Trodden" in paste_curl(later)["context"]
    assert "214" in later.post("resolve", key, query="Which locker is mine?")["context"]
    assert "Admin key" not in later.output
    key_file = folder / "run" / f"port-{port}.key"
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert key_file.read_text() != key

    # A query string is remembered text too.
    httpx.get(f"http://127.0.0.1:{port}/v1/memories?q=locker", headers={"Authorization": f"Bearer {key}"})
    everyone = later.family()
    assert later.press_ctrl_c() == 0
    assert not alive(each for each in everyone if "keeper.py" not in command_of(each))
    eventually(lambda: not alive(everyone))
    assert not key_file.exists()
    assert not re.search("locker|Traceback", first.output + later.output)


def command_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def test_a_start_that_is_interrupted_stops_its_servers_and_makes_no_key(launch):
    serve = launch(*TRODDEN, "serve", "--port", 0)
    serve.line("(Loading the models)")
    everyone = serve.family()
    assert serve.press_ctrl_c() in (130, -signal.SIGINT)  # a shell shows both as 130
    eventually(lambda: not alive(everyone))
    assert not re.search("Admin key|Traceback", serve.output)
    assert launch(*TRODDEN, "serve", "--port", 0, "--no-worker").line(r"^Admin key: (\S+)\n")


def test_two_replicas_on_an_empty_database_migrate_once_and_make_one_key(launch, outside, tmp_path):
    sql(outside.url("trodden"), "CREATE DATABASE replicas")
    urls = {"TRODDEN_DATABASE_URL": outside.url("replicas"), "TRODDEN_REDIS_URL": f"redis://{outside.redis}/1"}
    replicas = [launch(*TRODDEN, "serve", "--port", 0, "--no-worker", **urls) for _ in range(2)]
    for replica in replicas:
        replica.line(r"^(curl .*)\n")
    [key] = re.findall(r"Admin key: (\S+)", replicas[0].output + replicas[1].output)
    replicas[0].post("remember", key, fact={"text": "The wifi is called Heron."})
    assert "Heron" in replicas[1].post("resolve", key, query="What is the wifi called?")["context"]
    assert [replica.family() for replica in replicas] == [[], []]
    assert not (tmp_path / "data" / "postgres").exists()
