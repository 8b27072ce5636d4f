"""The best part of a long text."""

from trodden.domain.memory import Span
from trodden.retrieve.sentences import split_sentences

_GAP = "…"


def excerpt(text: str, best: Span | None, length: int) -> str:
    """About `length` characters: the best sentence, then those after and before it in turn, as many as fit."""
    if len(text) <= length:
        return text
    start, end = (min(best.start, len(text)), min(best.end, len(text))) if best else (0, 0)
    if end - start <= length:
        low = max(0, start - length)
        cuts = [low + cut for _, cut in split_sentences(text[low : end + length + 1])]
        earlier = [cut for cut in ([0] if low == 0 else []) + cuts if cut < start]
        later = [cut for cut in reversed(cuts) if cut > end]
        while earlier or later:
            if later and (cut := later.pop()) - start <= length:
                end = cut
            if earlier and end - (cut := earlier.pop()) <= length:
                start = cut
    if not 0 < end - start <= length:
        end = max(text.rfind(" ", start + length // 2, start + length), 0) or start + length
    return f"{_GAP if start else ''}{text[start:end].strip()}{_GAP if end < len(text) else ''}"
