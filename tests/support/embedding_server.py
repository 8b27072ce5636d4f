"""A loopback stand-in for OpenAI's `/v1/embeddings`. Its vectors are the local model's, turned into more dimensions."""

import functools
import json
from collections import deque
from http.server import BaseHTTPRequestHandler

import numpy as np

from tests.support.language_server import Raw
from tests.support.loopback import Loopback
from tests.support.memories import embedder

KEY = "embedding-key"


@functools.cache
def _rotation(dimensions):
    return np.linalg.qr(np.random.default_rng(0).normal(size=(dimensions, embedder().dimension)))[0].T


class EmbeddingServer(Loopback):
    """Gives the replies in `script` in order, and then `default`. None stands for the right reply."""

    def __init__(self, dimensions=1536):
        self.dimensions, self.script, self.default, self.batches = dimensions, deque(), None, []
        self.meanwhile = lambda: None
        super().__init__(_Handler)
        self._http.answer = self._answer
        url = f"{self.url}/v1"
        self.options = {"embedding_base_url": url, "embedding_model": "stand-in", "embedding_api_key": KEY}

    def _answer(self, path, authorization, body):
        self.batches.append(texts := body["input"])
        self.meanwhile()
        if path != "/v1/embeddings" or body["model"] != "stand-in":
            return Raw(404)
        if authorization != f"Bearer {KEY}":
            return Raw(401)
        if not all(texts) or len(texts) > 96:
            return Raw(400)
        if reply := self.script.popleft() if self.script else self.default:
            return reply
        vectors = embedder().embed_texts(texts) @ _rotation(body.get("dimensions", self.dimensions))
        rows = [{"object": "embedding", "index": n, "embedding": row} for n, row in enumerate(vectors.tolist())]
        return Raw(200, body=json.dumps({"object": "list", "data": rows[::-1]}))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(self.path, self.headers["Authorization"], body)
        payload = (reply.body or json.dumps({"error": {"message": f"Cannot embed {body['input']}"}})).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(payload), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        """Requests are kept in `batches` instead."""
