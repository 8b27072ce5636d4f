"""Text as terms: folded, stemmed and hashed, the same way for a memory and for a question."""

import re
import string
import threading
import unicodedata
from pathlib import Path
from zlib import crc32

import Stemmer

from trodden.domain.patterns import repeated

_HERE = Path(__file__).parent
STOP_WORDS = frozenset((_HERE / "stop_words.txt").read_text().split())
_BASE_FORMS = {
    form: base
    for base, *forms in map(str.split, (_HERE / "irregular_forms.txt").read_text().splitlines())
    for form in forms
}

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces. Hangul has, but joins particles to its words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"  # \w leaves out the vowel signs of Indic scripts
_WORD = _LETTER + repeated(f"[-_./:@']?{_LETTER}")
_ASCII_WORD = "[a-z0-9]++" + repeated("[-_./:@'][a-z0-9]++")
_TOKEN = re.compile(rf"[{_UNSPACED}]+|{_WORD}(?:\+\+|#)?")
_ASCII_TOKEN = re.compile(rf"{_ASCII_WORD}(?:\+\+|#)?")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b-\u200d]")
_PLAIN = str.maketrans({"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_JOINERS = re.compile(r"[-_./:@']")
_VERSION = re.compile(r"v\d[\d.]*")
_THE_USER = re.compile(r"(?:\b[Tt]he user|^User|(?<=\bdoes )user|\buser(?=['’]s))\b(['’]s)?")
_SAME_SOUNDS = str.maketrans("cqzy", "kksi")
_DOUBLED, _SILENT = re.compile(r"(.)\1+"), re.compile("[aeiouh]")
_LONGEST_IDENTIFIER = 200
_LONGEST_FOLD = 1_000
_threads = threading.local()


def fold(text: str) -> str:
    """Without case, accents or variant forms."""
    text = text.replace("\\", "/")
    if text.isascii():
        return text.lower()
    if len(text) > _LONGEST_FOLD:  # Python sorts a run of combining marks in quadratic time
        return "".join(fold(text[at : at + _LONGEST_FOLD]) for at in range(0, len(text), _LONGEST_FOLD))
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def in_first_person(text: str) -> str:
    """Claims and agents say "the user" where the person says "I", and a model holds the two far apart."""
    return _THE_USER.sub(lambda found: "my" if found[1] else "I", text)


def tokens(text: str) -> list[str]:
    folded = fold(text)
    return (_ASCII_TOKEN if folded.isascii() else _TOKEN).findall(folded)


def content_words(found: list[str]) -> list[str]:
    """The tokens that carry meaning. An identifier gives itself and its parts."""
    words: list[str] = []
    for token in found:
        token = token.removesuffix("'s")
        if token in STOP_WORDS:
            continue
        if not token.isascii() and _IS_UNSPACED(token):
            words += _character_pairs(token)
        elif token.isalnum():
            words.append(token)
        else:
            words += _identifier_parts(token)
    return words


def _character_pairs(run: str) -> list[str]:
    # A Han character is often a word by itself; a letter of the other scripts is not.
    singles = [character for character in run if "\u3400" <= character <= "\u9fff" or len(run) == 1]
    return [run[at : at + 2] for at in range(len(run) - 1)] + singles


def _identifier_parts(token: str) -> list[str]:
    if _VERSION.fullmatch(token):
        return [token[1:]]
    if token.replace(".", "").isdigit():
        return [token]
    parts = _JOINERS.split(token)
    if len(parts) == 1:
        return parts
    # "ERR_4012", "err-4012" and "ERR4012" are one term, and so are "e-mail" and "email".
    wholes = {token, token.rpartition("/")[2]} if len(token) <= _LONGEST_IDENTIFIER else set()
    joined = sorted({_JOINERS.sub("", whole) for whole in wholes} - set(parts))
    return joined + [part for part in parts if part not in STOP_WORDS]


def hash_words(words: list[str]) -> list[int]:
    """Each word's term: a 32-bit hash of its stem."""
    if not hasattr(_threads, "stemmer"):
        # One a thread, as it keeps state; and no cache, which would hold on to forgotten words.
        _threads.stemmer = Stemmer.Stemmer("english", 0)
    stems = _threads.stemmer.stemWords([_BASE_FORMS.get(word, word) for word in words])
    return [crc32(stem.encode()) for stem in stems]


def terms_of(text: str) -> list[int]:
    return hash_words(content_words(tokens(text)))


def sound_of(name: str) -> int:
    """The same for "Katherine" and "Cathryn". 0 when too little is left to tell names apart, as of "Tim" and "Tom"."""
    letters = fold(name[:_LONGEST_IDENTIFIER]).replace("ph", "f").translate(_SAME_SOUNDS)
    skeleton = letters[:1] + _SILENT.sub("", _DOUBLED.sub(r"\1", letters)[1:])
    return crc32(skeleton.encode()) if len(skeleton) >= 3 and skeleton.isalpha() else 0


def near_spellings(word: str) -> list[int]:
    """The terms of every word one slip away: a letter dropped, added, changed or swapped. The first letter stays."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    slips = [left + right[1:] for left, right in cuts]
    slips += [left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1]
    slips += [left + letter + right for left, right in cuts for letter in string.ascii_lowercase]
    slips += [left + letter + right[1:] for left, right in cuts[:-1] for letter in string.ascii_lowercase]
    return sorted(set(hash_words(slips)))
