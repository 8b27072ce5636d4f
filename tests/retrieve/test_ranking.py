import itertools
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from tests.support.memories import NOW, ago, crowded, fact, found, hits, query, store, turn
from trodden.domain.errors import Invalid
from trodden.retrieve.network import fitted_weights
from trodden.retrieve.ranker import rank

FIVE = (
    "I live in York.",
    "I work at Northwind.",
    "My cat is called Pepper.",
    "I play the violin.",
    "I prefer window seats on trains.",
)


@pytest.mark.parametrize("make", [fact, turn])
@pytest.mark.parametrize("fill", [store, crowded])
def test_each_of_five_facts_comes_first_for_its_question(make, fill):
    index = fill(*map(make, FIVE))
    asked = ("Where do I live?", "Who do I work for?", "What is my pet's name?", "Am I musical?", "Book a train seat")
    assert tuple(found(index, text)[0].text for text in asked) == FIVE


@pytest.mark.parametrize("fill", [store, crowded])
@pytest.mark.parametrize("text", ["What is the boiling point of mercury?", "Explain quantum tunnelling", "xqzzy"])
def test_an_unrelated_question_gets_nothing(fill, text):
    assert found(fill(*map(fact, FIVE)), text) == []


@pytest.mark.parametrize("make", [fact, turn])
@pytest.mark.parametrize("fill", [store, crowded])
@pytest.mark.parametrize("asked", ["What did I fix?", "What should I buy?", "market"])
def test_a_memory_with_every_word_of_the_question_in_one_sentence_is_returned(make, fill, asked):
    text = "I went to the market, bought plums, then fixed the fence and called my sister about the wedding."
    assert text in [memory.text for memory in found(fill(make(text)), asked)]


def test_relevance_means_the_same_in_a_small_and_a_large_store():
    small, large = (hits(fill(*map(fact, FIVE)), "What is my cat called?") for fill in (store, crowded))
    assert small[0].relevance > 0.8
    assert small[0].relevance == pytest.approx(large[0].relevance, abs=0.1)
    assert len(small) == 1


def test_by_default_the_best_result_decides_whether_to_answer_and_the_rest_are_judged_beside_it():
    index, text, weights = store(*map(fact, FIVE)), "Am I musical?", fitted_weights()
    best, second = sorted((hit.relevance for hit in hits(index, text, min_relevance=0)), reverse=True)[:2]
    bar = (second + second / best) / 2

    assert len(rank(index, query(text), replace(weights, min_relevance=bar)).hits) > 1
    assert len(hits(index, text, min_relevance=bar)) == 1
    assert rank(index, query(text), replace(weights, min_relevance=best * 1.01)).hits == ()


def test_min_relevance_of_zero_returns_everything_and_of_one_nothing():
    index = store(*map(fact, FIVE))
    assert len(hits(index, "Where do I live?", min_relevance=0)) == 5
    assert hits(index, "Where do I live?", min_relevance=1) == ()


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("我每周六去青岛钓鱼", "青岛"),
        ("毎朝コーヒーを飲みます", "コーヒー"),
        ("ฉันชอบกินมะม่วง", "มะม่วง"),
        ("저는 부산에서 살아요", "부산"),
        ("मुझे क्रिकेट पसंद है", "क्रिकेट"),
        ("Я живу в Казани", "КАЗАНИ"),
        ("We ate at Café Škoda in Łódź.", "LODZ"),
        ("The restaurant was booked for eight.", "resturant"),
        ("Mrs Przybylski teaches the class.", "Przybylsky"),
        ("It fails with ERR_4012 at start.", "err_4012"),
        ("The bug is in src/app/main.py (draft).", "src\\app/main.py & (draft)"),
        ("The bug is in src/app/main.py (draft).", "main.py"),
        ("We shipped v2.3.1 on time.", "2.3.1"),
        ("The literal <|endoftext|> breaks it.", "<|endoftext|>"),
    ],
)
def test_scripts_accents_slips_and_identifiers_match(text, asked):
    rivals = (
        "It fails with ERR_4021 at start.",
        "We shipped v2.3.2 on time.",
        "The bug is in src/app/util.py.",
        "我喜欢在北京吃饭",
    )
    assert found(crowded(*map(turn, (*rivals, text))), asked)[0].text == text


@pytest.mark.parametrize("text", ["the of and", "🙂🙂", "?!…", "\u200b", "lantern " * 10_000, "a" * 100_000], ids=len)
def test_odd_queries_are_answered(text):
    assert len(hits(store(*map(fact, FIVE)), text, min_relevance=0)) == 5


