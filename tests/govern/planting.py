"""Drives one rare word through every feature, for the tests that then delete it and revoke it.

To join: add a function to `FEATURES`. It puts `plot.word` wherever the feature keeps text, checks that it got there,
and adds to `plot.roots` only what a person would name. All that follows from those must go by itself.
"""

import re
from dataclasses import dataclass, field

from tests.support.client import Client, eventually
from tests.support.exports import chatgpt, encoded
from tests.support.senders import Sender
from tests.support.site import Site


@dataclass
class Plot:
    person: Client
    agent: Client
    word: str
    roots: list[str] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    """Every id that any reply gave."""

    def claims(self, write):
        found = [memory["id"] for memory in write["memories"] if self.word in memory["text"]]
        assert found, write
        return found

    def note_ids(self, reply):
        self.ids.update(re.findall(r"\b[a-z]{3,4}_[0-9a-f]{26,32}\b", reply.read().decode()))


def a_claim_in_a_turn(plot):
    write = plot.agent.call(
        "POST",
        "/v1/remember",
        json={"text": f"My sister {plot.word} is a pilot. I like figs.", "wait": True},
        headers={"Idempotency-Key": plot.word},
    )
    plot.roots += plot.claims(write)
    assert plot.word in str(plot.agent.get("/v1/entities"))
    assert plot.word in str(plot.agent.get(f"/v1/episodes/{write['episodes'][0]['id']}/trace"))


def a_claim_said_twice(plot):
    for conversation in ("monday", "tuesday"):
        write = plot.agent.remember(f"I work at {plot.word}. I have a cat.", conversation=conversation)
    plot.roots += plot.claims(write)


def a_whole_turn_and_a_document(plot):
    labels = {"metadata": {"about": plot.word}, "conversation": plot.word, "scope": plot.word}
    message = {"role": "user", "content": f"I collect {plot.word} stamps.", "ref": plot.word, "name": plot.word}
    plot.roots += [plot.agent.remember(messages=[message], **labels)["episodes"][0]["id"]]
    plot.roots += [plot.agent.remember(f"The {plot.word} manual.", source="document")["episodes"][0]["id"]]


def what_is_derived(plot):
    root = plot.agent.fact(f"I play the {plot.word}.", subject="user", attribute="instrument", value=plot.word)["id"]
    guess = plot.agent.fact(f"Needs {plot.word} strings.", origin="inferred", derived_from=[root])["id"]
    plot.agent.fact(f"Order {plot.word} strings by May.", kind="commitment", derived_from=[guess])
    plot.roots.append(root)


def identity_and_a_procedure(plot):
    plot.roots.append(plot.person.fact(f"Call me {plot.word}.", layer="identity")["id"])
    plot.roots += plot.claims(plot.person.remember(f"To release: tag it, run {plot.word}, then post the notes."))


def history(plot):
    plot.roots += plot.claims(plot.agent.remember(f"I live in {plot.word}."))
    plot.agent.remember("I live in Leeds now.")
    [wrong] = plot.claims(plot.agent.remember(f"My dentist is Dr {plot.word}. I like plums."))
    correction = plot.agent.post("/v1/correct", id=wrong, text=f"My dentist is Dr {plot.word}son.", reason=plot.word)
    plot.roots.append(correction["memory"]["id"])


def what_awaits_consent(plot):
    write = plot.person.remember(f"I'm allergic to {plot.word}. I like pears.")
    assert write["withheld"]
    plot.roots += plot.claims(write)


def a_summary(plot):
    lines = [f"I bought a {plot.word} kayak.", "Any tips?", "Which river?", "I cooked risotto at the camp."]
    messages = [{"role": "user", "content": line} for line in lines]
    plot.roots += plot.claims(plot.agent.remember(messages=messages, conversation="trip", occurred_at="2021-05-01"))
    assert any(plot.word in plot.agent.memory(one)["text"] for one in plot.agent.post("/v1/consolidate")["summaries"])


