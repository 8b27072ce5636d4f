"""Whether one memory can stand for another that states the same fact."""

from trodden.domain.record import Record
from trodden.retrieve.words import terms_of

_SELF = frozenset(terms_of("user"))


def absorbs(keeper: Record, other: Record) -> bool:
    """Nothing that a caller gave with `other` would be lost: no word, label, evidence or authority."""
    if other.derived_from or keeper.derived_from or not set(other.sensitivity) <= set(keeper.sensitivity):
        return False
    if other.layer not in (keeper.layer, "semantic") or (other.authority, keeper.authority) == ("guidance", "context"):
        return False
    return not other.direct or (
        other.kind in (keeper.kind, "fact")
        and other.valid_until == keeper.valid_until
        and other.metadata.items() <= keeper.metadata.items()
        and set(terms_of(other.text)) - _SELF <= set(terms_of(keeper.text))
    )
