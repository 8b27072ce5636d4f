"""How two claims bear on each other, whoever said them and whenever."""

from typing import Literal

from trodden.extract.attributes import KINDS
from trodden.extract.words import stemmed, stems
from trodden.reconcile.exclusions import exclude_each_other
from trodden.reconcile.readings import Reading

Bearing = Literal["none", "same", "narrows", "contradicts", "doubtful"]

_NUMERIC = ("clock", "amount", "label")
_PLACES = frozenset({"city", "district", "region", "country"})
_DAYS = frozenset({"weekday", "month"})
# Having, using and driving a thing end together.
_KEEPING = frozenset({"has", "uses", "vehicle"})
_OPEN = _KEEPING | {"does", "is", "description", "learning"}
_LIKING = frozenset({"likes", "prefers"})


def bearing(later: Reading, earlier: Reading) -> Bearing:
    """What the later claim does to the earlier one."""
    keys = later.claim.subject_key, earlier.claim.subject_key
    if all(keys) and keys[0] != keys[1]:
        return "none"
    together = _same_topic(later, earlier)
    if "event" in (later.claim.kind, earlier.claim.kind) or "procedure" in (later.claim.kind, earlier.claim.kind):
        return _of_narratives(later, earlier)
    if together and exclude_each_other(later, earlier):
        return "contradicts"
    if later.denies != earlier.denies:
        denial, claim = (later, earlier) if later.denies else (earlier, later)
        found = _of_denial(denial, claim, together)
        # What once ended is still true as history, unless it is plainly back.
        return "none" if found == "doubtful" and earlier.denies else found
    if together and later.attribute == earlier.attribute and (repeat := _of_repeat(later, earlier)):
        return repeat
    if later.denies or later.change == "added":
        return "none"
    if together and _displaces(later, earlier):
        return "contradicts"
    if together and later.attribute == earlier.attribute and later.holds != "many":
        return _of_one_value(later, earlier)
    return _of_frames(later, earlier) if together or _cross(later, earlier) else "none"


def _same_topic(later: Reading, earlier: Reading) -> bool:
    if later.claim.subject_key and earlier.claim.subject_key:
        named = [reading.topic if reading.attribute == "is" and reading.owner else () for reading in (later, earlier)]
        return named[0] == named[1]
    # "The appointment moved" is said of the dentist appointment.
    shortened = later.changed and later.owner == earlier.owner and later.attribute == "is" and len(later.topic) > 0
    return later.path == earlier.path or (shortened and earlier.topic[-len(later.topic) :] == later.topic)


def _cross(later: Reading, earlier: Reading) -> bool:
    """Whether one has as its topic what the other has in its value: "rent is 900", "I pay 950 in rent"."""
    thing, other = (later, earlier) if len(later.path) > len(earlier.path) else (earlier, later)
    named = other.words | other.kind_names | stemmed("undertakings")
    inside = thing.path[: len(other.path)] == other.path and set(thing.path[len(other.path) :]) <= named
    return inside and thing.attribute in ("is", "description", "uses")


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
    if later.denies and (later.change == "past") != (earlier.change == "past"):
        return None
    if later.words == earlier.words:
        # Word for word, unless only small words tell them apart: "before lunch", "after lunch".
        turns = [set(stems(reading.claim.value or "")) & stemmed("directions") for reading in (later, earlier)]
        if turns[0] != turns[1]:
            return "contradicts" if later.holds == "one" or (later.changed and all(turns)) else "none"
        return "same" if later.words or stems(later.claim.text) == stems(earlier.claim.text) else None
    same_head = later.core[-1:] == earlier.core[-1:] and later.verb == earlier.verb
    if later.denies or not (same_head or later.holds != "many") or not (later.words and earlier.words):
        return None
    if later.words > earlier.words:
        return "narrows"
    # A wider claim is true beside the narrower one, and must outlive it.
    return "none" if later.words < earlier.words else None


