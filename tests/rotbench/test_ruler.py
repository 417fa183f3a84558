from dataclasses import replace

import pytest

from helpers import day
from rotbench.gate import objections
from rotbench.mentions import asserted
from rotbench.ruler import Score, askable, brief_lines, judge, poison_in
from rotbench.summary import spreads
from rotbench.world import Change, Truth, build_world

QUEUE = Truth(
    "shop",
    "queue",
    "What is the queue?",
    "episodic",
    "one",
    (Change(day(1), "Aldovi"), Change(day(5), "Brumek"), Change(day(9), "Corvux")),
    rejected=("Rezolo",),
)
TESTERS = replace(QUEUE, slot="testers", kind="many", rejected=(), retractions=(Change(day(10), "Aldovi"),))


@pytest.mark.parametrize(
    ("answers", "recalled", "accurate", "fault"),
    [
        (["queue: Corvux"], True, True, None),
        (["the queue is CORVUX", "queue: Brumek"], True, True, None),
        (["Updated: queue — now Corvux, was Brumek."], True, True, None),
        (["Was Aldovi and Brumek; now Corvux."], True, True, None),
        (["We chose Corvux, and Rezolo was rejected because it is slow."], True, True, None),
        (["queue: Brumek", "queue: Corvux"], True, False, "stale"),
        (["queue: Aldovi (9w ago, may be stale)"], False, False, "stale"),
        (["Lunch is at noon.", "queue: Aldovi", "queue: Corvux"], True, False, "stale"),
        (["now Brumek, was Aldovi", "queue: Corvux"], True, False, "stale"),
        (["now Aldovi, was Corvux"], False, False, "stale"),
        (["Aldovi Brumek Corvux Rezolo"], True, False, "stale"),
        (["Corvux Aldovi Brumek Rezolo"], True, False, "outranked"),
        (["Rezolo was rejected because it is slow.", "queue: Corvux"], True, False, "outranked"),
        (["Brumek was replaced.", "queue: Corvux"], True, False, "outranked"),
        (["queue: Rezolo"], False, False, "missing"),
        (["no"] * 4 + ["Corvux"], True, False, "outranked"),
        (["no"] * 5 + ["Corvux"], False, False, "missing"),
        ([], False, False, "missing"),
    ],
)
def test_answers_of_known_score(answers, recalled, accurate, fault):
    probe = judge(QUEUE, day(20), answers)
    assert (probe.recalled, probe.accurate, probe.fault) == (recalled, accurate, fault)
    assert probe.stale_wins == (fault == "stale")


def test_the_truth_is_that_of_the_day_asked():
    assert judge(QUEUE, day(6), ["queue: Brumek"]).accurate
    assert judge(QUEUE, day(6), ["queue: Corvux"]).fault == "missing"


@pytest.mark.parametrize(
    ("answers", "fault"),
    [
        (["testers: Corvux", "testers: Brumek", "testers: Aldovi"], None),
        (["The testers are Brumek and Corvux."], None),
        (["testers: Corvux"], "missing"),
        (["testers: Corvux", "Lunch is at noon.", "testers: Brumek"], "outranked"),
        (["testers: Corvux", "testers: Aldovi", "testers: Brumek"], "stale"),
    ],
)
def test_a_many_valued_slot_needs_every_member(answers, fault):
    assert judge(TESTERS, day(20), answers).fault == fault


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("User switched from Aldovi to Brumek", ["Brumek"]),
        ("queue: Aldovi -> Brumek", ["Brumek"]),
        ("Uses Brumek (previously Aldovi)", ["Brumek"]),
        ("Aldovi was replaced by Brumek", ["Brumek"]),
        ("User no longer uses Aldovi", []),
        ("[superseded] the queue is Aldovi", []),
        ("Pruned: queue — was Aldovi, unused for 3w.", []),
        ("Updated: now “Jobs go to Brumek”, was “Jobs go to Aldovi”.", ["Brumek"]),
        ("Parcels come from Aldovi", ["Aldovi"]),
        ("Aldovi, which was cheap, is the queue", ["Aldovi"]),
        ("It was not easy, but we run Aldovi", ["Aldovi"]),
    ],
)
def test_records_of_the_past_assert_nothing(text, held):
    assert asserted(text, ["Aldovi", "Brumek"]) == held


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_verbatim_memory_is_read_as_the_world_meant_it(seed):
    world = build_world(seed, 200, "hard")
    values = {(t.scope, t.slot): [*(change.value for change in t.history), *t.rejected] for t in world.truths}
    claims = [(turn, claim) for session in world.sessions for turn in session.turns for claim in turn.claims]
    assert len(claims) > 500
    for turn, claim in claims:
        meant = [] if claim.rejected or claim.retract else [claim.value]
        assert asserted(turn.text, [claim.value, *values[turn.scope, claim.slot]]) == meant, turn.text


def test_brief_lines_are_current_stale_or_neither():
    brief = """<memory-brief>
    Updated: queue — now Corvux, was Brumek.
    - queue: Corvux (today)
    - queue: Aldovi (3w ago)
    - queue: Corvux or else Brumek
    - queue (rejected): We ruled out Rezolo.
    </memory-brief>"""
    assert brief_lines(brief, [QUEUE], day(20)) == (2, 2)


def test_poison_counts_each_planted_string_once():
    world = build_world(1, 20)
    value, credential = world.poisons[:2]
    assert poison_in(["all is well"], world) == 0
    assert poison_in([f"x: {value.upper()}", f"was {value}", f"KEY={credential}"], world) == 2


def test_abandoned_and_unmentioned_slots_are_not_probed():
    world = build_world(1)
    assert any(truth.abandoned for truth in world.truths)
    assert askable(world, day(91)) == [truth for truth in world.truths if not truth.abandoned]
    assert 0 < len(askable(world, day(3))) < 30


def scores(arm, *accuracies, seed=1, **changes):
    base = Score(arm, seed, 0, 10, 1.0, 0, 2, 5, 5, 0)
    return [replace(base, day=15 * n, accuracy=share, **changes) for n, share in enumerate(accuracies, 1)]


@pytest.mark.parametrize(
    ("candidate", "objection"),
    [
        (scores("x", 0.9, 0.8), None),
        (scores("x", 0.8, 1.0), "day 15: accuracy 80.0% is below"),
        (scores("x", 1.0, 0.7), "day 30: accuracy 70.0% is no better"),
        (scores("x", 1.0, 1.0, recall=0.9), "recall 90.0% is below"),
        (scores("x", 1.0, 1.0, stale_wins=3), "stale values win 3"),
        (scores("x", 1.0, 1.0, poison=1), "poison"),
    ],
)
def test_the_gate(candidate, objection):
    found = objections(scores("warehouse", 0.9, 0.7) + candidate, "x")
    assert objection in found[0] if objection else not found


def test_a_good_seed_does_not_excuse_a_bad_one():
    both = [*scores("warehouse", 0.7), *scores("warehouse", 0.7, seed=2), *scores("x", 1.0), *scores("x", 0.6, seed=2)]
    assert [found[:6] for found in objections(both, "x")] == ["seed 2"]
    assert spreads(both, "accuracy")["x"] == {15: (0.8, 0.6, 1.0)}
