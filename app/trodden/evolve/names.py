"""The names in a text, found by their capitals, so that documents can be linked without being parsed."""

import re
from itertools import islice
from zlib import crc32

from trodden.domain.link import Name
from trodden.domain.patterns import repeated
from trodden.retrieve.words import STOP_WORDS, fold

_WORD = re.compile(r"[^\W_]++" + repeated(r"[-_'’/.][^\W_]++") + r"|[^\w\s]|\n")
_JOINERS = frozenset(["of", "de", "del", "la", "le", "van", "von", "der", "da", "al", "the", "for", "upon"])
_OPENERS = frozenset('.!?:"“(*#-\n')
_CALENDAR = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:jan|febr)uary|march|april|may|june|july|august|"
    r"(?:septem|octo|novem|decem)ber"
)
_MOST_WORDS = 1500
_MOST_NAMES = 40
_LONGEST = 8


def find_names(text: str) -> list[Name]:
    found: dict[int, Name] = {}
    for words, opens_sentence, opens_text in _runs([word[0] for word in islice(_WORD.finditer(text), _MOST_WORDS)]):
        for place, part in enumerate(_parts(words)):
            if len(part) > 1 or (len(part[0]) > 2 and not _CALENDAR.fullmatch(part[0])):
                key = crc32(" ".join(part).encode())
                known = found.get(key, Name(key, False, False))
                sure = len(part) > 1 or not opens_sentence or place > 0 or _is_identifier(part[0])
                found[key] = Name(key, known.sure or sure, known.about or (opens_text and place == 0))
    return list(found.values())[:_MOST_NAMES]


def _runs(words: list[str]) -> list[tuple[list[str], bool, bool]]:
    """Each stretch of capitalised words, folded, and whether it opens a sentence, and the text."""
    runs: list[tuple[list[str], bool, bool]] = []
    run: list[str] = []
    start = 0
    for place, word in enumerate([*words, "."]):
        plain = fold(word).removesuffix("'s")
        named = (word[0].isupper() or _is_identifier(plain)) and plain not in STOP_WORDS
        is_initial = word == "." and bool(run) and len(run[-1]) == 1 and place < len(words)
        if named or (run and plain in _JOINERS):
            start = start if run else place
            run.append(plain)
        if run and not is_initial and (not (named or plain in _JOINERS) or word.endswith(("'s", "’s"))):
            while run[-1] in _JOINERS and len(run) > 1:
                run.pop()
            opens_text = all(not before.isalnum() or before.lower() == "the" for before in words[: min(start, 4)])
            runs.append((run[:_LONGEST], start == 0 or words[start - 1] in _OPENERS, opens_text and start < 4))
            run = []
    return runs


def _parts(words: list[str]) -> list[list[str]]:
    """ "University of Leeds" also names "Leeds"."""
    cuts = [place for place, word in enumerate(words) if word in _JOINERS]
    return [words, words[cuts[-1] + 1 :]] if cuts and cuts[-1] + 1 < len(words) else [words]


def _is_identifier(word: str) -> bool:
    return word[:1].isalpha() and (
        "_" in word or ("/" in word and "." in word) or (word[-1].isdigit() and len(word) > 3)
    )