def _of_denial(denial: Reading, claim: Reading, together: bool) -> Bearing:
    if not together:
        return _of_lost_topic(denial, claim)
    attributes = {denial.attribute, claim.attribute}
    given_up = denial.attribute in _KEEPING | {"does"} and denial.change in ("ended", "past") and not claim.lasting
    # "Left the choir" ends what was said of the choir.
    left = denial.attribute == "employer" and claim.attribute in ("does", "description", "team", "school", "occupation")
    alike = len(attributes) == 1 or attributes <= _KEEPING or attributes in ({"is", "description"}, _LIKING)
    if not (alike or given_up or left):
        return "none"
    if not denial.words:
        return "contradicts" if len(attributes) == 1 and claim.holds != "many" else "none"
    if denial.words == set(stems("drink")):
        return "contradicts" if claim.words == denial.words or "alcohol" in claim.fillers else "none"
    said = claim.words | claim.kind_names | (set(stems(claim.attribute)) if given_up else set())
    # A denial must be of the thing itself: giving up coffee leaves the coffee table.
    heads = {claim.verb, *claim.core[-1:]} | (said - claim.frame) | (claim.context if claim.holds != "many" else set())
    if claim.holds != "many" or (claim.claim.value or "").istitle():
        heads |= set(claim.core)
    denied = {denial.verb, *denial.core} - {""}
    fuller = given_up and len(claim.core) > 0 and (denial.verb, *denial.core)[-len(claim.core) :] == claim.core
    covered = denial.words <= said or (fuller and not denial.context and not claim.context and not claim.verb)
    named = (
        given_up and not claim.context.isdisjoint(denial.words) and len(denial.words) == 1 and claim.attribute == "has"
    )
    if not (covered and (denied & heads or named)):
        return "none"
    if claim.fillers.get("amount", {"1"}) != {"1"} and claim.attribute == "has" and given_up:
        return "contradicts" if (denial.claim.value or "").endswith("s") else "doubtful"
    return "contradicts"


def _of_lost_topic(denial: Reading, claim: Reading) -> Bearing:
    """ "I sold my car" ends "my car is red"."""
    topic = claim.path[len(denial.path) :]
    if denial.change != "ended" or denial.attribute not in _KEEPING | {"does"} or not topic:
        return "none"
    if claim.path[: len(denial.path)] != denial.path or claim.claim.subject_key:
        return "none"
    about = topic[-1] in denial.words and (denial.words <= set(topic) or denial.words >= set(topic))
    valued = claim.attribute == "is" and denial.words == claim.words and stems("favourite")[0] not in topic
    return "contradicts" if (about and denial.verb in ("", *topic)) or valued else "none"


def _displaces(later: Reading, earlier: Reading) -> bool:
    """Whether the later claim names the earlier one's value as what it replaces."""
    comparable = earlier.attribute == later.attribute == "prefers" or not (earlier.lasting or later.lasting)
    heads = {earlier.verb, *earlier.core} - later.words
    named = bool(later.displaced & heads) and later.displaced <= earlier.words | later.words | earlier.kind_names
    apart = later.context and earlier.context and later.context.isdisjoint(earlier.context) and later.holds == "many"
    return comparable and named and not apart


def _of_one_value(later: Reading, earlier: Reading) -> Bearing:
    """Two values of an attribute that holds one, or usually one."""
    kinds, other_kinds = set(later.fillers), set(earlier.fillers)
    occasions = {"weekday", "week_part", "day_part"}
    if later.attribute != "is":
        when = [{kind: reading.fillers.get(kind) for kind in occasions} for reading in (later, earlier)]
        if when[0] != when[1] and kinds & occasions and not (later.changed and not other_kinds & occasions):
            return "none"
        if later.core == earlier.core and not _rival_kinds(later, earlier):
            return "contradicts" if later.changed and later.context and earlier.context else "none"
    elif kinds and other_kinds and not _rival_kinds(later, earlier):
        return "contradicts" if later.changed and kinds & _DAYS and other_kinds & _DAYS else "none"
    if later.changed:
        return "contradicts"
    if kinds & _PLACES and other_kinds & _PLACES and not kinds & other_kinds & _PLACES:
        return "none"  # one place may lie in the other
    vague = [(reading.claim.value or "").startswith(("a ", "an ")) for reading in (later, earlier)]
    if later.attribute == "employer" and vague[0] != vague[1]:
        return "none"  # "a bank" may be Barclays
    exclusive = any(KINDS[kind].holds == "one" for kind in _rival_kinds(later, earlier) if kind in KINDS)
    if later.holds == "one" or exclusive:
        return "contradicts"
    return "doubtful" if later.attribute in ("occupation", "vehicle", "team") else "none"


