import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from memscope_store.formats.markdown.projects import find_project
from memscope_store.formats.places import find_stores


@pytest.fixture(autouse=True)
def nothing_moved(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCLAW_STATE_DIR", "BASIC_MEMORY_HOME"):
        monkeypatch.delenv(name, raising=False)


def write(root, *names):
    for name in names:
        path, text = name if isinstance(name, tuple) else (name, "- A rule.\n")
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return root


def git(root, *args):
    return subprocess.run(["git", "-C", root, *args], check=True, capture_output=True, text=True).stdout


def cuts(path):
    return sorted(
        (e.file, *e.cut[:2]) for entries in find_project(path).reach.by_file.values() for e in entries if e.cut
    )


MEMORY = [
    *("CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules", "app/AGENTS.md", "app/.cursor/rules/a.mdc"),
    *(".claude/rules/vendor/b.md", ".claude/memory/MEMORY.md", ".clinerules/c.md", "memory-bank/progress.md"),
]
NOT_MEMORY = [
    *("README.md", "docs/guide.md", "node_modules/x/CLAUDE.md", "vendor/y/AGENTS.md", "out/CLAUDE.md"),
    *(".claude/commands/go.md", ".claude/worktrees/w/CLAUDE.md", ".venv/AGENTS.md", "memory/design.md"),
]


@pytest.mark.parametrize("under", [".", "packages/shop"])
def test_a_project_is_its_agents_files_and_no_others(tmp_path, under):
    root = write(tmp_path / under, *MEMORY, *NOT_MEMORY, (".gitignore", "out/\nCLAUDE.local.md\n.claude/\n"))
    git(tmp_path, "init")
    git(root, "add", ".")
    project = find_project(root)
    assert (project.kind, sorted(project.files), project.notes) == ("project", sorted(MEMORY), ())
    assert project.holds("gone/AGENTS.md") and not project.holds("vendor/y/AGENTS.md")
    git(root, "add", "--force", ".")
    assert set(MEMORY) <= set(git(root, "ls-files", "--", *project.pathspecs).split())


@pytest.mark.parametrize(
    ("folder", "kind", "held", "passed_over"),
    [
        (".claude", "Claude Code", ["CLAUDE.md", "rules/a.md"], ["plugins/p/CLAUDE.md"]),
        (".claude/projects/-shop/memory", "Claude Code", ["MEMORY.md", "license.md"], []),
        (".codex", "Codex", ["AGENTS.md"], ["skills/s/SKILL.md"]),
        (".codex/memories", "Codex", ["MEMORY.md", "memory_summary.md", "rollout_summaries/a.md"], ["skills/s.md"]),
        (".gemini/tmp/shop/memory", "Gemini CLI", ["MEMORY.md", "a.md"], []),
        ("claw", "OpenClaw", ["SOUL.md", "USER.md", "memory/2026-01-02.md"], ["README.md"]),
        ("shop/memory-bank", "Cline", ["progress.md"], []),
        (".letta/agents/a1/memory", "Letta", ["system/human.md"], []),
        ("basic-memory", "basic-memory", ["people/ada.md"], []),
        ("jottings", "notes", ["a.md", "more/b.md"], ["README.md", "photo.png", ".obsidian/x.md"]),
    ],
)
def test_each_programs_folder(folder, kind, held, passed_over):
    project = find_project(write(Path.home() / folder, *held, *passed_over))
    assert (project.kind, sorted(project.files)) == (kind, sorted(held))


@pytest.mark.parametrize(
    "names",
    [
        ["README.md", "docs/a.md", "docs/b.md"],
        ["package.json", "DESIGN.md", "NOTES.md"],
        ["README.md", "CHANGELOG.md"],
        ["README.md", "README-zh-Hant.md", "AUTHORS.md", "SECURITY.md"],
        ["README.md", "a/README.md", "b/README.md"],
        ["README.md", "DESIGN.md", "docs/a.md", "docs/b.md"],
        ["README.md", "DESIGN.md", "LICENSE", "run.sh"],
        ["book.toml", "src/a.md", "src/b.md"],
        ["s.jsonl", "memory/MEMORY.md", "memory/a.md"],
    ],
)
def test_code_its_documents_and_transcripts_are_not_notes(tmp_path, names):
    assert find_project(write(tmp_path, *names)) is None


def test_one_file_brings_its_imports_and_not_its_neighbours(tmp_path):
    write(tmp_path, (".claude/CLAUDE.md", "@../docs/a.md"), "docs/a.md", "AGENTS.md", "x.txt")
    project = find_project(tmp_path / ".claude/CLAUDE.md")
    assert (project.kind, project.root, list(project.files)) == ("file", tmp_path, [".claude/CLAUDE.md", "docs/a.md"])
    assert not project.holds("AGENTS.md")
    assert find_project(tmp_path / "x.txt") is None and find_project(tmp_path / "missing.md") is None


def test_imports_go_four_hops_and_only_for_an_agent_that_has_them(tmp_path):
    chain = [(f"d/{hop}.md", f"@{hop + 1}.md @../CLAUDE.md") for hop in range(1, 7)]
    write(tmp_path, ("CLAUDE.md", "@d/1.md @someone"), ("AGENTS.md", "@README.md"), "README.md", *chain)
    project = find_project(tmp_path)
    assert list(project.files) == ["AGENTS.md", "CLAUDE.md", "d/1.md", "d/2.md", "d/3.md", "d/4.md"]
    assert ":(literal)d/4.md" in project.pathspecs and not project.notes


def test_what_leads_out_or_cannot_be_read_is_listed(tmp_path):
    write(tmp_path, "outside.md", "rules/r.md")
    root = write(tmp_path / "shop", ("CLAUDE.md", "@../outside.md\n@~/mine.md @gone.md @.env"), ".env", ".claude/x")
    write(root, ("MEMORY.md", "[a](../outside.md) [b](https://example.com/b.md)"))
    (root / "AGENTS.md").symlink_to("../outside.md")
    (root / ".claude/rules").symlink_to(tmp_path / "rules")
    (root / "GEMINI.md").symlink_to("GEMINI.md")
    os.mkfifo(root / "CLAUDE.local.md")
    project = find_project(root)
    assert list(project.files) == ["CLAUDE.md", "MEMORY.md"]
    starts = [
        *("AGENTS.md links to", ".claude/rules links to", "GEMINI.md: it cannot be read", "CLAUDE.local.md: it is not"),
        *("CLAUDE.md:1 imports ../outside.md", "CLAUDE.md:2 imports ~/mine.md", "CLAUDE.md:2 imports gone.md"),
        *("CLAUDE.md:2 imports .env", "MEMORY.md:1 links to ../outside.md"),
    ]
    assert all(note.startswith(start) for note, start in zip(sorted(project.notes), sorted(starts), strict=True))


def test_twins_count_once_and_a_loop_of_folders_ends(tmp_path):
    write(tmp_path, "AGENTS.md", "shared/r.md", ".claude/x")
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    (tmp_path / ".claude/rules").symlink_to("../shared")
    (tmp_path / "shared/again").symlink_to(".")
    project = find_project(tmp_path)
    assert {"AGENTS.md", "shared/r.md"} in project.reach.together
    assert list(project.files) == ["AGENTS.md", "shared/r.md"]


def test_siblings_and_other_agents_files_do_not_load_together(tmp_path):
    scoped = [(f".claude/rules/{name}.md", f"---\npaths: *.{name}\n---\nRule") for name in ("py", "ts")]
    write(tmp_path, "CLAUDE.md", "AGENTS.md", "a/AGENTS.md", "b/AGENTS.md", "b/AGENTS.override.md", *scoped)
    assert sorted(sorted(group) for group in find_project(tmp_path).reach.together if len(group) > 1) == [
        [".claude/rules/py.md", "CLAUDE.md"],
        [".claude/rules/ts.md", "CLAUDE.md"],
        ["AGENTS.md", "a/AGENTS.md"],
        ["AGENTS.md", "b/AGENTS.override.md"],
    ]


def test_diaries_and_indexes(tmp_path):
    project = find_project(write(tmp_path, "CLAUDE.md"))
    names = ["memory-bank/progress.md", "memory/2026-01-02.md", "memory/MEMORY.md", "CLAUDE.md"]
    assert (list(filter(project.is_diary, names)), list(filter(project.is_index, names))) == (names[:2], names[2:3])


def bullets(count, width=10):
    return f"- {'x' * (width - 3)}\n" * count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (bullets(200) + "\n\n", []),
        (bullets(201), [("MEMORY.md", 201, 201)]),
        ("---\na: b\n---\n<!--\n-->\n" + bullets(202), [("MEMORY.md", 206, 207)]),
        (bullets(30, 1024), [("MEMORY.md", 26, 30)]),
    ],
    ids=range(4),
)
def test_claude_codes_index_is_cut_only_where_it_is_preloaded(tmp_path, text, expected):
    assert cuts(write(tmp_path / "-shop/memory", ("MEMORY.md", text), ("topic.md", text))) == expected
    assert cuts(write(tmp_path / "shop", (".claude/memory/MEMORY.md", text))) == []
    moved = write(tmp_path / "moved", ("MEMORY.md", text))
    write(Path.home(), (".claude/settings.json", json.dumps({"autoMemoryDirectory": str(moved)})))
    assert cuts(moved) == expected


