"""One well-formed sample of each thing that Trodden parses."""

from typing import Any

_AT = "2026-03-01T09:30:00Z"
_TEXT = {"type": "text", "text": "I live in York."}

MESSAGES: list[Any] = [
    {"role": "user", "name": "Noor", "ref": "m1", "occurred_at": _AT, "content": "I work at Northwind."},
    {"role": "assistant", "content": [_TEXT, {"type": "refusal", "refusal": "No."}], "refusal": None},
    {"role": "user", "content": [{"type": "tool_result", "content": [_TEXT]}]},
    {"role": "user", "content": [{"type": "document", "source": {"type": "text", "data": "Terms apply."}}]},
    {"type": "function_call_output", "output": "Drizzle."},
]
FILTERS: list[Any] = [
    {"and": [{"scope": "work"}, {"metadata.rank": {"gte": 9}}, {"not": {"kind": {"in": ["turn", "document"]}}}]},
    {"or": [{"occurred_at": {"gt": "2026-03-01", "lte": _AT}}, {"captured_at": {"in": ["2026-03-01", _AT]}}]},
    {"metadata.farm.county": {"in": ["Kent", 2, None], "lt": "m"}, "sensitivity": "health", "subject": {"ne": "Tom"}},
]
MEM0_FILTERS: list[Any] = [
    {"AND": [{"agent_id": {"nin": ["a"]}}, {"created_at": {"gte": "2026-03-01"}}, {"metadata": {"rank": {"gt": 1}}}]},
    {"OR": [{"run_id": "*"}, {"NOT": [{"app_id": ["a", "b"]}]}], "updated_at": {"ne": _AT}},
    {"AND": [{"user_id": {"in": ["noor"]}}, {"OR": [{"user_id": "noor"}]}], "timestamp": _AT},
]

_SAID = {"author": {"role": "user"}, "create_time": 1.7e9, "content": {"content_type": "text", "parts": ["Hi.", _TEXT]}}
_NOTE = {"id": "n", "memory": "Likes figs", "user_id": "noor", "created_at": _AT, "metadata": {"rank": 2.5}}
_HUMAN = {"uuid": "m", "sender": "human", "text": "Hi.", "content": [_TEXT], "created_at": _AT}
EXPORTS: list[Any] = [
    [
        {
            "id": "c",
            "create_time": 1.7e9,
            "current_node": "b",
            "mapping": {"a": {"parent": None, "message": None}, "b": {"parent": "a", "message": _SAID}},
        }
    ],
    [{"uuid": "c", "chat_messages": [{**_HUMAN, "attachments": [{"extracted_content": "Terms apply."}]}]}],
    {"results": [{**_NOTE, "agent_id": "a", "expiration_date": "2030-01-01"}]},
]

_ISSUE = {"id": 1, "number": 7, "title": "Leak", "body": "It drips.", "user": {"login": "ana"}, "updated_at": _AT}
_ORIGIN = {"repository": {"full_name": "a/b", "pushed_at": 1_700_000_000}, "sender": {"login": "ana"}}
_POST = {"type": "message", "channel": "C1", "ts": "1700000000.1", "text": "Hi <@U1|ana>", "user": "U1"}
_CALLBACK = {"type": "event_callback", "event_id": "e"}
GITHUB_EVENTS = ("issues", "issue_comment", "push", "release", "pull_request_review", "star")
EVENTS: dict[str, list[Any]] = {
    "standard": [
        {"text": "I like figs.", "author": "Ana", "ref": "r", "conversation": "c", "occurred_at": _AT, "url": "u"},
        {"messages": MESSAGES[:2], "conversation": "c", "occurred_at": _AT},
        {"deleted": True, "ref": "r", "conversation": "c"},
        {"type": "order.paid", "timestamp": 1.7e9, "data": {"items": [{"price": 2}], "password": "hunter2!"}},
    ],
    "github": [
        {"action": "opened", "issue": _ISSUE, "comment": _ISSUE, **_ORIGIN},
        {"action": "deleted", "issue": _ISSUE, "release": {"id": 2, "tag_name": "v1"}, **_ORIGIN},
        {"ref": "refs/heads/main", "commits": [{"id": "abc", "message": "Mend", "author": {"name": "A"}}], **_ORIGIN},
    ],
    "slack": [
        {**_CALLBACK, "event": {**_POST, "files": [{"name": "a.txt"}], "attachments": [{"text": "More."}]}},
        {**_CALLBACK, "event": {**_POST, "subtype": "message_changed", "message": _POST, "previous_message": {}}},
        {**_CALLBACK, "event": {**_POST, "subtype": "message_deleted", "deleted_ts": "1700000000.1"}},
        {"type": "url_verification", "challenge": "c"},
    ],
}
