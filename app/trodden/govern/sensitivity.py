"""Which clauses say something sensitive about somebody.

Each category has a word list with these sections:
- `always`: sensitive wherever it stands.
- `personal`: sensitive when the sentence is about somebody, and not about a subject that they study or work on.
- `states`: sensitive as what someone is said to be. `owned`: as what someone is said to have.
- `hints`: too weak alone; two in a sentence about somebody count.
- `idioms`: harmless uses, which cancel any match that they overlap.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import get_args

from trodden.domain.memory import Category, SensitiveSpan, Span
from trodden.govern.clauses import normalise, sentences, words
from trodden.govern.phrases import Phrases
from trodden.govern.wordlists import sections

CATEGORIES: tuple[Category, ...] = get_args(Category)
_CATEGORY_SECTIONS = ("always", "personal", "states", "owned", "hints", "idioms")
_GRAMMAR_SECTIONS = ("somebody", "brief", "topic", "technical", "is", "has", "idioms")
_BRIEF_CHARS = 80
_LEADS = {"states": ("is",), "owned": ("has",), "personal": ("is", "has")}


@dataclass(frozen=True, slots=True)
class _Cue:
    section: str
    category: Category | None
    phrase: str


@dataclass(frozen=True, slots=True)
class _Reading:
    """What one clause holds."""

    context: set[str]
    """The grammar's sections that matched."""
    certain: set[Category]
    attached: set[Category]
    """Said directly of someone: "my diabetes", "she is Catholic"."""
    mentioned: set[Category]
    hints: set[_Cue]


def classify(text: str) -> tuple[SensitiveSpan, ...]:
    """The sensitive clauses of a turn or a claim, in order and never overlapping."""
    return tuple(span for clauses in sentences(text) for span in _in_sentence(text, clauses))


def _in_sentence(text: str, clauses: list[Span]) -> Iterator[SensitiveSpan]:
    readings = [_read(text[clause.start : clause.end]) for clause in clauses]
    context = {section for reading in readings for section in reading.context}
    chatty = clauses[0].end - clauses[0].start <= _BRIEF_CHARS and text[clauses[0].start] not in "*#|"
    about_somebody = "somebody" in context or (chatty and "brief" in context)
    hints = Counter(cue.category for cue in {cue for reading in readings for cue in reading.hints})
    for clause, reading in zip(clauses, readings, strict=True):
        found = reading.certain | reading.attached
        if about_somebody and not reading.context & {"topic", "technical"}:
            found |= reading.mentioned | {
                cue.category for cue in reading.hints if cue.category and hints[cue.category] > 1
            }
        if found:
            yield SensitiveSpan(clause.start, clause.end, tuple(name for name in CATEGORIES if name in found))


def _read(clause: str) -> _Reading:
    matches = sorted(_phrases().find(words(clause)), key=lambda match: (match[0], -match[1]))
    harmless = {
        (cue.category, at) for start, end, cue in matches if cue.section == "idioms" for at in range(start, end)
    }
    terms = {start for start, _, cue in matches if cue.section == "personal"}
    # "Asthma is common" opens with a capital, as "Noor is ill" does, but names nobody.
    grammar = [
        (end, cue.section)
        for start, end, cue in matches
        if cue.category is None and not ("<name>" in cue.phrase and terms & {start, start + 1})
    ]
    leads = set(grammar)
    reading = _Reading({section for _, section in grammar}, set(), set(), set(), set())
    hinted_to = dict.fromkeys(CATEGORIES, 0)
    for start, end, cue in matches:
        category = cue.category
        if category is None or any((None, at) in harmless or (category, at) in harmless for at in range(start, end)):
            continue
        if cue.section == "always":
            reading.certain.add(category)
        elif cue.section == "personal":
            reading.mentioned.add(category)
        elif cue.section == "hints" and start >= hinted_to[category]:
            reading.hints.add(cue)
            hinted_to[category] = end
        if "technical" not in reading.context and any((start, lead) in leads for lead in _LEADS.get(cue.section, ())):
            reading.attached.add(category)
    return reading


@cache
def _phrases() -> Phrases[_Cue]:
    lists: dict[Category | None, dict[str, tuple[str, ...]]] = {None: sections("grammar")}
    lists.update((category, sections(category)) for category in CATEGORIES)
    classes = {name[1:]: entries for found in lists.values() for name, entries in found.items() if name[0] == "@"}
    phrases: Phrases[_Cue] = Phrases(classes, normalise)
    for category, found in lists.items():
        for section in _CATEGORY_SECTIONS if category else _GRAMMAR_SECTIONS:
            for phrase in found.get(section, ()):
                phrases.add(phrase, _Cue(section, category, phrase))
    return phrases
