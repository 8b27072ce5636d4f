"""Just under a limit works, and over it is refused by name. `scripts/bench bad-input limits` adds the costly ones."""

from dataclasses import replace

import pytest

from benchmarks.bad_input.limits import LIMITS, try_limit
from trodden.service import extraction

CHEAP = {limit.name: limit for limit in LIMITS if not limit.costly}


@pytest.mark.parametrize("name", CHEAP)
def test_a_limit_holds_where_it_is_stated(target, name):
    assert try_limit(target, CHEAP[name], far=False) == []


@pytest.mark.parametrize(("shift", "fault"), [(1, "was refused"), (-1, "gave 200")])
def test_a_limit_that_is_stated_wrongly_is_a_fault(target, shift, fault):
    [found] = try_limit(target, replace(CHEAP["page"], most=CHEAP["page"].most + shift))
    assert fault in found


def test_a_turn_with_too_many_claims_keeps_the_first_and_stays_searchable(target, monkeypatch):
    monkeypatch.setattr(extraction, "MAX_CLAIMS_A_TURN", 2)
    person = target.as_new_user()
    write = person.post("/v1/remember", text="I like figs. I have a dog. I live in York. I own a kayak.", wait=True)
    assert len(write["memories"]) == 2
    assert "more claims than" in person.send("GET", f"/v1/episodes/{write['episodes'][0]['id']}/trace").text
    assert "kayak" in person.post("/v1/resolve", query="kayak")["context"]
