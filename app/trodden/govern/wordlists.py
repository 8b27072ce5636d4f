"""The word lists in `words/`: `[section]` headings, then entries split by commas or lines."""

from functools import cache
from importlib.resources import files


@cache
def sections(name: str) -> dict[str, tuple[str, ...]]:
    found: dict[str, list[str]] = {}
    entries: list[str] = []
    for line in (files("trodden.govern") / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            entries = found.setdefault(line.strip("[]"), [])
        elif not line.startswith("#"):
            entries.extend(entry.strip() for entry in line.split(",") if entry.strip())
    return {section: tuple(entries) for section, entries in found.items()}
