"""Keeps the models' answers on disk, since they are nearly all the cost of a fit."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from trodden.providers.bert import Bert, fetch_model
from trodden.providers.embedder import Embedding, LocalEmbedder

T = TypeVar("T")


class Shelf:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, isolation_level=None, timeout=60)
        self._database.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; CREATE TABLE IF NOT EXISTS kept (key PRIMARY KEY, value)"
        )

    def keep(self, name: object, make: Callable[[], T]) -> T:
        key = hashlib.sha256(repr(name).encode()).digest()[:16]
        if row := self._database.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone():
            value: T = pickle.loads(row[0])
        else:
            value = make()
            self._database.execute("REPLACE INTO kept VALUES (?, ?)", (key, pickle.dumps(value)))
        return value


class ShelvedEmbedder(LocalEmbedder):
    def __init__(self, name: str, models: Path, shelf: Shelf) -> None:
        self._shelf = shelf
        super().__init__(name, Bert(fetch_model(name, models, print)))

    def embed_parts(self, parts: Sequence[str], max_tokens: int, *, query: bool = False) -> Embedding:
        def embed() -> Embedding:
            made = LocalEmbedder.embed_parts(self, parts, max_tokens, query=query)
            return Embedding(made.whole, made.parts.astype(np.float16))

        kept = self._shelf.keep((self.name, list(parts), max_tokens, query), embed)
        return Embedding(kept.whole, kept.parts.astype(np.float32))
