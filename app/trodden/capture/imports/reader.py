"""Reads a whole upload, a batch at a time, whichever of the formats each record is in."""

from collections.abc import Iterator
from typing import IO, Any

from trodden.capture.fields import text_at
from trodden.capture.imports.chats import DIALECTS, read_chat
from trodden.capture.imports.decoding import check_encoding
from trodden.capture.imports.mem0 import read_note
from trodden.capture.imports.parts import parts_of
from trodden.capture.imports.records import Records
from trodden.domain.errors import Invalid
from trodden.domain.imports import Chat, Entry, ImportFormat, ImportOptions, ImportProblem
from trodden.domain.user import User

_BATCH_ENTRIES, _BATCH_MESSAGES, _BATCH_CHARS, _BATCH_BYTES = 25, 200, 200_000, 16 * 2**20
_UNKNOWN = "It has no `mapping` (ChatGPT), `chat_messages` (Claude) or `memory` (Mem0)."


class ExportReader:
    def __init__(self, file: IO[bytes], options: ImportOptions, user: User) -> None:
        self._encoding = options.encoding and check_encoding(options.encoding)
        self._parts, self._user, self._mem0_user = parts_of(file), user, options.mem0_user
        self._bytes_read = 0
        self.format: ImportFormat | None = None
        """Of the first record that had one."""
        self.guessed_encoding = False

    @property
    def progress(self) -> float:
        return self._bytes_read / max(1, sum(part.size for part in self._parts))

    def trodden_export(self) -> IO[bytes] | None:
        """The file, if it is Trodden's own export, which has a reader of its own."""
        part = self._parts[0]
        return part.open() if len(self._parts) == 1 and Records(part, self._encoding).is_trodden_export() else None

    def batches(self) -> Iterator[list[Entry]]:
        """Each is small enough for one transaction. One is empty when much was read and none of it is kept."""
        if not self._mem0_user:
            self._mem0_user = self._only_mem0_user()
        batch: list[Entry] = []
        messages = chars = began = 0
        for entry in self._entries():
            if entry is not None:
                batch.append(entry)
            if isinstance(entry, Chat):
                messages += len(entry.messages)
                chars += sum(len(message.text) for message in entry.messages)
            full = len(batch) >= _BATCH_ENTRIES or messages >= _BATCH_MESSAGES or chars >= _BATCH_CHARS
            if full or self._bytes_read - began >= _BATCH_BYTES:
                yield batch
                batch, messages, chars, began = [], 0, 0, self._bytes_read
        yield batch

    def _entries(self) -> Iterator[Entry | None]:
        """With None after each record."""
        before = 0
        for part in self._parts:
            records = Records(part, self._encoding)
            for position, record in records:
                if records.stream:
                    self._bytes_read = before + records.stream.bytes_read
                    self.guessed_encoding |= records.stream.guessed
                try:
                    yield from self._read(record, position)
                except Invalid as error:
                    yield ImportProblem(position, error.detail)
                yield None
            before += part.size

    def _read(self, record: Any, position: str) -> Iterator[Entry]:
        if isinstance(record, ImportProblem):
            yield record
        elif _is_note(record):
            self.format = self.format or "mem0"
            if self._mem0_user not in ("*", None) and text_at(record, "user_id") not in ("", self._mem0_user):
                raise Invalid("It is another Mem0 user's. Import the file again as them, with their `mem0_user`.")
            yield read_note(record, self._user.zone)
        elif isinstance(record, dict) and (field := next((name for name in DIALECTS if name in record), None)):
            self.format = self.format or DIALECTS[field].format
            yield from read_chat(record, DIALECTS[field], position, self._user.zone)
        else:
            raise Invalid(_UNKNOWN)

    def _only_mem0_user(self) -> str | None:
        """Two people's memories would contradict each other, so a dump is first read to see whose they are."""
        first, several = None, False
        for _, record in (pair for part in self._parts for pair in Records(part, self._encoding)):
            if isinstance(record, dict) and not DIALECTS.keys().isdisjoint(record):
                break
            if _is_note(record) and (owner := text_at(record, "user_id")):
                if owner == self._user.handle:
                    return owner
                first = first or owner
                several |= owner != first
        if several:
            raise Invalid(
                "The dump holds several Mem0 users' memories. Name one with `mem0_user` (--mem0-user on the "
                "command line), or give `*` if they are all one person. Nothing was imported."
            )
        return first


def _is_note(record: Any) -> bool:
    return isinstance(record, dict) and "memory" in record and DIALECTS.keys().isdisjoint(record)
