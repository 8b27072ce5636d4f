"""Who earns a reward, and what it does to their trails."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from trodden.domain.link import Trail, rewarded
from trodden.domain.question import Hit
from trodden.retrieve.walks.kinds import Kinds

Step = tuple[str, str]
"""From one memory to another, or to itself for the memory's own score."""

_SAME_KIND = 0.75


@dataclass(frozen=True, slots=True)
class Served:
    id: str
    path: Sequence[Step]

    @classmethod
    def of(cls, hit: Hit) -> "Served":
        return cls(hit.id, [(str(step["from"]), str(step["to"])) for step in hit.path])


def steps_of(results: Sequence[Served]) -> list[Step]:
    """Each memory, and the links that led to it."""
    return list(dict.fromkeys(step for result in results for step in [(result.id, result.id), *result.path]))


def unattributed(results: Sequence[Served]) -> list[Step]:
    """What an outcome that names nothing can be laid to: the links that were walked, and a result that stood alone.

    To credit every result would lift the useless with the useful, and so crowd out the answers to like questions.
    """
    return [(start, end) for start, end in steps_of(results) if start != end or len(results) == 1]


def branch(results: Sequence[Served], without: Collection[str], in_baseline: Collection[str]) -> list[Served]:
    """What a baseline had to do without: what it named and all that lay beyond, or else whatever it lacked."""
    cut = [result for result in results if any(end in without for step in steps_of([result]) for end in step)]
    return cut or [result for result in results if result.id not in in_baseline]


def credited(
    known: Sequence[Trail], steps: Sequence[Step], reward: float, *, kind: bytes, kind_id: str, now: datetime
) -> list[Trail]:
    """Each step's trail after the reward. A step with none for this kind of question begins one, under `kind_id`."""
    wanted = set(steps)
    known = [trail for trail in known if (trail.via_id, trail.memory_id) in wanted and len(trail.kind) == len(kind)]
    likeness = Kinds([trail.kind for trail in known]).likeness(kind).tolist() if known else []
    nearest = sorted(zip(likeness, known, strict=True), key=lambda pair: pair[0])
    alike = {(trail.via_id, trail.memory_id): trail for fit, trail in nearest if fit >= _SAME_KIND}
    trails = (
        alike.get((via_id, memory_id))
        or Trail(via_id=via_id, memory_id=memory_id, kind_id=kind_id, kind=kind, value=0, uses=0, updated_at=now)
        for via_id, memory_id in steps
    )
    return [
        replace(trail, value=rewarded(trail.value_at(now), reward), uses=trail.uses + 1, updated_at=now)
        for trail in trails
    ]
