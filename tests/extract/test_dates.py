from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from trodden.extract.dates import find_periods, timing

WEDNESDAY = datetime(2026, 1, 14, 10, tzinfo=UTC)
ZONE = ZoneInfo("UTC")


@pytest.mark.parametrize(
    ("text", "future", "first", "after"),
    [
        ("last night", False, "2026-01-13", "2026-01-14"),
        ("three days ago", False, "2026-01-11", "2026-01-12"),
        ("last weekend", False, "2026-01-10", "2026-01-12"),
        ("last month", False, "2025-12-01", "2026-01-01"),
        ("on Friday", False, "2026-01-09", "2026-01-10"),
        ("on Friday", True, "2026-01-16", "2026-01-17"),
        ("last Wednesday", False, "2026-01-07", "2026-01-08"),
        ("in March", False, "2025-03-01", "2025-04-01"),
        ("in March", True, "2026-03-01", "2026-04-01"),
        ("at the end of March", True, "2026-03-31", "2026-04-01"),
        ("on the 3rd of May 2024", True, "2024-05-03", "2024-05-04"),
        ("in two weeks", True, "2026-01-26", "2026-02-02"),
        ("since 2019", False, "2019-01-01", "2020-01-01"),
    ],
)
def test_a_phrase_names_its_days(text, future, first, after):
    (period,) = find_periods(text, WEDNESDAY, ZONE, future=future)
    assert (period.first, period.after) == (date.fromisoformat(first), date.fromisoformat(after))


@pytest.mark.parametrize(
    "text",
    ["port 8443", "port 2024", "300,000 years ago", "I may go", "on Fridays", "31 February", "today's news", "at Jan"],
)
def test_what_only_looks_like_a_date_is_none(text):
    assert find_periods(text, WEDNESDAY, ZONE, future=False) == []


@pytest.mark.parametrize(
    ("text", "changed", "start", "end"),
    [
        ("is away until Friday", False, None, datetime(2026, 1, 16, 23, tzinfo=UTC)),
        ("works there until March", False, None, datetime(2026, 2, 28, 23, tzinfo=UTC)),
        ("is on leave for the next two weeks", False, None, datetime(2026, 1, 28, 23, tzinfo=UTC)),
        ("starts there in March", True, datetime(2026, 2, 28, 23, tzinfo=UTC), None),
        ("swims on Friday", False, None, None),
    ],
)
def test_a_term_runs_between_local_midnights(text, changed, start, end):
    times = timing(text, WEDNESDAY, ZoneInfo("Europe/Paris"), kind="fact", changed=changed, future=True)
    assert (times.valid_from, times.valid_until) == (start, end)
