"""The examples in the pages on commands, imports and webhooks run."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.client import new_person
from tests.support.exports import chatgpt, zipped
from tests.support.replica import Replica
from tests.support.site import Site


def examples(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def shell(page, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    done = subprocess.run(["sh", "-ec", examples(page, "sh")], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_commands_page(trodden, person, tmp_path):
    printed = shell("commands.md", tmp_path)
    assert "lives in York" in printed and '"label": "my agent"' in printed
    assert "Hull" in (tmp_path / "memories.jsonl").read_text() and person.memories(status="all") == []


def test_the_imports_page(trodden, tmp_path):
    (tmp_path / "export.zip").write_bytes(zipped({"conversations.json": [chatgpt("a", "Hello.", "Hi.")]}))
    printed = shell("imports.md", tmp_path)
    assert "2 added" in printed and '"skipped":2' in printed and "Would delete: turn 2." in printed


def test_the_webhooks_page(new_database, data_dir, monkeypatch, capsys):
    with Replica(new_database(), worker=False, data_dir=data_dir, fetch_allow="127.0.0.1") as replica, Site() as site:
        settings = {"TRODDEN_URL": replica.url, "TRODDEN_API_KEY": new_person(replica.url).key}
        for name, value in {**settings, "RECEIVER_URL": site.put("/in"), "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        exec(examples("webhooks.md", "python"), names := {})
        replica.work()
    [request] = site.seen
    names["receive"](request.body, request.headers)
    assert capsys.readouterr().out.splitlines()[-2:] == ["stored", "write.finished done"]
