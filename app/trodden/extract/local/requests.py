"""Standing requests, as the statements they imply: "Short replies, please" is "I prefer short replies"."""

import re

from trodden.extract.local.sentences import Sentence, Word
from trodden.extract.standing import INSTRUCTION
from trodden.extract.words import FUNCTION_WORDS, is_past, listed, stem, stemmed, stems

_LONGEST = 25
_NOTE = re.compile(r"(?:please )?(?:remember|note|keep in mind|do not forget|for the record)(?: that|[:,])? ", re.I)
_CALL_ME = re.compile(
    r"(?:(?:you can|just|please|(?:everyone|people|friends|they)) )*calls? me (?P<name>\w+(?: \w+)?)", re.I
)
_PRONOUNS = re.compile(r"(?:I use |pronouns:? )?(?P<set>(?:she|he|they)/(?:her|him|them|they)\w*)(?: pronouns)?", re.I)
_STANDING = re.compile(r",? ?\b(?:from now on|going forward|in (?:the )?future|by default|every time|always)\b", re.I)
_PLEASE = re.compile(r",? ?\b(?:please|thanks|for me)\b,?", re.I)
_ASKING = re.compile(r"I (?:want|need|would like) you to ", re.I)
_REFUSAL = re.compile(r"(?:never|do not(?: ever)?|stop|avoid) (?P<rest>.+)", re.I)
_IDIOMS = (
    (re.compile(r"(?:please )?remind me to (.{2,100})", re.I), r"I need to \1"),
    (re.compile(r"all I (?:ever |really )?do is (?:to )?(\w{2,20}(?<!ing) .{2,80})", re.I), r"I \1"),
    (re.compile(r"all I (?:ever |really )?(?!do )(\w{2,20}(?: to)?) (?:is|are) (.{2,80})", re.I), r"I only \1 \2"),
    (re.compile(r"(?:my )?last day at (.{2,40}) was (.{2,30})", re.I), r"I left \1 \2"),
    (re.compile(r"no more ((?:\w+ ?){1,4}?)(?: for me(?:, .{1,40})?)?", re.I), r"I am done with \1"),
    (re.compile(r"(?:today (?:is|was) |it (?:is|was) )?(?:my )?first day at (.{2,40})", re.I), r"I started at \1"),
)
_FIELD = re.compile(r"(?:my )?(?P<label>\w+(?: \w+){0,2})(?::| =) (?P<value>\S+(?: \S+){0,6})", re.I)
_NOT_A_NAME = FUNCTION_WORDS | {"later", "back", "tomorrow", "tonight", "today", "crazy", "maybe", "anytime", "old"}


def as_statement(sentence: Sentence) -> Sentence:
    """The sentence itself, unless it asks for something that is meant to last."""
    lead = next(
        (
            at
            for at, word in enumerate(sentence.words)
            if word.bare not in listed("openers") or word.text.lower() == "no"
        ),
        0,
    )
    rest = Sentence(sentence.words[lead:])
    if note := _NOTE.match(rest.text):
        return Sentence(rest.words[rest.index(note.end()) :])
    statement = _implied(rest.text.rstrip(".!;, ")) if len(rest.words) <= _LONGEST else None
    return Sentence(tuple(Word(text, rest.span) for text in statement.split())) if statement else sentence


def _is_label(words: str) -> bool:
    """ "New address", of "new address: 4 Elm Road"."""
    *others, last = words.lower().split()
    known = stem(last) in stemmed("measures", "roles") or last in ("name", "pronouns", "timezone", "username")
    return FUNCTION_WORDS.isdisjoint(others) and (last != "url" or bool(others)) and (known or others[:1] == ["new"])


def _implied(text: str) -> str | None:
    standing, polite = bool(_STANDING.search(text)), bool(_PLEASE.search(text))
    now = " now" if re.search("(?i)from now on|going forward", text) else ""
    asked = " ".join(_PLEASE.sub(" ", _STANDING.sub("", text)).split()).strip(", ")
    if (asking := _ASKING.match(asked)) and (standing or " never " in asked):
        asked = asked[asking.end() :]
    if (name := _CALL_ME.fullmatch(asked.removesuffix(" now").removesuffix(" instead"))) and _NOT_A_NAME.isdisjoint(
        name["name"].lower().split()
    ):
        return f"I go by {name['name'].title()}"
    if pronouns := _PRONOUNS.fullmatch(asked.removesuffix(" now")):
        return f"my pronouns are {pronouns['set'].lower()}"
    if (field := _FIELD.fullmatch(text)) and _is_label(field["label"]):
        return f"my {field['label'].lower()} is {field['value']}"
    for pattern, statement in _IDIOMS:
        if idiom := pattern.fullmatch(text):
            return idiom.expand(statement)
    words = asked.lower().split()
    if len(words) < 2 or {"this", "that", "it", "these", "above"} & set(
        re.sub(r"this (?:week|month)\w*", "", asked).split()
    ):
        return None
    about_output = not stemmed("outputs").isdisjoint(stems(asked))
    asked = words[0] + asked[len(words[0]) :]
    if refusal := _REFUSAL.fullmatch(asked):
        lasting = standing or about_output or words[0] == "never" or "ever" in words or "anymore" in words
        verb = refusal["rest"].split()[0]
        if not lasting or stem(verb) not in stemmed("manners") or is_past(verb):
            return None
        return f"I prefer {INSTRUCTION}{asked if words[0] in ('stop', 'avoid') else 'not ' + refusal['rest']}{now}"
    if words[0] in listed("manners"):
        general = (
            re.match(r"use \w+ \w+$|keep (?:your |the |all )?\w+s |(?:answer|reply|respond) (?:to me )?in ", asked)
            and about_output
        )
        return f"I prefer {INSTRUCTION}{asked}{now}" if standing or general else None
    verbless = listed("auxiliaries", "pronouns").isdisjoint(words) and words[0] not in listed("determiners")
    wanted = (polite or standing or words[0] == "no") and about_output and len(words) <= 8
    plural = any(word.endswith("s") and stem(word) in stemmed("outputs") for word in words[:4])
    return f"I prefer {asked}{now}" if verbless and wanted and plural and not words[0].isdigit() else None
