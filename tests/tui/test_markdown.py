"""Markdown memory on the screen and in the plain commands."""

import pytest

from bookshop import bookshop, git
from memscope.render.palette import TERMINAL
from memscope.render.word_diff import word_diff
from memscope.tui.screens.fix import FixDialog
from screen import inspecting

SIZES = [(80, 24), (160, 45)]


@pytest.fixture
def project(tmp_path):
    return bookshop(tmp_path / "bookshop")


def selected(pane):
    return next(line for line in pane.splitlines() if "▸" in line)


@pytest.mark.parametrize(
    ("was", "now", "shown"),
    [
        ("We deploy on Heroku.", "We deploy on Fly.io.", "We deploy on [-Heroku-]{+Fly.io+}."),
        ("Run `make test`.", "Run `make lint` and `make test`.", "Run {+`make lint` and +}`make test`."),
        ("Never push to main", "push to main", "[-Never -]push to main"),
        ("Use a tab", "Prefer a space", "[-Use a tab-]{+Prefer a space+}"),
        ("Be \x1b[2J brief", "Be brief", "Be [-␛[2J -]brief"),
    ],
)
def test_a_word_diff_reads_without_colour(was, now, shown):
    assert word_diff(was, now, TERMINAL).plain == shown


def test_unchanged_words_give_way_to_the_change():
    start = "Some words that stay as they are. " * 9
    shown = word_diff(f"{start}Use npm. {start}", f"{start}Use pnpm. {start}", TERMINAL, 60).plain
    assert "[-npm-]{+pnpm+}" in shown
    assert len(shown) <= 60


async def test_lines_stand_in_file_order_under_their_headings(project):
    async with inspecting(project, (160, 45)) as screen:
        lines = screen.pane("SlotList")
        order = "CLAUDE.md › Stack", "6 We deploy", "› Working here", "web/CLAUDE.md", "Removed from", "Seed a local"
        assert sorted(order, key=lines.index) == list(order)
        assert "stale" not in screen.text
        await screen.pilot.click("SlotList", offset=(20, 6))
        await screen.settle()
        assert "11 Run `make lint`" in selected(screen.pane("SlotList"))
        await screen.press("o")
        assert "CLAUDE.md:6 We deploy" in screen.pane("SlotList")


async def test_headings_never_push_the_selection_out_of_a_small_pane(project):
    async with inspecting(project, (80, 24)) as screen:
        seen = []
        for key in "j" * 9 + "k" * 9:
            seen.append(selected(screen.pane("SlotList")))
            await screen.press(key)
        assert len(set(seen)) == 10
        assert seen[1:9] == seen[:9:-1]


@pytest.mark.parametrize("size", SIZES)
async def test_an_edit_is_a_word_diff_with_its_commit(project, size):
    async with inspecting(project, size) as screen:
        assert "What changed in your agent's instructions" in screen.pane("MirrorList")
        assert "[-Postgres-]{+MySQL+}" in screen.pane("MirrorList")
        assert ("Ana: Move orders to MySQL" in screen.pane("MirrorList")) == (size == SIZES[1])
        await screen.press("j")
        why = screen.pane("WhyPane")
        for words in ("[-Heroku-]{+Fly.io+}", "Ben edited", "“Move to", "✓ hash · last seen at CLAUDE.md:6"):
            assert words in why
        assert [screen.pane("Timeline").count(word) for word in ("added", "edited")] == [1, 1]
        assert "unknown" not in screen.text + await screen.press("enter")


async def test_replay_reaches_each_change_and_compares_two_days(project):
    async with inspecting(project, (160, 45)) as screen:
        assert "Fly.io" not in await screen.press("home")
        await screen.press("e")
        await screen.shows("Ben edited")
        assert "We deploy on Fly.io" in selected(screen.pane("SlotList"))
        await screen.press("m", "end")
        await screen.shows("1 added, 2 edited, 1 removed")
        assert "Ben: Drop the seed script " in screen.pane("MirrorList")


async def test_the_log_has_one_row_for_an_edit_however_it_is_paged(project):
    async with inspecting(project, (80, 24)) as screen:
        await screen.press("2")
        seen = []
        for _ in range(14):
            seen.append(selected(screen.pane("LogList")))
            await screen.press("k")
        assert len(set(seen)) == 14
        assert sum("edited" in row for row in seen) == 3
        assert "Postgres" in seen[-1]


async def test_an_edited_line_is_fixed_where_it_now_stands(project):
    async with inspecting(project) as screen:
        await screen.press("r")
        await screen.shows("How to fix it")
        assert "MySQL" in screen.pane("Dialog")
        assert "retired" not in screen.pane("Dialog")


async def test_what_makes_no_sense_here_says_so(project):
    async with inspecting(project) as screen:
        assert "reads its Markdown files itself" in await screen.press("3")
        assert "only counts" in await screen.press("5")
        await screen.press("w")
        await screen.shows("What-if tries other rules")


async def test_a_patch_is_shown_to_its_end_and_copied_exactly(project):
    lines = [f"+{n}\t[bold]{'word ' * 30}end{n}  \n" for n in range(20)]
    patch = "diff --git a/NEW.md b/NEW.md\nnew file mode 100644\n--- /dev/null\n+++ b/NEW.md\n@@ -0,0 +1,20 @@\n"
    async with inspecting(project, (80, 24)) as screen:
        await screen.app.push_screen(FixDialog(patch + "".join(lines), []))
        assert "+0⇥[bold]word" in await screen.shows("end0")
        await screen.press("end")
        await screen.shows("end19")
        await screen.press("y")
        git(project, "apply", stdin=screen.app.clipboard.encode())
    assert (project / "NEW.md").read_text() == "".join(line[1:] for line in lines)


def test_the_plain_commands_print_lines_and_edits(cli, project):
    assert "CLAUDE.md › Stack\n    5  The orders database is MySQL" in cli("facts", project).out
    log = cli("log", project).out
    assert "Ben: Move to Fly.io\n  ~ edited   We deploy on [-Heroku-]{+Fly.io+}.  CLAUDE.md:6\n\n" in log
    mirror = cli("mirror", project).out
    assert "Cai: Note the freeze\n  + added    Nothing ships" in mirror
    assert "Fly.io" not in mirror


async def test_an_empty_file_that_is_filled_shows_as_markdown(tmp_path):
    (file := tmp_path / "CLAUDE.md").touch()
    async with inspecting(file) as screen:
        file.write_text("- Use pnpm.\n")
        await screen.shows("Use pnpm.")
        assert "reads its Markdown files itself" in await screen.press("3")
