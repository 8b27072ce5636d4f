"""Sentence vectors from an OpenAI-compatible endpoint. Its errors can quote the text, and are never passed on."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import httpx
import msgspec
import numpy as np

from trodden.domain.entry import Vector
from trodden.domain.errors import EmbeddingFailed
from trodden.providers.embedder import Embedder, Embedding, Passage, unit
from trodden.providers.language.failures import retry_after

BATCH = 96
"""Texts in one request: few enough for the strictest hosted providers."""
MOST_DIMENSIONS = 16_000
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.25, 2.0
_BYTES_A_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Patience:
    attempts: int
    timeout_s: float


FOR_QUESTIONS, FOR_MEMORIES = Patience(2, 5), Patience(3, 60)


class _Row(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Reply(msgspec.Struct):
    data: list[_Row]


@dataclass(slots=True)
class Endpoint:
    url: str
    model: str
    key: str | None = field(repr=False)
    dimensions: int | None
    _http: httpx.Client = field(default_factory=httpx.Client)
    _resting: tuple[float, str] = (0.0, "")
    """Until when it is left alone after a failure, and why. Callers then fail at once, and do not pile up."""

    def embed(self, texts: Sequence[str], patience: Patience) -> Vector:
        until, why = self._resting
        if (rest := until - time.monotonic()) > 0:
            raise EmbeddingFailed(why, retry_after_s=math.ceil(rest))
        attempt = 1
        while True:
            try:
                return self._send(texts, patience.timeout_s)
            except _Transient as failure:
                pause = FIRST_PAUSE_S * attempt if failure.wait_s is None else failure.wait_s
                if attempt == patience.attempts or pause > LONGEST_PAUSE_S:
                    rest = max(pause, LONGEST_PAUSE_S)
                    self._resting = (time.monotonic() + rest, str(failure))
                    raise EmbeddingFailed(str(failure), retry_after_s=math.ceil(rest)) from None
            time.sleep(pause)
            attempt += 1

    def close(self) -> None:
        self._http.close()

    def _send(self, texts: Sequence[str], timeout_s: float) -> Vector:
        body = {"model": self.model, "input": texts} | ({"dimensions": self.dimensions} if self.dimensions else {})
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            reply = self._http.post(self.url, json=body, headers=headers, timeout=timeout_s)
        except httpx.RequestError:
            raise _Transient("could not be reached, or took too long. Check TRODDEN_EMBEDDING_BASE_URL") from None
        if (status := reply.status_code) in (408, 409, 429) or status >= 500:
            raise _Transient(f"answered HTTP {status}. Wait for it to recover", retry_after(reply.headers))
        if status != 200:
            check = "API_KEY" if status in (401, 402, 403) else "MODEL, _BASE_URL and _DIMENSIONS"
            raise EmbeddingFailed(f"The embedding endpoint answered HTTP {status}. Check TRODDEN_EMBEDDING_{check}.")
        return _vectors(reply.content, len(texts))


class _Transient(Exception):
    def __init__(self, what: str, wait_s: float | None = None) -> None:
        super().__init__(f"The embedding endpoint {what}.")
        self.wait_s = wait_s


def _vectors(content: bytes, count: int) -> Vector:
    try:
        rows = sorted(msgspec.json.decode(content, type=_Reply).data, key=lambda row: row.index)
        vectors = np.array([row.embedding for row in rows], np.float32)
    except (msgspec.DecodeError, ValueError):
        raise _Transient("did not answer in OpenAI's format. Check TRODDEN_EMBEDDING_BASE_URL") from None
    if len(vectors) != count or not np.isfinite(vectors).all() or not vectors.any(axis=1).all():
        raise _Transient("did not give a usable vector for each text. Check TRODDEN_EMBEDDING_MODEL")
    return unit(vectors)


class RemoteEmbedder(Embedder):
    """An endpoint gives no token's state, so each part is also sent by itself, and then moved towards the whole."""

    def __init__(self, endpoint: Endpoint, knows: Callable[[str], bool]) -> None:
        self._endpoint, self._knows = endpoint, knows
        self._size = endpoint.embed(["Trodden"], FOR_MEMORIES).shape[1]
        if self._size > MOST_DIMENSIONS or self._size != (endpoint.dimensions or self._size):
            raise EmbeddingFailed(
                f"The embedding endpoint gave {self._size} dimensions. Check TRODDEN_EMBEDDING_DIMENSIONS."
            )
        # Packing pairs dimensions off, so an odd number gets a zero.
        super().__init__(f"{endpoint.model} (remote, {self._size} dimensions)", self._size + self._size % 2)

    def knows(self, word: str) -> bool:
        return self._knows(word)

    def embed_parts(self, parts: Sequence[str], max_tokens: int, *, query: bool = False) -> Embedding:
        return self._embed([(parts, max_tokens)], FOR_QUESTIONS if query else FOR_MEMORIES)[0]

    def embed_many(self, passages: Sequence[Passage]) -> list[Embedding]:
        return self._embed(passages, FOR_MEMORIES)

    def close(self) -> None:
        self._endpoint.close()

    def _embed(self, passages: Sequence[Passage], patience: Patience) -> list[Embedding]:
        fitted = [_fitting(parts, max_tokens * _BYTES_A_TOKEN) for parts, max_tokens in passages]
        wholes = [" ".join(parts) or "." for parts in fitted]
        texts = list(dict.fromkeys([*wholes, *(part for parts in fitted for part in parts)]))
        vectors: dict[str, Vector] = {}
        for start in range(0, len(texts), BATCH):
            batch = self._endpoint.embed(texts[start : start + BATCH], patience)
            if batch.shape[1] != self._size:
                raise EmbeddingFailed(
                    f"The embedding endpoint now gives {batch.shape[1]} dimensions, not {self._size}. "
                    "Give it its old model back, or run `trodden reembed`."
                )
            vectors.update(zip(texts[start:], np.pad(batch, ((0, 0), (0, self._size % 2))), strict=False))
        return [
            Embedding(vectors[whole], _in_light_of(vectors[whole], [vectors[part] for part in parts], parts))
            for whole, parts in zip(wholes, fitted, strict=True)
        ]


def _fitting(parts: Sequence[str], room: int) -> list[str]:
    """The first parts, up to `room` bytes. None is empty, which endpoints refuse."""
    kept = []
    for part in parts:
        if room <= 0:
            break
        cut = part.strip()[:room].encode(errors="replace")[:room]
        kept.append(cut.decode(errors="ignore") or ".")
        room -= len(cut) + 1
    return kept


def _in_light_of(whole: Vector, alone: list[Vector], parts: list[str]) -> Vector:
    """Like sums of tokens' states, these add up to the whole, and each differs from it by what is its own."""
    vectors = np.array(alone, np.float32).reshape(len(parts), len(whole))
    tokens = np.array([1 + len(part) // (2 * _BYTES_A_TOKEN) for part in parts], np.float32)
    moved: Vector = tokens[:, None] * (whole + vectors - tokens @ vectors / max(float(tokens.sum()), 1))
    return moved
