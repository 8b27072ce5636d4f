"""Python before 3.11.5 misreads a possessive group, and a later one would not show it."""

import re
from pathlib import Path

import trodden
from trodden.domain.patterns import repeated


def test_a_repeat_keeps_nothing_of_a_failed_try_and_gives_nothing_back():
    assert re.match(repeated("ab?c"), "acabca")[0] == "acabc"
    assert re.match(repeated(r"\w|\.(?=\w)"), "a.b. c")[0] == "a.b"
    assert re.match(repeated("a") + "a", "aaa") is None


def test_no_pattern_writes_a_possessive_group_of_its_own():
    app = Path(trodden.__file__).parents[1]
    found = [path.name for path in app.rglob("*.py") if re.search(r"\)(?:[*+?]|\{[\d,]+\})\+", path.read_text())]
    assert found == ["patterns.py"]
