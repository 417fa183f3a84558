"""What each agent is given, and what follows for `brief`, `why` and the audit."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from memscope_store.formats.markdown.agents import settings
from memscope_store.formats.markdown.agents.telling import Telling
from memscope_store.formats.markdown.projects import find_project
from memscope_store.intake.opening import Opened
from memscope_store.views.audit.report import audit
from memscope_store.views.loading import tokens_given

RULE = "- A rule.\n"


@pytest.fixture(autouse=True)
def nothing_moved(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "HERMES_HOME", "OPENCLAW_STATE_DIR"):
        monkeypatch.delenv(name, raising=False)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text if isinstance(text, str) else json.dumps(text))
    return root


def git(root, *args, day=1):
    when = f"2026-03-{day:02}T12:00:00Z"
    env = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    who = ("-c", "user.name=Ana", "-c", "user.email=ana@shop.example")
    subprocess.run(["git", "-C", root, *who, *args], check=True, capture_output=True, env=env)


@pytest.fixture
def shop(tmp_path):
    def commit(files, day=1):
        root = write(tmp_path / "shop", files)
        for args in (("init",), ("add", "-A"), ("commit", "-m", "Change")):
            git(root, *args, day=day)
        return root

    return commit


@pytest.fixture
def ask(cli):
    return lambda *args: json.loads(cli(*args, "--json").out)


def loads(root, agent, path=""):
    return {
        part.row.file: part.row.load for part in Telling(find_project(root, personal=True).reach, agent, path).parts
    }


def found(ask, root, check):
    return [each for each in ask("audit", root, "--fail-on", "none")["findings"] if each["check"] == check]


def auto_memory(root):
    return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(root))}/memory"


@pytest.mark.parametrize(
    ("agent", "file", "front", "at_the_top", "in_source"),
    [
        ("claude-code", ".claude/rules/a.md", 'paths: ["src/**/*.{py,pyi}"]', "on-demand", "given"),
        ("claude-code", ".claude/rules/a.md", 'paths: ["*.py"]', "on-demand", "on-demand"),
        ("claude-code", "src/CLAUDE.md", "", "on-demand", "given"),
        ("copilot", ".github/instructions/a.instructions.md", "applyTo: **/*.go, **/*.py", "on-demand", "given"),
        ("copilot", ".github/instructions/a.instructions.md", "applyTo: '**'", "given", "given"),
        ("copilot", ".github/instructions/a.md", "applyTo: '**'", "never", "never"),
        ("cursor", ".cursor/rules/a.mdc", "globs: *.py", "on-demand", "given"),
        ("cursor", ".cursor/rules/a.mdc", "description: Money", "on-demand", "on-demand"),
        ("cursor", ".cursor/rules/a.mdc", "alwaysApply: false", "never", "never"),
        ("cline", ".clinerules/a.md", "paths: []", "never", "never"),
        ("windsurf", ".windsurf/rules/a.md", "trigger: always_on", "given", "given"),
        ("windsurf", ".devin/rules/a.md", "trigger: manual", "on-demand", "on-demand"),
        ("windsurf", ".windsurfrules", "", "given", "given"),
        ("kiro", ".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: 'src/*'", "on-demand", "given"),
        ("kiro", ".kiro/steering/a.md", "", "given", "given"),
        ("roo", ".roo/rules-code/a.md", "", "on-demand", "on-demand"),
        ("roo", ".roorules", "", "given", "given"),
        ("junie", ".junie/guidelines.md", "", "given", "given"),
        ("gemini", ".gemini/GEMINI.md", "", "never", "never"),
        ("hermes", ".hermes.md", "", "given", "given"),
    ],
)
def test_when_a_file_is_given(tmp_path, agent, file, front, at_the_top, in_source):
    write(tmp_path, {file: f"---\n{front}\n---\n{RULE}" if front else RULE})
    assert [loads(tmp_path, agent, path)[file] for path in ("", "src/app.py")] == [at_the_top, in_source]
    assert find_project(tmp_path).reach.in_use.popitem()[0].id == agent


def test_claude_codes_order(shop):
    names = ["CLAUDE.md", "docs/a.md", ".claude/CLAUDE.md", ".claude/rules/a.md", "CLAUDE.local.md", "web/CLAUDE.md"]
    root = shop(dict.fromkeys(names, RULE) | {"CLAUDE.md": "@docs/a.md\n"})
    index = f"{auto_memory(root)}/MEMORY.md"
    write(Path.home(), {".claude/CLAUDE.md": RULE, index: RULE})
    above = write(root.parent, {"CLAUDE.md": RULE}) / "CLAUDE.md"
    assert list(loads(root, None, "web/")) == ["~/.claude/CLAUDE.md", str(above), *names, f"~/{index}"]


def test_settings_change_the_names_that_are_read(shop):
    root = shop(
        {"TEAM.md": RULE, "CONTEXT.md": RULE, "GEMINI.md": RULE}
        | {".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]'}
        | {".gemini/settings.json": {"context": {"fileName": ["CONTEXT.md"]}}}
    )
    assert loads(root, "codex")["TEAM.md"] == "given"
    assert loads(root, "gemini") == {"CONTEXT.md": "given", "GEMINI.md": "never", "TEAM.md": "never"}


def test_claude_code_can_be_set_to_read_both(shop):
    root = shop({"CLAUDE.md": RULE, "AGENTS.md": RULE})
    assert loads(root, "claude-code")["AGENTS.md"] == "never"
    both = {"cc-plugin-agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
    write(Path.home(), {".claude/settings.json": {"pluginConfigs": both}})
    assert loads(root, "claude-code")["AGENTS.md"] == "given"


def test_where_auto_memory_is(shop, tmp_path):
    root = shop({"CLAUDE.md": RULE})
    git(root, "worktree", "add", tmp_path / "tree")
    assert settings.auto_memory(tmp_path / "tree") == Path.home() / auto_memory(root)
    write(root, {".claude/settings.local.json": {"autoMemoryDirectory": "~/kept"}})
    assert settings.auto_memory(root) == Path.home() / "kept"
    write(root, {".claude/settings.json": {"autoMemoryEnabled": False}})
    assert settings.auto_memory(root) is None


def test_geminis_home_moves(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(write(tmp_path / "moved", {".gemini/GEMINI.md": RULE})))
    assert list(loads(shop({"GEMINI.md": RULE}), "gemini")) == [str(tmp_path / "moved/.gemini/GEMINI.md"), "GEMINI.md"]


def test_openclaws_limits(tmp_path, ask):
    def lines(name, count):
        return "".join(f"{f'Line {n} of {name} '.ljust(998, 'x')}\n\n" for n in range(count))

    sizes = {"AGENTS.md": 30, "SOUL.md": 19, "IDENTITY.md": 17, "USER.md": 8, "MEMORY.md": 3}
    root = write(tmp_path / "claw", {name: lines(name, count) for name, count in sizes.items()})
    reasons = {each["facts"][0]["origin"]["file"]: each["reason"] for each in found(ask, root, "not-loaded")}
    assert reasons.keys() == {"AGENTS.md", "USER.md", "MEMORY.md"}
    assert "digest" in reasons["AGENTS.md"] and "4,000" in reasons["USER.md"] and "60,000" in reasons["MEMORY.md"]


def test_personal_files_are_asked_and_never_audited(shop, ask, tmp_path):
    root = shop({"CLAUDE.md": "- Never push to main.\n"})
    mine = "- Always push to main.\n- My kettle is a Brevik.\n\n# password: hunter2-Qx91zLm\n"
    write(Path.home(), {".claude/CLAUDE.md": mine, f"{auto_memory(root)}/MEMORY.md": "- The kiln is in Tarnby.\n"})
    told = ask("brief", root)
    assert [(each["personal"], each["load"]) for each in told["files"]] == [(p, "given") for p in (True, False, True)]
    assert "Brevik" in told["text"] and "Tarnby" in told["text"] and "hunter2" not in json.dumps(told)
    assert "personal file" in ask("why", root, "my kettle is a Brevik")[0]["summary"]
    ask("ingest", tmp_path / "copy.db", root)
    for answer in (ask("audit", root), ask("facts", root), ask("facts", tmp_path / "copy.db", "--all")):
        assert not re.search("Brevik|Tarnby|Always push|~/", json.dumps(answer))
    with Opened(root, personal=True) as opened, opened.database.viewing() as lens:
        assert not audit(lens).findings


def test_a_subfolder_includes_what_is_above_it(shop, ask):
    files = {"CLAUDE.md": "- Use tabs.\n", "web/CLAUDE.md": "- Use teal.\n", "api/CLAUDE.md": "- Use Go.\n"}
    root = shop(files | {"web/src/app.js": "1"})
    for folder in ("web", "web/src"):
        assert ask("brief", root / folder)["text"] == "- Use tabs.\n\n- Use teal."
        assert [fact["value"] for fact in ask("facts", root / folder)] == ["Use tabs.", "Use teal."]


def test_the_brief_follows_the_cursor(shop, ask):
    shop({"CLAUDE.md": "- Use tabs.\n", ".claude/rules/a.md": "- Count in cents.\n"})
    root = shop({".claude/rules/a.md": "---\npaths: [src/**]\n---\n- Count in cents.\n"}, day=5)
    then, now = ask("brief", root, "--as-of", "2026-03-02"), ask("brief", root)
    assert (len(then["facts"]), len(now["facts"]), now["text"]) == (2, 1, "- Use tabs.")
    with Opened(root) as opened, opened.database.viewing() as lens:
        assert then["tokens"] > now["tokens"] == tokens_given(lens)


def test_a_copy_for_another_agent_is_not_patched_away(shop, ask):
    line = "- Never push to the main branch.\n"
    root = shop(dict.fromkeys(["CLAUDE.md", "AGENTS.md", ".github/copilot-instructions.md"], line))
    (copies,) = found(ask, root, "duplicate")
    assert "diff --git" not in copies["fix"]


@pytest.mark.parametrize(
    ("files", "cause", "fix"),
    [
        ({"AGENTS.override.md": RULE}, "AGENTS.override.md", "Remove the override"),
        ({".cursor/rules/a.mdc": None}, "alwaysApply", "front matter"),
        ({".cursor/rules/a.md": None}, ".mdc", "Rename"),
        ({".junie/guidelines.md": None, "AGENTS.md": RULE}, "AGENTS.md", "in its place"),
    ],
)
def test_why_and_the_audit_give_the_cause_and_its_fix(shop, ask, files, cause, fix):
    line = "- Prices are stored as integer cents.\n"
    root = shop({"AGENTS.md": line} | files if all(files.values()) else {n: t or line for n, t in files.items()})
    answer, (finding,) = ask("why", root, "prices are stored as integer cents")[0], found(ask, root, "not-loaded")
    assert answer["cause"] == "not-loaded" and cause in answer["summary"] and cause in finding["reason"]
    assert fix in answer["fix"] and fix in finding["fix"]


def test_what_may_be_meant_is_no_finding(shop, ask):
    root = shop(
        {"CLAUDE.md": "@mine.md @someone @~/own.md\n", ".gitignore": "mine.md", "AGENTS.md": RULE}
        | {".cursor/rules/base.mdc": "---\nalwaysApply: true\n---\nFor money, see @money.\n"}
        | dict.fromkeys([".cursor/rules/money.mdc", ".cursor/rules/README.md"], "- Count in cents.\n")
    )
    assert found(ask, root, "not-loaded") == []


def test_a_note_that_another_note_leads_to_is_no_orphan(tmp_path, ask):
    notes = {
        "MEMORY.md": "- [A](a%20b.md)\n",
        "a b.md": "See [[Glaze list]].\n",
        "glaze_list.md": RULE,
        "c.md": "Hi.\n",
    }
    (orphan,) = found(ask, write(tmp_path / "-shop/memory", notes), "not-loaded")
    assert "c.md" in orphan["reason"]


def test_a_generated_block_is_given_and_searched_but_not_audited(shop, ask):
    block = "<claude-mem-context>\nThe job queue is RabbitMQ.\n</claude-mem-context>\n"
    root = shop({"AGENTS.md": f"- The job queue is NATS.\n\n{block}"})
    assert ask("why", root, "the job queue is RabbitMQ")[0]["facts"][0]["origin"]["line"] == 4
    assert "RabbitMQ" in ask("brief", root)["text"] and not ask("audit", root)["findings"]


def test_what_is_passed_over_is_named(shop, ask):
    names = [".aider.chat.history.md", ".specstory/history/a.md", ".claude/commands/go.md", ".trae/rules/a.md"]
    root = shop(dict.fromkeys([*names, "CLAUDE.md"], RULE))
    assert len(ask("facts", root)) == 1
    assert all(name in " ".join(ask("audit", root)["not_checked"]) for name in names)


@pytest.mark.parametrize(("option", "says"), [(("--agent", "clod"), "claude-code"), (("--in", "../x"), "outside")])
def test_a_wrong_agent_or_path_is_refused(shop, cli, option, says):
    result = cli("brief", shop({"CLAUDE.md": RULE}), *option, status=2)
    assert says in result.err


def test_settings_that_make_no_sense_are_passed_over(shop, ask):
    odd = {"claudeMdExcludes": [1, "[", "{1..99999}"], "autoMemoryDirectory": "\ud800", "pluginConfigs": 3}
    assert ask("brief", shop({"CLAUDE.md": RULE, ".claude/settings.json": odd}))["text"] == RULE.strip()
