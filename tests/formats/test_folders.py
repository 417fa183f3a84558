"""What a folder opens as, and that the rest of it is named."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT
from memscope_store.formats.markdown import passed_over
from memscope_store.formats.markdown.projects import find_project
from memscope_store.intake.feeds import feed_for

INPUTS = ROOT / "fixtures/inputs"
TRANSCRIPT = INPUTS / "cc_queued.jsonl"
MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Where is my parcel?"}]
RULE = "- Releases go out on Tuesdays.\n"


@pytest.fixture(autouse=True)
def nothing_moved(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR"):
        monkeypatch.delenv(name, raising=False)


def filled(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copy(content, root / name)
        else:
            (root / name).write_text(content)
    return root


def opened(folder):
    format = next(feed_for(folder).news()).format
    return format.name, " ".join(format.limits)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tests/fixtures/session.jsonl", TRANSCRIPT),
        ("session.jsonl", TRANSCRIPT),
        ("prompt.json", json.dumps(MESSAGES)),
        ("train.jsonl", json.dumps({"messages": MESSAGES})),
        ("history.db", INPUTS / "mem0_no_owners.db"),
        ("data/agent.af", INPUTS / "letta_2026.af"),
    ],
    ids=range(6),
)
def test_nothing_hides_a_projects_markdown(cli, tmp_path, name, content):
    filled(
        tmp_path, {"CLAUDE.md": "- DB_PASSWORD=Xq7vLm29RtzP\n", "tsconfig.json": "{}", "VERSION": "1", name: content}
    )
    not_checked = " ".join(cli.json("audit", tmp_path, "--fail-on", "secret", status=1)["not_checked"])
    assert f"{name} (" in not_checked and "tsconfig" not in not_checked and "VERSION" not in not_checked


def test_nothing_hides_a_folder_of_notes(tmp_path):
    files = {"a.md": RULE, "history.md": RULE, "c.md": RULE, "README.md": RULE, "old/s.jsonl": TRANSCRIPT}
    format, notes = opened(filled(tmp_path, files))
    assert format == "Markdown"
    assert "old/s.jsonl (Claude Code)" in notes and "README.md" in notes


def test_the_memory_of_other_repositories_inside_is_named(tmp_path):
    inner = ["lib/CLAUDE.md", "lib/.claude/rules/a.md", "clone/app/AGENTS.md", "vendor/dep/AGENTS.md"]
    marks = {"lib/.git": "", "clone/.git": "", ".gitignore": "clone/\n", ".gitmodules": "\tpath = vendor/dep\n"}
    filled(tmp_path, dict.fromkeys(["CLAUDE.md", "lib/README.md", *inner], RULE) | marks)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    project = find_project(tmp_path)
    (note,) = project.notes
    assert list(project.files) == ["CLAUDE.md"]
    assert sorted(note.removesuffix(".").partition(": ")[2].split(", ")) == sorted(inner)


@pytest.mark.parametrize(
    ("folder", "markdown", "transcript", "format"),
    [
        (".claude/projects/-shop", "memory/MEMORY.md", "s.jsonl", "Claude Code"),
        (".claude/projects", "-shop/memory/CLAUDE.md", "-shop/s.jsonl", "Claude Code"),
        (".openclaw", "workspace/AGENTS.md", "agents/main/sessions/s.jsonl", "Claude Code"),
        (".claude", "CLAUDE.md", "projects/-shop/s.jsonl", "Markdown"),
        (".codex", "AGENTS.md", "sessions/2026/01/02/s.jsonl", "Markdown"),
    ],
)
def test_an_agents_own_folder_names_its_other_half(folder, markdown, transcript, format):
    name, notes = opened(filled(Path.home() / folder, {markdown: RULE, transcript: TRANSCRIPT}))
    assert name == format
    assert (transcript in notes, markdown in notes) == (format == "Markdown", format != "Markdown")


def test_transcripts_name_the_store_beside_them(tmp_path):
    format, notes = opened(filled(tmp_path, {"s.jsonl": TRANSCRIPT, "history.db": INPUTS / "mem0_no_owners.db"}))
    assert format == "Claude Code"
    assert "history.db (mem0)" in notes and "s.jsonl" not in notes


def test_a_code_project_with_no_memory_is_an_error_that_names_its_data(cli, tmp_path):
    data = {"tests/s.jsonl": TRANSCRIPT, "prompt.json": json.dumps(MESSAGES)}
    filled(tmp_path, {"go.mod": "", "README.md": RULE, "docs/a.md": RULE, "docs/b.md": RULE, **data})
    error = cli("audit", tmp_path, status=2).err
    assert all(name in error for name in data)
    assert "no outside store or Markdown memory" in cli("audit", tmp_path / "docs", status=2).err


def test_naming_opens_few_files_and_owns_up_to_the_rest(tmp_path, monkeypatch):
    probed = []
    monkeypatch.setattr(passed_over, "format_of", probed.append)
    filled(tmp_path, {"CLAUDE.md": RULE, "lib/.git": ""} | {f"data/{n:03}.jsonl": "{}" for n in range(100)})
    for number in range(1100):
        (tmp_path / f"lib/{number}").mkdir()
    (note,) = find_project(tmp_path).notes
    assert len(probed) == 60
    assert note.startswith("Not looked into") and "parts of lib/" in note and "data/060.jsonl" in note
