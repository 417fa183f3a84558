"""Another program's file is read into a draft, which must answer as a whole store would."""

import sqlite3
from pathlib import Path

import pytest

from memscope_store import verifying
from memscope_store.base import times
from memscope_store.base.errors import MemscopeError
from memscope_store.intake.opening import Opened
from memscope_store.log.word_index import index_waiting_words
from memscope_store.views.overview import tip
from memscope_store.views.why import why
from outside import mem0_history, mem0_row
from rotbench.outside_stores import build_mem0

INPUTS = Path(__file__).parents[2] / "fixtures" / "inputs"
SEALS = {"salt", "digest", "chain"}
TABLES = ("scopes", "sources", "observations", "events", "slots", "versions", "uses")


def everything(opened):
    with opened.database.connected() as connection:
        index_waiting_words(connection)
        found = {}
        for table in TABLES:
            columns = {row[1] for row in connection.execute(f"PRAGMA table_info({table})")} - SEALS
            found[table] = connection.execute(f"SELECT {', '.join(sorted(columns))} FROM {table}").fetchall()
        found["tallies"] = [row for row in connection.execute("SELECT * FROM tallies") if any(row[3:])]
        for index in ("fact_words", "source_words"):
            connection.execute(f"CREATE VIRTUAL TABLE temp.{index}_read USING fts5vocab(main, {index}, instance)")
            found[index] = connection.execute(f"SELECT term, doc FROM {index}_read").fetchall()
    return {table: sorted(map(repr, rows)) for table, rows in found.items()}


@pytest.fixture
def still_clock(monkeypatch):
    now = times.now()
    monkeypatch.setattr(times, "now", lambda: now)


def test_a_draft_holds_the_same_rows_as_a_whole_store(tmp_path, still_clock):
    rows = [
        mem0_row("said", "ADD", 1, "Lives in Zürich", role="user"),
        mem0_row("guessed", "ADD", 2, "Is currently debugging the cache", role="assistant"),
        mem0_row("long", "ADD", 3, "Prefers " + "very " * 900 + "long notes", role="user"),
        mem0_row("secret", "ADD", 4, "The staging password is Tr0ub4dor&3"),
        mem0_row("empty", "ADD", 5, ""),
    ]
    (owned := tmp_path / "owned").mkdir()
    made = [build_mem0(owned / "history.db", 300), mem0_history(tmp_path / "odd.db", *rows)]
    compared = 0
    for path in [*made, *INPUTS.glob("*.json"), *INPUTS.glob("*.af"), *INPUTS.glob("mcp_*"), *INPUTS.rglob("*.db")]:
        try:
            with Opened(path) as draft, Opened(path, verifiable=True) as whole:
                assert everything(draft) == everything(whole), path
                assert verifying.verify(whole.database) == []
                compared += 1
        except MemscopeError:
            assert path not in made
    assert compared > 10


def test_words_are_indexed_by_the_first_search_and_survive_one_that_fails(tmp_path):
    with Opened(mem0_history(tmp_path / "history.db", mem0_row("a", "ADD", 1, "Keeps two ferrets"))) as opened:
        with pytest.raises(MemscopeError), opened.database.viewing() as lens:
            assert lens.rows("SELECT rowid FROM fact_words WHERE fact_words MATCH 'ferret'").fetchall() == []
            assert why(lens, "You keep ferrets.")
            raise sqlite3.OperationalError("interrupted")
        with opened.detached() as copy, copy.viewing() as lens:
            assert why(lens, "You keep ferrets.")[0].facts[0].value == "Keeps two ferrets"


def test_a_draft_follows_a_memory_that_it_took_in_bulk(tmp_path):
    path = mem0_history(tmp_path / "history.db", mem0_row("a", "ADD", 1, "Keeps two ferrets"))
    with Opened(path) as opened:
        with opened.database.viewing() as lens:
            before = tip(lens)
            assert why(lens, "ferrets")
        mem0_history(path, mem0_row("a", "UPDATE", 2, "Keeps one tortoise", "Keeps two ferrets"))
        assert opened.refresh()
        with opened.database.viewing() as lens:
            assert tip(lens) != before
            facts = why(lens, "tortoise")[0].facts
    assert {fact.value: fact.status for fact in facts} == {
        "Keeps one tortoise": "current",
        "Keeps two ferrets": "superseded",
    }
