"""Repairs on facts that a statement in another slot has replaced, or may have."""

import pytest

from helpers import day, on_disk, outcomes, tell, values
from links import note

OLD, NEW = "We're on Postgres.", "We finished the migration to MySQL last night."
ERASE = "--erase", "--yes"


def say(store, number, text, **more):
    return store.observe(text, at=day(number), session=f"day {number}", **more)


def doubted(store):
    return [fact.value for fact in store.facts() if "possibly-outdated" in fact.flags]


@pytest.fixture
def pair(store, path):
    """The old fact, and the newer one that casts doubt on it."""
    tell(store, 1, "database", "Postgres")
    note(path, 9, NEW, doubts=store.facts()[0])
    return sorted(store.facts(), key=lambda fact: fact.id)


@pytest.fixture
def replaced(store, path):
    """A note, and the id of the one that retired it."""
    note(path, 1, "Ana reviews releases with Quendolin")
    (old,) = store.facts()
    return old, note(path, 9, "Ana now pairs up with Zorblatt", retires=old)


@pytest.mark.parametrize(("erased", "left"), [(0, "postgr"), (1, "mysql")])
def test_either_side_of_a_captured_suspicion_can_be_erased_alone(store, path, repair, erased, left):
    say(store, 1, OLD)
    assert "gated/suspected" in outcomes(say(store, 9, NEW))
    facts = sorted(store.facts(), key=lambda fact: fact.id)
    gone = facts.pop(erased)
    repair("forget", "--slot", gone.slot, "--value", gone.value, *ERASE)
    assert [(fact.receipt, fact.outdated_by) for fact in store.facts()] == [(facts[0].receipt, None)]
    assert not on_disk(path.parent, left)


def test_accepting_retires_the_old_fact_and_a_revert_keeps_the_newer(store, cli, path, repair, pair):
    old, new = pair
    assert repair("accept", "--slot", old.slot) == [f"superseded/outdated {old.value}"]
    assert cli.json("log", path, "--rule", "outdated")[0]["evidence"] == {"newer": new.id}
    assert values(store.facts()) == [new.value]
    assert repair("revert", "--slot", old.slot) == [f"accepted/restored {old.value}"]
    assert {fact.id: fact.outdated_by for fact in store.facts()} == {old.id: new.id, new.id: None}


def test_older_words_that_arrive_late_do_not_undo_an_accept(store, repair, pair):
    repair("accept", "--slot", pair[0].slot)
    assert tell(store, 2, pair[0].slot, pair[0].value) == ["superseded/backfill"]


def test_a_revert_does_not_bring_back_a_doubt_whose_statement_was_forgotten(store, repair, pair):
    old, new = pair
    repair("accept", "--slot", old.slot)
    repair("forget", "--slot", new.slot)
    repair("revert", "--slot", old.slot)
    assert (values(store.facts()), doubted(store)) == ([old.value], [])


@pytest.mark.parametrize(("action", "rule", "confirmed"), [("dismiss", "dismissed", 1), ("confirm", "confirmed", 20)])
def test_dismissing_keeps_the_age_and_confirming_resets_it(store, repair, pair, action, rule, confirmed):
    old, _ = pair
    assert repair(action, "--slot", old.slot, "--value", old.value) == [f"accepted/{rule} {old.value}"]
    (kept,) = [fact for fact in store.facts() if fact.id == old.id]
    assert (kept.outdated_by, kept.confirmed_at) == (None, day(confirmed))
    assert any(fact.outdated_by for fact in store.facts(as_of=day(10)))


@pytest.mark.parametrize("action", ["accept", "dismiss"])
def test_a_fact_that_is_not_in_doubt_is_refused(cli, path, pair, action):
    assert f"nothing to {action}" in cli(action, path, "--slot", pair[1].slot, status=2).err


@pytest.mark.parametrize("erase", [(), ERASE], ids=["forget", "erase"])
@pytest.mark.parametrize("by", ["--slot", "--session"])
@pytest.mark.parametrize("moved_on", [False, True], ids=["current", "replaced"])
def test_taking_the_newer_statement_away_clears_the_flag(store, path, repair, pair, by, erase, moved_on):
    old, new = pair
    if moved_on:
        tell(store, 12, new.slot, "Something else")
    assert doubted(store) == [old.value]
    repair("forget", by, new.slot if by == "--slot" else "day 9", *erase)
    (kept,) = [fact for fact in store.facts() if fact.id == old.id]
    assert (kept.outdated_by, kept.receipt, kept.confirmed_at) == (None, old.receipt, day(1))
    gone = ("mysql", "finish", "night") if by == "--slot" or not moved_on else ()
    assert not (erase and any(on_disk(path.parent, part) for part in gone))