def hooks_and_imports(plot):
    # Nothing is ever looked up or sent under .invalid, so its notices stay in the queue.
    plot.person.post("/v1/subscriptions", url="https://example.invalid/")
    sender = Sender(plot.person, "standard")
    for text in (f"The {plot.word} gate is shut.", f"The {plot.word} gate is open."):
        event = {"text": text, "ref": plot.word, "conversation": plot.word, "author": plot.word, "url": plot.word}
        sender.send(event, delivery=text)
    sender.send({"type": "gate.opened", "data": {"name": plot.word}})
    assert sender.post({"text": plot.word, "occurred_at": plot.word}).status_code == 422
    export = [chatgpt(plot.word, f"Is {plot.word} far?"), {"id": plot.word, "memory": f"Visits {plot.word}"}, plot.word]
    assert plot.person.call("POST", "/v1/import", content=encoded(export))["added"] == 2
    for memory in plot.person.memories():
        if {"hook", "import"} & memory["metadata"].keys():
            plot.roots.append(memory["id"])


def pointers(plot):
    def point(description, resolver, inputs=(), **args):
        recipe = {"description": description, "resolver": resolver, "args": args, "inputs": inputs}
        return plot.agent.remember(pointer=recipe)["memories"][0]["id"]

    with Site() as site:
        page = point("Harbour notices", "http", url=site.put("/", {"boat": plot.word}, etag=plot.word))
        large = point("The long notices", "http", url=site.put(f"/{plot.word}", plot.word.ljust(300_000)))
        blob = point(f"The {plot.word} logbook", "blob", text=plot.word)
        part = point("A name", "select", [page], path="boat")
        recall = point("A saved question", "recall", query="Which instrument do I play?")
        for pointer in (point("Both", "join", [part, recall]), large, blob):
            assert plot.word in str(plot.agent.post("/v1/resolve", pointer=pointer)["value"])
        eventually(lambda: plot.agent.get(f"/v1/pointers/{large}")["tier"] == "L3")
    plot.roots += [page, large, blob]


def links_and_feedback(plot):
    near, far = (
        plot.agent.fact(text)["id"] for text in ("The ferry leaves from the north pier.", "Bring exact change.")
    )
    middle = plot.agent.fact(f"The {plot.word} kiosk is shut.")["id"]
    for start, end in ((near, middle), (middle, far)):
        plot.agent.post("/v1/links", **{"from": start, "to": end, "relation": f"by_{plot.word.lower()}"})
    answer = plot.agent.resolve("Where does the ferry leave from?", limit=20)
    assert plot.word.lower() in str([result["path"] for result in answer["results"]])
    assert plot.agent.post("/v1/feedback", recall_id=answer["recall_id"], reward=1, used=[middle])["links"]
    plot.roots.append(middle)


def recalls(plot):
    """Last, so that they serve all the rest."""
    plot.person.settle()
    for options in ({}, {"effort": "deep"}, {"force": True}, {"history": True}):
        assert plot.word in plot.agent.resolve(f"What about {plot.word}?", limit=50, **options)["context"]
    plot.agent.resolve("Where do I work?", filter={"not": {"scope": plot.word}})


FEATURES = [
    a_claim_in_a_turn,
    a_claim_said_twice,
    a_whole_turn_and_a_document,
    what_is_derived,
    identity_and_a_procedure,
    history,
    what_awaits_consent,
    a_summary,
    hooks_and_imports,
    pointers,
    links_and_feedback,
    recalls,
]
SURVIVORS = ("figs", "cat", "plums", "pears", "risotto", "Leeds")
"""Said beside the word, and not about it."""


def plant(person, word):
    plot = Plot(person, person.with_scopes("read", "write"), word)
    for client in (plot.person, plot.agent):
        client.http.event_hooks["response"].append(plot.note_ids)
    for feature in FEATURES:
        feature(plot)
    person.memories(status="all")
    for client in (plot.person, plot.agent):
        client.http.event_hooks["response"].clear()
    return plot
