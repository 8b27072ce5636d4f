"""Cleaning text on the way in, and blanking parts of it without moving the rest."""

import re
from collections.abc import Iterable

from trodden.domain.memory import Span

BLANK = "\ufdd0"
"""Stands for one erased or hidden character, so spans keep their offsets. Unicode reserves it for internal use."""
GAP = "[…]"
NOT_CHARSETS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")
"""Python has codecs of these names, but no file is saved in them, and some take quadratic time."""

_UNSTORABLE = re.compile(f"[\x00{BLANK}]")
_HALF_PAIR = re.compile("[\ud800-\udfff]")
_BLANKS = re.compile(f"{BLANK}+(?:[ ,;.]{{1,3}}{BLANK}+)*")


def clean(text: str) -> str:
    """Remove what Postgres or UTF-8 cannot hold."""
    return _HALF_PAIR.sub("\ufffd", _UNSTORABLE.sub("", text))


def blank(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for span in sorted(spans):
        start, end = max(span.start, done), min(span.end, len(text))
        if start < end:
            pieces += [text[done:start], BLANK * (end - start)]
            done = end
    return "".join(pieces) + text[done:]


def readable(text: str) -> str:
    """Each blanked stretch as one mark."""
    return _BLANKS.sub(GAP, text) if BLANK in text else text


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)
