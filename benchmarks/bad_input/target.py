"""The Trodden under test, and the one site that its pointers and subscriptions are given."""

import gzip
import ssl
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import quote

import httpx
from standardwebhooks import Webhook

from benchmarks.bad_input.strategies import encoded
from trodden.domain.text import clean

LOOPBACK = "127.0.0.1"
_PATIENCE_S = 900


@dataclass(frozen=True, slots=True)
class Target:
    http: httpx.Client
    url: str
    site: str
    admin_key: str
    key: str
    user: str = "default"

    def send(self, method: str, path: str, body: Any = None, **options: Any) -> httpx.Response:
        """`body` is JSON, unless it is bytes or an iterator of them."""
        content = body if body is None or isinstance(body, bytes | Iterator) else encoded(self.confined(body))
        headers = {"Authorization": f"Bearer {self.key}", **options.pop("headers", {})}
        return self.http.request(method, path, content=content, headers=headers, **options)

    def post(self, path: str, **body: Any) -> Any:
        return self.send("POST", path, body).raise_for_status().json()

    def get(self, path: str) -> Any:
        return self.send("GET", path).raise_for_status().json()

    def deliver(self, hook: Any, event: Any) -> httpx.Response:
        """To a hook of the `standard` format."""
        raw, name, now = encoded(event), uuid.uuid4().hex, datetime.now(UTC)
        signature = Webhook(hook["secret"]).sign(name, now, raw.decode())
        headers = {"webhook-id": name, "webhook-timestamp": str(int(now.timestamp())), "webhook-signature": signature}
        return self.send("POST", hook["url"], raw, headers=headers)

    def as_admin(self) -> "Target":
        return replace(self, key=self.admin_key, user="default")

    def as_new_user(self) -> "Target":
        user = f"person-{uuid.uuid4().hex}"
        return replace(self, key=self.as_admin().post("/v1/users", id=user)["key"], user=user)

    def confined(self, value: Any, name: str = "") -> Any:
        """Any text in a field that Trodden would call becomes a path on the site."""
        if isinstance(value, dict):
            return {key: self.confined(inner, clean(str(key))) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.confined(inner, name) for inner in value]
        if name in ("url", "server") and isinstance(value, str) and not value.startswith(f"{self.site}/"):
            return f"{self.site}/{quote(value, safe='', errors='replace')}"
        return value

    def unfinished_work(self) -> list[str]:
        """Waits for the worker. What was accepted must not fail later."""
        deadline = time.monotonic() + _PATIENCE_S
        while (status := self.get("/v1/status"))["pending"] and not status["failed"] and time.monotonic() < deadline:
            time.sleep(0.05)
        return [f"the worker did not finish: {status}"] if status["pending"] or status["failed"] else []


class _Site(BaseHTTPRequestHandler):
    """`/text/N`, `/padded/N` and `/gzip/N` have N bytes, `/hops/N` redirects N times, and all else is a little JSON."""

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        kind, _, number = self.path[1:].partition("/")
        size, status, headers = int(number) if number.isdecimal() else 0, 200, {"content-type": "application/json"}
        body = b'{"results": [{"title": "Tides"}]}'
        if kind == "text":
            body, headers = b"tide    " * (size // 8), {"content-type": "text/plain"}
        elif kind == "padded":
            body = body.ljust(size)
        elif kind == "gzip":
            body, headers["content-encoding"] = gzip.compress(body.ljust(size), 4), "gzip"
        elif kind == "hops" and size:
            status, headers["location"] = 302, f"/hops/{size - 1}"
        with suppress(OSError):  # Trodden may have had enough
            self.send_response(status)
            for name, value in {**headers, "content-length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def aimed_at(url: str, admin_key: str) -> Iterator[Target]:
    """The Trodden at `url` must be allowed to fetch from loopback."""
    no_certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # A connection that the server has closed after a refusal must not be taken for a crash.
    limits = httpx.Limits(max_keepalive_connections=0)
    with (
        ThreadingHTTPServer((LOOPBACK, 0), _Site) as site,
        httpx.Client(base_url=url, timeout=_PATIENCE_S, trust_env=False, verify=no_certificates, limits=limits) as http,
    ):
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield Target(http, url, f"http://{LOOPBACK}:{site.server_port}", admin_key, admin_key)
        finally:
            site.shutdown()
