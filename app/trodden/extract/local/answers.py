"""A short answer and its question, as one statement: "Where do you live?" "Leeds." """

import re

from trodden.extract.local.sentences import Sentence, Word
from trodden.extract.words import is_past, listed

_LONGEST = 7
_ECHO = re.compile(
    r"""(?:(?:oh|well|sadly|unfortunately|haha|lol),?\ )?
    (?:(?:yes|yeah|yep|yup|yea|absolutely|definitely|of\ course|no|nope|nah|never|not\ really|not\ yet)\b,?\ ?)?
    (?:(?:I|we)\ (?:\w+ly\ |sure\ )?(?:do|am|are|have|did)(?:\ not)?)?(?:(?<=,\ )|(?=[,.!]|$))""",
    re.IGNORECASE | re.VERBOSE,
)
_DENIAL = re.compile(r"\b(?:no|nope|nah|never|not)\b")
_AGREEMENT = re.compile(
    r"\b(?:me (?:too|neither)|same here|(?:so|neither) (?:do|am) I|I (?:do|am) (?:too|as well))(?=[,.!]|$)", re.I
)
_PERSONAL = frozenset({"my", "i", "you", "your", "and", "but", "we", "our"})
_TOPIC = re.compile(
    r"\byou (?:ever )?(?:like|love|enjoy|play|watch|read|eat|use|tried|seen|into|heard of|fan of|a fan of) "
    r"(?:any )?(?P<topic>[\w' -]{2,30})\?",
    re.IGNORECASE,
)
_NOT_A_TOPIC = re.compile(r"\b(?:to|for|in|on|at|or|your|most|best|much|too|lately|yet|before)\b", re.IGNORECASE)
_ASIDE = re.compile(r",? (?:then|too|as well|though|yourself|by the way|by chance|anyway)$", re.IGNORECASE)
_POLAR = re.compile(r"(?P<verb>do|are|have|did) you (?P<rest>.+)", re.I)
_OFFER = re.compile(r"\b(?:or|want|need|me|mean|sure|think|know|understand|ready|there|questions?|mind|agree)\b", re.I)
_TEMPLATES = [
    (re.compile(pattern, re.I), statement)
    for pattern, statement in (
        (r"how old are you", "I am {answer}"),
        (r"what do you do(?: for (?:a living|work))?", "I work as {answer}"),
        (r"what (?:should|can|do|shall) I call you", "call me {answer}"),
        (r"where are you from", "I am from {place}"),
        (r"where do you work", "I work at {place}"),
        (r"where (?:do|did) you (?P<rest>live|grow up)(?: now)?", "I {rest} in {place}"),
        (r"where (?P<verb>are|were) you (?P<rest>based|located|born|living)", "I {verb} {rest} in {place}"),
        (r"(?:what|who|when|which)(?:'s| (?P<verb>is|are)) your (?P<rest>.+)", "my {rest} {copula} {answer}"),
        (r"what do you (?:like to do|do)(?P<rest> for fun| in your \w+ time)", "I like {answer} {rest}"),
        (r"how old is your (?P<rest>.+)", "my {rest} is {answer}"),
        (r"how many (?P<noun>\w+) do you (?P<rest>\w+)", "I {rest} {count} {noun}"),
        (r"(?:when|what time|how often) do you (?P<rest>.+)", "I {rest} {time}"),
        (
            r"(?:what|which|who)(?: [\w ]+?)? (?P<verb>do|are) you (?P<rest>(?!do|think|mean|want|need|up)\w+"
            r"(?: to| with| for| on| at| in)?)(?P<tail> (?:for|at|in) .+)?",
            "I {verb} {rest} {answer}{tail}",
        ),
    )
]
_OTHER_SIDE = {"your": "my", "you": "I", "yourself": "myself", "are": "am", "were": "was", "any": "", "ever": ""}
_EVASIVE = listed("pronouns", "auxiliaries") | {
    "not",
    "idk",
    "dunno",
    "why",
    "maybe",
    "depends",
    "none",
    "guess",
    "nowhere",
}


def agreed(said: Sentence, reply: Sentence) -> Sentence | None:
    """ "Me too", as the other speaker's own short statement."""
    words = said.words[_lead(said) :]
    mine = bool(words) and words[0].bare == "i" and len(words) <= 9 and _PERSONAL.isdisjoint(w.bare for w in words[1:])
    if not mine or not (agreement := _AGREEMENT.search(reply.text)):
        return None
    return Sentence(tuple(Word(word.text, reply.locate(*agreement.span())) for word in words))


def topic(question: Sentence) -> str | None:
    """What "it" means after "Do you like jazz?"."""
    named = _TOPIC.search(question.text)
    plain = named and _EVASIVE.isdisjoint(named["topic"].lower().split()) and not _NOT_A_TOPIC.search(named["topic"])
    return named["topic"] if named and plain else None


def _lead(sentence: Sentence) -> int:
    return next((at for at, word in enumerate(sentence.words) if word.bare not in listed("openers")), 0)


def as_statement(question: Sentence, reply: Sentence) -> Sentence | None:
    asked = _ASIDE.sub("", Sentence(question.words[_lead(question) :]).text.rstrip("?!. "))
    if polar := _POLAR.fullmatch(asked):
        echo = _ECHO.match(reply.text)
        statement = _polar(polar, echo[0].lower()) if echo and echo[0] else None
        said = reply.words[: reply.index(echo.end() - 1) + 1] if echo else ()
    else:
        said = reply.words[_lead(reply) :]
        said = said[2:] if [word.bare for word in said[:2]] in (["mine", "is"], ["it", "is"]) else said
        said = said[1:] if said[:1] and said[0].bare in ("it's", "mostly", "probably", "just") else said
        statement = _open(asked, said)
    if not statement:
        return None
    return Sentence(tuple(Word(text, Sentence(said).span) for text in statement.split()))


def _turned(words: str) -> str:
    return " ".join(_OTHER_SIDE.get(word.lower(), word) for word in words.split())


def _polar(polar: re.Match[str], echo: str) -> str | None:
    verb = polar["verb"].lower()
    if _OFFER.search(polar["rest"]) or "," in polar["rest"] or polar["rest"].startswith("like to"):
        return None
    auxiliary = f"{verb} not" if _DENIAL.search(echo) else "" if verb == "do" else verb
    return _turned(f"you {auxiliary} {polar['rest']}")


def _open(asked: str, said: tuple[Word, ...]) -> str | None:
    if not 0 < len(said) <= _LONGEST or any(word.bare in _EVASIVE for word in said) or is_past(said[0].bare):
        return None
    answer = Sentence(said).text.rstrip(".!, ")
    if said[0].bare in listed("determiners", "prepositions"):
        answer = answer[0].lower() + answer[1:]
    for pattern, statement in _TEMPLATES:
        if match := pattern.fullmatch(asked):
            parts = {name: _turned(words or "") for name, words in match.groupdict().items()}
            return statement.format_map(
                parts
                | {
                    "answer": answer,
                    "verb": "" if parts.get("verb") == "do" else parts.get("verb", ""),
                    "copula": (match.groupdict().get("verb") or "is").lower(),
                    "place": re.sub(r"^(?:in|at|from|for) ", "", answer),
                    "count": said[0].bare,
                    "time": f"at {answer}" if answer[0].isdigit() and len(said) < 3 else answer,
                    "tail": f" {parts['tail']}" if parts.get("tail") else "",
                }
            )
    return None
