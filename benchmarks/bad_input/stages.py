"""Each stage that reads text, as a function of the text alone."""

import asyncio
import io
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from benchmarks.extract import make_turn, open_extractor
from trodden.api.body import parse_json
from trodden.assemble.context import assemble
from trodden.capture.hooks.github import read_github
from trodden.capture.hooks.slack import read_slack
from trodden.capture.hooks.standard import read_standard
from trodden.capture.imports.reader import ExportReader
from trodden.capture.turns import capture
from trodden.domain.errors import RequestError, StageError
from trodden.domain.ids import user_id_of
from trodden.domain.imports import Entry, ImportOptions
from trodden.domain.memory import Memory
from trodden.domain.pointer import Resolved
from trodden.domain.question import Question
from trodden.domain.text import readable
from trodden.domain.user import User
from trodden.domain.write import Message
from trodden.embedded.folders import cache_dir
from trodden.evolve.names import find_names
from trodden.evolve.routines import find_routines
from trodden.evolve.summaries import summarise
from trodden.extract.dates import find_periods
from trodden.extract.model.reply import read_answer
from trodden.govern.forget import forget_requests
from trodden.govern.secrets import redact, redact_json
from trodden.govern.sensitivity import classify
from trodden.pointers.documents import page_text
from trodden.pointers.resolver import RunFailed
from trodden.pointers.values import screen
from trodden.pointers.wording import line_for, searchable
from trodden.providers.embedder import Embedder, load_embedder
from trodden.retrieve.analysis import analyse
from trodden.retrieve.query import read_query
from trodden.settings import Settings

NOW, ZONE = datetime(2026, 3, 18, 12, tzinfo=UTC), ZoneInfo("UTC")
USER = User(user_id=user_id_of("noor"), handle="noor")
NAMED_ERRORS = (RequestError, StageError, RunFailed)
extractor = cache(open_extractor)


@cache
def embedder() -> Embedder:
    return load_embedder(Settings.model_fields["embedding_model"].default, cache_dir(), print)


def read_export(file: bytes, encoding: str | None = None) -> list[Entry]:
    reader = ExportReader(io.BytesIO(file), ImportOptions(encoding=encoding), USER)
    return [] if reader.trodden_export() else [entry for batch in reader.batches() for entry in batch]


def _turn(text: str, name: str = "m") -> Memory:
    return Memory(
        id=name, seq=1, text=text, captured_at=NOW, occurred_at=NOW, layer="episodic", kind="turn", role="user"
    )


def _evolve(text: str) -> object:
    turns = [_turn(text, "a"), _turn(text, "b")]
    return find_names(text), summarise(turns, ZONE), find_routines(turns, ZONE)


def _imports(text: str) -> object:
    said = {"author": {"role": "assistant"}, "content": {"parts": [text]}}
    records = [{"mapping": {"a": {"message": said}}}, {"chat_messages": [{"sender": "human", "text": text}]}]
    return read_export(json.dumps([*records, {"memory": text}]).encode())


def _hooks(text: str) -> object:
    slack = {"type": "event_callback", "event_id": "e", "event": {"type": "message", "ts": "1", "text": text}}
    github = {"action": "opened", "issue": {"id": 1, "title": text, "body": text}, "sender": {"login": text}}
    return (
        read_slack(slack),
        read_github({"x-github-event": "issues", "x-github-delivery": "d"}, github),
        read_standard("hook", {"webhook-id": "d"}, {"note": text, "timestamp": text}, ZONE),
    )


def _pointer(text: str) -> object:
    value = screen({"note": text}).data
    return searchable(value), line_for("A page", Resolved(value=value, tier="L4", age_s=0), text, 2000)


def _context(text: str) -> object:
    return assemble([], lambda _: None, identity=[_turn(readable(text))], withheld={}, zone=ZONE, max_tokens=2000)


def _refusable(stage: Callable[[str], object]) -> Callable[[str], object]:
    def run(text: str) -> Any:
        with suppress(*NAMED_ERRORS):
            return stage(text)

    return run


STAGES: dict[str, Callable[[str], object]] = {
    "body": _refusable(lambda text: asyncio.run(parse_json(text.encode()))),
    "capture": lambda text: capture([Message(role="document", text=text)], "document"),
    "secrets": redact,
    "secrets by name": lambda text: redact_json({text: ["a"] * (len(text) // 100)}),
    "sensitivity": classify,
    "forgetting": forget_requests,
    "dates": lambda text: find_periods(text, NOW, ZONE, future=False),
    "extraction": lambda text: extractor().extract_batch([make_turn(text)]),
    "a model's reply": _refusable(read_answer),
    "indexing": lambda text: analyse([_turn(text)], embedder()),
    "evolve": _evolve,
    "query": _refusable(lambda text: read_query(Question(text=text, zone=ZONE, now=NOW, as_of=NOW), embedder())),
    "context": _context,
    "imported text": _imports,
    "imported file": _refusable(lambda text: read_export(text.encode())),
    "hooks": _refusable(_hooks),
    "pointer value": _refusable(_pointer),
    "pointer page": lambda text: page_text(text.encode()),
}