@pytest.mark.parametrize("by", ["--slot", "--session"])
def test_an_earlier_doubt_outlives_a_later_one(store, path, repair, pair, by):
    old, first = pair
    second = note(path, 12, "SQLite it is", doubts=old)
    assert {fact.id: fact.outdated_by for fact in store.facts()}[old.id] == second
    repair("forget", by, "SQLite it is" if by == "--slot" else "day 12")
    assert {fact.id: fact.outdated_by for fact in store.facts()}[old.id] == first.id


def test_forgetting_a_session_undoes_the_accept_of_its_suspicion(store, repair, pair):
    repair("accept", "--slot", pair[0].slot)
    repair("forget", "--session", "day 9")
    assert (values(store.facts()), doubted(store)) == ([pair[0].value], [])


def test_an_accept_can_be_run_again_after_the_newer_fact_was_erased(store, path, repair, pair):
    repair("accept", "--slot", pair[0].slot)
    repair("forget", "--slot", pair[1].slot, *ERASE)
    assert store.facts() == []
    assert not on_disk(path.parent, "mysql")


@pytest.mark.parametrize("by", ["--slot", "--session"])
def test_erasing_the_old_fact_leaves_the_newer_ones_receipt(store, path, repair, pair, by):
    old, new = pair
    repair("forget", by, old.slot if by == "--slot" else "day 1", *ERASE)
    assert [fact.receipt for fact in store.facts()] == [new.receipt]
    assert not on_disk(path.parent, "postgr")


def test_a_policy_that_keeps_everything_has_no_suspicion_to_accept(cli, path, repair, pair):
    repair("accept", "--slot", pair[0].slot)
    (difference,) = cli.json("whatif", path, "--policy", "warehouse")
    assert (difference["actual"], difference["would_be"]) == ([], [pair[0].value])


def test_a_note_that_was_replaced_from_another_slot_can_be_reverted(store, repair, replaced):
    old, newer = replaced
    assert repair("revert", "--slot", old.slot) == [f"accepted/restored {old.value}"]
    assert {fact.id for fact in store.facts()} == {old.id, newer}


@pytest.mark.parametrize(("by", "which"), [("--slot", "Ana reviews releases with Quendolin"), ("--session", "day 1")])
def test_erasing_a_replaced_note_leaves_its_successor_whole(store, path, repair, replaced, by, which):
    (before,) = store.facts()
    repair("forget", by, which, *ERASE)
    assert [fact.receipt for fact in store.facts()] == [before.receipt]
    assert not on_disk(path.parent, "quendol")


def test_erasing_a_successor_takes_its_words_from_the_note_that_it_replaced(store, path, repair, replaced):
    repair("forget", "--slot", store.facts()[0].slot, *ERASE)
    assert replaced[0].receipt in [fact.receipt for fact in store.facts(retired=True)]
    assert not any(on_disk(path.parent, part) for part in ("zorbl", "pairs up"))


@pytest.mark.parametrize("erase", [(), ERASE], ids=["forget", "erase"])
def test_a_forgotten_session_gives_back_what_it_replaced_in_other_slots(store, path, repair, replaced, erase):
    repair("forget", "--session", "day 9", *erase)
    assert [(fact.id, fact.receipt) for fact in store.facts()] == [(replaced[0].id, replaced[0].receipt)]
    assert on_disk(path.parent, "zorbl") != bool(erase)


def test_erasing_an_agreed_proposal_takes_its_words_from_the_assistants_turn(store, cli, path, repair):
    say(store, 1, "The build is green. I suggest we use Quendolin for the nightly jobs.", role="assistant")
    agreed = say(store, 1, "ok do it")[0]
    assert agreed.decision == "accepted"
    repair("forget", "--slot", agreed.slot, *ERASE)
    assert cli("source", path, 1).out == "The build is green. " + "*" * 48
    assert not any(on_disk(path.parent, part) for part in ("quendol", "nightl"))


def test_an_answer_loses_the_erased_words_that_it_took_from_its_question(store, path, repair):
    tell(store, 1, "clinic", "Harrowgates")
    say(store, 2, "Which bus do you take to Harrowgates?", role="assistant")
    answer = say(store, 2, "My bus is the Finch Express.")[0]
    repair("forget", "--slot", "clinic", *ERASE)
    assert values(store.facts()) == [answer.value]
    assert not on_disk(path.parent, "arrowg")
