"""The benchmark still runs against today's product, and its rulers are right. No test here judges a time."""

import json
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import pytest

from helpers import ROOT

sys.path.append(str(ROOT))

from bench.figures import Figure
from bench.measures import watching
from bench.running import MeasureError, run, timed
from bench.terminal import Grid

from bench import histories, repositories

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")


def test_a_small_run_drives_the_real_inspector(tmp_path):
    command = [sys.executable, "-m", "bench", "keys", "answers", "--scale", "0.0002", "--repeats", "1", "--json"]
    done = subprocess.run([*command, "--cache", tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    figures = {figure["name"]: figure for figure in json.loads(done.stdout)["figures"]}
    assert {"Day step", "Page", "A commit reaching the screen", "Memory of the inspector", "Recall"} <= figures.keys()
    assert all(figure["value"] > 0 and figure["baseline"] > 0 for figure in figures.values())
    assert not list(tmp_path.glob("run-*"))


def test_the_watched_agent_has_every_call_recorded(path):
    assert watching._agent("search", 20, 0, str(path))["cpu"] > 0


@pytest.mark.parametrize(
    "shape",
    [
        histories.Shape(400, 40),
        histories.Shape(101, 1, scopes=1, long_turn=3000),
        histories.Shape(300, 30, scopes=30, days=3653),
    ],
)
def test_a_history_has_the_shape_that_was_asked_for(cli, path, shape):
    turns = list(histories.turns(shape))
    cli.ingest(path, *turns)
    events = cli.json("log", path)
    assert len(events) == shape.events and len({event["slot_id"] for event in events}) == shape.slots
    assert len({event["scope"] for event in events}) == shape.scopes
    assert len(Counter(event["decision"] for event in events)) == 4
    assert turns[0]["at"].startswith(str(shape.first_day)) and all(a["at"] <= b["at"] for a, b in pairwise(turns))


@pytest.mark.parametrize(
    ("value", "baseline", "met"), [(3, 2, True), (3, 1, False), (6, 5, False), (3, None, None), (None, 2, None)]
)
def test_a_figure_meets_its_target_only_within_both_limits(value, baseline, met):
    assert Figure("Step", value, baseline, most=5, most_ratio=1.5).met is met
    assert Figure("Step", value, baseline).met is None


def test_work_that_was_not_done_gives_no_figure():
    with pytest.raises(MeasureError):
        timed(list)
    with pytest.raises(MeasureError, match="exited with 2"):
        run([sys.executable, "-c", "raise SystemExit(2)"], {})


def test_the_screen_is_read_alike_however_the_output_is_split():
    output = "\x1b[?1049h\x1b[Hold line\r\n\x1b[1;31mnext\x1b[0m\x1b]2;title\x07\x1b[1;1Hnew\x1b[2;6H▸ row".encode()
    for size in (1, 7, len(output)):
        grid = Grid()
        for start in range(0, len(output), size):
            grid.feed(output[start : start + size])
        assert [line.rstrip() for line in grid.text.splitlines()[:3]] == ["new line", "next ▸ row", ""]


def test_the_repository_has_the_commits_that_were_asked_for(cli, tmp_path):
    size = repositories.Size(120, 40)
    folder = repositories.build(tmp_path / "repo", size)
    count = ["git", "-C", folder, "rev-list", "--count", "HEAD", "--"]
    assert [int(subprocess.check_output([*count, *paths])) for paths in ([], size.memory_files)] == [120, 40]
    assert {fact["origin"]["file"] for fact in cli.json("facts", folder)} == set(size.memory_files)
    assert len(cli.json("log", folder, "--decision", "superseded")) > 5
