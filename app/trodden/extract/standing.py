"""Standing instructions. They bear on every reply, whatever is asked, so they belong to identity."""

from trodden.domain.claim import Turn
from trodden.extract.words import stemmed, stems

INSTRUCTION = "that the assistant "
"""How the value of one begins: "prefers that the assistant answer in French"."""


def is_standing(attribute: str | None, value: str | None, turn: Turn) -> bool:
    # Among people, "always be yourself" is advice to the other one.
    among_people = any(one.role == "user" and one.speaker != turn.speaker for one in turn.before)
    if attribute != "prefers" or not value or among_people:
        return False
    return value.startswith(INSTRUCTION) or not stemmed("replies").isdisjoint(stems(value))
