"""Reading exports, with no server."""

import io
import json
import tracemalloc
from itertools import product
from uuid import uuid4

import pytest

from tests.support.exports import START, chatgpt, claude, encoded, node, zipped
from trodden.capture.imports import decoding
from trodden.capture.imports.reader import ExportReader
from trodden.domain.errors import Invalid, TooLarge
from trodden.domain.imports import Chat, ImportOptions, ImportProblem, Note
from trodden.domain.user import User

CAFE = [chatgpt("a", "Un café, s’il vous plaît.", "Voilà.")]


def reader_of(file, **options):
    return ExportReader(file, ImportOptions(**options), User(user_id=uuid4(), handle="ana"))


def read(value, **options):
    return [entry for batch in reader_of(io.BytesIO(encoded(value)), **options).batches() for entry in batch]


def texts(value, **options):
    """The words that were read, and the position of each problem among them."""
    found = []
    for entry in read(value, **options):
        if isinstance(entry, Chat):
            found += [message.text for message in entry.messages]
        else:
            found.append(entry.text if isinstance(entry, Note) else f"! {entry.position}")
    return found


def test_of_chatgpt_only_what_was_seen_on_the_kept_branch_is_read():
    mapping = {
        "system": node(None, "system", "You are ChatGPT."),
        "hidden": node("system", "user", "My profile.", metadata={"is_visually_hidden_from_conversation": True}),
        "abandoned": node("hidden", "user", "A first draft.", at=START),
        "asked": node("hidden", "user", {"content_type": "image_asset_pointer"}, "Where is this?", at=START + 9),
        "search": node("asked", "assistant", "search(...)", recipient="web"),
        "result": node("search", "tool", "Ten links."),
        "said": node("result", "assistant", 'In \ue200entity\ue202["city","Porto",0]\ue201. \ue200cite\ue202t0\ue201'),
    }
    for current in ("said", "lost"):
        mapping["said"]["message"]["create_time"] = START + 20 if current == "lost" else None
        [chat] = read({"id": "c", "current_node": current, "mapping": mapping})
        assert [(one.role, one.text, one.ref) for one in chat.messages] == [
            ("user", "Where is this?", "asked"),
            ("assistant", "In Porto.", "said"),
        ]
        assert chat.messages[1].occurred_at.timestamp() == START + (20 if current == "lost" else 9)


def test_of_claude_thinking_and_empty_messages_are_left_out_and_attachments_are_documents():
    conversation = claude("c", "See this.", "Hmm. Fine.", "")
    conversation["chat_messages"][0]["attachments"] = [{"extracted_content": "I am the landlord."}]
    conversation["chat_messages"][1]["content"] = [{"type": "thinking"}, {"type": "text", "text": "Fine."}]
    [chat] = read([conversation, claude("empty")])
    assert [(one.role, one.text) for one in chat.messages] == [
        ("user", "See this."),
        ("document", "I am the landlord."),
        ("assistant", "Fine."),
    ]


