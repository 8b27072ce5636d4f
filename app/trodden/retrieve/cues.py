"""What the wording of a question says about the answer that it wants."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from trodden.domain.memory import Span
from trodden.extract.dates import find_periods
from trodden.retrieve.words import terms_of

_CUES = {
    name: re.compile(rf"\b(?:{pattern})\b")
    for name, pattern in (
        line.split(maxsplit=1) for line in Path(__file__).with_name("cue_words.txt").read_text().splitlines()
    )
}
_BEARINGS = [
    (frozenset(terms_of(topics)), terms_of(limits))
    for topics, limits in (
        line.split(":") for line in Path(__file__).with_name("bearings.txt").read_text().splitlines()
    )
]
_STRETCH = re.compile(
    r"\b(?:the (?:last|past|previous)|past) (?:(\d{1,3}|[a-z]{3,7}(?: of)?) )?(hour|day|week|month|year)s?\b(?! of)",
    re.IGNORECASE | re.ASCII,
)
_SEASON = re.compile(
    r"\b(last |this |in (?:the )?|during (?:the )?)?(spring|summer|autumn|fall|winter)(?:(?: of|,)? (20\d\d))?\b",
    re.IGNORECASE | re.ASCII,
)
_COUNTS = {"two": 2, "couple": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10, "twelve": 12}
_A_FEW = 4
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 31, "year": 366}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}


@dataclass(frozen=True, slots=True)
class Window:
    """A time that the question names, in seconds since the epoch, and the words that name it."""

    start: float
    end: float
    span: Span


def read_cues(text: str) -> frozenset[str]:
    lowered = text.lower().replace("’", "'")
    return frozenset(name for name, pattern in _CUES.items() if pattern.search(lowered))


def read_bearings(terms: set[int]) -> tuple[int, ...]:
    """Terms of what limits a request without resembling it, as an allergy limits dinner. Vectors miss these."""
    return tuple(sorted({term for topics, limits in _BEARINGS if topics & terms for term in limits} - terms))


def read_windows(text: str, now: datetime, zone: ZoneInfo, *, future: bool) -> tuple[Window, ...]:
    def midnight(day: date) -> float:
        return datetime.combine(day, time(), zone).timestamp()

    present = now.timestamp()
    windows = [
        Window(midnight(period.first), present if period.lead == "since" else midnight(period.after), period.span)
        for period in find_periods(text, now, zone, future=future)
    ]
    for found in _STRETCH.finditer(text):
        word = (found[1] or "1").lower().removesuffix(" of")
        days = (int(word) if word.isdigit() else _COUNTS.get(word, _A_FEW)) * _DAYS[found[2].lower()]
        windows.append(Window(present - days * 86400, present, Span(*found.span())))
    for found in _SEASON.finditer(text):
        if found[1] or found[3]:
            first = _season_start(found, now.astimezone(zone).date())
            windows.append(Window(midnight(first), midnight(first + timedelta(92)), Span(*found.span())))
    return tuple(windows[:4])


def _season_start(found: re.Match[str], today: date) -> date:
    """Seasons are those of the northern hemisphere."""
    month = _SEASON_STARTS[found[2].lower()]
    if found[3]:
        return date(int(found[3]), month, 1)
    begun_by = today - timedelta(92 if found[1].lower() == "last " else 0)
    return date(begun_by.year - (month > begun_by.month), month, 1)
