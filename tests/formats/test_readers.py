"""A format is one file and one row."""

import json
import subprocess
import sys

import pytest

from memscope_store.formats import readers
from memscope_store.formats.detect import format_of
from memscope_store.formats.places import find_stores, programs_looked_for
from memscope_store.formats.readers import READERS, Kind, Reader
from memscope_store.intake.opening import Opened
from memscope_store.views.facts import list_facts
from memscope_store.views.overview import provenance

JOTTER = """
from pathlib import Path
from memscope_store.formats.readers import Traits
from memscope_store.formats.records import WRITE, Contents, Format, Place, Record, fields_of

FORMAT = Format("Jotter")
TRAITS = Traits(places=lambda: [Path.home() / ".jotter/jots"], delete=lambda origin: f"jotter rm {origin.id}")

def matches(value):
    return "jot" in fields_of(value)

def read(name, values):
    records = [Record(v["n"], WRITE, v["jot"], v["on"], scope="ana", place=Place(v["n"])) for _, v in values]
    return Contents(name, FORMAT, records)
"""
JOTS = [{"n": f"j{n}", "jot": "Ana likes green tea", "on": f"2026-01-0{n}T09:00:00Z"} for n in (1, 2)]
LOADED = """
import sys
from pathlib import Path
from memscope_store.intake.opening import Opened
from memscope_store.views.facts import list_facts

with Opened(Path(sys.argv[1])) as opened, opened.database.viewing() as lens:
    assert list_facts(lens)
print(*sys.modules)
"""


def lines(file, values):
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(f"{json.dumps(value)}\n" for value in values))
    return file


@pytest.fixture
def jots(tmp_path, monkeypatch):
    (tmp_path / "jotter.py").write_text(JOTTER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    READERS.append(Reader("Jotter", "jotter", Kind.STORE))
    yield lines(tmp_path / ".jotter/jots", JOTS)
    READERS.pop()
    sys.modules.pop("jotter", None)


def test_a_new_reader_is_detected_listed_and_fixed(cli, jots, tmp_path):
    assert format_of(jots) == "Jotter" and "Jotter" in programs_looked_for()
    assert ("Jotter", jots) in [(found.format, found.path) for found in find_stores()]
    assert "green tea" in cli("facts", jots.parent).out
    assert "Jotter" in cli("facts", lines(tmp_path / "other.json", [{"odd": 1}]), status=2).err
    (finding,) = json.loads(cli("audit", jots, "--json", status=1).out)["findings"]
    assert finding["fix"] == "jotter rm j1"


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader.source)
def test_a_row_has_the_name_that_its_reader_stores(reader):
    assert reader.name == reader.module.FORMAT.name


def test_a_file_loads_no_reader_after_its_own_and_a_store_none(cli, path, tmp_path):
    def loaded(file):
        names = subprocess.run([sys.executable, "-c", LOADED, file], capture_output=True, text=True, check=True).stdout
        return {reader.name for reader in READERS if f"{readers.__package__}{reader.source}" in names.split()}

    entity = {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Likes tea"]}
    cli("ingest", path, graph := lines(tmp_path / "memory.jsonl", [entity]))
    assert loaded(path) == set()
    names = loaded(graph)
    assert "MCP memory" in names and not names & {"mem0", "LangGraph", "Graphiti", "Letta"}


def test_an_empty_markdown_file_is_markdown_once_it_is_filled(tmp_path):
    (file := tmp_path / "CLAUDE.md").touch()
    with Opened(file) as opened:
        assert not opened.is_native
        file.write_text("- Use pnpm.\n")
        assert opened.refresh()
        with opened.database.viewing() as lens:
            assert [each.format for each in provenance(lens)] == ["Markdown"]
            assert [fact.origin.line for fact in list_facts(lens)] == [1]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_bom_is_not_guessed_at(cli, path, tmp_path, encoding):
    (file := tmp_path / "turns.jsonl").write_text('{"text": "I live in Łódź."}\n', encoding)
    assert "UTF-16 with no BOM" in cli("ingest", path, file, status=2).err
    (file := tmp_path / "CLAUDE.md").write_text("- The password is Xk29fjqL0zz.\n", encoding)
    assert "UTF-16 with no BOM" in (result := cli("facts", file)).out + result.err
    cli("ingest", path, file)
    assert "Xk29fjqL0zz".encode(encoding) not in path.read_bytes()


def test_a_broken_unit_of_utf_16_is_refused(cli, path, tmp_path):
    (file := tmp_path / "turns.jsonl").write_bytes('{"text": "a\ud800b"}\n'.encode("utf-16", "surrogatepass"))
    assert "line 1" in cli("ingest", path, file, status=2).err
