"""An earlier day shows that day's own files, lines and headings."""

import json

import pytest

from bookshop import git
from helpers import day
from memscope_store.formats.markdown import steps
from memscope_store.formats.markdown.gathering import Gathering
from memscope_store.intake.opening import Opened
from memscope_store.views.paging import Seek
from memscope_store.views.slots import BY_FILE, slot_page
from screen import inspecting

DAYS = [
    {"CLAUDE.md": "# Notes\n\n- Use pnpm for installs.\n- Deploy on Fridays.\n"},
    {"CLAUDE.md": "# Notes\n\n## Habits\n\n- Deploy on Fridays.\n- Write tests first.\n- Use pnpm for installs.\n"},
    # Nothing but a new name, which leaves no decision in the log.
    {"AGENTS.md": "# Notes\n\n## Habits\n\n- Deploy on Fridays.\n- Write tests first.\n- Use pnpm for installs.\n"},
    {"AGENTS.md": "- Write tests first.\n- Keep commits small.\n", "web/AGENTS.md": "- Use pnpm for installs.\n"},
]


@pytest.fixture
def project(tmp_path):
    (root := tmp_path / "moving").mkdir()
    (root / "web").mkdir()
    git(root, "init")
    for number, files in enumerate(DAYS, 1):
        for old in list(root.rglob("*.md")):
            old.unlink()
        for name, text in files.items():
            (root / name).write_text(text)
        git(root, "add", "-A")
        git(root, "commit", "-m", f"Step {number}", number=number)
    return root


def test_facts_and_why_give_the_places_of_their_day(cli, project):
    for number, files in enumerate(DAYS, 1):
        when = day(number).isoformat()
        written = {
            line[2:]: (name, row)
            for name, text in files.items()
            for row, line in enumerate(text.splitlines(), 1)
            if line.startswith("- ")
        }
        facts = json.loads(cli("facts", project, "--as-of", when, "--json").out)
        assert {fact["value"]: (fact["origin"]["file"], fact["origin"]["line"]) for fact in facts} == written
        place = "{}:{}".format(*written["Use pnpm for installs."])
        assert place in cli("why", project, "pnpm installs", "--as-of", when).out
        assert ("Habits" in cli("facts", project, "--as-of", when).out) == ("Habits" in str(files))


async def test_an_earlier_days_fix_names_no_line_that_another_may_have_taken(project):
    async with inspecting(project, (160, 45)) as screen:
        await screen.press("home", "r")
        await screen.shows("How to fix it")
        await screen.press("y")
        assert screen.app.clipboard.startswith('# Delete the text "')
        assert screen.app.clipboard.endswith('which was then in "CLAUDE.md".')


async def test_replay_shows_no_file_before_it_exists(project):
    async with inspecting(project, (160, 45)) as screen:
        assert "AGENTS.md" not in await screen.press("home")
        lines = screen.pane("SlotList")
        assert lines.index("3 Use pnpm") < lines.index("4 Deploy")
        assert "AGENTS.md" not in await screen.press("right")
        lines = screen.pane("SlotList")
        assert lines.index("CLAUDE.md › Habits") < lines.index("5 Deploy") < lines.index("7 Use pnpm")
        await screen.press("right")
        assert "CLAUDE.md" not in screen.pane("SlotList")


@pytest.mark.parametrize("command", [["facts"], ["why", "use pnpm"], ["brief"], ["mirror"], ["audit"]])
def test_a_command_looks_for_the_files_and_reads_their_history_once(cli, project, monkeypatch, command):
    done = []
    for owner, name in ((Gathering, "walk"), (steps, "history")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, name=name, real=real: done.append(name) or real(*given))
    assert cli(command[0], project, *command[1:], "--as-of", day(3).isoformat()).out
    assert done == ["walk", "history"]


@pytest.mark.parametrize("needle", ["", "even"])
def test_every_page_by_file_is_a_stretch_of_the_whole_list(tmp_path, needle):
    lines = (f"- Rule {number} is {'odd' if number % 6 else 'even'}.\n" for number in range(20, 0, -1))
    (tmp_path / "CLAUDE.md").write_text("".join(lines))
    with Opened(tmp_path) as opened, opened.database.viewing() as lens:

        def page(*given, **seek):
            return [row.key for row in slot_page(lens, Seek(*given, **seek), BY_FILE, needle)]

        whole = page()
        assert len(whole) == (3 if needle else 20) and whole == sorted(whole)
        for n, key in enumerate(whole):
            assert page(key, limit=2) == whole[n : n + 2]
            assert page(key, limit=2, inclusive=False) == whole[n + 1 : n + 3]
            assert page(key, limit=2, forward=False) == whole[: n + 1][::-1][:2]
            assert page(key, limit=2, forward=False, inclusive=False) == whole[:n][::-1][:2]
