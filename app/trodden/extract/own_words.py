"""Which parts of a turn are the speaker's own words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from trodden.domain.claim import Dropped
from trodden.domain.memory import Span

_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,60})(?:\s[^<>]{0,500})?>")
# Some hosts wrap what the person typed, and put their own blocks around that.
_WRAPPERS = frozenset({"user_query", "user_message", "user_input", "user_request", "userrequest", "user", "task"})
_STYLES = frozenset({"a", "b", "i", "u", "p", "br", "em", "strong", "span", "li", "ul", "ol"})
_FENCE = re.compile(r"```|~~~")
_LINE = re.compile(r"[^\n]+")
_LOG_LINE = re.compile(
    r"""\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d | \[?\d\d:\d\d:\d\d | [A-Z][a-z]{2}\ {1,2}\d{1,2}\ \d\d:\d\d:\d\d
    | \[?(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL|FAILED|PASSED)\b | npm\ (?:ERR|WARN)
    | (?:error|warning|fatal|panic)(?:\[\w{1,12}\])?: | Traceback\ \( | File\ " | at\ [\w.$<>]{1,200}\ ?\(
    | [\w.]{0,80}(?:Error|Exception): | \$\  | [\w./-]{1,200}:\d{1,6}: | \d{1,3}(?:\.\d{1,3}){3}\ -""",
    re.VERBOSE,
)
_CODE_LINE = re.compile(
    r"""(?:def|class|function|func|fn)\ \w{1,80}[(:] | (?:const|let|var)\ \w{1,80}\ ?= | import\ [\w.]{1,80}$
    | from\ [\w.]{1,80}\ import\  | \#include | // | /\* | [\w.\[\]]{1,80}\ [+-]?=\  | [\w.]{1,80}\(.{0,200}\)$
    | "[^"]{1,80}": | [{}] | \[[{"] | (?:SELECT|INSERT|UPDATE|DELETE|CREATE)\ | diff\ --git | @@\ """,
    re.VERBOSE,
)
_QUOTATION = re.compile(
    r""""[^"]{1,2000}" | “[^“”]{1,2000}” | «[^«»]{1,2000}» | `[^`\n]{1,500}`
    | (?<![\w'’])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}['’](?!\w)""",
    re.VERBOSE,
)
_SPEECH = re.compile(r"\b(?:i|i'm|im|we|my|our|you|your)\b", re.IGNORECASE)
_SAYING = re.compile(r"\b(?:said|says|wrote|writes|texted|replied|asked|told \w{1,20})[:,]? ?$", re.IGNORECASE)
_LONGEST_TITLE = 8
# What follows such a lead-in is someone else's text, or text to work on.
_HANDOVER = re.compile(
    r"""\b(?:wrote|writes|said|says|texted|replied|reads|sent\ (?:me\ )?this|translate|proofread|rewrite|rephrase
    |paraphrase|summari[sz]e|(?:this|the\ following|an?|his|her|their)\ (?:e-?mail|message|letter|text|passage|article
    |review|paragraph|sentence|story|essay|transcript|post))\b[^:.!?\n]{0,60}:(?=\s)
    | -{2,20}\ ?(?:forwarded|original)\ message""",
    re.VERBOSE | re.IGNORECASE,
)
_OPENING_QUOTE = re.compile(r"\s{0,20}[\"“'‘«`>]")
_ROLE_PLAY = re.compile(
    r"\b(?:pretend (?:that |to be |i\b|you\b|we\b)|let'?s (?:pretend|role-?play)|role-?play as|in this role-?play)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class OwnWords:
    text: str
    """The turn at its own length, with line breaks in place of all that is not the speaker's."""
    dropped: tuple[Dropped, ...]


def own_words(text: str) -> OwnWords:
    dropped: list[Dropped] = []
    finders: tuple[Callable[[str], Iterator[Dropped]], ...] = (_fenced, _tagged, _handed_over, _pasted, _quoted)
    for finder in finders:
        found = list(finder(text))
        text = blank(text, [part.span for part in found])
        dropped += found
    text = _TAG.sub(lambda tag: " " * len(tag[0]) if tag[2].lower() in _WRAPPERS | _STYLES else tag[0], text)
    return OwnWords(text, tuple(sorted(dropped, key=lambda part: part.span)))


def blank(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for span in spans:
        pieces += [text[done : span.start], "\n" * (span.end - span.start)]
        done = span.end
    return "".join(pieces) + text[done:]


def _fenced(text: str) -> Iterator[Dropped]:
    fences = _FENCE.finditer(text)
    for opening in fences:
        closing = next((fence for fence in fences if fence[0] == opening[0]), None)
        yield Dropped(Span(opening.start(), closing.end() if closing else len(text)), "code")


def _tagged(text: str) -> Iterator[Dropped]:
    tags = [tag for tag in _TAG.finditer(text) if tag[2].lower() not in _WRAPPERS | _STYLES]
    last_closing = {tag[2]: tag.start() for tag in tags if tag[1]}
    opening, depth = None, 0
    for tag in tags:
        if opening is None:
            # A block that is cut off runs to the end, but "List<String>" and "<name>" open nothing.
            host_like = ("-" in tag[2] or "_" in tag[2]) and text[tag.start() - 1 : tag.start()] in ("", "\n")
            closed = last_closing.get(tag[2], -1) > tag.start()
            if not tag[1] and not tag[0].endswith("/>") and (closed or host_like):
                opening, depth = tag, 1
        elif tag[2] == opening[2]:
            depth += -1 if tag[1] else 1
            if depth == 0:
                yield Dropped(Span(opening.start(), tag.end()), "a host's block")
                opening = None
    if opening:
        yield Dropped(Span(opening.start(), len(text)), "a host's block")


def _handed_over(text: str) -> Iterator[Dropped]:
    play = _ROLE_PLAY.search(text)
    end = play.start() if play else len(text)
    done = 0
    for lead in _HANDOVER.finditer(text, 0, end):
        if lead.start() < done or _OPENING_QUOTE.match(text, lead.end()):
            continue
        line_end = text.find("\n", lead.end(), end)
        inline = line_end > 0 and text[lead.end() : line_end].strip(" \r-")
        done = line_end if inline else end
        yield Dropped(Span(lead.end(), done), "a quotation")
    if play:
        yield Dropped(Span(end, len(text)), "role play")


def _pasted(text: str) -> Iterator[Dropped]:
    for line in _LINE.finditer(text):
        words = line[0].strip()
        if _LOG_LINE.match(words):
            yield Dropped(Span(*line.span()), "a pasted log")
        elif _CODE_LINE.match(words) or words.endswith(("{", "}", ");")):
            yield Dropped(Span(*line.span()), "code")
        elif words.startswith(">"):
            yield Dropped(Span(*line.span()), "a quotation")


def _quoted(text: str) -> Iterator[Dropped]:
    """Quoted speech. A short title or name in quotes is part of the speaker's sentence."""
    for quote in _QUOTATION.finditer(text):
        words = quote[0].split()
        capitals = sum(word.strip("\"“'‘«`")[:1].isupper() for word in words)
        title = len(words) <= _LONGEST_TITLE and (not _SPEECH.search(quote[0]) or capitals == len(words))
        if not title or _SAYING.search(text[max(0, quote.start() - 30) : quote.start()]):
            yield Dropped(Span(*quote.span()), "a quotation")
