"""From a wrong reply to its cause, its fix, a report and a check."""

import shlex

import pytest
from textual import events

from helpers import tell, values
from links import note
from outside import mem0_history, mem0_row
from rotbench.outside_stores import write_qdrant
from screen import inspecting

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["80x24", "160x45"])
OLD, NEW = "Heron uses Postgres as its database", "Heron uses MySQL as its database"
# A terminal sends a pasted line break as a carriage return.
REPLY = "Happy to help!\r\rSince Heron still uses Postgres, run pg_dump first.\rYou are allergic to peanuts."


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    added = [("id-old", 1, OLD), ("id-nuts", 2, "Is allergic to peanuts"), ("id-new", 9, NEW), ("id-figs", 20, "Figs")]
    rows = [mem0_row(memory, "ADD", number, text) for memory, number, text in added]
    return mem0_history(tmp_path / "history.db", *rows)


async def paste(screen, text):
    screen.app.post_message(events.Paste(text))
    return await screen.press()


async def ask(screen, reply):
    await screen.press("a")
    await paste(screen, reply)
    await screen.press("enter")
    await screen.shows("s report")
    return await screen.press()


async def save(screen, key, name=""):
    await screen.press(key)
    await screen.shows("esc to close")
    await screen.press(*name, "enter")


@SIZES
async def test_from_a_pasted_reply_to_a_check_that_holds_once_fixed(history, cli, size):
    before = history.read_bytes()
    async with inspecting(history, size) as screen:
        assert screen.pane("KeyHints").split()[:3] == ["a", "ask", "why"]
        await screen.press("a")
        assert "enter ask why" in await paste(screen, REPLY)
        assert screen.app.screen.query_one("ReplyBox").text == REPLY.replace("\r", "\n")
        await screen.press("enter")
        await screen.shows("y copy fix")
        await screen.settle()
        card = screen.pane("LeadsPane") + screen.pane("#history")
        assert all(part in card for part in ("Postgres", "MySQL", "2026-01-01", "2026-01-09", "id-old"))

        await screen.press("enter")
        await screen.shows("esc back to the answer")
        await screen.settle()
        assert "2026-01-09" in screen.pane("StatusBar")
        assert all(part in screen.pane("WhyPane") for part in (OLD, NEW, "id-old"))
        await screen.press("escape")
        await screen.shows("y copy fix")
        assert "as of 2026-01-20" in await screen.press("y")
        assert 'delete("id-old")' in screen.app.clipboard

        await save(screen, "s", "why.md")
        await screen.shows("The report is in")
        assert all(part in history.with_name("why.md").read_text() for part in (OLD, NEW, "id-old"))
        await save(screen, "c")
        await screen.shows("Run it with")
        said = screen.app.screen.query_one("#outcome").content.plain
    assert history.read_bytes() == before
    program, *command = shlex.split(said.splitlines()[-1])
    assert (program, command[0]) == ("memscope", "check")
    cli(*command, status=1)
    mem0_history(history, mem0_row("id-old", "DELETE", 21, old=OLD))
    cli(*command, status=0)


async def test_the_check_command_names_the_vectors_that_are_open(history):
    vectors = write_qdrant(history.with_name("elsewhere"), {"id-old": {}, "id-nuts": {}, "id-new": {}, "id-figs": {}})
    async with inspecting(history, vectors=vectors) as screen:
        await ask(screen, REPLY)
        await save(screen, "c")
        await screen.shows("Run it with")
        said = screen.app.screen.query_one("#outcome").content.plain
    assert shlex.split(said.splitlines()[-1])[-2:] == ["--vectors", str(vectors)]


async def test_another_statement_can_be_chosen_and_is_remembered(history):
    async with inspecting(history) as screen:
        await ask(screen, REPLY)
        assert "▸2" not in screen.pane("LeadsPane")
        await screen.press("j")
        assert "▸2 Is allergic to peanuts" in screen.pane("LeadsPane") and "01-02" in screen.pane("#history")
        await screen.press("escape", "a")
        await screen.shows("2 of ")
        await screen.settle()
        assert "▸2 Is allergic to peanuts" in screen.pane("LeadsPane") and "01-02" in screen.pane("#history")
        await screen.press("a")
        await paste(screen, "Zebras enjoy the accordion.")
        await screen.press("enter")
        assert "peanuts" not in await screen.shows("No match was found")
        assert "No match was found" in await screen.press("enter", "y", "s", "c", "r")


async def test_a_remembered_answer_shows_nothing_from_after_the_cursor(history):
    async with inspecting(history) as screen:
        assert "MySQL" in await ask(screen, "Heron uses Postgres")
        await screen.press("escape", "home", "a")
        await screen.shows("s report")
        text = await screen.press()
        assert OLD in text
        assert "as of 2026-01-01" in text
        assert "MySQL" not in text


async def test_a_fix_made_meanwhile_is_announced_and_moves_nothing(history):
    async with inspecting(history) as screen:
        await ask(screen, "Heron uses Postgres")
        mem0_history(history, mem0_row("id-old", "DELETE", 21, old=OLD))
        assert "y copy fix" in await screen.shows("The memory has changed")
        await screen.press("a", "enter")
        assert "y copy fix" not in await screen.shows("s report")


