import json
import keyword
import pickle
import runpy
import subprocess
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path

import httpx
import pytest

import trodden_client
from tests.clients.sdk import NO_CERTIFICATES, async_sdk_of, closed_port, sdk_of
from trodden.domain.errors import BadSignature, RequestError
from trodden_client import AsyncTrodden, Conflict, Forbidden, Invalid, NotFound, Trodden, calls
from trodden_client.errors import error_of
from trodden_client.operations import Operations

ROOT = Path(__file__).parents[2]
DOCUMENT = json.loads((ROOT / "openapi/openapi.json").read_text("utf-8"))
ROUTES = [
    route
    for path, routes in DOCUMENT["paths"].items()
    for route in routes.values()
    if path.startswith("/v1/") and "security" in route
]


class Network(httpx.HTTPTransport):
    """Each fault is an error raised after Trodden has done the work, or a response given in its place."""

    def __init__(self, *faults):
        super().__init__(**NO_CERTIFICATES)
        self.faults, self.requests = list(faults), []

    def handle_request(self, request):
        self.requests.append(request)
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, httpx.Response):
            return fault
        response = super().handle_request(request)
        if fault:
            response.read()
            raise fault
        return response

    def under(self, client, **options):
        return sdk_of(client, http=httpx.Client(transport=self), **options)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(calls, "_FIRST_PAUSE_S", 0.001)


def test_the_five_verbs(sdk):
    write = sdk.remember("I live in York.", occurred_at=date(2024, 5, 1), wait=True)
    [claim] = write.memories
    assert (write.status, claim.occurred_at) == ("done", datetime(2024, 5, 1, tzinfo=UTC))
    answer = sdk.resolve("Where do I live?", filter={"occurred_at": {"lt": date(2025, 1, 1)}})
    assert "York" in answer.context and answer.results[0].reason
    fixed = sdk.correct(claim.id, "I live in Leeds.").memory
    assert sdk.revoke([fixed.id]).revoked == [fixed.id]
    assert sdk.resolve("Where do I live?").results == []
    assert fixed.id in sdk.delete(everything=True).ids


async def test_the_async_client_has_the_same_methods(agent):
    async with async_sdk_of(agent) as sdk:
        for number in range(3):
            await sdk.remember(fact={"text": f"Locker {number} is in use."})
        assert "Locker 2" in (await sdk.resolve("Is locker 2 in use?")).context
        assert len([memory async for memory in sdk.list_memories(page_size=2)]) == 3
        with pytest.raises(Forbidden):
            await sdk.delete(everything=True)


def test_a_list_fetches_each_page_when_it_is_reached(person):
    person.remember(messages=[{"role": "user", "content": f"Line {n}."} for n in range(5)], extract=False)
    network = Network()
    listed = network.under(person).list_memories(filter={"layer": "episodic"}, page_size=2)
    assert (next(listed).text, len(network.requests)) == ("Line 4.", 1)
    assert ([memory.text for memory in listed][-1], len(network.requests)) == ("Line 0.", 3)
    assert list(sdk_of(person).list_memories(filter={"layer": "semantic"})) == []


def test_a_write_whose_reply_is_lost_is_retried_and_happens_once(person):
    wrong = person.fact("The van is on Mill Lane.")
    network = Network(httpx.ReadError("lost"), httpx.Response(502, text="Bad gateway"), httpx.Response(429))
    corrected = network.under(person).correct(wrong["id"], "The van is on Quay Street.")
    assert [memory["id"] for memory in person.memories()] == [corrected.memory.id]
    assert len(network.requests) == 4
    with pytest.raises(Conflict, match="corrected already"):
        sdk_of(person).correct(wrong["id"], "The van is on Quay Street.")


def test_retries_end_and_a_refusal_is_not_retried(person):
    network = Network(*[httpx.Response(503)] * 3, httpx.Response(429, headers={"Retry-After": "600"}))
    with pytest.raises(trodden_client.Unavailable):
        network.under(person, retries=2).get_status()
    with pytest.raises(trodden_client.RateLimited) as limited:
        network.under(person).get_status()
    with pytest.raises(Invalid, match="limit"):
        network.under(person).resolve("a", limit=0)
    assert (limited.value.retry_after_s, len(network.requests)) == (600, 5)


def test_every_error_of_the_server_has_a_class_of_the_same_name():
    for kind in set(RequestError.__subclasses__()) - {BadSignature}:  # which only a webhook's sender gets
        error = error_of(httpx.Response(kind.status, json={"code": kind.code, "detail": "Why."}))
        error = pickle.loads(pickle.dumps(error))
        assert (type(error), str(error), error.status) == (getattr(trodden_client, kind.__name__), "Why.", kind.status)


