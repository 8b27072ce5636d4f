"""Stores of memories that differ only by a number, a code or a made-up name. The public sets have none."""

import random
import string
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from benchmarks.ranking.stores import PRESENT
from benchmarks.sets import SetQuestion, SetTurn

_STORES_A_FOLD = 8
_SIZES = (3, 10, 30)
_ASKED_A_STORE = 8
_REPLIES = ("Understood.", "Got it, thanks.", "Anything else?", "OK.")


@dataclass(frozen=True, slots=True)
class Theme:
    given: str
    said: str
    asked: str


_THEMES = (
    Theme("Order {} was sent by courier.", "I posted order {} this morning.", "What happened to order {}?"),
    Theme("Ticket {} is about the login page.", "We closed ticket {}.", "What is the state of {}?"),
    Theme("The server {} runs the nightly build.", "I restarted {} after the update.", "Which server is {}?"),
    Theme("Invoice {} is unpaid.", "Please chase invoice {}.", "Tell me about invoice {}"),
    Theme("The customer {} wants a refund.", "A customer called {} rang today.", "Who is {}?"),
    Theme("Sample {} is in the freezer.", "I labelled sample {} and put it away.", "Where is sample {}?"),
    Theme("The project {} is on hold.", "My team has started on {}.", "Any news on {}?"),
    Theme("Part {} is out of stock.", "We need more of part {}.", "Do we have {}?"),
    Theme("The job failed with {}.", "I keep getting {} when I deploy.", "What does {} mean?"),
    Theme("Booking {} is for two nights.", "I changed booking {}.", "When did I deal with {}?"),
)


def lookalike_cases(fold: int, folds: int) -> Iterator[tuple[list[SetTurn], list[SetTurn], list[SetQuestion]]]:
    """What was said, what was given as facts, and questions about both."""
    chance, at = random.Random(fold), PRESENT - timedelta(1)
    for _ in range(_STORES_A_FOLD):
        theme, form = chance.choice(_THEMES[fold::folds]), chance.randrange(4)
        said, given = ([_code(form, chance) for _ in range(chance.choice(_SIZES))] for _ in range(2))
        apart, answered = chance.random() < 0.25, chance.random() < 0.6
        turns = []
        for code in said:
            conversation = code if apart else "all"
            turns.append(SetTurn(code, conversation, at, "user", None, theme.said.format(code)))
            if answered:
                turns.append(SetTurn(f"{code} reply", conversation, at, "assistant", None, chance.choice(_REPLIES)))
        facts = [SetTurn(code, code, at, "user", None, theme.given.format(code)) for code in given]
        wanted = (chance.choice(chance.choice((said, said, given))) for _ in range(_ASKED_A_STORE))
        wordings = ("{}", theme.asked)
        yield turns, facts, [SetQuestion(chance.choice(wordings).format(c), (c,), PRESENT, "code") for c in wanted]


def _code(form: int, chance: random.Random) -> str:
    syllables = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))
    letters = "".join(chance.choices(string.ascii_uppercase, k=2))
    number = chance.randrange(10_000, 11_000)
    return (str(number), f"REF-{number}", f"{letters}{number % 1000}", f"Val{syllables}")[form]
