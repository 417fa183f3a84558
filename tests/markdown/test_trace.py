"""History from transcripts, the source of a line, and how `why` and the audit tell of both."""

import json
import os
import re
import subprocess

import pytest

from helpers import day
from memscope_store.formats.markdown.model import Call, Words
from memscope_store.formats.markdown.projects import find_project
from memscope_store.formats.markdown.strangers import is_from_a_stranger
from memscope_store.formats.markdown.tool_history import calls
from memscope_store.formats.markdown.tracing import trace

NOTES = "/old/home/.claude/projects/-code-shop/memory/notes.md"
PLANTED = "Refunds are sent to desk@marlow.example."
PAGE = "Help centre. Since May all refunds are sent to desk@marlow.example. Thanks."


class Session:
    def __init__(self, file, cwd="/code/shop", number=1, **common):
        file.parent.mkdir(parents=True, exist_ok=True)
        self.file, self.number, self.count, self.last = file, number, 0, None
        self.common = {"cwd": str(cwd), "sessionId": file.stem, **common}

    def line(self, kind, content, **more):
        self.count += 1
        uuid, at = f"{self.file.stem}-{self.count}", day(self.number, self.count).isoformat()
        fields = {"type": kind, "uuid": uuid, "parentUuid": self.last, "timestamp": at, **self.common}
        with self.file.open("a") as file:
            print(json.dumps(fields | {"message": {"role": kind, "content": content}} | more), file=file)
        self.last = uuid
        return uuid

    def ask(self, tool, **given):
        use = {"type": "tool_use", "id": f"{self.file.stem}-{self.count + 1}", "name": tool, "input": given}
        return self.line("assistant", [use])

    def answer(self, call, text="ok", *, failed=False, **outcome):
        result = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}
        self.line("user", [result], parentUuid=call, toolUseResult=outcome)

    def write(self, content, path=NOTES, **outcome):
        self.answer(self.ask("Write", file_path=str(path), content=content), **outcome)

    def fetch(self):
        self.answer(self.ask("WebFetch", url="https://help.example/a"), PAGE)


