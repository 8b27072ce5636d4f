"""Webhooks out. Every receiver is a server that the test starts on loopback."""

import socket

import pytest
from standardwebhooks import Webhook

from tests.support.client import new_person
from tests.support.replica import Replica
from tests.support.site import Site
from trodden.api.schemas.webhooks import SubscriptionRequest
from trodden.service.notifying import WAITS_S


@pytest.fixture(scope="module")
def sending(new_database, data_dir):
    with Replica(new_database(), worker=False, data_dir=data_dir, fetch_allow="127.0.0.1") as running:
        yield running


@pytest.fixture
def site():
    with Site() as running:
        running.put("/in")
        yield running


@pytest.fixture
def owner(sending):
    person = new_person(sending.url)
    yield person
    sending.sql("DELETE FROM subscriptions")


class Receiver:
    def __init__(self, sending, owner, site, **fields):
        self.sending, self.owner, self.site = sending, owner, site
        self.subscription = owner.post("/v1/subscriptions", url=f"{site.url}/in", **fields)

    def heard(self):
        """Run the worker, and give the verified events that have come since the last call."""
        self.sending.work()
        seen, self.site.seen = self.site.seen, []
        events = [Webhook(self.subscription["secret"]).verify(request.body, request.headers) for request in seen]
        assert all(event["data"].pop("user") == self.owner.handle for event in events)
        return [(event["type"], event["data"]) for event in events]

    def log(self):
        return self.owner.get(f"/v1/subscriptions/{self.subscription['id']}/deliveries")["items"]

    def skip_the_wait(self):
        self.sending.sql("UPDATE notices SET due_at = now() WHERE due_at IS NOT NULL")
        self.sending.sql("UPDATE jobs SET due_at = now() WHERE kind = 'notify'")


def fact(owner, text, **fields):
    return owner.post("/v1/remember", fact={"text": text, **fields})["memories"][0]["id"]


def test_each_change_is_announced_with_ids_and_no_content(sending, owner, site):
    kinds = [f"memory.{kind}" for kind in ("proposed", "superseded", "corrected", "revoked", "deleted")]
    receiver = Receiver(sending, owner, site, events=kinds)
    york, leeds = fact(owner, "I live in York."), fact(owner, "I moved to Leeds.")
    assert receiver.heard() == [("memory.superseded", {"ids": [york], "superseded_by": leeds})]
    guess = fact(owner, "The user dislikes crowds.", kind="interpretation", origin="inferred")
    assert receiver.heard() == [("memory.proposed", {"ids": [guess]})]
    figs = fact(owner, "I like figs.")
    plums = owner.post("/v1/correct", id=figs, text="I like plums.", reason="misheard")["memory"]["id"]
    owner.post("/v1/revoke", ids=[guess], reason="private")
    owner.post("/v1/delete", ids=[guess])
    assert receiver.heard() == [
        ("memory.corrected", {"ids": [figs], "superseded_by": plums}),
        ("memory.revoked", {"ids": [guess]}),
        ("memory.deleted", {"ids": [guess]}),
    ]
    owner.post("/v1/delete", everything=True)
    [(kind, data)] = receiver.heard()
    assert (kind, set(data["ids"])) == ("memory.deleted", {york, leeds, figs, plums})


def test_a_write_is_announced_once_and_only_when_its_claims_are_searchable(sending, owner, site):
    receiver = Receiver(sending, owner, site)
    write = owner.post("/v1/remember", text="I keep bees.")
    sending.sql("UPDATE work SET retry_at = now() + interval '1 hour' WHERE stage = 'extract'")
    assert receiver.heard() == [] and [notice["status"] for notice in receiver.log()] == ["waiting"]
    sending.sql("UPDATE work SET retry_at = NULL")
    sending.sql(
        "UPDATE jobs SET due_at = now() + interval '1 hour' * (kind = 'index')::int WHERE kind <> 'consolidate'"
    )
    assert receiver.heard() == [("write.finished", {"write_id": write["id"], "status": "done"})]
    assert owner.get(f"/v1/writes/{write['id']}")["status"] == "done"


