"""Evidence recall through the HTTP API, with default settings and every consent allowed, beside plain BM25."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.console import Console
from rich.progress import track
from rich.table import Table

from benchmarks.bm25 import Bm25
from benchmarks.deployment import Client, Deployment, deployed
from benchmarks.sets import CONVERSATION_SETS, FOLDS, Case, SetQuestion, fold_of, read_set, recall_at

_ASIDE = Console(stderr=True)
_LIMIT = 20
_STRANGERS_QUESTIONS = 20
_VARIANTS: dict[str, dict[str, object]] = {
    "unbounded": {"min_relevance": 0},
    "cold": {"force": True},
    "deep": {"effort": "deep"},
}


class Scores:
    """One set's, by kind of question and then by column."""

    def __init__(self, name: str, cases: list[Case], k: int) -> None:
        self.name, self.cases, self._k = name, cases, k
        self._scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self._unanswered: list[bool] = []

    def client(self, deployment: Deployment, user: int) -> Client:
        return Client(deployment, f"{self.name}-{self.cases[user % len(self.cases)].id}")

    def ingest(self, deployment: Deployment) -> None:
        for user, case in enumerate(track(self.cases, f"{self.name}: remembering", console=_ASIDE, transient=True)):
            client = self.client(deployment, user)
            client.allow_everything()
            client.remember(case.turns)
            client.wait_until_done()

    def ask(self, deployment: Deployment, variants: Sequence[str], fold: int | None = None) -> None:
        for user, client, questions in self._turns(deployment, fold):
            turns = self.cases[user].turns
            baseline = Bm25([f"{turn.name or ''} {turn.text}" for turn in turns])
            for question in questions:
                self._add(question, "BM25", [turns[number].ref for number in baseline.best(question.text, _LIMIT)])
                results = _resolve(client, question)
                self._add(question, "Trodden", _refs(results))
                in_context = _refs([result for result in results if result["in_context"]])
                self._add(question, "in context", in_context, len(in_context))
                for variant in variants:
                    self._add(question, variant, _refs(_resolve(client, question, **_VARIANTS[variant])))
            if len(self.cases) > 1:
                self._ask_strangers(deployment, user, questions)

    def ask_unseen(self, deployment: Deployment) -> None:
        for _, client, questions in self._turns(deployment, None):
            for question in questions:
                self._add(question, "set left out", _refs(_resolve(client, question)))

    def report(self) -> None:
        scores = self._scores
        table = Table("kind", "questions", *scores["all"], title=f"{self.name}: recall@{self._k}")
        for kind in sorted(scores, key=lambda kind: (kind == "all", kind)):
            means = (f"{fmean(column):.3f}" for column in scores[kind].values())
            table.add_row(kind, str(len(scores[kind]["BM25"])), *means)
        Console(width=140).print(table)
        if self._unanswered:
            print(f"Questions from another user's history that got nothing: {fmean(self._unanswered):.1%}\n")

    def _turns(self, deployment: Deployment, fold: int | None) -> Iterator[tuple[int, Client, list[SetQuestion]]]:
        for user, case in enumerate(track(self.cases, f"{self.name}: asking", console=_ASIDE, transient=True)):
            answerable = enumerate(question for question in case.questions if question.evidence)
            if questions := [one for at, one in answerable if fold in (None, fold_of(len(self.cases), user, at))]:
                client = self.client(deployment, user)
                client.wait_until_loaded()
                yield user, client, questions

    def _ask_strangers(self, deployment: Deployment, user: int, questions: list[SetQuestion]) -> None:
        """The next three users are each asked some of this one's questions."""
        for other in range(user + 1, user + min(4, len(self.cases))):
            stranger = self.client(deployment, other)
            stranger.wait_until_loaded()
            some = questions[:: max(1, len(questions) // _STRANGERS_QUESTIONS)]
            self._unanswered += [not _resolve(stranger, question) for question in some]

    def _add(self, question: SetQuestion, column: str, refs: Sequence[str | None], k: int | None = None) -> None:
        for kind in ("all", question.kind):
            self._scores[kind][column].append(recall_at(k or self._k, refs, question.evidence))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench recall", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the sets, as NAME.jsonl.xz")
    parser.add_argument("--sets", nargs="+", help="default: each conversation set that is in the folder")
    parser.add_argument("-k", type=int, default=10, help="how many refs count (default 10)")
    parser.add_argument("--users", type=int, help="only the first so many of each set")
    parser.add_argument("--deep", action="store_true", help="also with `effort: deep`")
    parser.add_argument("--cold", action="store_true", help="also from Postgres alone, with `force`")
    parser.add_argument("--unbounded", action="store_true", help="also with `min_relevance: 0`")
    parser.add_argument("--held-out", type=Path, help="cross-validate, with the weights that `fit` wrote here")
    parser.add_argument("--data-dir", type=Path, help="keep the stores here, so that a later run need not ingest")
    arguments = parser.parse_args()
    present = [name for name in CONVERSATION_SETS if (arguments.folder / f"{name}.jsonl.xz").exists()]
    names = arguments.sets or present or ["locomo"]
    sets = [Scores(name, read_set(arguments.folder, name)[: arguments.users], arguments.k) for name in names]
    variants = [variant for variant in _VARIANTS if getattr(arguments, variant)]

    with tempfile.TemporaryDirectory(prefix="trodden-recall-") as scratch:
        data_dir = arguments.data_dir or Path(scratch, "data")
        with deployed(data_dir) as deployment:
            for each in sets:
                each.ingest(deployment)
                if not arguments.held_out:
                    each.ask(deployment, variants)
        if arguments.held_out:
            _cross_validate(data_dir, arguments.held_out.resolve(), sets, variants)
    for each in sets:
        each.report()


def _cross_validate(data_dir: Path, weights: Path, sets: Sequence[Scores], variants: Sequence[str]) -> None:
    def without(left_out: int | str) -> AbstractContextManager[Deployment]:
        return deployed(data_dir, "--no-worker", TRODDEN_RANKER_WEIGHTS=str(weights / f"without-{left_out}.json"))

    for fold in range(FOLDS):
        with without(fold) as deployment:
            for each in sets:
                each.ask(deployment, variants, fold)
    for each in sets:
        with without(each.name) as deployment:
            each.ask_unseen(deployment)


def _resolve(client: Client, question: SetQuestion, **options: object) -> Any:
    now = question.asked_at.isoformat()
    return client.resolve(question.text, now=now, limit=_LIMIT, learn=False, **options)["results"]


def _refs(results: Any) -> list[str | None]:
    return [source["ref"] for result in results for source in result["sources"]]


if __name__ == "__main__":
    main()
