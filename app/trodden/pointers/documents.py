"""A program: a PDF or a web page on standard input, its text on standard output. Its argument says which."""

import io
import re
import resource
import sys
from contextlib import suppress

_MOST_MEMORY = 2**30
_MOST_CPU_S = 30
# The extractor takes quadratic time over a run of spaces or of combining marks, which are neither words nor ASCII.
_LONG_RUN = re.compile(r"(\s{100})\s+|([^\w\x00-\x7f]{100})[^\w\x00-\x7f]+")


def pdf_text(body: bytes) -> str:
    import pypdf

    return "\n\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(body)).pages)


def page_text(body: bytes) -> str:
    """`body` is UTF-8."""
    import trafilatura

    html = _LONG_RUN.sub(r"\1\2", body.decode())
    # It takes only whole documents, and servers send fragments too.
    tree = trafilatura.load_html(html if "<html" in html[:4096].lower() else f"<html><body>{html}</body></html>")
    if tree is None:
        return ""
    title = " ".join((tree.findtext(".//title") or "").split())
    text = trafilatura.extract(tree, favor_recall=True, include_comments=False) or trafilatura.html2txt(tree)
    return text if text.startswith(title) else f"{title}\n{text}"


def main() -> None:
    with suppress(ValueError, OSError):  # macOS refuses a limit on memory
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_CPU_S, _MOST_CPU_S))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    read = pdf_text if sys.argv[1] == "PDF" else page_text
    sys.stdout.buffer.write(read(sys.stdin.buffer.read()).encode(errors="replace"))


if __name__ == "__main__":
    main()
