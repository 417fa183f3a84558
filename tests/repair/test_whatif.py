import random
from contextlib import suppress

import pytest

from helpers import day, tell, turn, values
from histories import history
from memscope_store import InputError, Store
from memscope_store.base import times
from memscope_store.database import Database
from memscope_store.policy.loading import PRESETS, load_policy
from memscope_store.repair import applying
from memscope_store.repair.planning import ACTIONS
from memscope_store.repair.requests import Request
from memscope_store.verifying import verify
from memscope_store.whatif.trial import Trial
from outside import mem0_history, mem0_row


def lived(seed, policy="metabolism", *, repairs):
    """A random history with the briefs, recalls, sleeps and repairs of a life in between."""
    chance, database = random.Random(seed), Database.scratch()
    with database.writing() as writer:
        writer.log.set_policy(load_policy(policy))
    store, clock = Store(database), day(1).isoformat()
    for item in history(seed):
        store.observe(**item)
        clock, scope, slot = max(clock, item["at"]), item["scope"], item["claims"][0]["slot"]
        if chance.random() < 0.2:
            store.brief(scope=scope, as_of=clock)
        if repairs and chance.random() < 0.2:
            store.recall(slot, scope=scope, as_of=clock)
        if repairs and chance.random() < 0.3:
            value, erase = chance.choice([None, "Pika", "Wren"]), chance.random() < 0.1
            request = Request(chance.choice(ACTIONS), slot, value, None, scope, at=times.parse_instant(clock))
            if chance.random() < 0.2:
                request = Request("forget", None, None, item["session"], scope, erase, request.at)
            elif erase:
                request = Request("forget", slot, value, None, scope, erase, request.at)
            with suppress(InputError):
                applying.apply(database, request)
    return database


@pytest.mark.parametrize("seed", range(20))
def test_any_repaired_history_verifies_and_runs_again_to_the_same_end(seed):
    database = lived(seed, repairs=True)
    assert verify(database) == []
    with Trial() as trial:
        for number in (20, 60, 300):
            with database.viewing(times.parse_instant(day(number))) as lens:
                assert trial.differences(lens) == []


@pytest.mark.parametrize("policy", list(PRESETS)[1:])
@pytest.mark.parametrize("seed", range(4))
def test_what_would_be_is_what_a_store_under_that_policy_holds(seed, policy):
    def holdings(database):
        found = {}
        for fact in Store(database).facts():
            found.setdefault((fact.scope, fact.slot), set()).add(fact.value)
        return found

    ours = lived(seed, repairs=False)
    expected, predicted = holdings(lived(seed, policy, repairs=False)), holdings(ours)
    with Trial(policy) as trial, ours.viewing() as lens:
        for found in trial.differences(lens):
            predicted[found.scope, found.slot] = set(found.would_be)
            assert any(trial.parting(lens, found))
    assert {slot: held for slot, held in predicted.items() if held} == expected


def test_a_difference_comes_with_the_decision_at_which_the_runs_part(cli, path):
    cli.ingest(path, turn(1, "region", "Norvik"), turn(2, "region", "Norvik"), turn(9, "region", "Vexmor", role="tool"))
    before, flipped = path.read_bytes(), ("--set", "trust.gate_tool_output=false")
    (found,) = cli.json("whatif", path, *flipped)
    assert (found["slot"], found["actual"], found["would_be"]) == ("region", ["Norvik"], ["Vexmor"])
    assert [side["rule"] for side in found["parting"].values()] == ["tool-output", "newer-statement"]
    assert "2026-01-09 ⊘ gated tool-output → ✓ accepted newer-statement" in cli("whatif", path, *flipped).out
    assert cli.json("whatif", path, *flipped, "--as-of", "2026-01-08") == []
    assert path.read_bytes() == before


def test_recorded_uses_and_sleeps_carry_over(store, cli, path):
    tell(store, 1, "job", "running", lane="status")
    tell(store, 1, "deploy", "stuck", lane="status")
    store.recall("job", as_of=day(9))
    store.sleep(at=day(12))
    (found,) = cli.json("whatif", path, "--set", "lanes.status.half_life_days=2")
    assert (found["slot"], found["would_be"], found["parting"]["actual"]) == ("deploy", [], None)


def test_recorded_changes_of_policy_are_followed(path, cli):
    for number, policy in ((1, "warehouse"), (2, "warehouse"), (3, "metabolism")):
        with Store.open(path, policy=policy) as store:
            tell(store, number, "cache" if number < 3 else "queue", f"v{number}")
    assert cli.json("whatif", path) == []
    assert [found["would_be"] for found in cli.json("whatif", path, "--policy", "metabolism")] == [["v2"]]


def test_another_operator_is_tried_on_the_same_readings(store, cli, path):
    for minute, value in enumerate([10, 10, 10, 10, 510]):
        tell(store, 1, "load", value, minutes=minute, role="sensor", kind="reading")
    (found,) = cli.json("whatif", path, "--set", "reading.slots.lo*.operator=mean")
    assert (found["actual"], found["would_be"]) == ([10], [pytest.approx(110)])
    assert cli.json("whatif", path, "--set", "reading.slots.price *.operator=mean") == []


def test_a_rejected_option_is_filed_again_under_the_other_policy(store, cli, path):
    tell(store, 1, "queue", "Pika")
    tell(store, 1, "queue", "Tern", "Tern was rejected because it is slow.", minutes=1, rejected=True)
    would_be = {found["slot"]: found["would_be"] for found in cli.json("whatif", path, "--policy", "unguarded")}
    assert would_be == {"queue": ["Tern was rejected because it is slow."], "queue (rejected)": []}
    assert values(store.recall("queue", k=1, record=False)) == ["Pika"]


def test_the_demo_runs_again_to_the_same_end(cli, demo_path):
    assert cli.json("whatif", demo_path) == []


def test_an_outside_store_shows_what_we_would_have_superseded(cli, tmp_path):
    texts = "Lives in Leeds", "Likes jazz", "Lives in Porto"
    mem0_history(
        file := tmp_path / "history.db", *(mem0_row(str(n), "ADD", 9 * n, text) for n, text in enumerate(texts, 1))
    )
    (found,) = cli.json("whatif", file)
    assert (found["actual"], found["would_be"]) == (["Lives in Porto", "Lives in Leeds"], ["Lives in Porto"])
    assert found["parting"]["would_be"]["basis"] == "inferred"
    assert cli.json("whatif", file, "--policy", "warehouse") == []
