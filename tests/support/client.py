"""The API as the tests call it: each helper insists on success and gives the parsed reply."""

import ssl
import time
import uuid

import httpx

from tests.support.replica import ADMIN_KEY

# Loading the system's certificates for each client would take longer than most tests.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Client:
    def __init__(self, url, key, handle=None, **headers):
        self.url, self.key, self.handle = url, key, handle
        headers = {"Authorization": f"Bearer {key}", **headers}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, verify=_NO_CERTIFICATES, trust_env=False)

    def call(self, method, path, **options):
        reply = self.http.request(method, path, **options)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def get(self, path, **query):
        return self.call("GET", path, params=query)

    def post(self, path, **body):
        return self.call("POST", path, json=body)

    def refused(self, path, **body):
        """The problem document of a POST that must fail."""
        reply = self.http.post(path, json=body)
        assert reply.is_error and reply.headers["content-type"] == "application/problem+json", reply.text
        return reply.json()

    def remember(self, text=None, **body):
        return self.post("/v1/remember", **{"wait": True, **({"text": text} if text else {}), **body})

    def turn(self, text, **body):
        """The id of a turn from which no claims are made."""
        return self.remember(text, extract=False, **body)["episodes"][0]["id"]

    def fact(self, text, write=None, **fields):
        return self.remember(fact={"text": text, **fields}, **(write or {}))["memories"][0]

    def resolve(self, query, **options):
        return self.post("/v1/resolve", query=query, **options)

    def found(self, query, **options):
        return [result["text"] for result in self.resolve(query, **options)["results"]]

    def memory(self, memory_id):
        return self.get(f"/v1/memories/{memory_id}")

    def memories(self, **query):
        """Every page, oldest first."""
        page = self.get("/v1/memories", limit=1000, **query)
        items = page["items"]
        while page["next_cursor"]:
            page = self.get("/v1/memories", limit=1000, cursor=page["next_cursor"], **query)
            items += page["items"]
        return items[::-1]

    def texts(self, **query):
        return [memory["text"] for memory in self.memories(**query)]

    def consent(self, category, mode):
        return self.call("PUT", f"/v1/consents/{category}", json={"mode": mode})

    def settle(self):
        """Wait until the worker has nothing left to do for this user."""
        eventually(lambda: self.get("/v1/status")["pending"] == 0)

    def with_scopes(self, *scopes, **fields):
        return Client(self.url, self.post("/v1/keys", label="test", scopes=scopes, **fields)["key"], self.handle)

    def on(self, replica):
        """The same key, on another replica."""
        return Client(replica.url, self.key, self.handle)


def new_person(url, **fields):
    """A new user's own key, with all three scopes."""
    handle = f"person-{uuid.uuid4().hex}"
    return Client(url, Client(url, ADMIN_KEY).post("/v1/users", id=handle, **fields)["key"], handle)


def eventually(check, seconds=120):
    """The first true result of `check`. The limit only ends a hang; it measures nothing."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
        pause = min(pause * 1.2, 0.1)
    return result
