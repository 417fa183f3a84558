"""Runs the histories in fixtures/cases against the command. Day 1 is 2026-01-01. A step is one of:

say          a turn, at `day` or `at`; with `slot` it carries a claim
ask          a command, with checks on its JSON: exit, count, values, first, flags, decisions, has, lacks, receipts,
             holds, holds_none, top, findings, reasons
not_on_disk  text that no file of the store may hold

A case with `file` asks a copy of that file, from fixtures/inputs or the shared folder. What stands before `//` is
copied (a git bundle is cloned), and is `{dir}` in an argument.
"""

import json
import shutil
import subprocess
import tomllib

import pytest

from helpers import ROOT, SHARED, day, on_disk

CASES = [
    case
    for file in sorted(ROOT.glob("fixtures/cases/*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
]
CLAIM_FIELDS = {"slot", "value", "quote", "kind", "lane", "confidence", "retract", "correction"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, cli, path):
    copied = path
    if "file" in case:
        first, *rest = case["file"].split("//")
        copied = copy_of(first, path.parent)
        path = copied.joinpath(*rest)
    for minute, step in enumerate(case["steps"], 1):
        if "say" in step:
            cli.ingest(path, said(step, minute))
        elif "ask" in step:
            asked(step, cli, path, copied)
        else:
            assert not on_disk(path.parent, step["not_on_disk"])
    if "file" not in case:
        assert cli.json("verify", path) == {"ok": True, "problems": []}


def copy_of(name, folder):
    is_shared = name.startswith(("samples/", "data/"))
    original = (SHARED if is_shared else ROOT / "fixtures") / name
    if is_shared and not original.exists():
        pytest.skip(f"the shared {name} is not beside the project")
    if original.suffix == ".bundle":
        subprocess.run(["git", "clone", "-q", original, folder / original.stem], check=True)
        return folder / original.stem
    return (shutil.copytree if original.is_dir() else shutil.copyfile)(original, folder / original.name)


def test_a_bundle_is_cloned(tmp_path, monkeypatch):
    (source := tmp_path / "fixtures").mkdir()
    (source / "notes.md").write_text("Uses MySQL")
    git = ["git", "-C", source, "-c", "user.name=Ana", "-c", "user.email=ana@example.org"]
    for command in ("init -q", "add notes.md", "commit -qm Note", "bundle create -q kept.bundle HEAD"):
        subprocess.run([*git, *command.split()], check=True)
    monkeypatch.setitem(globals(), "ROOT", tmp_path)
    assert (copy_of("kept.bundle", tmp_path) / "notes.md").read_text() == "Uses MySQL"


def said(step, minute):
    at = step.get("at") or day(step["day"], minute).isoformat()
    turn = {key: step.get(key) for key in ("role", "scope", "speaker")}
    claims = [{key: step[key] for key in step.keys() & CLAIM_FIELDS}] if "slot" in step else None
    return turn | {"at": at, "text": step["say"], "session": step.get("session", at[:10]), "claims": claims}


def asked(step, cli, path, copied):
    as_of = ["--as-of", day(step["day"]).date()] if "day" in step else []
    args = [str(arg).replace("{dir}", str(copied)) for arg in step.get("args", [])]
    result = cli(step["ask"], path, *args, *as_of, "--json", status=step.get("exit", 0))
    if result.status == 2:
        return
    answer = json.loads(result.raw)
    text = json.dumps(answer, ensure_ascii=False)
    assert [part for part in step.get("has", []) if part not in text] == []
    assert [part for part in step.get("lacks", []) if part in text] == []
    if "count" in step:
        assert len(answer) == step["count"]
    if "values" in step:
        assert sorted(row["value"] for row in answer) == sorted(step["values"])
    if "first" in step:
        assert step["first"] in answer[0]["value"]
    held = [str(row.get("value")) for row in answer] if isinstance(answer, list) else []
    assert [part for part in step.get("holds", []) if not any(part in value for value in held)] == []
    assert [part for part in step.get("holds_none", []) if any(part in value for value in held)] == []
    for name, part in step.get("top", {}).items():
        assert part in json.dumps(answer[0][name], ensure_ascii=False)
    for check, wanted in step.get("findings", {}).items():
        least, most = wanted if isinstance(wanted, list) else (wanted, wanted)
        assert least <= sum(finding["check"] == check for finding in answer["findings"]) <= most
    for check, parts in step.get("reasons", {}).items():
        reasons = " ".join(finding["reason"] for finding in answer["findings"] if finding["check"] == check)
        assert [part for part in parts if part not in reasons] == []
    for value, flags in step.get("flags", {}).items():
        assert [sorted(row["flags"]) for row in answer if row["value"] == value] == [sorted(flags)]
    if "decisions" in step:
        assert set(step["decisions"]) <= {f"{row['decision']}/{row['rule']}" for row in answer}
    for receipt in [row["receipt"] for row in answer] if step.get("receipts") else []:
        assert (
            cli("source", path, receipt["source"]).raw[receipt["start"] : receipt["end"]] == receipt["quote"].encode()
        )
