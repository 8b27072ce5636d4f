"""A person's own request that something be forgotten."""

import re
from dataclasses import dataclass

from trodden.domain.memory import Span
from trodden.domain.patterns import repeated


@dataclass(frozen=True, slots=True)
class ForgetRequest:
    span: Span
    """The whole request, which often repeats what it asks to have forgotten."""
    topic: str
    """What to forget, in the person's words: "my address", "Tom", "I live in York"."""


_VERB = re.compile(r"forget|delete|erase|remov|wipe|purge|remember", re.IGNORECASE)
_QUOTED = re.compile(
    r"```(?s:.*?)(?:```|\Z)|`[^`\n]{1,500}`|\"[^\"\n]{1,500}\"|“[^“”]{1,500}”|(?<!\w)['‘][^'‘’\n]{1,500}['’](?!\w)"
    r"|^(?:[ ]{0,3}>|[ ]{4}|\t).*|<(?P<tag>[\w-]{1,40})>(?s:.*?)(?:</(?P=tag)>|\Z)",
    re.MULTILINE,
)
_SENTENCE = re.compile(r"[^\s.!?;]" + repeated(r"[^.!?;\n]|[.!?;](?=\w)") + "[.!?;]?")
_LONGEST = 400
_ASKING = (
    r"(?:^|, so |, (?=(?:so |and |but )?(?:please|can you|could you)\b)| (?:so|and|but) (?=please\b)| [-–—] )"
    r"(?:(?:please|pls|plz|kindly|ok|okay|oh|hey|also|and|but|so|now|actually|just|btw|wait|sorry|trodden|go ahead and"
    r"|(?:can|could|would|will) (?:you|u)|you (?:can|should|must|need to)"
    r"|i(?: want| need|['’]d like| would like) you to"
    r"),? ){0,5}"
)
_ERASE = r"(?:forget|delete|erase|remove|wipe|purge)"
_TOLD = r"(?:i(?:['’]ve| have)? (?:just |ever )?(?:told you|said|mentioned|shared|wrote)|you (?:know|remember))"
_MEMORY = r"(?:your (?:memory|memories|records|notes)|memory(?=\W*$))"
_REQUESTS = tuple(
    re.compile(rf"{_ASKING}(?:{pattern})", re.IGNORECASE)
    for pattern in (
        rf"{_ERASE} (?:what|whatever|everything|anything|all|the (?:things?|stuff|part|bit)) (?:that )?{_TOLD}"
        r"(?: earlier| before| yesterday)? (?:about|regarding|of|on) (?P<topic>.+)",
        rf"{_ERASE} (?:all |any |the |your |that ){{0,2}}(?:memory|memories) (?:of|about|that) (?P<topic>.+)",
        rf"{_ERASE} (?P<topic>.+?) from {_MEMORY}",
        rf"{_ERASE} the fact that (?P<topic>.+)",
        rf"forget (?:that )?{_TOLD} (?:that |about )?(?P<topic>.+)",
        r"forget (?:everything|anything|all) about (?P<topic>.+)",
        r"forget that (?P<topic>\S+ .+)",
        r"(?:forget(?: about)?|stop remembering) (?P<topic>(?:my|our|(?:where|who|when|what|how \w+) (?:i|my|we)) .+)",
        r"forget(?: about)? (?P<topic>(?-i:[A-Z])\w+['’]s .+)",
        # "Delete my ..." is mostly about files and drafts, so it counts only for what can be nothing but a memory.
        r"(?:delete|erase) (?P<topic>my (?:(?:home )?address|phone number|birthday|date of birth))(?:,? please)?\W*$",
        r"i (?:don['’]?t|do not|no longer) want you to remember (?:that |anything about )?(?P<topic>.+)",
    )
)
_TAIL = re.compile(
    r"[,:]| [-–—(]| (?:please|pls|thanks|thank you|because|since|as it|and (?:use|then|tell|just|remember)|any ?more"
    r"|completely|entirely|earlier|for good|from your)\b|[.!?;]$",
    re.IGNORECASE,
)
# Setting a subject aside, or taking back a prompt, is not a request to lose what is known.
_NOT_MEMORY = re.compile(
    r"\bfor (?:now|a (?:moment|minute|second|sec|bit|while)|the moment|today)\b"
    r"|\b(?:my|our) (?:(?:last|previous|earlier|first|prior) )?(?:question|message|request|prompt|instructions?)\b"
    r"|\bi (?:just )?asked\b|\b(?:all the time|every (?:time|day|morning|year)|again|lol)\W*$",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"(?:it|that|this|anything|everything|all|something|what i (?:just )?said)\b.{0,8}", re.IGNORECASE)


def forget_requests(text: str) -> tuple[ForgetRequest, ...]:
    """Requests addressed to the listener. Quoted words, code and pasted markup ask for nothing."""
    if not _VERB.search(text):
        return ()
    own = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    found = (
        _request(text, own, Span(*sentence.span()))
        for sentence in _SENTENCE.finditer(own)
        if len(sentence[0]) <= _LONGEST and _VERB.search(sentence[0]) and not _NOT_MEMORY.search(sentence[0])
    )
    return tuple(request for request in found if request)


def _request(text: str, own: str, sentence: Span) -> ForgetRequest | None:
    for pattern in _REQUESTS:
        if match := pattern.search(own[sentence.start : sentence.end]):
            start = sentence.start + match.start("topic")
            topic = text[start : start + len(_TAIL.split(match["topic"], 1)[0])].strip(" \"'“”‘’`")
            if not topic or _VAGUE.fullmatch(topic):
                return None
            opening = len(match[0]) - len(match[0].lstrip(" ,-–—"))
            return ForgetRequest(Span(sentence.start + match.start() + opening, sentence.end), topic)
    return None
