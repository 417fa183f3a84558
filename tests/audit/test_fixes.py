"""Origins, and fixes that are run as they are printed."""

import json
import shutil
import sqlite3
import subprocess
import tomllib
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import day, turn, values
from memscope_store.base.quoting import json_literal, python_string, shell_word, toml_string
from memscope_store.database import Database
from memscope_store.formats.detect import read
from memscope_store.formats.records import WRITE, Contents, Format, Place, Record
from memscope_store.formats.stores import mcp_memory
from memscope_store.intake.ingest import ingest
from memscope_store.intake.opening import Opened
from memscope_store.views.facts import list_facts
from memscope_store.views.fixes import removal
from outside import (
    claude_line,
    claude_mem,
    edge,
    engram,
    engram_row,
    entity,
    langgraph_put,
    lines,
    mem0_history,
    mem0_row,
    table,
)

NASTY = "a'b\"); evil() # \\ $(touch x) `touch y`\n\x1b[2J\u202e\U000e0041 é🏮"
TOKEN = "ghp_" + "a1B2" * 9
needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="there is no bash to paste into")


def facts_of(path, **options):
    with Opened(path) as opened, opened.database.viewing() as lens:
        return list(list_facts(lens, **options))


def imported(contents):
    with Database.scratch() as database:
        ingest(database, [contents])
        with database.viewing() as lens:
            return list(list_facts(lens, retired=True))


def called(fix, name):
    """The arguments of each call that running the fix makes. Any other name is an error."""
    calls = []

    def note(*arguments):
        calls.append(arguments)

    assert all(line.isprintable() for line in fix.split("\n"))
    exec(fix, {"__builtins__": {}, name: SimpleNamespace(delete=note) if name in ("m", "store") else note})
    return calls


def pasted(command, folder):
    """The arguments that a shell gives to memscope."""
    script = f"memscope() {{ printf '%s\\0' \"$@\"; }}\n{command}"
    output = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, check=True).stdout
    return output.decode().split("\0")[:-1]


@given(st.text())
def test_a_literal_is_printable_and_reads_back(text):
    assert eval(python_string(text)) == json.loads(json_literal(text)) == text
    assert tomllib.loads(f"a = {toml_string(text)}")["a"] == text
    assert (python_string(text) + json_literal(text) + shell_word(text)).isprintable()


def test_a_mem0_fact_keeps_its_id_in_a_copy(cli, path, tmp_path):
    history = mem0_history(tmp_path / "history.db", mem0_row("m-17", "ADD", 1, "Likes figs"))
    cli("ingest", path, history)
    cli.ingest(path, turn(2, "region", "Sable"))
    origin = {"format": "mem0", "id": "m-17", "file": None, "line": None, "commit": None}
    assert [fact["origin"] for fact in cli.json("facts", history)] == [origin]
    assert [fact["origin"] for fact in cli.json("facts", path)] == [origin, None]
    assert "m-17" in cli("facts", history).out


def test_mem0(path):
    (fact,) = facts_of(mem0_history(path, mem0_row(NASTY, "ADD", 1, "Likes figs")))
    assert called(removal(fact), "m") == [(NASTY,)]
    assert removal(replace(fact, status="pruned")) is None


@pytest.mark.parametrize(("prefix", "key"), [("users.ana", "0f3c" * 8), (" ana", NASTY)])
def test_langgraph(path, prefix, key):
    (fact,) = facts_of(langgraph_put(path, prefix, key, {"text": "Likes figs"}, 1))
    assert fact.origin.id == key
    assert called(removal(fact), "store") == [(tuple(prefix.split(".")), key)]


def test_the_mcp_server_is_given_its_exact_text(path):
    relation = {"type": "relation", "from": "Ana", "to": "Acme", "relationType": "works_at"}
    facts = {fact.value: fact for fact in facts_of(lines(path, entity("Ana", f" {NASTY} "), relation))}
    assert {fact.origin.id for fact in facts.values()} == {None}
    deletion = {"entityName": "Ana", "observations": [f" {NASTY} "]}
    arguments = mcp_memory.TRAITS.delete(facts[NASTY].origin).removeprefix("delete_observations(").removesuffix(")")
    assert arguments.isprintable() and json.loads(arguments) == {"deletions": [deletion]}
    del relation["type"]
    assert called(removal(facts["Ana works at Acme"]), "delete_relations") == [({"relations": [relation]},)]
    assert called(removal(facts["Ana (person)"]), "delete_entities") == []


def test_an_address_holds_no_credential_and_is_erased_with_its_fact(cli, path, tmp_path):
    graph = lines(tmp_path / "memory.jsonl", entity("Ana", f"Token is {TOKEN}"), entity("Bo", "Sees Dr Quillon"))
    cli("ingest", path, graph)
    cli("forget", path, "--slot", "Bo", "--erase", "--yes")
    assert TOKEN.encode() not in path.read_bytes() and b"Quillon" not in path.read_bytes()
    (finding,) = cli.json("audit", path, status=1)["findings"]
    assert "Rotate" in finding["fix"] and "by hand" in finding["fix"]


def test_each_graphiti_edge_of_a_chain_has_its_own_id(path):
    lines(path, edge("e1", "Uses Postgres", 1, 1, 5, 5), edge("e2", "Uses MySQL", 5, 5))
    new, old = facts_of(path, retired=True)
    assert (new.slot_id, new.origin.id, old.origin.id) == (old.slot_id, "e2", "e1")
    assert 'EntityEdge.get_by_uuid(graphiti.driver, "e2")' in removal(new)


