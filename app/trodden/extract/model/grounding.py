"""Holding what a model found to the words of the turn."""

import re

from trodden.domain.claim import USER, Claim, Dropped, Mention, Turn
from trodden.domain.memory import Layer, Span
from trodden.extract.attributes import ATTRIBUTES, canonical
from trodden.extract.dates import find_periods, timing
from trodden.extract.model.pieces import Piece, speaker_of
from trodden.extract.model.reply import Found
from trodden.extract.standing import is_standing
from trodden.retrieve.words import fold, terms_of

# Letters one by one, as scripts without spaces have no words to find. Models tidy punctuation, so it is ignored.
_LETTER = re.compile(r"[^\W_]")
_CHANGES = ("became", "replaced", "added", "ended")
_LONGEST_LABEL = 200


def ground(found: Found, piece: Piece) -> Claim | Dropped:
    quoted = _locate(found.quote, piece.text)
    if quoted is None:
        return Dropped(Span(piece.start, piece.start + len(piece.text)), "the model's quote is not in the turn")
    span = Span(piece.start + quoted.start, piece.start + quoted.end)
    quote, turn = piece.text[quoted.start : quoted.end], piece.turn
    if not _supported(found, quote, piece):
        return Dropped(span, "the model's claim is not in its quote")
    owner = turn.speaker or USER
    subject = owner if found.subject and fold(found.subject) in ("i", "me", USER, "the user") else found.subject
    attribute = canonical(found.attribute[:_LONGEST_LABEL]) if found.attribute else None
    changed = found.change in _CHANGES
    times = timing(quote, turn.occurred_at, turn.zone, kind=found.kind, changed=changed, future=found.future)
    return Claim(
        text=_dated(found, piece),
        span=span,
        occurred_at=times.occurred_at,
        valid_from=times.valid_from,
        valid_until=times.valid_until,
        layer=_layer(found, attribute, turn, subject == USER and not times.valid_until),
        kind=found.kind,
        subject=subject[:_LONGEST_LABEL] if subject else None,
        attribute=attribute,
        value=found.value or None,
        negated=found.negated,
        change=found.change,
        origin=turn.origin,
        confidence=0.6 if found.hedged or turn.origin != "stated" else 0.9,
        scope=turn.scope,
        mentions=_mentions(found, owner),
    )


def _locate(quote: str, text: str) -> Span | None:
    letters = [(letter.start(), fold(letter[0])) for letter in _LETTER.finditer(text)]
    offsets = [at for at, folded in letters for _ in folded]
    haystack, needle = "".join(folded for _, folded in letters), "".join(map(fold, _LETTER.findall(quote)))
    at = haystack.find(needle) if needle else -1
    while at >= 0:
        start, end = offsets[at], offsets[at + len(needle) - 1] + 1
        if not _inside_word(text, start) and not _inside_word(text, end):
            return Span(start, end)
        at = haystack.find(needle, at + 1)
    return None


def _inside_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _supported(found: Found, quote: str, piece: Piece) -> bool:
    """A real quote proves little by itself: a model can hang any claim on "hmm"."""
    asked = piece.before[-1][1] if piece.before and re.search("[?？]", piece.before[-1][1]) else ""
    said = set(terms_of(f"{quote} {asked}"))
    return not said.isdisjoint(set(terms_of(found.text)) - set(terms_of(speaker_of(piece.turn) or "")))


def _dated(found: Found, piece: Piece) -> str:
    """The text with its dates spelled out, since "yesterday" is untrue by tomorrow."""
    text, future = found.text, found.future or found.kind == "commitment"
    for period in reversed(find_periods(text, piece.turn.occurred_at, piece.turn.zone, future=future)):
        if period.relative and found.kind != "procedure":
            text = text[: period.span.start] + period.spelled() + text[period.span.end :]
    return text


def _layer(found: Found, attribute: str | None, turn: Turn, lasting_and_own: bool) -> Layer:
    if found.kind == "procedure":
        return "procedural"
    stable = attribute is not None and attribute in ATTRIBUTES and ATTRIBUTES[attribute].identity
    stable = stable or is_standing(attribute, found.value, turn)
    return "identity" if stable and lasting_and_own and not (found.hedged or found.negated) else "semantic"


def _mentions(found: Found, owner: str) -> tuple[Mention, ...]:
    """A name that the claim does not hold would outlive the claim that did give it."""
    text = fold(found.text)
    return tuple(
        Mention(
            name=named.name or None,
            kind=named.kind,
            relation=named.relation or None,
            owner=owner if named.relation else None,
            is_subject=named.is_subject,
        )
        for named in found.mentions
        if (label := named.name or named.relation) and fold(label) in text and fold(label) != USER
    )
