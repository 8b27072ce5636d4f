"""A clause with a list of objects, as one clause for each."""

from dataclasses import replace
from itertools import pairwise

from spacy.tokens import Token

from trodden.extract.local.clauses import Clause, trimmed
from trodden.extract.words import is_gerund, listed

_FARTHEST_OBJECT = 6


def split_objects(clause: Clause) -> list[Clause]:
    """In "I like figs and plums", the first clause owns the words up to "figs", and the second "plums"."""
    words, items = clause.predicate, _items(clause)
    if len(items) < 2:
        return [clause]
    doc, first = items[0].doc, items[0]
    starts = [first.left_edge.i + (first.left_edge.tag_ == "TO"), *(item.left_edge.i for item in items[1:])]
    joined = all(doc[start - 1].lower_ in ("and", "or", ",") for start in starts[1:])
    if not joined or starts != sorted(set(starts)) or starts[0] <= clause.verb.i:
        return [clause]
    verbs = tuple(word for word in words if word.i < starts[0] and word.lower_ not in ("both", "either"))
    runs = [trimmed(tuple(doc[start:end])) for start, end in pairwise([*starts, words[-1].i + 1])]
    # "On Sundays" in "tennis and golf on Sundays" is said of both.
    tail = tuple(word for word in runs[-1] if word.i > items[-1].right_edge.i)
    opening = tuple(word for word in clause.own if word.i < starts[0])
    return [
        replace(clause, predicate=(*verbs, *run, *(() if run is runs[-1] else tail)), own=run if at else opening + run)
        for at, run in enumerate(runs)
        if run
    ]


def _is_object(word: Token, verb: Token) -> bool:
    if word.dep_ == "pobj":
        return word.head.i == verb.i + 1 or word.head.head.dep_ == "acomp"
    return word.dep_ in ("dobj", "attr", "xcomp")


def _items(clause: Clause) -> list[Token]:
    verb, last = clause.verb, clause.predicate[-1]
    first = next((word for word in clause.predicate if word.i > verb.i and _is_object(word, verb)), None)
    if first is None or first.i > verb.i + _FARTHEST_OBJECT:
        return []
    items = [first, *sorted((word for word in first.conjuncts if first.i < word.i <= last.i), key=lambda word: word.i)]
    paired = any(first.doc[one.i : two.i + 1].text.lower() in listed("pairs") for one, two in pairwise(items))
    # "To swim and chess" would not stand in the same frame.
    alike = len({item.pos_ == "VERB" and not is_gerund(item.text) for item in items}) == 1
    # In "my bees and hens" the second has no "my" of its own to stand with.
    marked = [any(word.lower_ in ("the", "my", "our", "his", "her", "their") for word in item.lefts) for item in items]
    bare = any(not any(word.dep_ in ("det", "poss") for word in item.lefts) for item in items[1:])
    # The parser takes the start of a clause for an item: "a marathon and love to run", "college and art is my major".
    after = first.doc[items[-1].i + 1 : items[-1].i + 2].text.lower()
    clausal = after in ("is", "are") or (after == "to" and items[-1].lower_ in listed("confessions"))
    return items if alike and not (paired or clausal) and not (marked[0] and bare) else []
