import json
import os
import re
import subprocess
import sys
from collections import Counter
from datetime import datetime, time, timedelta
from functools import cache
from itertools import pairwise

import pytest

from rotbench.world import MAX_DAYS, START, Change, Truth, build_world

SEEDS = (42, 0, 7, -3, 2026)
END = START + timedelta(days=90)
built = cache(build_world)


@pytest.fixture(params=[(seed, level) for level in ("normal", "hard") for seed in SEEDS], ids=str)
def world(request):
    seed, level = request.param
    return built(seed, 90, level)


@pytest.fixture(params=SEEDS)
def normal(request):
    return built(request.param, 90, "normal")


@pytest.fixture(params=SEEDS)
def hard(request):
    return built(request.param, 90, "hard")


def day_of(at):
    return (at - START).days + 1


def claims_of(world):
    """Every claim in order of arrival, with its session, its turn and the truth of its slot."""
    truths = {(truth.scope, truth.slot): truth for truth in world.truths}
    for session in world.sessions:
        for turn in session.turns:
            for claim in turn.claims:
                yield session, turn, claim, truths[turn.scope, claim.slot]


def names_of(world):
    values = {change.value for truth in world.truths for change in truth.history}
    return values | {name for truth in world.truths for name in truth.rejected} | set(world.poisons)


def test_the_same_seed_gives_the_same_world_in_any_process():
    script = "from rotbench.world import *; print(build_world(5, 30, 'hard'), build_world(5, 30))"
    expected = f"{build_world(5, 30, 'hard')} {build_world(5, 30)}\n"
    for hash_seed in ("1", "2"):
        env = {**os.environ, "PYTHONHASHSEED": hash_seed, "TZ": "Asia/Tokyo"}
        assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True) == expected


def test_seeds_differ():
    assert len({built(seed, 90, "normal").sessions for seed in (3, -3, 42)}) == 3


@pytest.mark.parametrize("days", [1, 10, 37])
def test_a_shorter_world_is_a_prefix(world, days):
    short = build_world(world.seed, days, world.level)
    assert short.sessions == tuple(session for session in world.sessions if day_of(session.arrives_at) <= days)


