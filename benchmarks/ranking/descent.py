"""Fits a `Network` by gradient descent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from trodden.retrieve.arrays import Floats, Rows
from trodden.retrieve.network import Network

Slope = Callable[[Rows, Floats], Floats]
"""From some groups' places and their rows' scores, to the slope of the loss at each score."""
_BATCH = 32


@dataclass(frozen=True, slots=True)
class Recipe:
    units: int
    members: int
    """Networks fitted from different starts. Their mean is one wider network, and steadier than any of them."""
    epochs: int
    rate: float
    decay: float
    linear_decay: float
    dropout: float


def descend(inputs: Sequence[str], tables: Floats, present: Floats, slope: Slope, recipe: Recipe) -> Network:
    """`tables` is by group, row and input; `present` says which rows are real."""
    real = tables[present > 0]
    mean, spread = real.mean(axis=0), np.maximum(real.std(axis=0), 0.02)
    # A rare flag would otherwise be scaled up until it could outweigh everything.
    spread = np.where(np.isin(real[::7], (0, 1)).mean(axis=0) > 0.9, np.maximum(spread, 0.25), spread)
    scaled = ((tables - mean) / spread).astype(np.float32)
    members = [_descend(scaled, slope, recipe, np.random.default_rng(seed)) for seed in range(recipe.members)]
    linear = np.mean([member[0] for member in members], axis=0) / spread
    hidden = np.hstack([member[1] for member in members]) / spread[:, None]
    hidden_bias = np.hstack([member[2] for member in members]) - mean @ hidden
    output = np.hstack([member[3] for member in members]) / len(members)
    bias = float(np.mean([member[4] for member in members]) - mean @ linear)
    return Network(tuple(inputs), linear.astype(np.float32), bias, hidden.astype(np.float32), hidden_bias, output)


def _descend(tables: Floats, slope: Slope, recipe: Recipe, chance: np.random.Generator) -> list[Floats]:
    groups, rows, width = tables.shape
    shapes = ((width,), (width, recipe.units), (recipe.units,), (recipe.units,), (1,))
    spreads = (0, 0.5 / np.sqrt(width), 0, 0.1, 0)
    weights = [chance.normal(0, s, shape).astype(np.float32) for s, shape in zip(spreads, shapes, strict=True)]
    means, squares = [np.zeros_like(each) for each in weights], [np.zeros_like(each) for each in weights]
    decays = (recipe.linear_decay, recipe.decay, 0, recipe.decay, 0)
    steps = recipe.epochs * groups // _BATCH
    for step in range(1, steps + 1):
        linear, hidden, hidden_bias, output, bias = weights
        batch = chance.integers(groups, size=_BATCH)
        # Whole inputs are dropped for a group, so that no one signal becomes the only way to an answer.
        kept = (chance.random((_BATCH, 1, width), np.float32) >= recipe.dropout) / np.float32(1 - recipe.dropout)
        x = (tables[batch] * kept).reshape(-1, width)
        active = np.maximum(x @ hidden + hidden_bias, 0)
        scores = x @ linear + active @ output + bias
        d = (slope(batch, scores.reshape(_BATCH, rows)).ravel() / _BATCH).astype(np.float32)
        inner = (active > 0) * output * d[:, None]
        gradients = (d @ x, x.T @ inner, inner.sum(axis=0), d @ active, d.sum(keepdims=True))
        rate = recipe.rate * min(1, 2 * (1 - step / steps))
        for weight, gradient, decay, mean, square in zip(weights, gradients, decays, means, squares, strict=True):
            gradient = gradient + np.asarray(decay) * weight
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            weight -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
    return list(weights)
