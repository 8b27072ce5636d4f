"""Plain BM25 over turns, as the baseline. It shares no code with Trodden's ranker."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import Stemmer

_K1, _B = 1.2, 0.75
_STEMMER = Stemmer.Stemmer("english")


def _stems(text: str) -> list[str]:
    return list(_STEMMER.stemWords(re.findall(r"\w+", text.lower())))


class Bm25:
    def __init__(self, texts: Sequence[str]) -> None:
        self._postings: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._lengths = []
        for number, text in enumerate(texts):
            stems = _stems(text)
            self._lengths.append(len(stems))
            for stem, count in Counter(stems).items():
                self._postings[stem].append((number, count))
        self._mean_length = sum(self._lengths) / len(texts)

    def best(self, query: str, limit: int) -> list[int]:
        scores: dict[int, float] = defaultdict(float)
        for stem in dict.fromkeys(_stems(query)):
            postings = self._postings.get(stem, [])
            rarity = math.log(1 + (len(self._lengths) - len(postings) + 0.5) / (len(postings) + 0.5))
            for number, count in postings:
                damping = _K1 * (1 - _B + _B * self._lengths[number] / self._mean_length)
                scores[number] += rarity * count * (_K1 + 1) / (count + damping)
        return sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