def test_zep(path):
    fields = edge("e1", "Uses MySQL", 1, graph_uuid="g1")
    del fields["group_id"]
    assert removal(*facts_of(lines(path, fields))) == 'client.graph.edge.delete("g1", "e1")'


def test_a_store_from_before_places_were_noted_gives_only_the_ids_that_are_sure(tmp_path):
    def ids(path):
        contents = read(path)
        records = [record._replace(place=None) for record in contents.records]
        return {fact.value: fact.origin.id for fact in imported(replace(contents, records=records))}

    graph = lines(tmp_path / "edges", edge("e1", "Uses Postgres", 1, 1, 5, 5), edge("e2", "Uses MySQL", 5, 5))
    assert ids(graph) == {"Uses Postgres": "e1", "Uses MySQL": None}
    langgraph_put(tmp_path / "items", "ana", "fruit", "Likes figs", 1)
    langgraph_put(tmp_path / "items", "ana", "1234", "Likes tea", 1)
    assert ids(tmp_path / "items") == {"Likes figs": "fruit", "Likes tea": None}


def test_engram(path):
    plain, odd = facts_of(engram(path, engram_row(7, "a", "Likes figs", 1), engram_row("1 OR 1", "b", "Likes tea", 1)))
    assert removal(plain) == "engram delete 7" and removal(odd) is None


def test_engram_deletes_a_credential_for_good(cli, path):
    engram(path, engram_row(7, "a", f"Token is {TOKEN}", 1))
    assert cli.json("audit", path, status=1)["findings"][0]["fix"].endswith("\nengram delete 7 --hard")


def test_claude_mems_fix_ends_the_conflict(cli, path):
    claude_mem(path, "Lives in Leeds", "Lives in York")
    (finding,) = cli.json("audit", path, "--as-of", day(3).date(), status=1)["findings"]
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(finding["fix"])
    assert values(cli.json("facts", path)) == ["Lives in York"]


def test_a_place_in_a_file():
    record = Record("k", WRITE, "Likes figs", day(1), place=Place(file="a\nb.md", line=3, commit="abc"))
    (fact,) = imported(Contents("notes", Format("notes"), [record]))
    assert (fact.origin.id, fact.origin.file, fact.origin.line, fact.origin.commit) == (None, "a\nb.md", 3, "abc")
    assert removal(fact) == '# Delete line 3 in "a\\nb.md".'


def test_a_transcript_has_nothing_to_delete_until_it_is_ingested(cli, path, tmp_path):
    transcript = lines(tmp_path / "s1.jsonl", claude_line(1, "user", "The orders database is Postgres."))
    (fact,) = facts_of(transcript)
    assert fact.origin.format == "Claude Code" and removal(fact).startswith("# A transcript has no memory")
    cli("ingest", path, transcript)
    assert removal(*facts_of(path)).startswith("memscope forget STORE --scope /code/shop")


@needs_bash
@pytest.mark.parametrize("value", [NASTY, "--erase", "it's $HOME; ls", "a\\"])
def test_a_pasted_native_fix_forgets_that_value_alone(cli, path, tmp_path, value):
    cli.ingest(path, *(turn(1, "-it's", each, "Words.", scope="a b", kind="many") for each in (value, "kept")))
    fact = next(fact for fact in facts_of(path) if fact.value != "kept")
    cli(*pasted(removal(fact, store=str(path)), tmp_path))
    assert values(cli.json("facts", path)) == ["kept"]
    assert not (tmp_path / "x").exists() and not (tmp_path / "y").exists()


@needs_bash
@pytest.mark.parametrize(
    ("policy", "second"),
    [
        ("metabolism", turn(1, "cache", "Tern", minutes=1)),
        ("warehouse", turn(2, "cache", "Tern")),
        ("metabolism", turn(2, "cache", "Tern", role="assistant")),
    ],
)
def test_a_native_fix_ends_its_finding(cli, path, tmp_path, policy, second):
    cli("ingest", path, lines(tmp_path / "turns", turn(1, "cache", "Wren"), second), "--policy", policy)
    rivalry = "audit", path, "--fail-on", "conflict,contested"
    cli(*pasted(cli.json(*rivalry, status=1)["findings"][0]["fix"], tmp_path))
    cli(*rivalry)
    assert values(cli.json("facts", path)) == ["Wren" if second["role"] == "assistant" else "Tern"]


def test_old_age_alone_deletes_nothing(cli, path):
    mem0_history(path, mem0_row("a", "ADD", 1, "CI runs on Drone"), mem0_row("b", "ADD", 2, "Docs live in Notion"))
    (finding,) = cli.json("audit", path, status=1)["findings"]
    assert 'm.delete("a")' in finding["fix"] and called(finding["fix"], "m") == []


def test_mcp_memory_service_is_given_a_hash_unless_a_credential_could_be_guessed_from_it(cli, path):
    texts = {"aaa111": "Likes figs", "bbb222": f"Token is {TOKEN}"}
    dated = {"created_at": day(1).timestamp(), "created_at_iso": day(1).isoformat(), "metadata": None}
    table(path, "memories", [{"content_hash": key, "content": text} | dated for key, text in texts.items()])
    plain = next(fact for fact in facts_of(path) if fact.value == "Likes figs")
    assert called(removal(plain), "memory_delete") == [({"content_hash": "aaa111"},)]
    assert "bbb222" not in cli("audit", path, "--json", status=1).out
