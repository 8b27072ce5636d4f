"""Each stated limit, as a request of any size."""

import json
from dataclasses import dataclass

import httpx

from benchmarks.bad_input import sized
from benchmarks.bad_input.sized import MIB, Attempt, prose, recipe, remember, resolve, wide
from benchmarks.bad_input.strategies import encoded
from benchmarks.bad_input.target import Target
from trodden.domain import limits, pointer


@dataclass(frozen=True, slots=True)
class Limit:
    name: str
    most: int
    named_by: str
    """Words that its refusal must hold."""
    attempt: Attempt
    margin: int = 0
    """How far from `most` the tries just under and just over are, where a request has some overhead."""
    far: int | None = None
    """By default, ten times `most`."""
    costly: bool = False

    @property
    def sizes(self) -> list[int]:
        return sorted({self.most - self.margin, self.most + self.margin + 1, self.far or 10 * self.most})


_NOTE = b'{"memory": "Likes figs", "extra": '
LIMITS = [
    Limit(
        "body",
        limits.MAX_BODY_BYTES,
        "bytes",
        remember(lambda n: sized.padded(b'{"text": "Hi."', b" ", b"}", n)),
        costly=True,
    ),
    Limit("values", limits.MAX_VALUES, "values", remember(lambda n: sized.with_extra(encoded([0] * n))), 10),
    Limit(
        "values in brackets",
        limits.MAX_VALUES,
        "values",
        remember(lambda n: sized.with_extra(sized.towers(n))),
        100,
        15_000_000,
    ),
    Limit(
        "nesting",
        limits.MAX_NESTING,
        "nested",
        remember(lambda n: sized.with_extra(b"[" * (n - 3) + b"]" * (n - 3))),
        far=400_000,
    ),
    Limit("text", limits.MAX_TEXT, "text", remember(lambda n: {"text": prose(n)}), costly=True),
    Limit(
        "document", limits.MAX_TEXT, "text", remember(lambda n: {"text": prose(n), "source": "document"}), costly=True
    ),
    Limit(
        "message",
        limits.MAX_TEXT,
        "content",
        remember(lambda n: {"messages": [{"role": "user", "content": "a" * n}]}),
        costly=True,
    ),
    Limit(
        "messages",
        limits.MAX_MESSAGES,
        "messages",
        remember(lambda n: {"messages": [{"role": "user", "content": "Yes."}] * n}),
        costly=True,
    ),
    Limit("voices", limits.MAX_VOICES, "voices", remember(sized.voices), costly=True),
    Limit("fact", limits.MAX_FACT, "fact.text", remember(lambda n: {"fact": {"text": prose(n), "value": wide(n)}})),
    Limit(
        "correction",
        limits.MAX_FACT,
        "text",
        sized.about_one("/v1/correct", lambda one, n: {"id": one, "text": wide(n)}),
    ),
    Limit(
        "derived_from",
        1_000,
        "derived_from",
        sized.about_one("/v1/remember", lambda one, n: {"fact": {"text": "So.", "derived_from": [one] * n}}),
    ),
    Limit(
        "metadata",
        limits.MAX_METADATA_BYTES,
        "metadata",
        remember(lambda n: {"text": "Hi.", "metadata": {"a": "a" * (n - 8)}}),
    ),
    Limit("labels", limits.MAX_LABEL, "256", remember(sized.labels)),
    Limit(
        "subject",
        limits.MAX_LABEL,
        "subject",
        remember(lambda n: {"fact": {"text": "So.", "subject": wide(n), "attribute": wide(n)}}),
    ),
    Limit(
        "user id",
        limits.MAX_LABEL,
        "id",
        lambda person, n: person.as_admin().send("POST", "/v1/users", {"id": (person.user + wide(n))[:n]}),
    ),
    Limit(
        "Idempotency-Key",
        limits.MAX_LABEL,
        "Idempotency-Key",
        lambda person, n: person.send("POST", "/v1/consolidate", headers={"Idempotency-Key": "k" * n}),
    ),
    Limit(
        "identity",
        100,
        "entries",
        sized.one_by_one("/v1/remember", lambda n: {"fact": {"text": f"Rule {n}.", "layer": "identity"}}),
        far=101,
        costly=True,
    ),
    Limit(
        "reason",
        limits.MAX_REASON,
        "reason",
        sized.about_one("/v1/revoke", lambda one, n: {"ids": [one], "reason": wide(n)}),
    ),
    Limit("ids", limits.MAX_IDS, "ids", sized.about_one("/v1/delete", lambda one, n: {"ids": [one] * n})),
    Limit("query", limits.MAX_QUERY, "query", resolve(lambda n: {"query": prose(n)})),
    Limit("without", limits.MAX_IDS, "without", resolve(lambda n: {"without": list(map(str, range(n)))})),
    Limit("results", limits.MAX_RESULTS, "limit", resolve(lambda n: {"limit": n}), far=10**30),
    Limit("max_tokens", 1_000_000, "max_tokens", resolve(lambda n: {"max_tokens": n}), far=10**30),
    Limit(
        "conditions",
        limits.MAX_CONDITIONS,
        "conditions",
        resolve(lambda n: {"filter": {f"metadata.{at}": None for at in range(n)}}),
        far=100_000,
    ),
    Limit(
        "filter values", limits.MAX_IDS, "values", resolve(lambda n: {"filter": {"metadata.n": {"in": list(range(n))}}})
    ),
    Limit(
        "page", limits.MAX_PAGE, "limit", lambda person, n: person.send("GET", f"/v1/memories?limit={n}"), far=10**30
    ),
    Limit("q", limits.MAX_REASON, "q", lambda person, n: person.send("GET", "/v1/memories", params={"q": prose(n)})),
    Limit(
        "description",
        2_000,
        "description",
        sized.posting("/v1/pointers", lambda n: {**recipe("blob", json=1), "description": prose(n)}),
    ),
    Limit(
        "arguments",
        pointer.MAX_ARGS_BYTES,
        "bytes",
        sized.posting("/v1/pointers", lambda n: recipe("http", url="a", method="PUT", body="a" * n)),
        100,
    ),
    Limit(
        "pointer URL",
        8_000,
        "too long",
        sized.with_url("/v1/pointers", lambda url: recipe("http", url=url)),
        far=60_000,
    ),
    Limit(
        "inputs",
        pointer.MAX_INPUTS,
        "too wide",
        lambda person, n: sized.joined(person, sized.blobs(person, n)),
        costly=True,
    ),
    Limit("graph depth", pointer.MAX_DEPTH, "too deep", sized.chain, far=20),
    Limit("graph size", pointer.MAX_STEPS, "too wide", sized.graph, far=260, costly=True),
    Limit(
        "blob",
        pointer.MAX_VALUE_BYTES,
        "bytes",
        sized.posting("/v1/pointers", lambda n: recipe("blob", text="tide    " * (n // 8))),
        100,
        30 * MIB,
        costly=True,
    ),
    Limit("fetched value", pointer.MAX_VALUE_BYTES, "bytes", sized.fetch("text"), 100, costly=True),
    Limit("fetched reply", 10 * MIB, "bytes", sized.fetch("padded")),
    Limit("fetched reply, unpacked", 20 * MIB, "bytes", sized.fetch("gzip"), costly=True),
    Limit("redirects", 5, "redirect", sized.fetch("hops")),
    Limit("subscriptions", 10, "subscriptions", sized.one_by_one("/v1/subscriptions", lambda n: {"url": str(n)})),
    Limit("subscription URL", 2_048, "url", sized.with_url("/v1/subscriptions", lambda url: {"url": url})),
    Limit(
        "hook secret", 1_024, "secret", sized.posting("/v1/hooks", lambda n: {"format": "github", "secret": wide(n)})
    ),
    Limit("event text", limits.MAX_TEXT, "characters", sized.delivering(lambda n: {"text": "a" * n}), costly=True),
    Limit(
        "event ref",
        200,
        "characters",
        sized.delivering(lambda n: {"text": "Hi.", "ref": wide(n), "conversation": wide(n)}),
    ),
    Limit("zip", 64 * MIB, "expands", sized.importing(sized.zipped), costly=True),
    Limit(
        "record",
        limits.MAX_RECORD_BYTES,
        "bytes",
        sized.importing(lambda n: sized.padded(b'[%b"' % _NOTE, b"a", b'"}]', n)),
        3 * MIB,
        512 * MIB,
        costly=True,
    ),
    Limit(
        "record values",
        limits.MAX_RECORD_VALUES,
        "values",
        sized.importing(lambda n: b"[%b%b}]" % (_NOTE, sized.towers(n))),
        100,
        50_000_000,
        costly=True,
    ),
    Limit(
        "record depth",
        limits.MAX_RECORD_VALUES,
        "values",
        sized.importing(lambda n: b"[%b%b}]" % (_NOTE, b"[" * n + b"]" * n)),
        100,
        costly=True,
    ),
    Limit(
        "line values",
        limits.MAX_RECORD_VALUES,
        "values",
        sized.importing(lambda n: b"%b0}\n%b%b}" % (_NOTE, _NOTE, sized.towers(n))),
        100,
        50_000_000,
        costly=True,
    ),
    Limit(
        "imported message", limits.MAX_TEXT, "characters", sized.importing(lambda n: sized.chat("a" * n)), costly=True
    ),
    Limit("imported memory", limits.MAX_FACT, "characters", sized.importing(lambda n: [{"memory": prose(n)}])),
]


def _refusal(reply: httpx.Response) -> str | None:
    if reply.is_error:
        return str(reply.json()["detail"])
    # An import goes on past a record that it cannot take, and reports it.
    problems = reply.json().get("problems")
    return json.dumps(problems) if problems else None


def try_limit(target: Target, limit: Limit, *, far: bool = True) -> list[str]:
    """What is wrong: just under it a request must work, worker and all, and over it the refusal must name it."""
    faults = []
    for size in limit.sizes[: 3 if far else 2]:
        reply = limit.attempt(person := target.as_new_user(), size)
        refusal = _refusal(reply)
        if size <= limit.most:
            faults += [f"{size:,} was refused: {refusal}"] if refusal else person.unfinished_work()
        elif reply.status_code == 500 or limit.named_by not in (refusal or ""):
            faults.append(f"{size:,} gave {reply.status_code}: {refusal}")
    return [f"{limit.name}: {fault}" for fault in faults]
