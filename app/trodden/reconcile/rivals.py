"""Whether a second value takes the place of the first, or stands beside it."""

from itertools import takewhile

from trodden.extract.attributes import KINDS
from trodden.extract.predicates.values import PLACES, is_name, main_part
from trodden.extract.words import stem, stemmed, stems
from trodden.reconcile.readings import FIGURES, KEEPING, LIKING, Bearing, Reading

_NUMBERS = frozenset({"clock", "amount", "label"})
_OCCASIONS = frozenset({"weekday", "week_part", "day_part"})
_DAYS = frozenset({"weekday", "month"})
_TIMES = _DAYS | _OCCASIONS | {"clock"}
_OPEN = KEEPING | {"does", "is", "description", "learning"}
_COMMUTE = frozenset(stems("commute work"))
_LINKS = ("at", "with", "in", "on", "to", "for", "from")


def of_one_value(later: Reading, earlier: Reading) -> Bearing:
    """Two values of an attribute that holds one, or usually one."""
    if later.claim.keyed:
        return "contradicts"
    if _differ_in_occasion(later, earlier) or _differ_in_sort(later, earlier):
        return "none"
    if later.attribute != "is" and later.core == earlier.core and not rival_kinds(later, earlier):
        return "contradicts" if later.changed and later.context and earlier.context else "none"
    if later.changed:
        return "contradicts"
    places = [set(reading.fillers).intersection(PLACES) for reading in (later, earlier)]
    district = later.attribute == "residence" and not places[0] and (later.claim.value or "").startswith("the ")
    if district or (all(places) and places[0].isdisjoint(places[1])):
        return "none"  # one place may lie in the other
    vague = [(reading.claim.value or "").startswith(("a ", "an ")) for reading in (later, earlier)]
    if vague[0] != vague[1] and (later.attribute == "employer" or "a new " in (earlier.claim.value or "")):
        return "none"  # "a bank" may be Barclays
    if later.holds == "one" or _hold("one", rival_kinds(later, earlier)):
        return "contradicts"
    return "doubtful" if later.attribute in ("occupation", "vehicle", "team") else "none"


def _differ_in_occasion(later: Reading, earlier: Reading) -> bool:
    """ "I wake at 9 on weekends" is an exception to "I wake at 6"."""
    when = [{kind: reading.fillers.get(kind) for kind in _OCCASIONS} for reading in (later, earlier)]
    exception = any(when[0].values()) or (any(when[1].values()) and not later.changed)
    return later.attribute not in ("is", "shift") and when[0] != when[1] and exception


def _differ_in_sort(later: Reading, earlier: Reading) -> bool:
    """A meeting is both "on Friday" and "at 3"."""
    kinds, old_kinds = set(later.fillers), set(earlier.fillers)
    if later.attribute != "is" or not (kinds and old_kinds) or rival_kinds(later, earlier):
        return False
    if kinds & old_kinds:
        return later.frame <= earlier.frame or later.frame >= earlier.frame
    timed = (kinds | old_kinds) & (_DAYS | _OCCASIONS | _NUMBERS)
    return bool(timed) and not (later.changed and kinds & _DAYS and old_kinds & _DAYS)


def _hold(count: str, kinds: set[str]) -> set[str]:
    return {kind for kind in kinds if kind in KINDS and KINDS[kind].holds == count}


def rival_kinds(later: Reading, earlier: Reading) -> set[str]:
    """The kinds of which both have a value, and not the same one."""
    rivals = {
        kind
        for kind, members in later.fillers.items()
        if kind in earlier.fillers and not (members <= earlier.fillers[kind] or members > earlier.fillers[kind])
    }
    # The bare number of "moved to 10" may be a time, a port or a price.
    for one, other in ((later, earlier), (earlier, later)):
        if set(one.fillers) == {"amount"} and not one.frame and "amount" not in other.fillers:
            rivals.update(kind for kind in _NUMBERS if other.fillers.get(kind, one.words) != one.words)
    return rivals


def of_frames(later: Reading, earlier: Reading) -> Bearing:
    """Claims that say the same but for one value: "gym on Mondays", "gym on Fridays now"."""
    attributes, rivals = {later.attribute, earlier.attribute}, rival_kinds(later, earlier)
    if not (attributes <= _OPEN | {"prefers"} or attributes <= LIKING):
        return "none"
    if later.changed and "transport" in later.fillers and all(map(_is_commute, (later, earlier))):
        rivals |= {"transport"} if "transport" not in earlier.fillers else set()
        return "contradicts" if rivals == {"transport"} and not _differ_in_occasion(later, earlier) else "none"
    if not rivals:
        return _of_unknown_values(later, earlier) if later.changed and "likes" not in attributes else "none"
    if attributes == {"likes"} and not _hold("one", rivals):
        return "none"
    given = later.kind_names | earlier.kind_names | {*later.path, *earlier.path} | stemmed("undertakings", "padding")
    frame, old_frame = later.frame - given, earlier.frame - given
    if not later.changed:
        return _of_unmarked(later, earlier, rivals) if frame == old_frame and len(rivals) == 1 else "none"
    tools = {kind for kind in rivals if kind in KINDS and KINDS[kind].attribute in KEEPING}
    verbs = {later.verb, earlier.verb} - {"", *later.figures}
    if len(verbs) > 1 and not later.topic and rivals <= FIGURES:
        return "none"  # "work four days a week", "run three days a week"
    # The words around a product's name are its model: "a Pixel 8 Pro".
    model = set(later.core) if tools else set()
    fuller = not tools and set(earlier.fillers) <= set(later.fillers)
    if not (frame - model <= old_frame or (old_frame and old_frame <= frame and fuller)):
        return "none"
    same_values = {kind for kind in later.fillers if later.fillers[kind] == earlier.fillers.get(kind)}
    if _hold("many", rivals) and later.change != "replaced" and "prefers" not in attributes:
        # One plays two sports, but not both on the same evening.
        occasion = (frame & old_frame) - {later.verb} or same_values & _OCCASIONS or later.attribute == "is"
        commute = "transport" in rivals and all(reading.words & _COMMUTE for reading in (later, earlier))
        return "contradicts" if len(rivals) == 1 and (occasion or commute or later.about_a_thing) else "none"
    anchored = frame & old_frame or same_values or later.topic or earlier.topic
    return "contradicts" if anchored or rivals - _NUMBERS - _DAYS - _OCCASIONS else "none"


