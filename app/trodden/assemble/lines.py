"""One memory as one line, which its text can neither end nor dress up as markup."""

import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from trodden.domain.memory import Memory

# Control characters, and those that hide text or reverse it.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
_OPENS_TAG = re.compile(r"[<＜﹤](?![= ]{0,2}\d)")
_NOT_IN_A_LABEL = re.compile(r"""[<>＜＞﹤"\[\]:：]""")
_LONGEST_LABEL = 60


def plain(text: str) -> str:
    return _OPENS_TAG.sub("&lt;", " ".join(_UNSEEN.sub("", text).split()))


def _label(text: str) -> str:
    return plain(_NOT_IN_A_LABEL.sub(" ", text[:_LONGEST_LABEL]))


def write_line(memory: Memory, text: str, notes: Sequence[str], zone: ZoneInfo) -> str:
    """`text` is the memory's text, or the part of it to show."""
    head = [memory.occurred_at.astimezone(zone).date().isoformat()]
    if memory.layer == "episodic":
        speaker = _label(memory.speaker or "")
        role = memory.role or memory.kind
        head.append(f"{speaker} ({role})" if speaker and role != "user" else speaker or role)
    notes = [*notes, *_notes(memory, zone)]
    if notes:
        head.append(f"[{'; '.join(notes)}]")
    body = plain(text)
    if memory.origin != "stated":
        body = f'<untrusted source="{_source(memory)}">{body}</untrusted>'
    return f"{' '.join(head)}: {body}"


def _notes(memory: Memory, zone: ZoneInfo) -> list[str]:
    bounds = (("from", memory.valid_from), ("until", memory.valid_until))
    day = memory.occurred_at.astimezone(zone).date()
    dates = [(word, moment.astimezone(zone).date()) for word, moment in bounds if moment]
    notes = [f"{word} {date.isoformat()}" for word, date in dates if (word, date) != ("from", day)]
    if memory.scope:
        notes.append(f"scope {_label(memory.scope)}")
    if memory.kind in ("summary", "pointer", "interpretation"):
        notes.append(memory.kind)
    if memory.authority == "guidance":
        notes.append("guidance")
    return notes


def _source(memory: Memory) -> str:
    if memory.role == "assistant":
        return "assistant"
    channel = memory.role if memory.role in ("tool", "document", "system") else memory.source
    ref = memory.sources[0].ref if memory.sources and channel in ("tool", "document") else None
    return " ".join(filter(None, (memory.origin, channel if channel != "user" else None, _label(ref or ""))))
