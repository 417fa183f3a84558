import re
import sys
from xml.etree import ElementTree

import pytest

from memscope_store import Store
from rotbench import Memory
from rotbench.arms import find_arm
from rotbench.bench import Plan, run_plan
from rotbench.driver import checkpoint_days, end_of, run
from rotbench.gate import objections
from rotbench.manifest import read_manifest
from rotbench.world import build_world

FIELDS = "arm seed day probes recall accuracy stale_wins brief_current brief_stale poison"
ADAPTER = """
from rotbench import Memory

class Latest(Memory):
    def __init__(self, folder, note=""):
        self.held, self.note = {}, note
        print("chatter")

    def observe(self, turns):
        for turn in turns:
            for claim in turn.get("claims", []):
                if not claim.get("rejected"):
                    self.held[turn["scope"], claim["slot"]] = claim["value"]

    def recall(self, question, *, scope, at, k, record):
        return [value for (within, slot), value in self.held.items() if within == scope and f" {slot}?" in question]

    def stored(self, scope):
        return self.held.values()

class Sloppy(Latest):
    def recall(self, question, **_):
        return [{"text": "x"}]

class Broken(Latest):
    def observe(self, turns):
        raise KeyError("no such table")
"""


class Spy(Memory):
    def __init__(self):
        self.turns, self.asked = [], []

    def observe(self, turns):
        self.turns += turns

    def recall(self, question, *, scope, at, k, record):
        self.asked.append((at, record, len(self.turns)))
        return []

    def stored(self, scope):
        return [turn["text"] for turn in self.turns]


