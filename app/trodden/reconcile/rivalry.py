"""How two claims bear on each other, whoever said them and whenever."""

import re

from trodden.extract.words import stemmed, stems
from trodden.reconcile.denials import attains, of_denial
from trodden.reconcile.exclusions import exclude_each_other
from trodden.reconcile.readings import FIGURES, Bearing, Reading
from trodden.reconcile.rivals import of_frames, of_one_value, rival_kinds
from trodden.reconcile.slots import refills

_HALF_DAY = re.compile(r"(?<=\d) ?([ap])m\b")


def bearing(later: Reading, earlier: Reading) -> Bearing:
    """What the later claim does to the earlier one."""
    keys = later.claim.subject_key, earlier.claim.subject_key
    if all(keys) and keys[0] != keys[1]:
        return "none"
    together = _same_topic(later, earlier)
    if together and attains(later, earlier):
        return "contradicts"
    if "event" in (later.claim.kind, earlier.claim.kind) or "procedure" in (later.claim.kind, earlier.claim.kind):
        return _of_narratives(later, earlier)
    if together and exclude_each_other(later, earlier):
        return "contradicts"
    if later.denies != earlier.denies:
        denial, claim = (later, earlier) if later.denies else (earlier, later)
        found = of_denial(denial, claim, together)
        # What once ended is still true as history, unless it is plainly back.
        return "none" if found == "doubtful" and earlier.denies else found
    if together and later.attribute == earlier.attribute and (repeat := _of_repeat(later, earlier)):
        return repeat
    if (
        later.denies
        or later.change == "added"
        or _gathers(later, earlier)
        or len({later.role, earlier.role} - {None}) > 1
    ):
        return "none"
    if (together or _cross(later, earlier)) and _displaces(later, earlier):
        return "contradicts"
    if (_tells_a_state(later) and not _tells_a_state(earlier)) or _are_two_ends(later, earlier):
        return "none"
    if _replaces_value(later, earlier) or (together and _leaves_home(later, earlier)):
        return "contradicts"
    if together and later.attribute == earlier.attribute and later.holds != "many":
        return of_one_value(later, earlier)
    found = of_frames(later, earlier) if together or _cross(later, earlier) else "none"
    return "contradicts" if refills(later, earlier) else found


def _gathers(later: Reading, earlier: Reading) -> bool:
    """What supports Python and "now supports Go" supports both."""
    opening = stems(later.claim.value or "")[:1]
    additive = later.holds == "many" and not stemmed("gatherers").isdisjoint(opening)
    return additive and later.change != "replaced" and not rival_kinds(later, earlier) & FIGURES


def _tells_a_state(reading: Reading) -> bool:
    """ "In review" and "on hold" say how a thing is, and not where."""
    bare = re.fullmatch(r"(?:in|on) (?!the |an? |their |my )[a-z]+(?: [a-z]+)?", reading.claim.value or "")
    return bool(bare) and reading.attribute == "description" and reading.about_a_thing and not reading.fillers


def _are_two_ends(later: Reading, earlier: Reading) -> bool:
    """When a thing starts says nothing of when it ends."""
    verbs = {later.verb, earlier.verb}
    return not verbs.isdisjoint(stems("start begin open")) and not verbs.isdisjoint(stems("end finish close"))


def _same_topic(later: Reading, earlier: Reading) -> bool:
    if later.claim.subject_key and earlier.claim.subject_key:
        named = [reading.topic if reading.attribute == "is" and reading.owner else () for reading in (later, earlier)]
        return named[0] == named[1]
    # "The appointment moved" is said of the dentist appointment.
    shortened = later.changed and later.owner == earlier.owner and later.attribute == "is" and len(later.topic) > 0
    return later.path == earlier.path or (shortened and earlier.topic[-len(later.topic) :] == later.topic)


