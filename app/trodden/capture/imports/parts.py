"""The JSON files inside an upload: the upload itself, or some members of a zip."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from trodden.domain.errors import Invalid, TooLarge
from trodden.domain.limits import MAX_IMPORT_BYTES

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_CONVERSATIONS = re.compile(r"conversations[-_ (]{0,2}\d{0,9}\)?\.json", re.IGNORECASE)
# Real exports shrink about ten times. Below this size, any ratio is let through.
_MOST_GROWTH, _HARMLESS_BYTES = 250, 64 * 2**20


@dataclass(frozen=True, slots=True)
class Part:
    name: str | None
    """None for an upload that is no zip."""
    size: int
    open: Callable[[], IO[bytes]]
    """From its beginning. What it gives is not to be closed."""


def parts_of(file: IO[bytes]) -> list[Part]:
    size = file.seek(0, io.SEEK_END)
    if _rewound(file).read(2) != b"PK":
        return [Part(None, size, partial(_rewound, file))]
    try:
        archive = zipfile.ZipFile(file)
    except (*ZIP_ERRORS, ValueError, OSError):
        raise Invalid("The zip is damaged or cut short. Download the export again.") from None
    members = _chosen(archive)
    # `zipfile` never gives more than a member declares, so the declared sizes can be believed.
    limit = min(MAX_IMPORT_BYTES, max(_HARMLESS_BYTES, size * _MOST_GROWTH))
    if sum(member.file_size for member in members) > limit:
        raise TooLarge(f"The zip expands to more than {limit:,} bytes. Unpack it, and import its files one by one.")
    # The other methods are unpacked with no bound on memory.
    if any(one.flag_bits & 1 or one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in members):
        raise Invalid("The zip has a password, or is not compressed by deflate. Unpack it, and import the JSON.")
    return [Part(_name(one)[:80], one.file_size, partial(archive.open, one)) for one in members]


def _chosen(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    files = [one for one in archive.infolist() if re.fullmatch(r"[^.].*\.(jsonl?|ndjson)", _name(one), re.IGNORECASE)]
    if not files:
        raise Invalid("The zip holds no JSON file. If it holds another zip, import that one.")
    members = [one for one in files if _CONVERSATIONS.fullmatch(_name(one))] or files
    return sorted(members, key=lambda one: (len(one.filename), one.filename))


def _name(member: zipfile.ZipInfo) -> str:
    return PurePosixPath(member.filename.replace("\\", "/")).name


def _rewound(file: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    return file
