"""The worker's step that makes memories searchable."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from trodden.domain.entry import Analysis, Vector
from trodden.domain.memory import Memory
from trodden.providers.embedder import Embedder, Embedding
from trodden.retrieve.packing import pack
from trodden.retrieve.sentences import Sentence, Trait, read_sentences
from trodden.retrieve.words import in_first_person

# Embedding is nearly all the cost of ingest. An assistant's reply is long and names its topic at the start, so only
# that is embedded. Every word of every text is still a term.
_OPENING_TOKENS = {"assistant": 64, "system": 64, "tool": 128}
_DEFAULT_OPENING_TOKENS = 192
_MOST_OPENING_SENTENCES = 48
_MOST_OPENING_VECTORS = 10
_MOST_LATER_VECTORS = 24
_SENTENCE_TOKENS = 64


def analyse(memories: Sequence[Memory], embedder: Embedder) -> list[Analysis]:
    """Each analysis depends only on that memory's own text, layer and role."""
    texts = [_Text.of(memory) for memory in memories]
    # In two rounds and not a text at a time, so that an endpoint gets whole batches.
    openings = embedder.embed_many([(text.parts[:_MOST_OPENING_SENTENCES], text.budget) for text in texts])
    later = [
        (number, place)
        for number, (text, opening) in enumerate(zip(texts, openings, strict=True))
        for place in _distinctive(text.sentences, len(opening.parts), terms_each=300 if text.budget < 128 else 40)
    ]
    vectors = [_fullest(text.sentences, opening) for text, opening in zip(texts, openings, strict=True)]
    alone = embedder.embed_many([([texts[number].parts[place]], _SENTENCE_TOKENS) for number, place in later])
    for (number, place), embedding in zip(later, alone, strict=True):
        vectors[number][place] = embedding.whole
    return [
        Analysis(opening.whole, text.terms, pack(opening.whole, text.sentences, own))
        for text, opening, own in zip(texts, openings, vectors, strict=True)
    ]


@dataclass(frozen=True, slots=True)
class _Text:
    sentences: list[Sentence]
    parts: list[str]
    budget: int

    @classmethod
    def of(cls, memory: Memory) -> Self:
        sentences = read_sentences(memory.text)
        parts = [memory.text[each.start : each.end] for each in sentences]
        if memory.layer != "episodic":
            parts = [in_first_person(part) for part in parts]
        return cls(sentences, parts, _OPENING_TOKENS.get(memory.role or "", _DEFAULT_OPENING_TOKENS))

    @property
    def terms(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(term for each in self.sentences for term in each.terms))


def _fullest(sentences: list[Sentence], opening: Embedding) -> dict[int, Vector]:
    """The vectors of the opening's fullest sentences. A text of one sentence needs none."""
    if len(sentences) == 1:
        return {}
    fullest = sorted(range(len(opening.parts)), key=lambda place: -len(sentences[place].terms))
    return {place: opening.parts[place] for place in fullest[:_MOST_OPENING_VECTORS] if sentences[place].terms}


def _distinctive(sentences: list[Sentence], first: int, terms_each: int) -> list[int]:
    """The sentences from `first` on that are least like the rest of the text: one for every `terms_each` terms."""
    later = [place for place in range(first, len(sentences)) if sentences[place].terms]
    wanted = min(_MOST_LATER_VECTORS, sum(len(sentences[place].terms) for place in later) // terms_each)
    if not wanted:
        return []
    counts = Counter(term for each in sentences for term in each.terms)

    def novelty(place: int) -> float:
        sentence = sentences[place]
        rarity = sum(1 / counts[term] for term in sentence.terms) / (len(sentence.terms) + 2)
        return rarity * (1.5 if sentence.traits & Trait.FIRST_PERSON else 1)

    return sorted(later, key=novelty, reverse=True)[:wanted]
