"""A program: a PDF on standard input, its text on standard output."""

import io
import resource
import sys
from contextlib import suppress

import pypdf

_MOST_MEMORY = 2**30
_MOST_CPU_S = 30


def main() -> None:
    with suppress(ValueError, OSError):  # macOS refuses a limit on memory
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_CPU_S, _MOST_CPU_S))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    pages = pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read())).pages
    sys.stdout.buffer.write("\n\n".join(page.extract_text() for page in pages).encode(errors="replace"))


if __name__ == "__main__":
    main()
