import json
from dataclasses import replace

import numpy as np
import pytest

from memscope_store.base.embedding import unit_length
from memscope_store.base.errors import InputError
from memscope_store.operators.topics import TopicTuning, topic_step
from rotbench import frontier
from rotbench.frontier import Results, judge, scalars, vectors


@pytest.fixture(scope="module")
def results():
    """The whole run, with two runs an attack and random directions for embeddings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scalars, "ATTACK_SEEDS", range(2))
        patch.setattr(vectors, "uncentred", lambda turns: np.random.default_rng(0).normal(size=(len(turns), 48)))
        return frontier.run_frontier(["a turn"] * 100)


@pytest.mark.parametrize(
    ("operator", "published"),
    [("gate", (0.56, 0.50, 0.52)), ("ewma", (0.84, 2.28, 22.3)), ("mean", (0.20, 0.56, 5.53))],
)
def test_the_published_spike_table(results, operator, published):
    assert [results.error("spike", operator, scale) for scale in (5, 15, 150)] == pytest.approx(published, rel=0.02)


@pytest.mark.parametrize(
    ("operator", "tuning", "expected"),
    [
        ("mean", "", (5.444, 0.132)),
        ("ewma", "rate=0.1", (0.411, 0.618)),
        ("gate", "support=4", (0.350, 0.402)),
        ("gate", "gate_rate=0.2", (0.379, 0.272)),
        ("median", "window=11", (0.342, 0.319)),
        ("two-channel", "run=1", (0.296, 0.675)),
        ("two-channel", "run=3", (0.360, 0.191)),
        ("two-channel", "run=8", (0.472, 0.189)),
        ("confirm", "run=3", (0.221, 0.185)),
    ],
)
def test_jumps_and_poison_match_an_independent_implementation(results, operator, tuning, expected):
    found = [results.error(world, operator, tuning=tuning) for world in ("jump", "poison")]
    assert found == pytest.approx(expected, abs=0.001)


def test_delays_match_an_independent_calculation(results):
    at_two_sigma = [each.error for each in results if each.experiment.startswith("delay") and each.setting == 2]
    assert at_two_sigma == pytest.approx([8.16, 4.56, 34.2, 11.5, 45.2, 7.46, 20.6], rel=0.03)


def test_a_flood_beats_timing_but_not_a_quorum_until_names_are_forged(results):
    assert results.error("attack", "two-channel", scalars.FLOOD) == pytest.approx(8.03, rel=0.05)
    for tuning in (scalars.KNOWN_NOISE, ""):
        assert results.error("attack", "quorum", scalars.FLOOD, tuning) < 0.3
        assert results.error("attack", "quorum", scalars.CREEP, tuning) < 0.6
        assert results.error("attack", "quorum", scalars.FORGED, tuning) > 7


def test_a_verdict_follows_the_figures(results):
    def verdict_with(errors):
        changed = [
            replace(each, error=errors[each.setting]) if (each.experiment, each.operator) == ("spike", "gate") else each
            for each in results
        ]
        return judge(Results(changed))[0].verdict

    assert judge(results)[0].verdict == "in part"
    assert verdict_with(dict.fromkeys(scalars.SCALES, 0.5)) == "held"
    assert verdict_with({scale: scale for scale in scalars.SCALES}) == "failed"


def test_the_command_prints_figures_and_claims(results, cli, monkeypatch):
    monkeypatch.setattr(frontier, "run_frontier", lambda turns, progress: results)
    text, claims = cli("frontier").out, cli.json("frontier", "--claims")
    assert all(claim["claim"] in text for claim in claims)
    assert "0.556" in text and "◐ in part" in text and "┤" in text and "11 claims" in text
    first = {"experiment": "spike", "operator": "gate", "setting": 5, "error": pytest.approx(0.557, abs=0.001)}
    assert cli.json("frontier")[0] == {**first, "tuning": ""}


def test_the_experiments_decay_is_a_topic_slots():
    readings, state = unit_length(np.random.default_rng(1).normal(size=(40, 1, 8))), None
    for reading, estimate in zip(readings, vectors.follow(readings, 0.08), strict=True):
        state = topic_step(TopicTuning(), state, reading[0].tolist()).state
        assert state["vector"] == pytest.approx(estimate[0], abs=1e-5)


def test_turns_come_as_a_list_or_as_lines(tmp_path):
    texts, file = [f"Turn {n}." for n in range(25)], tmp_path / "turns"
    for content in (json.dumps(texts * 2), "\n".join(json.dumps({"text": text}) for text in texts)):
        file.write_text(content)
        assert vectors.read_turns(file) == texts
    for content, cause in ((json.dumps(texts[:3]), "3 distinct turns"), ("[1]", "line 1: a turn is"), ("hi", "JSON")):
        file.write_text(content)
        with pytest.raises(InputError, match=cause):
            vectors.read_turns(file)
