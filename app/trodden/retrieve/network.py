"""The fitted models: each is a linear part plus one small hidden layer. `scripts/bench fit` writes their file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from trodden.domain.errors import StartupError
from trodden.retrieve.arrays import Floats, Rows
from trodden.retrieve.signals import Evidence

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Network:
    inputs: tuple[str, ...]
    linear: Floats
    bias: float
    hidden: Floats
    """By input, then unit."""
    hidden_bias: Floats
    output: Floats

    @classmethod
    def from_json(cls, raw: Mapping[str, Any]) -> "Network":
        table = np.array(list(raw["inputs"].values()), np.float32)
        biases, output = np.array(raw["hidden_bias"], np.float32), np.array(raw["output"], np.float32)
        return cls(tuple(raw["inputs"]), table[:, 0].copy(), raw["bias"], table[:, 1:].copy(), biases, output)

    def table(self, evidence: Evidence) -> Floats:
        """One row a candidate, one column an input."""
        return evidence.table.take(_places(self.inputs, evidence.names), axis=0).T

    def score(self, table: Floats) -> Floats:
        scores: Floats = table @ self.linear + np.maximum(table @ self.hidden + self.hidden_bias, 0) @ self.output
        return scores + np.float32(self.bias)

    def slopes(self, table: Floats) -> Floats:
        """How much each row's score moves with each of its inputs."""
        slopes: Floats = self.linear + ((table @ self.hidden + self.hidden_bias > 0) * self.output) @ self.hidden.T
        return slopes


@cache
def _places(inputs: tuple[str, ...], names: tuple[str, ...]) -> Rows:
    return np.array([names.index(name) for name in inputs])


@dataclass(frozen=True, slots=True)
class Weights:
    order: Network
    """Scores the candidates of one question against each other."""
    relevance: Network
    """The log odds that a memory answers the question, rather than being the nearest thing in an unrelated store."""
    min_relevance: float
    cross_encoder: float
    """What a point of the cross-encoder's score adds to `order`'s."""


@cache
def fitted_weights(path: Path | None = None) -> Weights:
    """Those in the package, unless a file of others is named."""
    try:
        raw = json.loads((path or WEIGHTS).read_bytes())
        order, relevance = Network.from_json(raw["order"]), Network.from_json(raw["relevance"])
        weights = Weights(order, relevance, float(raw["min_relevance"]), float(raw["cross_encoder"]))
        for network in (order, relevance):
            network.score(np.zeros((1, len(network.inputs))))
    except OSError as error:
        raise StartupError(f"TRODDEN_RANKER_WEIGHTS: cannot read {path} ({error.strerror}).") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise StartupError(f"TRODDEN_RANKER_WEIGHTS: {path} is not a file that `scripts/bench fit` wrote.") from None
    if path and (unknown := _inputs(weights) - _inputs(fitted_weights())):
        raise StartupError(f"TRODDEN_RANKER_WEIGHTS: this version has no signal `{min(unknown)}`. Fit them again.")
    return weights


def _inputs(weights: Weights) -> set[str]:
    return {*weights.order.inputs, *weights.relevance.inputs}
