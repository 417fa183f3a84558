"""Markdown memory through the commands: its history, receipts, masking, ingesting and following."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from helpers import ROOT, day, jsonl, on_disk, turn, values
from memscope_store.base import times
from memscope_store.intake.opening import Opened
from memscope_store.views.facts import list_facts
from memscope_store.views.markdown import marks_of, opened_path
from memscope_store.views.mirror import changes, newcomers
from memscope_store.views.overview import provenance

POSTGRES, MYSQL = "The orders database is Postgres.", "The orders database is MySQL."
TUESDAYS = "Releases go out on Tuesdays."
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


class Shop:
    def __init__(self, root):
        self.root = root
        root.mkdir()

    def git(self, *args, number=1):
        when = day(number).isoformat()
        environment = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        command = ["git", "-C", self.root, "-c", "user.name=Ana", "-c", "user.email=ana@example.org", *args]
        return subprocess.run(command, check=True, capture_output=True, env=environment, text=True).stdout.strip()

    def write(self, *lines, name="CLAUDE.md"):
        (self.root / name).write_text("# Stack\n\n" + "".join(f"- {line}\n" for line in lines))

    def have_written(self, number, prompt, *lines, name="CLAUDE.md"):
        """Write the file, and a transcript in which the agent did."""
        self.write(*lines, name=name)
        given = {"file_path": str(self.root / name), "content": (self.root / name).read_text()}
        said = [
            ("user", prompt),
            ("assistant", [{"type": "tool_use", "id": f"t{number}", "name": "Write", "input": given}]),
            ("user", [{"type": "tool_result", "tool_use_id": f"t{number}", "content": "File created"}]),
        ]
        session = {"sessionId": f"s{number}", "cwd": str(self.root), "timestamp": day(number).isoformat()}
        transcript = [
            {"type": role, "uuid": f"u{place}", "parentUuid": f"u{place - 1}" if place else None, **session}
            | {"message": {"role": role, "content": content}}
            for place, (role, content) in enumerate(said)
        ]
        folder = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(self.root))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"s{number}.jsonl").write_text(jsonl(transcript))

    def commit(self, number, message="Change the notes"):
        self.git("init", "-q", "-b", "main")
        self.git("add", ".")
        self.git("commit", "-qm", message, number=number)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "stores").mkdir()
    return made


def limits_of(path):
    with Opened(path) as opened, opened.database.viewing() as lens:
        return " ".join(limit for origin in provenance(lens) for limit in origin.limits)


def held(opened):
    with opened.database.viewing() as lens:
        return {fact.value: fact for fact in list_facts(lens, retired=True)}


def until(opened, is_done):
    for _ in range(200):
        opened.refresh()
        if is_done(facts := held(opened)):
            return facts
        time.sleep(0.05)
    raise AssertionError(facts)


def test_an_edit_and_a_removal_have_their_commit_as_the_reason(cli, shop):
    shop.write(POSTGRES, TUESDAYS)
    shop.commit(1)
    shop.write(MYSQL)
    commit = shop.commit(5, "Move orders to MySQL")
    events = {event["decision"]: event for event in cli.json("log", shop.root)}
    assert (events["superseded"]["value"], events["superseded"]["basis"]) == (POSTGRES, "inferred")
    assert (events["pruned"]["value"], events["pruned"]["basis"]) == (TUESDAYS, "recorded")
    assert (
        events["pruned"]["reason"] == f"Ana removed this from CLAUDE.md in commit {commit[:7]}: “Move orders to MySQL”."
    )
    assert events["pruned"]["at"].startswith("2026-01-05")


def test_a_line_that_moved_keeps_its_commit_and_receipt_and_has_todays_place(cli, shop):
    shop.write("Zoë signs off.", POSTGRES)
    first, written = shop.commit(1), (shop.root / "CLAUDE.md").read_bytes()
    (shop.root / "CLAUDE.md").unlink()
    shop.write(TUESDAYS, "Zoë signs off.", POSTGRES, name="AGENTS.md")
    shop.commit(2)
    facts = {fact["value"]: fact for fact in cli.json("facts", shop.root)}
    assert facts[POSTGRES]["origin"] == {
        "format": "Markdown",
        "id": None,
        "file": "AGENTS.md",
        "line": 5,
        "commit": first,
    }
    receipt = facts[POSTGRES]["receipt"]
    assert cli("source", shop.root, receipt["source"]).raw == written
    assert written[receipt["start"] : receipt["end"]] == POSTGRES.encode()
    assert facts["Zoë signs off."]["receipt"]["source"] == receipt["source"]


def test_headings_are_searched_and_no_edit_makes_a_slots_name_wrong(cli, shop):
    notes = "# Shop\n## Persistence\n- {}\n## Shipping\n- " + TUESDAYS
    for number, line in enumerate((POSTGRES, MYSQL), 1):
        (shop.root / "CLAUDE.md").write_text(notes.format(line))
        shop.commit(number)
    [fact] = cli.json("recall", shop.root, "persistence", "-k", "1")
    assert (fact["slot"], fact["value"]) == ("Shop › Persistence › The orders database is…", MYSQL)


def test_what_is_uncommitted_is_the_latest_step(cli, shop):
    shop.write(POSTGRES)
    shop.commit(1)
    shop.write(MYSQL)
    shop.write(TUESDAYS, name="CLAUDE.local.md")
    facts = {fact["value"]: fact for fact in cli.json("facts", shop.root)}
    assert facts[MYSQL]["origin"]["commit"] is None
    assert facts[MYSQL]["since"]
    assert (facts[TUESDAYS]["since"], facts[TUESDAYS]["age"]) == (None, None)
    assert "not committed" in cli.json("log", shop.root, "--decision", "superseded")[0]["reason"]


def test_a_shallow_clone_claims_no_birth_date(cli, shop, tmp_path):
    shop.write(POSTGRES)
    shop.commit(1)
    shop.write(POSTGRES, TUESDAYS)
    shop.commit(2)
    shop.git("clone", "-q", "--depth", "1", shop.root.as_uri(), tmp_path / "clone")
    assert [fact["since"] for fact in cli.json("facts", tmp_path / "clone")] == [None, None]
    assert "shallow" in limits_of(tmp_path / "clone")
    assert "shallow" not in limits_of(shop.root)


def test_a_committed_line_is_traced_to_the_call_that_wrote_it(cli, shop, folder):
    shop.have_written(1, f"Note that orders are in MySQL. Use {TOKEN}.", MYSQL)
    shop.write(MYSQL, TUESDAYS)
    commit = shop.commit(2)
    shop.have_written(3, "Call me Ana.", "The user is Ana.", name="CLAUDE.local.md")
    cli("ingest", folder / "copy.db", shop.root)
    assert not on_disk(folder, TOKEN)
    with Opened(folder / "copy.db") as opened, opened.database.viewing() as lens:
        facts = {fact.value: fact for fact in list_facts(lens)}
        assert facts[MYSQL].origin.commit == commit
        assert marks_of(lens, facts[MYSQL].id)["trace"]["prompt"].startswith("Note that orders")
        assert "trace" not in marks_of(lens, facts[TUESDAYS].id)
        assert facts["The user is Ana."].since == day(3)


def test_the_limits_name_what_is_missing_and_the_rest_is_read(cli, shop):
    shop.write(POSTGRES, "See @../outside.md too.")
    (shop.root.parent / "outside.md").write_text("- Never read.")
    (shop.root / "AGENTS.md").write_bytes(b"- Caf\xe9 is closed.\n")
    limits = limits_of(shop.root)
    assert [part for part in ("git", "outside.md", "AGENTS.md", "UTF-8") if part not in limits] == []
    facts = cli.json("facts", shop.root)
    assert len(facts) == 3
    assert {fact["since"] for fact in facts} == {None}


def test_the_repository_in_codexs_memories_is_no_history(cli, tmp_path):
    (tmp_path / ".codex").mkdir()
    memories = Shop(tmp_path / ".codex" / "memories")
    memories.write(POSTGRES, name="MEMORY.md")
    memories.commit(1)
    memories.write(MYSQL, name="MEMORY.md")
    assert values(cli.json("facts", memories.root, "--all")) == [MYSQL]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_secrets_and_private_text_are_stored_nowhere(cli, shop, folder, encoding):
    notes = f"# Zoë\n\n- {TOKEN}\n\n<private>\n\n## Walrus\n\n- Ben earns plenty.\n\n</private>\n\n- {POSTGRES}\n"
    (shop.root / "CLAUDE.md").write_text(notes, encoding)
    shop.commit(1, f"Use {TOKEN} <private>for the narwhal</private>")
    cli("ingest", store := folder / "copy.db", shop.root)
    hidden = (TOKEN, "Walrus", "plenty", "narwhal")
    assert not [text for text in hidden if on_disk(folder, text) or on_disk(folder, "\0".join(text))]
    assert cli.json("verify", store)["ok"]
    [fact] = [fact for fact in cli.json("facts", store) if fact["value"] == POSTGRES]
    assert fact["origin"]["line"] == 13
    source = cli("source", store, fact["receipt"]["source"]).raw
    assert len(source) == len(notes.encode(encoding))
    assert source[fact["receipt"]["start"] : fact["receipt"]["end"]].replace(b"\0", b"") == POSTGRES.encode()
    [finding] = cli.json("audit", store, "--fail-on", "none")["findings"]
    assert "GitHub token" in finding["reason"]


def test_ingesting_again_adds_only_what_is_new(cli, shop, folder):
    def ingest():
        report = cli.json("ingest", folder / "copy.db", shop.root)
        assert cli.json("ingest", folder / "copy.db", shop.root)["turns"] == 0
        assert sorted(values(cli.json("facts", folder / "copy.db"))) == sorted(values(cli.json("facts", shop.root)))
        return report["accepted"], report["superseded"], report["pruned"]

    shop.write(POSTGRES)
    shop.commit(1)
    assert ingest() == (1, 0, 0)
    shop.write(MYSQL, TUESDAYS)
    assert ingest() == (2, 1, 0)
    shop.commit(2)
    assert ingest() == (0, 0, 0)
    shop.write("The orders database is SQLite.", TUESDAYS)
    assert ingest() == (1, 1, 0)
    shop.git("checkout", "-qf", "HEAD~")
    assert ingest() == (1, 1, 1)
    shop.git("checkout", "-q", "main")
    assert ingest() == (2, 1, 0)
    assert cli.json("verify", folder / "copy.db")["ok"]


def test_an_erased_line_is_not_ingested_again(cli, shop, folder):
    shop.write(POSTGRES, TUESDAYS)
    shop.commit(1)
    cli("ingest", store := folder / "copy.db", shop.root)
    cli("forget", store, "--slot", f"Stack › {TUESDAYS}", "--erase", "--yes")
    assert cli.json("ingest", store, shop.root)["turns"] == 0
    assert not on_disk(folder, "Tuesdays")
    assert cli.json("verify", store)["ok"]


def test_only_markdown_read_in_place_has_an_opened_path(cli, shop, folder):
    shop.write(POSTGRES)
    cli("ingest", folder / "copy.db", shop.root)
    for path, wanted in ((shop.root, shop.root), (folder / "copy.db", None)):
        with Opened(path) as opened, opened.database.viewing() as lens:
            assert opened_path(lens) == wanted
            assert marks_of(lens, next(list_facts(lens)).id) == {"headings": ["Stack"], "shape": "item", "last_line": 3}


def test_a_store_in_a_project_opens_by_its_own_name(cli, shop):
    shop.write(POSTGRES)
    shutil.copy(ROOT / "fixtures/inputs/mem0_no_owners.db", shop.root / "history.db")
    assert {fact["origin"]["format"] for fact in cli.json("facts", shop.root / "history.db")} == {"mem0"}
    assert values(cli.json("facts", shop.root)) == [POSTGRES]
    (shop.root / "turns.md").write_text(jsonl([turn(1, "deadline", "May")]))
    assert values(cli.json("facts", shop.root / "turns.md")) == ["May"]


def test_edits_commits_and_new_files_are_followed(shop):
    shop.write(POSTGRES)
    shop.commit(1)
    with Opened(shop.root) as opened:
        assert not opened.refresh()
        shop.write(MYSQL)
        assert until(opened, lambda facts: MYSQL in facts)[POSTGRES].status == "superseded"
        commit = shop.commit(2)
        until(opened, lambda facts: facts[MYSQL].origin.commit == commit)
        (shop.root / "src/api").mkdir(parents=True)
        opened.refresh()
        shop.write(TUESDAYS, name="src/api/AGENTS.md")
        until(opened, lambda facts: TUESDAYS in facts)


def test_with_no_git_the_versions_seen_while_open_are_kept(shop):
    shop.write(POSTGRES, TUESDAYS)
    with Opened(shop.root / "CLAUDE.md") as opened:
        for line in (MYSQL, last := "The orders database is SQLite."):
            shop.write(line, TUESDAYS)
            facts = until(opened, lambda facts, line=line: line in facts)
        assert [facts[line].status for line in (POSTGRES, MYSQL, last)] == ["superseded", "superseded", "current"]
        assert (facts[TUESDAYS].since, bool(facts[last].since)) == (None, True)


def test_a_file_that_is_emptied_on_its_way_to_being_saved_loses_nothing(shop):
    shop.write(POSTGRES)
    with Opened(shop.root) as opened:
        (shop.root / "CLAUDE.md").write_text("")
        assert not opened.refresh()
        shop.write(MYSQL)
        assert until(opened, lambda facts: MYSQL in facts)[POSTGRES].status == "superseded"


def test_a_file_that_is_deleted_is_pruned(shop):
    shop.write(POSTGRES)
    shop.write(TUESDAYS, name="AGENTS.md")
    with Opened(shop.root) as opened:
        (shop.root / "AGENTS.md").unlink()
        until(opened, lambda facts: facts[TUESDAYS].status == "pruned")


def test_the_mirror_shows_an_older_commit_that_was_merged_since_the_last_look(shop):
    shop.write(POSTGRES)
    shop.commit(1)
    shop.git("checkout", "-qb", "side")
    shop.write(MYSQL)
    shop.commit(2)
    shop.git("checkout", "-q", "main")
    shop.write(TUESDAYS, name="AGENTS.md")
    shop.commit(3)
    shop.write("Call me Ana.", name="CLAUDE.local.md")
    with Opened(shop.root) as opened:
        assert (seen := opened.settled_at) == times.parse_instant(day(3))
    shop.git("merge", "-q", "--no-edit", "side", number=4)
    with Opened(shop.root) as opened, opened.database.viewing() as lens:
        assert [(change.was, change.now) for change in changes(lens, seen)] == [(POSTGRES, MYSQL)]
        assert newcomers(lens, seen, 10) == []


def test_a_line_that_only_changes_shape_has_its_place_of_today(cli, shop):
    (shop.root / "CLAUDE.md").write_text("Run the **whole** suite with `make check`.\n")
    shop.commit(1, "Start")
    (shop.root / "CLAUDE.md").write_text("- Use tabs.\n\n```\nRun the **whole** suite with `make check`.\n```\n")
    shop.commit(2, "Fence")
    assert [fact["origin"]["line"] for fact in cli.json("facts", shop.root) if "make check" in fact["value"]] == [4]
