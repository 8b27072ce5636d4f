"""Generated requests get no 500, and no reply outside the OpenAPI document."""

import json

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


@pytest.fixture(scope="module")
def export(target):
    person = target.as_new_user()
    person.post("/v1/remember", text="I like figs.", wait=True)
    return [json.loads(line) for line in person.send("GET", "/v1/export").content.splitlines()]


@pytest.mark.parametrize(
    ("table", "field", "value"),
    [
        (None, "name", "a\x00b"),
        ("memories", "id", "a\x00b"),
        ("memories", "occurred_at", "9999-12-31T23:00:00Z"),
        ("memories", "metadata", {"a": json.loads("[" * 300 + "]" * 300)}),
        ("sources", "end", -5),
        ("traces", "steps", [5]),
    ],
)
def test_an_edited_export_that_could_not_be_served_is_refused_by_its_line(target, export, table, field, value):
    place = next(at for at, line in enumerate(export) if line.get("table") == table)
    file = "\n".join(json.dumps({**line, field: value} if at == place else line) for at, line in enumerate(export))
    reply = target.as_new_user().send("POST", "/v1/import", file.encode())
    assert reply.status_code == 422 and f"Line {place + 1}:" in reply.json()["detail"]
