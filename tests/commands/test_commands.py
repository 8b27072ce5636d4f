"""The commands that call a running Trodden."""

import socket
import stat
import uuid

from tests.support.client import Client
from tests.support.exports import chatgpt, encoded
from tests.support.replica import ADMIN_KEY, Replica
from trodden.commands.welcome import local_key_file
from trodden.service.admin import ensure_admin_key
from trodden.settings import Settings


def test_the_five_verbs(trodden, person):
    wrong = trodden.json("remember", "I live in York.")["memories"][0]["id"]
    assert wrong in trodden("resolve", "Where do I live?")
    right = trodden.json("correct", wrong, "I live in Hull.")["memory"]["id"]
    assert "Hull" in trodden("resolve", "Where do I live?", "--context")
    assert f"{right}  revoked" in trodden("revoke", right)
    assert trodden("resolve", "Where do I live?") == "Nothing relevant is remembered.\n"
    assert f"{right}  restored" in trodden("unrevoke", right)
    assert "Deleted: " in trodden("delete", right)
    assert person.memories(status="all") == []


def test_a_wide_delete_asks_first(trodden, person):
    trodden("remember", "-", "--fact", "--scope", "work", input="Standup is at nine.")
    assert "(fact 1)?" in trodden.refusal("delete", "--everything", input="n\n")
    assert "Would delete: fact 1." in trodden("delete", "--filter", '{"scope": "work"}', "--dry-run")
    assert person.texts() == ["Standup is at nine."]
    trodden("delete", "--filter", '{"scope": "work"}', input="y\n")
    assert person.texts() == []


def test_remembered_text_is_neither_markup_nor_a_terminal_code(trodden):
    shown = trodden("remember", "--fact", "The [bold]sign[/] says \x1b[2Jstop \udcff.")
    assert "[bold]sign[/]" in shown and "\x1b" not in shown


def test_a_document_is_read_from_a_file_as_windows_saves_it(trodden, person, tmp_path):
    (tmp_path / "notes.txt").write_text("The café opens at eight.", "utf-16")
    trodden("remember", "--file", tmp_path / "notes.txt")
    assert [(one["kind"], one["text"]) for one in person.memories()] == [("document", "The café opens at eight.")]


def test_an_export_is_private_and_imports_elsewhere(trodden, person, stranger, tmp_path, monkeypatch):
    person.turn("The ferry leaves at nine.")
    trodden("export", file := tmp_path / "out.jsonl")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and file.read_text() == trodden("export")
    monkeypatch.setenv("TRODDEN_API_KEY", stranger.key)
    assert "trodden: 1 added" in trodden("import", file)
    assert stranger.texts() == ["The ferry leaves at nine."]


def test_an_import_with_a_bad_record_stores_the_rest_and_fails(trodden, person, tmp_path):
    (file := tmp_path / "conversations.json").write_bytes(encoded([7, chatgpt("a", "Hello.")]))
    said = trodden.refusal("import", file)
    assert "chatgpt: 1 added" in said and "record 1" in said
    assert person.texts() == ["Hello."]


def test_users_and_their_keys(trodden, replica, monkeypatch):
    assert "Only the admin" in trodden.refusal("users")
    monkeypatch.setenv("TRODDEN_API_KEY", ADMIN_KEY)
    handle = f"zoë/{uuid.uuid4().hex}"
    own = Client(replica.url, trodden.json("users", "create", handle, "--timezone", "Europe/Lisbon")["key"])
    assert handle in trodden("users")
    issued = trodden.json("keys", "--user", handle, "create", "my agent")
    agent = Client(replica.url, issued["key"])
    assert (agent.get("/v1/me")["id"], agent.get("/v1/me")["key"]["scopes"]) == (handle, ["read", "write"])
    assert "my agent" in trodden("keys", "list", "--user", handle)
    trodden("keys", "revoke", issued["id"], "--user", handle)
    assert agent.http.get("/v1/me").status_code == 401
    trodden("users", "delete", handle, "--yes")
    assert own.http.get("/v1/me").status_code == 401


def test_users_come_in_pages(admin, person, stranger):
    first = admin.get("/v1/users", limit=1)
    second = admin.get("/v1/users", limit=1, cursor=first["next_cursor"])
    assert first["items"] + second["items"] == admin.get("/v1/users", limit=2)["items"]


def test_beside_the_server_no_setting_is_needed_and_a_dead_servers_key_is_not_used(bare, person, tmp_path, monkeypatch):
    with local_key_file(Settings(), person.url, person.key) as key_file:
        assert [key["label"] for key in bare.json("keys")] == ["first key"]
        monkeypatch.setenv("TRODDEN_URL", person.url.replace("127.0.0.1", "localhost"))
        assert "first key" in bare("keys")
        left = {file: file.read_text() for file in key_file.parent.iterdir()}
    monkeypatch.delenv("TRODDEN_URL")
    for file, text in left.items():
        file.write_text(text)
    assert "trodden serve" in bare.refusal("keys")


def test_each_failure_names_its_mend(trodden, person, tmp_path, monkeypatch):
    assert "--filter is not JSON" in trodden.refusal("revoke", "--filter", "scope=work")
    assert "No memory has that id" in trodden.refusal("delete", "mem_0")
    assert "Cannot read" in trodden.refusal("import", tmp_path)
    assert "Cannot write" in trodden.refusal("export", tmp_path / "missing" / "out.jsonl")
    with socket.socket() as silent, local_key_file(Settings(), person.url, person.key):
        silent.bind(("127.0.0.1", 0))  # held by this test, and not listening
        monkeypatch.setenv("TRODDEN_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "No answer from Trodden" in trodden.refusal("keys")
        monkeypatch.delenv("TRODDEN_API_KEY")
        assert "TRODDEN_API_KEY is not" in trodden.refusal("keys")
    monkeypatch.setenv("TRODDEN_URL", "localhost:8000")
    assert "not a URL" in trodden.refusal("keys")


def test_a_lost_admin_key_is_replaced_while_the_server_runs(bare, new_database, data_dir, monkeypatch):
    with Replica(new_database(), worker=False, data_dir=data_dir, admin_key=None) as replica:
        monkeypatch.setenv("TRODDEN_DATABASE_URL", replica.servers.database_url)
        assert "holds no admin key" in bare.refusal("keys", "reset-admin")
        lost = replica.run(ensure_admin_key(replica.settings, replica.service.database))
        new = bare.json("keys", "reset-admin")["key"]
        assert [Client(replica.url, key).http.get("/v1/users").status_code for key in (lost, new)] == [401, 200]
    monkeypatch.setenv("TRODDEN_ADMIN_KEY", ADMIN_KEY)
    assert "change that" in bare.refusal("keys", "reset-admin")
