"""Decides what agents may see of a memory, from what was revoked, corrected and consented to."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from trodden.domain.memory import Category, Span
from trodden.domain.record import Hidden, Record, SourceSpan
from trodden.domain.text import BLANK, blank, has_words
from trodden.domain.user import User

VEIL_FIELDS = ("hidden", "veiled", "withheld", "withheld_text")


def is_lost(source: SourceSpan, cuts: Iterable[Span]) -> bool:
    """Whether a source goes with the spans that are cut out of its turn.

    A claim that lies mostly inside them says what they said. A citation repeats its words, so any overlap counts.
    """
    covered, done = 0, source.start
    for cut in sorted(cuts):
        start, end = max(cut.start, done), min(cut.end, source.end)
        if start < end:
            covered, done = covered + end - start, end
    return covered > 0 if source.cited else covered * 2 > source.end - source.start


def falls(memory: Record, standing: Sequence[SourceSpan], lost: Sequence[SourceSpan], *, parent_fell: bool) -> bool:
    """Whether a memory goes with what it has lost. What has another, independent source survives."""
    if any(not source.cited for source in standing):
        return False
    return parent_fell or (bool(lost) and not memory.direct)


def restates(memory: Record) -> bool:
    """Whether it is an earlier wording of its `superseded_by`, and so goes wherever that goes."""
    return memory.superseded_by is not None and memory.status == "corrected"


def revoked_spans(claims: Iterable[tuple[SourceSpan, Record]]) -> list[Span]:
    return [source.span for source, claim in claims if claim.revoked_at and not source.cited]


def veil_turn(turn: Record, claims: Sequence[tuple[SourceSpan, Record]], user: User, *, revoked: bool) -> Record:
    """The turn with `VEIL_FIELDS` set, given the claims that rest on it."""
    if revoked:
        return replace(turn, hidden="revoked", veiled=None, withheld=(), withheld_text=None)
    own = [(source, claim) for source, claim in claims if not source.cited]
    retired = revoked_spans(own)
    if turn.status != "corrected":
        retired += [source.span for source, claim in own if claim.status == "corrected"]
    sensitive = [(Span(span.start, span.end), span.categories) for span in turn.sensitive_spans]
    sensitive += [(source.span, claim.sensitivity) for source, claim in own]
    denied = [span for span, categories in sensitive if _in_mode(categories, user, "deny")]
    remaining = blank(turn.text, retired + denied)
    asked = [
        (span, waiting)
        for span, categories in sensitive
        if (waiting := _in_mode(categories, user, "ask")) and has_words(remaining[span.start : span.end])
    ]
    veiled = blank(remaining, (span for span, _ in asked))
    hidden: Hidden | None = None
    if BLANK in veiled and not has_words(veiled):
        hidden = "withheld" if asked or denied else "emptied"
    return replace(
        turn,
        hidden=hidden,
        veiled=None if veiled == turn.text else veiled,
        withheld=tuple(sorted({category for _, waiting in asked for category in waiting})),
        withheld_text=" ".join(remaining[span.start : span.end] for span in _merged(span for span, _ in asked)) or None,
    )


def veil_claim(claim: Record, user: User, *, revoked: bool) -> Record:
    """The claim with `VEIL_FIELDS` set."""
    denied, asked = _in_mode(claim.sensitivity, user, "deny"), _in_mode(claim.sensitivity, user, "ask")
    counted = () if revoked or denied else asked
    return replace(
        claim,
        hidden="revoked" if revoked else "withheld" if denied or asked else None,
        withheld=counted,
        withheld_text=claim.text if counted else None,
    )


def _in_mode(categories: Sequence[Category], user: User, mode: str) -> tuple[Category, ...]:
    return tuple(category for category in categories if user.mode(category) == mode)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged
