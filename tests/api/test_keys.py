"""Users, keys, scopes and the rate limit."""

import uuid
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from tests.support.client import Client, new_person
from tests.support.replica import ADMIN_KEY, Replica
from trodden.domain.errors import RateLimited
from trodden.service import rate_limit


def status(client, path="/v1/status"):
    return client.http.get(path).status_code


def test_a_key_is_stored_only_as_a_hash(replica, person):
    assert not replica.sql("SELECT 1 FROM keys WHERE keys::text LIKE '%' || $1 || '%'", person.key[-40:])
    assert person.key not in person.http.get("/v1/keys").text


def test_revoking_a_key_holds_at_once_on_every_replica(person, agent, other_replica):
    assert status(agent.on(other_replica)) == 200
    person.call("DELETE", f"/v1/keys/{agent.get('/v1/me')['key']['id']}")
    assert status(agent) == status(agent.on(other_replica)) == 401


def test_an_expired_key_is_refused(replica, person):
    key = person.with_scopes("read", expires_at="2999-01-01")
    replica.sql("UPDATE keys SET expires_at = now() - interval '1s' WHERE id = $1", key.get("/v1/me")["key"]["id"])
    assert "expired" in key.http.get("/v1/status").json()["detail"]
    assert person.refused("/v1/keys", label="late", scopes=["read"], expires_at="2001-01-01")["status"] == 422


def test_no_key_makes_a_stronger_one(person):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    limited = person.with_scopes("read", "govern", expires_at=tomorrow.isoformat())
    for stronger in ({"scopes": ["write"]}, {"any_user": True}, {"expires_at": "2999-01-01"}):
        assert limited.refused("/v1/keys", **{"label": "x", "scopes": ["read"], **stronger})["status"] == 403
    assert datetime.fromisoformat(limited.with_scopes("read").get("/v1/me")["key"]["expires_at"]) == tomorrow


def test_a_user_named_by_the_header_is_made_by_their_first_write(replica, admin):
    handle = f"zoë-{uuid.uuid4().hex}"
    backend = admin.with_scopes("read", "write", any_user=True)
    acting = Client(replica.url, backend.key, **{"Trodden-User": handle.encode()})
    assert acting.found("kayak") == [] and acting.get("/v1/me")["created_at"] is None
    acting.turn("The kayak is in the shed.")
    assert acting.get("/v1/me")["id"] == handle
    assert acting.found("kayak") and not backend.found("kayak")
    assert acting.refused("/v1/delete", everything=True)["status"] == 403
    assert admin.refused("/v1/users", id=handle)["status"] == 409


def test_an_ordinary_key_cannot_name_another_user(replica, person, stranger):
    assert status(Client(replica.url, person.key, **{"Trodden-User": stranger.handle})) == 403
    assert status(Client(replica.url, person.key, **{"Trodden-User": person.handle})) == 200


def test_a_key_with_another_users_id_in_it_is_unknown(replica, person, stranger):
    assert status(Client(replica.url, stranger.key[:-40] + person.key[-40:])) == 401


def test_revoking_by_filter_needs_govern(person, agent):
    turn = agent.turn("The kayak is in the shed.", scope="home")
    assert agent.refused("/v1/revoke", filter={"scope": "home"})["status"] == 403
    assert person.post("/v1/revoke", filter={"scope": "home"})["revoked"] == [turn]


def test_times_without_an_offset_are_in_the_users_zone(person):
    person.call("PATCH", "/v1/me", json={"timezone": "America/Los_Angeles"})
    for written, meant in [("2026-03-01", "2026-03-01T08:00:00Z"), ("2026-03-01 09:30", "2026-03-01T17:30:00Z")]:
        assert person.memory(person.turn("Signed it.", occurred_at=written))["occurred_at"] == meant
    assert person.http.patch("/v1/me", json={"timezone": "../etc/passwd"}).status_code == 422


def test_the_rate_limit_is_for_each_user(servers, data_dir):
    with Replica(servers, worker=False, rate_limit=5, data_dir=data_dir) as limited:
        busy, quiet = (Client(limited.url, ADMIN_KEY, **{"Trodden-User": uuid.uuid4().hex}) for _ in range(2))
        # Eleven calls put six into one minute, wherever the minute turns.
        replies = [busy.http.get("/v1/status") for _ in range(11)]
        refused = next(reply for reply in replies if reply.status_code == 429)
        assert [reply.status_code for reply in replies[:5]] == [200] * 5
        assert 1 <= int(refused.headers["Retry-After"]) <= 60
        assert status(quiet) == 200


def test_the_rate_limit_is_shared_by_processes_within_one_step(replica, monkeypatch):
    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(time=lambda: 60_000))
    limits, user_id = [rate_limit.RateLimit(replica.service.cache, 1000) for _ in range(2)], uuid.uuid4()

    async def allowed():
        for count in range(2000):
            try:
                await limits[count % 2].check(user_id)
            except RateLimited:
                return count
        return 2000

    assert 1000 <= replica.run(allowed()) <= 1010


def test_an_idempotency_key_replays_without_the_secret(replica):
    person = new_person(replica.url)
    body, headers = {"label": "agent", "scopes": ["read"]}, {"Idempotency-Key": "k1"}
    first, second = (person.call("POST", "/v1/keys", json=body, headers=headers) for _ in range(2))
    assert first["key"] and second == {"id": first["id"], "key": None}
    assert len(person.get("/v1/keys")["items"]) == 2
    assert person.http.post("/v1/keys", json={**body, "label": "other"}, headers=headers).status_code == 409
