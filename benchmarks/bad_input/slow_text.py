"""Whether text built to be slow costs time in proportion to its length."""

import gc
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

from benchmarks.bad_input.stages import STAGES
from trodden.domain.text import BLANK

STEP = 8
MOST_GROWTH = 3.0
"""In cost a character, over a text `STEP` times as long. Linear work gives 1, and quadratic work gives `STEP`."""
_NOISE_S = 0.02
_GIVE_UP_S = 60
_ENOUGH_S = 0.15

# An opening, the unit that is repeated, and an ending.
SHAPES: dict[str, tuple[str, str, str]] = {
    "plain prose": ("", "I took the kayak to Leeds with my brother Tom. ", ""),
    "one word": ("I like ", "a", "."),
    "one word in capitals": ("I am ", "A", "!"),
    "camel case": ("password ", "aB", ""),
    "an identifier": ("I use ", "a-b_c.", ""),
    "no sentence end": ("I like ", "figs and ", ""),
    "a list": ("I like ", "figs, ", "and plums."),
    "names": ("I met ", "Tom Hale ", ""),
    "full stops": ("I said", ".", "a"),
    "mixed punctuation": ("I ", "?!,;:-", "a"),
    "dashes": ("I ", "-", "a"),
    "abbreviations": ("", "Dr. A. ", ""),
    "digits": ("I owe ", "4", "a"),
    "digit groups": ("I owe ", "1,2.3-4/", "a"),
    "double quotes": ("I said ", '"', ""),
    "open quotes": ("I said ", " 'a “b «c", ""),
    "apostrophes": ("I ", "'a", ""),
    "backticks": ("forget ", "`` ", ""),
    "backslashes": ('["', "\\", ""),
    "spaces": ("I like", " ", "figs."),
    "tabs and returns": ("I like.", "\t\r", "figs"),
    "newlines": ("I like", "\n", "figs."),
    "blank lines": ("To start:", " \n", "figs"),
    "numbered steps": ("To release:\n", "1. tag it, then wait\n", ""),
    "CJK": ("", "我每周六去青岛钓鱼", ""),
    "emoji": ("I like ", "👩\u200d👧", ""),
    "combining marks": ("I like a", "\u0301\u0316", ""),
    "marks that are letters": ("I like a", "\uff9e\u0f73", ""),
    "Indic marks": ("I like क", "\u094d\u093c", ""),
    "ligatures": ("I like ", "\ufdfa", ""),
    "erased text": ("I like ", f"{BLANK}, ", "    a"),
    "near-miss passwords": ("", "password for the ", ""),
    "near-miss quoted secrets": ("", 'token="', ""),
    "near-miss keys": ("", "eyJaaaaaaaaa.xoxb-1-sk-", ""),
    "near-miss private keys": ("", "-----BEGIN PRIVATE KEY-----\n", ""),
    "near-miss URLs": ("I use ", "http://a:b", ""),
    "near-miss cards": ("", "4111 ", ""),
    "near-miss dates": ("I left ", "since the end of 31st of 2026-03-", ""),
    "dates": ("I left ", "last Friday ", ""),
    "sensitive words": ("", "my diabetes I am not ", ""),
    "requests to forget": ("", "please forget my ", ""),
    "lead-ins": ("", "she wrote: ", ""),
    "success": ("", "that worked, ", ""),
    "nested brackets": ("", "[", ""),
    "nested objects": ("", '{"a":', ""),
    "nested parentheses": ("I like ", "(a ", ""),
    "nested tags": ("forget ", "<div>a", ""),
    "sibling tags": ("", "<p>a b</p>", ""),
    "open tags": ("", "<a b|", ""),
    "own tags": ("", "<trodden-memory>", ""),
    "think tags": ("", "<think>", ""),
    "widgets": ("", '\ue200entity\ue202["a【†', ""),
}


@dataclass(frozen=True, slots=True)
class Cost:
    length: int
    seconds: float
    growth: float

    @property
    def too_steep(self) -> bool:
        return self.growth > MOST_GROWTH and self.seconds > _NOISE_S


class _GaveUp(BaseException):
    pass


def text_of(shape: str, length: int) -> str:
    opening, unit, ending = SHAPES[shape]
    return opening + unit * (length // len(unit)) + ending


def measure(stage: Callable[[str], object], shape: str, longest: int, clock: Callable[[], float]) -> Cost:
    """Lengthens the text until it is `longest`, or costs enough to be sure of, and compares the last two lengths."""

    def seconds(length: int) -> float:
        text, began = text_of(shape, length), clock()
        stage(text)
        return max(clock() - began, 1e-6)

    length = longest // STEP**2
    longer = seconds(length)
    while True:
        length *= STEP
        shorter, longer = longer, seconds(length)
        cost = Cost(length, longer, longer / shorter / STEP)
        if cost.too_steep:  # it may have been noise
            longer = min(longer, seconds(length))
            cost = Cost(length, longer, longer / shorter / STEP)
        if length * STEP > longest or (longer > _ENOUGH_S and not cost.too_steep) or longer > 10 * _ENOUGH_S:
            return cost


def _within_patience(stage: Callable[[str], object], shape: str, longest: int) -> Cost:
    def give_up(*_: object) -> None:
        raise _GaveUp

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(_GIVE_UP_S)
    gc.disable()  # a collection's cost is that of all else in the process
    try:
        return measure(stage, shape, longest, time.process_time)
    except _GaveUp:
        return Cost(longest, _GIVE_UP_S, inf)
    finally:
        signal.alarm(0)
        gc.enable()


def run(longest: int, only: Sequence[str]) -> list[str]:
    faults = []
    print(
        f"{len(SHAPES)} shapes of up to {longest:,} characters. CPU a character, when the text is {STEP} times as long:"
    )
    for name, stage in STAGES.items():
        if only and name not in only:
            continue
        stage(text_of("plain prose", 100))  # loads its model
        costs = {shape: _within_patience(stage, shape, longest) for shape in SHAPES}
        steepest = max(costs, key=lambda shape: (costs[shape].seconds > _NOISE_S, costs[shape].growth))
        dearest = max(costs, key=lambda shape: costs[shape].seconds / costs[shape].length)
        print(
            f"  {name:16} at most ×{costs[steepest].growth:.1f} ({steepest}); "
            f"dearest {costs[dearest].seconds / costs[dearest].length * 1e6:.1f} µs ({dearest})",
            flush=True,
        )
        faults += [
            f"{name}, {shape}: ×{cost.growth:.1f}, {cost.seconds:.2f} s for {cost.length:,} characters"
            for shape, cost in costs.items()
            if cost.too_steep
        ]
    return faults
