"""Which clauses say something sensitive about somebody.

Each category has a word list with these sections:
- `always`: sensitive wherever it stands.
- `personal`: sensitive unless the sentence is general or technical talk, which is about nobody.
- `states`: what someone is said to be. `owned`: what someone is said to have.
- `hints`: too weak alone; two in a sentence about somebody count.
- `idioms`: harmless uses, which cancel any match that they overlap.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import get_args

from trodden.domain.memory import Category, SensitiveSpan, Span
from trodden.govern.clauses import normalise, sentences, words
from trodden.govern.phrases import Phrases
from trodden.govern.wordlists import sections

CATEGORIES: tuple[Category, ...] = get_args(Category)


@dataclass(frozen=True, slots=True)
class _Cue:
    section: str
    category: Category | None = None
    phrase: str = ""


def classify(text: str) -> tuple[SensitiveSpan, ...]:
    """The sensitive clauses of a turn or a claim, in order and never overlapping."""
    return tuple(span for clauses in sentences(text) for span in _in_sentence(text, clauses))


def _in_sentence(text: str, clauses: list[Span]) -> Iterator[SensitiveSpan]:
    by_clause = [_cues(text[clause.start : clause.end]) for clause in clauses]
    cues = {cue for found in by_clause for cue in found}
    seen = {cue.section for cue in cues}
    personal = "somebody" in seen and "topic" not in seen
    hints = [cue.category for cue in cues if cue.section == "hints"]
    for clause, found in zip(clauses, by_clause, strict=True):
        categories = {
            cue.category
            for cue in found
            if cue.section == "always"
            or (cue.section in ("states", "owned") and "technical" not in seen)
            or (personal and cue.section == "personal")
            or (personal and cue.section == "hints" and "technical" not in seen and hints.count(cue.category) > 1)
        }
        if categories:
            yield SensitiveSpan(clause.start, clause.end, tuple(name for name in CATEGORIES if name in categories))


def _cues(clause: str) -> list[_Cue]:
    matches = list(_phrases().find(words(clause)))
    harmless = {
        (cue.category, at) for start, end, cue in matches if cue.section == "idioms" for at in range(start, end)
    }
    return [cue for start, end, cue in matches if not any((cue.category, at) in harmless for at in range(start, end))]


@cache
def _phrases() -> Phrases[_Cue]:
    grammar = sections("grammar")
    lists = {category: sections(category) for category in CATEGORIES}
    classes = {
        name[1:]: entries for found in (grammar, *lists.values()) for name, entries in found.items() if name[0] == "@"
    }
    phrases: Phrases[_Cue] = Phrases(classes, normalise)
    for section in ("somebody", "topic", "technical"):
        for phrase in grammar[section]:
            phrases.add(phrase, _Cue(section))
    for category, found in lists.items():
        for section in ("always", "personal", "states", "owned", "hints", "idioms"):
            for phrase in found.get(section, ()):
                for lead in grammar.get(f"before {section}", ("",)):
                    phrases.add(f"{lead} {phrase}", _Cue(section, category, phrase))
    return phrases
