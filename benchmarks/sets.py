"""The public recall sets: one case a line, one user a case."""

import json
import lzma
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from trodden.domain.memory import Role

FOLDS = 5
CONVERSATION_SETS = ("locomo", "realtalk", "longmemeval")


@dataclass(frozen=True, slots=True)
class SetTurn:
    ref: str
    conversation: str
    at: datetime
    role: Role
    name: str | None
    text: str


@dataclass(frozen=True, slots=True)
class SetQuestion:
    text: str
    evidence: tuple[str, ...]
    asked_at: datetime
    kind: str


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    turns: tuple[SetTurn, ...]
    questions: tuple[SetQuestion, ...]


def read_set(folder: Path, name: str) -> list[Case]:
    path = folder / f"{name}.jsonl.xz"
    if not path.is_file():
        raise SystemExit(f"{path} is missing. docs/ranking.md says where each set comes from.")
    with lzma.open(path) as lines:
        return [_case(line) for line in lines]


def _case(line: bytes) -> Case:
    raw = json.loads(line)
    turns = (
        SetTurn(t["ref"], t["conversation"], datetime.fromisoformat(t["at"]), t["role"], t.get("name"), t["text"])
        for t in raw["turns"]
    )
    questions = (
        SetQuestion(q["text"], tuple(q["evidence"]), datetime.fromisoformat(q["asked_at"]), q["kind"])
        for q in raw["questions"]
    )
    return Case(raw["id"], tuple(turns), tuple(questions))


def fold_of(users: int, user: int, question: int) -> int:
    """A set of one user is split by question, and the others by user."""
    return (user if users > 1 else question) % FOLDS


def recall_at(k: int, refs: Iterable[str | None], evidence: Sequence[str]) -> float:
    """The share of the evidence among the first `k` distinct refs."""
    first = list(dict.fromkeys(ref for ref in refs if ref is not None))[:k]
    return len(set(first) & set(evidence)) / len(set(evidence))
