"""The one name in a claim's value, known or not."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from trodden.extract.attributes import KINDS
from trodden.extract.predicates.values import PLACES, is_name, is_someone, kind_of
from trodden.extract.words import FUNCTION_WORDS, find_words, listed, stem, stemmed
from trodden.reconcile.readings import Reading

_MOST_WORDS = 20


@dataclass(frozen=True, slots=True)
class Name:
    words: frozenset[str]
    link: str
    """The preposition before it, if any."""
    sort: Literal["person", "place", "other"]
    sure: bool
    """It has a capital, and does not only stand where a name would."""


def find_name(reading: Reading, shared: frozenset[str] = frozenset()) -> Name | None:
    """`shared` holds words that are the matter, however they are written: "RSS" in "Feedly for RSS"."""
    written = [word[0] for word in find_words(reading.claim.value or "")[:_MOST_WORDS]]
    written = [word for word in written if stem(word) in reading.words or word.lower() in FUNCTION_WORDS]
    runs = [list(run) for named, run in groupby(range(len(written)), lambda at: _is_proper(written[at])) if named]
    runs = [run for run in runs if not shared.issuperset(stem(written[at]) for at in run)]
    if len(runs) > 1:
        # Of "REST for the public API", only the first is a name.
        runs = [run for run in runs if listed("determiners").isdisjoint(written[max(0, run[0] - 2) : run[0]])] or runs
    run = runs[0] if len(runs) == 1 else [] if runs else _bare_run(written, reading)
    if not run:
        return None
    text = " ".join(written[at] for at in run)
    before = written[run[0] - 1] if run[0] else ""
    return Name(
        words=frozenset(stem(written[at]) for at in run),
        link=before if before in listed("prepositions") else "",
        sort="person" if is_someone(text) else "place" if kind_of(text) in PLACES else "other",
        sure=bool(runs),
    )


def _is_proper(word: str) -> bool:
    return word[0].isupper() and word.lower() not in FUNCTION_WORDS and _may_name(word)


def _may_name(word: str) -> bool:
    kind = kind_of(word)
    return kind is None or kind in PLACES or KINDS[kind].attribute == "uses"


def _bare_run(written: list[str], reading: Reading) -> list[int]:
    """A name typed with no capital: one word that is set or used, or that ends the value after a preposition."""
    alone = len(written) == 1 or (len(written) > 1 and written[1] in ("for", "to", "as"))
    if alone and reading.attribute in ("is", "uses"):
        at = 0
    elif len(written) > 1 and written[-2] in listed("prepositions"):
        at = len(written) - 1
    else:
        return []
    word = written[at]
    return (
        [at] if word[0].isalpha() and is_name(word) and _may_name(word) and stem(word) not in stemmed("times") else []
    )
