"""Events that keep happening."""

import re
from collections import defaultdict
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from trodden.domain.memory import Memory
from trodden.evolve.draft import Draft, confidence_from
from trodden.evolve.groups import alike
from trodden.extract.dates import find_periods
from trodden.retrieve.words import terms_of

FEWEST_DAYS = 3
_ALIKE = 0.6
_AGAIN = re.compile(r" again\b")


def find_patterns(events: Iterable[Memory], zone: ZoneInfo) -> list[Draft]:
    """One draft for each thing that a person said happened on three or more days."""
    by_subject: defaultdict[tuple[str | None, str | None], list[Memory]] = defaultdict(list)
    for event in sorted(events, key=lambda event: (event.occurred_at, event.seq)):
        if event.kind == "event" and event.origin == "stated":
            by_subject[event.subject, event.scope].append(event)
    groups = (group for same in by_subject.values() for group in alike(((e, _terms(e, zone)) for e in same), _ALIKE))
    return [draft for group in groups if (draft := _pattern(group, zone))]


def _undated(event: Memory, zone: ZoneInfo) -> str:
    text = event.text
    for period in reversed(find_periods(text, event.occurred_at, zone, future=False)):
        text = text[: period.span.start] + text[period.span.end :]
    return " ".join(_AGAIN.sub("", text).split()).strip(" .,")


def _terms(event: Memory, zone: ZoneInfo) -> frozenset[int]:
    return frozenset(terms_of(_undated(event, zone))) - frozenset(terms_of(event.subject or ""))


def _pattern(events: list[Memory], zone: ZoneInfo) -> Draft | None:
    days = {event.occurred_at.astimezone(zone).date() for event in events}
    if len(days) < FEWEST_DAYS:
        return None
    weekdays = {f"{day:%A}" for day in days}
    when = f"on {weekdays.pop()}s" if len(weekdays) == 1 else "again and again"
    return Draft(
        kind="interpretation",
        # The shortest telling has the least that belongs to one occasion alone.
        text=f"{min((_undated(event, zone) for event in events), key=len)} {when}, and may do so as a habit.",
        occurred_at=events[-1].occurred_at,
        confidence=confidence_from(len(days)),
        evidence=tuple(event.id for event in events),
        subject=events[0].subject,
        scope=events[0].scope,
    )
