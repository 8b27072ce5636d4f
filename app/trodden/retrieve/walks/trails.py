"""What outcomes have taught, as it bears on one question."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from trodden.domain.link import Trail
from trodden.retrieve.walks.kinds import Kinds

_TRAIL_BYTES = 800
_FAINTEST = 0.02


@dataclass(frozen=True, slots=True)
class Lesson:
    value: float
    uses: int
    age_days: float

    def __str__(self) -> str:
        outcomes = f"{self.uses} outcome{'s' * (self.uses != 1)}"
        days = int(self.age_days)
        age = f"{days} day{'s' * (days != 1)} ago" if days else "within a day"
        return f"learned {self.value:+.2f} from {outcomes}, the last {age}"


Lessons = dict[tuple[str, str], Lesson]
"""By the two ends of a step."""


class Trails:
    def __init__(self, trails: Sequence[Trail] = ()) -> None:
        self._trails = trails
        self._kinds = Kinds([trail.kind for trail in trails]) if trails else None

    def __bool__(self) -> bool:
        return self._kinds is not None

    @property
    def nbytes(self) -> int:
        return self._kinds.nbytes + _TRAIL_BYTES * len(self._trails) if self._kinds else 0

    def lessons(self, kind: bytes, now: datetime) -> Lessons:
        """For each step, what it earned on the kind of question most like this one."""
        if self._kinds is None:
            return {}
        likeness = self._kinds.likeness(kind)
        bearing = likeness.nonzero()[0]
        lessons: Lessons = {}
        for place in bearing[likeness[bearing].argsort(kind="stable")].tolist():
            trail = self._trails[place]
            lesson = Lesson(float(likeness[place]) * trail.value_at(now), trail.uses, trail.age_days(now))
            lessons[trail.via_id, trail.memory_id] = lesson
        return {step: lesson for step, lesson in lessons.items() if abs(lesson.value) >= _FAINTEST}
