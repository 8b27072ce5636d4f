"""A conversation in a few of its own sentences. Nothing is reworded, so nothing can be made up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from trodden.domain.claim import USER
from trodden.domain.memory import Memory, Span
from trodden.domain.text import BLANK
from trodden.evolve.draft import Draft, Excerpt
from trodden.extract.own_words import own_words
from trodden.retrieve.sentences import Sentence, Trait, read_sentences
from trodden.retrieve.words import terms_of

FEWEST_TURNS = 4
_MOST_SENTENCES = 6
_SHARE_KEPT = 3
_FEWEST_TERMS = 3
_GAP = re.compile(f"{BLANK}|   ")
_TELLING = (Trait.FIRST_PERSON, Trait.NAME, Trait.NUMBER, Trait.TIME)


@dataclass(frozen=True, slots=True)
class _Line:
    turn: Memory
    sentence: Sentence
    text: str
    span: Span


def summarise(turns: Sequence[Memory], zone: ZoneInfo) -> Draft | None:
    """`turns` are of one conversation and one scope, in order, with blanks in place of what must not be used."""
    lines = [line for turn in turns if turn.role == "user" and turn.origin == "stated" for line in _lines(turn)]
    if len(turns) < FEWEST_TURNS or not lines:
        return None
    chosen = _choose(lines, min(_MOST_SENTENCES, max(2, len(lines) // _SHARE_KEPT)))
    day = turns[0].occurred_at.astimezone(zone)
    said = " ".join(f"{line.turn.speaker or USER.title()}: “{line.text}”" for line in chosen)
    return Draft(
        kind="summary",
        text=f"From a conversation of {day.day} {day:%B %Y}. {said}",
        occurred_at=turns[-1].occurred_at,
        confidence=0.8,
        evidence=tuple(dict.fromkeys(line.turn.id for line in chosen)),
        excerpts=tuple(Excerpt(line.turn.id, line.span) for line in chosen),
        scope=turns[0].scope,
        conversation=turns[0].conversation,
    )


def _lines(turn: Memory) -> Iterator[_Line]:
    own = own_words(turn.text).text
    for sentence in read_sentences(own):
        text = own[sentence.start : sentence.end].strip()
        start = own.index(text, sentence.start)
        # What is left around a hidden span may no longer mean what was said.
        if len(sentence.terms) >= _FEWEST_TERMS and not sentence.traits & Trait.ASKS and _GAP.search(text) is None:
            yield _Line(turn, sentence, text, Span(start, start + len(text)))


def _choose(lines: list[_Line], count: int) -> list[_Line]:
    """SumBasic: take the sentence with the commonest terms, then discount those terms."""
    counts = Counter(term for line in lines for term in set(line.sentence.terms))
    weights = {term: times**0.5 for term, times in counts.items()}
    # Speakers greet each other by name, which says nothing of what they spoke about.
    weights.update({term: 0.0 for name in {line.turn.speaker for line in lines} for term in terms_of(name or "")})

    def worth(at: int) -> float:
        sentence = lines[at].sentence
        terms = set(sentence.terms)
        telling = 1 + sum(bool(sentence.traits & trait) for trait in _TELLING) / 2
        stands_alone = 0.5 if sentence.traits & (Trait.POINTS_BACK | Trait.SECOND_PERSON) else 1.0
        return float(sum(weights[term] for term in terms) / len(terms) ** 0.5 * telling * stands_alone)

    chosen: list[int] = []
    for _ in range(count):
        best = max(range(len(lines)), key=worth)
        if worth(best) == 0:
            break
        chosen.append(best)
        weights.update(dict.fromkeys(lines[best].sentence.terms, 0.0))
    return [lines[at] for at in sorted(chosen)]
