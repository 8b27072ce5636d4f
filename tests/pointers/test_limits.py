import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import eventually

LLM_CENTS = 0.42


def states(answer):
    return [step["state"] for step in answer["provenance"]]


def test_the_tier_and_age_are_true(me, site):
    page = me.page(site.put("/", "one"), max_stale_s=1000)
    assert [me.ask(page)["tier"] for _ in range(2)] == ["L4", "L1"]
    me.lose_redis()
    assert [me.ask(page)["tier"] for _ in range(2)] == ["L2", "L1"]
    site.put("/", "two")
    me.age(page, 500)
    answer = me.ask(page)
    assert answer["value"] == "one" and 500 <= answer["age_s"] < 1000
    me.age(page, 5000)
    assert me.ask(page, max_stale_s=-1)["value"] == "one"
    assert me.ask(page)["value"] == "two"
    assert me.ask(page, max_stale_s=0)["tier"] == me.ask(page, force=True)["tier"] == "L4"
    assert len(site.seen) == 4


def test_inputs_are_fetched_together_and_a_shared_one_once(me, site):
    a, b = me.page(site.put("/a", {"x": 1, "y": 2})), me.page(site.put("/b", "b"))
    top = me.point("join", {}, [me.point("select", {"path": "x"}, [a]), me.point("select", {"path": "y"}, [a]), b])
    gates = [site.hang("/a"), site.hang("/b")]
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(me.ask, top, force=True)
        eventually(lambda: len(site.seen) == 2)
        for gate in gates:
            gate.set()
    answer = asking.result()
    assert (answer["value"], len(site.seen), states(answer)) == ([1, 2, "b"], 2, ["ran"] * 5)
    assert answer["provenance"][-1]["key"] == top["key"] and answer["provenance"][1]["inputs"] == [a["key"]]


def test_a_graph_is_as_old_as_its_oldest_input_and_the_strictest_staleness_holds(me, site):
    a, b = me.page(site.put("/a", "a"), max_stale_s=9000), me.page(site.put("/b", "b"), max_stale_s=9000)
    top = me.point("join", {}, [a, b], max_stale_s=3000)
    me.ask(top)
    me.age(a, 2000)
    answer = me.ask(top)
    assert (answer["tier"], states(answer)) == ("L1", ["cached"] * 3) and 2000 <= answer["age_s"] < 3000
    me.age(a, 2000)
    answer = me.ask(top)
    assert (answer["tier"], states(answer)) == ("L4", ["ran", "cached", "cached"]) and answer["age_s"] < 2000
    site.put("/b", "new")
    me.ask(b, force=True)
    assert me.ask(top)["value"] == ["a", "new"]


def test_a_missed_deadline_gives_what_each_mode_says_and_the_read_finishes_for_the_next_caller(me, site):
    slow, ready = me.page(site.put("/slow", "old")), me.point("blob", {"text": "ready"})
    top = me.point("join", {}, [slow, ready])
    me.ask(top)
    me.age(slow, 1000)
    site.put("/slow", "new")
    gate = site.hang("/slow")
    assert me.denied(top, max_latency_ms=30, on_downgrade="error")["status"] == 504
    stale = me.ask(top, max_latency_ms=30)
    assert stale["value"] == ["old", "ready"] and stale["age_s"] >= 1000 and "stale" in stale["context"]
    assert stale["degraded"][0].startswith(f"max_latency_ms: pointer {slow['id']}") and stale["tier"] != "L4"
    partial = me.ask(top, max_latency_ms=30, on_downgrade="partial")
    assert (partial["value"], states(partial)) == ([None, "ready"], ["missing", "cached", "partial"])
    gate.set()
    eventually(lambda: me.listed(slow)["age_s"] < 1000)
    assert me.ask(top)["value"] == ["new", "ready"] and len(site.seen) == 2


def test_a_failure_is_cached_briefly_and_never_replaces_a_good_value(me, site):
    page = me.page(site.put("/", "good"))
    me.ask(page)
    me.age(page, 1000)
    site.put("/", "Trace: secret detail", status=500)
    answer = me.ask(page)
    assert (answer["value"], states(answer)) == ("good", ["stale"]) and "HTTP 500" in answer["degraded"][0]
    me.age(page, -500)  # so that no slow machine outlasts the failure
    problem = me.denied(page, on_downgrade="error")
    assert problem["status"] == 502 and "detail" not in problem["detail"]
    assert me.ask(page, on_downgrade="partial")["value"] is None and len(site.seen) == 2
    site.put("/", "better")
    me.age(page, 1000)
    assert me.ask(page)["value"] == "better" and me.listed(page)["error"] is None


def test_nothing_is_spent_without_a_budget(me, model):
    paid = me.point("llm", {"prompt": "Write."})
    assert me.denied(paid, on_downgrade="error")["status"] == 402
    answer = me.ask(paid)
    assert answer["value"] is None and answer["degraded"][0].startswith("budget_cents")
    assert model.asked == []


@pytest.mark.parametrize(("budget", "runs"), [(0.8, 1), (1.2, 2), (5, 3)])
def test_parallel_branches_share_one_budget(me, model, budget, runs):
    # Each reserves about 0.67 cents, and costs 0.42.
    branches = [me.point("llm", {"prompt": f"Part {n}.", "max_tokens": 50}) for n in range(3)]
    answer = me.ask(me.point("join", {}, branches), budget_cents=budget, on_downgrade="partial")
    assert len(model.asked) == answer["value"].count("A summary.") == runs
    assert answer["cost_cents"] == pytest.approx(runs * LLM_CENTS) and answer["cost_cents"] <= budget
    assert sum(step["cost_cents"] for step in answer["provenance"]) == pytest.approx(answer["cost_cents"])


def test_callers_on_two_replicas_share_one_fetch(me, second, site):
    page = me.page(site.put("/", "one"))
    gate, callers, start = site.hang("/"), [me, me.on(second)] * 10, threading.Barrier(20)

    def ask(caller):
        start.wait()
        return caller.ask(page)["value"]

    with ThreadPoolExecutor(len(callers)) as pool:
        values = pool.map(ask, callers)
        eventually(lambda: all(each.home.service.pointers.flights.count(me.user_id) for each in callers[:2]))
        gate.set()
    assert list(values) == ["one"] * 20 and len(site.seen) == 1


def test_the_lease_of_a_process_that_died_is_taken_over(me, site):
    page = me.page(site.put("/", "one"))
    me.home.sql("UPDATE pointers SET lease = 'dead', leased_until = now() + interval '0.2 s' WHERE id = $1", page["id"])
    assert me.ask(page)["value"] == "one"


@pytest.mark.parametrize(
    "body", [{}, {"query": "a", "pointer": "b"}, {"query": "a", "max_stale_s": -2}, {"query": "a", "budget_cents": -1}]
)
def test_a_request_with_impossible_limits_is_refused(me, body):
    assert me.refused("/v1/resolve", **body)["status"] == 422
