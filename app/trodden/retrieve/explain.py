"""Why a named memory was not returned."""

from collections.abc import Collection, Mapping

from trodden.domain.filters import matches
from trodden.domain.memory import Memory
from trodden.domain.question import Question
from trodden.retrieve.index import turns_of
from trodden.retrieve.slots import TURN_STANDS
from trodden.retrieve.validity import is_void, lifetime


def why_not(served: Collection[str], left_out: Mapping[str, str], memory: Memory, question: Question) -> str:
    """A fixed phrase, from a ranking's hit ids and `left_out`. The question's text is not read, so it may be erased."""
    if memory.id in served:
        return "it was returned"
    if excluded := _excluded(memory, question):
        return excluded
    untimely = _untimely(memory, question)
    if memory.id in left_out and not untimely:
        return left_out[memory.id]
    turns = turns_of(memory)
    if not untimely and any(turn in served for turn in turns):
        return TURN_STANDS
    with_turn = next((f"it was ranked with its turn: {left_out[turn]}" for turn in turns if turn in left_out), None)
    return untimely or with_turn or "it matched too few of the question's words, and too little of its meaning"


def _excluded(memory: Memory, question: Question) -> str | None:
    known_at = question.known_at
    believed_then = known_at is not None and memory.retired_at is not None and known_at < memory.retired_at
    checks = (
        (memory.id in question.without, "it is listed in `without`"),
        (known_at is not None and memory.captured_at > known_at, "it was captured after `known_at`"),
        (is_void(memory) and not believed_then, f"it is {memory.status}"),
        (question.layers is not None and memory.layer not in question.layers, "its layer is not in `layers`"),
        (question.scope is not None and memory.scope not in (question.scope, None), "it belongs to another scope"),
        (question.filter is not None and not matches(question.filter, memory), "it does not match `filter`"),
    )
    return next((why for failed, why in checks if failed), None)


def _untimely(memory: Memory, question: Question) -> str | None:
    life, moment = lifetime(memory), question.as_of.timestamp()
    unretired = question.known_at is not None and life.retired > question.known_at.timestamp()
    if question.history:
        return None
    if life.start > moment:
        return "it was not yet true at that time"
    if (life.end_as_believed if unretired else life.end) <= moment:
        return f"it {'was superseded' if memory.status == 'superseded' else 'had expired'}; `history` includes it"
    return None
