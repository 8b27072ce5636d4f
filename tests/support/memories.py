"""Memories and small stores for the tests of the pure read path."""

import itertools
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from trodden.domain.entry import Entry
from trodden.domain.memory import Memory, Source
from trodden.domain.question import Question
from trodden.embedded.folders import cache_dir
from trodden.providers.embedder import load_embedder
from trodden.retrieve.analysis import analyse
from trodden.retrieve.index import Index
from trodden.retrieve.query import read_query
from trodden.retrieve.ranker import rank
from trodden.settings import Settings

NOW = datetime(2026, 3, 18, 12, tzinfo=UTC)
ZONE = ZoneInfo("UTC")
_seq = itertools.count(1)


@cache
def embedder():
    return load_embedder(Settings.model_fields["embedding_model"].default, cache_dir(), print)


def ago(days):
    return NOW - timedelta(days=days)


def _memory(text, days, **fields):
    seq = next(_seq)
    return Memory(
        **{"id": f"m{seq}", "seq": seq, "text": text, "captured_at": ago(days), "occurred_at": ago(days)} | fields
    )


def turn(text, days=1, **fields):
    name = f"c{next(_seq)}"
    return _memory(text, days, **{"layer": "episodic", "kind": "turn", "role": "user", "conversation": name} | fields)


def fact(text, days=1, *, of=(), **fields):
    sources = tuple(Source(each.id, None, each.conversation, each.text) for each in of)
    return _memory(text, days, **{"layer": "semantic", "kind": "fact", "sources": sources} | fields)


def entries(memories):
    return [Entry(memory, each.packed) for memory, each in zip(memories, analyse(memories, embedder()), strict=True)]


def store(*memories):
    index = Index(embedder().dimension)
    index.apply(entries(memories), ())
    return index


def question(text, **options):
    return Question(**{"text": text, "zone": ZONE, "now": NOW, "as_of": NOW} | options)


def query(text, **options):
    return read_query(question(text, **options), embedder())


def hits(index, text, **options):
    return rank(index, query(text, **options)).hits


def found(index, text, **options):
    return [index.get(hit.id) for hit in hits(index, text, **options)]


@cache
def chatter():
    """1,800 turns about nothing that a test asks for: enough for the index to stop scoring every vector exactly."""
    who = ("The auditor", "A courier", "The apprentice", "Our supplier", "The curator", "A surveyor")
    did = ("counted", "painted", "weighed", "labelled", "returned", "stacked")
    what = ("the crates", "some ladders", "the banners", "a few barrels", "the lanterns")
    made = entries([turn(" ".join(words) + ".") for words in itertools.product(who, did, what)])
    return [
        Entry(turn(f"{entry.memory.text} ({copy})", 40 + copy, conversation=f"chatter{copy}"), entry.packed)
        for copy in range(10)
        for entry in made
    ]


def crowded(*memories):
    index = store(*memories)
    index.apply(chatter(), ())
    return index
