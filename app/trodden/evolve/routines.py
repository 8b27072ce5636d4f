"""Steps that were said to have worked, on more than one occasion."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from zoneinfo import ZoneInfo

from trodden.domain.memory import Memory, Span
from trodden.domain.text import BLANK
from trodden.evolve.draft import Draft, Excerpt, confidence_from
from trodden.evolve.groups import alike
from trodden.extract.own_words import own_words
from trodden.retrieve.words import terms_of

_PHRASES = files(__package__).joinpath("success.txt").read_text("utf-8").splitlines()
_SUCCESS = re.compile(rf"\b(?:{'|'.join(line for line in _PHRASES if not line.startswith('#'))})\b", re.IGNORECASE)
_DOUBT = re.compile(r"\b(?:not|never|no|nothing|none|neither|if|whether|hope|wish|thought|maybe)\b|n['’]t\b", re.I)
_CLAUSE_BREAK = re.compile(r"[.,;!?\n]")
_NOT_AFTER_ALL = re.compile(r"[^.!?\n]{0,40}(?:\?|\bbut\b|\buntil\b)", re.IGNORECASE)
_JOINT = re.compile(r"(?:\W{1,4}(?:and|which|that|this|it|so|then|now|finally|again)\b){0,4}\W{0,4}$", re.IGNORECASE)
_LONGEST_STEPS = 600
_FEWEST_TERMS = 3
_ALIKE = 0.5


@dataclass(frozen=True, slots=True)
class _Success:
    steps: str
    told: Memory
    excerpts: tuple[Excerpt, ...]
    occasion: tuple[str | None, date]


def find_routines(turns: Sequence[Memory], zone: ZoneInfo, without: Set[str] = frozenset()) -> list[Draft]:
    """`turns` are in order of arrival. What a tool, a document or a hook said is never a routine."""
    by_scope: defaultdict[str | None, list[_Success]] = defaultdict(list)
    for success in _successes(turns, zone):
        if without.isdisjoint(excerpt.turn_id for excerpt in success.excerpts):
            by_scope[success.told.scope].append(success)
    groups = (g for same in by_scope.values() for g in alike(((s, frozenset(terms_of(s.steps))) for s in same), _ALIKE))
    return [_routine(group) for group in groups if len({success.occasion for success in group}) > 1]


def _successes(turns: Iterable[Memory], zone: ZoneInfo) -> Iterator[_Success]:
    last: dict[str | None, Memory] = {}
    for turn in turns:
        before, last[turn.conversation] = last.get(turn.conversation), turn
        if not _trusted(turn) or not _SUCCESS.search(turn.text) or not (said := _success_in(turn)):
            continue
        occasion = (turn.conversation, turn.occurred_at.astimezone(zone).date())
        lead = turn.text[: said.start]
        if steps := _steps(lead[: len(lead) - _joint_length(lead)]):
            yield _Success(steps, turn, (Excerpt(turn.id, Span(0, said.end)),), occasion)
        elif turn.conversation and before and _trusted(before) and (steps := _steps(before.text)):
            excerpts = (Excerpt(before.id, Span(0, len(before.text))), Excerpt(turn.id, said))
            yield _Success(steps, turn, excerpts, occasion)


def _trusted(turn: Memory) -> bool:
    return turn.role in ("user", "assistant") and turn.origin != "observed"


def _success_in(turn: Memory) -> Span | None:
    own = own_words(turn.text[: 2 * _LONGEST_STEPS]).text
    found = _SUCCESS.search(own)
    if not found or _DOUBT.search(_CLAUSE_BREAK.split(own[: found.start()])[-1]):
        return None
    return None if _NOT_AFTER_ALL.match(own, found.end()) else Span(*found.span())


def _joint_length(lead: str) -> int:
    joint = _JOINT.search(lead)
    return len(joint[0]) if joint else 0


def _steps(text: str) -> str | None:
    steps = text.strip()
    return (
        steps
        if len(steps) <= _LONGEST_STEPS and BLANK not in steps and len(set(terms_of(steps))) >= _FEWEST_TERMS
        else None
    )


def _routine(successes: list[_Success]) -> Draft:
    latest = successes[-1]
    excerpts = tuple(excerpt for success in successes for excerpt in success.excerpts)
    return Draft(
        kind="procedure",
        text=f"This has worked more than once: {latest.steps.rstrip('.')}.",
        occurred_at=latest.told.occurred_at,
        confidence=confidence_from(len({success.occasion for success in successes})),
        evidence=tuple(dict.fromkeys(excerpt.turn_id for excerpt in excerpts)),
        excerpts=excerpts,
        scope=latest.told.scope,
    )
