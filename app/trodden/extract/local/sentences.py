"""Sentences, written out so that a parser trained on edited prose can read what people type."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise, zip_longest

from trodden.domain.memory import Span
from trodden.extract.attributes import KINDS
from trodden.extract.contractions import written_out
from trodden.extract.dates import MONTHS
from trodden.extract.words import FUNCTION_WORDS, is_past, listed

# The parser's cost and its errors both grow with length.
_MOST_WORDS = 80
_LONGEST_WORD = 200
_BOUNDARY = re.compile(
    r"""(?=[.!?])(?<![.!?])(?<!\b[DdMm]r)(?<!\b[Mm]rs)(?<!\b[Mm]s)(?<!\b[Ss]t)(?<!\bvs)(?<![Pp]rof)
      (?<!\b[a-zA-Z]\.[a-zA-Z])[.!?]++["”’')]?(?=\s|$|I\b|[A-Z][a-z]+\ )
    | (?<=[Hh]ow\ are\ you),?(?=\ [Ii]\b) | (?<=\ you),(?=\ I(?:'m|\ am)\b)
    | [?!](?=\s) | [。！？…;] | (?<=\s)[-–—]{1,2}(?=\s) | —
    | (?<![^\n]{60}[a-z,])\n | \n(?![a-z]) | \ {4}""",
    re.VERBOSE,
)
_CHUNK = re.compile(r"[^\s,]+(?:,\d+)*,?|,")
_DECORATION = re.compile(r"[*_#•>-]+|\d\d?\)|[:;]-?[()DPp]|[^\w$€£&@+%/,.?!:\"'()“”]+")
_EDGES = "\"'“”‘’()[],.!?:;*…。！？—"
_EMOJI = re.compile("[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]")
_PROPER = frozenset(
    {member for kind in KINDS.values() if kind.proper for member in kind.members.split()} | set(MONTHS) | {"dr"}
) - {"may", "march", "polish", "phoenix"}
_AFTER_NO = FUNCTION_WORDS | {"not", "never"}
_AUXILIARY = "(?:am|is|are|was|were|do|does|did|have|has|can|could|would|will|should|shall|may)"
_QUESTION = re.compile(
    rf"""(?:^|(?<=,\ )|(?<=\bso\ )|(?<=\band\ )|(?<=\bbut\ ))
        (?:(?:what|how|where|why|when|(?<!,\ )who|(?<!,\ )which)
            (?:'s|(?:\ (?!I\b|we\b|my\b|the\b|it\b)\w+){{0,3}}\ (?:{_AUXILIARY}|about))\b
          |{_AUXILIARY}(?:\ not)?\ (?:I|you|we|he|she|they|there|anyone)\b
          |(?:is|does|was|are)\ (?:it|that|this|your)\b|^(?:is|does|was|are)\ (?:my|the)\b
          |any\ (?:tips|ideas|advice|suggestions|recommendations|thoughts)\b)
    | \b(?:(?:what|how|where|which)(?:\ (?!I\b)\w+){{0,3}}\ )?(?:do|are|did|can|could|would)\ you\b(?!\ know,)
    | \b(?:what|how)(?:\ about|'s\ your|\ is\ your|\ are\ your)\b
    | (?:,|\band)\ (?:you|yourself|right)\?| \band\ you$""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    span: Span
    """Where it stands in the turn. Empty for a word that was left unsaid."""
    bare: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "bare", self.text.strip(_EDGES).lower())


@dataclass(frozen=True)
class Sentence:
    words: tuple[Word, ...]

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(len(word.text) + 1 for word in self.words)]

    @property
    def span(self) -> Span:
        return Span(self.words[0].span.start, self.words[-1].span.end)

    def without_openers(self) -> "Sentence":
        """Without "oh", "well" and the like at its start, unless it has nothing else."""
        lead = next((at for at, word in enumerate(self.words) if word.bare not in listed("openers")), 0)
        # The "no" of "no kids" is the point.
        denies = lead and self.words[lead - 1].text.lower() == "no" and self.words[lead].bare not in _AFTER_NO
        return Sentence(self.words[lead - bool(denies) :])

    def index(self, offset: int) -> int:
        return min(bisect_right(self._offsets, offset), len(self.words)) - 1

    def locate(self, start: int, end: int) -> Span:
        """The turn's words behind these characters of `text`."""
        return Span(self.words[self.index(start)].span.start, self.words[self.index(end - 1)].span.end)


def split_sentences(text: str) -> Iterator[Sentence]:
    return _between(text, _edges(text))


def last_sentences(text: str, count: int) -> list[Sentence]:
    found: list[Sentence] = []
    for edges in reversed(list(pairwise(_edges(text)))):
        found[:0] = _between(text, edges)
        if len(found) >= count:
            break
    return found[-count:]


def _edges(text: str) -> list[int]:
    return [0, *(boundary.end() for boundary in _BOUNDARY.finditer(text)), len(text)]


def _between(text: str, edges: Sequence[int]) -> Iterator[Sentence]:
    for start, end in pairwise(edges):
        words = [word for chunk in _CHUNK.finditer(text, start, end) for word in _words(chunk)]
        pairs = enumerate(zip_longest(words, words[1:]))
        yield from _short_runs(
            [part for at, (word, following) in pairs for part in _without_s(word, following, at < 4)]
        )


def _words(chunk: re.Match[str]) -> list[Word]:
    if chunk[0].isalpha() and len(chunk[0]) <= _LONGEST_WORD:
        plain = chunk[0].title() if chunk[0] in _PROPER else written_out(chunk[0])
        return [Word(part, Span(*chunk.span())) for part in plain.split()]
    typed = _EMOJI.sub(" ", chunk[0]).rstrip().replace("’", "'")
    if not typed or _DECORATION.fullmatch(typed) or len(typed) > _LONGEST_WORD:
        return []
    core = typed.strip(_EDGES)
    lead = typed.index(core)
    spelled = core.title() if core in _PROPER else written_out(core)
    span = Span(chunk.start() + lead, chunk.start() + lead + len(core))
    whole = typed[:lead] + spelled + typed[lead + len(core) :]
    return [Word(part, span) for part in whole.replace("**", "").split()]


def _without_s(word: Word, following: Word | None, early: bool) -> list[Word]:
    """ "Leo's living in" as "Leo is living in", where what follows shows that it is no possessive."""
    if following and word.bare == "id" and (word.text == "Id" or following.bare in ("say", "love", "like", "rather")):
        return [Word("I", word.span), Word("would", word.span)]
    if following is None or not word.text.endswith("'s") or word.bare == "let's":
        return [word]
    pronoun = word.bare[:-2] in listed("pronouns") | {"that"}
    if following.bare in ("been", "got", "gone"):
        verb = "has"
    elif (early and following.bare in listed("after_is")) or (pronoun and not is_past(following.bare)):
        verb = "is"
    else:
        return [word]
    return [Word(word.text[:-2], word.span), Word(verb, word.span)]


def _short_runs(words: Sequence[Word]) -> Iterator[Sentence]:
    start = 0
    while start < len(words):
        end = min(start + _MOST_WORDS, len(words))
        if end < len(words):
            # Cut where a statement seems to begin, so that none is cut in two.
            cuts = (at for at in range(end, start + _MOST_WORDS // 2, -1) if words[at].bare in ("i", "my", "we"))
            end = next(cuts, end)
        if any(word.bare for word in words[start:end]):
            yield Sentence(tuple(words[start:end]))
        start = end


def without_question(sentence: Sentence) -> tuple[Sentence | None, Sentence | None]:
    """What a sentence states, and the question that it ends with: "I have a cat, do you?"."""
    rest = sentence.without_openers()
    lead = len(sentence.words) - len(rest.words)
    if question := _QUESTION.search(rest.text):
        at = lead + rest.index(question.start()) + question[0].startswith(",")
    elif "?" in sentence.words[-1].text:
        commas = [at + 1 for at, word in enumerate(sentence.words) if at > lead + 1 and word.text.endswith(",")]
        at = commas[0] if commas and rest.words[0].bare in ("i", "my", "we") else 0
    else:
        at = len(sentence.words)
    stated, asked = sentence.words[:at], sentence.words[at:]
    return Sentence(stated) if at > lead else None, Sentence(asked) if asked else None
