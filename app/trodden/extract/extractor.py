"""What the worker asks of an extractor."""

from collections.abc import Sequence
from typing import Protocol

from trodden.domain.claim import Extraction, Turn


class Extractor(Protocol):
    async def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        """One extraction for each turn, in order. Raises `StageError` when it cannot finish."""
        ...
