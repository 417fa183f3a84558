import json
import re
import shutil
import signal
import subprocess

import pytest

from helpers import day, tell
from memscope_store import Store
from memscope_store.base import times
from memscope_store.database import Database
from memscope_store.views.overview import Counts, counts
from memscope_store.views.trend import trend
from rotbench.arms import find_arm
from rotbench.bench import Plan, run_plan
from rotbench.manifest import Manifest, manifest_path, read_manifest, write_manifest
from screen import inspecting


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    results = run_plan(Plan([find_arm("unguarded")], [1], days=4, every=1, claims=True), folder)
    return folder / "unguarded-1.db", results.checkpoints


@pytest.fixture
def ageing(store, path):
    tell(store, 1, "cache", "Wren")
    tell(store, 2, "build", "red", lane="status")
    tell(store, 5, "cache", "Vexmor", role="tool")
    tell(store, 12, "queue", "Pika")
    tell(store, 12, "queue", "Marlin", minutes=1)
    return path


def test_the_trend_has_each_day_and_stops_at_the_cursor(ageing):
    with Database.open(ageing, readonly=True) as database:
        with database.viewing() as lens:
            series, sampled = trend(lens), trend(lens, most=4)
        assert [series[n][1] for n in (0, 4, 11)] == [Counts(1, 0, 0, 0), Counts(2, 0, 0, 1), Counts(4, 1, 2, 1)]
        assert sampled == [series[n] for n in (0, 4, 8, 11)]
        for date, counted in series:
            with database.viewing(times.day_end(date) - 1) as lens:
                assert counts(lens) == counted
        with database.viewing(times.parse_instant(day(12)) + 1) as lens:
            assert trend(lens) == [*series[:-1], (day(12).date(), Counts(3, 1, 0, 1))]
        with database.viewing(times.parse_instant(day(0))) as lens:
            assert trend(lens) == []


def test_the_trend_leaves_out_rejected_options_as_the_header_does(store, path):
    tell(store, 1, "cache", "Wren")
    tell(store, 2, "cache", "Vexmor", rejected=True)
    store.observe("Hello.", at=day(100))
    with Database.open(path, readonly=True) as database:
        for as_of in (None, times.day_end(day(100).date())):
            with database.viewing(as_of) as lens:
                series = [counted[:2] for _, counted in trend(lens)]
                assert counts(lens)[:2] == (2, 2) and set(series) == {(1, 0), (1, 1)} and series[-1] == (1, 1)


async def test_any_store_shows_its_counts_up_to_the_cursor(ageing):
    async with inspecting(ageing, (80, 24)) as screen:
        text = await screen.press("5")
        for title in ("4 current", "1 stale", "2 contested", "1 gated"):
            assert f"{title} on 2026-01-12" in text
        assert "2 current on 2026-01-11" in await screen.press("left")
        assert "Jan 12" not in await screen.press("enter", "y")


async def test_an_empty_store_says_so(store, path):
    async with inspecting(path) as screen:
        assert "Nothing has been stored yet" in await screen.press("5")


async def test_a_failing_probe_leads_to_the_decision_at_fault(kept):
    path, checkpoints = kept
    async with inspecting(path, (160, 45)) as screen:
        await screen.press("5")
        for checkpoint, key in ((checkpoints[0], "home"), (checkpoints[-1], "end")):
            text = await screen.press(key)
            assert f"Failing probes: {len(checkpoint.failures)} of {checkpoint.score.probes}" in text
        assert "Probes won by a stale value" in text
        probe = checkpoints[-1].failures[1]
        await screen.press("j")
        assert re.search(rf"truth +{probe.expected[0]}", screen.pane("ProbeWhy"))
        text = await screen.press("enter")
        assert f"Timeline: {probe.slot}" in text and f"{probe.expected[0]} was replaced by" in text
        assert "Failing probes" in await screen.press("escape")
        await screen.press("/", *probe.slot[:6], "enter")
        assert checkpoints[-1].failures[0].slot not in screen.pane("ProbeList")


async def test_the_curves_arrive_and_never_pass_the_cursor(kept):
    def reach():
        rows = [row for row in screen.pane("#accuracy").splitlines() if "┤" in row or row.count("│") > 2]
        return max(len(row.rstrip(" │")) for row in rows)

    async with inspecting(kept[0], (100, 30)) as screen:
        await screen.press("5")
        await screen.shows("seed 1 · normal · true claims")
        assert all(arm in screen.pane("#accuracy") for arm in ("warehouse", "metabolism", "overcautious"))
        assert reach() > 95
        await screen.press("left", "left")
        assert 48 < reach() < 56


async def test_leaving_ends_the_process_that_runs_the_arms(demo_path, monkeypatch):
    started = []

    class Noted(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    async with inspecting(demo_path) as screen:
        await screen.press("5", "1", "5")
    assert [process.returncode for process in started] == [-signal.SIGKILL]


async def test_a_manifest_of_another_world_is_ignored(kept, tmp_path):
    shutil.copy(kept[0], path := tmp_path / "copy.db")
    write_manifest(path, Manifest(seed=2, days=4))
    async with inspecting(path) as screen:
        assert "current on 2026-01-04" in await screen.press("5")


@pytest.mark.parametrize("change", [{"days": 0}, {"seed": "1"}, {"level": "easy"}, {"scores": [{}]}, {"scores": 3}])
def test_a_damaged_manifest_is_no_manifest(kept, path, change):
    sound = json.loads(manifest_path(kept[0]).read_text())
    manifest_path(path).write_text(json.dumps(sound))
    assert read_manifest(path).seed == 1
    manifest_path(path).write_text(json.dumps(sound | change))
    assert read_manifest(path) is None


async def test_ages_in_a_kept_world_count_from_its_last_day(kept, tmp_path):
    async with inspecting(kept[0]) as screen:
        assert " 0 stale" in screen.pane("StatusBar") and "ages as of today" not in screen.text
        assert "may be stale" not in screen.text
    shutil.copy(kept[0], path := tmp_path / "no-manifest.db")
    async with inspecting(path) as screen:
        assert " 0 stale" not in screen.pane("StatusBar") and "ages as of today" in screen.text


async def test_ages_count_from_today_once_the_log_outruns_its_world(ageing):
    write_manifest(ageing, Manifest(seed=1, days=4))
    async with inspecting(ageing) as screen:
        assert "ages as of today" in screen.text


async def test_a_failing_probe_leads_out_of_a_scope_that_is_not_scored(kept, tmp_path):
    shutil.copy(kept[0], path := tmp_path / "copy.db")
    shutil.copy(manifest_path(kept[0]), manifest_path(path))
    with Store.open(path) as store:
        tell(store, 2, "cache", "Wren", scope="aside")
    async with inspecting(path, (160, 45), scope="aside") as screen:
        await screen.press("5")
        assert f"Timeline: {kept[1][-1].failures[0].slot}" in await screen.press("enter")
