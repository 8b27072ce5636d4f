"""Every route in the OpenAPI document: who is refused, and that its example works."""

import json
import re
import uuid
from pathlib import Path

import httpx
import pytest

from tests.support.client import Client
from tests.support.replica import ADMIN_KEY
from trodden.api.app import create_app

DOCUMENT = create_app(None).openapi()
OPERATIONS = {
    f"{method.upper()} {path}": operation
    for path, operations in DOCUMENT["paths"].items()
    for method, operation in operations.items()
}
KEYED = [name for name, operation in OPERATIONS.items() if "security" in operation]
RECEIVER = "POST /hooks/{owner}/{id}"  # it takes a signature in place of a key, so it has no example to try
SCOPED = [name for name in KEYED if OPERATIONS[name]["security"][0]["key"]]


def example_of(name):
    """The request that Swagger UI's "Try it out" begins with."""
    method, path = name.split()
    operation = OPERATIONS[name]
    request = {"method": method, "url": path}
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "path":
            value = next(iter(parameter["examples"].values()))["value"]
            request["url"] = request["url"].replace(f"{{{parameter['name']}}}", value)
    for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
        if media_type == "application/json":
            schema = content["schema"].get("anyOf", [content["schema"]])[0]
            request["json"] = DOCUMENT["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["examples"][0]
        else:
            request |= {"content": content["example"], "headers": {"Content-Type": media_type}}
        break
    return request


def test_the_committed_document_is_current():
    committed = json.loads((Path(__file__).parents[2] / "openapi/openapi.json").read_text("utf-8"))
    assert committed == DOCUMENT, "run: python -m trodden.api.document openapi/openapi.json"


def test_every_reply_and_error_is_typed():
    for name, operation in OPERATIONS.items():
        for status, reply in operation["responses"].items():
            if status != "204":
                assert all(content["schema"] for content in reply["content"].values()), f"{name} {status}"
            if status >= "400":
                assert list(reply["content"]) == ["application/problem+json"], f"{name} {status}"


def test_only_the_probes_and_hook_urls_need_no_key():
    assert set(OPERATIONS) - set(KEYED) == {"GET /healthz", "GET /readyz", RECEIVER}


def test_every_route_refuses_no_key_and_an_unknown_one(replica, person):
    anonymous, unknown = Client(replica.url, "none"), Client(replica.url, person.key[:-8] + "0" * 8)
    del anonymous.http.headers["Authorization"]
    for name in KEYED:
        for client in (anonymous, unknown):
            reply = client.http.request(**example_of(name))
            assert (reply.status_code, reply.json()["code"]) == (401, "unauthenticated"), name


def test_every_route_refuses_a_key_without_its_scope(person):
    every = {"read", "write", "govern"}
    lacking = {scope: person.with_scopes(*every - {scope}) for scope in (*every, "admin")}
    for name in SCOPED:
        [scope] = OPERATIONS[name]["security"][0]["key"]
        reply = lacking[scope].http.request(**example_of(name))
        assert (reply.status_code, reply.json()["code"]) == (403, "forbidden"), name


@pytest.fixture
def newcomer(replica):
    """The admin key, acting as a user who has nothing yet."""
    return Client(replica.url, ADMIN_KEY, **{"Trodden-User": uuid.uuid4().hex})


def try_everything(client, skip=lambda name: False):
    """Each example in the order of the page, and all that the replies said."""
    said = []
    for name in OPERATIONS:
        if name != RECEIVER and not skip(name):
            reply = client.http.request(**example_of(name))
            assert reply.is_success, f"{name}: {reply.text}"
            said.append(reply.text)
    return "".join(said)


def test_every_example_succeeds(newcomer):
    assert "after lunch" in try_everything(newcomer)


def test_no_route_shows_or_changes_another_users_things(newcomer, stranger):
    said = try_everything(newcomer, skip=lambda name: name.startswith("DELETE") or name == "POST /v1/users")
    ids = set(re.findall(r"\b[a-z]{3,4}_[0-9a-f]{26,32}\b", said))
    assert len({an_id[:3] for an_id in ids}) >= 4
    before = newcomer.memories(status="all"), newcomer.get("/v1/keys")
    # One of each kind is enough, where each layer and status of memory is a kind.
    ids_to_try = {an_id.partition("_")[0]: an_id for an_id in sorted(ids)}
    ids_to_try |= {(memory["layer"], memory["status"]): memory["id"] for memory in before[0]}
    stranger.turn("Nothing to see here.")

    for name in KEYED:
        example = json.dumps(example_of(name))
        if "latest" not in example:
            assert not any(an_id in stranger.http.request(**example_of(name)).text for an_id in ids), name
            continue
        for an_id in ids_to_try.values():
            reply = stranger.http.request(**json.loads(example.replace("latest", an_id)))
            assert reply.status_code == (403 if OPERATIONS[name]["security"][0]["key"] == ["admin"] else 404), name
    assert (newcomer.memories(status="all"), newcomer.get("/v1/keys")) == before


def test_swagger_ui_loads_only_from_this_server(replica):
    page = httpx.get(f"{replica.url}/docs").text
    assets = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", page)
    assert len(assets) == 4 and "http" not in page
    assert all(httpx.get(f"{replica.url}/{asset}").status_code == 200 for asset in assets)
