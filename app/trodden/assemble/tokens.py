"""Counts tokens without a tokenizer, erring high, since the caller's model is unknown."""

import math
import string

from trodden.retrieve.words import STOP_WORDS


def _classes(named: dict[str, str]) -> bytes:
    """A table for `bytes.translate` that turns each byte into the name of its class, or a full stop."""
    return bytes(ord(next((name for name, held in named.items() if chr(byte) in held), ".")) for byte in range(256))


_SHAPES = _classes({"a": string.ascii_lowercase, "A": string.ascii_uppercase, " ": " ", "p": string.punctuation})
_SOUNDS = _classes({"r": "jqxz", "c": "bcdfghklmnpvw"})
# Without those that are also words of other languages.
_ENGLISH = STOP_WORDS - {"a", "i", "in", "on", "no", "me", "so", "as", "do", "am", "an", "was", "is", "we", "her"}


def count_tokens(text: str) -> int:
    if "\n" not in text:
        return _count_line(text)
    return sum(map(_count_line, text.split("\n"))) + text.count("\n")


def _count_line(line: str) -> int:
    """Lower-case letters are charged by the run. Any other byte is a token, which no byte-level tokenizer exceeds."""
    raw = line.encode(errors="replace")
    shape, sounds, words = raw.translate(_SHAPES), raw.translate(_SOUNDS), line.split()
    count = shape.count
    spaced = count(b" a")
    free_spaces = spaced + count(b" A") + count(b" p")
    others = len(raw) - count(b"a") - free_spaces
    runs = spaced + count(b"pa") + count(b".a") + shape.startswith(b"a")
    # Tokenizers hold most English words whole, and cut those of other languages into pieces of two or three letters.
    if 10 * sum(map(_ENGLISH.__contains__, words)) > len(words):
        pieces = 0.35 * count(b"a" * 6) + 1.5 * count(b"a" * 10) + 2 * count(b"a" * 13) + 0.8 * count(b"Aaaa")
    else:
        pieces = 0.6 * count(b"aa") + 0.5 * count(b"aaaaa") + 0.5 * count(b"Aaa")
    return math.ceil(others + runs + pieces + 0.7 * sounds.count(b"r") + sounds.count(b"ccc"))