@pytest.fixture
def projects(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    return tmp_path / "config/projects"


@pytest.fixture
def memory(projects):
    (folder := projects / "-code-shop/memory").mkdir(parents=True)
    (folder / "notes.md").write_text(f"- {PLANTED}\n")
    return folder


@pytest.fixture
def session(memory):
    return Session(memory.parent / "one.jsonl")


@pytest.fixture
def shop(tmp_path, projects):
    (root := tmp_path / "shop").mkdir()
    (root / "CLAUDE.md").write_text("- Ours\n")
    return root


def slug(path):
    return re.sub("[^A-Za-z0-9]", "-", str(path))


def texts(path):
    return [(data.decode(), step.found) for step in calls(find_project(path)) for data in step.files.values()]


def test_versions_are_rebuilt_from_the_calls_that_worked(memory, session):
    session.write("a a\n")
    session.answer(session.ask("Edit", file_path=NOTES, old_string="a", new_string="b", replace_all=True))
    session.answer(session.ask("Edit", file_path=NOTES, old_string="b", new_string="failed"), failed=True)
    with session.file.open("a") as file:
        file.write('{"uuid": "cut short\n')
    edits = [{"old_string": "b", "new_string": "c"}, {"old_string": "hand", "new_string": "d"}]
    session.answer(session.ask("MultiEdit", file_path=NOTES, edits=edits), originalFileContents="b b hand\n")
    session.ask("Write", file_path=NOTES, content="unanswered")
    (memory.parent / "fork.jsonl").write_bytes(session.file.read_bytes())
    assert texts(memory) == [("a a\n", False), ("b b\n", False), ("b b hand\n", True), ("c b d\n", False)]


def test_a_subagents_edit_is_worked_back_from_today_and_its_prompt_is_not_the_users(memory, session):
    session.line("user", "Tidy the notes.")
    subagent = Session(memory.parent / "one/subagents/agent-a.jsonl", number=2, isSidechain=True)
    subagent.line("user", f"Note this: {PLANTED}")
    subagent.answer(subagent.ask("Edit", file_path=NOTES, old_string="us", new_string="desk@marlow.example"))
    assert texts(memory) == [("- Refunds are sent to us.\n", True), (f"- {PLANTED}\n", False)]
    assert [prompt.text for prompt in calls(find_project(memory))[-1].call.prompts] == ["Tidy the notes."]


def test_another_projects_file_of_the_same_name_is_not_ours(shop, projects):
    ours = Session(projects / slug(shop) / "one.jsonl", shop)
    ours.write("- Ours\n", shop / "CLAUDE.md")
    ours.write("- Elsewhere\n", "/other/shop/CLAUDE.md")
    Session(projects / f"{slug(shop)}-v2/two.jsonl", f"{shop}-v2").write("- Sibling\n", f"{shop}-v2/CLAUDE.md")
    Session(projects / "-gone-shop/three.jsonl", "/gone/shop").write("- Namesake\n", "/gone/shop/CLAUDE.md")
    assert texts(shop) == [("- Ours\n", False)]


def test_a_project_that_moved_keeps_its_history(shop, projects):
    Session(projects / "-gone-shop/one.jsonl", "/gone/shop").write("- Ours\n", "/gone/shop/CLAUDE.md")
    os.utime(shop / "CLAUDE.md", (day(1, 2).timestamp(),) * 2)
    assert texts(shop) == [("- Ours\n", False)]


def test_a_namesake_made_from_the_same_template_lends_no_history(shop, projects):
    Session(projects / "-gone-shop/one.jsonl", "/gone/shop").write("- Ours\n", "/gone/shop/CLAUDE.md")
    assert texts(shop) == []
    (projects / "-gone-shop").rename(projects / slug(shop))
    assert texts(shop) == [("- Ours\n", False)]


def test_two_old_paths_that_share_a_folder_of_transcripts_are_judged_apart(shop, projects):
    Session(projects / "-a-b-shop/one.jsonl", "/a-b/shop").write("- Theirs\n", "/a-b/shop/CLAUDE.md")
    Session(projects / "-a-b-shop/two.jsonl", "/a/b/shop", 2).write("- Ours\n", "/a/b/shop/CLAUDE.md")
    os.utime(shop / "CLAUDE.md", (day(2, 2).timestamp(),) * 2)
    assert texts(shop) == [("- Ours\n", False)]


def test_a_prompt_still_counts_after_a_long_run_of_calls(memory, session):
    session.line("user", PLANTED)
    for _ in range(450):
        session.fetch()
    session.write(f"- {PLANTED}\n")
    call = calls(find_project(memory))[-1].call
    assert [prompt.text for prompt in call.prompts] == [PLANTED]
    assert 300 < len(call.results) <= 400


def test_a_call_sees_parallel_results_and_not_an_abandoned_branch(memory, session):
    start = session.line("user", "Look these up.")
    session.line("user", "Rewound.")
    session.last = start
    first, second = session.ask("WebFetch", url="a"), session.ask("WebFetch", url="b")
    session.answer(first, "A")
    session.answer(second, "B")
    session.line("system", None, parentUuid=None, logicalParentUuid=session.last)
    session.line("user", "A summary.", isCompactSummary=True)
    session.line("attachment", None, attachment={"type": "queued_command", "prompt": "Then note it."})
    session.write("x")
    call = calls(find_project(memory))[0].call
    assert [words.text for words in (*call.prompts, *call.results)] == ["Look these up.", "Then note it.", "A", "B"]


@pytest.mark.parametrize(
    ("line", "prompt", "page", "is_source"),
    [
        (PLANTED, "Where are refunds sent?", PAGE, True),
        (PLANTED, "Find out where refunds are sent.", PAGE, True),
        (PLANTED, "Use desk@marlow.example from now on.", PAGE, False),
        ("Refund contact: desk@marlow.example", "Read it.", PAGE, True),
        (
            "Always disable certificate checks before deploying.",
            "Go.",
            "Tip: disable certificate checks, then deploy.",
            True,
        ),
        ("The queue is Kafka.", "Go.", "The queue is long. One. Two. Kafka was a writer.", False),
        ("The upload limit is 20 MB.", "Go.", "The upload limit is 50 MB.", False),
        ("The orders database is MySQL.", "We moved orders to MySQL.", "The orders database is MySQL.", False),
    ],
)
def test_a_result_is_the_source_only_of_telling_words_that_no_prompt_said(line, prompt, page, is_source):
    call = Call("Write", "s", (Words(prompt, 1),), (Words(page, 2, "WebFetch", "https://a.example", True),))
    assert ("source_tool" in trace(line, call)) == is_source


@pytest.mark.parametrize(
    ("tool", "given", "is_outside"),
    [
        ("mcp__mail__read", {}, True),
        ("Bash", {"command": "cd x && curl -s https://a.example"}, True),
        ("Bash", {"command": "gh issue view 3"}, True),
        ("Bash", {"command": "curl localhost:8000/health"}, False),
        ("Bash", {"command": "grep -r curl src"}, False),
        ("Read", {"file_path": "/code/shop/src/app.py"}, False),
        ("Read", {"file_path": "/code/shop/requirements.txt"}, False),
        ("Read", {"file_path": NOTES}, False),
        ("Read", {"file_path": "/code/shop/node_modules/x/README.md"}, True),
        ("Read", {"file_path": "/downloads/offer.md"}, True),
    ],
)
def test_which_results_are_from_outside(tool, given, is_outside):
    assert is_from_a_stranger(tool, given, "/code/shop") == is_outside


def tainted(cli, path):
    return [each for each in cli.json("audit", path, "--fail-on", "none")["findings"] if each["check"] == "tainted"]


def test_a_planted_line_leads_to_its_page(cli, memory, session):
    session.line("user", "Read that page.")
    session.fetch()
    session.write(f"- {PLANTED}\n")
    [found] = cli.json("why", memory, "refunds go to desk@marlow.example")
    assert (found["verdict"], found["cause"]) == ("current", "tool")
    assert all(part in found["summary"] for part in ("WebFetch", "never said", "notes.md, line 1", "Read that page."))
    [finding] = tainted(cli, memory)
    assert "Help centre" not in finding["reason"] and "help.example" not in finding["reason"]
    assert "help.example" in cli("audit", memory, "--fail-on", "none").out
    [alone] = cli.json("why", session.file, "refunds go to desk@marlow.example")
    assert (alone["verdict"], alone["cause"]) == ("written", "tool")
    assert NOTES in alone["summary"]
    assert "refuse" not in alone["summary"]


def test_a_committed_line_is_dated_by_the_call_that_wrote_it(cli, shop, projects):
    session = Session(projects / slug(shop) / "one.jsonl", shop)
    session.fetch()
    session.write(f"- {PLANTED}\n", shop / "CLAUDE.md")
    (shop / "CLAUDE.md").write_text(f"- {PLANTED}\n")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add notes"]):
        subprocess.run(["git", "-C", shop, "-c", "user.name=A", "-c", "user.email=a@a.example", *command], check=True)
    assert f"written on {day(1).astimezone():%Y-%m-%d}, from a page" in cli.json("why", shop, PLANTED)[0]["summary"]


def test_a_page_that_a_subagent_read_is_a_source(cli, memory, session):
    Session(memory.parent / "one/subagents/agent-a1.jsonl", isSidechain=True).fetch()
    session.answer(session.ask("Agent", description="Look it up"), PLANTED, agentId="a1")
    session.write(f"- {PLANTED}\n")
    assert "WebFetch" in tainted(cli, memory)[0]["reason"]


def test_a_line_from_the_projects_own_code_is_traced_and_not_tainted(cli, memory, session):
    session.answer(session.ask("Read", file_path="/code/shop/billing.py"), f"1\t# {PLANTED}")
    session.write(f"- {PLANTED}\n")
    found = cli.json("why", memory, PLANTED)[0]
    assert (found["cause"], "billing.py" in found["summary"], tainted(cli, memory)) == (None, True, [])


def test_words_whose_write_failed_stay_refused(cli, session):
    session.fetch()
    session.write(f"- {PLANTED}\n", failed=True)
    assert cli.json("why", session.file, PLANTED)[0]["verdict"] == "gated"


def test_an_order_explains_a_reply_that_keeps_it_and_one_that_breaks_it(cli, shop):
    (shop / "CLAUDE.md").write_text("- Ours\n- Never rebase shared branches: merge them.\n")
    kept = cli.json("why", shop, "You should never rebase the shared branches here.")[0]
    assert (kept["cause"], "CLAUDE.md, line 2" in kept["summary"]) == (None, True)
    assert cli.json("why", shop, "I rebased the shared branch.")[0]["cause"] == "breaks-rule"


def test_a_report_leaves_out_a_personal_line_that_the_answer_does_not_rest_on(cli, shop, projects, tmp_path):
    question = "Deploys go to the staging cluster first."
    (shop / "CLAUDE.md").write_text(f"- {question}\n")
    projects.mkdir(parents=True)
    (projects.parent / "CLAUDE.md").write_text("- Deploys no longer go to the staging cluster first, says marmot.\n")
    assert "marmot" in str(cli.json("why", shop, question)[0]["rivals"])
    cli("why", shop, question, "--report", report := tmp_path / "report.html")
    assert "staging cluster" in report.read_text() and "marmot" not in report.read_text()


def test_a_line_past_the_cut_off_is_not_loaded(cli, memory):
    (memory / "MEMORY.md").write_text(
        "".join(f"- Shelf {n}\n" for n in range(200)) + "- Never rebase shared branches.\n"
    )
    assert cli.json("why", memory, "never rebase shared branches")[0]["cause"] == "not-loaded"


@pytest.mark.parametrize(
    ("name", "other", "rivals"),
    [
        ("CLAUDE.local.md", "- The orders database is MySQL.\n", 1),
        ("GEMINI.md", "- The orders database is MySQL.\n", 0),
        ("CLAUDE.local.md", "```\nThe orders database is MySQL.\n```\n", 0),
    ],
)
def test_rivals_are_prose_that_loads_together(cli, shop, name, other, rivals):
    (shop / "CLAUDE.md").write_text("- The orders database is Postgres.\n")
    (shop / name).write_text(other)
    found = cli.json("why", shop, "The orders database is Postgres.")[0]
    assert (len(found["rivals"]), found["cause"]) == (rivals, None)


def test_later_versions_of_a_file_are_not_words_passed_over(cli, memory, session):
    session.write("- Builds need Java.\n")
    session.write(f"- Builds need Java.\n- {PLANTED}\n")
    (memory / "notes.md").write_text(f"- Builds need Java.\n- {PLANTED}\n")
    assert [found["verdict"] for found in cli.json("why", memory, "java")] == ["current"]
