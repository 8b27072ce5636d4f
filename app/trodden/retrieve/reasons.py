"""Says why a memory was returned, from what each group of signals added to its score. Holds no remembered words."""

from functools import cache

import numpy as np

from trodden.retrieve.arrays import Floats
from trodden.retrieve.network import Network

_PHRASES = {
    "words": "has {:.0%} of the question's words by weight",
    "meaning": "is close in meaning ({:.2f})",
    "claim": "states a claim that matches",
    "reply": "answers a question that matches",
    "nearby": "the turns around it match",
    "conversation": "its conversation is on the topic",
    "speaker": "is from or about the person named",
    "role": "is from the side of the conversation asked about",
    "time": "is from about the time asked for",
    "answer": "holds the kind of detail asked for",
}
# A group is named only if this signal reaches this value, so that every phrase is true.
_GROUNDS = {
    "words": ("words.coverage", 0.01),
    "meaning": ("meaning.sentence", 0.15),
    "claim": ("claim.meaning", 0.4),
    "reply": ("reply.to_matching_question", 0.4),
    "nearby": ("nearby.coverage", 0.2),
    "conversation": ("conversation.coverage", 0.4),
    "speaker": ("speaker.named", 1),
    "time": ("time.happened", 0.5),
}
_GROUPS = tuple(_PHRASES)
_MOST_PHRASES = 3


@cache
def _membership(inputs: tuple[str, ...]) -> Floats:
    """Differences from the best candidate are left out: they say how a memory compares, not why it matched."""
    return np.array(
        [[name.startswith(f"{group}.") and not name.endswith("behind_best") for group in _GROUPS] for name in inputs],
        np.float32,
    )


def explain(network: Network, table: Floats) -> list[tuple[str, dict[str, float]]]:
    """A reason and the numbers behind it, for each row of the table."""
    added = ((network.slopes(table) * table) @ _membership(network.inputs)).astype(float).round(3).tolist()
    names = [name for name, _ in _GROUNDS.values()]
    values = table[:, [network.inputs.index(name) for name in names]].astype(float).round(3).tolist()
    return [
        _explain(dict(zip(_GROUPS, parts, strict=True)), dict(zip(names, measured, strict=True)))
        for parts, measured in zip(added, values, strict=True)
    ]


def _explain(added: dict[str, float], measured: dict[str, float]) -> tuple[str, dict[str, float]]:
    phrases: list[str] = []
    for group in sorted(added, key=added.__getitem__, reverse=True):
        if len(phrases) == _MOST_PHRASES or added[group] < 0.1:
            break
        name, least = _GROUNDS.get(group, ("", 0))
        if measured.get(name, 0) >= least:
            phrases.append(_PHRASES[group].format(measured.get(name)))
    reason = "; ".join(phrases) or "is a weak match, among the nearest that there are"
    signals = {group: part for group, part in added.items() if part}
    return reason, signals | {"coverage": measured["words.coverage"], "cosine": measured["meaning.sentence"]}
