"""Tells which messages of a list are already stored, so that a history can be sent again and again.

A message with a ref is known by it. The others are lined up with the stored ones: a run of two or more in the same
order is the same run, while one that matches alone, like a second "yes", needs more evidence.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from trodden.domain.write import Arrival, Message

_DISTINCTIVE_CHARS = 30


@dataclass(frozen=True, slots=True)
class Thread:
    stored: Sequence[Arrival]
    """Those that share a digest with an incoming message, oldest first."""
    last_position: int | None


def line_up(
    messages: Sequence[Message], incoming: Sequence[Arrival], thread: Thread, *, dated: bool
) -> list[Arrival | None]:
    """The stored twin of each message, or None. `dated` says that the caller gave the write a time."""
    by_digest: dict[bytes, list[Arrival]] = defaultdict(list)
    by_ref: dict[bytes | None, list[Arrival]] = defaultdict(list)
    for arrival in thread.stored:
        by_digest[arrival.digest].append(arrival)
        by_ref[arrival.ref_digest].append(arrival)

    twins: list[Arrival | None] = [None] * len(incoming)
    candidates: dict[int, list[Arrival]] = {}
    for index, (message, arrival) in enumerate(zip(messages, incoming, strict=True)):
        if arrival.ref_digest:
            same_ref = by_ref[arrival.ref_digest]
            same_text = [twin for twin in same_ref if twin.digest == arrival.digest]
            twins[index] = (same_text or same_ref)[-1] if same_ref else None
        elif message.role == "system":
            # A system prompt heads every window, wherever the window has slid to.
            twins[index] = next(iter(by_digest[arrival.digest]), None)
        else:
            candidates[index] = [twin for twin in by_digest[arrival.digest] if _times_agree(arrival, twin)]

    order = list(candidates)
    at, floor = 0, -1
    while at < len(order):
        first = order[at]
        options = [twin for twin in candidates[first] if twin.position > floor]
        run = _longest_run(options, [candidates[index] for index in order[at + 1 :]]) if options else []
        if len(run) == 1:
            before = twins[first - 1] if first else None
            alone = [twin for twin in options if _same_moment(incoming[first], twin) or _follows(twin, before)]
            if at == 0 and not alone:
                alone = [twin for twin in options if _can_open(messages[first], incoming[first], twin, thread)]
            run = alone[-1:]
        for index, twin in zip(order[at:], run, strict=False):
            twins[index], floor = twin, twin.position
        at += len(run) or 1

    # The same line or exchange on another day ("I took my pills") has happened again.
    short = len(order) == 1 or (len(order) == 2 and dated)
    if short and len(order) == sum(message.role != "system" for message in messages):
        last, twin_of_last = incoming[order[-1]], twins[order[-1]]
        if twin_of_last and twin_of_last.day_digest != last.day_digest:
            return [None if index in candidates else twin for index, twin in enumerate(twins)]
    return twins


def _longest_run(starts: list[Arrival], later: list[list[Arrival]]) -> list[Arrival]:
    """Of equally long runs, the most recent."""
    steps = [{twin.position: twin for twin in starts}]
    for options in later:
        following = {twin.position: twin for twin in options if twin.previous in steps[-1]}
        if not following:
            break
        steps.append(following)
    run = [steps[-1][max(steps[-1])]]
    for step in reversed(steps[:-1]):
        run.append(step[run[-1].previous or 0])
    return run[::-1]


def _times_agree(arrival: Arrival, twin: Arrival) -> bool:
    return None in (arrival.time_digest, twin.time_digest) or arrival.time_digest == twin.time_digest


def _same_moment(arrival: Arrival, twin: Arrival) -> bool:
    return arrival.time_digest is not None and arrival.time_digest == twin.time_digest


def _follows(twin: Arrival, before: Arrival | None) -> bool:
    return before is not None and before.ref_digest is not None and twin.previous == before.position


def _can_open(message: Message, arrival: Arrival, twin: Arrival, thread: Thread) -> bool:
    """Whether a list's first message is `twin`, though what follows it is new."""
    if twin.position == thread.last_position:
        return True
    telling = twin.previous is None or len(message.text) >= _DISTINCTIVE_CHARS
    return telling and twin.day_digest == arrival.day_digest
