"""What sort of thing a value is."""

import re

from trodden.extract.attributes import ATTRIBUTES, KINDS, canonical, find_kinds
from trodden.extract.words import FUNCTION_WORDS, find_words, is_gerund, is_past, listed, stemmed, stems

PLACES = ("city", "district", "region", "country")
_LEADING = re.compile(r"^(?:(?:at|from|by|with|of|in|on|the|my|our|their|his|her|(?:the )?user's) )+", re.I)
_OBJECT_END = re.compile(r",| (?:and|but|because|so|as|with|for|after|since|when|where|to|in|on|at|named|called) ")
_BY_NOUN = {noun: name for name, attribute in ATTRIBUTES.items() for noun in stems(attribute.nouns)}


def bare(value: str) -> str:
    return _LEADING.sub("", value)


def main_part(value: str) -> str:
    """ "A flat" of "a flat in York"."""
    return _OBJECT_END.split(value, maxsplit=1)[0]


def head(value: str) -> str:
    return next(reversed(stems(main_part(value))), "")


def is_name(value: str) -> bool:
    """Whether a value could be a name, in any case."""
    words = [word[0] for word in find_words(main_part(value))]
    if words[:1] == ["the"] and words[1:]:
        return words[1][0].isupper() or kind_of(words[1]) in PLACES
    if not words or words[0].lower() in FUNCTION_WORDS or words[0].isdigit():
        return False
    common = words[0] in listed("unnamed") or is_past(words[0]) or words[0].endswith("ly") or is_gerund(words[0])
    return words[0][0].isupper() or kind_of(words[0]) in PLACES or (len(words) <= 3 and not common)


def is_someone(value: str) -> bool:
    """Whether a value plainly names a person: "Sarah", "Dr Hale", "their uncle"."""
    first = value.partition(" ")[0].lower().rstrip(".,")
    named = first in listed("given_names", "titles") and "'s" not in value and len(main_part(value).split()) <= 2
    return named or (not value[:1].isupper() and head(value) in stemmed("female", "male"))


def kind_of(value: str) -> str | None:
    """The kind of a value's head, or failing that of its first known word."""
    words = stems(main_part(value))
    found = list(find_kinds(words))
    return next((kind for kind, _, end in found if end == len(words)), found[0][0] if found else None)


def attribute_of(value: str) -> str | None:
    """The attribute that a value belongs under: "the search team" is a team, and "helix" is something used."""
    kind = kind_of(value)
    return _BY_NOUN.get(head(value)) or (KINDS[kind].attribute if kind else None)


def noun_attribute(noun: str) -> str:
    return canonical(re.sub(r"(?i)\b(?:the|new|current) ", "", noun))
