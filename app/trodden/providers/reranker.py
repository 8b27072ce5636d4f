"""The cross-encoder behind `effort: deep`."""

import threading
from collections.abc import Callable
from pathlib import Path

from trodden.providers.bert import Bert, fetch_model

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_QUESTION_TOKENS = 64
_PASSAGE_TOKENS = 160


class Reranker:
    """Safe to share between threads. The model takes no memory until it is first used."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._model: Bert | None = None
        self._opening = threading.Lock()

    def score(self, question: str, passage: str) -> float:
        """A logit, from about -11 for an unrelated passage to about 10 for a plain answer."""
        with self._opening:
            model = self._model = self._model or Bert(self._folder)
        logits = model.run(model.tokenize(question, _QUESTION_TOKENS), model.tokenize(passage, _PASSAGE_TOKENS))
        return float(logits[0, 0])


def load_reranker(cache: Path, progress: Callable[[str], None]) -> Reranker:
    return Reranker(fetch_model(MODEL, cache, progress))
