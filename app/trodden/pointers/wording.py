"""A pointer and its value as text: for the index, and for `context`."""

from typing import Any

from trodden.assemble.excerpts import excerpt
from trodden.assemble.lines import plain
from trodden.assemble.tokens import count_tokens
from trodden.domain.memory import Span
from trodden.domain.pointer import Resolved
from trodden.pointers.values import as_text, leaves
from trodden.retrieve.sentences import split_sentences
from trodden.retrieve.words import terms_of

INDEXED_CHARS = 20_000
_CHARS_A_TOKEN = 4
_SHORTEST, _LONGEST = 160, 5_500
_FRAME_TOKENS = 100
"""What `context` puts around a line: its tags, warning, heading, date and id."""
_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60))


def searchable(data: Any) -> str:
    """The opening of a value, a field to a line."""
    lines, length = [], 0
    for name, leaf in leaves(without_bytes(data)):
        if leaf is not None:
            lines.append(f"{name}: {leaf}" if name else str(leaf))
            if (length := length + len(lines[-1])) > INDEXED_CHARS:
                break
    return "\n".join(lines)[:INDEXED_CHARS]


def line_for(description: str, resolved: Resolved, query: str, tokens: int) -> str:
    """As much of the value as fits that many tokens of `context`: the part that shares most with the query."""
    if resolved.tier is None:
        return f"{description} (no value: {resolved.error})"
    notes = [_age(resolved.age_s or 0), *["stale"] * resolved.stale, *["incomplete"] * resolved.partial]
    head, text = f"{description} ({', '.join(notes)}): ", as_text(without_bytes(resolved.value))
    room = tokens - _FRAME_TOKENS - count_tokens(head)
    length = min(max(room * _CHARS_A_TOKEN, _SHORTEST), _LONGEST)
    best = _best(text[:INDEXED_CHARS], query) if query and len(text) > _SHORTEST else None
    while count_tokens(plain(part := excerpt(text, best, length))) > room and length > _SHORTEST:
        length = max(length * 3 // 4, _SHORTEST)
    return head + part


def without_bytes(data: Any) -> Any:
    if isinstance(data, dict) and data.keys() == {"media_type", "base64"}:
        return {"media_type": data["media_type"]}
    return data


def _best(text: str, query: str) -> Span | None:
    wanted, spans = set(terms_of(query)), split_sentences(text)
    found = [wanted.intersection(terms_of(text[start:end])) for start, end in spans]
    weight = {term: 1 / sum(term in terms for terms in found) for term in set().union(*found)}
    if not weight:
        return None
    return Span(*spans[max(range(len(spans)), key=lambda place: sum(weight[term] for term in found[place]))])


def _age(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= 2 * size), ("s", 1))
    return f"{int(seconds // size)} {unit} old"
