"""Small exports in the shapes of ChatGPT, Claude and Mem0."""

import io
import json
import zipfile

START = 1_700_000_000  # 2023-11-14T22:13:20Z


def node(parent, role, *parts, at=None, **fields):
    content = {"content_type": "text", "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": at, "content": content, **fields}}


def chatgpt(name, *texts):
    """The user and the assistant take turns, a minute apart."""
    mapping = {"0": {"parent": None, "message": None}}
    for number, text in enumerate(texts, 1):
        role = "user" if number % 2 else "assistant"
        mapping[str(number)] = node(str(number - 1), role, text, at=START + 60.0 * (number - 1))
    return {"id": name, "title": name, "create_time": START, "current_node": str(len(texts)), "mapping": mapping}


def claude(name, *texts):
    messages = [
        {
            "uuid": f"m{number}",
            "sender": "assistant" if number % 2 else "human",
            "text": text,
            "content": [{"type": "text", "text": text}],
            "created_at": f"2024-03-13T14:{number:02}:00Z",
        }
        for number, text in enumerate(texts)
    ]
    return {"uuid": name, "name": name, "created_at": "2024-03-13T14:00:00Z", "chat_messages": messages}


def encoded(value):
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in files.items():
            archive.writestr(name, encoded(value))
    return buffer.getvalue()
