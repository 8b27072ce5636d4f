"""Fuzzes Trodden's own parsers. Each must give a sound result or a named error, and never another exception."""

import asyncio
import io
import json
import traceback
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from hypothesis import strategies as st

from benchmarks.bad_input import samples
from benchmarks.bad_input.stages import NAMED_ERRORS, NOW, STAGES, ZONE, extractor, read_export
from benchmarks.bad_input.strategies import ZONES, damaged, encoded, explore, mutated, prose, times
from benchmarks.extract import in_conversation, make_turn
from trodden.api.body import parse_json
from trodden.api.mem0 import filters as mem0
from trodden.capture.hooks.github import read_github
from trodden.capture.hooks.slack import read_slack
from trodden.capture.hooks.standard import read_standard
from trodden.capture.messages import read_messages
from trodden.capture.turns import capture
from trodden.domain.filters import matches, parse_filter
from trodden.domain.hook import Posting
from trodden.domain.imports import Chat, Note
from trodden.domain.memory import Memory, SensitiveSpan, Span
from trodden.domain.text import clean
from trodden.domain.times import parse_time
from trodden.domain.write import Message
from trodden.extract.dates import find_periods, timing
from trodden.govern.forget import forget_requests
from trodden.govern.secrets import REDACTED, redact
from trodden.govern.sensitivity import classify
from trodden.govern.topics import read_topic
from trodden.retrieve.cues import read_windows
from trodden.retrieve.facets import Facets

Check = Callable[[st.DataObject], None]
_zones = st.sampled_from(ZONES).map(ZoneInfo)
_moments = st.sampled_from([NOW, datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 12, 31, 23, tzinfo=UTC)])
_PLAIN = Memory(id="m", seq=1, text="Figs.", captured_at=NOW, occurred_at=NOW, layer="semantic", kind="fact")
_MEMORIES = [_PLAIN, replace(_PLAIN, scope="work", metadata={"rank": 9, "farm": {"county": ["Kent", 2]}})]


def _received(value: Any) -> Any:
    """As a route is given it."""
    return asyncio.run(parse_json(encoded(value)))


def _storable(messages: Sequence[Message]) -> None:
    for message in messages:
        assert all(clean(text) == text for text in (message.text, message.ref or "", message.speaker or ""))
    capture(messages, "user")


def _inside(text: str, spans: Sequence[Span | SensitiveSpan]) -> None:
    assert all(0 <= span.start <= span.end <= len(text) for span in spans)


def body(data: st.DataObject) -> None:
    parsed = asyncio.run(parse_json(data.draw(damaged(mutated(samples.MESSAGES).map(encoded)))))
    json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()


def messages(data: st.DataObject) -> None:
    sent = _received(data.draw(st.lists(mutated(*samples.MESSAGES), max_size=3)))
    _storable(read_messages([item for item in sent if isinstance(item, dict)], data.draw(_zones)))


def filters(data: st.DataObject) -> None:
    parsed = parse_filter(_received(data.draw(mutated(*samples.FILTERS))), data.draw(_zones))
    assert Facets(_MEMORIES).select(parsed).tolist() == [matches(parsed, memory) for memory in _MEMORIES]


def mem0_filters(data: st.DataObject) -> None:
    sent = _received(data.draw(mutated(*samples.MEM0_FILTERS)))
    mem0.user_in(sent)
    matches(mem0.parsed(sent, data.draw(_zones)), _MEMORIES[1])