def test_a_failed_write_says_so(sending, owner, site):
    receiver = Receiver(sending, owner, site)
    write = owner.post("/v1/remember", text="I keep bees.")
    sending.sql("UPDATE work SET attempts = 3, retry_at = now() + interval '1 hour' WHERE stage = 'extract'")
    assert receiver.heard() == [("write.finished", {"write_id": write["id"], "status": "failed"})]


def test_nothing_is_sent_for_a_rollback_another_user_or_a_removed_subscription(sending, owner, site):
    receiver, other = Receiver(sending, owner, site, events=["memory.deleted"]), new_person(sending.url)
    own = fact(owner, "I like figs.")
    owner.post("/v1/delete", ids=[own], dry_run=True)
    other.post("/v1/delete", ids=[fact(other, "I like figs.")])
    assert receiver.heard() == [] and receiver.log() == []
    owner.post("/v1/delete", ids=[own])
    assert [notice["status"] for notice in receiver.log()] == ["pending"]
    owner.call("DELETE", f"/v1/subscriptions/{receiver.subscription['id']}")
    assert receiver.heard() == []
    assert sending.sql("SELECT subscribed FROM users WHERE handle = $1", owner.handle)[0]["subscribed"] == []


def test_a_refused_event_is_tried_again_under_the_same_id(sending, owner, site):
    receiver = Receiver(sending, owner, site, events=["memory.revoked"])
    site.put("/in", status=503, retry_after="7200")
    owner.post("/v1/revoke", ids=[fact(owner, "I like figs.")])
    sending.work()
    assert [(notice["attempts"], notice["error"]) for notice in receiver.log()] == [(1, "The receiver answered 503.")]
    assert sending.sql("SELECT due_at > now() + interval '1 hour' FROM notices")[0][0]
    site.put("/in")
    receiver.skip_the_wait()
    sending.work()
    [notice] = receiver.log()
    assert [request.headers["webhook-id"] for request in site.seen] == [notice["id"]] * 2
    assert (notice["status"], notice["error"]) == ("delivered", None)


def test_a_redirect_is_not_followed_and_the_event_is_given_up_in_the_end(sending, owner, site):
    receiver = Receiver(sending, owner, site, events=["memory.revoked"])
    site.put("/in", status=307, location=site.put("/elsewhere"))
    owner.post("/v1/revoke", ids=[fact(owner, "I like figs.")])
    for _ in range(len(WAITS_S) + 2):
        receiver.skip_the_wait()
        sending.work()
    assert receiver.log()[0]["status"] == "failed"
    assert [request.target for request in site.seen] == ["/in"] * (len(WAITS_S) + 1)


def test_a_private_address_is_refused_unless_it_is_allowed(person, site):
    assert "TRODDEN_FETCH_ALLOW" in person.refused("/v1/subscriptions", url=f"{site.url}/in")["detail"]
    assert person.refused("/v1/subscriptions", url="not a url")["status"] == 422
    assert site.seen == []


def test_the_address_is_checked_again_when_sending(idle_replica, site):
    person = new_person(idle_replica.url)
    made = person.post("/v1/subscriptions", url="https://example.invalid/", events=["memory.revoked"])
    idle_replica.sql("UPDATE subscriptions SET url = $1 WHERE id = $2", f"{site.url}/in", made["id"])
    person.post("/v1/revoke", ids=[fact(person, "I like figs.")])
    idle_replica.work()
    assert "TRODDEN_FETCH_ALLOW" in person.get("/v1/subscriptions/latest/deliveries")["items"][0]["error"]
    person.call("DELETE", "/v1/subscriptions/latest")
    assert site.seen == []


def test_the_example_in_the_api_document_never_looks_up_a_name(sending, owner, monkeypatch):
    real, asked = socket.getaddrinfo, []

    def only_loopback(host, *rest, **options):
        if host != "127.0.0.1":
            asked.append(host)
            raise socket.gaierror
        return real(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    owner.post("/v1/subscriptions", **SubscriptionRequest.model_json_schema()["examples"][0])
    owner.post("/v1/delete", ids=[fact(owner, "I like figs.")])
    sending.work()
    assert owner.get("/v1/subscriptions/latest/deliveries")["items"][0]["attempts"] >= 1
    assert asked == []
