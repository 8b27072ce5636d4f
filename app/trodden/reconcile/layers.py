"""Each layer's write rule. Turns are append-only, and the semantic layer's rule is reconciling itself."""

from dataclasses import replace

from trodden.domain.claim import Claim
from trodden.domain.memory import Authority, Layer, Origin

RULING_LAYERS: tuple[Layer, ...] = ("procedural", "identity")
"""These shape how an agent behaves, so only the person's own word puts something there unconfirmed."""
IDENTITY_ENTRIES = 100
"""Identity is read on every call, so it is kept small."""
EXTRACTED_IDENTITY_ENTRIES = 24
"""Past this many entries, extraction leaves the rest of the room to what is written there on purpose."""


def authority_of(layer: Layer, origin: Origin, *, governed: bool) -> Authority:
    return "guidance" if governed and origin == "stated" and layer in RULING_LAYERS else "context"


def needs_confirming(layer: Layer, origin: Origin) -> bool:
    return origin == "inferred" or (origin == "observed" and layer in RULING_LAYERS)


def placed(claim: Claim, origin: Origin) -> Claim:
    """An extracted claim in a layer that it may enter. Its origin is its turn's, whatever the extractor said."""
    if origin == "stated" and (claim.layer == "procedural" or (claim.layer == "identity" and not claim.valid_until)):
        return replace(claim, origin=origin)
    kind = "fact" if claim.kind == "procedure" else claim.kind
    return replace(claim, origin=origin, layer="semantic", kind=kind)
