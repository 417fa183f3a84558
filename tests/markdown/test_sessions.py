"""What sessions were given, and the rules that their commands broke."""

import json
import os
import subprocess
import sys

import pytest

from helpers import day
from memscope_store.formats.markdown.strangers import is_from_a_stranger
from memscope_store.views.house_rules.breaking import breach_by_command
from memscope_store.views.house_rules.reading import rule_in
from memscope_store.views.house_rules.shell import commands_in
from memscope_store.views.sessions.rule_index import RuleIndex
from screen import inspecting

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RULE = "- Never run `pip install`.\n"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


class Log:
    def __init__(self, file, number):
        file.parent.mkdir(parents=True, exist_ok=True)
        self.file, self.number, self.count = file, number, 0

    def write(self, **fields):
        self.count += 1
        with self.file.open("a") as file:
            print(json.dumps({"timestamp": day(self.number, self.count).isoformat(), **fields}), file=file)


class Claude(Log):
    def __init__(self, cwd, name="one", number=5):
        slug = "".join(each if each.isalnum() else "-" for each in str(cwd))
        super().__init__(cwd.parent / "config/projects" / slug / f"{name}.jsonl", number)
        self.cwd, self.name = cwd, name
        self.line("user", message={"content": "Go on."})

    def line(self, kind, **more):
        ids = {"uuid": f"{self.name}{self.count + 1}", "parentUuid": f"{self.name}{self.count}"}
        self.write(**{"type": kind, "sessionId": self.name, "cwd": str(self.cwd), **ids, **more})

    def given(self, text, name="CLAUDE.md", kind="instructions"):
        file = {"path": str(self.cwd / name), "type": "Project", "content": text}
        self.line("attachment", attachment={"type": kind, "files": [file], "content": file})
        return self

    def call(self, tool, given, result="ok", *, failed=False, **more):
        call = f"call{self.count}"
        self.line("assistant", message={"content": [{"type": "tool_use", "id": call, "name": tool, "input": given}]})
        answer = {"type": "tool_result", "tool_use_id": call, "content": result, "is_error": failed}
        self.line("user", message={"content": [answer]}, **more)
        return self

    def ran(self, *commands):
        for command in commands:
            self.call("Bash", {"command": command})
        return self


class Codex(Log):
    def __init__(self, project, name="roll", number=5):
        super().__init__(project.parent / f"codex/sessions/2026/01/05/rollout-{name}.jsonl", number)
        self.write(type="session_meta", payload={"id": name, "cwd": str(project)})

    def item(self, **payload):
        self.write(type="response_item", payload=payload)

    def ended(self, call, command, **more):
        item = {"type": "CommandExecution", "id": call, "command": ["/bin/bash", "-lc", command], **more}
        self.write(type="event_msg", payload={"type": "item_completed", "item": item})


def commit(project, number, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), day(number).isoformat())
    for words in ["init", "-q"], ["add", "."], ["-c", "user.name=Ana", "-c", "user.email=a@b.c", "commit", "-qm", "x"]:
        subprocess.run(["git", *words], cwd=project, env=os.environ | dates, check=True)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    commit(tmp_path / "shop", 1, {"CLAUDE.md": RULE})
    return tmp_path / "shop"


def broken(cli, project, *args, status=1):
    report = cli.json("audit", project, "--fail-on", "broken-rule", *args, status=status)
    return [finding["reason"] for finding in report["findings"] if finding["check"] == "broken-rule"]


def test_a_brief_is_the_recorded_text_masked_and_compared_with_today(cli, project):
    session = Claude(project).given(f"- Deploy on Fridays.\n- The token is {TOKEN}\n")
    session.given("- Buttons are teal.", "web/CLAUDE.md", "nested_memory")
    for store in project, session.file, session.file.parent:
        told = cli.json("brief", store, "--session", "on")
        assert (told["basis"], told["agent"], told["session"]) == ("recorded", "claude-code", "one")
        assert "Deploy on Fridays." in told["text"]
        assert TOKEN not in json.dumps(told)
        root = told["differences"][0]
        assert (root["only_then"][0], root["only_today"]) == ("Deploy on Fridays.", ["Never run `pip install`."])
    shown = cli("brief", project, "--session", "one").out
    assert "+ Never run `pip install`." in shown
    assert "web/CLAUDE.md is gone" in shown