def test_a_wrong_address_key_or_id_is_a_clear_error(person, sdk, monkeypatch):
    with closed_port() as url, pytest.raises(trodden_client.Unreachable, match=url):
        Trodden(url, "key", retries=1).resolve("a")
    with pytest.raises(trodden_client.TroddenError, match="Check the URL"):
        Network(httpx.Response(200, text="<html>")).under(person).get_status()
    monkeypatch.delenv("TRODDEN_API_KEY", raising=False)
    with pytest.raises(trodden_client.Unauthenticated, match="TRODDEN_API_KEY"):
        Trodden(person.url)
    with pytest.raises(NotFound):
        sdk.get_memory("../me?x")
    for call in (lambda: sdk.get_memory(""), lambda: sdk.as_user("").get_me(), lambda: sdk.as_user(None)):
        with pytest.raises(ValueError):
            call()


def test_a_back_end_acts_as_each_user_and_none_clears_a_field(backend, new_handle):
    sdk, handle = sdk_of(backend), new_handle()
    zoe = sdk.as_user(handle)
    zoe.update_me(name="Zoë", timezone="Europe/Paris")
    me = zoe.update_me(name=None)
    assert (me.id, me.name, me.timezone, sdk.get_me().id) == (handle, None, "Europe/Paris", "default")
    assert zoe.as_agent().get_me().key.scopes == ["read", "write"]


async def test_an_export_goes_to_a_file_and_back_despite_a_lost_reply(person, stranger, agent, tmp_path):
    person.turn("The van is on Mill Lane.")
    with pytest.raises(Forbidden):
        sdk_of(agent).export_everything(tmp_path / "refused.jsonl")
    path = Network(httpx.ReadError("lost")).under(person).export_everything(tmp_path / "first.jsonl")
    assert list(tmp_path.iterdir()) == [path]
    Network(httpx.ReadError("lost")).under(stranger).import_file(path)
    assert stranger.texts() == ["The van is on Mill Lane."]
    sdk = async_sdk_of(stranger)
    assert (await sdk.import_file(await sdk.export_everything(tmp_path / "second.jsonl"))).added == 0


def test_the_generated_files_are_current_and_every_route_has_a_method():
    for name, text in runpy.run_path(str(ROOT / "app/client/generate.py"))["generate"](DOCUMENT).items():
        assert (ROOT / "app/client/trodden_client" / name).read_text() == text, "run: python app/client/generate.py"
    for route in ROUTES:
        assert getattr(Trodden, route["operationId"]).__doc__ and hasattr(AsyncTrodden, route["operationId"])


def example_of(route):
    """The arguments of the document's own example."""
    parameters = [each for each in route["parameters"] if each["in"] == "path"]
    arguments = {each["name"]: next(iter(each["examples"].values()))["value"] for each in parameters}
    if "requestBody" in route:
        schema = route["requestBody"]["content"]["application/json"]["schema"]
        name = schema.get("anyOf", [schema])[0]["$ref"].rpartition("/")[2]
        arguments |= DOCUMENT["components"]["schemas"][name]["examples"][0]
    return {f"{name}_" if keyword.iskeyword(name) else name: value for name, value in arguments.items()}


def test_every_generated_method_runs_its_routes_example_and_knows_each_field_of_the_reply(admin, new_handle):
    sdk = sdk_of(admin, user=new_handle())
    for route in ROUTES:
        if hasattr(Operations, name := route["operationId"]):
            arguments = example_of(route) | ({"id": uuid.uuid4().hex} if name == "create_user" else {})
            if name == "remove_user":
                arguments["id"] = sdk.create_user(uuid.uuid4().hex).id
            reply = getattr(sdk, name)(**arguments)
            for item in reply if isinstance(reply, Iterator) else filter(None, [reply]):
                assert not item.model_extra, name


def test_it_installs_by_path_and_needs_nothing_of_the_server(agent, tmp_path):
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--quiet", "--target", tmp_path]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT / "app/client"], check=True)
    code = (
        "import sys, trodden_client; trodden_client.Trodden(*sys.argv[1:]).get_me(); "
        "print(trodden_client.__file__, *{'trodden', 'fastapi', 'openai', 'anthropic', 'langgraph'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, agent.url, agent.key], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode() == f"{tmp_path}/trodden_client/__init__.py\n", done.stderr
    assert (tmp_path / "trodden_client/py.typed").exists()
