"""What a reply says: JSON as it is, and HTML, PDF and plain text as text."""

import asyncio
import codecs
import logging
import re
import sys
import warnings
from contextlib import suppress
from email.message import Message
from typing import Any

import msgspec

from trodden.domain.json_size import has_more_values
from trodden.domain.limits import MAX_RECORD_VALUES
from trodden.domain.text import NOT_CHARSETS
from trodden.pointers.resolver import RunFailed

_PDF_SECONDS = 15
_PDFS_AT_ONCE = 2
_DECLARED = re.compile(rb"""(?:charset|encoding)\s{0,4}=\s{0,4}["']?([\w.:-]{1,40})""", re.IGNORECASE)
_MARKS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
# Browsers read these labels as wider sets, and pages rely on that.
_WIDER = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_BINARY = ("image/", "audio/", "video/", "font/")


class Reader:
    def __init__(self) -> None:
        self._pdfs = asyncio.Semaphore(_PDFS_AT_ONCE)

    async def read(self, body: bytes, content_type: str, *, raw: bool) -> Any:
        if body.startswith(b"%PDF-"):
            async with self._pdfs:
                return await _read_pdf(body)
        return await asyncio.to_thread(_read_text, body, content_type, raw)


def json_or_text(text: str) -> Any:
    if text.lstrip().startswith(("[", "{")) and has_more_values(text, MAX_RECORD_VALUES):
        raise RunFailed(f"The JSON holds more than {MAX_RECORD_VALUES:,} values.")
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return text


def _read_text(body: bytes, content_type: str, raw: bool) -> Any:
    header = Message()
    header["content-type"] = content_type
    media_type = header.get_content_type()
    sniffed = not content_type and body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))
    is_html = "html" in media_type or sniffed
    declared = _DECLARED.search(body[:2048]) if is_html or "xml" in media_type else None
    text = _decode(body, [header.get_content_charset(), declared[1].decode() if declared else None])
    if "\x00" in text[:1024] or (media_type.startswith(_BINARY) and "xml" not in media_type):
        raise RunFailed("The reply is not text, HTML, JSON or PDF.")
    if raw:
        return text
    return json_or_text(text) if media_type.endswith("json") else _read_html(text) if is_html else text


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


def _read_html(html: str) -> str:
    warnings.filterwarnings("ignore", "SOCKS support")  # for its own downloader, which is not used
    import trafilatura

    logging.getLogger("trafilatura").setLevel(logging.CRITICAL + 1)  # its messages quote the page
    # It takes only whole documents, and servers send fragments too.
    tree = trafilatura.load_html(html if "<html" in html[:4096].lower() else f"<html><body>{html}</body></html>")
    if tree is None:
        raise RunFailed("The page could not be read as HTML. Set `raw` to get it as it is.")
    title = " ".join((tree.findtext(".//title") or "").split())
    text = trafilatura.extract(tree, favor_recall=True, include_comments=False) or trafilatura.html2txt(tree)
    if not (text or title):
        raise RunFailed("The page has no readable text. It may need scripts to run, which Trodden does not do.")
    return text if text.startswith(title) else f"{title}\n{text}".strip()


async def _read_pdf(body: bytes) -> str:
    """In a process of its own, which can be stopped: a small PDF can take any amount of time and memory."""
    pipe = asyncio.subprocess.PIPE
    reader = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", "trodden.pointers.pdf", stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
    )
    try:
        text, _ = await asyncio.wait_for(reader.communicate(body), _PDF_SECONDS)
    except TimeoutError:
        raise RunFailed(f"The PDF could not be read within {_PDF_SECONDS} s.") from None
    finally:
        with suppress(ProcessLookupError):
            reader.kill()
        await reader.wait()
    if reader.returncode:
        raise RunFailed("The PDF is damaged, locked with a password, or too large to read.")
    if not text.strip():
        raise RunFailed("The PDF holds no text. It may be a scan.")
    return text.decode().strip()
