"""AsyncStore, and a Store on another program's memory."""

import asyncio
import inspect
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from helpers import ROOT, jsonl, turn, values
from memscope_store import AsyncStore, InputError, Store, StoreError


def test_async_store_has_each_method_of_store():
    for name, method in inspect.getmembers(Store, callable):
        if not name.startswith("_"):
            twin = getattr(AsyncStore, name)
            assert name == "open" or inspect.iscoroutinefunction(twin)
            assert inspect.signature(twin).parameters == inspect.signature(method).parameters


async def test_the_loop_runs_while_a_write_waits_for_another_writer(path):
    async with AsyncStore.open(path) as store:
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            writes = asyncio.gather(*(store.observe(**turn(1, f"slot {n}", "on")) for n in range(40)))
            await asyncio.sleep(0.05)
            assert await asyncio.to_thread(writes.done) is False
        await writes
        assert len(await store.facts()) == 40
    with pytest.raises(StoreError, match="closed"):
        await store.facts()


async def test_opening_can_be_awaited_and_can_fail(path):
    with pytest.raises(StoreError, match="does not exist"):
        await AsyncStore.open(path, readonly=True)
    store = await AsyncStore.open(path)
    with pytest.raises(InputError):
        await store.observe("Hello.", role="king")
    await store.close()
    await store.close()


def test_markdown_is_read_as_it_is_now_and_never_written(tmp_path):
    (file := tmp_path / "CLAUDE.md").write_text("- Deploy on Tuesdays.\n")
    with Store.open(file, readonly=True) as store:
        assert values(store.recall("deploy")) == ["Deploy on Tuesdays."]
        file.write_text("- Deploy on Fridays.\n")
        assert values(store.facts()) == ["Deploy on Fridays."] and "Fridays" in store.brief().text
        assert store.why("deploy on Fridays", meaning=False)[0].facts[0].origin.line == 1
        for write in (lambda: store.observe("Hi."), store.sleep, lambda: store.forget(slot="x")):
            with pytest.raises(StoreError, match="read-only"):
                write()
    with pytest.raises(StoreError, match="closed"):
        store.facts()
    assert list(tmp_path.iterdir()) == [file]


def test_a_file_is_followed(tmp_path):
    (file := tmp_path / "turns.jsonl").write_text(jsonl([turn(1, "editor", "Helix")]))
    with Store.open(file, readonly=True) as store:
        assert values(store.recall("editor")) == ["Helix"]
        file.write_text(jsonl([turn(1, "editor", "Helix"), turn(2, "editor", "Kakoune")]))
        assert values(store.facts()) == ["Kakoune"]


def test_mem0_reads_as_it_does_by_command(cli, tmp_path):
    file = shutil.copy(ROOT / "fixtures" / "inputs" / "mem0_no_owners.db", tmp_path)
    with Store.open(file, readonly=True) as store:
        assert values(store.facts()) == values(cli.json("facts", file)) != []


@pytest.mark.parametrize(("name", "text"), [("CLAUDE.md", "- Use pnpm.\n"), ("AGENTS.md", ""), ("turns.jsonl", "{}\n")])
def test_another_programs_file_is_never_opened_for_writing(tmp_path, name, text):
    (file := tmp_path / name).write_text(text)
    for place in (file, tmp_path, tmp_path / "GEMINI.md"):
        with pytest.raises(StoreError, match="readonly=True"):
            Store.open(place)
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == text


def test_a_projects_why_and_brief_come_with_the_users_own_files(cli, tmp_path):
    (tmp_path / "CLAUDE.md").write_text("- Use pnpm.\n")
    (own := Path.home() / ".claude").mkdir()
    (own / "CLAUDE.md").write_text("- Always answer in Finnish.\n")
    with Store.open(tmp_path, readonly=True) as store:
        assert values(store.facts()) == values(cli.json("facts", tmp_path)) == ["Use pnpm."]
        assert store.brief().text == cli.json("brief", tmp_path)["text"]
        assert store.why("in Finnish")[0].line == cli.json("why", tmp_path, "in Finnish")[0]["line"]


def test_a_url_is_never_opened_for_writing():
    with pytest.raises(InputError, match="readonly=True"):
        Store.open("postgresql://127.0.0.1/memory")


def test_importing_the_package_stays_light():
    script = "import sys, memscope_store; assert not {'asyncio', 'memscope_store.store'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
