"""Small stores of everyday facts, which the public sets lack. The facts and their questions are model-written."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from benchmarks.ranking.stores import PRESENT
from benchmarks.sets import Case, SetQuestion, SetTurn

_DATA = Path(__file__).parent.parent / "data"
_SIZES = (1, 2, 3, 5, 5, 5, 8, 12, 16)
_ASKED_A_STORE = 5


@dataclass(frozen=True, slots=True)
class Fact:
    topic: str
    fact: str
    questions: list[str]


def small_cases(fold: int, folds: int) -> Iterator[tuple[Case, tuple[SetQuestion, ...]]]:
    """Stores made of one fold's facts, each with questions that it cannot answer."""
    facts = [Fact(**json.loads(line)) for line in (_DATA / "everyday.jsonl").read_text().splitlines()]
    topics = list(dict.fromkeys(fact.topic for fact in facts))[fold::folds]
    chance = random.Random(fold)
    for number, size in enumerate(_SIZES * 4):
        chance.shuffle(topics)
        drawn = [chance.choice([fact for fact in facts if fact.topic == topic]) for topic in topics]
        held, others = drawn[:size], drawn[size:]
        together = chance.random() < 0.5
        turns = tuple(
            SetTurn(fact.topic, "all" if together else fact.topic, PRESENT - timedelta(1), "user", None, fact.fact)
            for fact in held
        )
        asked = chance.sample(held, min(size, _ASKED_A_STORE))
        yield Case(f"{fold}-{number}", turns, _questions(asked, chance)), _questions(others[:3], chance)


def unrelated_questions(fold: int, folds: int) -> list[SetQuestion]:
    texts = (_DATA / "unrelated.txt").read_text().splitlines()[fold::folds]
    return [SetQuestion(text, (), PRESENT, "unrelated") for text in texts]


def _questions(facts: list[Fact], chance: random.Random) -> tuple[SetQuestion, ...]:
    return tuple(SetQuestion(chance.choice(fact.questions), (fact.topic,), PRESENT, "everyday") for fact in facts)
