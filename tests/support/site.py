"""A web site on a loopback port, whose pages a test sets and whose requests it reads."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

from tests.support.loopback import Loopback


@dataclass
class Page:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    gate: threading.Event | None = None
    """The reply waits until this is set."""


@dataclass
class Seen:
    method: str
    target: str
    headers: dict
    body: bytes


class Site(Loopback):
    def __init__(self, tls=None):
        super().__init__(_Handler)
        self.pages, self.seen, self._gates = {}, [], []
        self._http.site = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
            self.url = f"https://127.0.0.1:{self.port}"

    def __exit__(self, *_):
        for gate in self._gates:
            gate.set()
        super().__exit__()

    def put(self, path, body="", status=200, **headers):
        """Gives the page's URL. Text is served as text, and anything else but bytes as JSON."""
        kind = "text/plain; charset=utf-8" if isinstance(body, str | bytes) else "application/json"
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = Page(body, status, {"content-type": kind, **named})
        return self.url + path

    def hang(self, path):
        """Gives the event that lets the page answer."""
        gate = self.pages[path].gate = threading.Event()
        self._gates.append(gate)
        return gate

    def hits(self, path):
        return [request for request in self.seen if urlsplit(request.target).path == path]


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        site = self.server.site
        page = site.pages.get(urlsplit(self.path).path, Page(b"", 404))
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        site.seen.append(Seen(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        if page.gate:
            page.gate.wait(120)
        conditions = (("etag", "if-none-match"), ("last-modified", "if-modified-since"))
        unchanged = any(page.headers.get(own, "") == self.headers.get(asked) for own, asked in conditions)
        with suppress(OSError):  # the client may have given up
            self.send_response(304 if unchanged else page.status)
            for name, value in page.headers.items():
                self.send_header(name, value)
            self.send_header("content-length", "0" if unchanged else str(len(page.body)))
            self.end_headers()
            if not unchanged and self.command != "HEAD":
                self.wfile.write(page.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass
