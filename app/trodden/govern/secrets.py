"""Passwords, keys, tokens and card numbers, found by their shape or by the words before them.

Every pattern starts at the edge of a word or is bounded in length, so the work is linear in the text.
"""

import re
from collections.abc import Iterator
from typing import Any

from detect_secrets.plugins import (
    aws,
    discord,
    github_token,
    gitlab_token,
    mailchimp,
    pypi_token,
    sendgrid,
    slack,
    square_oauth,
    stripe,
    telegram_token,
    twilio,
)

from trodden.domain.memory import Span
from trodden.domain.patterns import repeated
from trodden.govern.wordlists import sections

REDACTED = "[redacted]"
_WORDS = sections("secrets")
_ORDINARY = frozenset(_WORDS["ordinary"])

# Only the patterns are used: these detectors' own methods would call each vendor to verify a key.
_VENDOR_PATTERNS = (
    aws.AWSKeyDetector.denylist[0],
    *discord.DiscordBotTokenDetector.denylist,
    *github_token.GitHubTokenDetector.denylist,
    *gitlab_token.GitLabTokenDetector.denylist,
    *mailchimp.MailchimpDetector.denylist,
    *pypi_token.PypiTokenDetector.denylist,
    *sendgrid.SendGridDetector.denylist,
    *slack.SlackDetector.denylist,
    *square_oauth.SquareOAuthDetector.denylist,
    *stripe.StripeDetector.denylist,
    *telegram_token.TelegramBotTokenDetector.denylist,
    *twilio.TwilioKeyDetector.denylist,
)
_VENDOR = re.compile(
    r"(?<![\w-])(?:"
    + "|".join(
        (
            *("".join(pattern.pattern.split()) for pattern in _VENDOR_PATTERNS),
            rf"(?:{'|'.join(map(re.escape, _WORDS['prefixes']))})(?=[\w-]{{0,64}}[A-Z\d])[\w-]{{16}}",
            r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.",
            r"ya29\.[\w-]{20}",
        )
    )
    + r")[\w-]*",
    re.ASCII,
)
_LONG_WORD = re.compile(r"[!-~]{19}")
_KEY_BEGINS = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_WHOLE_KEY = repeated("[^-]|-(?!---)") + r"-{4,5} ?END [A-Z0-9 ]{0,40}-{4,5}"
# A key that was cut off has no END line; its body is then the lines of base64 that follow.
_CUT_KEY = repeated(r"(?:\s|\\n)" + repeated(r"\s|\\n") + "[A-Za-z0-9+/=]{16,}+")
_PRIVATE_KEY = re.compile(f"{_KEY_BEGINS}(?:{_WHOLE_KEY}|{_CUT_KEY})")
_IN_URL = re.compile(r"://[^\s:/?#@\[]{0,256}+:([^\s/?#]{1,256})@(?=[\w\[])")
_HEADER = re.compile(r"\b(?:bearer|authorization[\"']?[:=] ?[\"']?(?:basic|token)) ([\w.~+/=-]{8,})", re.IGNORECASE)
_CARD = re.compile(
    r"(?<![\w-])(?<!\d\.)(?:[2-6]\d{3}([ .-]?)\d{4}\1\d{4}\1\d{4}|3\d{3}([ -]?)\d{6}\2\d{4,5})(?!\w|-\w|\.\d)", re.ASCII
)

_LABELS = "|".join(f"(?P<{kind}>{'|'.join(_WORDS[kind])})" for kind in ("phrase", "password", "pin", "key"))
_LABEL = re.compile(rf"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(?:{_LABELS})(?![a-z])", re.IGNORECASE)
_ANY_LABEL = re.compile("|".join(_WORDS["stems"]))
_JOINER = re.compile(
    r"""(?P<assigned>\\?["'*\]]{0,2}[ \t]{0,8}(?::=|=>|[:：]|=(?!=))\*{0,2}[ \t]{0,8})"""
    r"|(?: (?:for|to|of|on|at|in)(?: [^\s,;]{1,60}){1,5}?)?"
    r"(?::|['’]s| (?:is|was|to|will be|should be|ist|es|est|è|é|lautet)(?: (?:now|still|just|set to))?:?)\s{1,4}"
    r"|[是为は] ?|(?P<bare> (?:- )?)",
    re.IGNORECASE,
)
_LONGEST_VALUE = 256
_VALUE = re.compile(
    rf"""\\?(["'`“‘])(?P<quoted>[^\n]{{1,{_LONGEST_VALUE}}}?)\\?(?:\1|[”’])(?!\w)|(?P<plain>[^\s"`，。]{{1,{_LONGEST_VALUE}}})"""
)
_NEXT_SETTING = re.compile(r"[&;,][\w ]{1,40}=")
_PHRASE = re.compile(r"[^\W\d_]{2,20}(?:[ -][^\W\d_]{2,20}){2,23}")
_CLAUSE_END = re.compile(r"[.,;!)]|\s{0,8}(?:$|\n)| (?:and|but|so|if|btw|now)\b")
_REFERENCE = re.compile(
    r"\[redacted\]|[<{(]|\$[{(]|\$[A-Z_]+$|%[s(]|[*x•.]+$|~?\.{0,2}/[\w.-]+/|\w+://|[A-Za-z_.]+[(\[]"
    r"|[a-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z]+)+$"
)
_WORD = re.compile(r"[^\W\d_][a-zà-ÿ]*(?:['’-][a-z]+)?")
_RUN = re.compile(r"[\w.~+/=:-]+", re.ASCII)
# Text copied from a page or a document often has spaces that do not break.
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")


def redact(text: str) -> str:
    """Replace each secret with "[redacted]". Redacting again changes nothing."""
    parts: list[str] = []
    done = 0
    spaced = _ODD_SPACE.sub(" ", text)
    for span in sorted((*_by_shape(spaced), *_by_label(spaced))):
        if span.start >= done:
            parts += (text[done : span.start], REDACTED)
        done = max(done, span.end)
    return "".join((*parts, text[done:]))


def redact_json(value: Any, name: str = "") -> Any:
    """Redact every string in a JSON value, and each value whose own `name` says that it is a secret."""
    return _redact_under(value, next((one.lastgroup for one in _LABEL.finditer(name) if one.end() == len(name)), None))


def _redact_under(value: Any, kind: str | None) -> Any:
    """`kind` is the kind of secret that its field is named after, if any."""
    if isinstance(value, dict):
        return {redact(key): redact_json(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_redact_under(item, kind) for item in value]
    if value is None or isinstance(value, bool | float):
        return value
    if kind and _is_secret(kind, str(value), marked=True):
        return REDACTED
    # A number stays a number: one long id in ten passes the Luhn check.
    return redact(value) if isinstance(value, str) else value


def _by_shape(text: str) -> Iterator[Span]:
    if _LONG_WORD.search(text):
        yield from (Span(*match.span()) for match in _VENDOR.finditer(text))
    if "PRIVATE KEY" in text:
        yield from (Span(*match.span()) for match in _PRIVATE_KEY.finditer(text))
    yield from (Span(*match.span(1)) for match in _IN_URL.finditer(text) if not _REFERENCE.match(match[1]))
    yield from (Span(*match.span(1)) for match in _HEADER.finditer(text) if _looks_random(match[1]))
    yield from (Span(*match.span()) for match in _CARD.finditer(text) if _passes_luhn(match[0]))


def _by_label(text: str) -> Iterator[Span]:
    if not _ANY_LABEL.search(text.lower()):
        return
    done = 0
    for label in _LABEL.finditer(text):
        joiner = _JOINER.match(text, label.end()) if label.start() >= done else None
        if joiner and (span := _value_after(text, str(label.lastgroup), joiner)):
            done = span.end
            yield span


def _value_after(text: str, kind: str, joiner: re.Match[str]) -> Span | None:
    start, bare = joiner.end(), joiner["bare"] is not None
    value = _VALUE.match(text, start)
    if value is None:
        return None
    if value["quoted"]:
        return Span(*value.span("quoted")) if _is_secret(kind, value["quoted"], marked=not bare) else None
    phrase = _PHRASE.match(text, start) if kind == "phrase" and not bare else None
    if phrase and not _is_ordinary(value["plain"]):
        return Span(*phrase.span())
    plain = _NEXT_SETTING.split(value["plain"], 1)[0]
    if _REFERENCE.match(plain):
        return None
    plain = plain.rstrip(".,;:)}]'?*")
    if _WORD.fullmatch(plain.rstrip("!")):
        plain = plain.rstrip("!")
    end = start + len(plain)
    marked = not bare and bool(joiner["assigned"] == "=" or _CLAUSE_END.match(text, end))
    if not _is_secret(kind, plain, marked=marked):
        return None
    rest = _RUN.match(text, end) if len(plain) == _LONGEST_VALUE else None
    return Span(start, rest.end() if rest else end)


def _is_secret(kind: str, value: str, *, marked: bool) -> bool:
    """`marked` says that the value is set off, by quotes or by ending its clause, so even a plain word may be one."""
    if len(value) < 3 or _REFERENCE.match(value):
        return False
    if kind == "pin":
        return value.isdecimal() and len(value) <= 8 and (marked or len(value) >= 4)
    if kind == "key":
        return _looks_random(value)
    if marked:
        return not _is_ordinary(value)
    return (
        len(value) >= 5 and not _WORD.fullmatch(value) and any(char.isdigit() or char in "!@#$%^&*" for char in value)
    )


def _is_ordinary(word: str) -> bool:
    return word.lower() in _ORDINARY or (
        word.isalpha() and word.islower() and word.endswith(("ed", "ing", "ly", "ble"))
    )


def _looks_random(value: str) -> bool:
    if len(value) < 8 or " " in value or not value.isascii() or _REFERENCE.match(value):
        return False
    mixed_case = sum(map(str.isupper, value)) >= 4 and sum(map(str.islower, value)) >= 4
    return (any(map(str.isdigit, value)) and any(map(str.isalpha, value))) or (mixed_case and len(value) >= 12)


def _passes_luhn(number: str) -> bool:
    digits = [int(char) for char in reversed(number) if char.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