def _rival_kinds(later: Reading, earlier: Reading) -> set[str]:
    """The kinds of which both have a value, and not the same one."""
    rivals = {
        kind
        for kind, members in later.fillers.items()
        if kind in earlier.fillers and not members <= earlier.fillers[kind] and not members > earlier.fillers[kind]
    }
    # The bare number of "moved to 10" may be a time, a port or a price.
    for one, other in ((later, earlier), (earlier, later)):
        if set(one.fillers) == {"amount"} and not one.frame and "amount" not in other.fillers:
            rivals.update(kind for kind in _NUMERIC if other.fillers.get(kind, one.words) != one.words)
    return rivals


def _of_frames(later: Reading, earlier: Reading) -> Bearing:
    """Claims that say the same but for one value: "gym on Mondays", "gym on Fridays now"."""
    attributes = {later.attribute, earlier.attribute}
    if not (attributes <= _OPEN or attributes <= _LIKING or (len(attributes) == 1 and not later.lasting)):
        return "none"
    rivals = _rival_kinds(later, earlier)
    shared = later.kind_names | earlier.kind_names | set(later.path) | set(earlier.path) | stemmed("undertakings")
    frame, old_frame = later.frame - shared, earlier.frame - shared
    others = (set(later.fillers) & set(earlier.fillers)) - rivals
    anchored = bool(frame & old_frame or others or later.topic or earlier.topic)
    if not rivals:
        return _of_unknown_values(later, earlier) if later.changed and not attributes & _LIKING else "none"
    if attributes == {"likes"} and not any(KINDS[kind].holds == "one" for kind in rivals if kind in KINDS):
        return "none"
    if not later.changed:
        return _of_unmarked(later, earlier, rivals) if frame == old_frame and len(rivals) == 1 else "none"
    tools = {kind for kind in rivals if kind in KINDS and KINDS[kind].attribute in _KEEPING}
    goods = any(KINDS[kind].attribute == "vehicle" or kind in ("phone", "computer") for kind in tools)
    models = goods and frame - set(later.core) <= old_frame
    if not (frame <= old_frame or models or (old_frame and old_frame <= frame and not tools)):
        return "none"
    open_kinds = {kind for kind in rivals if kind in KINDS and KINDS[kind].holds == "many"}
    if open_kinds and later.change != "replaced" and "prefers" not in attributes:
        same_occasion = len(rivals) == 1 and bool(later.context & earlier.context or later.topic)
        return "contradicts" if same_occasion or (len(rivals) == 1 and "commut" in earlier.words) else "none"
    return "contradicts" if anchored or rivals - set(_NUMERIC) - _DAYS - {"day_part", "week_part"} else "none"


def _of_unmarked(later: Reading, earlier: Reading, rivals: set[str]) -> Bearing:
    """The same words with another value, and no word of change."""
    (kind,) = rivals
    if set(later.fillers) - rivals != set(earlier.fillers) - rivals and later.attribute != "is":
        return "none"
    settled = bool(later.topic) and later.claim.subject_key is None
    if kind == "amount":
        one_of_several = later.attribute == "has" and (later.claim.value or "").startswith(("a ", "an "))
        return "none" if one_of_several else "contradicts"
    if kind in KINDS and KINDS[kind].holds == "one":
        return "contradicts"
    if settled and later.attribute in ("is", "description"):
        return "doubtful" if kind == "colour" else "contradicts"
    if settled or (later.attribute == earlier.attribute == "prefers"):
        return "contradicts" if kind in _NUMERIC or later.attribute == "prefers" else "doubtful"
    return "doubtful" if kind == "clock" and later.attribute == "does" else "none"


def _of_unknown_values(later: Reading, earlier: Reading) -> Bearing:
    """A word of change, and values of no known kind: "Foo for notes", "Bar for notes now"."""
    if not (later.core and earlier.core) or not set(later.core).isdisjoint(earlier.core):
        return "none"
    if later.attribute != earlier.attribute or later.verb != earlier.verb or later.path != earlier.path:
        return "none"
    if set(later.fillers) != set(earlier.fillers) and later.fillers and earlier.fillers:
        return "none"
    if later.context and later.context == earlier.context and later.attribute in ("uses", "does"):
        return "contradicts"
    links = [(reading.claim.value or "").lower().split()[1 if later.verb else 0 :][:1] for reading in (later, earlier)]
    placed = links[0] == links[1] and links[0] in (["at"], ["with"], ["in"], ["on"], ["a"])
    if (
        placed
        and not later.context
        and ((later.verb and links[0] != ["a"]) or (later.topic and not later.claim.subject_key))
    ):
        return "contradicts" if later.attribute in ("does", "description") else "none"
    return "doubtful" if later.verb and not later.context and not earlier.context and not later.fillers else "none"
