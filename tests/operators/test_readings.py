import json
import math
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memscope_store.base.errors import InputError
from memscope_store.operators.stepping import step, trace
from memscope_store.operators.tuning import OPERATORS, Tuning
from memscope_store.operators.window import windows

every_operator = pytest.mark.parametrize("operator", OPERATORS)


def run(tuning, values, speakers="abc", state=None):
    """The state passes through JSON, as it does in the log."""
    steps = []
    for n, value in enumerate(values):
        steps.append(step(tuning, state, value, speakers[n % len(speakers)]))
        state = json.loads(json.dumps(steps[-1].state, allow_nan=False))
    return steps


def noisy(seed, *levels, sd=1):
    random = Random(seed)
    return [random.gauss(level, sd) for level, length in levels for _ in range(length)]


def where(steps, outcome):
    return [n for n, each in enumerate(steps) if each.outcome == outcome]


@every_operator
def test_a_real_jump_is_one_new_level_and_noise_is_none(operator):
    for seed in range(100, 105):
        steps = run(Tuning(operator), noisy(seed, (50, 60), (70, 140)))
        (level,) = where(steps, "level")
        assert level >= 60
        assert steps[level].evidence["was"] == pytest.approx(50, abs=1.5)
        assert abs(steps[level].estimate - 70) < abs(steps[level].estimate - 50) + 2


@every_operator
def test_a_spike_is_never_a_new_level(operator):
    values = noisy(1, (50, 120))
    values[40], values[80] = 1e9, -400
    assert not where(run(Tuning(operator), values), "level")


@pytest.mark.parametrize("operator", ["confirm", "gate", "two-channel", "cusum", "quorum"])
def test_a_spike_is_gated_and_moves_nothing(operator):
    *_, before, spike = run(Tuning(operator), [*noisy(2, (10, 30), sd=0.2), 500])
    assert (spike.outcome, spike.estimate) == ("gated", pytest.approx(before.estimate, abs=0.05))
    assert "490 from the estimate, tolerance 0." in spike.reason


def test_a_steady_climb_is_followed_without_new_levels():
    steps = run(Tuning(), range(100))
    assert not where(steps, "level")
    assert steps[-1].estimate == pytest.approx(90, abs=0.1)


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        ([10] * 20 + [20] * 20 + [10] * 20, 2),
        ([10] * 20 + [20] * 5 + [30] * 20, 2),
        ([10] * 5 + [20] * 20, 1),
        ([0] * 20 + [1] * 20, 1),
        ([1e6] + [10] * 20, 0),
    ],
)
def test_confirm_counts_the_levels_of_exact_data(values, levels):
    steps = run(Tuning(), values)
    assert (len(where(steps, "level")), steps[-1].estimate) == (levels, values[-1])


@pytest.mark.parametrize("operator", ["confirm", "gate", "two-channel", "cusum", "quorum"])
@pytest.mark.parametrize(("level", "near", "far"), [(100, 100.1, 110), (0, 0.001, 1), (-0.002, -0.00201, -0.004)])
def test_constant_data_has_a_tolerance(operator, level, near, far):
    steps = run(Tuning(operator), [level] * 20 + [near, level, far])
    assert [each.outcome for each in steps[20:]] == ["accepted", "accepted", "gated"]


def test_a_count_that_flickers_by_one_is_not_gated_for_it():
    assert where(run(Tuning(), [5] * 12 + [6, 5, 5, 4, 5, 6, 5, 5, 9]), "gated") == [12, 20]


def test_the_floor_is_the_least_tolerance():
    values = [*noisy(3, (10, 30), sd=0.1), 13]
    assert [run(Tuning(floor=floor), values)[-1].outcome for floor in (0, 5)] == ["gated", "accepted"]


def test_confirm_needs_the_run_to_agree_and_two_channel_does_not():
    values = [*noisy(4, (10, 30), sd=0.2), 1e3, 1e6, 1e9]
    assert run(Tuning(), values)[-1].estimate == pytest.approx(10, abs=0.3)
    assert run(Tuning("two-channel"), values)[-1].estimate == pytest.approx(5e8, rel=0.01)


def test_a_quorum_counts_speakers_not_readings():
    tuning = Tuning("quorum")
    settled = run(tuning, noisy(5, (0, 40)))[-1].state
    alone = run(tuning, noisy(6, (12, 30), sd=0.3), ["Eve", "eve "], settled)
    assert {each.outcome for each in alone} == {"gated"}
    assert "support 1 of 2 speakers needed" in alone[-1].reason
    assert step(tuning, alone[-1].state, 12, "bob").outcome == "level"


def test_a_flooding_speaker_cannot_widen_the_quorums_tolerance():
    values, random = noisy(7, (0, 600)), Random(7)
    speakers = ["eve" if n > 50 and n % 3 else "abcd"[n % 4] for n in range(600)]
    spread = [n / 40 * random.random() if speaker == "eve" else values[n] for n, speaker in enumerate(speakers)]
    assert run(Tuning("quorum"), spread, speakers)[-1].evidence["tolerance"] < 6


def test_cusum_notices_a_shift_that_is_within_the_tolerance():
    steps = run(Tuning("cusum", sigma=1, rate=0.001), [0] * 20 + [2] * 4)
    assert [round(each.estimate) for each in steps[-2:]] == [0, 2]


@every_operator
def test_the_experiments_trace_is_the_stores_step(operator):
    values, tuning = noisy(8, (0, 40), (30, 2), (0, 20), (15, 40)), Tuning(operator)
    speakers = ["abc"[n % 3] for n in range(len(values))]
    assert trace(tuning, windows(tuning, values, speakers)) == [each.estimate for each in run(tuning, values)]


@every_operator
def test_any_operator_carries_on_from_any_other(operator):
    for earlier in OPERATORS:
        state = run(Tuning(earlier, window=21), noisy(9, (50, 40)))[-1].state
        steps = run(Tuning(operator), noisy(10, (50, 15)), state=state)
        assert not where(steps, "level")
        assert all(abs(each.estimate - 50) < 2 for each in steps)
        assert len(steps[-1].state["recent"]) == 11


@every_operator
@settings(max_examples=25)
@given(st.lists(st.sampled_from([1.7e308, -1.7e308, 0, 5e-324]) | st.floats(-1e308, 1e308), min_size=15, max_size=40))
def test_any_finite_readings_give_finite_answers_within_their_range(operator, values):
    for each in run(Tuning(operator), values):
        assert min(values) - 1e-300 <= each.estimate <= max(values) + 1e-300
        assert all(map(math.isfinite, each.evidence.values()))


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf, 10**400, "5", True, None])
def test_only_finite_numbers_are_readings(value):
    with pytest.raises(InputError, match="finite number"):
        step(Tuning(), None, value)


@pytest.mark.parametrize(
    ("tuning", "message"),
    [
        (Tuning("kalman"), "use one of: confirm, mean"),
        (Tuning(rate=0), "reading.rate takes a number from 0.0001 to 1"),
        (Tuning(window=2.5), "whole number from 1 to 101"),
        (Tuning("gate", support=12), r"reading.window \(11\)"),
        (Tuning("cusum", cusum_clip=1), "above reading.cusum_slack"),
    ],
)
def test_a_bad_tuning_names_what_is_valid(tuning, message):
    with pytest.raises(InputError, match=message):
        tuning.check()
