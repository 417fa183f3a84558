"""Markdown memory on the screen and in the plain commands."""

import re

import pytest
from rich.console import Console
from rich.style import Style
from rich.text import Text

from bookshop import bookshop, git
from memscope.render import explanations
from memscope.render.inline import Styled
from memscope.render.palette import DARK, TERMINAL
from memscope.render.word_diff import word_diff
from memscope.tui.screens.fix import FixDialog
from memscope_store.formats.markdown import past
from memscope_store.formats.markdown.steps import logs_of
from memscope_store.views.audit.report import Finding, Report
from memscope_store.views.why import why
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


def styled(text):
    return [(text.plain[span.start : span.end], span.style) for span in text.spans if span.style]


@pytest.mark.parametrize(
    ("was", "now", "gone", "come"),
    [
        ("Run `npm test` **now**", "Run `pnpm test` **now**", "npm test", "pnpm test"),
        ("See [the guide](a.md)", "See [the guide](b.md)", "a.md", "b.md"),
        ("Run make twice", "Run `make` twice", "make", "`make`"),
    ],
)
def test_in_colour_a_diff_needs_no_brackets_and_hides_no_change(was, now, gone, come):
    shown = word_diff(was, now, DARK)
    assert {(gone, DARK.removed), (come, DARK.added)} <= set(styled(shown))
    assert "[-" not in shown.plain


def test_bold_code_and_links_are_rendered():
    line = "**Never run `rm *`** but read [the guide](docs/a.md)."
    shown = Styled(line, DARK).text()
    assert shown.plain == "Never run rm * but read the guide (docs/a.md)."
    assert {("rm *", DARK.code), ("the guide", "underline")} <= set(styled(shown))
    assert "".join(words for words, style in styled(shown) if style == "bold") == "Never run rm *"
    assert Styled(line, DARK, targets=False).text().plain == "Never run rm * but read the guide."
    assert Styled("**src/api/** and **.env**", DARK).text().plain == "src/api/ and .env"
    assert Styled(line, TERMINAL).text().plain == Styled(line, DARK, is_code=True).text().plain == line


@pytest.mark.parametrize(
    "line",
    [
        "Lint *.py and *.ts",
        "src/**/*.ts, lib/**",
        "__init__.py",
        "2*3*4",
        "rows[0](x)",
        "[red]x[/red] :smile:",
        "a ` b",
        "",
    ],
)
def test_what_only_looks_like_markup_stays(line):
    assert Styled(line, DARK).text().plain == line


