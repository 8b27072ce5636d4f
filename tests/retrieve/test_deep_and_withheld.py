import time

import pytest

from tests.support.memories import crowded, fact, query, store, turn
from trodden.domain.memory import Source
from trodden.embedded.folders import cache_dir
from trodden.providers.reranker import load_reranker
from trodden.retrieve.network import fitted_weights
from trodden.retrieve.ranker import draft, rank
from trodden.retrieve.scoring import score
from trodden.retrieve.withheld import count_withheld


@pytest.fixture(scope="module")
def reranker():
    return load_reranker(cache_dir(), print)


def test_deep_adds_the_cross_encoders_reading(reranker):
    ranking = rank(crowded(), query("Who painted the lanterns?", limit=5), reranker=reranker)
    assert [hit.signals["cross_encoder"] > 0 for hit in ranking.hits] == [True] * 5
    assert [stage.name for stage in ranking.stages] == ["match", "rank", "choose", "rerank"]
    assert ranking.degraded == ()


def test_a_spent_deadline_gives_the_fast_ranking_and_says_so(reranker):
    index, asked = crowded(), query("Who painted the lanterns?")
    ranking = draft(index, asked, score(index, asked, fitted_weights()), reranker=reranker).finish(time.monotonic())
    assert ranking.hits == rank(index, asked).hits
    assert "read 0 of" in ranking.degraded[0]


def test_deep_keeps_the_current_claim_above_the_turn_that_it_outdates(reranker):
    said, new = turn("I live in York.", 9), fact("The user is based in Leeds.")
    index = store(said, new, fact("The user lives in York.", 9, of=[said], status="superseded", superseded_by=new.id))
    assert [hit.id for hit in rank(index, query("Do I live in York?"), reranker=reranker).hits] == [new.id, said.id]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("What should I cook for dinner?", {"health": 1}),
        ("any allergies?", {"health": 1}),
        ("How much do I earn?", {"finance": 1}),
        ("Which editor do I use?", {}),
        ("What is the capital of Peru?", {}),
    ],
)
def test_withheld_pieces_count_when_relevant_and_a_claim_and_its_turn_once(text, counts):
    source = (Source("t1", None, None, ""),)
    index = store(
        turn("I'm allergic to peanuts", sensitivity=("health",), sources=source),
        fact("The user is allergic to peanuts.", sensitivity=("health",), sources=source),
        fact("My salary is 52,000 a year.", sensitivity=("finance",)),
    )
    assert count_withheld(index, query(text)) == counts