def test_every_wrapping_gives_the_same_records():
    one, two = chatgpt("a", "One."), chatgpt("b", "Two.")
    split = {"x/conversations-10.json": [two], "x/conversations-9.json": [one], "x/shared_conversations.json": [1]}
    for wrapped in [
        [one, two],
        {"count": 2, "conversations": [one, two]},
        encoded(one) + b"\r\n\r\n" + encoded(two),
        (json.dumps(one, indent=2) + json.dumps(two, indent=2)).encode(),
        zipped({**split, "__MACOSX/x/._conversations-9.json": b"\0", "user.json": {}, "chat.html": b"<html>"}),
        zipped({"a.json": one, "b.json": two}),
    ]:
        assert texts(wrapped) == ["One.", "Two."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_are_recognised(encoding):
    reader = reader_of(io.BytesIO(json.dumps(CAFE, ensure_ascii=False).encode(encoding)))
    assert list(reader.batches()) == [read(CAFE)]
    assert reader.guessed_encoding == (encoding == "cp1252")


def test_another_encoding_can_be_named():
    raw = json.dumps([chatgpt("a", "表を見て")], ensure_ascii=False).encode("shift_jis")
    assert texts(raw, encoding="shift_jis") == ["表を見て"]
    for name in ("klingon", "zip", "idna"):
        with pytest.raises(Invalid, match="encoding"):
            read(raw, encoding=name)


def test_half_an_emoji_is_mended_wherever_a_chunk_ends(monkeypatch):
    pieces = dict.fromkeys(["\ud83d", "\ude00"], "\ufffd") | {whole: whole for whole in ("😀", "\\", "ud83d", "é")}
    said = [parts for parts in product(pieces, repeat=3) if ("\ud83d", "\ude00") not in (parts[:2], parts[1:])]
    raw = encoded(["".join(parts) for parts in said])
    for size in (1, 5, 7, 12, 13):
        monkeypatch.setattr(decoding, "_CHUNK_BYTES", size)
        mended = b"".join(iter(decoding.Utf8(io.BytesIO(raw), None).read, b""))
        assert json.loads(mended) == ["".join(pieces[part] for part in parts) for parts in said]


def test_a_bad_record_or_message_is_reported_by_position_and_the_rest_is_read():
    circle, mixed = chatgpt("b", "x", "y"), claude("c", "Kept.", "Bad sender.", "Bad date.")
    circle["mapping"]["1"]["parent"] = "2"
    mixed["chat_messages"][1]["sender"] = None
    mixed["chat_messages"][2]["created_at"] = "soon"
    records = [None, {"mapping": 3}, circle, mixed, {"memory": ["x"]}, chatgpt("a", "Last.")]
    problems = ["record 1", "record 2", "record 3", "record 4, message 2", "record 4, message 3"]
    assert texts(records) == [*(f"! {one}" for one in problems), "Kept.", "! record 5", "Last."]
    assert texts(b'{"memory": "One."}\n{"memory": oops\n{"memory": "Two."}') == ["One.", "! line 2", "Two."]
    assert texts(b'{oops\n{"memory": "Two."}') == ["! line 1", "Two."]
    assert texts({"mapping": {"1": node(None, "narrator", "Never dropped unsaid.")}}) == ["! line 1, message 1"]


def test_a_file_that_breaks_off_keeps_what_came_before_and_is_never_quoted():
    cut = encoded([chatgpt("a", "One."), chatgpt("b", "Private words.")])[:-12]
    chat, problem = read(zipped({"conversations.json": cut}))
    assert chat.messages[0].text == "One."
    assert problem == ImportProblem(
        "conversations.json, record 2", "The file ends too soon. Nothing after this point could be read."
    )


def test_a_zip_that_expands_too_far_or_is_damaged_is_refused():
    with pytest.raises(TooLarge, match="expands"):
        read(zipped({"conversations.json": b" " * 70 * 2**20}))
    with pytest.raises(Invalid, match="damaged"):
        read(zipped({"conversations.json": CAFE})[:-30])


def test_one_endless_record_is_not_held_in_memory(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_RECORD_BYTES", 200_000)
    small = [chatgpt(str(number), "x" * 50_000) for number in range(10)]
    assert texts([*small, chatgpt("big", "x" * 400_000)])[9:] == ["x" * 50_000, "! record 11"]


def test_memory_does_not_grow_with_the_file(tmp_path):
    file = tmp_path / "conversations.json"
    file.write_bytes(encoded([chatgpt(str(number), "word " * 4_000) for number in range(1_000)]))
    with file.open("rb") as opened:
        tracemalloc.start()
        count = sum(map(len, reader_of(opened).batches()))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert count == 1_000 and peak < file.stat().st_size / 10


def test_a_mem0_dump_of_several_people_is_never_mixed_unasked():
    dump = [{"memory": "Likes tea", "user_id": "bo"}, {"memory": "Likes milk", "user_id": "cy"}]
    with pytest.raises(Invalid, match="mem0_user"):
        read({"results": dump})
    assert texts({"memories": dump}, mem0_user="cy") == ["! record 1", "Likes milk"]
    assert texts(dump, mem0_user="*") == ["Likes tea", "Likes milk"]
    assert texts([*dump, {"memory": "Mine", "user_id": "ana"}]) == ["! record 1", "! record 2", "Mine"]
