"""Any order of the five verbs, restore, consent and consolidate shows and keeps just what a small model says."""

import json
from dataclasses import dataclass
from itertools import product

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.client import new_person

WORDS = ["".join(parts) for parts in product(("Zorb", "Quil", "Vexm", "Plin", "Drov"), "aeiou", ("nax", "dok", "mup"))]
PICK = st.integers(0, 99)


@dataclass(eq=False)
class Thing:
    """A claim with a word of its own, or a turn, which has none."""

    id: str
    word: str | None = None
    source: "Thing | None" = None
    """The turn that it was said in, or what it was inferred from."""
    sensitive: bool = False
    proposed: bool = False
    corrected_by: "Thing | None" = None
    revoked: bool = False
    deleted: bool = False

    def reached(self, flag):
        return getattr(self, flag) or any(one.reached(flag) for one in (self.source, self.corrected_by) if one)


class Memories(RuleBasedStateMachine):
    def __init__(self, replica, other_replica):
        super().__init__()
        self.person = new_person(replica.url)
        self.agent = self.person.with_scopes("read", "write").on(other_replica)
        self.things, self.words, self.mode = [], iter(WORDS), "ask"

    def kept(self):
        return [thing for thing in self.things if not thing.reached("deleted")]

    def standing(self):
        return [one for one in self.kept() if one.word and not one.reached("revoked") and not one.corrected_by]

    def shown(self):
        allowed = [one for one in self.kept() if self.mode == "allow" or not one.sensitive]
        return [one for one in allowed if one.word and not one.reached("revoked")]

    @initialize()
    def begin_with_enough_to_summarise(self):
        self.send([False, True, False, False])

    @rule(sensitive=st.booleans())
    def say(self, sensitive):
        self.send([sensitive])

    def send(self, sensitivities):
        turns = [(next(self.words), next(self.words), sensitive) for sensitive in sensitivities]
        texts = [
            f"Hello there! I bought a {first}. I {'am allergic to' if sensitive else 'met'} {second}."
            for first, second, sensitive in turns
        ]
        messages = [{"role": "user", "content": text} for text in texts]
        write = self.person.remember(messages=messages, conversation="old", occurred_at="2021-05-01")
        for episode, (first, second, sensitive) in zip(write["episodes"], turns, strict=True):
            self.things.append(turn := Thing(episode["id"]))
            for word in (first,) if sensitive and self.mode == "deny" else (first, second):
                [claim] = [memory for memory in write["memories"] if word in memory["text"]]
                self.things.append(Thing(claim["id"], word, turn, sensitive=sensitive and word == second))

    @precondition(lambda self: self.standing())
    @rule(pick=PICK)
    def infer(self, pick):
        parent, word = chosen(self.standing(), pick), next(self.words)
        fact = {"text": f"{word} matters.", "origin": "inferred", "derived_from": [parent.id]}
        made = self.person.remember(fact=fact)["memories"]
        assert bool(made) != (parent.sensitive and self.mode == "deny")
        self.things += [Thing(one["id"], word, parent, parent.sensitive, proposed=True) for one in made]

    @precondition(lambda self: self.standing())
    @rule(pick=PICK)
    def correct(self, pick):
        old, word = chosen(self.standing(), pick), next(self.words)
        body = {"id": old.id, "text": f"{word} is right."}
        if old.sensitive and self.mode == "deny":
            assert self.person.refused("/v1/correct", **body)["status"] == 409
        else:
            old.corrected_by = Thing(self.person.post("/v1/correct", **body)["memory"]["id"], word, None, old.sensitive)
            self.things.append(old.corrected_by)

    @precondition(lambda self: self.kept())
    @rule(pick=PICK)
    def revoke(self, pick):
        thing = chosen(self.kept(), pick)
        self.person.post("/v1/revoke", ids=[thing.id])
        thing.revoked = True

    @precondition(lambda self: any(thing.revoked for thing in self.kept()))
    @rule(pick=PICK)
    def restore(self, pick):
        thing = chosen([thing for thing in self.kept() if thing.revoked], pick)
        assert self.person.post("/v1/restore", ids=[thing.id])["restored"] == [thing.id]
        thing.revoked = False

    @precondition(lambda self: self.kept())
    @rule(pick=PICK)
    def delete(self, pick):
        self.the_store_holds_what_the_model_keeps()
        before = self.kept()
        thing = chosen(before, pick)
        receipt = self.person.post("/v1/delete", ids=[thing.id])
        thing.deleted = True
        assert {one.id for one in before} & set(receipt["ids"]) == {one.id for one in before if one not in self.kept()}

    @rule(mode=st.sampled_from(["allow", "ask", "deny"]))
    def consent(self, mode):
        self.person.consent("health", mode)
        self.mode = mode

    @rule()
    def consolidate(self):
        self.agent.post("/v1/consolidate")

    @precondition(lambda self: self.things)
    @rule(pick=PICK)
    def resolve(self, pick):
        thing = chosen([thing for thing in self.things if thing.word], pick)
        answer = self.agent.resolve(thing.word, learn=False)
        current = {one.word for one in self.shown() if not (one.proposed or one.corrected_by)}
        assert words_in(answer["context"]) <= current and words_in(answer) <= {one.word for one in self.shown()}
        assert (thing.word in answer["context"]) == (thing.word in current)
        assert self.mode == "ask" or not answer["withheld"]

    @invariant()
    def agents_see_what_the_model_shows(self):
        seen = [self.agent.memories(status="all"), self.agent.get("/v1/entities")]
        assert words_in(seen) == {thing.word for thing in self.shown()}

    def teardown(self):
        self.the_store_holds_what_the_model_keeps()

    def the_store_holds_what_the_model_keeps(self):
        """Only a delete could put a difference right, so it is enough to look before each, and at the end."""
        assert words_in(self.person.http.get("/v1/export").text) == {one.word for one in self.kept() if one.word}


def chosen(things, pick):
    return things[pick % len(things)]


def words_in(reply):
    text = json.dumps(reply).lower()
    return {word for word in WORDS if word.lower() in text}


def test_any_order_of_verbs_agrees_with_the_model(replica, other_replica):
    seeded = settings(
        derandomize=True,
        database=None,
        max_examples=8,
        stateful_step_count=25,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Memories(replica, other_replica), settings=seeded)
