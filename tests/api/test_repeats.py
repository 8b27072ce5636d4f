"""Sending the same thing again."""

from concurrent.futures import ThreadPoolExecutor

import pytest


def chat(*texts):
    return [{"role": "assistant" if text.endswith("?") else "user", "content": text} for text in texts]


def send(person, messages, **body):
    write = person.remember(messages=messages, **{"conversation": "c", "extract": False, "wait": False, **body})
    return [episode["id"] for episode in write["episodes"]]


@pytest.mark.parametrize(
    "content", [{"text": "Bins go out."}, {"fact": {"text": "Bins go out."}}, {"messages": chat("Bins go out.")}]
)
def test_twenty_identical_writes_at_once_make_one_memory(person, content):
    with ThreadPoolExecutor(20) as threads:
        writes = list(threads.map(lambda _: person.remember(**content, extract=False, wait=False), range(20)))
    assert len({write["id"] for write in writes}) == len(person.memories()) == 1


def test_two_replicas_writing_for_one_user_lose_nothing(person, other_replica):
    clients = [person, person.on(other_replica)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: clients[n % 2].fact(f"Shelf {n} holds part {n * 7}.", {"wait": False}), range(50)))
    assert len(person.memories()) == 50


def test_a_history_sent_again_adds_only_its_new_turn(person):
    history = chat(*(f"Line {number}." for number in range(41)))
    first = send(person, history[:40])
    assert send(person, history)[:40] == first
    assert len(person.memories()) == 41


def test_a_sliding_window_under_a_system_prompt_adds_each_turn_once(person):
    history = chat("Book it?", "yes", "For two?", "yes", "At eight?", "yes", "Anything else?", "no")
    for end in range(1, len(history) + 1):
        send(person, [{"role": "system", "content": "Be brief."}, *history[max(0, end - 3) : end]])
    assert person.texts() == ["Be brief.", *(message["content"] for message in history)]


def test_a_second_yes_is_a_new_turn(person):
    for text in ("Book it?", "yes", "For two?", "yes"):
        send(person, chat(text))
    assert person.texts() == ["Book it?", "yes", "For two?", "yes"]


def test_a_regenerated_reply_branches_without_repeating_the_start(person):
    send(person, chat("Hello.", "Tea?", "Please."))
    send(person, chat("Hello.", "Coffee?"))
    send(person, chat("Hello.", "Coffee?", "Black."))
    assert person.texts() == ["Hello.", "Tea?", "Please.", "Coffee?", "Black."]


@pytest.mark.parametrize("with_refs", [False, True])
def test_a_history_sent_again_never_brings_back_a_deleted_turn(person, with_refs):
    history = chat("One.", "Two.", "Three.", "Four.")
    if with_refs:
        history = [{**message, "ref": number} for number, message in enumerate(history)]
    person.post("/v1/delete", ids=[send(person, history[:3])[1]])
    send(person, history)
    assert person.texts() == ["One.", "Three.", "Four."]


def test_new_text_under_an_old_ref_is_an_edit(person):
    [old] = send(person, [{"role": "user", "content": "Meet at six.", "ref": "m1"}])
    [new] = send(person, [{"role": "user", "content": "Meet at seven.", "ref": "m1"}])
    assert send(person, [{"role": "user", "content": "Meet at six.", "ref": "m1"}]) == [old]
    assert person.texts() == ["Meet at seven."] and person.memory(old)["superseded_by"] == new


@pytest.mark.parametrize("content", [{"text": "I watered the fern"}, {"messages": chat("I watered the fern")}])
def test_the_same_words_on_two_days_are_two_turns(person, content):
    for day in ("2026-03-01", "2026-03-02", "2026-03-02"):
        person.remember(**content, occurred_at=day, extract=False, wait=False)
    assert len(person.memories()) == 2


def test_a_text_said_again_after_its_delete_is_a_new_statement(person):
    first = person.turn("The kayak is in the shed.")
    person.post("/v1/delete", ids=[first])
    assert person.turn("The kayak is in the shed.") != first


def test_a_replay_shows_the_present_state_and_recreates_nothing(person):
    request = {"json": {"text": "The kayak is in the shed.", "extract": False}, "headers": {"Idempotency-Key": "k"}}
    first = person.call("POST", "/v1/remember", **request)
    person.post("/v1/delete", ids=[first["episodes"][0]["id"]])
    replay = person.call("POST", "/v1/remember", **request)
    assert (replay["id"], replay["episodes"], person.memories()) == (first["id"], [], [])


def test_a_message_with_no_ref_among_others_that_have_one_is_stored_once(person):
    history = [
        {"role": "user", "content": "One.", "ref": "a"},
        *chat("Two?"),
        {"role": "user", "content": "Three.", "ref": "b"},
    ]
    assert send(person, history) == send(person, history)


def test_the_same_words_with_another_subject_term_or_layer_are_another_fact(person):
    ana = person.fact("Likes skiing.", subject="Ana")
    assert person.fact("Likes skiing.", subject="Ben")["subject"] == "Ben"
    assert person.fact("Likes skiing.", subject="Ana")["id"] == ana["id"]
    person.fact("The guest network is open.", valid_until="2090-01-01")
    assert person.fact("The guest network is open.", valid_until="2091-01-01")["valid_until"].startswith("2091")
    person.fact("Be concise.")
    assert person.fact("Be concise.", layer="identity")["layer"] == "identity"


def test_a_text_sent_again_does_not_undo_a_correction_even_after_part_of_it_was_deleted(person):
    text = "I live in York. I like figs."
    home, taste = person.remember(text)["memories"]
    person.post("/v1/correct", id=home["id"], text="I live in Hull.")
    person.post("/v1/delete", ids=[taste["id"]])
    person.remember(text)
    assert person.texts(layer="semantic") == ["I live in Hull."]
