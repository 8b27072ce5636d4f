"""Claims in different words that fill one slot: "I use Bear for notes", "my notes are in Craft now"."""

from trodden.extract.words import stemmed
from trodden.reconcile.names import Name, find_name
from trodden.reconcile.readings import FIGURES, Reading
from trodden.reconcile.rivals import rival_kinds

_FILLED = frozenset({"is", "description", "uses", "does"})
# Under two different verbs, the links of one group lead to the same thing: "get it from Ocado", "shop at Lidl".
_LIKE_LINKS = ({"in", "on", "at", "to"}, {"at", "from"}, {"with", "by", "through", "via", "on", "over"})


def refills(later: Reading, earlier: Reading) -> bool:
    """Whether the later claim has a word of change, a new value of the old one's sort, and nothing else new."""
    if not later.changed or later.holder != earlier.holder or later.attribute not in _FILLED:
        return False
    rivals = rival_kinds(later, earlier)
    if rivals & FIGURES and earlier.attribute in _FILLED | {"has"}:
        matter = _matter(later) - later.figures - stemmed("measures")
        return later.about_a_thing and _same_matter(matter, earlier)
    new, old = find_name(later, earlier.words), find_name(earlier, later.words)
    if not (new and old and earlier.attribute in _FILLED and _are_rivals(new, old, later, earlier)):
        return False
    matter, old_matter = _matter(later) - new.words, _matter(earlier) - old.words
    if earlier.attribute == "uses" and matter != {later.verb}:
        matter -= {later.verb}  # whatever one does with a tool is using it
    # A verb alone is too little: one who drives the children to Oakfield may drive to Leeds as well.
    enough = matter != {later.verb} or earlier.attribute == "uses" or old_matter == matter
    if later.attribute == earlier.attribute == "uses" and not later.context:
        return False  # what uses one tool may use another
    return enough and _same_matter(matter, earlier)


def _matter(reading: Reading) -> frozenset[str]:
    """What a claim is about, wherever in it that stands."""
    words = reading.words.union(reading.topic if reading.about_a_thing else ())
    return words - stemmed("padding", "carriers", "undertakings")


def _same_matter(matter: frozenset[str], earlier: Reading) -> bool:
    """The car is not the car insurance, and a week is no matter by itself."""
    known = _matter(earlier)
    head = known.intersection(earlier.topic[-1:]) - stemmed("measures")
    return bool(matter - stemmed("times")) and head <= matter <= known


def _are_rivals(new: Name, old: Name, later: Reading, earlier: Reading) -> bool:
    if not new.words.isdisjoint(earlier.words) or not old.words.isdisjoint(later.words) or new.sort != old.sort:
        return False
    if not (new.sure or old.sure or later.change == "replaced" or "uses" in (later.attribute, earlier.attribute)):
        return False
    if new.link == old.link:
        return True
    if (later.attribute, later.verb, later.path) == (earlier.attribute, earlier.verb, earlier.path):
        return False  # "deploy with Kamal", "deploy to Fly"
    direct = [name.link == "" and one.attribute in ("is", "uses") for name, one in ((new, later), (old, earlier))]
    if not (new.sure or direct[0]):
        return False
    return any(direct) or any({new.link, old.link} <= group for group in _LIKE_LINKS)