def test_a_blank_query_is_refused():
    with pytest.raises(Invalid, match="blank"):
        query(" \n")


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_one_fact_near_the_end_of_a_huge_turn_is_found_and_located(role):
    filler = "The committee reviewed the quarterly figures and agreed to meet again. " * 2700
    huge = turn(f"{filler}My bicycle lock code is 7291. {filler[:700]}", role=role)
    best = hits(crowded(huge), "What is the code for my bike lock?")[0]
    assert huge.text[best.best.start : best.best.end].strip() == "My bicycle lock code is 7291."


def test_a_short_answer_is_found_through_its_question():
    asked = turn("Which city were you born in?", role="assistant", conversation="c")
    answer = turn("Trieste.", conversation="c")
    hit = next(hit for hit in hits(crowded(asked, answer), "Which city was I born in?")[:2] if hit.id == answer.id)
    assert hit.replies_to == asked.id


def test_the_named_speaker_comes_first():
    said = [turn("I adopted a greyhound.", speaker="Ana"), turn("I adopted a terrier.", speaker="Ben Okri")]
    index = crowded(*said)
    assert [found(index, f"What dog did {name} adopt?")[0] for name in ("Ana", "ben")] == said


def test_the_question_picks_between_the_user_and_the_assistant():
    mine = turn("I read the novel Stoner on holiday.")
    yours = turn("I recommend the novel Piranesi for your holiday.", role="assistant")
    index = crowded(mine, yours)
    assert found(index, "Which novel did I read?")[0] == mine
    assert found(index, "Which novel did you recommend?")[0] == yours


@pytest.mark.parametrize(
    ("asked", "days"),
    [
        ("Where did I hike last week?", 7),
        ("Where did I hike in May 2025?", 310),
        ("Where did I hike last summer?", 240),
        ("Where did I hike in the past 3 days?", 1),
        ("Where did I hike the first time?", 310),
        ("Where did I hike most recently?", 1),
    ],
)
def test_time_in_the_question_lifts_and_never_excludes(asked, days):
    places = {1: "Edale", 7: "Malham", 240: "Keswick", 310: "Buxton"}
    results = found(store(*(turn(f"I went on a hike near {place}.", day) for day, place in places.items())), asked)
    assert results[0].occurred_at == ago(days)
    assert len(results) == 4


def test_a_day_is_read_in_the_users_zone():
    (window,) = query("What did I do yesterday?", zone=ZoneInfo("Pacific/Auckland")).windows
    assert window.end == NOW.replace(hour=11).timestamp()


@pytest.mark.parametrize("text", ["What runs on port 8443?", "Is 2048 enough?", "300,000 years ago", "May I march?"])
def test_a_number_that_is_not_a_date_stays_a_number(text):
    assert query(text).windows == ()


def test_a_reason_names_what_decided_and_holds_no_remembered_word():
    (hit,) = hits(store(*map(fact, FIVE)), "Is my cat Pepper?")
    assert "100% of the question's words" in hit.reason
    assert hit.signals["words"] > 0
    assert "pepper" not in repr(hit).lower()


@pytest.mark.parametrize("name", ["Katherine", "Cathryn", "Kathrine"])
def test_a_speaker_is_known_by_another_spelling_of_their_name(name):
    hers, his = (
        turn(f"I cycle to the {place}.", speaker=who) for who, place in (("Catherine", "mill"), ("Tom", "quay"))
    )
    best = hits(store(his, hers), f"Where does {name} cycle to?")[0]
    assert best.id == hers.id and "person named" in best.reason


@pytest.mark.parametrize("asked", ["{}", "Where do I keep the {}?"])
@pytest.mark.parametrize("pattern", ["zq{}ux", "crate{}"])
def test_the_one_exact_match_comes_first_among_lookalikes(pattern, asked):
    codes = [pattern.format("".join(parts)) for parts in itertools.product(("lu", "ru", "ma", "ko"), repeat=3)]
    given = [fact(f"There is a {code} in the pantry.") for code in codes[::2]]
    said = [turn(f"I keep the {code} in the pantry.", conversation="long") for code in codes[1::2]]
    talk = [each for one in said for each in (one, turn("Noted.", role="assistant", conversation="long"))]
    index = store(*given, *(replace(each, seq=10_000 + place) for place, each in enumerate(talk)))
    for place in (3, 20, 31):
        assert found(index, asked.format(codes[2 * place + 1]))[0].id == said[place].id