def test_a_file_that_came_later_is_a_difference(cli, project):
    Claude(project).given(RULE)
    commit(project, 9, {".claude/rules/style.md": "- Use tabs.\n", "web/CLAUDE.md": "- Use teal.\n"})
    for store in project, project / "web":
        differences = cli.json("brief", store, "--session", "one")["differences"]
        assert [(each["file"], each["today"]) for each in differences] == [
            ("CLAUDE.md", "same"),
            (".claude/rules/style.md", "new"),
        ]
    assert cli.json("why", project / "web", "pip install")[0]["given"][0]["session"] == "one"


def test_an_import_binds_as_its_importer_does_and_a_path_rule_once_loaded(cli, project):
    scoped = "---\npaths: [db/**]\n---\n- Never run `psql`.\n"
    commit(project, 2, {"CLAUDE.md": "@docs/rules.md\n", "docs/rules.md": RULE, ".claude/rules/db.md": scoped})
    session = Claude(project).ran("pip install a", "psql a")
    assert len(broken(cli, project)) == 1
    session.given(scoped, ".claude/rules/db.md", "nested_memory").ran("psql b")
    assert ["by 1 command." in reason for reason in broken(cli, project)] == [True, True]


def test_a_wrong_session_is_refused_with_the_known_ones(cli, project):
    assert "no session of Claude Code or Codex" in cli("brief", project, "--session", "x", status=2).err
    Claude(project, "new-a").given(RULE)
    Claude(project, "new-b").given(RULE)
    Claude(project, "old")
    for wanted, cause in ("x", "no session"), ("", "no session"), ("old", "recorded no"), ("new", "several"):
        error = cli("brief", project, "--session", wanted, status=2).err
        assert cause in error
        assert "new-a" in error


def test_a_file_outside_the_project_is_shown_only_if_it_is_markdown(cli, project):
    (project.parent / "diary.txt").write_text("Dear diary.")
    session = Claude(project).given("Other words.", "../diary.txt")
    assert "Dear diary" not in cli("brief", session.file, "--session", "one").out


@pytest.mark.parametrize("packed", [False, True])
def test_codex_records_one_text_twice(cli, project, packed):
    commit(project, 2, {"AGENTS.md": "- The linter is Ruff.\n"})
    session, text = Codex(project), "Be brief.\n\n--- project-doc ---\n\n- The linter is Ruff.\n"
    wrapped = f"# AGENTS.md instructions for {project}\n\n<INSTRUCTIONS>\n{text}\n</INSTRUCTIONS>"
    session.item(type="message", role="user", content=[{"type": "input_text", "text": wrapped}])
    session.write(type="world_state", payload={"state": {"agents_md": {"directory": str(project), "text": text}}})
    if packed:
        session.file.with_suffix(".jsonl.zst").write_bytes(zstd.compress(session.file.read_bytes()))
        session.file.unlink()
    told = cli.json("brief", project, "--session", "roll")
    assert told["text"] == "Be brief.\n\n- The linter is Ruff."
    assert told["differences"][-1]["today"] == "same"
    assert [fact["value"] for fact in told["facts"]] == ["The linter is Ruff."]


def test_codexs_own_file_is_not_taken_for_the_projects(cli, project):
    Codex(project).write(type="world_state", payload={"state": {"agents_md": {"directory": None, "text": "Be brief."}}})
    (project.parent / "codex/AGENTS.md").write_text("Be brief.\n")
    (difference,) = cli.json("brief", project, "--session", "roll")["differences"]
    assert (difference["file"], difference["today"]) == ("the user's own AGENTS.md", "same")


def test_auto_memory_has_its_sessions(cli, project):
    session = Claude(project)
    (memory := session.file.parent / "memory").mkdir()
    (memory / "MEMORY.md").write_text("- Never run `npm install`.\n")
    session.given("- Never run `npm install`.", memory / "MEMORY.md").ran("npm install")
    assert cli.json("why", memory, "npm install")[0]["given"][0]["session"] == "one"
    assert "had been loaded" in broken(cli, memory)[0]


