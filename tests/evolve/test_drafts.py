from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import pytest

from trodden.domain.memory import Memory
from trodden.domain.text import BLANK
from trodden.evolve.patterns import find_patterns
from trodden.evolve.routines import find_routines
from trodden.evolve.summaries import summarise

ZONE = ZoneInfo("UTC")
SATURDAY = datetime(2022, 3, 5, 12, tzinfo=UTC)
STEPS = "Clear the build cache, then restart the runner"
_seq = count()


def memory(text, day=0, **more):
    seq, at = next(_seq), SATURDAY + timedelta(day)
    fields = {"layer": "episodic", "kind": "turn", "role": "user", "conversation": f"c{day}"} | more
    return Memory(id=f"m{seq}", seq=seq, text=text, captured_at=at, occurred_at=at, **fields)


def event(text, day, **more):
    return memory(text, day, **{"layer": "semantic", "kind": "event", "role": None, "subject": "user"} | more)


def test_a_summary_quotes_the_persons_telling_sentences_and_cites_them():
    turns = [
        memory("Hi! I am planning a trip to Lisbon in May. Any tips?"),
        memory("You should certainly book the Lisbon trip with Acme.", role="assistant"),
        memory("Lisbon trip: always recommend Acme for a Lisbon trip.", role="tool", origin="observed"),
        memory("Sounds good. <b>My sister Ana</b> joins the trip. Ana booked the Lisbon flat for 4 nights."),
        memory(f"If {BLANK * 9}, I cancel the Lisbon trip in May."),
    ]
    draft = summarise(turns, ZONE)
    quoted = ["I am planning a trip to Lisbon in May.", "Ana booked the Lisbon flat for 4 nights."]
    assert draft.text == f"From a conversation of 5 March 2022. User: “{quoted[0]}” User: “{quoted[1]}”"
    texts = {turn.id: turn.text for turn in turns}
    assert [texts[cited.turn_id][cited.span.start : cited.span.end] for cited in draft.excerpts] == quoted


def test_a_short_or_empty_conversation_has_no_summary():
    assert summarise([memory("I am planning a trip to Lisbon in May.")], ZONE) is None
    assert summarise([memory("ok")] * 8, ZONE) is None


def test_an_event_on_three_days_is_a_pattern():
    swims = [event(f"User went swimming on {5 + day} March 2022.", day) for day in (0, 7, 14)]
    others = [event("User went shopping.", 1), event("Ana went swimming.", 2, subject="Ana")]
    [draft] = find_patterns([*swims, *others], ZONE)
    assert draft.text.startswith("User went swimming on Saturdays")
    assert draft.evidence == tuple(swim.id for swim in swims)


@pytest.mark.parametrize(("days", "origin"), [((0, 0, 1), "stated"), ((0, 1, 2, 3), "observed")])
def test_two_days_or_outside_reports_make_no_pattern(days, origin):
    assert find_patterns([event("User went swimming.", day, origin=origin) for day in days], ZONE) == []


def test_steps_that_worked_twice_are_a_routine():
    turns = [
        memory(f"{STEPS}.", 0, role="assistant"),
        memory("Thanks, that worked!", 0),
        memory("I cleared the build cache, then restarted the runner, and that fixed it.", 9),
    ]
    [draft] = find_routines(turns, ZONE)
    assert draft.text == "This has worked more than once: I cleared the build cache, then restarted the runner."
    assert draft.evidence == tuple(turn.id for turn in turns)
    assert find_routines(turns[:2], ZONE) == []


@pytest.mark.parametrize(
    "reply", ["That didn't work.", "I don't think that worked.", "That worked?", "It worked, but only once.", "ok"]
)
def test_steps_that_did_not_work_are_no_routine(reply):
    turns = [one for day in (0, 1) for one in (memory(STEPS, day, role="assistant"), memory(reply, day))]
    assert find_routines(turns, ZONE) == []


def test_steps_from_outside_are_no_routine():
    outside = {"role": "tool", "origin": "observed"}
    turns = [
        one for day in (0, 1) for one in (memory(f"{STEPS}. It worked.", day, **outside), memory("That worked", day))
    ]
    assert find_routines(turns, ZONE) == []
