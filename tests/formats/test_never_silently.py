"""What a reader passes over is named, and a file is never shown as emptier than it is."""

from collections import Counter

import pytest

from memscope_store.base.errors import InputError
from memscope_store.database import Database
from memscope_store.formats.records import Contents, Format
from memscope_store.intake.ingest import ingest
from outside import lines

SAID = {"text": "The cache is Redis.", "at": "2026-01-02T09:00:00Z"}


def test_unknown_keys_get_one_warning(cli, path, tmp_path):
    file = lines(tmp_path / "turns.jsonl", SAID | {"mood": "calm"}, SAID | {"text": "Hello.", "mood": "glad"})
    assert cli("ingest", path, file).err.count("mood") == 1
    assert any("mood" in line and "(2)" in line for line in cli.json("audit", file, "--fail-on", "none")["not_checked"])
    assert cli.json("facts", file)[0]["origin"] is None


@pytest.mark.parametrize("other", [{"sender": "Assistant"}, {"author": {"role": "tool"}}, {"speaker": "system"}])
def test_a_role_under_another_key_is_a_bad_line(cli, tmp_path, other):
    error = cli("facts", lines(tmp_path / "turns.jsonl", SAID, SAID | other), status=2).err
    assert all(words in error for words in ("line 2", "role", *other))
    assert cli.json("facts", lines(tmp_path / "mended.jsonl", SAID | other | {"role": "user"}))


def test_unknown_json_lines_get_the_list_of_formats(cli, tmp_path):
    file = lines(tmp_path / "other.jsonl", {"role": "admin", "login": "ana", "at": "2026-01-02"})
    assert "memscope reads" in cli("facts", file, status=2).err


def test_messages_that_give_no_turn_are_an_error():
    unread = Contents("talk.json", Format("some chat"), skipped=Counter({"voice messages": 3}))
    database = Database.scratch("talk.json")
    with pytest.raises(InputError, match=r"no message that could be read.*voice messages \(3\)"):
        ingest(database, [unread])
    database.close()


def test_a_message_with_no_text_is_counted(cli, tmp_path):
    contents = ["The cache is Redis.", None, [{"type": "text", "text": None}]]
    file = lines(tmp_path / "talk.jsonl", *({"role": "user", "content": content} for content in contents))
    assert "user messages with no content (1); text blocks with no text (1)" in cli("facts", file).err
