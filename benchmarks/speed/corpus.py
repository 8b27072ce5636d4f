"""Stores of any size, and questions for them, from the public sets."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.sets import SetTurn, read_set


def turns(folder: Path, count: int) -> list[SetTurn]:
    """Chats between people first. Beyond those, the sentences of chats with an assistant, each as a turn."""
    return list(islice(_distinct(folder), count))


def questions(folder: Path) -> list[str]:
    """Shuffled, and no two alike."""
    cases = [case for name in ("locomo", "realtalk") for case in read_set(folder, name)]
    texts = sorted({question.text for case in cases for question in case.questions})
    random.Random(0).shuffle(texts)
    return texts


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
