"""Claims that cannot both hold, though their attributes differ: a vegan eats no steak."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from trodden.extract.words import stems
from trodden.reconcile.readings import Reading


@dataclass(frozen=True, slots=True)
class _Side:
    denies: bool
    attribute: str
    groups: tuple[frozenset[str], ...]


def _side(text: str) -> _Side:
    name, _, words = text.partition(":")
    groups = tuple(frozenset(stems(group)) for group in words.split("+") if group)
    return _Side(name.startswith("not "), name.removeprefix("not "), groups)


_ROWS = tomllib.loads(files("trodden.reconcile").joinpath("exclusions.toml").read_text(encoding="utf-8"))["pairs"]
_SIDES = {(row, at): _side(text) for row, pair in enumerate(_ROWS) for at, text in enumerate(pair)}


def sides(reading: Reading) -> set[tuple[int, int]]:
    """Each row that the claim fits, and on which side."""
    return {
        place
        for place, side in _SIDES.items()
        if (side.attribute, side.denies) == (reading.attribute, reading.denies)
        and all(not group.isdisjoint(stems(reading.claim.text)) for group in side.groups)
    }


def exclude_each_other(one: Reading, other: Reading) -> bool:
    return not sides(one).isdisjoint((row, 1 - at) for row, at in sides(other))
