"""Turns a JSON file in any encoding into the strict UTF-8 that the streaming parser needs."""

import codecs
import json
import re
from typing import IO

from trodden.domain.errors import Invalid
from trodden.domain.limits import MAX_RECORD_BYTES
from trodden.domain.text import NOT_CHARSETS

_CHUNK_BYTES, _LARGEST_CHUNK_BYTES = 64 * 1024, 2 * 2**20
_ESCAPE = len(rb"\ud83d")
_HIGH_HALF = re.compile(rb"\\u[dD][89abAB][0-9a-fA-F]{2}")
_HALVES = re.compile(
    rb"\\(?:\\|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|(u[dD][89a-fA-F][0-9a-fA-F]{2}))"
)
# `surrogateescape` leaves each byte that is not UTF-8 as U+DC00 plus the byte.
_AS_WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


class RecordTooLarge(Exception):
    pass


def check_encoding(name: str) -> str:
    try:
        b"{}".decode(name, "replace")
        known = codecs.lookup(name).name not in NOT_CHARSETS
    except (LookupError, ValueError):
        known = False
    if not known:
        raise Invalid("encoding is not a known one. Give a name such as utf-8, windows-1251 or shift_jis.")
    return name


class Utf8:
    """A readable stream. It also mends half an emoji, which would stop the parser or swallow the next character."""

    def __init__(self, file: IO[bytes], encoding: str | None) -> None:
        self._file = file
        self._raw = file.read(4)
        found = json.detect_encoding(self._raw)
        errors = "surrogateescape" if not encoding and found.startswith("utf-8") else "replace"
        self._decoder = codecs.getincrementaldecoder(encoding if encoding and found == "utf-8" else found)(errors)
        self._held = b""
        self._record_began = 0
        self.bytes_read = 0
        self.guessed = False
        """Whether any byte was not UTF-8, and was read as Windows-1252."""

    def next_record(self) -> None:
        self._record_began = self.bytes_read

    def read(self, size: int = -1) -> bytes:
        """Some bytes, whatever the size; none only at the end."""
        while size:
            # The parser reads an unfinished string again with each chunk, so chunks grow with the record.
            wanted = min(max(_CHUNK_BYTES, self.bytes_read - self._record_began), _LARGEST_CHUNK_BYTES)
            raw, self._raw = self._raw + self._file.read(wanted), b""
            self.bytes_read += len(raw)
            if self.bytes_read - self._record_began > MAX_RECORD_BYTES:
                raise RecordTooLarge
            data = self._held + self._encoded(self._decoder.decode(raw, not raw))
            end = _whole_escapes(data) if raw else len(data)
            self._held = data[end:]
            if end or not raw:
                return _HALVES.sub(lambda match: rb"\ufffd" if match[1] else match[0], data[:end])
        return b""

    def _encoded(self, text: str) -> bytes:
        try:
            return text.encode()
        except UnicodeEncodeError:
            self.guessed = True
            return text.translate(_AS_WINDOWS).encode(errors="replace")


def _whole_escapes(data: bytes) -> int:
    """Where to cut so that no escape, and no pair of halves, is split."""
    last = data.rfind(b"\\", -_ESCAPE)
    if last < 0:
        return len(data)
    end = last - _escaped(data, last)
    before = end - _ESCAPE
    return before if before >= 0 and _HIGH_HALF.match(data, before) and not _escaped(data, before) else end


def _escaped(data: bytes, at: int) -> bool:
    return (at - len(data[:at].rstrip(b"\\"))) % 2 == 1
