"""A loopback stand-in for a language model's provider. It makes one claim of each "I keep ..." and fails on demand."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

FAILURES = ("500", "429", "prose", "hang up", "hang")


class Provider(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.failure: str | None = None
        self.failed_calls = 0
        self.mended = threading.Event()

    @property
    def settings(self) -> dict[str, str]:
        return {
            "TRODDEN_LLM_PROVIDER": "openai",
            "TRODDEN_LLM_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1",
            "TRODDEN_LLM_MODEL": "stand-in",
            "TRODDEN_LLM_API_KEY": "stand-in",
        }

    def fail(self, failure: str) -> None:
        self.mended.clear()
        self.failure = failure

    def mend(self) -> None:
        self.failure = None
        self.mended.set()


@contextmanager
def stand_in() -> Iterator[Provider]:
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield provider
        finally:
            provider.mend()
            provider.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Provider

    def handle(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # the worker that asked was killed
            super().handle()

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        failure = self.server.failure
        self.server.failed_calls += failure is not None
        if failure == "hang":
            self.server.mended.wait()
        if failure in ("500", "429"):
            self._reply(int(failure), {"error": {"message": "Not now."}})
        elif failure in (None, "prose"):
            turns = json.loads(asked["messages"][-1]["content"])["turns"]
            text = "I would rather not." if failure else json.dumps({"claims": list(_claims(turns))})
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
            self._reply(200, {"choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1}})

    def _reply(self, status: int, body: object) -> None:
        payload = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_: object) -> None:
        pass


def _claims(turns: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for turn in turns:
        if turn["text"].startswith("I keep "):
            text = turn["text"].replace("I keep ", "The user keeps ", 1)
            yield {"turn": turn["turn"], "quote": turn["text"], "text": text, "subject": "user"}
