from itertools import count

import pytest

from trodden.domain.claim import Mention
from trodden.domain.entity import Sighting
from trodden.reconcile.entities import Directory


def person(name, relation=None, owner="user"):
    return Mention(name=name, kind="person", relation=relation, owner=owner if relation else None)


def thing(name, kind="thing"):
    return Mention(name=name, kind=kind)


def directory(*sightings):
    letters = (chr(code) for code in count(ord("a")))
    return Directory(sightings, lambda: next(letters))


@pytest.mark.parametrize(
    ("mentions", "entities"),
    [
        ([person("Tom", "brother"), person("Thomas"), person("Tommy"), person("Tom", "boss")], "aaab"),
        ([person("Tom", "brother"), person("Tom", "boss"), person("Thomas", "manager"), person(None, "bro")], "abba"),
        ([person("Tom", "brother"), person("Tom", "brother", owner="Ana")], "ab"),
        ([person("Tom Reed"), person("Tom"), person("Thomas Reed"), person("Tom Hale")], "aaab"),
        ([person("Tom Reed", "boss"), person("Tom Reed", "neighbour")], "aa"),
        ([person("Alex"), person("Alexander"), person("Alexandra")], "aab"),
        ([person("Anna Hale"), person("Dr. Hale"), person("Mr Hale"), person("Ben Hale")], "aabb"),
        ([person("Dr Hale", "dentist"), person("Dr Vance", "dentist"), person(None, "dentist")], "abb"),
        ([person(None, "sister"), person("Ana", "sister"), person("Bea", "sister"), person(None, "sister")], "aabc"),
        ([person(None, "mum"), person(None, "mother"), person(None, "mother", owner="Ana")], "aab"),
        ([person("Kim", "girlfriend"), person("Kim", "wife"), person("Kim", "cousin")], "aab"),
        ([person("Ravi", "friend"), person(None, "friend")], "ab"),
        ([person("Zoë"), person("zoe"), person("王芳"), person("王伟")], "aabc"),
        ([thing("Locker 214"), thing("Locker 215"), thing("locker #214")], "aba"),
        ([person("Ana's band"), person("Ana"), person("Ana's")], "abb"),
        ([thing("C++"), thing("C#"), thing("C")], "abc"),
        ([thing("Northwind Ltd.", "organisation"), person("Northwind"), thing("the Northwind")], "aaa"),
        ([person("Jordan", "cousin"), thing("Jordan", "place")], "ab"),
    ],
)
def test_mentions_are_grouped_by_name_and_relation(mentions, entities):
    known = directory()
    assert "".join(known.place(mention) for mention in mentions) == entities


def test_a_shared_name_means_the_one_in_this_conversation_and_otherwise_neither():
    known = directory(
        Sighting("brother", person("Tom", "brother"), "home"), Sighting("boss", person("Tom", "boss"), "office")
    )
    assert known.place(person("Tom"), "home") == "brother"
    assert known.place(person("Tom"), "elsewhere") == "a"


def test_an_entity_merged_by_its_owner_answers_to_each_of_its_names():
    known = directory(Sighting("one", person("Margarethe")), Sighting("one", person("Bunny")))
    assert known.place(person("Bunny")) == known.place(person("Margarethe")) == "one"
