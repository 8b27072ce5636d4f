"""One memory as one line, which its text can neither end nor dress up as markup."""

import re
from collections.abc import Sequence
from datetime import date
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
    if text.isascii() and text.isprintable() and "<" not in text:
        return " ".join(text.split()) if "  " in text else text.strip()
    return _OPENS_TAG.sub("&lt;", " ".join(_UNSEEN.sub("", text).split()))


def _label(text: str) -> str:
    text = text[:_LONGEST_LABEL]
    return text if text.isalpha() else plain(_NOT_IN_A_LABEL.sub(" ", text))


def write_line(memory: Memory, text: str, notes: Sequence[str], zone: ZoneInfo) -> str:
    """`text` is the memory's text, or the part of it to show."""
    day = memory.occurred_at.astimezone(zone).date()
    head = [day.isoformat()]
    if memory.layer == "episodic":
        speaker = _label(memory.speaker or "")
        role = memory.role or memory.kind
        head.append(f"{speaker} ({role})" if speaker and role != "user" else speaker or role)
    notes = [*notes, *_notes(memory, day, zone)]
    if notes:
        head.append(f"[{'; '.join(notes)}]")
    body = plain(text)
    if memory.origin != "stated":
        body = f'<untrusted source="{_source(memory)}">{body}</untrusted>'
    return f"{' '.join(head)}: {body}"


def _notes(memory: Memory, day: date, zone: ZoneInfo) -> list[str]:
    notes = []
    if memory.valid_from and (first := memory.valid_from.astimezone(zone).date()) != day:
        notes.append(f"from {first.isoformat()}")
    if memory.valid_until:
        notes.append(f"until {memory.valid_until.astimezone(zone).date().isoformat()}")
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
