"""GitHub's events as readable text."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from trodden.capture.fields import dig, first_time, label_at, list_at, text_at
from trodden.capture.hooks.signatures import Headers
from trodden.domain.errors import Invalid
from trodden.domain.hook import Posting, Removal, Report
from trodden.domain.limits import MAX_LABEL
from trodden.domain.write import Message

# Events about something that a person wrote and can edit: its field in the payload, and what writing it is called.
_WRITINGS = {
    "issues": ("issue", "opened"),
    "pull_request": ("pull_request", "opened"),
    "discussion": ("discussion", "started"),
    "issue_comment": ("comment", "commented on"),
    "discussion_comment": ("comment", "commented on"),
    "commit_comment": ("comment", "commented on"),
    "pull_request_review_comment": ("comment", "commented on"),
    "pull_request_review": ("review", "reviewed"),
    "release": ("release", "published"),
}
_WRITING = ("opened", "created", "submitted", "edited", "published", "released", "prereleased")
_THREADS = ("issue", "pull_request", "discussion")


def read_github(headers: Headers, body: Any) -> Report:
    event, delivery = label_at(dict(headers), "x-github-event"), label_at(dict(headers), "x-github-delivery")
    if not event or not delivery or not isinstance(body, dict):
        raise Invalid("A GitHub delivery has the headers X-GitHub-Event and X-GitHub-Delivery, and a JSON object.")
    action = label_at(body, "action")
    name = f"{event}.{action}" if action else event
    if event == "ping" or (dig(body, "release", "draft") is True and action != "deleted"):
        return Report(delivery, name, None)
    if event == "push":
        return Report(delivery, name, _push(body, delivery))
    if event in _WRITINGS and (action in _WRITING or action == "deleted"):
        return Report(delivery, name, _writing(event, body))
    return Report(delivery, name, _happening(event, body, delivery))


def _writing(event: str, body: Any) -> Posting | Removal:
    """An edit keeps the first event's ref, author and date: it is the same thing in other words."""
    field, verb = _WRITINGS[event]
    thing = dig(body, field)
    if not (number := text_at(thing, "id") or text_at(thing, "number")):
        raise Invalid(f"The event has no {field}.id. Send GitHub's payload as it is.")
    ref = f"{event.removesuffix('s')}-{number[:40]}"
    if body["action"] == "deleted":
        return Removal(ref=ref, conversation=_conversation(body) if field in _THREADS else None)
    author = label_at(thing, "user", "login") or label_at(thing, "author", "login") or _sender(body)
    note = text_at(thing, "state").lower().replace("_", " ") if field == "review" else text_at(thing, "path")
    heading = f"{author} {verb} {_subject(body)}{f' ({note})' if note else ''}"
    message = _message([heading, text_at(thing, "body")], author, ref)
    when = first_time(thing, "submitted_at", "published_at", "created_at")
    posting = _posting(body, replace(message, occurred_at=when), text_at(thing, "html_url"))
    return replace(posting, version=first_time(thing, "updated_at"))


def _push(body: Any, delivery: str) -> Posting:
    author, commits = label_at(body, "pusher", "name") or _sender(body), list_at(body, "commits")
    branch = text_at(body, "ref").removeprefix("refs/heads/").replace("refs/tags/", "tag ")
    count = f"{len(commits)} commit{'s' * (len(commits) != 1)} to " if commits else ""
    verb = "deleted" if dig(body, "deleted") else "force-pushed" if dig(body, "forced") else "pushed"
    lines = [f"{author} {verb} {count}{branch} in {_repository(body)}"]
    for commit in commits:
        by = text_at(commit, "author", "name")
        lines.append(f"- {text_at(commit, 'id')[:7]} {text_at(commit, 'message')}{f' ({by})' if by else ''}")
    when = first_time(dig(body, "repository"), "pushed_at") or first_time(dig(body, "head_commit"), "timestamp")
    return _posting(body, _message(lines, author, delivery, when), text_at(body, "compare"))


def _happening(event: str, body: Any, delivery: str) -> Posting:
    """Any other event: who did what to what."""
    field = _WRITINGS[event][0] if event in _WRITINGS else event
    thing = dig(body, field) if isinstance(dig(body, field), dict) else body
    action = text_at(body, "action").replace("_", " ")
    if action == "closed" and dig(thing, "merged") is True:
        action = "merged"
    if field in _THREADS or field == "release":
        heading = f"{_sender(body)} {action} {_subject(body)}"
    else:
        what = " ".join(filter(None, [event.replace("_", " "), action]))
        heading = f"{what.capitalize()} on {_subject(body)}, by {_sender(body)}"
    when = first_time(thing, "updated_at", "completed_at", "starred_at", "created_at")
    link = text_at(thing, "html_url") or text_at(thing, "target_url") or text_at(body, "repository", "html_url")
    return _posting(body, _message([heading, *_details(body, thing)], _sender(body), delivery, when), link)


def _details(body: Any, thing: Any) -> Iterator[str]:
    for field, name in (("label", "name"), ("assignee", "login"), ("requested_reviewer", "login")):
        if value := text_at(body, field, name):
            yield f"{field.replace('_', ' ')}: {value}"
    if not any(thing is body.get(field) for field in _THREADS):
        for name in ("name", "title", "description", "environment", "head_branch", "ref", "state", "conclusion"):
            if value := text_at(thing, name):
                yield f"{name.replace('_', ' ')}: {value}"


def _subject(body: Any) -> str:
    repository = _repository(body)
    for field in _THREADS:
        if thread := dig(body, field):
            kind = "pull request" if dig(thread, "pull_request") else field.replace("_", " ")
            return f'{kind} {repository}#{text_at(thread, "number")} "{text_at(thread, "title")}"'
    if release := dig(body, "release"):
        return f"release {text_at(release, 'name') or text_at(release, 'tag_name')} of {repository}"
    commit = text_at(body, "comment", "commit_id")[:7]
    return f"commit {commit} in {repository}" if commit else repository


def _conversation(body: Any) -> str:
    number = next(filter(None, (text_at(body, field, "number") for field in _THREADS)), None)
    return f"github:{_repository(body)}{f'#{number}' if number else ''}"[:MAX_LABEL]


def _repository(body: Any) -> str:
    return label_at(body, "repository", "full_name") or label_at(body, "organization", "login") or "GitHub"


def _sender(body: Any) -> str:
    return label_at(body, "sender", "login") or "someone"


def _message(lines: list[str], author: str, ref: str, when: datetime | None = None) -> Message:
    return Message(role="tool", text="\n".join(filter(None, lines)), speaker=author, ref=ref, occurred_at=when)


def _posting(body: Any, message: Message, link: str) -> Posting:
    return Posting(
        messages=[replace(message, text=f"{message.text}\n{link}".strip())],
        conversation=_conversation(body),
        metadata={"author": message.speaker, "url": link, "repository": _repository(body)},
    )
