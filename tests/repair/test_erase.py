import sqlite3
from contextlib import closing

import pytest

from helpers import day, on_disk, sql, tell, turn, values
from memscope_store.log import connection
from outside import engram, engram_row, entity, langgraph_put, lines


@pytest.fixture
def erase(cli, path):
    def run(*args):
        result = cli("forget", path, *args, "--erase", "--yes", "--at", day(30).isoformat())
        assert cli.json("verify", path) == {"ok": True, "problems": []}
        assert cli.json("whatif", path) == []
        return result.err

    return run


def test_every_trace_of_a_captured_fact_goes_while_the_store_is_open(store, path, erase):
    say = lambda number, text, **more: store.observe(text, at=day(number), session=str(number), **more)  # noqa: E731
    say(1, "My clinic is Harrowgate. My team is Finch.")
    told = store.brief(as_of=day(2))
    say(3, f"{told.text} Is HARROWGATE open today?")
    say(4, "Search results: harrowgate opening hours", role="tool")
    store.recall("where is Harrowgate", as_of=day(5))
    say(6, "My clinic is Dunmorrow now.")
    store.brief(as_of=day(7))
    warning = erase("--slot", "clinic")
    assert "cannot be undone" in warning
    assert "exact guess" in warning
    assert not any(on_disk(path.parent, part) for part in ("arrowg", "unmorro"))
    (team,) = store.facts()
    assert (team.value, team.receipt.quote.rstrip(".")) == ("Finch", "My team is Finch")
    assert values(store.recall("team", record=False)) == ["Finch"]
    assert say(1, "My clinic is Harrowgate. My team is Finch.") == []
    assert "erased" not in store.brief(as_of=day(31)).text
    assert values(say(32, "My clinic is Eastfold.")) == ["Eastfold"]


def test_a_fact_whose_quote_is_the_whole_turn_keeps_a_valid_receipt(cli, path, erase):
    claims = [{"slot": "clinic", "value": "Härrowgate"}, {"slot": "team", "value": "Finch"}]
    cli.ingest(path, {"text": "Härrowgate is my clinic, Finch my team.", "at": "2026-01-01", "claims": claims})
    erase("--slot", "clinic")
    ((receipt,),) = [[fact["receipt"]] for fact in cli.json("facts", path)]
    body = cli("source", path, receipt["source"]).raw
    assert (
        body[receipt["start"] : receipt["end"]].decode()
        == receipt["quote"]
        == "*********** is my clinic, Finch my team."
    )


def test_a_sentence_that_names_its_own_slot_is_erased_with_the_name(store, path, erase):
    store.observe("Meine Therapeutin heißt Quendolin und wohnt nebenan.", at=day(1))
    erase("--slot", store.facts()[0].slot)
    assert not on_disk(path.parent, "quendol")


def test_a_short_value_is_not_masked_where_it_occurs_by_chance(store, cli, path, erase):
    tell(store, 1, "deadline", "May")
    store.observe("May I ask something?", at=day(2))
    store.brief(as_of=day(3))
    erase("--slot", "deadline")
    assert cli("source", path, 2).out == "May I ask something?"
    assert not on_disk(path.parent, "deadline")


def test_other_slots_and_scopes_keep_their_own_words_and_the_user_is_told(store, erase):
    tell(store, 1, "clinic", "Harrowgate")
    tell(store, 2, "home town", "Harrowgate")
    tell(store, 2, "clinic", "Harrowgate", scope="other")
    assert "keep them: home town" in erase("--slot", "clinic", "--scope", "default")
    assert [fact.receipt.quote for fact in store.facts()] == [
        "The home town is Harrowgate.",
        "The clinic is Harrowgate.",
    ]


def test_one_value_can_be_erased_from_a_slots_history(store, path, erase):
    tell(store, 1, "clinic", "Harrowgate")
    tell(store, 2, "clinic", "Dunmorrow")
    erase("--slot", "clinic", "--value", "Harrowgate")
    assert [(fact.slot, fact.value) for fact in store.facts()] == [("clinic", "Dunmorrow")]
    assert not on_disk(path.parent, "arrowg")


def test_an_erased_session_gives_back_what_it_displaced(store, path, erase):
    tell(store, 1, "region", "Norvik")
    tell(store, 2, "region", "Vexmor", session="bad")
    tell(store, 2, "editor", "Helix", session="bad")
    store.observe("ha ha, Zorblatt", at=day(2), session="bad")
    tell(store, 3, "editor", "Helix")
    erase("--session", "bad")
    assert values(store.facts()) == ["Helix", "Norvik"]
    assert not any(on_disk(path.parent, part) for part in ("vexmo", "zorbl"))


def test_readings_and_vectors_are_erased(store, path, erase):
    for minute, value in enumerate([81.625, 81.375, 99.875, 81.125]):
        tell(store, 1, "weight", value, minutes=minute, role="sensor", kind="reading")
    tell(store, 1, "weight", "worries", kind="topic", vector=[0.28, 0.96])
    store.brief(as_of=day(2))
    erase("--slot", "weight")
    assert store.facts() == []
    assert not any(on_disk(path.parent, part) for part in ("81.", "99.875", "0.96", "worries"))


def test_an_edit_to_a_tombstone_is_still_caught(store, cli, path, erase):
    tell(store, 1, "clinic", "Harrowgate")
    erase("--slot", "clinic")
    sql(path, "UPDATE observations SET value = 'Planted'")
    assert cli.json("verify", path, status=1)["problems"] == ["observation 1 was edited"]


def test_an_erase_that_a_reader_holds_up_says_so_and_finishes_when_run_again(cli, path, monkeypatch):
    cli.ingest(path, turn(1, "clinic", "Harrowgate"))
    monkeypatch.setattr(connection, "LOCK_WAIT_SECONDS", 0.1)
    command = "forget", path, "--slot", "clinic", "--erase", "--yes"
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sources").fetchall()
        assert "Run the same command again" in cli(*command, status=2).err
        reader.execute("COMMIT")
        assert "now complete" in cli(*command).err
    assert not on_disk(path.parent, "arrowg")
    assert "there is no slot" in cli(*command, status=2).err


@pytest.mark.parametrize(
    "write",
    [
        lambda file: langgraph_put(file, "ana", "clinic", {"text": "Goes to Harrowgate"}, 1),
        lambda file: lines(file, entity("clinic", "Goes to Harrowgate")),
        lambda file: engram(file, engram_row(1, "clinic", "Goes to Harrowgate", 1)),
    ],
    ids=["langgraph", "mcp", "engram"],
)
def test_another_programs_file_does_not_bring_it_back(cli, path, write):
    write(theirs := path.with_name("theirs"))
    cli("ingest", path, theirs)
    cli("forget", path, "--slot", "clinic", "--erase", "--yes")
    cli("ingest", path, theirs)
    assert cli.json("facts", path) == []
    theirs.unlink()
    assert not on_disk(path.parent, "Harrowgate")
