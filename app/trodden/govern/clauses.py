"""Text as sentences, clauses and words, cheaply enough to run on every write."""

import re
import unicodedata
from collections.abc import Iterator

from trodden.domain.memory import Span
from trodden.domain.patterns import repeated
from trodden.govern.phrases import Keys
from trodden.govern.wordlists import sections

_INSIDE = repeated(
    r"[^.!?\n。！？]++|(?<=\b[DMS][rst])\.|(?<=\bMrs)\."
    r"|(?<=\b[nN]o)\.(?= [A-Z]{0,4}\d)|(?<=\b[vV]s)\.|[.!?](?=[^\s.!?\"”’)])"
)
_SENTENCE = re.compile(rf"[^\s.!?。！？]{_INSIDE}[.!?。！？]*+[\"”’)]?")
_SUBJECT = r"(?:i|we|he|she|they|my|our|his|her|you|the)\b"
_BREAK = re.compile(
    rf"; |[；，]|, (?:and|but|so) (?={_SUBJECT})"
    r"|, (?=(?:can|could|please|anyway|also)\b)| (?:and|but) (?=(?:i|we|my)\b)",
    re.IGNORECASE,
)
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_CODE = r"\b(?=[A-Z-]{0,6}\d)(?=[\d-]{0,12}[A-Z])(?=(?:[A-Z-]{0,6}\d){4})[A-Z\d-]{6,24}\b"
_WORD = re.compile(rf"{_CODE}|[$£€¥₹]|\d+(?:[.,/-]\d+)*|[{_CJK}]|[^\W\d_{_CJK}]+|['’](?:s|m|re|ve|d|ll|t)\b|[,:%]")
_SUFFIXES = sections("grammar")["medical suffixes"]
_NOT_NAMES = frozenset(sections("grammar")["not names"])
_SHAPES = (
    ("<ssn>", re.compile(r"(?!000|666)\d{3}-\d\d-\d{4}")),
    ("<large>", re.compile(r"(?!(?:19|20)\d\d$)\d[\d.,]{3,}")),
    ("<code>", re.compile(r"(?!(?:19|20)\d\d(?:$|-\d\d-))[\d.-]{4,}")),
    ("<ratio>", re.compile(r"\d{2,3}/\d{2,3}")),
)


def sentences(text: str) -> Iterator[list[Span]]:
    """Each sentence, as its clauses."""
    for sentence in _SENTENCE.finditer(text):
        start, clauses = sentence.start(), []
        for gap in _BREAK.finditer(text, *sentence.span()):
            clauses.append(Span(start, gap.start()))
            start = gap.end()
        yield [*clauses, Span(start, sentence.start() + len(sentence[0].rstrip()))]


def words(clause: str) -> list[Keys]:
    return [
        ("<start>",) if clause.endswith("?") else ("<start>", "<tells>"),
        *map(_keys, _WORD.findall(clause)),
        ("<end>",),
    ]


def normalise(word: str) -> str:
    """Lower case, without accents or a plural's s."""
    word = word.lower()
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFD", word.replace("’", "'")) if not "\u0300" <= c <= "\u036f")
        word = unicodedata.normalize("NFC", word)
    return word[:-1] if len(word) > 4 and word[-1] == "s" and word[-2] not in "sui" else word


def _keys(word: str) -> Keys:
    if word[0].isdigit() and not word.isupper():
        return (word, "<number>", *(shape for shape, pattern in _SHAPES if pattern.fullmatch(word)))
    if not word.isalpha() and any(map(str.isdigit, word)):
        return ("<code>",)
    if word in ",:":
        return ("<pause>",)
    plain = normalise(word)
    keys: Keys = (plain,)
    if word.isupper():
        keys += (f"<{word.lower()}>",)
    elif word[0].isupper() and plain not in _NOT_NAMES:
        keys += ("<name>",)
    if len(word) > 4 and word.endswith(("ed", "ing")):
        keys += ("<past>",) if word[-1] == "d" else ("<ing>",)
    return (*keys, "<medical>") if len(plain) > 6 and plain.endswith(_SUFFIXES) else keys
