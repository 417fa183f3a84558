"""The docs' links lead somewhere, and the examples that no other test runs do run.

Each `console` block runs in a scratch folder, which holds a copy of fixtures/inputs. A comment just above it,
`<!-- set-up: shell commands -->`, runs first. Output must be as shown, but for wrapping and the length of rules; `…`
stands for anything, and so does the date of a run. A command that is shown with no output must only not be refused.
"""

import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"(?:<!-- set-up:((?:(?!-->).)*)-->\s*)?```console\n(.*?)```", re.DOTALL)
_NEXT = "--- next command ---"


def examples():
    for page in PAGES:
        for number, (set_up, block) in enumerate(_BLOCK.findall(page.read_text("utf-8")), 1):
            yield pytest.param(set_up, block, id=f"{page.name}-{number}")


def is_as_shown(shown, printed):
    shown, printed = ("".join(re.sub("─+", "─", text).split()) for text in (shown, printed))
    parts = (re.escape(part) for part in shown.split("…"))
    today = datetime.now(UTC).date().isoformat()
    pattern = re.sub(r"\d{4}\\-\d\d\\-\d\d", rf"(?:\g<0>|{today})", ".*".join(parts))
    return bool(re.fullmatch(pattern, printed))


def test_only_wrapping_and_what_is_elided_may_differ():
    assert is_as_shown("a b\n…\n───\nd", "a\nb c ───── d\n")
    assert not is_as_shown("a … d", "a b c")
    assert not is_as_shown("a", "a b")
    assert not is_as_shown("on 2020-01-01", "on 2020-01-02")


@pytest.mark.parametrize(("set_up", "block"), list(examples()))
def test_a_console_example_prints_what_it_shows(set_up, block, tmp_path):
    if "--meaning" in block and not os.environ.get("MEMSCOPE_TEST_DOWNLOADS"):
        pytest.skip("it downloads a model; set MEMSCOPE_TEST_DOWNLOADS to run it")
    shutil.copytree(ROOT / "fixtures" / "inputs", tmp_path / "fixtures" / "inputs")
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    assert steps
    script = ["exec 2>&1; set -eo pipefail", set_up, "set +e"]
    script += [f"echo '{_NEXT}'\n{command}\necho \"{_NEXT}$?\"" for command, _ in steps]
    who = {f"GIT_{role}_{part}": "Dana" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    env = {**os.environ, **who, "COLUMNS": "120", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    ran = subprocess.run(["bash", "-c", "\n".join(script)], cwd=tmp_path, env=env, capture_output=True, check=False)
    output = ran.stdout.decode().replace(f"{tmp_path}/", "")
    # Progress shows only when the machine is slow.
    output = re.sub(r"(?m)^[A-Z]\w+ing: [\d,]+( of [\d,]+)?\n", "", output)
    results = re.findall(rf"{_NEXT}\n(.*?){_NEXT}(\d+)\n", output, re.DOTALL)
    assert len(results) == len(steps), output
    for (command, shown), (printed, status) in zip(steps, results, strict=True):
        # 1 is a finding or a failed check.
        assert int(status) <= 1, f"$ {command}\n{printed}"
        assert not shown.strip() or is_as_shown(shown, printed), f"$ {command}\n{printed}"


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