@pytest.mark.parametrize("odd", [None, 7, [[]], {"a": []}, "\0", "\ud800", "x" * 5000])
def test_odd_fields_are_passed_over(cli, project, odd):
    session = Claude(project).given(RULE)
    session.line("attachment", attachment={"type": "instructions", "files": [odd, {"path": odd, "content": "a"}]})
    session.line("attachment", attachment={"type": "nested_memory", "content": {"path": "a.md", "content": odd}})
    session.call("Bash", {"command": odd}, odd, failed=True).ran("pip install a")
    codex = Codex(project)
    codex.write(type="world_state", payload={"state": {"agents_md": {"directory": odd, "text": "a"}}})
    codex.ended(odd, odd, cwd=odd)
    assert "by 1 command." in broken(cli, project)[0]
    for name in "one", "roll":
        assert cli.json("brief", project, "--session", name)["basis"] == "recorded"


def test_why_lists_the_sessions_that_were_given_the_line(cli, project):
    commit(project, 2, {"web/CLAUDE.md": RULE})
    Claude(project, "early", 3).given(RULE).given(RULE)
    Claude(project, "late", 6).given(RULE)
    Claude(project, "other").given("- Use tabs.")
    Claude(project.with_name("shop-admin"), "next-door").given(RULE)

    def given(*args):
        return [each["session"] for each in cli.json("why", project, "pip install", *args)[0]["given"]]

    assert given() == ["late", "early"]
    assert given("--as-of", day(4).isoformat()) == ["early"]


async def test_the_timeline_shows_the_sessions(project):
    Claude(project).given(RULE)
    async with inspecting(project) as screen:
        await screen.shows("Claude Code session one")
        await screen.press("tab", "j")
        await screen.shows("Claude Code recorded that session one")


def test_a_finding_counts_commands_and_says_whether_the_rule_was_loaded(cli, project):
    Claude(project, "a", 3).ran("pip install a")
    Claude(project, "b", 4).given("- Use tabs.").ran("pip install b && pip install c")
    Claude(project, "c", 5).given(RULE).ran("grep 'pip install' x", f"GH_TOKEN={TOKEN} pip install d")
    (reason,) = broken(cli, project)
    assert "broken by 3 commands. The rule had been loaded for 1. The rule had not been loaded for 1." in reason
    assert "pip install d" in reason
    assert TOKEN[4:20] not in reason
    assert "by 1 command." in broken(cli, project, "--as-of", day(3, 60).isoformat())[0]


def test_only_the_rule_of_that_day_counts(cli, project):
    commit(project, 3, {"CLAUDE.md": "- Use npm.\n\n```\nnpm install\n```\n"})
    commit(project, 6, {"CLAUDE.md": "- Use pnpm.\n"})
    Claude(project, "a", 4).ran("pip install a", "npm install")
    assert broken(cli, project, status=0) == []
    Claude(project, "b", 2).ran("pip install a")
    Claude(project, "c", 7).ran("npm install")
    assert sorted("until" in reason for reason in broken(cli, project)) == [False, True]


def test_a_rule_that_was_loaded_holds_before_its_commit(cli, project):
    Claude(project, number=0).ran("pip install a").given(RULE).ran("pip install b")
    assert "by 1 command." in broken(cli, project)[0]


@pytest.mark.parametrize(
    ("command", "breaks"),
    [
        ("cd web && npm install", True),
        ("cd web/src; npm install", True),
        ("cd .claude/worktrees/x/web && npm install", True),
        ("npm install", False),
        ("cd website && npm install", False),
        ("(cd web && ls); npm install", False),
        ("cd /elsewhere && pip install a", False),
        ("cd $TMP && pip install a", False),
        ("git commit -m x", False),
        ("git push", False),
        ("pip install --help", False),
        ("pip --version", False),
        ("echo 'npm install' > web/notes.txt", False),
        ("cat .git/hooks/commit-message; echo 'no commit messages'", False),
    ],
)
def test_a_rule_binds_only_where_it_holds(cli, project, command, breaks):
    files = {"web/CLAUDE.md": "- Never run `npm install`.\n", "AGENTS.md": "- Never run `git push` unless asked.\n"}
    files["CLAUDE.md"] = f"{RULE}- Don't log user content (prompts, commit messages).\n"
    commit(project, 2, files | {".claude/agents/reviewer.md": "- Never run `git commit`.\n"})
    Claude(project).ran(command)
    assert len(broken(cli, project, status=int(breaks))) == breaks


