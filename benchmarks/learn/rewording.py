"""Rewords a question by rule. That is easier on Trodden than a person's rewording would be."""

import random
from pathlib import Path

from trodden.retrieve.words import STOP_WORDS

_SYNONYMS = dict(line.split() for line in Path(__file__).with_name("synonyms.txt").read_text().splitlines())
_FRAMES = ("Remind me: {}?", "I was wondering, {}", "{}, if you know?", "Quick question: {}", "Do you recall {}?")


def reworded(question: str, chance: random.Random) -> str:
    """Another frame, a synonym wherever the list has one, and one word of substance fewer if it has three or more."""
    words = question.rstrip("?. ").split()
    words = [_SYNONYMS.get(word, word) for word in [words[0].lower(), *words[1:]]]
    substance = [place for place, word in enumerate(words) if word.islower() and word not in STOP_WORDS]
    if len(substance) >= 3:
        del words[chance.choice(substance)]
    return chance.choice(_FRAMES).format(" ".join(words))
