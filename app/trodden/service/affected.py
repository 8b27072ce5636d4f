"""What a correction or a revocation did to memories that the caller did not name."""

from dataclasses import dataclass
from typing import Literal

from trodden.service.visibility import Shift

Effect = Literal[
    "revoked", "restored", "masked", "unmasked", "corrected", "proposed", "deleted", "relinked", "reinstated"
]


@dataclass(frozen=True, slots=True)
class Affected:
    id: str
    action: Effect


def effect_of(shift: Shift) -> Effect:
    before, after = shift
    if (before.hidden == "revoked") != (after.hidden == "revoked"):
        return "revoked" if after.hidden == "revoked" else "restored"
    return (
        "unmasked" if sum(map(str.isalnum, after.shown or "")) > sum(map(str.isalnum, before.shown or "")) else "masked"
    )
