"""What each stage did with a turn. Every word shown is read from the turn and its claims as this key sees them now."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from trodden.domain.errors import NotFound
from trodden.domain.filters import OneOf
from trodden.domain.ids import LATEST
from trodden.domain.memory import Memory, Span, Status
from trodden.domain.record import Record, SourceSpan
from trodden.domain.text import has_words, readable
from trodden.domain.trace import Step, Trace
from trodden.domain.user import Caller
from trodden.service.claims import DENIED
from trodden.service.core import Service
from trodden.service.unit import reading
from trodden.store.records import Records, Sources
from trodden.store.traces import Traces
from trodden.store.views import Views
from trodden.store.work import Progress, Work

StageName = Literal["capture", "index", "extract", "reconcile", "evolve"]
StageStatus = Literal["done", "pending", "failed", "skipped"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    span: Span
    quote: str
    outcome: str
    why: str | None = None
    memory_id: str | None = None
    text: str | None = None
    status: Status | None = None
    related: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class StageReport:
    name: StageName
    status: StageStatus
    detail: str
    steps: list[Line] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    episode: Memory
    extractor: str | None
    input_tokens: int
    output_tokens: int
    stages: list[StageReport]


async def get_trace(service: Service, caller: Caller, turn_id: str) -> Report:
    async with reading(service.database, caller.user.user_id) as tenant:
        views = Views(tenant, caller.reader)
        if turn_id == LATEST:
            turn_id = next(iter(await views.matching(OneOf("layer", ("episodic",)), 1)), LATEST)
        turn = (await views.get([turn_id])).get(turn_id)
        if turn is None or turn.layer != "episodic":
            raise NotFound("No turn has that id. A write's `episodes` and a claim's `sources` give turns' ids.")
        record = (await Records(tenant).get([turn_id]))[turn_id]
        trace = await Traces(tenant).get(turn_id)
        sources = await Sources(tenant).in_turns([turn_id])
        steps = trace.steps if trace else ()
        named = {other for step in steps for other in (step.memory_id, *step.related) if other}
        seen = await views.get(named | {source.memory_id for source in sources})
        indexing = await Work(tenant).progress([turn_id], "index")
        extracting = await Work(tenant).progress([turn_id], "extract")
    lens = _Lens(record, seen, caller.governs)
    return Report(
        episode=turn,
        extractor=trace.extractor if trace else None,
        input_tokens=trace.input_tokens if trace else 0,
        output_tokens=trace.output_tokens if trace else 0,
        stages=[
            _capture(record, lens),
            _unfinished("index", indexing) or _index(record),
            *_extraction(trace, _unfinished("extract", extracting), lens),
            _evolution(sources, lens),
        ],
    )


class _Lens:
    """One key's view of a turn, and of the memories made from it."""

    def __init__(self, turn: Record, seen: Mapping[str, Memory], governs: bool) -> None:
        self.text = turn.text if governs else turn.shown or ""
        self.seen, self.governs = seen, governs

    def shows(self, step: Step) -> bool:
        if step.memory_id:
            return step.memory_id in self.seen
        return has_words(self.text[step.span.start : step.span.end]) and (self.governs or step.why != DENIED)

    def line(self, step: Step, outcome: str, why: str | None) -> Line:
        memory = self.seen.get(step.memory_id or "")
        return Line(
            span=step.span,
            quote=readable(self.text[step.span.start : step.span.end]).strip(),
            outcome=outcome,
            why=why,
            memory_id=memory.id if memory else None,
            text=memory.text if memory else None,
            status=memory.status if memory else None,
            related=[other for other in step.related if other in self.seen],
        )


def _unfinished(name: StageName, progress: Progress) -> StageReport | None:
    if progress.failed:
        return StageReport(name, "failed", f"{progress.error} It will be tried again.")
    return StageReport(name, "pending", "Waiting for the worker.") if progress.pending else None


def _capture(turn: Record, lens: _Lens) -> StageReport:
    detail = f"Stored as a {turn.kind}: role {turn.role}, origin {turn.origin}."
    if secrets := lens.text.count("[redacted]"):
        detail += f" Secrets redacted: {secrets}."
    marked = [Step(Span(span.start, span.end), ", ".join(span.categories)) for span in turn.sensitive_spans]
    return StageReport("capture", "done", detail, [lens.line(s, "sensitive", s.why) for s in marked if lens.shows(s)])


def _index(turn: Record) -> StageReport:
    if turn.shown:
        return StageReport("index", "done", "Searchable.")
    return StageReport("index", "skipped", f"Not searchable: the turn is {turn.hidden}.")


def _extraction(trace: Trace | None, unfinished: StageReport | None, lens: _Lens) -> list[StageReport]:
    if unfinished:
        return [unfinished, StageReport("reconcile", "pending", "Waiting for extraction.")]
    if trace is None or trace.extractor is None:
        why = "The turn had no words that could be read." if trace else "The write asked for no extraction."
        return [StageReport("extract", "skipped", why), StageReport("reconcile", "skipped", "No claims.")]
    steps = [step for step in trace.steps if lens.shows(step)]
    claims = [step for step in steps if step.memory_id]
    found = [
        lens.line(Step(step.span, step.why, step.memory_id), "claim", None)
        if step.memory_id
        else lens.line(step, "dropped", step.why)
        for step in steps
    ]
    # "Replaces an earlier claim" would tell of one that this key may not know of.
    weighed = [
        lens.line(step, "stored", step.why if all(other in lens.seen for other in step.related) else "new")
        for step in claims
    ]
    counts = f"Claims: {len(claims)}. Parts dropped: {len(steps) - len(claims)}."
    return [
        StageReport("extract", "done", counts, found),
        StageReport("reconcile", "done", "Weighed against what was known.", weighed)
        if claims
        else StageReport("reconcile", "skipped", "No claims."),
    ]


def _evolution(sources: list[SourceSpan], lens: _Lens) -> StageReport:
    cited = [Step(source.span, "", source.memory_id) for source in sources if source.cited]
    if lines := [lens.line(step, "cited", None) for step in cited if lens.shows(step)]:
        return StageReport("evolve", "done", "Consolidation has drawn on it.", lines)
    return StageReport("evolve", "skipped", "No summary or routine cites it.")
