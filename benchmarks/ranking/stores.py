"""A case as the memories that the service would make of it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from benchmarks.sets import Case, SetQuestion
from trodden.domain.entry import Entry
from trodden.domain.memory import Memory, Source
from trodden.domain.question import Question
from trodden.providers.embedder import Embedder
from trodden.retrieve.analysis import analyse
from trodden.retrieve.index import Index

ZONE = ZoneInfo("UTC")
PRESENT = datetime(2026, 1, 1, tzinfo=UTC)


def turns_of_case(case: Case) -> list[Memory]:
    return [
        Memory(
            id=f"t{seq}",
            seq=seq,
            layer="episodic",
            kind="document" if turn.role == "document" else "turn",
            text=turn.text,
            captured_at=PRESENT,
            occurred_at=turn.at,
            origin="stated" if turn.role == "user" else "observed" if turn.role == "document" else "inferred",
            sources=(Source(f"t{seq}", turn.ref, turn.conversation, turn.text),),
            conversation=turn.conversation,
            role=turn.role,
            speaker=turn.name,
        )
        for seq, turn in enumerate(case.turns)
    ]


def entries_of(memories: Sequence[Memory], embedder: Embedder) -> list[Entry]:
    return [Entry(memory, each.packed) for memory, each in zip(memories, analyse(memories, embedder), strict=True)]


def index_of(entries: Sequence[Entry], dimension: int) -> Index:
    index = Index(dimension)
    index.apply(entries)
    return index


def question_of(asked: SetQuestion) -> Question:
    return Question(text=asked.text, zone=ZONE, now=asked.asked_at, as_of=PRESENT, limit=20)