def _cross(later: Reading, earlier: Reading) -> bool:
    """Whether one has as its topic what the other has in its value: "rent is 900", "I pay 950 in rent"."""
    for thing, other in ((later, earlier), (earlier, later)):
        home = tuple(word for word in other.path if word not in stemmed("undertakings") or word in thing.path)
        named = other.words | other.kind_names | stemmed("undertakings")
        inside = thing.path[: len(home)] == home and set(thing.path[len(home) :]) <= named
        if inside and thing.attribute in ("is", "description", "uses", "has"):
            return True
    return False


def _of_narratives(later: Reading, earlier: Reading) -> Bearing:
    """An event stays true for good. A procedure gives way to a new one for the same task."""
    new, old = later.claim, earlier.claim
    if new.kind != old.kind:
        return "none"
    if stems(new.text) == stems(old.text):
        return "same" if new.kind == "procedure" or new.occurred_at.date() == old.occurred_at.date() else "none"
    same_task = new.kind == "procedure" and later.attribute == earlier.attribute == "is" and later.path == earlier.path
    return "contradicts" if same_task else "none"


def _of_repeat(later: Reading, earlier: Reading) -> Bearing | None:
    """None unless one claim says all that the other does."""
    if later.denies and (later.change == "past") != (earlier.change == "past"):
        return None
    if later.words == earlier.words:
        return _of_small_words(later, earlier)
    single = later.holds != "many"
    same_head = later.core[-1:] == earlier.core[-1:] and later.verb == earlier.verb
    if later.denies or not (same_head or single) or not (later.words and earlier.words) or rival_kinds(later, earlier):
        return None
    if single and (later.claim.keyed or (later.changed and later.core != earlier.core)):
        return None
    if later.words > earlier.words:
        return "narrows"
    # A wider claim is true beside the narrower one, and must outlive it.
    return "none" if later.words < earlier.words else None


def _of_small_words(later: Reading, earlier: Reading) -> Bearing | None:
    """The same value, unless small words tell it apart: "before lunch" and "after lunch", "7am" and "7pm"."""
    values = [reading.claim.value or "" for reading in (later, earlier)]
    turns = [set(stems(value)) & stemmed("directions") for value in values]
    halves = [set(_HALF_DAY.findall(value.lower())) for value in values]
    if turns[0] != turns[1] or (all(halves) and halves[0] != halves[1]):
        return "contradicts" if later.holds == "one" or (later.changed and all(turns)) else "none"
    small = [set(stems(value)) - stemmed("determiners", "prepositions") for value in values]
    if later.claim.keyed and later.holds != "many" and not (small[0] <= small[1] or small[0] >= small[1]):
        return "contradicts"
    return "same" if later.words or stems(later.claim.text) == stems(earlier.claim.text) else None


def _replaces_value(later: Reading, earlier: Reading) -> bool:
    """ "Renamed master to main" ends "the branch is master", and "with Lou now, not Dee" ends "my coach is Dee"."""
    named = set(later.topic) if "renamed" in later.claim.text else later.displaced
    settled = earlier.attribute == "is" and earlier.claim.kind == "fact" and FIGURES.isdisjoint(earlier.fillers)
    return settled and bool(named) and named == earlier.words - stemmed("padding") and later.owner == earlier.owner


def _leaves_home(later: Reading, earlier: Reading) -> bool:
    """A move to Leeds ends "a flat in York"."""
    located = earlier.attribute == "dwelling" and re.search(r" in [A-Z]", earlier.claim.value or "")
    return bool(located) and later.attribute == "residence" and later.changed and later.words.isdisjoint(earlier.words)


def _displaces(later: Reading, earlier: Reading) -> bool:
    """Whether the later claim names the earlier one's value as what it replaces."""
    comparable = earlier.attribute == later.attribute or not earlier.lasting
    heads = {earlier.verb, *earlier.core} - later.words
    named = bool(later.displaced & heads) and later.displaced <= earlier.words | later.words | earlier.kind_names
    apart = later.context and earlier.context and later.context.isdisjoint(earlier.context) and later.holds == "many"
    return comparable and named and not apart