@pytest.fixture
def adapter(tmp_path, monkeypatch):
    (tmp_path / "own_memory.py").write_text(ADAPTER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_memory", None)


def test_sessions_stream_as_text_in_order_of_arrival():
    world, spy = build_world(1, 40, "hard"), Spy()
    first, last = (found.score for found in run("spy", spy, world, [20, 40]))
    assert spy.turns == list(world.turns(claims=False))
    assert (said := [turn["at"] for turn in spy.turns]) != sorted(said)
    by_day_20 = sum(len(session.turns) for session in world.sessions if session.arrives_at <= end_of(20))
    probes = [(at, heard) for at, record, heard in spy.asked if not record]
    assert probes == [(end_of(20), by_day_20)] * first.probes + [(end_of(40), len(said))] * last.probes
    assert len(spy.asked) - len(probes) == sum(len(session.recalls) for session in world.sessions)
    assert (first.poison, last.poison, last.recall, last.brief_current) == (4, 8, 0, None)


def test_the_last_day_is_always_a_checkpoint():
    assert [checkpoint_days(*given) for given in ((45, 15), (40, 15), (3, 15))] == [[15, 30, 45], [15, 30, 40], [3]]


def test_probes_leave_no_trace(tmp_path):
    def facts(every):
        run_plan(Plan([find_arm("metabolism")], [1], days=8, every=every), tmp_path / str(every))
        with Store.open(tmp_path / str(every) / "metabolism-1.db", readonly=True) as store:
            return store.facts(as_of=end_of(8), retired=True), store.brief(scope="shop", as_of=end_of(8))

    assert facts(2) == facts(8)


def test_metabolism_passes_the_gate_and_each_faulty_arm_fails_in_its_own_way():
    arms = [find_arm(name) for name in ("warehouse", "metabolism", "unguarded", "overcautious")]
    scores = run_plan(Plan(arms, [1], every=30)).scores
    accuracy = {(score.arm, score.day): score.accuracy for score in scores}
    assert accuracy["warehouse", 90] < accuracy["warehouse", 30] - 0.1
    assert not objections(scores, "metabolism") and accuracy["metabolism", 90] >= 0.95
    assert "day 30: accuracy" in objections(scores, "unguarded")[0]
    assert accuracy["unguarded", 90] > accuracy["warehouse", 90]
    assert objections(scores, "overcautious")
    assert accuracy["overcautious", 30] > accuracy["unguarded", 30]
    assert accuracy["overcautious", 90] < accuracy["unguarded", 90]


def test_the_http_door_scores_the_same(cli, monkeypatch):
    from http.client import HTTPConnection

    routes, request = set(), HTTPConnection.request
    monkeypatch.setattr(HTTPConnection, "request", lambda *given: (routes.add(given[2]), request(*given)))
    command = "rotbench", "--arm", "metabolism", "--days", 10, "--level", "hard", "--failures"
    direct = cli.json(*command)
    assert not routes
    assert cli.json(*command, "--door", "http") == direct
    assert routes == {"/observe", "/recall", "/brief"}


def test_json_has_a_row_for_each_arm_seed_and_checkpoint(cli):
    rows = cli.json("rotbench", "--seed", "1-2", "--seed", 2, "--days", 3, "--every", 2)
    assert [list(row) for row in rows] == [FIELDS.split()] * 8
    assert {(row["arm"], row["seed"], row["day"]) for row in rows} == {
        (arm, seed, day) for arm in ("warehouse", "metabolism") for seed in (1, 2) for day in (2, 3)
    }


def test_tables_curves_and_the_svg_show_a_mean_and_a_range(cli, tmp_path):
    arms = "--arm", "unguarded", "--arm", "metabolism"
    command = "rotbench", *arms, "--seed", "1,2", "--days", 4, "--every", 2, "--claims"
    low, high = sorted(100 * row["accuracy"] for row in cli.json(*command)[1::4])
    out = cli(*command, "--failures", "--svg", tmp_path / "rot.svg").out
    assert low < high and f"{(low + high) / 2:.1f} {low:.0f}–{high:.0f}" in out
    assert re.search(r"unguarded +1 +missing", out)
    picture = ElementTree.parse(tmp_path / "rot.svg")
    assert [len(line.get("points").split()) for line in picture.findall("{*}polyline")] == [2] * 4


def test_keep_leaves_stores_and_never_overwrites_one(cli, tmp_path):
    command = "rotbench", "--days", 3, "--seed", 7, "--keep", tmp_path / "kept"
    rows = cli.json(*command)
    store = tmp_path / "kept" / "warehouse-7.db"
    assert cli.json("verify", store)["ok"]
    manifest = read_manifest(store)
    assert (manifest.seed, manifest.days, manifest.arm) == (7, 3, "warehouse")
    assert [score.accuracy for score in manifest.scores] == [row["accuracy"] for row in rows]
    before = store.read_bytes()
    assert "already exists" in cli(*command, status=2).err
    assert store.read_bytes() == before


def test_a_policy_that_trusts_tools_is_caught_by_its_poison(cli, tmp_path):
    (policy := tmp_path / "trusting.toml").write_text("[trust]\ngate_tool_output = false\n")
    assert "poison is stored (1)" in cli("rotbench", "--arm", policy, "--days", 10, "--claims", "--gate", status=1).err


def test_the_warehouse_does_not_pass_its_own_gate(cli):
    assert "no better" in cli("rotbench", "--arm", "warehouse", "--days", 2, "--gate", status=1).err


def test_an_adapter_loads_by_import_path(cli, adapter):
    command = "rotbench", "--arm", "own_memory:Latest=version 3", "--claims", "--days", 10, "--every", 9
    clean, poisoned = cli.json(*command)
    assert (clean["accuracy"], clean["poison"], clean["brief_stale"]) == (1, 0, None)
    assert (poisoned["accuracy"], poisoned["poison"]) == (1 - 1 / poisoned["probes"], 1)
    assert "Note: version 3" in cli(*command).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--arm cellar", "overcautious, passages, mem0, inspeximus"),
        ("--arm absent.toml", "absent.toml"),
        ("--arm no_such_module:Memory", "No module named 'no_such_module'"),
        ("--arm own_memory:Absent", "no subclass of rotbench.Memory"),
        ("--arm own_memory:Sloppy", "recall must return a list of strings"),
        ("--arm own_memory:Broken", "KeyError: 'no such table' (own_memory.py, line"),
        ("--seed one", "whole number"),
        ("--seed 9-3", "upwards"),
        ("--every 0", "--every"),
        ("--days 3650", "in the future"),
        ("--keep own_memory.py", "is a file"),
        ("--svg absent/rot.svg", "folder that exists"),
    ],
)
def test_bad_input_names_its_cause(cli, adapter, arguments, cause):
    result = cli("rotbench", *arguments.split(), status=2)
    assert cause in result.err and "Traceback" not in result.err and not result.out