async def test_a_report_replaces_a_file_only_when_told_to_and_a_bad_name_is_explained(history):
    (report := history.with_name("incident.html")).write_text("mine")
    async with inspecting(history) as screen:
        await ask(screen, REPLY)
        for key, kept in (("escape", True), ("y", False)):
            await save(screen, "s")
            await screen.shows("already exists")
            await screen.press(key)
            await screen.shows("s report" if kept else "The report is in")
            assert (report.read_text() == "mine") == kept
        for name, told in (("history.db", "must end in .md or .html"), ("no/such.md", "no/such.md")):
            await save(screen, "s", name)
            assert "Nothing was written" in await screen.shows(told)


async def test_r_shows_an_outside_facts_origin_and_fix_and_y_copies_it(history):
    async with inspecting(history, (80, 24)) as screen:
        await screen.press("/", *"peanuts", "enter")
        assert "id-nuts" in screen.pane("WhyPane")
        await screen.press("r")
        assert 'delete("id-nuts")' in await screen.shows("How to fix it")
        await screen.press("y")
        assert 'delete("id-nuts")' in screen.app.clipboard


@pytest.mark.parametrize("keys", [["y"], ["r", "y"]], ids=["list", "dialog"])
async def test_a_findings_fix_is_shown_and_copied(tmp_path, keys):
    rows = mem0_row("id-old", "ADD", 1, "Lives in Leeds"), mem0_row("id-new", "ADD", 2, "Lives in York")
    history = mem0_history(tmp_path / "history.db", *rows)
    async with inspecting(history, (80, 24)) as screen:
        await screen.press("4")
        await screen.shows('delete("id-old")')
        for key in keys:
            await screen.press(key)
            await screen.shows("How to fix it" if key == "r" else "Copied")
        assert 'delete("id-old")' in screen.app.clipboard


async def test_on_a_native_store_the_answer_leads_to_the_repair_of_that_fact(store, path):
    tell(store, 1, "cache", "Wren")
    tell(store, 1, "database", "Postgres")
    old = next(fact for fact in store.facts() if fact.value == "Postgres")
    note(path, 9, "MySQL went live last night.", doubts=old)
    tell(store, 20, "region", "Sable")
    async with inspecting(path) as screen:
        assert "MySQL went live" in await ask(screen, "Your database is Postgres.")
        await screen.press("enter")
        await screen.shows("Timeline: database")
        assert "2026-01-09" in screen.pane("StatusBar")
        assert all(part in screen.pane("WhyPane") for part in ("The database is Postgres", "MySQL went live"))
        await screen.press("a")
        assert "as of 2026-01-20" in await screen.shows("r repair  a ask anew")
        await screen.press("r")
        await screen.shows("Accept: Postgres is outdated")
        await screen.press("enter")
        await screen.shows("y do it")
        await screen.press("y")
        await screen.shows("The repair is in the log")
    assert "Postgres" not in values(store.facts())


async def test_markup_and_escapes_stay_text(tmp_path):
    hostile = "Uses [/x] [bold]Postgres[/bold] :smile: \x1b]0;title\x07 \u202e"
    file = mem0_history(tmp_path / "history.db", mem0_row("[/id]\x1b[2J", "ADD", 1, hostile))
    async with inspecting(file, (160, 45)) as screen:
        seen = [await paste(screen, hostile)]
        await screen.press("enter")
        await screen.shows("s report")
        seen.append(await screen.press())
        await screen.press("r")
        seen.append(await screen.shows("How to fix it"))
        await screen.press("escape", "enter")
        seen.append(await screen.shows("[/id]␛[2J"))
    for text in seen:
        assert "[/x] [bold]Postgres[/bold] :smile: ␛]0;title␇" in text
        assert not {"\x1b", "\x07", "\u202e"} & set(text)


async def test_the_palette_offers_asking_first(history):
    async with inspecting(history) as screen:
        await screen.press("colon")
        text = await screen.shows("Back a day")
        assert text.index("Ask why") < text.index("Back a day")
        assert screen.app.screen.query_one("CommandList").get_option_at_index(0).hit.text.startswith("Ask why")


async def test_enter_waits_for_the_letters_typed_before_it(history):
    async with inspecting(history, (100, 30)) as screen:
        await screen.press("a")
        for letter in "you are still on Postgres":
            screen.app.post_message(events.Key("space" if letter == " " else letter, letter))
        screen.app.post_message(events.Key("enter", "\r"))
        await screen.shows("s report")
        assert "Outdated  “you are still on Postgres”" in await screen.press()


async def test_keys_sent_in_one_instant_arrive_in_order(history):
    async with inspecting(history) as screen:
        for key in ["left", "a", *"quay1s"]:
            screen.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await screen.press()
        assert screen.app.focused.text == "quay1s"
        assert f"as of {screen.app.main.cursor.day}" in screen.text and screen.app.main.cursor.as_of
