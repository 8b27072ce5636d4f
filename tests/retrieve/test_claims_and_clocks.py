from dataclasses import replace

import pytest

from tests.support.memories import ago, crowded, entries, fact, found, hits, query, question, store, turn
from trodden.domain.entry import Entry
from trodden.domain.filters import OneOf
from trodden.retrieve.explain import why_not
from trodden.retrieve.ranker import rank


@pytest.fixture
def move():
    """York, and then Leeds since ten days ago."""
    old_turn, new_turn = turn("I live in York.", 100), turn("I've moved to Leeds.", 10)
    new = fact("The user lives in Leeds.", 10, of=[new_turn], valid_from=ago(10))
    retired = {"status": "superseded", "valid_until": ago(10), "retired_at": ago(10), "superseded_by": new.id}
    old = fact("The user lives in York.", 100, of=[old_turn], **retired)
    return store(old_turn, new_turn, old, new), old_turn, old, new


def test_the_current_claim_comes_first_and_the_old_turn_is_outdated(move):
    index, old_turn, _, new = move
    assert [(hit.id, hit.outdated) for hit in hits(index, "Where do I live?")] == [(new.id, False), (old_turn.id, True)]


def test_the_current_claim_is_found_by_the_old_wording(move):
    index, *_, new = move
    assert found(index, "York")[0] == new


def test_history_and_a_question_about_the_past_get_the_old_claim(move):
    index, _, old, new = move
    assert found(index, "Where do I live?", history=True) == [new, old]
    assert old in found(index, "Where did I live before Leeds?")


@pytest.mark.parametrize("clock", ["as_of", "known_at"])
def test_either_clock_goes_back_to_the_old_claim(move, clock):
    index, _, old, _ = move
    assert [(hit.id, hit.outdated) for hit in hits(index, "Where do I live?", **{clock: ago(50)})] == [(old.id, False)]


def test_a_corrected_claim_is_seen_only_as_what_was_once_believed():
    wrong = fact("The user's dentist is Dr Hale.", 20, status="corrected", retired_at=ago(5))
    index = store(wrong)
    assert found(index, "Who was my dentist before?", history=True) == []
    assert found(index, "Who is my dentist?", known_at=ago(2)) == []
    assert found(index, "Who is my dentist?", known_at=ago(8)) == [wrong]


def test_validity_is_judged_when_read():
    now = fact("The user works at Northwind.", valid_until=ago(-10))
    later = fact("The user works at Contoso.", valid_from=ago(-10))
    note = turn("I work from the annexe.", valid_until=ago(-5))
    index = store(now, later, note)
    assert {memory.id for memory in found(index, "Where do I work?")} == {now.id, note.id}
    assert found(index, "Where do I work?", as_of=ago(-11)) == [later]
    assert [index.next_change(ago(days)) for days in (0, -5, -10)] == [ago(-5), ago(-10), None]


def test_what_is_still_to_come_is_found_as_a_plan_or_by_asking_when():
    trip = fact("Conference trip to Vienna.", 2, kind="event", valid_from=ago(-60))
    rent = fact("The rent is 900.", 2, valid_from=ago(-60))
    index = store(trip, rent)
    assert found(index, "Vienna") == [trip]
    assert found(index, "Vienna", as_of=ago(5)) == []
    assert rent in found(index, "When does the rent change?")
    assert rent not in found(index, "How much is the rent?")


def test_a_compressed_turn_is_found_and_a_merged_claim_is_not():
    said = turn("The boiler was serviced.", status="compressed")
    assert found(store(said, fact("The boiler is new.", status="compressed")), "boiler", history=True) == [said]


def test_each_claim_of_a_turn_is_found_alone_and_the_turn_takes_no_slot():
    said = turn("Ravi was late. He apologised. We postponed the launch. I left frustrated.")
    texts = ("Ravi was late.", "Ravi apologised.", "The user's team postponed the launch.", "The user left frustrated.")
    claims = [fact(text, of=[said], kind="event") for text in texts]
    index = crowded(said, *claims)
    asked = ("Who was late?", "Did Ravi apologise?", "What happened to the launch?", "Was I frustrated?")
    results = [found(index, text) for text in asked]
    assert [each[0] for each in results] == claims
    assert not any(said in each for each in results)