def _zipped(file: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("é/conversations.json"), file, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def imports(data: st.DataObject) -> None:
    files = mutated(*samples.EXPORTS).map(encoded)
    saved = files.map(lambda file: file.decode().encode("utf-16")) | files.map(_zipped) | files
    encoding = st.none() | st.sampled_from(["utf-16", "utf-7", "shift_jis", "idna", "punycode", "hex", "undefined"])
    for entry in read_export(data.draw(files | damaged(saved)), data.draw(encoding)):
        if isinstance(entry, Chat):
            _storable(entry.messages)
        elif isinstance(entry, Note):
            json.dumps([entry.text, entry.metadata], allow_nan=False, ensure_ascii=False).encode()


def hooks(data: st.DataObject) -> None:
    sender = data.draw(st.sampled_from(list(samples.EVENTS)))
    event = _received(data.draw(mutated(*samples.EVENTS[sender])))
    if sender == "github":
        kind = data.draw(st.sampled_from(samples.GITHUB_EVENTS))
        report = read_github({"x-github-event": kind, "x-github-delivery": "d"}, event)
    else:
        report = read_slack(event) if sender == "slack" else read_standard("hook", {"webhook-id": "d"}, event, ZONE)
    if isinstance(report.change, Posting):
        _storable(report.change.messages)


def timestamps(data: st.DataObject) -> None:
    written = data.draw(damaged(times.map(str.encode))).decode("latin-1")
    parse_time(written, data.draw(_zones), "time").astimezone(data.draw(_zones))


def dates_in_queries(data: st.DataObject) -> None:
    text = data.draw(prose)
    windows = read_windows(text, data.draw(_moments), data.draw(_zones), future=data.draw(st.booleans()))
    _inside(text, [window.span for window in windows])


def dates_in_turns(data: st.DataObject) -> None:
    text, at, zone, future = data.draw(st.tuples(prose, _moments, _zones, st.booleans()))
    assert all(
        period.spelled() and period.after > period.first for period in find_periods(text, at, zone, future=future)
    )
    found = timing(text, at, zone, kind=data.draw(st.sampled_from(["event", "fact"])), changed=future, future=future)
    assert not (found.valid_from and found.valid_until) or found.valid_from < found.valid_until


def secrets(data: st.DataObject) -> None:
    text = data.draw(prose)
    assert (redacted := redact(text)) == text or REDACTED in redacted
    assert "ghp_" not in redact(f"{text} ghp_{'a1B2' * 9} {text}")


def sensitivity(data: st.DataObject) -> None:
    spans = classify(text := data.draw(prose))
    _inside(text, spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))


def forgetting(data: st.DataObject) -> None:
    for request in forget_requests(text := f"Forget that {data.draw(prose)}"):
        _inside(text, [request.span])
        if topic := read_topic(request.topic, None):
            topic.names_sentence(text, ("i", "my"))


def extraction(data: st.DataObject) -> None:
    at, said = data.draw(_moments), data.draw(st.lists(st.tuples(prose, st.sampled_from([None, "Ana"])), max_size=3))
    turns = in_conversation([make_turn(text, at, speaker) for text, speaker in said])
    for turn, found in zip(turns, extractor().extract_batch(turns), strict=True):
        _inside(turn.text, [claim.span for claim in found.claims] + [part.span for part in found.dropped])
        assert all(claim.text.strip() for claim in found.claims)


def serving(data: st.DataObject) -> None:
    STAGES[data.draw(st.sampled_from(["indexing", "evolve", "query", "context", "pointer value"]))](data.draw(prose))


PARSERS: dict[str, Check] = {
    check.__name__: check
    for check in (
        *(body, messages, filters, mem0_filters, imports, hooks, timestamps, dates_in_queries, dates_in_turns),
        *(secrets, sensitivity, forgetting, extraction, serving),
    )
}


def fuzz(check: Check, *, examples: int, seed: int) -> tuple[int, int]:
    """How many inputs gave a result, and how many a named error. Raises what a parser should not have."""
    read = refused = 0

    def counted(data: st.DataObject) -> None:
        nonlocal read, refused
        try:
            check(data)
            read += 1
        except NAMED_ERRORS:
            refused += 1

    explore(counted, examples=examples, start=seed)
    return read, refused


def run(examples: int, seed: int, only: Sequence[str]) -> list[str]:
    faults = []
    for name in only or PARSERS:
        try:
            read, refused = fuzz(PARSERS[name], examples=examples, seed=seed)
        except Exception as error:  # noqa: BLE001 - any other exception is the finding
            faults.append(f"{name}: {''.join(traceback.format_exception(error, limit=-3))}")
        else:
            print(f"  {name:17} {read:,} read, {refused:,} refused by name", flush=True)
    return faults
