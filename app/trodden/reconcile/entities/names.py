"""Whether two names can belong to one person, place or thing."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_WORD = re.compile(r"[\w+#]+(?:['-]\w+)*")
_TITLES = {"doctor": "dr", "professor": "prof"} | {t: t for t in ("dr", "prof", "mr", "mrs", "ms", "miss", "mx")}
_COMPANY_FORMS = frozenset({"inc", "ltd", "llc", "plc", "gmbh", "corp", "limited"})


@dataclass(frozen=True, slots=True)
class PersonName:
    title: str | None
    given: str | None
    family: str | None

    @property
    def is_full(self) -> bool:
        return bool(self.given and self.family)


def plain(name: str) -> str:
    """The name without case, accents, punctuation, a leading "the" or a company's legal form."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("’", "'").replace(".", " "))
    words = _WORD.findall(re.sub("[\u0300-\u036f]", "", letters))
    words = [word.lstrip("#") or word for word in words[:-1] + [last.removesuffix("'s") for last in words[-1:]]]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    if len(words) > 1 and words[-1] in _COMPANY_FORMS:
        del words[-1]
    return " ".join(words) or name


def person_name(name: str) -> PersonName:
    first, *rest = plain(name).split() or [name]
    if first in _TITLES and rest:
        return PersonName(_TITLES[first], rest[0] if len(rest) > 1 else None, rest[-1])
    return PersonName(None, first, rest[-1] if rest else None)


def full_forms(given: str) -> frozenset[str]:
    """The names that this one can be short for, or else itself."""
    return _nicknames().get(given, frozenset({given}))


def agree(a: PersonName, b: PersonName) -> bool:
    """No part that both names have tells them apart."""
    return (
        (a.title == b.title or not (a.title and b.title))
        and (a.family == b.family or not (a.family and b.family))
        and (not (a.given and b.given) or bool(full_forms(a.given) & full_forms(b.given)))
    )


def overlap(a: PersonName, b: PersonName) -> bool:
    """They agree, and on something: "Tom" and "Dr Hale" merely fail to differ."""
    return agree(a, b) and bool((a.given and b.given) or (a.family and b.family))


@cache
def _nicknames() -> dict[str, frozenset[str]]:
    forms: dict[str, frozenset[str]] = {}
    for line in files(__package__).joinpath("nicknames.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            names = line.split()
            for name in names:
                forms[name] = forms.get(name, frozenset()) | {names[0]}
    return forms
