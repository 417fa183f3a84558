"""The docs' links lead somewhere, and the examples that no other test runs do run."""

import re

import pytest

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)


def test_the_table_of_what_capture_makes_of_talk(store):
    page = (ROOT / "docs" / "capture.md").read_text("utf-8")
    rows = re.findall(r'^\| "([^"]*)" \| ([^|]+) \| ([^|]+) \|', page, re.MULTILINE)
    assert len(rows) > 5
    for text, slot, value in rows:
        event = store.observe(text, session="s")[0]
        assert (event.slot, event.value) == (slot, text if value == "The sentence" else value)


def test_the_example_adapter_is_scored(cli, tmp_path, monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "rotbench.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "latest.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    (score,) = cli.json("rotbench", "--arm", "latest:Latest", "--days", "15")
    assert score["recall"] > 0.5


def test_the_readmes_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    exec(code, {})
    assert "orders database: MySQL" in capsys.readouterr().out
