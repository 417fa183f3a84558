"""An audit as a gate: ids that hold, a baseline, and checks that could not run."""

import pytest

from helpers import ROOT, day
from outside import entity, lines, mem0_history, mem0_row

TEXTS = {"a": "Lives in Leeds", "b": "Lives in York", "c": "Likes figs", "d": "User likes figs."}


def added(path, first_day=1, **texts):
    return mem0_history(
        path, *(mem0_row(key, "ADD", n, text) for n, (key, text) in enumerate(texts.items(), first_day))
    )


def test_ids_outlast_other_memories_passing_days_and_a_copy(cli, tmp_path):
    def ids(path, number):
        findings = cli.json("audit", path, "--as-of", day(number).date(), status=1)["findings"]
        return {finding["check"]: finding["id"] for finding in findings}

    first = added(tmp_path / "first", 2, ci="CI runs on Drone", **TEXTS)
    second = added(tmp_path / "second", 1, docs="Docs live in Notion", ci="CI runs on Drone", **TEXTS)
    cli("ingest", tmp_path / "copy", second)
    before = ids(first, 200)
    assert len(set(before.values())) == 3
    assert before == ids(second, 300) == ids(tmp_path / "copy", 250)


def test_only_new_findings_count(cli, path, tmp_path):
    def new(status):
        return [finding["check"] for finding in cli.json(*audit, "--baseline", baseline, status=status)["findings"]]

    audit, baseline = ("audit", added(path, **TEXTS), "--as-of", day(20).date()), tmp_path / "baseline.json"
    baseline.write_bytes(cli(*audit, "--json", status=1).raw)
    assert "2 known findings" in cli(*audit, "--baseline", baseline).out
    added(path, 5, e="Likes figs!")
    assert new(0) == []
    added(path, 6, f="Lives in Hull")
    assert new(1) == ["conflict"]
    baseline.write_text(cli(*audit, "--json", status=1).out, "utf-16")
    mem0_history(path, mem0_row("a", "DELETE", 7, old=TEXTS["a"]), mem0_row("c", "DELETE", 7, old=TEXTS["c"]))
    assert new(0) == [] and cli.json(*audit, "--baseline", baseline)["known"] == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("", "is not JSON"),
        ("[]", 'no list of "findings"'),
        ('{"findings": [{"check": "stale"}]}', "entry 1 has no 'id'"),
        ('{"findings": [3]}', "entry 1 is not a finding"),
    ],
)
def test_a_bad_baseline(cli, path, tmp_path, text, cause):
    if text is not None:
        (tmp_path / "baseline").write_text(text)
    assert cause in cli("audit", added(path, **TEXTS), "--baseline", tmp_path / "baseline", status=2).err


def test_a_named_check_that_could_not_run_is_an_error(cli, path):
    mixed = ROOT / "fixtures/inputs/mem0_no_owners.db"
    assert "no known owner" in cli("audit", mixed, "--fail-on", "secret,conflict", status=2).err
    cli("audit", mixed, "--fail-on", "secret")
    cli("audit", mixed, status=1)
    lines(path, entity("Ana", "Likes figs"))
    assert "no memory a time" in cli("audit", path, "--fail-on", "stale", status=2).err
    assert "no scope 'x'" in cli("audit", path, "--scope", "x", "--fail-on", "secret", status=2).err
    cli("audit", path)
