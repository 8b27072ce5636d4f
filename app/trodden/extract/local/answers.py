"""A short answer and its question, as one statement: "Where do you live?" "Leeds." """

import re

from trodden.extract.local.sentences import Sentence, Word
from trodden.extract.words import is_past, listed

_LONGEST = 7
_YES = frozenset({"yes", "yeah", "yep", "yup", "yea", "sure", "absolutely", "definitely", "correct"})
_NO = frozenset({"no", "nope", "nah", "never"})
_ECHO = re.compile(
    r"(?:(?:I|we) (?:\w+ly )?(?:do|am|are|have|did|can)(?: not)?|not really|of course|)(?:[,.!].*)?", re.I
)
_POLAR = re.compile(r"(?P<verb>do|are|have|did|can) you (?P<rest>.+)", re.I)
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


def as_statement(question: Sentence, reply: Sentence) -> Sentence | None:
    lead = next((at for at, word in enumerate(question.words) if word.bare not in listed("openers")), 0)
    asked = Sentence(question.words[lead:]).text.rstrip("?!. ")
    if polar := _POLAR.fullmatch(asked):
        statement, said = _polar(polar, reply), reply.words[:1]
    else:
        said = tuple(word for word in reply.words if word.bare not in listed("openers") or word.bare == "and")
        statement = _open(asked, said)
    if not statement:
        return None
    return Sentence(tuple(Word(text, Sentence(said).span) for text in statement.split()))


def _turned(words: str) -> str:
    return " ".join(_OTHER_SIDE.get(word.lower(), word) for word in words.split())


def _polar(polar: re.Match[str], reply: Sentence) -> str | None:
    first, verb = reply.words[0].bare, polar["verb"].lower()
    rest = Sentence(reply.words[1:]).text
    plain = reply.words[0].text[-1] in ",.!" or _ECHO.fullmatch(rest)
    if first not in _YES | _NO or not plain or _OFFER.search(polar["rest"]) or verb == "can" or "," in polar["rest"]:
        return None
    if not _ECHO.fullmatch(rest):  # the reply goes on to say it in its own words
        return None
    auxiliary = f"{verb} not" if first in _NO else "" if verb == "do" else verb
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
