"""The keys under which a claim is filed, so that those it bears on can be found without reading the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from trodden.domain.claim import Mention
from trodden.domain.entity import Sighting
from trodden.domain.user import User
from trodden.reconcile import entities
from trodden.reconcile.claims import lookup_keys
from trodden.reconcile.held import Held


def entity_keys(user: User, mentions: Iterable[Mention]) -> list[int]:
    return [user.number("entity", key) for mention in mentions for key in entities.keys(mention)]


def with_keys(claim: Held, user: User) -> Held:
    return replace(claim, keys=tuple(user.number("claim", key) for key in lookup_keys(claim.known)))


def filed(claims: Sequence[Held], directory: entities.Directory, user: User) -> tuple[list[Held], list[Sighting]]:
    """New claims with their subjects resolved and their keys set, and the entities that they name."""
    keyed, sightings = [], []
    for claim in claims:
        conversation = claim.record.conversation
        seen = [
            Sighting(directory.place(mention, conversation), mention, conversation, claim.id)
            for mention in dict.fromkeys(claim.mentions)
            if mention.name or mention.relation
        ]
        subject = next((sighting.entity for sighting in seen if sighting.mention.is_subject), None)
        keyed.append(with_keys(replace(claim, stance=replace(claim.stance, subject_key=subject)), user))
        sightings += seen
    return keyed, sightings
