"""Whether a denial or an ending reaches a claim."""

import re

from trodden.extract.attributes import KINDS
from trodden.extract.predicates.values import head
from trodden.extract.words import stemmed, stems
from trodden.reconcile.names import find_name
from trodden.reconcile.readings import KEEPING, LIKING, Bearing, Reading

_GENERAL = KEEPING | {"does"}
_BELONGING = ("does", "description", "team", "school", "occupation")
_MEANS = re.compile(r" (?:in|at|on|with|by|via|to|from|for(?! an? )) ")


def attains(later: Reading, earlier: Reading) -> bool:
    """ "I found a job" ends "I am looking for a job"."""
    sought = earlier.verb in stemmed("pursuits") and earlier.claim.kind == "fact" and not earlier.denies
    done = (later.claim.kind == "event" and not later.denies) or (later.attribute == "has" and later.changed)
    if not (sought and done and later.core and " for " in (earlier.claim.value or "")):
        return False
    return is_attainment(later) and later.core[-1:] == earlier.core[-1:] and later.words - {later.verb} <= earlier.words


def is_attainment(reading: Reading) -> bool:
    return reading.attribute == "has" or not stemmed("attainments").isdisjoint(stems(reading.claim.value or "")[:1])


def of_denial(denial: Reading, claim: Reading, same_topic: bool) -> Bearing:
    if not same_topic:
        return _of_lost_topic(denial, claim)
    given_up = denial.attribute in _GENERAL and denial.change in ("ended", "past") and not claim.lasting
    if not (given_up or _comparable(denial, claim)):
        return "none"
    if claim.verb in stemmed("pursuits") and denial.verb != claim.verb and denial.words & stemmed("goods"):
        return "none"  # the car that was sold is not the one saved for
    if given_up and claim.verb and (denial.claim.value or "").startswith("old "):
        return "none"  # one still cycles after selling the old bike
    if not denial.words:
        return "contradicts" if denial.attribute == claim.attribute and claim.holds != "many" else "none"
    if denial.words == set(stems("drink")):
        return "contradicts" if claim.words == denial.words or "alcohol" in claim.fillers else "none"
    if not _covers(denial, claim, given_up):
        return "none"
    # One dog's death leaves "I have two dogs" half true.
    several = claim.attribute == "has" and claim.fillers.get("amount", {"1"}) != {"1"} and claim.core[0].isdigit()
    return "doubtful" if several and given_up and not (denial.claim.value or "").endswith("s") else "contradicts"


def _comparable(denial: Reading, claim: Reading) -> bool:
    attributes = {denial.attribute, claim.attribute}
    if len(attributes) == 1 or attributes <= KEEPING or attributes in ({"is", "description"}, LIKING):
        return True
    # "Left Toastmasters" reads as leaving an employer, and ends what was said of Toastmasters.
    return denial.attribute in ("employer", "school", "partner") and claim.attribute in _BELONGING


def _covers(denial: Reading, claim: Reading, given_up: bool) -> bool:
    """The denial says no more than the claim, and is of the thing itself: giving up coffee leaves the coffee table."""
    said = claim.words | claim.kind_names | set(stems(claim.attribute) if given_up else ())
    brands = (claim.fillers[kind] for kind in claim.fillers if kind in KINDS and KINDS[kind].attribute in KEEPING)
    heads = {claim.verb, *claim.core[-1:]}.union(said - claim.words, *(" ".join(names).split() for names in brands))
    if claim.holds != "many" or (claim.claim.value or "").istitle():
        heads |= claim.words
    elif given_up and len(denial.words) == 1 and (claim.attribute == "has" or not claim.verb):
        heads |= claim.context  # "a cat called Milo", "10mg of iron"
    elif given_up and claim.attribute == "does":
        # An activity ends with what it is done in or with: "play bass in a band".
        heads.update(map(head, _MEANS.split(claim.claim.value or "")[1:]))
    elif given_up and claim.core[-1:] == stems("member"):
        heads |= claim.context
    words = denial.words - stemmed("trappings") or denial.words
    # A noun that was given up stands where an activity has its verb.
    named = (denial.verb, *denial.core) if denial.verb != claim.verb or not denial.core else denial.core
    denied = tuple(word for word in named if word in words or word in claim.core[-1:])
    # "Sold my old red bike" is still of "a bike".
    fuller = (
        given_up and denied[-len(claim.core) :] == claim.core and not (denial.context or claim.context or claim.verb)
    )
    return (words <= said or fuller) and not heads.isdisjoint(denied)


def _of_lost_topic(denial: Reading, claim: Reading) -> Bearing:
    """ "I sold my car" ends "my car is red"."""
    topic = claim.path[len(denial.path) :]
    if denial.change != "ended" or denial.attribute not in _GENERAL or not topic or not denial.words:
        return "none"
    if claim.path[: len(denial.path)] != denial.path or (claim.claim.subject_key and not claim.owner):
        return "none"
    about = topic[-1] in denial.words and (denial.words <= set(topic) or denial.words >= set(topic))
    if about and denial.verb in ("", *topic) and not claim.claim.subject_key:
        return "contradicts"
    # "I stopped seeing Joan" ends "my therapist is Joan", and "quit acme" does not end "my favourite firm is Acme".
    name = find_name(claim) if claim.about_a_thing else None
    values = [claim.words] * (claim.attribute == "is") + ([name.words] if name and name.sort == "other" else [])
    valued = denial.words in values or denial.words - set(stems("see use")) in values
    return "contradicts" if valued and stems("favourite")[0] not in topic else "none"
