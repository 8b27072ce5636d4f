from typing import Self

from pydantic import Field, model_validator

from trodden.api.schemas.base import Body, Ids, Label, Reply, example
from trodden.api.schemas.memory import Memory
from trodden.domain.memory import Status
from trodden.service.traces import StageName, StageStatus


class Span(Reply):
    start: int
    end: int


class TraceStep(Reply):
    span: Span = Field(description="Characters of the turn as it was stored.")
    quote: str
    outcome: str = Field(description="`sensitive`, `claim`, `dropped`, `stored` or `cited`.")
    why: str | None
    memory_id: str | None
    text: str | None = Field(description="Of that memory.")
    status: Status | None = Field(description="Of that memory, now.")
    related: list[str] = Field(description="The claims that it replaced, refined, gave way to or disagrees with.")


class TraceStage(Reply):
    name: StageName
    status: StageStatus
    detail: str
    steps: list[TraceStep]


class Trace(Reply):
    episode: Memory
    extractor: str | None = Field(description="`local`, or the provider and model.")
    input_tokens: int = Field(description="This turn's share of the language model's calls.")
    output_tokens: int
    stages: list[TraceStage]


class Relation(Reply):
    relation: str
    owner: str | None


class Entity(Reply):
    id: str
    name: str
    kind: str = Field(description="`person`, `place`, `organisation` or `thing`.")
    aliases: list[str] = Field(description="Its other names.")
    relations: list[Relation]
    memory_count: int
    memory_ids: list[str] = Field(description="The latest claims that mention it, up to 20.")


class MergeRequest(Body):
    model_config = example({"ids": ["latest"]})

    ids: Ids = Field(description="The entities that are one. The first keeps its id.")


class SplitRequest(Body):
    """At least one of `aliases` and `memory_ids`."""

    model_config = example({"id": "latest", "aliases": ["Northwind"]})

    id: Label
    aliases: Ids | None = Field(None, description="Mentions by these names move to the new entity.")
    memory_ids: Ids | None = Field(None, description="Mentions in these claims move to the new entity.")

    @model_validator(mode="after")
    def _something_moves(self) -> Self:
        if not self.aliases and not self.memory_ids:
            raise ValueError("give `aliases`, `memory_ids` or both")
        return self


class Split(Reply):
    entities: list[Entity] = Field(
        description="What is left of the old entity, and then the new one. Only the old, if all of it was named."
    )


class Consolidated(Reply):
    expired: list[str] = Field(description="Memories whose time ran out.")
    superseded: list[str] = Field(description="Claims that gave way to another.")
    started: list[str] = Field(description="Claims that have become true.")
    merged: list[str] = Field(description="Duplicates, now `compressed`.")
    summaries: list[str]
    compressed: list[str] = Field(description="The turns of those summaries' conversations. They stay searchable.")
    proposed: list[str] = Field(description="Patterns and routines, for the person to confirm.")
    doubted: list[str] = Field(description="Old, much-used inferences whose evidence has ended, now `proposed` again.")
