"""Counts the values of a JSON text before it is parsed: each tiny one costs far more memory than its bytes."""

import re

from trodden.domain.patterns import repeated

_STRING = re.compile(r'"[^"\\]*+' + repeated(r'\\.[^"\\]*+') + '"?', re.DOTALL)


def has_more_values(text: str, most: int) -> bool:
    return _marks(text) > most and _marks(_STRING.sub("", text, count=2 * most)) > most


def _marks(text: str) -> int:
    """Every value but the outermost follows a comma or an opening bracket."""
    return text.count(",") + text.count("[") + text.count("{")
