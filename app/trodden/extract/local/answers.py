"""A short answer and its question, as one statement: "Where do you live?" "Leeds." """

import re

from trodden.extract.local.sentences import Sentence, Word
from trodden.extract.words import FUNCTION_WORDS, is_past, listed, stem, stemmed

_LONGEST = 8
_ECHO = re.compile(
    r"""(?:(?:oh|well|sadly|unfortunately|haha|lol),?\ )?
    (?:(?:yes|yeah|yep|yup|yea|absolutely|definitely|of\ course|no|nope|nah|never)\b,?\ ?)?
    (?:(?:I|we)\ (?:\w+ly\ |sure\ )?(?:do|am|are|have|did)(?:\ not)?(?:\ too|\ as\ well)?|not\ (?:really|yet|anymore))?
    (?:(?<=,\ )|(?=[,.!]|$|\ but\b))""",
    re.IGNORECASE | re.VERBOSE,
)
_DENIAL = re.compile(r"\b(?:no|nope|nah|never|not)\b")
_AGREEMENT = re.compile(
    r"\b(?:me (?:too|neither)|same here|(?:so|neither) (?:do|am) I|I (?:do|am) (?:too|as well))(?=[,.!]|$)", re.I
)
_COUNTED = re.compile(r"(?:an?|\d+|one|two|three|four|five|six) (?!few|lot|little|bit|couple)\w", re.IGNORECASE)
_MINE = re.compile(r"mine (?:is|are) (?P<answer>.+)", re.IGNORECASE)
_THEIRS = re.compile(r"\bmy (?P<rest>(?:\w+ ){0,2}\w+) (?:is|are) ", re.IGNORECASE)
_ASIDE = re.compile(r",? (?:then|too|as well|though|yourself|by the way|by chance|anyway)$", re.IGNORECASE)
_ANYTHING = re.compile(r"\b(?:anything|anyone|anywhere)$", re.IGNORECASE)
_POLAR = re.compile(r"(?P<verb>do|are|have|did) you (?P<rest>.+)", re.IGNORECASE)
# A yes to one of these tells nothing that lasts, or not which of two things is so.
_OFFER = re.compile(
    r"\b(?:or|want|need|me|mean|sure|think|know|understand|ready|there|questions?|mind|agree)\b|,", re.I
)
_ABOUT_THEM = re.compile(
    r"(?:what|which|who|where|when|how (?:many|much|long|often|old)|do)\b.*\byour?\b", re.IGNORECASE
)
_CHATTER = re.compile(
    r"\b(?:think|mean|up to|about you|want|need|know|you doing|like me|help you|for you)\b", re.IGNORECASE
)
_TEMPLATES = [
    (re.compile(pattern, re.IGNORECASE), statement)
    for pattern, statement in (
        (r"how old are you", "I am {answer}"),
        (r"what do you do(?: for (?:a living|work))?", "I work {job}"),
        (r"what (?:should|can|do|shall) I call you", "I go by {answer}"),
        (r"where are you from", "I am from {place}"),
        (r"where do you work", "I work at {place}"),
        (r"where (?:do|did) you (?P<rest>live|grow up)(?: now)?", "I {rest} in {place}"),
        (r"where (?P<verb>are|were) you (?P<rest>based|located|born|living)", "I {verb} {rest} in {place}"),
        (r"(?:what|who|when|which) (?P<verb>is|are) your (?P<rest>.+)", "my {rest} {copula} {answer}"),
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
_EMPTY = FUNCTION_WORDS | listed("moods", "openers")
_EVASIVE = listed("pronouns", "auxiliaries") | {"not", "idk", "dunno", "maybe", "depends", "guess", "sounds", "that"}


def answered(question: Sentence, reply: Sentence) -> Sentence | None:
    asked = _asked(question)
    if polar := _POLAR.fullmatch(asked):
        echo, said = _ECHO.match(reply.text), _fragment(reply)
        if said and asked.lower().startswith("do you have ") and _COUNTED.match(Sentence(said).text):
            return _restated(f"I have {Sentence(said).text.lower()}", said)
        named = _fragment(Sentence(reply.words[reply.index(echo.end()) :])) if echo and echo[0] else ()
        if echo and named and not _DENIAL.search(echo[0].lower()) and _ANYTHING.search(polar["rest"]):
            # "Are you allergic to anything?" "Yes, peanuts."
            asking = _turned(f"you {polar['verb'].lower().replace('do', '')} {polar['rest']}")
            return _restated(_ANYTHING.sub(lambda _: Sentence(named).text.rstrip(".!, "), asking), reply.words)
        if not echo or not echo[0] or _OFFER.search(polar["rest"]):
            return None
        verb = polar["verb"].lower()
        auxiliary = f"{verb} not" if _DENIAL.search(echo[0].lower()) else "" if verb == "do" else verb
        return _restated(_turned(f"you {auxiliary} {polar['rest']}"), reply.words[: reply.index(echo.end() - 1) + 1])
    said = _fragment(reply)
    statement = _filled(asked, said) if said else None
    return _restated(statement, said) if statement else None


def quoted(question: Sentence, reply: Sentence) -> tuple[str, Sentence] | None:
    """A personal question and its short answer, when no pattern makes one statement of them."""
    asked, said = _asked(question), _fragment(reply)
    personal = _ABOUT_THEM.match(asked) and not _CHATTER.search(asked) and len(asked.split()) <= 12
    return (asked, Sentence(said)) if said and personal else None


def agreed(said: Sentence, reply: Sentence) -> Sentence | None:
    """ "Me too" and "mine is blue", after the other speaker's statement."""
    words, rest = said.without_openers().words, reply.without_openers()
    if (mine := _MINE.match(rest.text)) and (theirs := _THEIRS.search(said.text)):
        return _restated(f"my {theirs['rest']} is {mine['answer']}", rest.words)
    personal = {"my", "i", "you", "your", "and", "but", "we", "our"}
    simple = words[0].bare == "i" and len(words) <= 9 and personal.isdisjoint(word.bare for word in words[1:])
    if not simple or not (agreement := _AGREEMENT.search(reply.text)):
        return None
    return Sentence(tuple(Word(word.text, reply.locate(*agreement.span())) for word in words))


def _asked(question: Sentence) -> str:
    return _ASIDE.sub("", question.without_openers().text.rstrip("?!. "))


def _restated(statement: str, said: tuple[Word, ...]) -> Sentence:
    return Sentence(tuple(Word(text, Sentence(said).span) for text in statement.split()))


def _turned(words: str) -> str:
    return " ".join(_OTHER_SIDE.get(word.lower(), word) for word in words.split())


def _fragment(reply: Sentence) -> tuple[Word, ...]:
    """The reply's words, if they are a phrase that only its question makes whole."""
    said = reply.without_openers().words
    said = said[2:] if [word.bare for word in said[:2]] in (["mine", "is"], ["it", "is"]) else said
    said = said[3:] if [word.bare for word in said[:3]] == ["i", "would", "say"] else said
    said = said[1:] if said[1:] and said[0].bare in listed("adverbs") else said
    bare = [word.bare for word in said]
    greeting = reply.words[0].bare in ("thanks", "thank", "hi", "hey", "hello", "wow")
    content = any(word not in _EMPTY and stem(word) not in stemmed("vague") for word in bare)
    return said if content and not greeting and len(said) <= _LONGEST and _EVASIVE.isdisjoint(bare) else ()


def _filled(asked: str, said: tuple[Word, ...]) -> str | None:
    answer, first = Sentence(said).text.rstrip(".!, "), said[0].bare
    linked = first in listed("determiners", "prepositions")
    answer = answer[0].lower() + answer[1:] if linked else answer
    found = next(((match, text) for pattern, text in _TEMPLATES if (match := pattern.fullmatch(asked))), None)
    if found is None or is_past(first) or (", " in answer and " and " not in answer):
        return None
    parts = {name: _turned(words or "") for name, words in found[0].groupdict().items()}
    occupation = first in ("a", "an") or answer.endswith(("er", "or", "ist", "nurse", "chef"))
    return found[1].format_map(
        parts
        | {
            "answer": answer,
            "verb": "" if parts.get("verb") == "do" else parts.get("verb", ""),
            "copula": found[0].groupdict().get("verb") or "is",
            "place": re.sub(r"^(?:in|at|from|for) ", "", answer),
            "job": f"as {answer}" if occupation else answer if linked else f"in {answer}",
            "count": first,
            "time": f"at {answer}" if answer[0].isdigit() and len(said) < 3 else answer,
            "tail": f" {parts['tail']}" if parts.get("tail") else "",
        }
    )
