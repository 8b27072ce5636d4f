"""Who may deliver to a hook, and how its owner manages it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.senders import Sender

FORMATS = ["standard", "github", "slack"]
# One body that each format reads as something to store.
BODY = {
    "type": "event_callback",
    "event_id": "Ev1",
    "event": {"type": "message", "channel": "C1", "user": "U1", "text": "Hello", "ts": "1700000000.000100"},
}


@pytest.mark.parametrize("format", FORMATS)
def test_a_changed_body_a_wrong_secret_and_no_signature_are_refused(person, format):
    sender, raw = Sender(person, format), json.dumps(BODY).encode()
    other = Sender(person, format)
    for content, headers in [(raw + b" ", sender.headers(raw)), (raw, other.headers(raw)), (b"{not json", {})]:
        reply = sender.http.post(sender.url, content=content, headers=headers)
        assert (reply.status_code, reply.json()["code"]) == (401, "bad_signature")
    assert sender.turns() == []
    assert [(line["outcome"], line["times"]) for line in sender.deliveries()] == [("refused", 3)]
    assert sender.send(BODY) == "stored"


@pytest.mark.parametrize("format", ["standard", "slack"])
def test_a_signature_must_be_recent(person, format):
    sender = Sender(person, format)
    for age_s in (900, -900):
        reply = sender.post(BODY, age_s=age_s)
        assert reply.status_code == 401 and "5 minutes" in reply.json()["detail"]
    assert sender.send(BODY, age_s=60) == "stored"


def test_the_test_vector_in_githubs_documentation_verifies(person):
    sender = Sender(person, "github", secret="It's a Secret to Everybody")
    headers = {"X-Hub-Signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}
    reply = sender.http.post(sender.url, content=b"Hello, World!", headers=headers)
    assert reply.status_code == 422 and "not JSON" in reply.json()["detail"]
    assert [line["outcome"] for line in sender.deliveries()] == ["invalid"]


def test_any_of_several_signatures_may_match_under_either_prefix(person):
    sender, raw = Sender(person, "standard"), b'{"text": "Hello"}'
    headers = {name.replace("webhook", "svix"): value for name, value in sender.headers(raw).items()}
    headers["svix-signature"] = f"v1,AAAA nonsense {headers['svix-signature']}"
    assert sender.http.post(sender.url, content=raw, headers=headers).status_code == 200


@pytest.mark.parametrize("format", FORMATS)
def test_a_delivery_is_stored_once_however_often_it_comes(person, format):
    sender = Sender(person, format)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: sender.send(BODY, delivery="same"), range(6)))
    [turn], [line] = sender.turns(), sender.deliveries()
    assert (turn["origin"], line["times"]) == ("observed", 6)
    assert person.get(f"/v1/writes/{line['write_id']}")["episodes"][0]["id"] == turn["id"]
    person.post("/v1/delete", ids=[turn["id"]])
    sender.send(BODY, delivery="same")
    assert sender.turns() == []


def test_rotating_retires_the_old_secret_unless_an_overlap_is_asked_for(person):
    sender = Sender(person, "standard")
    first = sender.secret
    second = person.call("POST", f"/v1/hooks/{sender.id}/rotate")
    assert second["url"] == sender.url and sender.post({"text": "one"}).status_code == 401
    third = person.post(f"/v1/hooks/{sender.id}/rotate", overlap_s=3600)
    for secret, status in [(first, 401), (second["secret"], 200), (third["secret"], 200)]:
        sender.secret = secret
        assert sender.post({"text": "two"}).status_code == status


def test_a_secret_is_shown_once_and_is_not_stored_as_it_is(person, replica):
    request = {"json": {"format": "github", "secret": "plain-words"}, "headers": {"Idempotency-Key": "one"}}
    first, again = (person.call("POST", "/v1/hooks", **request) for _ in range(2))
    assert (first["secret"], again["secret"], again["id"]) == ("plain-words", None, first["id"])
    [listed] = person.get("/v1/hooks")["items"]
    assert listed["url"] == first["url"] and "secret" not in listed
    assert b"plain-words" not in replica.sql("SELECT secret FROM hooks WHERE id = $1", first["id"])[0]["secret"]


def test_a_standard_secret_must_be_base64(person):
    assert "base64" in person.refused("/v1/hooks", format="standard", secret="whsec_é")["detail"]


def test_a_url_works_only_for_its_owner_and_until_the_hook_is_removed(person, stranger):
    sender, theirs = Sender(person, "standard"), Sender(stranger, "standard")
    sender.send({"text": "The gate code changed."})
    own = sender.url
    for url in [theirs.url.replace(theirs.id, sender.id), own.replace(sender.id, "latest"), "/hooks/x/%00"]:
        sender.url = url
        assert sender.post({"text": "two"}).status_code == 404
    person.call("DELETE", f"/v1/hooks/{sender.id}")
    sender.url = own
    assert sender.post({"text": "three"}).status_code == 404
    assert sender.texts() == ["The gate code changed."] and theirs.turns() == []
    person.post("/v1/delete", filter={"metadata.hook": sender.id})
    assert sender.turns() == []


def test_deleting_everything_keeps_the_hook_and_empties_its_log(person):
    sender = Sender(person, "standard")
    sender.send({"text": "one"})
    person.post("/v1/delete", everything=True)
    assert sender.deliveries() == []
    assert sender.send({"text": "two"}) == "stored"