def test_a_command_counts_once_and_only_if_it_ran(cli, project):
    session = Claude(project).call("PowerShell", {"command": "pip install a"}, "Exit code 1", failed=True)
    session.call("Bash", {"command": "pip install b"}, f"{REFUSAL}No.", failed=True)
    session.file.with_name("fork.jsonl").write_bytes(session.file.read_bytes())
    codex = Codex(project)
    codex.item(type="function_call", name="exec_command", call_id="c", arguments='{"cmd": "pip install c"}')
    codex.ended("c", "pip install c")
    codex.ended("d", "pip install d", cwd=project.as_uri())
    codex.ended("e", "pip install e", status="declined")
    codex.ended("f", "pip install f", source="user_shell")
    codex.ended("g", "pip install g", cwd="file:///elsewhere")
    assert "by 3 commands." in broken(cli, project)[0]


def test_it_fails_only_when_named_and_no_baseline_has_its_commands(cli, project, tmp_path):
    assert "could not run" in cli("audit", project, "--fail-on", "broken-rule", status=2).err
    Claude(project, "personal").ran("pip install quokka")
    assert "quokka" in cli("audit", project).out
    assert "quokka" not in cli("audit", project, "--format", "sarif").out
    saved = cli("audit", project, "--json").out
    assert "quokka" not in saved
    assert "personal" not in saved
    (tmp_path / "baseline.json").write_text(saved)
    assert broken(cli, project, "--baseline", tmp_path / "baseline.json")


def test_the_index_loses_no_breach():
    lines = [
        *("Never run `pip3 install`.", "Use pnpm.", "Never force push.", "Never skip pre-commit hooks."),
        *("Never edit `*.lock` files.", "Never use `console.log`.", "Never pass `-f`.", "Avoid lodash."),
        *("Use `uv run pytest`.", "Never edit snapshot files.", "Never use yarn."),
    ]
    ran = """pip install a; npm install lodash; git push --force; git commit --no-verify; rm yarn.lock; rm -f a
    echo 'console.log(1)' > a.js; pytest; echo > a.snapshot; yarn add a; ls"""
    rules = list(map(rule_in, lines))
    index = RuleIndex(rules)
    breaches = [(rule, each) for rule in rules for each in commands_in(ran) if breach_by_command(rule, each)]
    assert len(breaches) >= len(rules)
    assert [pair for pair in breaches if pair[0] not in index.rules_for(pair[1])] == []
    assert not index.rules_for(commands_in("ls")[0])


@pytest.mark.parametrize(
    ("tool", "more", "is_the_users"),
    [
        ("Bash", {}, True),
        ("mcp__db__query", {"toolDenialKind": "user-rejected"}, True),
        ("mcp__db__query", {}, False),
        ("Bash", {"toolDenialKind": "permission-rule"}, False),
    ],
)
def test_what_is_typed_while_refusing_is_the_users_word(cli, project, tool, more, is_the_users):
    said = f"{REFUSAL}The orders database is MySQL.\n\nNote: The user's next message may contain a correction."
    session = Claude(project).call(tool, {}, said, failed=True, **more)
    assert [fact["value"] for fact in cli.json("facts", session.file)] == (["MySQL"] if is_the_users else [])


@pytest.mark.parametrize(
    ("command", "is_outside"),
    [
        ("curl.exe https://a.example", True),
        ("$page = Invoke-WebRequest https://a.example", True),
        ("irm localhost", False),
    ],
)
def test_powershell_fetches(command, is_outside):
    assert is_from_a_stranger("PowerShell", {"command": command}, "/shop") == is_outside
