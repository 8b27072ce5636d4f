"""What a reply says: JSON as it is, and HTML, PDF and plain text as text."""

import asyncio
import codecs
import re
import sys
from contextlib import suppress
from email.message import Message
from typing import Any

import msgspec

from trodden.domain.json_size import has_more_values
from trodden.domain.limits import MAX_RECORD_VALUES
from trodden.domain.text import NOT_CHARSETS
from trodden.pointers.resolver import RunFailed

_DOCUMENT_SECONDS = 15
_DOCUMENTS_AT_ONCE = 4
_UNREADABLE = {
    "PDF": "The PDF is damaged, locked with a password, or too large to read.",
    "page": "The page could not be read as HTML. Set `raw` to get it as it is.",
}
_EMPTY = {
    "PDF": "The PDF holds no text. It may be a scan.",
    "page": "The page has no readable text. It may need scripts to run, which Trodden does not do.",
}
_DECLARED = re.compile(rb"""(?:charset|encoding)\s{0,4}=\s{0,4}["']?([\w.:-]{1,40})""", re.IGNORECASE)
_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
# Browsers read these labels as wider sets, and pages rely on that.
_WIDER = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_BINARY = ("image/", "audio/", "video/", "font/")


class Reader:
    def __init__(self) -> None:
        self._processes = asyncio.Semaphore(_DOCUMENTS_AT_ONCE)

    async def read(self, body: bytes, content_type: str, *, raw: bool) -> Any:
        if body.startswith(b"%PDF-"):
            return await self._document("PDF", body)
        media_type, text = await asyncio.to_thread(_read_text, body, content_type)
        if raw:
            return text
        if media_type.endswith("json"):
            return await asyncio.to_thread(json_or_text, text)
        return await self._document("page", text.encode(errors="replace")) if "html" in media_type else text

    async def _document(self, kind: str, body: bytes) -> str:
        """In a process of its own, which can be stopped: a small PDF or page can take any amount of time and memory."""
        pipe, program = asyncio.subprocess.PIPE, (sys.executable, "-P", "-m", "trodden.pointers.documents", kind)
        async with self._processes:
            reader = await asyncio.create_subprocess_exec(
                *program, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
            )
            try:
                text, _ = await asyncio.wait_for(reader.communicate(body), _DOCUMENT_SECONDS)
            except TimeoutError:
                raise RunFailed(f"The {kind} could not be read within {_DOCUMENT_SECONDS} s.") from None
            finally:
                with suppress(ProcessLookupError):
                    reader.kill()
                await reader.wait()
        if reader.returncode or not text.strip():
            raise RunFailed((_UNREADABLE if reader.returncode else _EMPTY)[kind])
        return text.decode().strip()


def json_or_text(text: str) -> Any:
    if text.lstrip().startswith(("[", "{")) and has_more_values(text, MAX_RECORD_VALUES):
        raise RunFailed(f"The JSON holds more than {MAX_RECORD_VALUES:,} values.")
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return text


def _read_text(body: bytes, content_type: str) -> tuple[str, str]:
    """Its media type and its text."""
    header = Message()
    header["content-type"] = content_type
    sniffed = not content_type and body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))
    media_type = "text/html" if sniffed else header.get_content_type()
    declared = _DECLARED.search(body[:2048]) if "html" in media_type or "xml" in media_type else None
    text = _decode(body, [header.get_content_charset(), declared[1].decode() if declared else None])
    if "\x00" in text[:1024] or (media_type.startswith(_BINARY) and "xml" not in media_type):
        raise RunFailed("The reply is not text, HTML, JSON or PDF.")
    return media_type, text


def _decode(body: bytes, labels: list[str | None]) -> str:
    for label in filter(None, [*(charset for mark, charset in _MARKS if body.startswith(mark)), *labels]):
        with suppress(LookupError, ValueError):
            if (name := codecs.lookup(label).name) not in NOT_CHARSETS:
                return body.decode(_WIDER.get(name, name), "replace")
    try:
        return body.decode()
    except UnicodeDecodeError:
        import charset_normalizer

        return str(charset_normalizer.from_bytes(body).best() or body.decode("cp1252", "replace"))
