"""Generated requests get no 500, and no reply outside the OpenAPI document."""

import httpx
import pytest

from benchmarks.bad_input.generated import Trial


def test_generated_requests_get_only_documented_replies(target, strayed):
    trial = Trial(target, target.get("/openapi.json"))
    trial.round(examples=3, seed=1)
    assert trial.faults == {}
    assert {operation.label for operation in trial.operations} <= trial.statuses.keys()
    assert len(trial.unreached) <= len(trial.statuses) // 4, trial.unreached
    assert strayed == []


@pytest.mark.parametrize(
    ("status", "reply", "fault"),
    [
        (500, {"json": {}}, "500"),
        (418, {"json": {}}, "Undocumented status code"),
        (200, {"text": "ok"}, "Content-Type"),
        (200, {"json": {"status": "unwell", "version": "1"}}, "schema"),
    ],
)
def test_a_reply_outside_the_document_is_a_fault(target, status, reply, fault):
    trial = Trial(target, target.get("/openapi.json"))
    health = next(operation for operation in trial.operations if operation.path == "/healthz")
    real = target.send("GET", "/healthz")
    trial.check(health.Case(), real)
    assert trial.faults == {}
    wrong = httpx.Response(status, request=real.request, **reply)
    wrong.elapsed = real.elapsed
    trial.check(health.Case(), wrong)
    assert any(fault in found for found in trial.faults), trial.faults


def test_every_address_in_a_request_becomes_a_path_on_the_stand_in(target):
    sent = target.confined({"pointer": {"args": {"u\x00rl": "a/b", "server": ["@c"], "tool": "d"}}})
    assert sent["pointer"]["args"] == {
        "u\x00rl": f"{target.site}/a%2Fb",
        "server": [f"{target.site}/%40c"],
        "tool": "d",
    }
