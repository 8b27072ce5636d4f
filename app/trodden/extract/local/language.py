"""Whether a sentence is one that the English parser can read."""

from trodden.extract.local.sentences import Sentence
from trodden.extract.words import FUNCTION_WORDS, listed

_LAST_LATIN = 0x24F


def is_english(sentence: Sentence, lexicon: frozenset[str]) -> bool:
    """`lexicon` holds the words that the parser was trained on."""
    letters = [] if sentence.text.isascii() else [letter for letter in sentence.text if letter.isalpha()]
    if sum(ord(letter) > _LAST_LATIN for letter in letters) * 2 > len(letters):
        return False
    # A capital inside the sentence marks a name: "I live in Los Angeles".
    words = [word.bare for at, word in enumerate(sentence.words) if at == 0 or word.text[:1].islower()]
    words = [word for word in words if word.replace("'", "").isalpha() and word not in listed("shared")]
    foreign = sum(word in listed("foreign") for word in words)
    unknown = sum(word not in listed("foreign") and word.partition("'")[0] not in lexicon for word in words)
    english = len(words) - foreign - unknown + sum(word in FUNCTION_WORDS for word in words)
    return foreign + unknown <= english if foreign else unknown < 3 or unknown <= 2 * english
