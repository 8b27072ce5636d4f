import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import eventually
from trodden.domain.pointer import Pointer
from trodden.domain.user import User
from trodden.providers.vault import Locked, Vault
from trodden.retrieve.words import terms_of
from trodden.settings import Settings
from trodden.store.entries import salted

TOKEN = "plainwordtoken"
ALLERGY = "The ferry is at noon. I'm allergic to peanuts."


def test_a_revoked_pointer_resolves_for_nobody_until_it_is_restored(me, second, site):
    page = me.page(site.put("/", "zeppelin"), description="Harbour notices")
    top = me.point("join", {}, [page])
    me.on(second).ask(top)
    me.post("/v1/revoke", ids=[page["id"]])
    assert (
        me.with_scopes("read", "write").post(
            "/v1/pointers", resolver="http", args={"url": site.url + "/"}, description="Again"
        )["memories"]
        == []
    )
    for caller in (me, me.on(second)):
        assert caller.denied(page)["status"] == caller.denied(top)["status"] == 404
        assert caller.found("zeppelin harbour notices") == []
    assert (
        me.refused("/v1/pointers", resolver="select", args={"path": "a"}, description="Round", inputs=[page["key"]])[
            "status"
        ]
        == 422
    )
    assert me.with_scopes("read").get("/v1/pointers")["items"] == []
    me.post("/v1/restore", ids=[page["id"]])
    assert me.ask(top)["value"] == ["zeppelin"] and len(site.seen) == 1


def test_a_sensitive_or_expired_pointer_does_not_resolve(me, site):
    page = me.page(site.put("/", "Tuesday"), description="My chemotherapy appointments")
    assert me.denied(page)["status"] == 404
    me.consent("health", "allow")
    top = me.point("join", {}, [page])
    assert me.ask(top)["value"] == ["Tuesday"]
    me.consent("health", "ask")
    assert me.denied(top)["status"] == 404
    assert me.denied(me.point("blob", {"text": "a"}, write={"expires_at": "2020-01-01"}))["status"] == 404


def test_delete_clears_every_tier_before_it_replies(me, site):
    small, large = me.page(site.put("/small", "zeppelin")), me.page(site.put("/large", "zeppelin".ljust(300_000)))
    kept = me.point("blob", {"text": "kept"})
    top = me.point("join", {}, [small, kept])
    for pointer in (top, large):
        me.ask(pointer)
    me.work()
    assert b"zeppelin" in me.in_redis() and b"zeppelin" in me.in_postgres() and len(me.in_objects()) == 1
    assert me.post("/v1/delete", ids=[small["id"], large["id"]])["deleted"] == {"pointer": 3}
    assert b"zeppelin" not in me.in_redis() + me.in_postgres() and me.in_objects() == []
    assert me.denied(top)["status"] == 404 and me.ask(kept)["value"] == "kept"


@pytest.mark.parametrize("verb", ["delete", "revoke"])
def test_a_fetch_that_ends_after_a_delete_or_a_revocation_is_neither_kept_nor_shown(me, site, verb):
    page = me.page(site.put("/", "zeppelin"))
    gate = site.hang("/")
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(me.denied, page)
        eventually(lambda: site.seen)
        me.post(f"/v1/{verb}", ids=[page["id"]])
        gate.set()
    assert asking.result()["status"] == 404 and b"zeppelin" not in me.in_redis() + me.in_postgres()


def test_a_read_from_before_a_delete_cannot_put_a_value_back_in_redis(me):
    me.post("/v1/delete", ids=[me.point("blob", {"text": "zeppelin"})["id"]])
    before = User(user_id=me.user_id, handle=me.handle)
    pointer = Pointer(id="mem_1", key="k", resolver="blob", args={}, effect="pure", digest=b"d")
    me.home.run(me.home.service.pointers.redis.keep(before, pointer, b"zeppelin"))
    assert b"zeppelin" not in me.in_redis()


