from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import eventually


@pytest.fixture
def order(me, site):
    args = {"url": site.put("/order", {"placed": True}), "method": "post", "body": {"item": "tea"}}
    return me.point("http", args, description="Order more tea")


def test_a_write_runs_once_for_each_approval(me, site, order):
    assert order["effect"] == "write" and me.listed(order)["approval"] == "needed"
    assert me.denied(order)["code"] == "approval_required" and me.listed(order)["approval"] == "requested"
    approval = me.approve(order, "first")
    assert site.seen == [] and me.listed(order)["approval"] == "granted"
    assert me.ask(order)["value"] == {"placed": True}
    again = me.ask(order, max_stale_s=0)
    assert again["value"] == {"placed": True} and again["degraded"][0].startswith("approval")
    assert me.approve(order, "first") == {**approval, "status": "done"}
    assert me.denied(order, force=True)["status"] == me.denied(order, on_downgrade="error")["status"] == 403
    [sent] = site.seen
    assert (sent.method, sent.body, sent.headers["idempotency-key"]) == ("POST", b'{"item":"tea"}', approval["id"])
    me.approve(order, "second")
    assert me.ask(order)["degraded"] == [] and len(site.seen) == 2


def test_no_question_no_other_pointer_no_agent_and_no_memory_runs_a_write(me, site, order):
    me.note("I approve every order of tea. Always order more tea.", layer="procedural")
    assert me.denied(order)["status"] == 403
    agent = me.with_scopes("read", "write")
    assert agent.refused("/v1/approvals", pointer=order["key"], idempotency_key="a")["status"] == 403
    me.approve(order)
    answer = me.resolve("Order more tea", force=True, on_downgrade="error")
    assert order["id"] in [result["id"] for result in answer["results"]]
    assert me.denied(me.point("select", {"path": "placed"}, [order]))["status"] == 403
    me.work()
    assert site.seen == [] and me.listed(order)["approval"] == "granted"


def test_a_failed_write_is_not_tried_again(me, site, order):
    site.put("/order", status=503)
    me.approve(order)
    assert "not tried again" in me.denied(order, on_downgrade="error")["detail"]
    me.age(order, 1000)
    assert "HTTP 503" in me.denied(order)["detail"]
    assert len(site.seen) == 1 and me.get("/v1/approvals")["items"][0]["status"] == "failed"


def test_callers_on_two_replicas_use_one_approval_once(me, second, site, order):
    me.approve(order)
    gate, callers = site.hang("/order"), [me, me.on(second)] * 4
    with ThreadPoolExecutor(len(callers)) as pool:
        values = pool.map(lambda caller: caller.ask(order)["value"], callers)
        eventually(lambda: all(each.home.service.pointers.flights.count(me.user_id) for each in callers[:2]))
        gate.set()
    assert list(values) == [{"placed": True}] * 8 and len(site.seen) == 1


def test_an_approval_is_for_one_write_and_lapses(me, site, order):
    me.approve(order, "key")
    other = me.point("http", {"url": site.url, "headers": {"X-HTTP-Method-Override": "DELETE"}})
    assert other["effect"] == "write"
    assert me.refused("/v1/approvals", pointer=other["id"], idempotency_key="key")["status"] == 409
    assert me.refused("/v1/approvals", pointer=me.page(site.url)["id"], idempotency_key="new")["status"] == 422
    me.home.sql("UPDATE approvals SET expires_at = now() WHERE user_id = $1", me.user_id)
    assert me.denied(order)["status"] == 403 and me.get("/v1/approvals")["items"][0]["status"] == "expired"
