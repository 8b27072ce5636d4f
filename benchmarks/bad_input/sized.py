"""Requests, and parts of them, of any size."""

import io
import zipfile
from collections.abc import Callable, Iterator
from itertools import cycle, islice, product
from typing import Any

import httpx

from benchmarks.bad_input.target import Target
from trodden.domain import pointer

MIB = 2**20
Attempt = Callable[[Target, int], httpx.Response]


def prose(length: int) -> str:
    people, acts = ("I", "My sister", "Tom", "We"), ("bought", "painted", "sold", "found", "mended")
    things = ("kayak", "lamp", "ladder", "drum", "tent", "clock", "barrel")
    said = (
        f"{who} {did} the {what} at stall {n}. "
        for n, (who, did, what) in enumerate(cycle(product(people, acts, things)))
    )
    return "".join(islice(said, length // 20 + 1))[:length]


def wide(length: int) -> str:
    """Characters of four bytes that do not compress, as an index would find hardest."""
    return "".join(chr(0x20000 + at * 7919 % 40_000) for at in range(length))


def posting(path: str, body: Callable[[int], Any]) -> Attempt:
    return lambda person, size: person.send("POST", path, body(size))


def remember(body: Callable[[int], Any]) -> Attempt:
    return posting("/v1/remember", body)


def resolve(options: Callable[[int], Any]) -> Attempt:
    def attempt(person: Target, size: int) -> httpx.Response:
        person.post("/v1/remember", fact={"text": "The kayak is red."}, metadata={"n": 1}, wait=True)
        return person.send("POST", "/v1/resolve", {"query": "kayak", "force": True, **options(size)})

    return attempt


def padded(opening: bytes, filler: bytes, ending: bytes, size: int) -> Iterator[bytes]:
    """Sent in chunks, with no length declared."""
    whole, rest = divmod(size - len(opening) - len(ending), MIB)
    yield opening
    for _ in range(whole):
        yield filler * MIB
    yield filler * rest + ending


def with_extra(extra: bytes) -> bytes:
    return b'{"messages": [{"role": "user", "content": "Hi.", "extra": %b}]}' % extra


def towers(values: int) -> bytes:
    """The most values for the fewest commas."""
    return b"[%b]" % b",".join([b"[" * 49 + b"0" + b"]" * 49] * (values // 50))


def voices(count: int) -> Any:
    parts = [{"type": "text", "text": "Yes."}, {"type": "tool_result", "content": "Done."}]
    return {"messages": [{"role": "user", "content": list(islice(cycle(parts), count))}], "extract": False}


def labels(length: int) -> Any:
    label = wide(length)
    message = {"role": "user", "content": "I like figs.", "name": label, "ref": label}
    return {"messages": [message], "conversation": label, "scope": label}


def about_one(path: str, body: Callable[[str, int], Any]) -> Attempt:
    def attempt(person: Target, size: int) -> httpx.Response:
        held = person.post("/v1/remember", fact={"text": f"The kayak has {size} seats."})["memories"][0]["id"]
        return person.send("POST", path, body(held, size))

    return attempt


def one_by_one(path: str, body: Callable[[int], Any]) -> Attempt:
    def attempt(person: Target, count: int) -> httpx.Response:
        for number in range(count):
            if (reply := person.send("POST", path, body(number))).is_error:
                break
        return reply

    return attempt


def recipe(resolver: str, inputs: list[str] | None = None, **args: Any) -> dict[str, Any]:
    return {"resolver": resolver, "args": args, "inputs": inputs or [], "description": "Tide times"}


def joined(person: Target, replies: list[httpx.Response]) -> httpx.Response:
    if refused := [reply for reply in replies if reply.is_error]:
        return refused[0]
    return person.send("POST", "/v1/pointers", recipe("join", [one.json()["memories"][0]["id"] for one in replies]))


def blobs(person: Target, count: int) -> list[httpx.Response]:
    return [person.send("POST", "/v1/pointers", recipe("blob", json=number + 1)) for number in range(count)]


def chain(person: Target, depth: int) -> httpx.Response:
    [reply] = blobs(person, 1)
    for _ in range(depth - 1):
        reply = joined(person, [reply])
    return reply


def graph(person: Target, size: int) -> httpx.Response:
    branches = -(-(size - 1) // (pointer.MAX_INPUTS + 1))
    leaves = blobs(person, size - 1 - branches)
    return joined(person, [joined(person, leaves[at::branches]) for at in range(branches)])


def fetch(kind: str) -> Attempt:
    def attempt(person: Target, size: int) -> httpx.Response:
        made = person.post("/v1/pointers", **recipe("http", url=f"{person.site}/{kind}/{size}"))
        return person.send("POST", "/v1/resolve", {"pointer": made["memories"][0]["id"], "on_downgrade": "error"})

    return attempt


def with_url(path: str, body: Callable[[str], Any]) -> Attempt:
    return lambda person, size: person.send("POST", path, body(f"{person.site}/".ljust(size, "a")))


def delivering(event: Callable[[int], Any]) -> Attempt:
    return lambda person, size: person.deliver(person.post("/v1/hooks", format="standard"), event(size))


def importing(file: Callable[[int], Any]) -> Attempt:
    return posting("/v1/import", file)


def zipped(size: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("conversations.json", "w") as file:
        file.writelines(padded(b'[{"memory": "Likes figs"}', b" ", b"]", size))
    return buffer.getvalue()


def chat(text: str) -> Any:
    return [{"chat_messages": [{"sender": "assistant", "text": text}]}]
