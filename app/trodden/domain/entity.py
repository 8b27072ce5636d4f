"""People, places and things. An entity is nothing more than its sightings, so it goes when the last of them does."""

from dataclasses import dataclass

from trodden.domain.claim import Mention


@dataclass(frozen=True, slots=True)
class Sighting:
    """One mention of an entity, in one claim."""

    entity: str
    mention: Mention
    conversation: str | None = None
    memory_id: str = ""


@dataclass(frozen=True, slots=True)
class Relation:
    relation: str
    owner: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity:
    id: str
    name: str
    kind: str
    aliases: list[str]
    relations: list[Relation]
    memory_count: int
    memory_ids: list[str]
    """The latest that mention it."""
