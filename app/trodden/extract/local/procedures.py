"""Procedures: a task and its steps, in order."""

import re
from collections.abc import Iterator

from trodden.domain.claim import USER, Claim, Turn
from trodden.domain.memory import Span
from trodden.extract.words import FUNCTION_WORDS, is_past, listed

_MOST_STEPS = 30
_TASK = re.compile(
    r"""(?:^|(?<=[.!?]\ ))[ \t]{0,8}(?:(?:here(?:'s|\ is|\ are)\ )?(?:the\ |my\ |our\ )?
      (?:(?:how|steps|process|procedure)\ (?:to|I|we)|to)\ (?P<verb>[^:,.!?\n]{2,80})[:,]
    | (?P<trigger>(?:whenever|when|before|after|every\ time)\ [^:,.!?\n]{2,80})[:,]
    | (?:here(?:'s|\ is)\ )?(?:the\ |my\ |our\ )?
      (?P<name>(?:[\w-]{1,30}\ ){1,4}(?:process|procedure|routine|checklist|workflow|steps|runbook))
      (?:\ is|\ are)?:)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_LIST = re.compile(rf"(?:[ \t\r]{{0,8}}\n\s{{0,8}}(?:\d\d?[.)]|[-*•]) [^\n]{{1,300}}){{2,{_MOST_STEPS}}}")
_PROSE = re.compile(
    r"(?:[^.!?\n]|(?<=\d)\.|\.(?=\w)){1,800}"
    r"(?:\. (?:then|next|finally|after that|lastly)\b(?:[^.!?\n]|\.(?=\w)){1,300}){0,10}",
    re.IGNORECASE,
)
_ITEM = re.compile(r"(?:^|\s)(?:\d\d?[.)]|(?<=\n)[-*•]|(?<=\n )[-*•]) ")
_BETWEEN = re.compile(r"[,;.] | -> | → | (?=and then |then )", re.IGNORECASE)
_ORDER = re.compile(
    r"^(?:(?:and|then|first|next|finally|lastly|after that|always|just|you|I|we|need to|have to)\b,? ?)+", re.I
)
_IN_ORDER = re.compile(r"\b(?:then|first|finally)\b|->|→|\b2[.)] ", re.IGNORECASE)
_IDIOM = re.compile(r"(?:be|clarify|answer your|sum|summari[sz]e|me|my|give you)\b", re.IGNORECASE)


def find_procedures(text: str, turn: Turn) -> Iterator[Claim]:
    done = 0
    for task in _TASK.finditer(text):
        body = _LIST.match(text, task.end()) or _PROSE.match(text, task.end())
        if task.start() < done or not body or _IDIOM.match(task["verb"] or "") or text.startswith("?", body.end()):
            continue
        listing = body.re is _LIST or len(_ITEM.findall(body[0])) > 1
        parts = _ITEM.split(body[0]) if listing else _BETWEEN.split(body[0])
        steps = [step for part in parts if (step := _ORDER.sub("", part.strip()).strip(" .,;"))]
        announced = task[0].endswith(":") and not task["trigger"]
        if len(steps) < 2 or not (listing or _IN_ORDER.search(body[0]) or (announced and len(steps) > 2)):
            continue
        if not listing and not all(_is_instruction(step) for step in steps):
            continue
        done = body.end()
        yield _procedure(task, steps, Span(task.start(), done), turn)


def _is_instruction(step: str) -> bool:
    verb = step.split()[0].lower()
    past = is_past(verb) and verb not in ("cut", "put", "set", "split", "shut", "quit")
    return not past and (verb not in FUNCTION_WORDS or verb in listed("prepositions") | {"do"})


def _procedure(task: re.Match[str], steps: list[str], span: Span, turn: Turn) -> Claim:
    name = task["verb"] or task["trigger"] or task["name"]
    heading = f"To {name}" if task["verb"] else name[0].upper() + name[1:]
    numbered = " ".join(f"{number}. {step[0].upper()}{step[1:]}." for number, step in enumerate(steps, 1))
    return Claim(
        text=f"{heading}: {numbered}",
        span=span,
        occurred_at=turn.occurred_at,
        layer="procedural",
        kind="procedure",
        subject=turn.speaker or USER,
        attribute="_".join(["how", "to", *name.lower().split()]),
        value=numbered,
        origin=turn.origin,
        scope=turn.scope,
    )
