"""The fitted models: each is a linear part plus one small hidden layer. `scripts/bench fit` writes their file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from trodden.retrieve.arrays import Floats
from trodden.retrieve.signals import Signals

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

    def table(self, signals: Signals, count: int) -> Floats:
        """One row a candidate, one column an input."""
        table = np.empty((len(self.inputs), count), np.float32)
        for place, name in enumerate(self.inputs):
            table[place] = signals[name]
        return table.T

    def score(self, table: Floats) -> Floats:
        scores: Floats = table @ self.linear + np.maximum(table @ self.hidden + self.hidden_bias, 0) @ self.output
        return scores + np.float32(self.bias)

    def slopes(self, table: Floats) -> Floats:
        """How much each row's score moves with each of its inputs."""
        slopes: Floats = self.linear + ((table @ self.hidden + self.hidden_bias > 0) * self.output) @ self.hidden.T
        return slopes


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
def fitted_weights() -> Weights:
    raw = json.loads(WEIGHTS.read_bytes())
    order, relevance = Network.from_json(raw["order"]), Network.from_json(raw["relevance"])
    return Weights(order, relevance, raw["min_relevance"], raw["cross_encoder"])
