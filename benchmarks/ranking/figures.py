"""What is measured of one trial, through the same calls that the service makes."""

from collections.abc import Sequence

import numpy as np

from benchmarks.ranking.trials import Trial
from benchmarks.sets import recall_at
from trodden.domain.question import Hit
from trodden.retrieve.network import Weights
from trodden.retrieve.ranker import rank


def _recall(trial: Trial, hits: Sequence[Hit]) -> float:
    refs = [source.ref for hit in hits for source in trial.index.at(trial.index.rows[hit.id]).sources]
    return recall_at(10, refs, trial.evidence)


def measure_trial(trial: Trial, weights: Weights) -> dict[str, float]:
    hits = rank(trial.index, trial.query, weights).hits
    if not trial.evidence:
        return {"nothing for another's question": not hits}
    if not trial.with_claims:
        return {"recall@10 with no claims": _recall(trial, hits)}
    return {"recall@10": _recall(trial, hits), "first result is evidence": _recall(trial, hits[:1]) > 0}


class Table:
    """Means by figure and set."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, list[float]]] = {}

    def add(self, column: str, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self._values.setdefault(name, {}).setdefault(column, []).append(value)

    def __str__(self) -> str:
        columns = list(dict.fromkeys(column for row in self._values.values() for column in row))
        lines = [["", *columns], ["---"] * (len(columns) + 1)]
        for name, row in self._values.items():
            lines.append([name, *(f"{np.mean(row[column]):.3f}" if column in row else "" for column in columns)])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
