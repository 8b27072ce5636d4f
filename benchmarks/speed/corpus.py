"""Stores of any size, and questions for them, from the public sets."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.sets import SetTurn, read_set


def turns(folder: Path, count: int) -> list[SetTurn]:
    """Chats between people first. Beyond those, the sentences of chats with an assistant, each as a turn."""
    return list(islice(_distinct(folder), count))


def questions(folder: Path, held: Sequence[SetTurn]) -> list[str]:
    """Those whose evidence is among these turns, as one with no answer is quicker. Shuffled, and no two alike."""
    said, texts = {turn.text for turn in held}, set()
    for case in read_set(folder, "locomo"):
        refs = {turn.ref for turn in case.turns if turn.text in said}
        texts |= {question.text for question in case.questions if refs.intersection(question.evidence)}
    return random.Random(0).sample(sorted(texts), len(texts))


def _distinct(folder: Path) -> Iterator[SetTurn]:
    seen: set[str] = set()
    for name in ("locomo", "realtalk", "longmemeval"):
        for case in read_set(folder, name):
            for turn in case.turns:
                for text in re.split(r"(?<=[.!?])\s+|\n+", turn.text) if name == "longmemeval" else [turn.text]:
                    if len(text.split()) >= 3 and text not in seen:
                        seen.add(text)
                        yield replace(
                            turn, text=text, ref=str(len(seen)), conversation=f"{case.id}-{turn.conversation}"
                        )
