"""Cuts a document into chunks that are each about one thing."""

import re

CHUNK_CHARS = 1_200
_SHORTEST = CHUNK_CHARS // 4
# The best place to cut comes first: a heading, a paragraph, a sentence, a line, a word.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n(?=#{1,6} )", r"\n[ \t\r]{0,8}\n", r"[.!?][\"'”’)]?\s|[。！？]", r"\n", r"\s|[，、；]")
]


def chunk(text: str) -> list[str]:
    """Nothing is lost or repeated but the white space at each cut."""
    chunks, start = [], 0
    while len(text) - start > CHUNK_CHARS:
        end = _cut(text, start + _SHORTEST, start + CHUNK_CHARS)
        chunks.append(text[start:end].strip())
        start = end
    return [piece for piece in [*chunks, text[start:].strip()] if piece]


def _cut(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
