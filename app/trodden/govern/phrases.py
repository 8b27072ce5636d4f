"""Finds many short phrases in one pass over a clause's words.

A phrase is steps split by spaces. A step is one word, `a|b` for either, `@name` for any word of a class, or `_` for
any word at all; `?` after it makes it optional, and `..` stands for up to three words.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Label = TypeVar("Label")
Keys = tuple[str, ...]
"""All that one word answers to: its own form, and shapes such as `<number>`."""
ANY = "_"


@dataclass(slots=True)
class _Node(Generic[Label]):
    by_step: dict[str, "_Node[Label]"] = field(default_factory=dict)
    by_key: dict[str, list["_Node[Label]"]] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)


class Phrases(Generic[Label]):
    def __init__(self, classes: Mapping[str, Sequence[str]], normalise: Callable[[str], str]) -> None:
        self._root: _Node[Label] = _Node()
        self._normalise = normalise
        self._classes_of: dict[str, list[str]] = {}
        self._known = {f"@{name}" for name in classes}
        for name, words in classes.items():
            for word in {normalise(word) for word in words}:
                self._classes_of.setdefault(word, []).append(f"@{name}")

    def add(self, phrase: str, label: Label) -> None:
        ends = [self._root]
        for step in phrase.replace("..", "_? _? _?").split():
            reached = [self._child(node, step.removesuffix("?")) for node in ends]
            ends = list({id(node): node for node in reached + (ends if step.endswith("?") else [])}.values())
        for node in ends:
            node.labels.append(label)

    def find(self, words: Sequence[Keys]) -> Iterator[tuple[int, int, Label]]:
        """Each match, as its first word, the word after its last, and its label."""
        active: list[tuple[int, _Node[Label]]] = []
        for position, own in enumerate(words):
            keys = [ANY, *own]
            for key in own:
                keys += self._classes_of.get(key, ())
            active.append((position, self._root))
            active = [
                (start, child)
                for start, node in active
                for key in keys
                if key in node.by_key
                for child in node.by_key[key]
            ]
            for start, node in active:
                for label in node.labels:
                    yield start, position + 1, label

    def _child(self, node: _Node[Label], step: str) -> _Node[Label]:
        if step not in node.by_step:
            child = node.by_step[step] = _Node()
            for word in step.split("|"):
                if word.startswith("@") and word not in self._known:
                    raise ValueError(f"The word lists use {word}, which no section defines.")
                node.by_key.setdefault(word if word in self._known else self._normalise(word), []).append(child)
        return node.by_step[step]
