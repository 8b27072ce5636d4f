"""The claims of one statement: its event, the state that follows from it, and their times."""

import re
from collections.abc import Iterator
from dataclasses import replace

from trodden.domain.claim import USER, Claim, Mention, Turn
from trodden.domain.memory import Kind, Span
from trodden.extract.attributes import ATTRIBUTES
from trodden.extract.dates import find_periods, timing
from trodden.extract.local.statements import Statement
from trodden.extract.local.wording import sentence, shown, third_person
from trodden.extract.predicates.assertion import Assertion
from trodden.extract.predicates.verbs import read_verbs
from trodden.extract.standing import is_standing
from trodden.extract.words import RELATIONS, is_gerund, is_past, stems

_SURE, _HEDGED = 0.9, 0.6
_MENTIONED: dict[str, Mention] = {
    "residence": Mention(name=None, kind="place"),
    "hometown": Mention(name=None, kind="place"),
    "employer": Mention(name=None, kind="organisation"),
}


def make_claims(statement: Statement, assertion: Assertion, span: Span, turn: Turn, *, hedged: bool) -> Iterator[Claim]:
    said, future = statement.predicate, assertion.tense != "past"
    verb = read_verbs(said).words[0]
    changes = bool(assertion.says) or (
        assertion.change in ("ended", "became", "replaced") and assertion.attribute != "is"
    )
    kind = _kind(assertion, said, verb, turn, changes)
    times = timing(said, turn.occurred_at, turn.zone, kind=kind, changed=changes, future=future)
    if assertion.attribute in ("is", "birthday") or not (statement.subject.is_person or changes or kind == "event"):
        # Here a date is the value, not the term: "the launch is next week".
        begins = assertion.attribute != "birthday" and re.search(r"\b(?:starting|as of|since)\b", said)
        times = replace(times, valid_from=times.valid_from if begins else None, valid_until=None)
    own = assertion.subject == (turn.speaker or USER)
    stable = kind == "fact" and assertion.attribute in ATTRIBUTES and ATTRIBUTES[assertion.attribute].identity
    standing = not hedged and is_standing(assertion.attribute, assertion.value, turn)
    claim = Claim(
        text=sentence(f"{statement.opening} {_dated(said, turn, future)}"),
        span=span,
        occurred_at=times.occurred_at,
        layer="identity"
        if own and (stable or standing) and turn.origin == "stated" and not assertion.negated
        else "semantic",
        kind=kind,
        subject=assertion.subject,
        attribute=assertion.attribute,
        value=_dated(assertion.value, turn, future),
        negated=assertion.negated,
        change=assertion.change,
        origin=turn.origin,
        confidence=_HEDGED if hedged else _SURE,
        scope=turn.scope,
        valid_from=times.valid_from,
        valid_until=times.valid_until,
        mentions=_mentions(statement, assertion),
    )
    if kind == "event" or (kind == "commitment" and (changes or assertion.attribute != "has")):
        yield replace(
            claim,
            attribute="does",
            value=_dated(read_verbs(said).text, turn, future),
            change="none",
            negated=assertion.negated and not changes,
        )
    elif assertion.says:
        told: Kind = "event" if is_past(verb) else "commitment"
        when = timing(said, turn.occurred_at, turn.zone, kind=told, changed=False, future=future)
        yield replace(
            claim,
            kind=told,
            attribute="event",
            value=None,
            change="none",
            occurred_at=when.occurred_at,
            valid_from=None,
            valid_until=when.valid_until or (claim.valid_from if told == "commitment" else None),
        )
        yield replace(claim, text=_state(statement, assertion, claim, turn))
    else:
        yield claim


def as_opinion(statement: Statement, speaker: str) -> tuple[Statement, Assertion]:
    """ "Board games are the best" is a fact only as what the speaker thinks."""
    view = f"{statement.subject.name} {statement.predicate}"
    mentions = tuple(replace(one, is_subject=False) for one in statement.mentions)
    held = replace(statement, opening=shown(speaker), predicate=f"thinks {view}", mentions=mentions)
    return held, Assertion(subject=speaker, attribute="thinks", value=view)


def _kind(assertion: Assertion, said: str, verb: str, turn: Turn, changes: bool) -> Kind:
    if assertion.is_event:
        return "event"
    periods = find_periods(said, turn.occurred_at, turn.zone, future=assertion.tense != "past")
    if changes:
        # A move that has no date yet has changed nothing.
        afoot = (
            is_gerund(verb)
            and assertion.attribute in ("residence", "dwelling", "employer", "household")
            and (bool(assertion.says) or (assertion.negated and not read_verbs(said).negated))
        )
        if (assertion.tense == "future" or afoot) and not periods:
            return "commitment"
    elif assertion.attribute in ("does", "has") and not assertion.negated:
        today = turn.occurred_at.astimezone(turn.zone).date()
        once = (
            is_gerund(verb) or assertion.value.startswith(("a ", "an ", "to ")) or stems(verb) in (("need",), ("have",))
        )
        ahead = any(period.bound == "during" and period.after > today for period in periods)
        if assertion.tense == "future" or (ahead and once and "every" not in said):
            return "commitment"
    elif assertion.tense == "future" and assertion.attribute != "is" and not periods:
        return "commitment"
    liking = assertion.attribute in ("likes", "prefers", "wants", "thinks") or stems(assertion.attribute)[:1] == stems(
        "favourite"
    )
    return "preference" if liking else "fact"


def _dated(text: str, turn: Turn, future: bool) -> str:
    for period in reversed(find_periods(text, turn.occurred_at, turn.zone, future=future)):
        if period.relative:
            text = text[: period.span.start] + period.spelled() + text[period.span.end :]
    return text


def _state(statement: Statement, assertion: Assertion, claim: Claim, turn: Turn) -> str:
    verb, _, rest = assertion.says.partition(" ")
    if claim.valid_from and claim.valid_from > turn.occurred_at:
        period = find_periods(statement.predicate, turn.occurred_at, turn.zone, future=True)[0]
        rest += f" {replace(period, lead='from').spelled()}"
    return sentence(f"{statement.opening} {verb if statement.plural else third_person(verb)} {rest}")


def _mentions(statement: Statement, assertion: Assertion) -> tuple[Mention, ...]:
    """The statement's mentions, with what the assertion shows of them: "my dentist is Dr Hale" names the dentist."""
    about = assertion.subject == statement.subject.name
    mentions = [one if about else replace(one, is_subject=False) for one in statement.mentions]
    noun = statement.subject.noun.lower().removesuffix("'s name").removeprefix("new ")
    relation = noun if statement.subject.owner else assertion.attribute
    name = assertion.value.removeprefix("called ").removeprefix("named ")
    if (
        not about
        and stems(relation)[-1:]
        and stems(relation)[-1] in RELATIONS
        and assertion.attribute != "does"
        and not assertion.negated
        and len(name.split()) <= 3
        and name[:1].isalpha()
    ):
        owner = assertion.subject.removesuffix(f"'s {relation}")
        named = Mention(
            name=name.title() if name.islower() else name, kind="person", relation=relation.split()[-1], owner=owner
        )
        return (
            named,
            *(one for one in mentions if one.relation != named.relation and stems(one.name or "") != stems(name)),
        )
    if like := _MENTIONED.get(assertion.attribute):
        return tuple(
            replace(one, kind=like.kind) if one.name and assertion.value.lower().startswith(one.name.lower()) else one
            for one in mentions
        )
    return tuple(mentions)
