"""Deciding which entity a mention is of. Making two people one is the worse error, so doubt makes a new entity."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from trodden.domain.claim import Mention
from trodden.domain.entity import Sighting
from trodden.reconcile.entities import relations
from trodden.reconcile.entities.names import agree, full_forms, overlap, person_name, plain


def keys(mention: Mention) -> frozenset[str]:
    """Two mentions that can be of one entity share a key."""
    found = set()
    if mention.name:
        found.add(plain(mention.name))
    if mention.name and mention.kind == "person":
        name = person_name(mention.name)
        found |= full_forms(name.given) if name.given else set()
        found |= {name.family} if name.family else set()
    if tie := _tie(mention):
        found.add("/".join(tie))
    return frozenset(found)


class Directory:
    """The entities that some mentions may be of. It learns from each mention that it places."""

    def __init__(self, sightings: Iterable[Sighting], new_id: Callable[[], str]) -> None:
        """`sightings` are oldest first, and hold all that is known of each entity among them."""
        self._new_id = new_id
        self._by_key: defaultdict[str, set[str]] = defaultdict(set)
        self._mentions: defaultdict[str, set[Mention]] = defaultdict(set)
        self._seen_in: defaultdict[str, set[str | None]] = defaultdict(set)
        self._last_seen: dict[str, int] = {}
        self._clock = 0
        for sighting in sightings:
            self._add(sighting)

    def place(self, mention: Mention, conversation: str | None = None) -> str:
        """The id of the entity that `mention` is of: a known one, or else a new one."""
        near = {entity for key in keys(mention) for entity in self._by_key[key]}
        latest_first = sorted(near, key=self._last_seen.__getitem__, reverse=True)
        choose = self._named if mention.name else self._unnamed
        entity = choose(mention, latest_first, conversation) or self._new_id()
        self._add(Sighting(entity, mention, conversation))
        return entity

    def _add(self, sighting: Sighting) -> None:
        for key in keys(sighting.mention):
            self._by_key[key].add(sighting.entity)
        self._mentions[sighting.entity].add(sighting.mention)
        self._seen_in[sighting.entity].add(sighting.conversation)
        self._clock += 1
        self._last_seen[sighting.entity] = self._clock

    def _named(self, mention: Mention, near: list[str], conversation: str | None) -> str | None:
        fitting = [entity for entity in near if _fits(mention, self._mentions[entity])]
        if tie := _tie(mention):
            tied = [entity for entity in near if tie in _ties(self._mentions[entity])]
            if known := [entity for entity in tied if entity in fitting]:
                return known[0]
            # "My sister" gets her name, unless there is another sister whom those words may have meant.
            if len(tied) == 1 and not _names(self._mentions[tied[0]]) and tie[1] not in relations.MANY:
                return tied[0]
        spelling = plain(mention.name or "")
        fitting = [entity for entity in fitting if spelling in map(plain, _names(self._mentions[entity]))] or fitting
        if len(fitting) > 1:
            here = [entity for entity in fitting if conversation and conversation in self._seen_in[entity]]
            fitting = here or [entity for entity in fitting if not _ties(self._mentions[entity])]
        return fitting[0] if fitting else None

    def _unnamed(self, mention: Mention, near: list[str], conversation: str | None) -> str | None:
        tie = _tie(mention)
        if tie is None or not near:
            return None
        if tie[1] in relations.SINGLE or (len(near) == 1 and tie[1] not in relations.MANY):
            return near[0]
        here = [entity for entity in near if conversation and conversation in self._seen_in[entity]]
        nameless = [entity for entity in near if not _names(self._mentions[entity])]
        return next(iter(here or nameless), None)


def _tie(mention: Mention) -> tuple[str, str] | None:
    return (plain(mention.owner or ""), relations.usual(mention.relation)) if mention.relation else None


def _ties(mentions: set[Mention]) -> set[tuple[str, str]]:
    return {tie for mention in mentions if (tie := _tie(mention))}


def _names(mentions: set[Mention]) -> set[str]:
    return {mention.name for mention in mentions if mention.name}


def _fits(mention: Mention, known: set[Mention]) -> bool:
    assert mention.name
    same_spelling = plain(mention.name) in map(plain, _names(known))
    tie, ties = _tie(mention), _ties(known)
    if mention.kind != "person" or all(other.kind != "person" for other in known):
        # A parser often mistakes a name's kind, so only a relation shows that Jordan is not the country.
        related_person = any(other.kind == "person" and other.relation for other in (mention, *known))
        return same_spelling and not (related_person and all(other.kind != mention.kind for other in known))
    name, others = person_name(mention.name), [person_name(other) for other in _names(known)]
    if not same_spelling and not (any(overlap(name, o) for o in others) and all(agree(name, o) for o in others)):
        return False
    if tie is None or not ties or (name.is_full and any(o.is_full and agree(name, o) for o in others)):
        return True
    return any(owner == tie[0] and relations.compatible(relation, tie[1]) for owner, relation in ties)
