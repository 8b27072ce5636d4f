import gc
import pickle
import random
import tracemalloc
from dataclasses import replace

import pytest

from tests.support.memories import ZONE, chatter, embedder, entries, fact, hits, query, store, turn
from trodden.domain.entry import Entry
from trodden.domain.errors import Unavailable
from trodden.domain.filters import matches, parse_filter
from trodden.retrieve.index import Corpus, Index
from trodden.retrieve.ranker import rank


def test_any_history_of_writes_ranks_like_a_fresh_load():
    chance = random.Random(3)
    pool = [Entry(replace(e.memory, speaker=chance.choice(["Ana", "Ben"])), e.packed) for e in chatter()[:50]]
    pool += entries([fact(entry.memory.text, of=[entry.memory]) for entry in pool[:10]])
    index, held = Index(embedder().dimension), {}
    for _ in range(150):
        added = [Entry(entry.memory, chance.choice(pool).packed) for entry in chance.sample(pool, chance.randrange(4))]
        removed = [entry.memory.id for entry in chance.sample(pool, 2)]
        index.apply(added, removed)
        held = {id: entry for id, entry in held.items() if id not in removed} | {e.memory.id: e for e in added}
    fresh = Index(embedder().dimension)
    fresh.apply(list(held.values()), ())
    assert len(index) == len(held)
    for text in ("What did Ana say the auditor counted?", "painted lanterns"):
        ours, theirs = (hits(each, text, min_relevance=0, limit=100) for each in (index, fresh))
        assert {hit.id: hit.score for hit in ours} == pytest.approx({hit.id: hit.score for hit in theirs}, abs=1e-3)


def test_a_removed_memory_leaves_no_words_behind():
    secret = turn("Zanzibar plans", speaker="Zanzibar", conversation="zanzibar", metadata={"k": "zanzibar"})
    index = store(secret, turn("Other plans"))
    assert len(hits(index, "plans", filter=parse_filter({"metadata.k": "zanzibar"}, ZONE))) == 1
    index.apply([], [secret.id])
    assert index.get(secret.id) is None
    assert b"anzibar" not in pickle.dumps(index)


@pytest.mark.parametrize(
    "raw",
    [
        {"metadata.v": {"gte": 9}},
        {"metadata.v": {"lt": "o"}},
        {"metadata.v": {"in": [1, None, "x"]}},
        {"metadata.v": True},
        {"metadata.v": {"ne": 9}},
        {"metadata.v": 2**60 + 1},
        {"metadata.v": {"lt": 2**60 + 1}},
        {"or": [{"sensitivity": "health"}, {"not": {"occurred_at": {"gt": "2026-03-14"}}}]},
    ],
)
def test_filters_over_columns_agree_with_the_filter_language(raw):
    values = [2, 9, 9.0, 10, "n/a", "", "x", True, False, 0, 1, None, ["x", 9], [], {"a": 1}, 2**60, 2**60 + 1]
    memories = [turn("x", n, metadata={"v": v}, sensitivity=("health",) * (n == 2)) for n, v in enumerate(values)]
    node, index = parse_filter(raw, ZONE), store(*memories[:8])
    index.facets.select(node)
    index.apply(entries(memories[8:]), ())
    selected = index.facets.select(node)
    assert [selected[index.rows[memory.id]] for memory in memories] == [matches(node, memory) for memory in memories]


def test_nbytes_is_near_the_truth_and_under_three_kilobytes_a_turn():
    text = "We went to the coast on Sunday and it poured. The children loved the aquarium, though. How was your week?"
    packed = entries([turn(text)])[0].packed
    tracemalloc.start()
    index = Index(embedder().dimension)
    index.apply([Entry(turn(f"{text} {n}", conversation=f"c{n // 20}"), packed) for n in range(2000)], ())
    gc.collect()
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert index.nbytes == pytest.approx(used, rel=0.2)
    assert used / 2000 < 3000


def test_a_part_of_a_store_weighs_words_by_their_true_rarity():
    crates, sextant = entries([turn("Crates arrived."), turn("Sextants arrived.")])
    asked = query("crates sextants", min_relevance=0)
    for common, expected in zip(asked.terms, (sextant, crates), strict=True):
        part = Index(embedder().dimension, Corpus(10_000, {common: 4000}))
        part.apply([crates, sextant], ())
        assert rank(part, asked).hits[0].id == expected.memory.id


def test_an_entry_of_another_format_is_refused_and_changes_nothing():
    (entry,) = entries([fact("I like figs.")])
    index = store(entry.memory)
    with pytest.raises(Unavailable, match="trodden reembed"):
        index.apply([Entry(entry.memory, b"\xff" + entry.packed[1:])], ())
    assert index.get(entry.memory.id) == entry.memory
