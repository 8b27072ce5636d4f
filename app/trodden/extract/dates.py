"""Dates in a statement, read against the time it was said and the speaker's zone."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from trodden.domain.memory import Kind, Span

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3, "few": 3, "several": 4} | {
    word: number
    for number, word in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"), 1
    )
}
_NAMED_DAYS = {"the day before yesterday": -2, "yesterday": -1, "last night": -1, "the day after tomorrow": 2}
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|sept"
_COUNT = r"\d{1,3}|" + "|".join(map(re.escape, sorted(_COUNTS, key=len, reverse=True)))
_UNIT = "day|week|month|year"
_PHRASE = re.compile(
    rf"""\b(?:(?P<lead>until|till|til|through|since|from
        |starting(?:\ (?:on|in|from))?|as\ of|by|on|in|at|for|during)\ )?
    (?:(?:just|about|around|almost|nearly|over|earlier|later
        |(?:early|late)(?!\ (?:last\ night|to|yes|this\ [me]))|the\ (?:(?P<end>end)|rest|start|beginning)\ of)\ )?
    (?: (?P<day>the\ day\ (?:before\ yesterday|after\ tomorrow)|yesterday|last\ night|today|tonight|tomorrow
            |this\ (?:morning|afternoon|evening))(?:\ (?:morning|afternoon|evening|night))?
      | (?<!\d[.,])(?P<ago>{_COUNT})\ (?P<ago_unit>{_UNIT})s?\ (?:ago|back)
      | (?P<next>the\ next\ )?(?P<count>{_COUNT})\ (?P<count_unit>{_UNIT})s?
      | (?<!the\ )(?P<which>last|this\ past|this\ coming|this|next)\ (?P<unit>weekend|week|month|year|quarter)
      | (?P<iso>\d{{4}}-\d\d-\d\d)
      | (?:(?<!the\ )(?P<side>last|this\ past|this\ coming|this|next)\ )?
        (?: (?P<weekday>{"|".join(WEEKDAYS)})(?!,?\ (?:the\ )?\d\d?(?:st|nd|rd|th)?\ (?:of\ )?(?:{_MONTH})\b
              |,?\ (?:{_MONTH})\ \d)
          | (?:(?:the\ )?(?P<before>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?)?(?P<month>{_MONTH})
            (?:\ (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\ (?P<of_year>(?:19|20)\d\d))? )
      | (?P<year>(?:19|20)\d\d)
    )(?![\w'’-])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

Unit = Literal["day", "weekend", "week", "month", "quarter", "year"]
Bound = Literal["during", "from", "until"]
_UNITS: dict[str, Unit] = {unit: unit for unit in ("day", "weekend", "week", "month", "quarter", "year")}
_DAYS = {"day": 1, "weekend": 2, "week": 7}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True, slots=True)
class Period:
    """The calendar days that a phrase names."""

    span: Span
    lead: str
    first: date
    unit: Unit
    relative: bool
    """Its words would mean another time if read on another day, as "yesterday" would and "Friday" need not."""
    by_weekday: bool = False

    @property
    def bound(self) -> Bound:
        if self.lead in ("until", "till", "til", "through"):
            return "until"
        return "from" if self.lead.startswith(("since", "from", "starting", "as of")) else "during"

    @property
    def after(self) -> date:
        return _shift(self.first, self.unit, 1)

    def spelled(self) -> str:
        """The phrase in words that stay true: "on 28 February 2022"."""
        month = f"{MONTHS[self.first.month - 1].title()} {self.first.year}"
        day = f"{WEEKDAYS[self.first.weekday()].title() + ' ' if self.by_weekday else ''}{self.first.day} {month}"
        lead, words = {
            "day": ("on", day),
            "weekend": ("on", f"the weekend of {day}"),
            "week": ("in", f"the week of {day}"),
            "month": ("in", month),
            "quarter": ("in", f"Q{(self.first.month + 2) // 3} {self.first.year}"),
            "year": ("in", str(self.first.year)),
        }[self.unit]
        return f"{lead if self.lead in ('', 'on', 'in', 'at') else self.lead} {words}"


@dataclass(frozen=True, slots=True)
class Timing:
    occurred_at: datetime
    valid_from: datetime | None = None
    valid_until: datetime | None = None


def find_periods(text: str, said_at: datetime, zone: ZoneInfo, *, future: bool) -> list[Period]:
    """`future` says which way "on Friday" and "in March" point."""
    today = said_at.astimezone(zone).date()
    return [period for match in _PHRASE.finditer(text) if (period := _period(match, today, future))]


def without_dates(text: str) -> str:
    # Whether a phrase is a date does not depend on the day it is read.
    any_day = date(2000, 1, 1)
    return " ".join(_PHRASE.sub(lambda match: "" if _period(match, any_day, True) else match[0], text).split())


def timing(text: str, said_at: datetime, zone: ZoneInfo, *, kind: Kind, changed: bool, future: bool) -> Timing:
    """A claim's times. `changed` says that it tells of a start or an end, which a date in it then dates."""
    periods = find_periods(text, said_at, zone, future=future or kind == "commitment")

    def at(day: date, hour: int = 0) -> datetime:
        return datetime.combine(day, time(hour), zone).astimezone(UTC)

    if kind == "event":
        # Noon is on the same date in UTC as in nearly every zone.
        dated = next((period for period in periods if period.bound == "during"), None)
        return Timing(min(at(dated.first, 12), said_at) if dated else said_at)
    start = end = None
    for period in periods:
        first, after = at(period.first), at(period.after)
        if period.bound == "until":
            end = after if period.unit == "day" or period.lead == "through" or first <= said_at else first
        elif period.bound == "from" or (changed and period.lead != "for"):
            start = first
        elif after > said_at and (period.relative or kind == "commitment"):
            start, end = first if first > said_at and kind != "commitment" else start, after
    return Timing(said_at, start, end if end is None or start is None or end > start else None)


def _period(match: re.Match[str], today: date, future: bool) -> Period | None:
    lead = (match["lead"] or "").lower()
    ahead = lead != "since" and (future or lead.startswith(("til", "until", "through", "by", "starting")))
    reader = next(reader for group, reader in _READERS.items() if match[group])
    try:
        found = reader(match, today, ahead)
    except ValueError:  # 31 February, or a year off the calendar
        return None
    if found is None:
        return None
    relative = not (match["iso"] or match["year"] or match["weekday"] or match["month"]) or bool(match["side"])
    if match["end"] and found[1] != "day":
        found, lead = (_shift(*found, 1) - timedelta(1), "day"), "on" if lead == "at" else lead
    elif lead == "at" and not match[0].lower().startswith("at the"):
        return None
    lead = "until" if match["count"] and lead == "for" else lead
    return Period(Span(*match.span()), lead, *found, relative, bool(match["weekday"]))


_Found = tuple[date, Unit] | None


def _named_day(match: re.Match[str], today: date, ahead: bool) -> _Found:
    name = match["day"].lower()
    return today + timedelta(_NAMED_DAYS.get(name, int(name == "tomorrow"))), "day"


def _ago(match: re.Match[str], today: date, ahead: bool) -> _Found:
    unit = _UNITS[match["ago_unit"].lower()]
    return _shift(_floor(today, unit), unit, -_count(match["ago"])), unit


def _ahead(match: re.Match[str], today: date, ahead: bool) -> _Found:
    lead, unit = (match["lead"] or "").lower(), _UNITS[match["count_unit"].lower()]
    if lead == "in" and ahead and not match["next"]:
        return _shift(_floor(today, unit), unit, _count(match["count"])), unit
    if lead == "for" and match["next"]:
        return _shift(today, unit, _count(match["count"])), "day"
    return None


def _calendar_unit(match: re.Match[str], today: date, ahead: bool) -> _Found:
    unit, which = _UNITS[match["unit"].lower()], match["which"].lower()
    step = {"last": -1, "this past": -1, "next": 1}.get(which, 0)
    if unit == "weekend":
        return _floor(today, "week") + timedelta(5 + 7 * step), unit
    return _shift(_floor(today, unit), unit, step), unit


def _iso(match: re.Match[str], today: date, ahead: bool) -> _Found:
    day = date.fromisoformat(match["iso"])
    return (day, "day") if 1000 <= day.year <= 9000 else None


def _weekday(match: re.Match[str], today: date, ahead: bool) -> _Found:
    side, gap = (match["side"] or "").lower(), WEEKDAYS.index(match["weekday"].lower()) - today.weekday()
    if side in ("last", "this past"):
        return today - timedelta(-gap % 7 or 7), "day"
    if side == "next":
        return today + timedelta(gap % 7 or 7), "day"
    return today + timedelta(gap % 7 if ahead or side == "this coming" else -(-gap % 7)), "day"


def _month(match: re.Match[str], today: date, ahead: bool) -> _Found:
    side, day = (match["side"] or "").lower(), match["before"] or match["after"]
    if not (day or match["lead"] or match["of_year"] or (side and match["month"].lower() != "may")):
        return None  # "may" and "march" are verbs too, and "Jan" is a name
    month = next(number for number, name in enumerate(MONTHS, 1) if name.startswith(match["month"].lower()))
    there, here = (month, int(day or 0)), (today.month, today.day if day else 0)
    if match["of_year"]:
        year = int(match["of_year"])
    elif side in ("last", "this past"):
        year = today.year - (there >= here)
    elif side == "next":
        year = today.year + (there <= here)
    else:
        year = today.year + (there < here) if ahead else today.year - (there > here and side != "this")
    return date(year, month, int(day or 1)), "day" if day else "month"


def _year(match: re.Match[str], today: date, ahead: bool) -> _Found:
    dated = (match["lead"] or "").lower() in ("in", "since", "until", "till", "during")
    return (date(int(match["year"]), 1, 1), "year") if dated else None


_READERS: dict[str, Callable[[re.Match[str], date, bool], _Found]] = {
    "day": _named_day,
    "ago": _ago,
    "count": _ahead,
    "unit": _calendar_unit,
    "iso": _iso,
    "weekday": _weekday,
    "month": _month,
    "year": _year,
}


def _count(words: str) -> int:
    return int(words) if words.isdigit() else _COUNTS[words.lower()]


def _floor(day: date, unit: Unit) -> date:
    if unit in _MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    return day - timedelta(day.weekday()) if unit == "week" else day


def _shift(day: date, unit: Unit, count: int) -> date:
    if unit in _DAYS:
        return day + timedelta(_DAYS[unit] * count)
    year, month = divmod(day.year * 12 + day.month - 1 + _MONTHS_IN[unit] * count, 12)
    return date(year, month + 1, min(day.day, 28))