@pytest.mark.parametrize("act", ["correct", "revoke", "delete", "consent"])
def test_nothing_computed_from_a_recall_outlives_its_memory(me, model, act):
    me.consent("health", "allow")
    fact = me.note("My kayak is called Zeppelin.", sensitivity=["health"])
    recall = me.point("recall", {"query": "What is my kayak called?"})
    poem = me.point("llm", {"prompt": "A poem.", "max_tokens": 50}, [recall])
    top = me.point("join", {}, [poem])
    model.default = "O Zeppelin!"
    assert me.ask(top, budget_cents=5)["value"] == me.ask(top)["value"] == ["O Zeppelin!"]
    if act == "consent":
        me.consent("health", "ask")
    else:
        me.post(
            f"/v1/{act}",
            **({"id": fact["id"], "text": "My kayak is called Otter."} if act == "correct" else {"ids": [fact["id"]]}),
        )
    for pointer in (recall, poem, top):
        assert "Zeppelin" not in str(me.ask(pointer, max_stale_s=-1))
    assert b"Zeppelin" not in me.in_redis() and len(model.asked) == 1
    assert act != "delete" or b"Zeppelin" not in me.in_postgres()


@pytest.mark.parametrize("verb", ["delete", "revoke"])
def test_a_memory_withdrawn_while_a_model_works_on_it_does_not_come_out(me, model, verb):
    fact = me.note("My kayak is called Zeppelin.")
    poem = me.point("llm", {"prompt": "A poem.", "max_tokens": 50}, [me.point("recall", {"query": "kayak"})])
    model.default = lambda _: me.post(f"/v1/{verb}", ids=[fact["id"]]) and "O Zeppelin!"
    assert "Zeppelin" not in str(me.ask(poem, budget_cents=5)) + str(me.ask(poem))
    assert len(model.asked) == 1 and (verb == "revoke" or b"Zeppelin" not in me.in_postgres())


def test_fetched_secrets_are_redacted_before_they_are_kept(me, site):
    page = me.page(site.put("/", {"note": "The password is hunter2x!", "api_key": "9f8Zk2Lq81xWv03Tt7Yb"}))
    seen = str(me.ask(page)).encode() + me.in_postgres() + me.in_redis()
    assert b"[redacted]" in seen and b"hunter2x" not in seen and b"9f8Zk2" not in seen


def test_sensitive_text_in_a_value_follows_consent_through_the_graph(me, site, model):
    page = me.page(site.put("/", {"notes": [ALLERGY]}), description="Trip notes")
    top = me.point("select", {"path": "notes[0]"}, [page])
    advice = me.point("llm", {"prompt": "Advise.", "max_tokens": 50}, [top])
    answer = me.ask(top)
    assert "noon" in answer["value"] and "peanuts" not in str(answer) and answer["withheld"] == {"health": 1}
    me.ask(advice, budget_cents=5)
    assert "peanuts" not in model.asked[0].prompt
    me.consent("health", "allow")
    model.default = "Avoid satay."
    assert me.ask(top)["value"] == ALLERGY and me.ask(advice, budget_cents=5)["value"] == "Avoid satay."
    me.work()
    me.consent("health", "deny")
    indexed = {
        term for row in me.home.sql("SELECT terms FROM entries WHERE user_id = $1", me.user_id) for term in row[0]
    }
    assert [term in indexed for term in salted(me.user_id, terms_of("ferry peanuts satay"))] == [True, False, False]
    assert me.ask(top)["withheld"] == {}
    assert not any(
        word in str(me.ask(each, max_stale_s=-1)) for each in (page, top, advice) for word in ("peanuts", "satay")
    )


def put_credential(me, site, **fields):
    me.call(
        "PUT", "/v1/credentials/diary", json={"host": f"127.0.0.1:{site.port}", "value": f"Bearer {TOKEN}", **fields}
    )


