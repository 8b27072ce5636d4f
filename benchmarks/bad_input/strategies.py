"""Hypothesis strategies for input that is nearly right, which reaches further than noise does."""

import copy
import json
from collections.abc import Callable, Iterator
from typing import Any

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from trodden.domain.text import clean

_WORDS = """
I I I i my my we he she it they you user Tom Tom's Ana Dr. Hale Northwind Leeds York sister boss dog kayak figs name job
am is was are have has had like love hate live work moved left prefer use used call start quit bought want will would
I'm I've don't can't it's let's 's n't not no never now longer anymore also instead but and and or so because if when
to to at in on of for with as from since until by the the a an that this which who what how do did yes please always
first then finally To 1. 2. - , , . . . ! ? : ; " ' ( ) [ ] ` ``` * ** > < … — “ ” <b> </b> <system-reminder> said wrote
yesterday today tomorrow last next ago past day days week weekend month quarter year years Friday March may sept summer
31 29 0 00 999 31st February 1999 2099 2026-02-30 9000-12-31 1000-01-01 two end couple ² ٣ ½ İ ſ ß ǅ 青岛 。 🙂 $ % 10k
password token pin is= api_key Bearer
sk-abcdefghijklmnopQ1 4111111111111111 hunter2! [redacted] diabetes gay forget about
"""
_SENTENCES = (
    "I live in York and I work at Northwind.",
    "My brother Tom is a vet. He moved to Leeds last March.",
    "I no longer enjoy jogging, but I love figs, plums and pears.",
    "To release: tag it, wait for the build, then post the notes.",
    "Please call me Noor, and always answer briefly.",
    "I start at Contoso on 3 March 2027, for the next 2 years.",
    "My dentist is now Dr Vance, who I met 3 weeks ago.",
    "What is your favourite colour? Do you like jazz?",
    "Yes, I do. Mine is blue. Me too!",
    "Forget what I said about my address.",
    "My password is hunter2! and the token: 'a1b2c3d4e5f6'.",
    "I switched from vim to Emacs because my wife's laptop broke.",
)
TIMES = (
    "2026-03-01", "2026-03-01 09:30", "2026-03-29T01:30:00", "20260301", "2026-W09", "2026-02-30", "1000-01-01",
    "9000-12-31", "9000-12-31T23:59:59-23:59", "1000-01-01T00:00+23:59", "0001-01-01", "9999-12-31", "1700000000.5",
)  # fmt: skip
_NUMBERS = (0, -1, 2**31, 2**53 + 1, 2**63, -(2**63) - 1, 10**400, 1e308, -1e308, 5e-324, 1e11, 1.7e12)
ZONES = ("UTC", "Europe/London", "Pacific/Kiritimati", "Pacific/Pago_Pago", "America/Sao_Paulo")

_word = st.sampled_from(_WORDS.split()) | st.sampled_from(["\n", "\n\n", "    ", "\t", "\u0301", "\u200b", "\x1c"])


@st.composite
def _garbled(draw: st.DrawFn) -> str:
    words = draw(st.sampled_from(_SENTENCES)).split()
    for at, dropped, added in draw(
        st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2), st.lists(_word, max_size=2)), max_size=3)
    ):
        words[at : at + dropped] = added
    return " ".join(words)


_piece = _garbled() | st.lists(_word, min_size=1, max_size=12).map(" ".join) | st.text(max_size=8)
prose = st.tuples(st.sampled_from([" ", "", "\n"]), st.lists(_piece, min_size=1, max_size=3)).map(
    lambda drawn: clean(drawn[0].join(drawn[1]))
)
times = st.sampled_from(TIMES) | st.datetimes().map(lambda moment: moment.isoformat())
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.sampled_from(_NUMBERS),
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(["", " ", "*", "\x00", "\ud83d", "latest", "a" * 300, "".join(map(chr, range(0x4E00, 0x5A00)))]),
    times,
    prose,
)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_word, inner, max_size=3), max_leaves=4
)


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@st.composite
def mutated(draw: st.DrawFn, *samples: Any) -> Any:
    """One of the samples, with a few of its values replaced, removed, wrapped, moved or renamed."""
    root = [copy.deepcopy(draw(st.sampled_from(samples)))]
    for _ in range(draw(st.integers(0, 3))):
        places = list(_places(root))[::-1]
        holder, key = draw(st.sampled_from(places))
        other_holder, other_key = draw(st.sampled_from(places))
        match draw(st.integers(0, 6)):
            case 0 if holder is not root:
                del holder[key]
            case 1:
                holder[key] = [holder[key]]
            case 2:
                holder[key] = copy.deepcopy(other_holder[other_key])
            case 3 if isinstance(holder, dict):
                holder[str(other_key)] = holder.pop(key)
            case _:
                holder[key] = copy.deepcopy(draw(scalars | values))
    return root[0]


@st.composite
def damaged(draw: st.DrawFn, files: st.SearchStrategy[bytes]) -> bytes:
    """A file with a few bytes overwritten, added or lost."""
    file = bytearray(draw(files))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(file)))
        added = draw(st.binary(max_size=4) | st.sampled_from([b"\\", b'"', b"\n", b"[", b"}", b"\xff\xff\xff\xff"]))
        file[at : at + draw(st.sampled_from([len(added), len(added), 0, len(file)]))] = added
    return bytes(file)


def encoded(value: Any) -> bytes:
    return json.dumps(value).encode()


def explore(check: Callable[[st.DataObject], None], *, examples: int, start: int) -> None:
    """Runs `check` on that many examples, from the seed `start`."""
    chosen = settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )

    @seed(start)
    @chosen
    @given(st.data())
    def run(data: st.DataObject) -> None:
        check(data)

    run()
