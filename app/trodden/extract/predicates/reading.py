"""The assertion in a predicate."""

import re
from dataclasses import replace

from trodden.domain.claim import Change
from trodden.extract.dates import without_dates
from trodden.extract.predicates.assertion import Assertion, Subject
from trodden.extract.predicates.changes import demise, shift
from trodden.extract.predicates.copulas import copula, holder
from trodden.extract.predicates.phrases import by_phrase
from trodden.extract.predicates.verbs import Predicate, read_verbs

_RATHER = re.compile(r"(?P<new>.+?\w)(?:,? (?:instead of|rather than)|(?:,| and) not) (?P<old>.+)", re.I)


def read(subject: Subject, text: str, *, names_value: bool = False, news: Change = "none") -> Assertion | None:
    """`names_value` says that a name or a noun follows "is", and `news` is what other words said of change."""
    predicate = read_verbs(text)
    if not predicate.words:
        return None
    if predicate.change == "none":
        predicate = replace(predicate, change=news)
    if not predicate.negated and (rather := _RATHER.match(predicate.text)):
        kept = _read(subject, replace(predicate, text=rather["new"]), names_value)
        if not kept.is_event and kept.attribute != "likes":
            return replace(kept, change="replaced", value=f"{kept.value} instead of {rather['old']}")
    return _read(subject, predicate, names_value)


def _read(subject: Subject, predicate: Predicate, names_value: bool) -> Assertion:
    base = Assertion(
        subject=subject.name,
        attribute="does",
        value=predicate.text,
        negated=predicate.negated,
        change=predicate.change,
        tense=predicate.tense,
    )
    return (
        demise(subject, predicate, base)
        or holder(subject, predicate, base)
        or shift(subject, predicate, base)
        or by_phrase(subject, predicate, base)
        or copula(subject, predicate, base, names_value)
        or _activity(predicate, base)
    )


def _activity(predicate: Predicate, base: Assertion) -> Assertion:
    if predicate.change == "ended" or predicate.begun:
        # Taking something up adds to what one does.
        change = "added" if predicate.change == "none" else predicate.change
        return replace(base, value=without_dates(base.value), change=change)
    return replace(base, is_event=predicate.tense == "past" and predicate.change != "past")