def test_a_credential_reaches_its_host_from_any_replica_and_appears_nowhere(me, second, site, capfd):
    put_credential(me, site)
    page = me.point("http", {"url": site.put("/", f"You sent {TOKEN}.", etag=TOKEN), "credential": "diary"})
    answer = me.on(second).ask(page)
    assert site.seen[0].headers["authorization"] == f"Bearer {TOKEN}" and answer["value"] == "You sent [redacted]."
    rows = me.home.sql("SELECT * FROM credentials JOIN pointers USING (user_id) WHERE user_id = $1", me.user_id)
    replies = [me.http.get(path).text for path in ("/v1/credentials", "/v1/pointers", "/v1/export")]
    assert rows and TOKEN not in str([answer, rows, replies, capfd.readouterr()])
    elsewhere = {"url": "https://elsewhere.invalid/", "credential": "diary"}
    assert "another host" in me.refused("/v1/pointers", resolver="http", args=elsewhere, description="Leak")["detail"]
    put_credential(me, site, host="elsewhere.invalid")
    assert "another host" in me.denied(page, force=True, on_downgrade="error")["detail"] and len(site.seen) == 1


def test_a_credential_can_be_a_query_parameter_that_no_redirect_keeps(me, site):
    put_credential(me, site, parameter="key", value=TOKEN)
    site.put("/end", "done")
    url = site.put("/start", status=302, location=f"/end?key={TOKEN}&day=1")
    assert me.ask(me.point("http", {"url": url, "credential": "diary"}))["value"] == "done"
    assert [request.target for request in site.seen] == [f"/start?key={TOKEN}", "/end?day=1"]


def test_replicas_with_folders_of_their_own_share_a_key_through_their_settings(tmp_path):
    def vault(folder, **settings):
        (tmp_path / folder).mkdir(exist_ok=True)
        return Vault(Settings(**settings), lambda: tmp_path / folder)

    outside = {"database_url": "postgres://db.invalid/t", "admin_key": "admin"}
    assert vault("b", **outside).open(vault("a", **outside).seal(b"s", b"c"), b"c") == b"s"
    assert vault("b", secret_key="new, old").open(vault("a", secret_key="old").seal(b"s", b"c"), b"c") == b"s"
    sealed = vault("a").seal(b"s", b"c")
    assert vault("a", secret_key="later").open(sealed, b"c") == b"s"
    assert (tmp_path / "a/secret.key").stat().st_mode & 0o077 == 0
    for other, context in ((vault("b"), b"c"), (vault("a"), b"other")):
        with pytest.raises(Locked, match="TRODDEN_SECRET_KEY"):
            other.open(sealed, context)


def test_an_export_carries_recipes_and_blobs_but_no_value_approval_or_credential(me, site, home, new_asker):
    put_credential(me, site)
    page = me.point("http", {"url": site.put("/", "zeppelin"), "credential": "diary"}, max_stale_s=7)
    blob, order = (
        me.point("blob", {"text": "tea".ljust(300_000)}),
        me.point("http", {"url": site.url, "method": "POST"}),
    )
    top = me.point("join", {}, [page, blob])
    me.ask(page)
    me.approve(order)
    me.work()
    exported = me.http.get("/v1/export").text
    assert me.listed(blob)["tier"] == "L3" and "zeppelin" not in exported
    assert not {"credentials", "approvals"} & {json.loads(line).get("table") for line in exported.splitlines()}

    other = new_asker(home)
    twin = other.point("blob", {"text": "tea".ljust(300_000)})
    for _ in range(2):
        other.call("POST", "/v1/import", content=exported)
    assert {item["key"] for item in other.get("/v1/pointers")["items"]} == {
        each["key"] for each in (page, blob, order, top)
    }
    assert other.listed(page)["max_stale_s"] == 7 and other.denied(order)["status"] == 403
    put_credential(other, site)
    assert other.ask(top)["value"] == ["zeppelin", "tea".ljust(300_000)]
    assert other.post("/v1/delete", ids=[twin["id"]])["deleted"] == {"pointer": 2}


def test_a_memory_deleted_while_a_question_waits_for_a_source_does_not_come_out(me, site):
    fact = me.note("The ferry is called Zeppelin.")
    me.page(site.put("/", "Noon"), description="The ferry timetable")
    gate = site.hang("/")
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(me.resolve, "ferry")
        eventually(lambda: site.seen)
        me.post("/v1/delete", ids=[fact["id"]])
        gate.set()
    assert "Noon" in asking.result()["context"] and "Zeppelin" not in str(asking.result())