def test_the_turn_takes_the_slot_when_its_claim_lacks_the_answer():
    said = turn("I keep bees. The hive swarmed into a chimney, what a mess!")
    assert found(store(said, fact("The user keeps bees.", of=[said])), "Where did the hive swarm?") == [said]


def test_a_claim_that_lost_a_word_of_its_sentence_does_not_take_the_slot():
    said = turn("We finally picked a name for the puppy: Biscuit.")
    claim = fact("The user picked a name for the puppy.", of=[said])
    assert found(store(said, claim), "What is the puppy's name?") == [said]


def test_copies_take_one_slot_but_the_same_act_on_two_days_takes_two():
    assert len(found(store(*(turn("The gate code is 4417.") for _ in range(5))), "gate code")) == 1
    assert len(found(store(turn("I took my pills", 1), turn("I took my pills", 2)), "pills")) == 2


def test_a_flood_of_copies_does_not_hide_another_answer():
    (copied,), other = entries([turn("The gate code is 4417.")]), turn("The side gate has its own code, 9001.")
    index = store(other)
    index.apply([Entry(turn(copied.memory.text), copied.packed) for _ in range(500)], ())
    assert [memory.text for memory in found(index, "gate code")] == [copied.memory.text, other.text]


def test_a_request_brings_up_what_limits_it():
    allergy = fact("The user is allergic to peanuts.")
    assert allergy in found(crowded(allergy), "What should I cook for dinner?")


def test_a_guess_ranks_below_what_was_stated():
    stated, guess = (
        fact("The user lives in York."),
        fact("The user lives in Lisbon.", origin="inferred", status="proposed"),
    )
    assert found(store(guess, stated), "Where do I live?") == [stated, guess]


def test_a_summary_of_an_outdated_turn_is_outdated(move):
    index, old_turn, *_ = move
    summary = fact("Talked about living in York and its walls.", of=[old_turn], kind="summary")
    index.apply(entries([summary]), ())
    assert [hit.outdated for hit in hits(index, "York's walls") if hit.id == summary.id] == [True]


def test_narrowing_comes_before_the_cut():
    mine = [turn(f"Note {number} on gardening.", scope="home", metadata={"n": number}) for number in range(12)]
    index = crowded(*mine)
    assert len(found(index, "Who counted the crates?", filter=OneOf("scope", ("home",)), min_relevance=0)) == 10
    assert {memory.scope for memory in found(index, "gardening", scope="work", min_relevance=0)} == {None}
    assert found(index, "gardening", filter=OneOf("metadata.n", (7,))) == [mine[7]]


def test_layers_choose_between_a_claim_and_its_turn():
    said = turn("I keep bees.")
    claim = fact("The user keeps bees.", of=[said])
    index = store(said, claim)
    assert [found(index, "bees", layers=(layer,)) for layer in ("episodic", "semantic")] == [[said], [claim]]


def test_without_also_drops_what_was_reached_only_through_it():
    asked = turn("Which instrument do you play?", role="assistant", conversation="c")
    answer = turn("The second one.", conversation="c")
    index = store(asked, answer)
    assert answer in found(index, "Which instrument do I play?")
    assert found(index, "Which instrument do I play?", without=(asked.id,)) == []


def test_identity_is_what_holds_now_in_the_scope():
    name = fact("The user is called Jo.", layer="identity")
    others = [
        replace(name, id=f"i{n}", **change)
        for n, change in enumerate(({"status": "superseded"}, {"status": "proposed"}, {"scope": "home"}))
    ]
    assert store(name, *others).identity(question("anything", scope="work")) == [name]


def test_why_not_names_the_cause(move):
    index, old_turn, old, new = move
    stranger = fact("Glaciers move slowly.")

    def why(memory, **options):
        ranking = rank(index, query("Where do I live?", **options))
        return why_not([hit.id for hit in ranking.hits], ranking.left_out, memory, question("", **options))

    assert why(new) == "it was returned"
    assert "superseded" in why(old)
    assert "limit" in why(old_turn, limit=1)
    assert "layers" in why(old_turn, layers=("semantic",))
    assert "a claim from it" in why(index.get(new.sources[0].episode_id))
    assert "too little of its meaning" in why(stranger)
