"""Says how a walked result was reached, as a chain that a person can read."""

from collections.abc import Mapping

from msgspec.structs import replace

from trodden.domain.memory import Memory
from trodden.domain.question import Hit
from trodden.retrieve.walks.detours import LINKED

_QUOTED = 48


def with_chain(hit: Hit, memories: Mapping[str, Memory]) -> Hit:
    """Done last, since a hit is cached and must hold no remembered words."""
    if not hit.path:
        return hit
    chain = ""
    for step in hit.path:
        start, relation = memories.get(str(step["from"])), str(step["relation"]).replace("_", " ")
        arrow = f"—{relation}→" if step["direction"] == "forward" else f"←{relation}—"
        chain += f"{_quoted(start.text) if start else 'a memory'} {arrow} "
    if hit.reason.startswith(LINKED):
        return replace(hit, reason=f"Reached by {chain}this{hit.reason.removeprefix(LINKED)}")
    return replace(hit, reason=f"{hit.reason[:-1]}: {chain}this.")


def _quoted(text: str) -> str:
    words = " ".join(text[: 4 * _QUOTED].split())
    return f"“{words}”" if len(words) <= _QUOTED else f"“{words[:_QUOTED].rsplit(' ', 1)[0]}…”"
