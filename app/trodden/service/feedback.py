"""Learning from outcomes. Being recalled raises nothing: only a reward moves a value."""

from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from trodden.domain.errors import Invalid
from trodden.domain.user import Caller
from trodden.retrieve.walks.credit import Served, Step, branch, credited, steps_of, unattributed
from trodden.service.core import Service
from trodden.service.recalls import find_recall
from trodden.service.unit import Unit, once
from trodden.store.recalls import Recall, Recalls
from trodden.store.trails import Rewards, TrailRows
from trodden.store.users import Users

Judge = Literal["user", "task", "model"]
_RECALLS_BLAMED = 20
_NAME_THEM = "Counted, but for no memory. To teach which results mattered, name them in `used`."


@dataclass(frozen=True, slots=True, kw_only=True)
class Feedback:
    recall_id: str
    reward: float
    used: Sequence[str] | None = None
    baseline: tuple[str, float] | None = None
    """Another recall of the same question, and its reward."""
    judge: Judge = "user"


@dataclass(frozen=True, slots=True)
class Credit:
    counted: bool
    reward: float
    memories: list[str]
    links: list[Step]
    detail: str | None = None


async def give_feedback(service: Service, caller: Caller, feedback: Feedback) -> Credit:
    recall = await find_recall(service, caller, feedback.recall_id)
    results, reward = _chosen(recall, feedback), feedback.reward
    if feedback.baseline:
        results = _branch(recall, await find_recall(service, caller, feedback.baseline[0]), results)
        reward = max(-1.0, min(1.0, reward - feedback.baseline[1]))
    is_attributed = feedback.used is not None or feedback.baseline is not None
    earners = steps_of(results) if is_attributed else unattributed(results)

    async def act(unit: Unit) -> Credit:
        if feedback.judge == "model" and not feedback.baseline:
            return Credit(False, 0, [], [], "A model's judgement counts only with a `baseline`.")
        if not await Rewards(unit.tenant).add(recall.id, feedback.judge, feedback.reward, unit.now):
            return Credit(False, 0, [], [], "This judge has already given a reward for this recall.")
        # Read again under the lock: a delete may have erased the question since.
        current = await Recalls(unit.tenant).get(recall.id)
        made_no_difference = feedback.baseline and not reward
        steps = await _credit(unit, current, earners, reward) if current and not made_no_difference else []
        memories, links = [end for via, end in steps if via == end], [s for s in steps if s[0] != s[1]]
        return Credit(True, reward, memories, links, None if is_attributed or memories else _NAME_THEM)

    return await once(service.database, caller, Credit, act)


async def blame_recalls(unit: Unit, recall_ids: Sequence[str], wrong_id: str) -> None:
    """A correction counts against the steps that led to the old belief, in the latest recalls that served it."""
    for recall_id in recall_ids[-_RECALLS_BLAMED:]:
        if recall := await Recalls(unit.tenant).get(recall_id):
            paths = (result["path"] for result in recall.ranking["results"] if result["id"] == wrong_id)
            await _credit(unit, recall, [(start, end) for path in paths for start, end in path], -1.0)


def _chosen(recall: Recall, feedback: Feedback) -> list[Served]:
    results = recall.ranking["results"]
    if feedback.used is not None:
        for position, memory_id in enumerate(feedback.used):
            if memory_id not in recall.served:
                raise Invalid(f"used[{position}] was not served by that recall. Give ids from its `results`.")
        # A turn that a result quotes stands for that result.
        results = [result for result in results if not {result["id"], *result["turns"]}.isdisjoint(feedback.used)]
    elif not feedback.baseline:
        results = [result for result in results if result["in_context"]]
    return [Served(result["id"], [(start, end) for start, end in result["path"]]) for result in results]


def _branch(recall: Recall, baseline: Recall, results: list[Served]) -> list[Served]:
    if baseline.id == recall.id or (None not in (recall.query, baseline.query) and recall.query != baseline.query):
        raise Invalid("baseline must be another recall of the same question, asked `without` the branch to credit.")
    without = baseline.worded["options"].get("without", ()) if baseline.worded else ()
    return branch(results, set(without), {result["id"] for result in baseline.ranking["results"]})


async def _credit(unit: Unit, recall: Recall, steps: Sequence[Step], reward: float) -> list[Step]:
    """Gives the steps that were credited: those whose ends the key may still see."""
    if not steps or not recall.worded or not (kind := b64decode(recall.worded.get("kind", ""))):
        return []
    seen = await unit.views.existing({memory_id for step in steps for memory_id in step})
    if steps := [step for step in steps if seen.issuperset(step)]:
        rows = TrailRows(unit.tenant)
        await rows.save(credited(await rows.touching(seen), steps, reward, kind=kind, kind_id=recall.id, now=unit.now))
        await Users(unit.tenant).count_lesson()
    return list(steps)