def _is_commute(reading: Reading) -> bool:
    travels = "transport" in reading.fillers or (reading.claim.value or "").startswith(("takes the ", "gets the "))
    return travels and (reading.claim.value or "").endswith(" to work")


def _of_unmarked(later: Reading, earlier: Reading, rivals: set[str]) -> Bearing:
    """The same words with another value, and no word of change."""
    (kind,) = rivals
    if set(later.fillers) != set(earlier.fillers) and later.attribute != "is":
        return "none"
    if kind == "amount":
        one_of_several = later.attribute == "has" and (later.claim.value or "").startswith(("a ", "an "))
        return "none" if one_of_several else "contradicts"
    if _hold("one", rivals) or later.attribute == earlier.attribute == "prefers":
        return "contradicts" if kind == "language" or not _hold("many", rivals) else "none"
    if later.about_a_thing:
        return "contradicts" if kind in _NUMBERS or later.attribute in ("is", "description") else "doubtful"
    return "doubtful" if kind == "clock" and later.attribute == "does" else "none"


def _of_unknown_values(later: Reading, earlier: Reading) -> Bearing:
    """A word of change, and values of no known kind: "Foo for notes", "Bar for notes now"."""
    if not (later.core and earlier.core) or later.words >= earlier.words or later.path != earlier.path:
        return "none"
    if later.fillers and earlier.fillers and set(later.fillers) != set(earlier.fillers):
        return "none"
    if len({_TIMES.isdisjoint(reading.fillers) for reading in (later, earlier)}) > 1 and later.about_a_thing:
        return "none"  # a party is both "at Dan's" and "at 8"
    attributes = {later.attribute, earlier.attribute}
    if later.about_a_thing and attributes == {"is", "description"}:
        return "contradicts" if later.change == "replaced" and _link(earlier) in (*_LINKS, "a") else "none"
    if later.core[-1] == earlier.core[-1] and (later.change == "replaced" or attributes == {"prefers"}):
        return "contradicts"  # "the old gym", "switched to a cheaper gym"
    if later.about_a_thing and _place_link(later) and _place_link(later) == _place_link(earlier):
        return "contradicts"  # "the club meets at Jo's", "the club is at the library now"
    if len(attributes) > 1 or later.verb != earlier.verb or later.attribute == "prefers":
        return "none"
    if later.context and later.context == earlier.context and later.attribute in ("uses", "does"):
        return "contradicts"
    link = _link(later) if _link(later) == _link(earlier) and not later.context else ""
    placed = link in _LINKS or (link == "a" and set(later.fillers) == set(earlier.fillers))
    if later.about_a_thing and (placed or _swaps_a_tool(later)):
        return "contradicts" if later.attribute != "has" else "none"
    if later.attribute == "does" and (_swaps_a_name(later, earlier) or (link and later.change == "replaced")):
        return "contradicts"
    return "doubtful" if later.verb and not (later.context or earlier.context or later.fillers) else "none"


def _swaps_a_tool(later: Reading) -> bool:
    """A thing uses many tools, but is written in one and hosted on one."""
    return later.attribute == "uses" and not later.context and (later.change == "replaced" or bool(later.role))


def _place_link(reading: Reading) -> str:
    plain = reading.attribute == "description" or reading.verb in stemmed("padding", "carriers")
    return _link(reading) if plain and _link(reading) in ("at", "in") and not reading.context else ""


def _swaps_a_name(later: Reading, earlier: Reading) -> bool:
    """The same words, and then another name: "shops at Tesco", "shops at aldi"."""
    new, old = ((reading.claim.value or "").split() for reading in (later, earlier))
    same = sum(1 for _ in takewhile(lambda pair: stem(pair[0]) == stem(pair[1]), zip(new, old, strict=False)))
    names = [" ".join(words[same:]) for words in (new, old)]
    capitals = not any(name.islower() for name in names)
    alike = set(later.fillers) == set(earlier.fillers)
    whole = all(is_name(name) and main_part(name) == name and " from " not in name for name in names)
    return whole and ((same > 0 and capitals and (alike or same > 1)) or (same > 1 and alike))


def _link(reading: Reading) -> str:
    """The small word that leads to the value, or "-" if it follows its verb directly."""
    words = (reading.claim.value or "").lower().split()[reading.attribute == "does" :]
    first = words[0].replace("an", "a") if words else ""
    return first if first in (*_LINKS, "a") else "-"