async def test_without_colour_the_screen_keeps_the_marks(project, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with inspecting(project, (160, 45)) as screen:
        assert "[-Postgres-]{+MySQL+}" in screen.pane("MirrorList")
        assert "Run `make lint`" in screen.pane("SlotList")


async def test_a_lead_is_rendered_with_its_matching_words_marked(project):
    async with inspecting(project) as screen:
        answers = await screen.app.main.loader.ask(screen.app.main.cursor, lambda lens: why(lens, "make lint"))
    shown = Console(width=200).render(explanations.lead(answers[0], DARK, Text("1")))
    marked = {each.text: each.style for each in shown}
    assert "`" not in "".join(marked)
    assert marked["lint"].bgcolor == Style.parse(DARK.span).bgcolor


def commit(project, number, files):
    for name, text in files.items():
        (project / name).unlink() if text is None else (project / name).write_text(text)
    git(project, "add", "-A")
    git(project, "commit", "-m", "Change things", number=number)


async def test_the_mirror_counts_every_change(project):
    commit(project, 90, {"AGENTS.md": "".join(f"- Rule number {n} holds.\n" for n in range(203))})
    async with inspecting(project, (80, 24)) as screen:
        assert " 203 added " in screen.pane("MirrorList")


async def test_play_skips_days_without_a_change(project):
    async with inspecting(project) as screen:
        main, seen = screen.app.main, []
        await screen.press("home")
        main.cursor_moved = lambda: seen.append((main.cursor.day - main.cursor.first_day).days + 1)
        main.action_speed(4)
        await screen.press("space")
        await screen.shows("● live")
        assert seen == [9, 38, 40, 41, 43]


async def test_a_narrow_screen_has_a_timeline_only_for_a_line_that_changed(project):
    async with inspecting(project, (80, 24)) as screen:
        assert "Timeline" in screen.text
        assert "Timeline" not in await screen.press("j", "j")
        assert "Prices are whole cents. Never use a float for money." in selected(screen.pane("SlotList"))


@pytest.fixture
def rotten(project):
    commit(project, 50, {"deploy.sh": "true", "AGENTS.md": "- Ship with `./deploy.sh`.\n"})
    commit(project, 52, {"deploy.sh": None})
    commit(project, 55, {"web/AGENTS.md": "- Keep every page small.\n"})
    return project


async def test_a_line_is_marked_from_the_day_that_it_went_wrong(rotten):
    async with inspecting(rotten, (160, 45)) as screen:
        await screen.shows("✗ dead ref")
        assert "Wrong since 2026-02-21: it names" in await screen.press("g")
        assert "✗ dead ref" in await screen.press("left", "left", "left")
        assert "✗" not in await screen.press("left")
        assert "Ship with" in screen.pane("SlotList")
        await screen.press("right", "4")
        assert "found nothing" not in await screen.shows("Only some checks can run on an earlier day")


async def test_the_rot_tab_has_each_days_size_churn_and_findings(rotten):
    async with inspecting(rotten, (80, 24)) as screen:
        await screen.press("5")
        assert "16 changes on 8 days" in await screen.shows("1 open finding")
        today = int(re.search(r"About (\d+) tokens", screen.text)[1])
        await screen.press("left", "left", "left")
        await screen.shows("At least 1 open finding")
        await screen.press("left")
        await screen.shows("No finding is known")
        assert "9 changes on 1 day" in await screen.press("home")
        assert 0 < int(re.search(r"About (\d+) tokens", screen.text)[1]) != today


async def test_the_rot_tab_does_not_read_the_history_again_for_each_day(rotten, monkeypatch):
    read = []
    monkeypatch.setattr(past, "logs_of", lambda project: read.append(project) or logs_of(project))
    async with inspecting(rotten, (80, 24)) as screen:
        await screen.press("5")
        await screen.shows("past days omit")
        await screen.press("home")
        await screen.shows("No finding is known")
    assert len(read) <= 1


async def test_the_audit_tab_does_not_deny_what_its_title_counts(project, monkeypatch):
    report = Report((Finding("possible-conflict", "bookshop", "They may clash.", ()),), ())
    monkeypatch.setattr("memscope.tui.tabs.audit._whole_audit", lambda *_: report)
    async with inspecting(project) as screen:
        await screen.press("4")
        assert "found nothing" not in await screen.shows("No finding is sure. To see the 1 possible conflict")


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
        assert "11 Run make lint" in selected(screen.pane("SlotList"))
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
        assert "is Postgres MySQL." in screen.pane("MirrorList")
        assert ("Ana: Move orders to MySQL" in screen.pane("MirrorList")) == (size == SIZES[1])
        await screen.press("j")
        why = screen.pane("WhyPane")
        for words in ("on Heroku Fly.io.", "Ben edited", "Fly.io”", "✓ hash", "CLAUDE.md:6"):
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
        assert "What it is given" in await screen.press("3")


@pytest.mark.parametrize("size", SIZES)
async def test_the_brief_tab_shows_what_an_agent_is_given_on_a_path(tmp_path, size):
    (tmp_path / "web").mkdir()
    for name, text in {"CLAUDE.md": "Use tabs.", "web/CLAUDE.md": "Use teal.", "AGENTS.md": "Use ruff."}.items():
        (tmp_path / name).write_text(f"- {text}\n")
    async with inspecting(tmp_path, size) as screen:
        shown = await screen.press("3")
        assert "Claude Code" in shown and "Use tabs." in shown and "Use teal." not in shown
        await screen.press("p")
        await screen.shows("The agent works on")
        await screen.press("down", "enter")
        await screen.shows("Use teal.")
        await screen.press("A")
        await screen.shows("Codex (in use)")
        await screen.press("down", "enter")
        await screen.shows("Use ruff.")
