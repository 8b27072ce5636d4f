"""The real local extractor, loaded once, and turns to give it."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from benchmarks.extract import make_turn, open_extractor

NOW = datetime(2026, 1, 14, 10, tzinfo=UTC)
"""A Wednesday."""

extractor = cache(open_extractor)


def turn(text, **fields):
    return replace(make_turn(text, NOW), **fields)


def extraction(text, **fields):
    return extractor().extract_batch([turn(text, **fields)])[0]


def claims(text, **fields):
    return extraction(text, **fields).claims


def texts(text, **fields):
    return [claim.text for claim in claims(text, **fields)]
