"""ChatGPT and Claude exports, as files, folders and zips."""

import io
import json
import zipfile

import pytest

from helpers import day, values
from memscope_store.formats import json_values
from memscope_store.formats.chats import export_zip
from memscope_store.formats.detect import format_of, read


def said(path):
    return [(turn.role, turn.body.decode()) for _, turn in read(path).turns]


def saved(path, value):
    path.write_text(json.dumps(value))
    return path


def node(parent, role, content, number=1, **more):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    at = number and day(number).timestamp()
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": at, **more}}


def chat(text, number):
    mapping = {f"m{number}": node(None, "user", text, number)}
    return {"id": f"chat {number}", "current_node": f"m{number}", "mapping": mapping}


def zipped(path, method=zipfile.ZIP_DEFLATED, **files):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, value in files.items():
            archive.writestr(name, json.dumps(value))
    return path


PARTS = {
    "export/conversations-000.json": [chat("The cache is Valkey.", 5)],
    "export/conversations-001.json": [chat("The cache is Redis.", 1)],
    "__MACOSX/export/._conversations-000.json": "",
    "export/memories.json": [],
}


def test_chatgpt_follows_the_current_branch_and_credits_only_typed_words(tmp_path):
    picture = {"content_type": "multimodal_text", "parts": [{"content_type": "image_asset_pointer"}, "See this."]}
    mapping = {
        "later": node("answer", "user", "An edit that was left.", 4),
        "kept": node("answer", "user", picture, 3, metadata={"attachments": [{"name": "a.pdf"}]}),
        "answer": node("page", "assistant", "Noted.", None),
        "page": node("call", "tool", {"content_type": "tether_quote", "text": "A page."}, 2),
        "call": node("hidden", "assistant", "search()", 2, recipient="web"),
        "hidden": node("about", "user", "Added.", metadata={"is_visually_hidden_from_conversation": True}),
        "about": node(None, "user", {"content_type": "user_editable_context", "user_profile": "A baker."}),
    }
    file = saved(tmp_path / "c.json", [{"mapping": mapping, "current_node": "kept"}])
    contents = read(file)
    turns = [turn for _, turn in contents.turns]
    assert [turn.role for turn in turns] == ["system", "system", "tool", "assistant", "undone", "user"]
    assert turns[-1].body == b"See this." and turns[3].at == turns[2].at
    assert contents.skipped == {"blocks of the type image_asset_pointer": 1, "uploaded files": 1}


def test_a_chatgpt_conversation_that_is_no_tree_is_a_bad_line(tmp_path):
    loop = {"current_node": "a", "mapping": {"a": node("b", "user", "One."), "b": node("a", "user", "Two.")}}
    (_, error), (_, turn) = read(saved(tmp_path / "c.json", [loop, chat("Three.", 1)])).turns
    assert "each other's parents" in str(error) and turn.body == b"Three."


def test_claude_leaves_an_edited_prompt_behind_and_parts_attachments(tmp_path):
    def message(uuid, parent, sender, text, number, **more):
        return dict(
            uuid=uuid, parent_message_uuid=parent, sender=sender, text=text, created_at=str(day(number)), **more
        )

    blocks = [{"type": "tool_result", "content": [{"text": "A page."}]}, {"type": "text", "text": "Done."}]
    messages = [
        message("a", "root", "human", "Read it.", 1, attachments=[{"extracted_content": "A file."}]),
        message("b", "a", "assistant", "A page. Done.", 2, content=blocks),
        message("c", "b", "human", "First try.", 3),
        message("d", "b", "human", "Second try.", 4),
    ]
    assert said(saved(tmp_path / "c.json", [{"uuid": "one", "chat_messages": messages}])) == [
        ("user", "Read it."),
        ("tool", "A file."),
        ("tool", "A page."),
        ("assistant", "Done."),
        ("undone", "First try."),
        ("user", "Second try."),
    ]


@pytest.mark.parametrize("value", [{"mapping": {"a": "b"}}, {"chat_messages": [{"sender": "ana", "body": "Hi."}]}])
def test_a_shared_key_does_not_make_an_export(tmp_path, value):
    assert format_of(saved(tmp_path / "conversations.json", [value])) is None


def test_the_parts_of_a_zip_are_one_history_and_nothing_is_extracted(cli, tmp_path):
    (folder := tmp_path / "downloads").mkdir()
    file = zipped(folder / "export.zip", **PARTS)
    assert values(cli.json("facts", file)) == ["Valkey"]
    assert values(cli.json("log", file, "--decision", "superseded")) == ["Redis"]
    assert read(file).skipped == {"files named memories.json": 1}
    assert list(folder.iterdir()) == [file]


def test_an_unpacked_export_opens_as_a_folder(cli, tmp_path):
    zipfile.ZipFile(zipped(tmp_path / "export.zip", **PARTS)).extractall(tmp_path)
    assert values(cli.json("facts", tmp_path / "export", "--all")) in (["Valkey", "Redis"], ["Redis", "Valkey"])


def flag_as_encrypted(data):
    flags = data.index(b"PK\1\2") + 8
    return data[:flags] + b"\1" + data[flags + 1 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: len(data) // 2], "damaged or cut short"),
        (lambda data: data.replace(b"Redis", b"Radis"), "damaged or cut short"),
        (flag_as_encrypted, "encrypted"),
        (lambda data: data.replace(b"conversations-", b"spreadsheet-x-"), "no conversations.json"),
    ],
)
def test_a_bad_zip_is_refused_with_its_cause(cli, tmp_path, spoil, cause):
    file = zipped(tmp_path / "export.zip", zipfile.ZIP_STORED, **PARTS)
    file.write_bytes(spoil(file.read_bytes()))
    assert cause in " ".join(cli("facts", file, status=2).err.split())


def test_an_oversized_zip_is_refused_with_the_limit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(export_zip, "MOST_UNPACKED_BYTES", 2**20)
    file = zipped(tmp_path / "export.zip", **{"conversations.json": [chat("word " * 2**19, 1)]})
    assert "the limit for an archive is 1 MB" in " ".join(cli("facts", file, status=2).err.split())


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("ending", ["]", "", ", {oops}]"])
def test_an_array_reads_the_same_in_steps_of_any_size(monkeypatch, indent, ending):
    def everything():
        return [(line, str(value)) for line, value in json_values.json_values(io.StringIO(text))]

    text = "\n" + json.dumps([{"a": "é\n]"}, 123456, True, {"b": [1.5, None]}] * 20, indent=indent)[:-1] + ending
    whole = everything()
    assert len(whole) == 80 + (ending != "]")
    monkeypatch.setattr(json_values, "MOST_LINE_CHARACTERS", 500)
    for step in range(1, 30):
        monkeypatch.setattr(json_values, "_STEP_CHARACTERS", step)
        assert everything() == whole
