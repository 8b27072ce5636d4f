"""Says why a memory was returned, from what each group of signals added to its score. Holds no remembered words."""

from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from trodden.retrieve.arrays import Floats, Rows, rounded
from trodden.retrieve.network import Network


class _Ground(NamedTuple):
    """A group is named only if one of these signals reaches `least`, so that its phrase is true."""

    phrase: str
    signals: tuple[str, ...]
    least: float


_GROUNDS = {
    "words": _Ground("has {:.0%} of the question's words by weight", ("words.coverage",), 0.01),
    "meaning": _Ground("is close in meaning ({:.2f})", ("meaning.sentence", "meaning.whole"), 0.15),
    "claim": _Ground("states a claim that matches", ("claim.meaning",), 0.4),
    "reply": _Ground("answers a question that matches", ("reply.to_matching_question",), 0.4),
    "nearby": _Ground("a turn beside it matches", ("nearby.words_before", "nearby.words_after"), 0.2),
    "conversation": _Ground(
        "its conversation is on the topic", ("conversation.best_earlier", "conversation.best_later"), 0.1
    ),
    "speaker": _Ground("is from or about the person named", ("speaker.named",), 1),
    "role": _Ground("is the assistant's own answer", ("role.assistant_asked_for",), 1),
    "time": _Ground("is from about the time asked for", ("time.happened",), 0.5),
    "answer": _Ground("holds the kind of detail asked for", ("answer.has_time", "answer.has_number"), 1),
}
_GROUPS = tuple(_GROUNDS)
_PHRASES = [ground.phrase for ground in _GROUNDS.values()]
_LEAST = np.array([ground.least for ground in _GROUNDS.values()])
_LEAST_PART = 0.1
_MOST_PHRASES = 3


@cache
def _layout(inputs: tuple[str, ...]) -> tuple[Floats, Rows]:
    """Each input's group, and the places of each group's first and last ground.

    Differences from the best candidate are left out: they say how a memory compares, not why it matched.
    """
    groups = [[name.startswith(f"{group}.") and "behind_best" not in name for group in _GROUPS] for name in inputs]
    grounds = [[inputs.index(ground.signals[end]) for ground in _GROUNDS.values()] for end in (0, -1)]
    return np.array(groups, np.float32), np.array(grounds)


def explain(network: Network, table: Floats) -> list[tuple[str, dict[str, float]]]:
    """A reason and the numbers behind it, for each row of the table."""
    groups, grounds = _layout(network.inputs)
    added = rounded((network.slopes(table) * table) @ groups)
    measured = rounded(np.maximum.reduce(table.T[grounds]).T)
    named = added * (measured >= _LEAST) * (added >= _LEAST_PART)
    largest = (-named).argsort(kind="stable")[:, :_MOST_PHRASES]
    explained = []
    for parts, values, weights, order in zip(
        added.tolist(), measured.tolist(), named.tolist(), largest.tolist(), strict=True
    ):
        phrases = [_PHRASES[group].format(values[group]) for group in order if weights[group]]
        signals = dict(compress(zip(_GROUPS, parts, strict=True), parts))
        signals["coverage"], signals["cosine"] = values[:2]
        explained.append(("; ".join(phrases) or "is a weak match, among the nearest that there are", signals))
    return explained