def test_codex_spends_its_budget_from_the_top(tmp_path):
    write(tmp_path, ("AGENTS.md", bullets(30, 1024)), ("a/AGENTS.md", bullets(5, 1024)), "b/AGENTS.md")
    assert cuts(tmp_path) == []
    git(tmp_path, "init")
    assert cuts(tmp_path) == [("a/AGENTS.md", 3, 5)]
    write(tmp_path, (".codex/config.toml", "# project_doc_max_bytes = 1\nproject_doc_max_bytes = 65_536\n"))
    assert cuts(tmp_path) == []
    assert cuts(write(Path.home() / ".codex", ("AGENTS.md", bullets(40, 1024)))) == []


def test_openclaw_drops_the_middle():
    root = write(
        Path.home() / ".openclaw/workspace", ("MEMORY.md", bullets(30, 1000)), ("AGENTS.md", bullets(20, 1000))
    )
    assert cuts(root) == [("MEMORY.md", 16, 24)]
    write(root.parent, ("openclaw.json", "{agents: {defaults: {bootstrapMaxChars: 40000}}}"))
    assert cuts(root) == []


def test_open_finds_this_projects_memory_first(tmp_path, monkeypatch):
    home, root = Path.home(), write(tmp_path / "shop", "CLAUDE.md", "src/a.py")
    ours = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(root))}/memory"
    others = [".claude", ".claude/projects/-other/memory", ".codex/memories", ".gemini/tmp/x/memory", "work"]
    others += [".openclaw/workspace-two", ".letta/agents/a/memory", "basic-memory"]
    write(home, *(f"{folder}/MEMORY.md" for folder in (ours, *others)), ".claude/CLAUDE.md")
    write(home, (".basic-memory/config.json", json.dumps({"projects": {"work": "~/work"}})))
    monkeypatch.chdir(root / "src")
    found = [store.path for store in find_stores() if store.path.is_relative_to(home) or store.path == root]
    assert found[:2] == [root, home / ours]
    assert sorted(found[2:]) == sorted(home / folder for folder in others)


def test_the_home_folder_is_not_taken_for_a_project(monkeypatch):
    monkeypatch.chdir(write(Path.home(), "code/shop/CLAUDE.md", ".claude/settings.json"))
    assert Path.home() not in [store.path for store in find_stores()]
