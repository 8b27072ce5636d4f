"""Every store that the ranker is fitted and measured on, with the questions put to it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.ranking.caches import Shelf
from benchmarks.ranking.claims import claims_of
from benchmarks.ranking.everyday import small_cases, unrelated_questions
from benchmarks.ranking.lookalikes import lookalike_cases
from benchmarks.ranking.stores import entries_of, index_of, question_of, turns_of_case
from benchmarks.sets import CONVERSATION_SETS, FOLDS, Case, SetQuestion, fold_of
from trodden.domain.entry import Entry
from trodden.domain.memory import Memory
from trodden.providers.embedder import Embedder
from trodden.retrieve.index import Index
from trodden.retrieve.query import Query, read_query

_FOREIGN_A_USER = {"longmemeval": 5, "locomo": 60, "realtalk": 60}
_FEWEST_PLANTED = 5
_FORMS = ("extracted", "given", "said", "extracted", "replied", "given", "buried")


@dataclass(frozen=True, slots=True)
class Trial:
    set: str
    """A public set; `everyday` for small stores, and `planted` for their facts in a public set's; or `lookalikes`."""
    fold: int
    index: Index
    query: Query
    evidence: tuple[str, ...]
    """Empty when the question is about someone else."""
    kind: str
    with_claims: bool = True


@dataclass(frozen=True, slots=True)
class Store:
    case: Case
    entries: list[Entry]


def store_of(case: Case, embedder: Embedder, shelf: Shelf) -> Store:
    turns = turns_of_case(case)
    claims = claims_of(turns, shelf) if any(turn.role == "user" for turn in turns) else []
    return Store(case, entries_of(turns + claims, embedder))


def make_trials(sets: dict[str, list[Store]], embedder: Embedder, shelf: Shelf) -> list[Trial]:
    trials = [trial for name, stores in sets.items() for trial in _public(name, stores, embedder)]
    hosts = [sets[name] for name in CONVERSATION_SETS]
    for fold in range(FOLDS):
        trials += [*_everyday(fold, hosts, embedder, shelf), *_lookalikes(fold, embedder)]
    return trials


def _ask(name: str, fold: int, index: Index, asked: SetQuestion, embedder: Embedder) -> Trial:
    return Trial(name, fold, index, read_query(question_of(asked), embedder), asked.evidence, asked.kind)


def _public(name: str, stores: Sequence[Store], embedder: Embedder) -> Iterator[Trial]:
    chance = random.Random(0)
    indexes = [index_of(store.entries, embedder.dimension) for store in stores]
    for user, (store, index) in enumerate(zip(stores, indexes, strict=True)):
        bare = index_of([entry for entry in store.entries if entry.memory.layer == "episodic"], embedder.dimension)
        questions = [asked for asked in store.case.questions if asked.evidence]
        for number, asked in enumerate(questions):
            trial = _ask(name, fold_of(len(stores), user, number), index, asked, embedder)
            yield trial
            if len(bare) < len(index):
                yield replace(trial, index=bare, with_claims=False)
        others = [other for other in indexes if other is not index]
        for _ in range(_FOREIGN_A_USER.get(name, 0) if others and questions else 0):
            foreign = replace(chance.choice(questions), evidence=())
            yield _ask(name, user % FOLDS, chance.choice(others), foreign, embedder)


def _everyday(fold: int, hosts: list[list[Store]], embedder: Embedder, shelf: Shelf) -> Iterator[Trial]:
    chance, unrelated = random.Random(fold), unrelated_questions(fold, FOLDS)
    padding = [turn.text for turn in hosts[-1][fold].case.turns if turn.role == "assistant"]
    for number, (case, unanswerable) in enumerate(small_cases(fold, FOLDS)):
        turns = [replace(turn, id=f"e{turn.id}") for turn in turns_of_case(case)]
        turns = [replace(turn, sources=(replace(turn.sources[0], episode_id=turn.id),)) for turn in turns]
        entries = entries_of(_in_form(_FORMS[number % len(_FORMS)], turns, chance.choice(padding), shelf), embedder)
        index = index_of(entries, embedder.dimension)
        others = (*(replace(other, evidence=()) for other in unanswerable[:2]), chance.choice(unrelated))
        yield from (_ask("everyday", fold, index, asked, embedder) for asked in (*case.questions, *others))
        if len(turns) >= _FEWEST_PLANTED:
            host = index_of(chance.choice(chance.choice(hosts)).entries + entries, embedder.dimension)
            asking = (*case.questions, *chance.sample(unrelated, 2))
            yield from (_ask("planted", fold, host, asked, embedder) for asked in asking)


def _lookalikes(fold: int, embedder: Embedder) -> Iterator[Trial]:
    for said, given, questions in lookalike_cases(fold, FOLDS):
        memories = turns_of_case(Case("", (*said, *given), ()))
        memories[len(said) :] = map(_as_fact, memories[len(said) :])
        index = index_of(entries_of(memories, embedder), embedder.dimension)
        yield from (_ask("lookalikes", fold, index, asked, embedder) for asked in questions)


def _in_form(form: str, turns: list[Memory], padding: str, shelf: Shelf) -> list[Memory]:
    """The ways in which a fact arrives. In the public sets an assistant's reply is almost never evidence."""
    match form:
        case "extracted":
            return turns + claims_of(turns, shelf)
        case "given":
            return [_as_fact(turn) for turn in turns]
        case "replied":
            return [replace(turn, role="assistant") for turn in turns]
        case "buried":
            return [replace(turn, text=f"{padding[:500]}\n{turn.text}") for turn in turns]
        case _:
            return turns


def _as_fact(turn: Memory) -> Memory:
    """As if given directly. It keeps a source, whose turn is not stored, so that it can be told from the others."""
    return replace(
        turn,
        layer="semantic",
        kind="fact",
        role=None,
        sources=(replace(turn.sources[0], episode_id=f"{turn.id} unstored"),),
    )
