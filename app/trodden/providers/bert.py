"""A BERT model in the cache: fetched and converted once, then run with no network."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trodden.domain.errors import StartupError
from trodden.embedded.children import lifeline
from trodden.embedded.locks import locked

_GRAPH_VERSION = 1
# No token is longer than this in practice, so text is cut before the tokenizer spends time on it.
_CHARACTERS_A_TOKEN = 12


@dataclass(frozen=True, slots=True)
class Card:
    dimension: int
    max_tokens: int
    pools_first_token: bool
    query_prompt: str
    text_prompt: str


def fetch_model(name: str, cache: Path, progress: Callable[[str], None]) -> Path:
    """The folder of the converted model. `name` is a model on the hub, or a folder with the same files."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    label = re.sub(r"\W+", "-", Path(name).name)
    folder = cache / "models" / f"{label}-{digest}-v{_GRAPH_VERSION}"
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(Path(f"{folder}.lock")) as lock:
            if not folder.is_dir():
                progress(f"Fetching the model {name} (first run only)")
                _convert(name, folder, lock)
    except OSError as error:
        raise StartupError(f"Cannot write the model {name} to {folder.parent}: {error.strerror}.") from error
    return folder


def _convert(name: str, folder: Path, lock: int) -> None:
    partial = Path(f"{folder}.partial")
    partial.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "trodden.providers.bert_graph", name, str(partial)]
    with lifeline() as stdin:
        # The child shares the lock, so that no later start converts into the folder while it still writes there.
        done = subprocess.run(command, stdin=stdin, pass_fds=[lock], capture_output=True, text=True, errors="replace")
    if done.returncode:
        shutil.rmtree(partial)
        causes = re.findall(r"^[\w.]*(?:Error|Exception|Timeout): (.+)", done.stderr, re.MULTILINE)
        cause = causes[-1][:200].rstrip(". ") if causes else f"the conversion ended with status {done.returncode}"
        raise StartupError(
            f"Cannot fetch the model {name}: {cause}. Check its name, and that huggingface.co can be reached."
        )
    partial.rename(folder)


class Vocabulary:
    """A model's tokenizer, of whatever kind: WordPiece, or SentencePiece for most multilingual ones."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self.opening, self.closing = self._tokenizer.encode("", padding=None, truncation=None).ids

    def tokenize(self, text: str, limit: int) -> list[int]:
        """At most `limit` ids. "[SEP]" and its like are ordinary text."""
        text = text[: limit * _CHARACTERS_A_TOKEN].encode(errors="replace").decode()
        encoding = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        # SentencePiece has "</s>" among its ordinary pieces too.
        return [token for token in encoding.ids[:limit] if token != self.opening and token != self.closing]

    def knows(self, word: str) -> bool:
        return len(self.tokenize(word, 2)) == 1


class Bert(Vocabulary):
    """Safe to share between threads; each call uses one core.

    Texts are run one at a time. Activations are quantised by call, so a batch would change each text's numbers.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.card = Card(**json.loads((folder / "card.json").read_bytes()))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        # The graph is fused already, and the optimiser's SkipLayerNormalization is five times slower than its parts.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._positions = np.arange(self.card.max_tokens, dtype=np.int64)[None]

    def run(self, first: Sequence[int], second: Sequence[int] | None = None) -> NDArray[np.float32]:
        """An encoder's state for each token, the opening and closing ones included; or a classifier's one row."""
        ids = [self.opening, *first, self.closing, *(() if second is None else (*second, self.closing))]
        positions = self._positions[:, : len(ids)]
        types = (positions >= len(first) + 2).astype(np.int64)
        inputs = {"ids": np.array([ids], np.int64), "types": types, "positions": positions}
        output: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        return output
