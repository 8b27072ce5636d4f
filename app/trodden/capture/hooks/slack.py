"""Messages from Slack's Events API."""

import re
from typing import Any

from trodden.capture.fields import dig, first_time, label_at, list_at, text_at
from trodden.domain.errors import Invalid
from trodden.domain.hook import Posting, Removal, Report
from trodden.domain.write import Message

# The other subtypes are notices, such as that someone has joined.
_SPOKEN = ("", "bot_message", "file_share", "me_message", "thread_broadcast")
_MARKUP = re.compile(r"<([^<>|]*+)(?:\|([^<>]*+))?>")


def challenge_of(body: Any) -> str | None:
    """What Slack wants echoed when it is given a new URL."""
    return text_at(body, "challenge") if dig(body, "type") == "url_verification" else None


def read_slack(body: Any) -> Report:
    event = dig(body, "event")
    if dig(body, "type") != "event_callback":
        kind = label_at(body, "type") or "event"
        return Report(kind, kind, None)
    if not (delivery := text_at(body, "event_id")):
        raise Invalid("The event has no event_id. Send Slack's payload as it is.")
    name = ".".join(filter(None, [label_at(event, "type"), label_at(event, "subtype")])) or "event"
    return Report(delivery, name, _change(event) if dig(event, "type") in ("message", "app_mention") else None)


def _change(event: Any) -> Posting | Removal | None:
    channel, subtype = text_at(event, "channel")[:40], text_at(event, "subtype")
    message = dig(event, "message") if subtype == "message_changed" else event
    # A deleted message that has replies stays behind as a tombstone.
    if subtype == "message_deleted" or dig(message, "subtype") == "tombstone":
        return Removal(ref=(text_at(event, "deleted_ts") or text_at(message, "ts"))[:40], within=channel)
    # Slack also reports a change when a link unfurls or a reply is added.
    same_words = subtype == "message_changed" and _words(message) == _words(dig(event, "previous_message"))
    if same_words or text_at(message, "subtype") not in _SPOKEN:
        return None
    stamp, author = text_at(message, "ts")[:40], _author(message)
    if not stamp:
        raise Invalid("The message has no ts. Send Slack's payload as it is.")
    said = Message(role="user", text=_words(message), speaker=author, ref=stamp, occurred_at=first_time(message, "ts"))
    link = f"https://slack.com/archives/{channel}/p{stamp.replace('.', '')}"
    return Posting(
        messages=[said],
        conversation=_conversation(channel, message, stamp),
        within=channel,
        metadata={"author": author, "url": link, "channel": channel},
        version=first_time(dig(message, "edited"), "ts") or first_time(event, "event_ts", "ts"),
    )


def _conversation(channel: str, message: Any, stamp: str) -> str:
    thread = text_at(message, "thread_ts")[:40]
    return f"slack:{channel}/{thread}" if thread and thread != stamp else f"slack:{channel}"


def _author(message: Any) -> str:
    places = [("user_profile", "real_name"), ("username",), ("bot_profile", "name"), ("user",), ("bot_id",)]
    return next(filter(None, (label_at(message, *place) for place in places)), "someone")


def _words(message: Any) -> str:
    # Bots often say all in attachments, while under a person's text they are only previews of links.
    attached = (text_at(item, "text") or text_at(item, "fallback") for item in list_at(message, "attachments"))
    text = text_at(message, "text") or "\n".join(attached)
    files = [f"[file: {name}]" for file in list_at(message, "files") if (name := text_at(file, "name"))]
    plain = _MARKUP.sub(_unmarked, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return "\n".join([plain, *files]).strip()


def _unmarked(match: re.Match[str]) -> str:
    target, label = match[1], match[2]
    if target.startswith(("@", "#")):
        return target[0] + (label or target[1:])
    if target.startswith("!"):
        return label or f"@{target[1:]}"
    return target if not label else label if target.endswith(label) else f"{label} ({target})"
