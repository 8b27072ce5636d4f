"""What a remark takes for granted: whoever says "you should meet my two dogs" has two dogs."""

from collections.abc import Iterator

from trodden.extract.local.sentences import Sentence, Word
from trodden.extract.words import FUNCTION_WORDS, listed, stem, stemmed

_MOST_MODIFIERS = 2
_UNREAL = frozenset({"if", "unless", "wish", "imagine", "suppose", "pretend", "would", "someday"})


def presupposed(sentence: Sentence) -> Iterator[Sentence]:
    words = sentence.words
    if not _UNREAL.isdisjoint(word.bare for word in words):
        return
    for at, word in enumerate(words):
        phrase = _noun_phrase(words[at + 1 : at + _MOST_MODIFIERS + 3]) if word.bare == "my" else []
        if phrase:
            several = phrase[-1].bare.endswith(("s", "children")) and not phrase[-1].bare.endswith("ss")
            article = [] if several else ["an" if phrase[0].bare[0] in "aeiou" else "a"]
            said = [Word(text, word.span) for text in ("I", "have", *article)]
            yield Sentence((*said, *(Word(one.bare, one.span) for one in phrase)))


def _noun_phrase(words: tuple[Word, ...]) -> list[Word]:
    for at, word in enumerate(words[: _MOST_MODIFIERS + 1]):
        if not word.bare or word.bare in FUNCTION_WORDS | listed("not_owned"):
            break
        ends = not word.text[-1].isalpha() or words[at + 1 :] == () or words[at + 1].bare in FUNCTION_WORDS
        if ends and stem(word.bare) in stemmed("pets", "goods", "siblings", "household"):
            return list(words[: at + 1])
        if ends:
            break
    return []