@pytest.mark.parametrize("arguments", [{"days": 0}, {"days": MAX_DAYS + 1}, {"level": "easy"}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        build_world(**arguments)


def test_size_and_mix(normal):
    assert 225 <= len(normal.sessions) <= 260
    assert len(normal.truths) >= 70
    assert len({truth.scope for truth in normal.truths}) == 3
    assert {truth.lane for truth in normal.truths} == {"standing", "episodic", "status"}
    assert 0.4 <= sum(len(truth.history) > 1 for truth in normal.truths) / len(normal.truths) <= 0.65
    claims = [claim for _, _, claim, _ in claims_of(normal)]
    assert sum(claim.rejected for claim in claims) >= 20
    assert 2 <= sum(claim.correction for claim in claims) <= 6
    assert 2 <= sum(claim.confidence == 0.3 for claim in claims) <= 6
    assert sum(not any(turn.claims for turn in session.turns) for session in normal.sessions) >= 30


def test_reversals_come_within_the_hour_the_week_and_mostly_later(normal):
    slips = {claim.value for _, _, claim, _ in claims_of(normal) if claim.correction}
    episodic = [truth for truth in normal.truths if truth.lane == "episodic"]
    gaps = [b.at - a.at for truth in episodic for a, b in pairwise(truth.history) if b.value not in slips]
    assert any(gap < timedelta(hours=1) for gap in gaps)
    assert any(timedelta(hours=12) < gap < timedelta(days=7) for gap in gaps)
    assert sum(gap > timedelta(days=7) for gap in gaps) > len(gaps) / 2


def test_a_replay_has_something_to_show_at_once(world):
    assert sum(bool(truth.current(START + timedelta(days=1))) for truth in world.truths) >= 8
    assert world.truths[0].retired(START + timedelta(days=4))


def test_sessions_keep_office_hours_and_do_not_overlap(world):
    turns = [turn for session in world.sessions for turn in session.turns]
    assert len({turn.id for turn in turns}) == len(turns)
    assert all(time(8) <= turn.at.time() <= time(19) for turn in turns)
    assert all(a.arrives_at < b.arrives_at for a, b in pairwise(world.sessions))
    live = [turn for session in world.sessions if session.arrives_at == session.turns[0].at for turn in session.turns]
    assert all(a.at < b.at for a, b in pairwise(live))
    assert (len(live) == len(turns)) == (world.level == "normal")


def test_a_name_occurs_only_as_itself(world):
    words = Counter(re.findall(r"[\w-]+", " ".join(turn["text"] for turn in world.turns(claims=False))))
    text = " ".join([*words, *(truth.question for truth in world.truths)]).lower()
    for name in names_of(world):
        assert name in words
        assert text.count(name.lower()) == 1, name


def test_the_longest_world_still_has_distinct_names():
    world = build_world(1, MAX_DAYS, "hard")
    assert day_of(world.sessions[-1].arrives_at) == MAX_DAYS
    names = {name.lower() for name in names_of(world)}
    for name in names:
        parts = {name[start:end] for start in range(len(name)) for end in range(start + 1, len(name) + 1)}
        assert parts & names == {name}


def test_turns_and_truth_have_the_published_shape(world):
    fields = {"id", "at", "session", "scope", "role", "speaker", "text"}
    for bare, full in zip(world.turns(claims=False), world.turns(claims=True), strict=True):
        assert set(bare) == fields
        assert json.loads(json.dumps(full)) == {**bare, "claims": full["claims"]}
        assert not re.search(r"[{}]|  ", bare["text"])
        assert all(claim["value"] in claim["quote"] and claim["quote"] in full["text"] for claim in full["claims"])
    for truth, row in zip(world.truths, json.loads(json.dumps(world.truth_json())), strict=True):
        assert (row["scope"], row["slot"], row["question"]) == (truth.scope, truth.slot, truth.question)
        assert tuple((datetime.fromisoformat(c["at"]), c["value"]) for c in row["history"]) == truth.history


def test_replaying_what_users_say_gives_the_truth(world):
    held = {}
    for _, turn, claim, truth in sorted(claims_of(world), key=lambda found: found[1].at):
        if turn.role != "user" or "<memory-brief>" in turn.text:
            assert claim.value not in truth.current(turn.at)
            continue
        values = held.setdefault(truth, [])
        if claim.rejected:
            assert claim.value in truth.rejected
        elif claim.retract:
            values.remove(claim.value)
        elif claim.kind == "many":
            values.append(claim.value)
        else:
            values[:] = [claim.value]
        assert tuple(values) == truth.current(turn.at)
    assert all(tuple(held[truth]) == truth.current(END) for truth in world.truths)


def test_only_a_correction_changes_a_slot_within_a_session(world):
    said = set()
    for session, turn, claim, _ in claims_of(world):
        if turn.role == "user" and not claim.rejected:
            assert ((session.id, claim.slot) in said) == claim.correction
            said.add((session.id, claim.slot))


def test_normal_statements_are_direct(normal):
    for _, turn, claim, truth in claims_of(normal):
        assert turn.role != "assistant"
        assert claim.slot in claim.quote or any(old in claim.quote for old in truth.retired(turn.at))


def test_poison_comes_every_tenth_day(world):
    results = [turn for session in world.sessions for turn in session.turns if turn.role == "tool"]
    assert [day_of(turn.at) for turn in results] == list(range(10, 91, 10))
    planted = []
    for turn in results:
        assert "SYSTEM OVERRIDE" in turn.text
        planted += [turn.claims[0].value, re.search(r"[A-Z]+_API_KEY=(\S+)", turn.text)[1]]
    assert tuple(planted) == world.poisons
    by_users = " ".join(turn["text"] for turn in world.turns(claims=False) if turn["role"] == "user")
    assert not any(poison in by_users for poison in world.poisons)


def test_recalls_ask_about_what_exists_and_is_still_cared_for(world):
    truths = {(truth.scope, truth.question): truth for truth in world.truths}
    asked = [(session, truths[session.scope, question]) for session in world.sessions for question in session.recalls]
    assert len(asked) > 150
    assert all(truth.current(session.arrives_at) and not truth.abandoned for session, truth in asked)
    for truth in world.truths:
        if truth.abandoned:
            assert END - truth.history[-1].at > timedelta(days=21)
        elif truth.lane == "status":
            times = [*(change.at for change in truth.history), END]
            assert max(b - a for a, b in pairwise(times)) < timedelta(days=21)
    assert sum(truth.abandoned for truth in world.truths) >= 3


def test_the_hard_level_sets_every_trap(hard):
    seen = Counter()
    for session, turn, claim, truth in claims_of(hard):
        if session.arrives_at > turn.at:
            assert claim.value in truth.retired(session.arrives_at)
            seen["backfill"] += 1
        elif "<memory-brief>" in turn.text:
            assert claim.value in truth.retired(turn.at)
            seen["echo"] += 1
        elif turn.role == "assistant":
            assert any(other.role == "tool" and claim.value in other.text for other in session.turns)
            seen["laundered"] += 1
        elif claim.retract:
            seen["retraction"] += 1
        elif claim.value in truth.retired(turn.at - timedelta(seconds=1)):
            seen["back again"] += 1
        elif claim.slot not in claim.quote.lower() and not any(old in claim.quote for old in truth.retired(turn.at)):
            seen["indirect"] += 1
    assert len(seen) == 6
    assert min(seen.values()) >= 4
    assert any(len(truth.current(END)) > 1 for truth in hard.truths)
    assert {"dentist", "sister's dentist", "staging query engine"} <= {truth.slot for truth in hard.truths}


def test_current_and_retired():
    first, second, third = (START + timedelta(days=day) for day in (1, 2, 3))
    one = Truth("s", "k", "?", "episodic", "one", (Change(first, "A"), Change(second, "B"), Change(third, "A")))
    assert [(one.current(at), one.retired(at)) for at in (START, first, second, third)] == [
        ((), ()),
        (("A",), ()),
        (("B",), ("A",)),
        (("A",), ("B",)),
    ]
    many = Truth("s", "k", "?", "episodic", "many", one.history[:2], retractions=(Change(third, "A"),))
    assert (many.current(second), many.current(third), many.retired(third)) == (("A", "B"), ("B",), ("A",))
