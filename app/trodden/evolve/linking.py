"""Finds the links of a memory that has just become searchable. Each memory makes a bounded number."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from trodden.domain import link as relations
from trodden.domain.entry import Vector
from trodden.domain.link import Holder, Link, Name
from trodden.domain.record import Record, SourceSpan

HOLDERS_READ = 24
"""How many holders of a name are looked at. A name with more is too common to connect two that only mention it."""
_MOST_BY_NAME = {"document": 24, "turn": 4}
_MOST_BY_CLAIMS_NAME = 6
_MOST_BY_RECORD = 8
_REMINDS_AT = 0.6
_MOST_REMINDERS = 2
_BECAUSE = re.compile(r"\b(?:because|since|as|due to|cos|cause)\W*$", re.IGNORECASE)
_THEREFORE = re.compile(r"\b(?:so|therefore|hence|that['’]s why|which is why|as a result)\W*$", re.IGNORECASE)
_LEAD_IN = 20


def nearest_holders(holders: Sequence[Holder], before_seq: int) -> list[Holder]:
    """The newest earlier ones that are about the name, and the newest that mention it."""
    earlier = sorted((holder for holder in holders if holder.seq < before_seq), key=lambda holder: -holder.seq)
    return [holder for about in (True, False) for holder in [h for h in earlier if h.about == about][:HOLDERS_READ]]


def by_name(memory_id: str, kind: str, names: Sequence[Name], holders: Mapping[int, Sequence[Holder]]) -> list[Link]:
    """`holders` are other memories, newest first. A rare name says more, and so does one that a text is about."""
    doubts: dict[str, float] = {}
    best: dict[str, tuple[float, int]] = {}
    for name in names:
        others = holders.get(name.key, ())
        for other in others:
            titles = name.about + other.about
            if (name.sure or other.sure) and (titles or len(others) < HOLDERS_READ):
                rivals = sum(rival.about for rival in others) if other.about else len(others)
                weight = 0.8 / rivals**0.25 if titles else 0.6 / rivals**0.5
                doubts[other.memory_id] = doubts.get(other.memory_id, 1.0) * (1 - weight)
                best[other.memory_id] = max(best.get(other.memory_id, (0.0, 0)), (weight, name.key))
    chosen = sorted(doubts, key=doubts.__getitem__)[: _MOST_BY_NAME.get(kind, _MOST_BY_CLAIMS_NAME)]
    return [
        Link(memory_id, other, relations.SAME_ENTITY, round(1 - doubts[other], 2), "both name it", best[other][1])
        for other in chosen
    ]


def by_record(record: Record, previous_turn: str | None, replaced: Sequence[Record]) -> Iterator[Link]:
    """What the store already knows of it."""
    if previous_turn:
        yield Link(record.id, previous_turn, relations.FOLLOWS, 1.0, "it came next in the conversation")
    for parent in record.derived_from[:_MOST_BY_RECORD]:
        yield Link(record.id, parent, relations.DERIVED_FROM, record.confidence, "it names that as its evidence")
    for rival in record.conflicts_with[:_MOST_BY_RECORD]:
        yield Link(record.id, rival, relations.CONTRADICTS, 0.6, "they give one attribute different values")
    for earlier in replaced[:_MOST_BY_RECORD]:
        if earlier.status == "compressed":
            yield Link(earlier.id, record.id, relations.SUPPORTS, 0.9, "it says the same, in less detail")
        else:
            yield Link(record.id, earlier.id, relations.CONTRADICTS, 0.9, "it replaced that")


def within_turn(text: str, claims: Sequence[SourceSpan]) -> Iterator[Link]:
    """Between each claim of a turn and the next."""
    for first, second in pairwise(sorted(claims, key=lambda claim: claim.start)):
        if first.memory_id == second.memory_id:
            continue
        lead_in = text[max(first.end, second.start - _LEAD_IN) : second.start]
        if _BECAUSE.search(lead_in):
            yield Link(second.memory_id, first.memory_id, relations.CAUSES, 0.8, "it was given as the reason")
        elif _THEREFORE.search(lead_in):
            yield Link(first.memory_id, second.memory_id, relations.CAUSES, 0.7, "that was given as its result")
        else:
            yield Link(second.memory_id, first.memory_id, relations.SAME_MOMENT, 1.0, "they were said in one turn")


def reminders(memory_id: str, vector: Vector, earlier_ids: Sequence[str], earlier: Vector) -> list[Link]:
    cosines = earlier @ vector
    return [
        Link(
            memory_id,
            earlier_ids[place],
            relations.REMINDS_OF,
            round(float(cosines[place]), 2),
            "they are close in meaning",
        )
        for place in np.argsort(-cosines, kind="stable")[:_MOST_REMINDERS]
        if cosines[place] >= _REMINDS_AT
    ]
