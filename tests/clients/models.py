"""A loopback stand-in for OpenAI's chat and Responses APIs and Anthropic's messages, with streams and tool calls."""

import json
import re
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

import httpx2
import openai

from tests.clients.sdk import NO_CERTIFICATES
from tests.support.loopback import Loopback


@dataclass(frozen=True)
class Uses:
    """A reply that calls a tool."""

    name: str
    arguments: dict


class ModelServer(Loopback):
    """Gives the replies in `script` in order (text, `Uses` or an HTTP status), and then "Noted."."""

    def __init__(self):
        self.script = deque()
        self.asked = []
        super().__init__(_Handler)
        self._http.model = self


def provider(library, model, *, awaiting=False):
    name = ("Async" if awaiting else "") + ("OpenAI" if library is openai else "Anthropic")
    http = (httpx2.AsyncClient if awaiting else httpx2.Client)(**NO_CERTIFICATES)
    url = f"{model.url}/v1" if library is openai else model.url
    return getattr(library, name)(base_url=url, api_key="test-key", http_client=http, max_retries=0)


def _words(text):
    return re.findall(r"\S+\s*", text)


def _chat(reply, call_id):
    head = {"id": "chatcmpl-1", "created": 0, "model": "stand-in"}
    if isinstance(reply, Uses):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"id": call_id, "type": "function", "function": function}
        message, ending = {"content": None, "tool_calls": [call]}, "tool_calls"
        deltas = [{"tool_calls": [{"index": 0, **call}]}]
    else:
        message, ending, deltas = {"content": reply}, "stop", [{"content": word} for word in _words(reply)]
    choice = {"index": 0, "finish_reason": ending, "message": {"role": "assistant", **message}}
    choices = [[{"index": 0, "delta": delta}] for delta in [{"role": "assistant"}, *deltas]]
    choices += [[{"index": 0, "delta": {}, "finish_reason": ending}], []]
    events = [{**head, "object": "chat.completion.chunk", "choices": each} for each in choices]
    return {**head, "object": "chat.completion", "choices": [choice]}, events


def _responses(reply, call_id):
    place = {"item_id": "item_1", "output_index": 0, "content_index": 0}
    part = {"type": "output_text", "text": "", "annotations": []}
    if isinstance(reply, Uses):
        item = {"type": "function_call", "call_id": call_id, "name": reply.name}
        item["arguments"], opened, deltas = json.dumps(reply.arguments), item, []
    else:
        opened = {"type": "message", "id": "item_1", "role": "assistant", "status": "completed", "content": []}
        item = {**opened, "content": [{**part, "text": reply}]}
        deltas = [{"type": "response.content_part.added", **place, "part": part}]
        deltas += [
            {"type": "response.output_text.delta", **place, "delta": word, "logprobs": []} for word in _words(reply)
        ]
    whole = {"id": "resp_1", "object": "response", "created_at": 0, "status": "completed", "output": [item]}
    events = [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": opened},
        *deltas,
        {"type": "response.completed", "response": whole},
    ]
    return whole, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def _messages(reply, call_id):
    if isinstance(reply, Uses):
        block, ending = {"type": "tool_use", "id": call_id, "name": reply.name, "input": reply.arguments}, "tool_use"
        opened = {**block, "input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}]
    else:
        block, ending, opened = {"type": "text", "text": reply}, "end_turn", {"type": "text", "text": ""}
        deltas = [{"type": "text_delta", "text": word} for word in _words(reply)]
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "stand-in", "usage": usage}
    events = [
        {"type": "message_start", "message": {**head, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": opened},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage},
        {"type": "message_stop"},
    ]
    return {**head, "content": [block], "stop_reason": ending}, events


_APIS = {"/v1/chat/completions": _chat, "/v1/responses": _responses, "/v1/messages": _messages}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.asked.append(body)
        reply = model.script.popleft() if model.script else "Noted."
        if isinstance(reply, int):
            return self._send(reply, "application/json", '{"error": {"message": "Refused."}}')
        whole, events = _APIS[self.path.partition("?")[0]](reply, f"call_{len(model.asked)}")
        if not body.get("stream"):
            return self._send(200, "application/json", json.dumps(whole))
        lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        return self._send(200, "text/event-stream", "".join(lines))

    def _send(self, status, media_type, text):
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """Requests are kept in `asked` instead."""
