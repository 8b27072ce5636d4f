"""An entity as its mentions describe it."""

from collections import Counter
from collections.abc import Mapping

from trodden.domain.claim import USER, Mention
from trodden.domain.entity import Entity, Relation


def describe(entity_id: str, forms: Mapping[Mention, int], memory_count: int, memory_ids: list[str]) -> Entity:
    """`forms` gives how often each was used. The fullest name leads, and then the commonest."""
    names: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for mention, times in forms.items():
        kinds[mention.kind] += times
        if mention.name:
            names[mention.name] += times
    ranked = sorted(names, key=lambda name: (-len(name.split()), -names[name], -len(name), name))
    ties = sorted({(mention.relation, mention.owner or USER) for mention in forms if mention.relation})
    name, *aliases = ranked or [f"{ties[0][1]}'s {ties[0][0]}"]
    return Entity(
        id=entity_id,
        name=name,
        kind=max(sorted(kinds), key=kinds.__getitem__),
        aliases=aliases,
        relations=[Relation(relation, owner) for relation, owner in ties],
        memory_count=memory_count,
        memory_ids=memory_ids,
    )
