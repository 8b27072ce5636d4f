"""A loopback stand-in for OpenAI's and Anthropic's APIs, for the real SDKs to talk to."""

import json
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from tests.support.loopback import Loopback
from trodden.settings import Settings

PROVIDERS = ("openai", "anthropic")
INPUT_TOKENS, OUTPUT_TOKENS = 120, 30
_PATHS = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic"}
_ENDINGS = {
    "openai": {"complete": "stop", "cut_off": "length", "refused": "content_filter"},
    "anthropic": {"complete": "end_turn", "cut_off": "max_tokens", "refused": "refusal"},
}


@dataclass(frozen=True)
class Says:
    text: str
    ending: str = "complete"


@dataclass(frozen=True)
class Raw:
    """Any HTTP reply. Without a body it is an error that quotes the prompt, as real ones can."""

    status: int
    headers: dict = field(default_factory=dict)
    body: str | None = None


@dataclass(frozen=True)
class Asked:
    provider: str
    key: str
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


class LanguageServer(Loopback):
    """Gives the replies in `script` in order, and then `default`.

    A reply is text, a `Says`, a `Raw`, or a function from the `Asked` to one of those.
    """

    def __init__(self):
        self.script = deque()
        self.default = Raw(500)
        self.asked = []
        super().__init__(_Handler)
        self._http.answer = self._answer

    def options(self, provider):
        """The `Settings` fields that point a provider's SDK here."""
        return {
            "llm_provider": provider,
            "llm_base_url": f"{self.url}/v1" if provider == "openai" else self.url,
            "llm_model": "stand-in",
            "llm_api_key": "test-key",
        }

    def settings(self, provider):
        return Settings(**self.options(provider))

    def _answer(self, asked):
        self.asked.append(asked)
        reply = self.script.popleft() if self.script else self.default
        reply = reply(asked) if callable(reply) else reply
        if isinstance(reply, Raw):
            error = {"type": "error", "error": {"type": "api_error", "message": f"Cannot serve: {asked.prompt}"}}
            return Raw(reply.status, reply.headers, json.dumps(error) if reply.body is None else reply.body)
        says = Says(reply) if isinstance(reply, str) else reply
        return Raw(200, body=json.dumps(_body(asked.provider, says)))


def _body(provider, says):
    ending = _ENDINGS[provider][says.ending]
    if provider == "openai":
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": "stand-in",
            "choices": [{"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": says.text}}],
            "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
        }
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "stand-in",
        "content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": says.text}],
        "stop_reason": ending,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers["X-Api-Key"] or self.headers["Authorization"].removeprefix("Bearer ")
        provider = _PATHS.get(self.path)
        reply = self.server.answer(Asked(provider, key, body)) if provider else Raw(404, body="{}")
        payload = reply.body.encode()
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(payload),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        """Requests are kept in `asked` instead."""
