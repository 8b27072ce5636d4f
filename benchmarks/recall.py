"""Evidence recall through the HTTP API, with default settings and every consent allowed, beside plain BM25."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from benchmarks.bm25 import Bm25
from benchmarks.deployment import Client, Deployment, deployed
from benchmarks.sets import CONVERSATION_SETS, Case, SetQuestion, read_set, recall_at

_LIMIT = 20
_STRANGERS_QUESTIONS = 20


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench recall", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the sets, as NAME.jsonl.xz")
    parser.add_argument("--sets", nargs="+", help="default: each conversation set that is in the folder")
    parser.add_argument("-k", type=int, default=10, help="how many refs count (default 10)")
    parser.add_argument("--users", type=int, help="only the first so many of each set")
    parser.add_argument("--deep", action="store_true", help="also with `effort: deep`")
    parser.add_argument("--cold", action="store_true", help="also from Postgres alone, with `force`")
    parser.add_argument("--data-dir", type=Path, help="keep the stores here, so that a later run need not ingest")
    arguments = parser.parse_args()
    present = [name for name in CONVERSATION_SETS if (arguments.folder / f"{name}.jsonl.xz").exists()]
    sets = {
        name: read_set(arguments.folder, name)[: arguments.users] for name in arguments.sets or present or ["locomo"]
    }
    variants: dict[str, dict[str, object]] = {"Trodden": {}}
    if arguments.deep:
        variants["deep"] = {"effort": "deep"}
    if arguments.cold:
        variants["cold"] = {"force": True}

    with deployed(arguments.data_dir) as deployment:
        for name, cases in sets.items():
            scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
            with Progress(console=Console(stderr=True), transient=True) as progress:
                clients = _ingest(deployment, name, cases, progress)
                task = progress.add_task(f"{name}: asking", total=sum(len(case.questions) for case in cases))
                for case, client in zip(cases, clients, strict=True):
                    for question, columns in _ask(client, case, variants, arguments.k):
                        for column, score in columns.items():
                            scores["all"][column].append(score)
                            scores[question.kind][column].append(score)
                        progress.advance(task)
            _report(f"{name}: recall@{arguments.k}", scores)
            if len(cases) > 1:
                print(f"Questions from another user's history that got nothing: {_unanswered(cases, clients):.1%}\n")


def _ingest(deployment: Deployment, name: str, cases: Sequence[Case], progress: Progress) -> list[Client]:
    task = progress.add_task(f"{name}: remembering", total=sum(len(case.turns) for case in cases))
    clients = [Client(deployment, f"{name}-{case.id}") for case in cases]
    for case, client in zip(cases, clients, strict=True):
        client.allow_everything()
        client.remember(case.turns)
        client.wait_until_done()
        progress.advance(task, len(case.turns))
    return clients


def _ask(
    client: Client, case: Case, variants: dict[str, dict[str, object]], k: int
) -> Iterator[tuple[SetQuestion, dict[str, float]]]:
    baseline = Bm25([f"{turn.name or ''} {turn.text}" for turn in case.turns])
    client.wait_until_loaded()
    for question in case.questions:
        plain = [case.turns[number].ref for number in baseline.best(question.text, _LIMIT)]
        answers = {column: _resolve(client, question, **options) for column, options in variants.items()}
        columns = {"BM25": recall_at(k, plain, question.evidence)}
        columns |= {column: recall_at(k, _refs(results), question.evidence) for column, results in answers.items()}
        in_context = _refs([result for result in answers["Trodden"] if result["in_context"]])
        columns["in context"] = recall_at(len(in_context), in_context, question.evidence)
        yield question, columns


def _resolve(client: Client, question: SetQuestion, **options: object) -> Any:
    now = question.asked_at.isoformat()
    return client.resolve(question.text, now=now, limit=_LIMIT, learn=False, **options)["results"]


def _refs(results: Any) -> list[str | None]:
    return [source["ref"] for result in results for source in result["sources"]]


def _unanswered(cases: Sequence[Case], clients: Sequence[Client]) -> float:
    """Each user is asked some of the next user's questions."""
    return fmean(
        not _resolve(client, question)
        for client, other in zip(clients, [*cases[1:], cases[0]], strict=True)
        for question in other.questions[:: max(1, len(other.questions) // _STRANGERS_QUESTIONS)]
    )


def _report(title: str, scores: dict[str, dict[str, list[float]]]) -> None:
    table = Table("kind", "questions", *scores["all"], title=title)
    for kind in sorted(scores, key=lambda kind: (kind == "all", kind)):
        table.add_row(
            kind, str(len(scores[kind]["BM25"])), *(f"{fmean(column):.3f}" for column in scores[kind].values())
        )
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
