"""Sentence vectors, and making them with a local model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from trodden.domain.entry import Vector
from trodden.providers.bert import Bert, fetch_model

TEXT_TOKENS = 254
QUERY_TOKENS = 96
_UNRELATED = (
    ("When does the train leave?", "She knitted a green scarf."),
    ("Who won the match?", "The soup needs more salt."),
    ("What is my password hint?", "Glaciers move slowly downhill."),
    ("Where did we park?", "The invoice was paid in full."),
)


Passage = tuple[Sequence[str], int]
"""A text's parts, and how many of its tokens to read."""


@dataclass(frozen=True, slots=True)
class Embedding:
    whole: Vector
    """Unit length."""
    parts: Vector
    """One row for each part that fitted: the sum of its tokens' states, read in the light of the whole."""


def unit(vectors: Vector) -> Vector:
    scaled: Vector = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-9)
    return scaled


class Embedder(ABC):
    """Safe to share between threads. Calls block, so they belong off the event loop."""

    def __init__(self, name: str, dimension: int) -> None:
        self.name, self.dimension = name, dimension
        self.floor = float(np.mean([self.embed_query(q) @ self.embed_texts([text])[0] for q, text in _UNRELATED]))
        """The cosine of unrelated texts: near 0 for some models and 0.7 for others."""

    @abstractmethod
    def knows(self, word: str) -> bool:
        """Whether the word is whole in a model's vocabulary, and so unlikely to be a typing slip."""

    @abstractmethod
    def embed_parts(self, parts: Sequence[str], max_tokens: int, *, query: bool = False) -> Embedding:
        """A vector for the parts read as one text, and one for each part."""

    def embed_many(self, passages: Sequence[Passage]) -> list[Embedding]:
        return [self.embed_parts(*passage) for passage in passages]

    def embed_query(self, text: str) -> Vector:
        return self.embed_parts([text], QUERY_TOKENS, query=True).whole

    def embed_texts(self, texts: Sequence[str]) -> Vector:
        vectors = [embedding.whole for embedding in self.embed_many([([text], TEXT_TOKENS) for text in texts])]
        return np.array(vectors, np.float32).reshape(len(texts), self.dimension)

    def close(self) -> None:  # noqa: B027 - only some hold anything
        pass


class LocalEmbedder(Embedder):
    """One pass gives the whole and the parts. A text's vector never depends on what is embedded with it."""

    def __init__(self, name: str, model: Bert) -> None:
        self._model = model
        self._query_prompt = model.tokenize(model.card.query_prompt, 32)
        self._text_prompt = model.tokenize(model.card.text_prompt, 32)
        super().__init__(name, model.card.dimension)

    def knows(self, word: str) -> bool:
        return self._model.knows(word)

    def embed_parts(self, parts: Sequence[str], max_tokens: int, *, query: bool = False) -> Embedding:
        ids = list(self._query_prompt if query else self._text_prompt)
        room = min(len(ids) + max_tokens, self._model.card.max_tokens - 2)
        edges = [len(ids) + 1]
        for part in parts:
            if len(ids) >= room:
                break
            ids += self._model.tokenize(part, room - len(ids))
            edges.append(len(ids) + 1)
        states = self._model.run(ids)
        belongs = np.zeros((len(edges) - 1, len(states)), np.float32)
        for place, (start, end) in enumerate(pairwise(edges)):
            belongs[place, start:end] = 1
        whole = states[0] if self._model.card.pools_first_token else states.sum(axis=0)
        return Embedding(unit(whole), belongs @ states)


def load_embedder(name: str, cache: Path, progress: Callable[[str], None]) -> Embedder:
    return LocalEmbedder(name, Bert(fetch_model(name, cache, progress)))
