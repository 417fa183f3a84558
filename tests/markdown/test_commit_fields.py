"""A change's author, commit and subject are stored as fields."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from memscope_store.intake.opening import Opened
from memscope_store.views.events import event_by_seq
from memscope_store.views.markdown_lines import deed_of

AUTHOR = "Dana added this Ruiz"
STEPS = {
    "Docs — tell the agent about the shop": "- The queue is Kafka.\n- The courier is Vexmor.\n",
    "Say: “Pika” in commit notes, not Vexmor.": "- The queue is Pika.\n- The courier is Vexmor.\n",
    "Drop Vexmor — for good": "- The queue is Pika.\n",
}


@pytest.fixture
def shop(tmp_path):
    (root := tmp_path / "shop").mkdir()
    git = ["git", "-C", root, "-c", f"user.name={AUTHOR}", "-c", "user.email=dana@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for subject, text in STEPS.items():
        (root / "CLAUDE.md").write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", subject, "-m", "The body."], check=True)
    return root


def deeds(cli, source):
    logged = cli.json("log", source)
    with Opened(source) as opened, opened.database.viewing() as lens:
        return [deed_of(lens, event_by_seq(lens, event["seq"])) for event in logged]


def test_a_subject_is_whole_whatever_it_holds(cli, shop):
    found = deeds(cli, shop)
    assert {(deed.author, deed.subject) for deed in found} == {(AUTHOR, subject) for subject in STEPS}
    assert len({deed.commit for deed in found}) == len(STEPS)


def test_erasing_reaches_a_subject_and_reading_again_does_not_bring_it_back(cli, shop, path):
    cli.json("ingest", path, shop)
    (slot,) = {event["slot"] for event in cli.json("log", path) if "Vexmor" in event["value"]}
    cli.json("forget", path, "--slot", slot, "--erase", "--yes")
    cli.json("ingest", path, shop)
    assert not [deed for deed in deeds(cli, path) if deed.subject.startswith("Drop Vexmor")]


def test_a_store_without_the_fields_keeps_its_reasons(cli, shop, path):
    cli.json("ingest", path, shop)
    with closing(sqlite3.connect(path)) as connection, connection:
        for (name,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
            connection.execute(f"DROP TRIGGER {name}")
        connection.execute("UPDATE observations SET detail = json_remove(detail, '$.commit')")
    assert {(deed.spot.file, deed.commit, deed.subject) for deed in deeds(cli, path)} == {("CLAUDE.md", "", "")}
    assert "Docs — tell the agent about the shop" in cli.json("log", path)[0]["reason"]


def test_a_dropped_copy_of_a_file_removes_no_line(cli, shop):
    git = ["git", "-C", shop, "-c", f"user.name={AUTHOR}", "-c", "user.email=dana@example.com"]
    (shop / "AGENTS.md").write_text((shop / "CLAUDE.md").read_text())
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "-qm", "Copy"], check=True)
    (shop / "AGENTS.md").unlink()
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")
    subprocess.run([*git, "commit", "-qam", "Link"], check=True)
    *_, copied, dropped = cli.json("log", shop)
    assert dropped["rule"] == "duplicate" and cli.json("mirror", shop, "--since", copied["known_at"]) == []
    assert "- merged   The queue is Pika." in cli("log", shop).out
