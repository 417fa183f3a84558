"""Recall puts a later statement before the one that it takes up. No turn here makes a fact, so no flag helps."""

import pytest

from helpers import day, tell, values

OLD, NEW = "The harbour dues are 40 pounds a month.", "The harbour dues went up to 55 pounds."
ASKED = "What are the harbour dues a month?"


def say(store, number, text, *, minutes=0, **more):
    store.observe(text, at=day(number, minutes), **{"session": f"day {number}", "claims": [], **more})


def found(store, query=ASKED, **more):
    return store.recall(query, passages=True, record=False, **{"as_of": day(6), "scope": "default", **more})


def outdated(results):
    return values(each for each in results if "possibly-outdated" in each.flags)


def test_the_later_comes_first_and_the_earlier_follows_flagged_each_with_its_date(store):
    say(store, 1, OLD)
    say(store, 5, NEW)
    later, earlier = found(store)
    assert [(each.value, each.since) for each in (later, earlier)] == [(NEW, day(5)), (OLD, day(1))]
    assert (later.flags, earlier.flags, earlier.outdated_by) == ((), ("possibly-outdated",), later.id)


def test_it_retires_nothing(store):
    tell(store, 1, "harbour dues", "40 pounds")
    say(store, 5, NEW)
    results = store.recall(ASKED, passages=True, as_of=day(6))
    assert (values(results), outdated(results)) == ([NEW, "40 pounds"], ["40 pounds"])
    assert [(fact.value, fact.flags) for fact in store.facts(as_of=day(6))] == [("40 pounds", ())]


@pytest.mark.parametrize(("role", "expected"), [("assistant", "Make it 55 pounds."), ("tool", OLD), ("system", OLD)])
def test_the_turn_before_gives_a_reply_its_subject_unless_it_is_a_machines(store, role, expected):
    say(store, 1, OLD)
    say(store, 5, "Shall I pay the harbour dues?", role=role)
    say(store, 5, "Make it 55 pounds.", minutes=1)
    assert found(store)[0].value == expected


@pytest.mark.parametrize(
    ("text", "more"),
    [
        (NEW, {"role": "tool"}),
        (NEW, {"role": "assistant"}),
        (NEW, {"speaker": "Bo"}),
        (NEW, {"scope": "other"}),
        (f"```\n{NEW}\n```", {}),
        (f"<private>{NEW}</private>", {}),
        ("Just for this week the harbour dues are 55 pounds.", {}),
        ("Have the harbour dues been updated?", {}),
        ("I paid the harbour dues of 40 pounds for 2 boats.", {}),
        ("The gym went up to 55 pounds.", {}),
    ],
)
def test_what_is_no_later_word_of_the_same_person_on_it_outdates_nothing(store, text, more):
    say(store, 1, OLD)
    say(store, 5, text, **more)
    assert OLD in values(found(store)) and outdated(found(store)) == []


def test_nothing_after_the_cursor_or_from_a_forgotten_session_moves_a_result(store, path, cli):
    say(store, 1, OLD)
    before = found(store, as_of=day(2))
    say(store, 5, NEW)
    assert found(store, as_of=day(2)) == before
    cli("forget", path, "--session", "day 5", "--at", day(6).isoformat())
    assert [(each.value, each.flags) for each in found(store)] == [(OLD, ())]


def test_what_arrives_later_but_was_said_earlier_is_no_update(store):
    say(store, 5, OLD)
    say(store, 1, NEW)
    assert found(store)[0].value == OLD and OLD not in outdated(found(store))


def test_a_question_about_the_past_keeps_its_answer(store):
    say(store, 1, OLD)
    say(store, 5, NEW)
    assert found(store, "What were the harbour dues a month originally?")[0].value == OLD


def test_a_look_alike_slot_is_another_subject(store):
    tell(store, 1, "harbour dues", "40 pounds")
    tell(store, 5, "sister's harbour dues", "55 pounds", text="My sister's harbour dues are now 55 pounds.")
    assert found(store)[0].value == "40 pounds" and outdated(found(store)) == []


def test_the_end_of_one_value_leaves_the_others(store):
    say(store, 1, "Dralula is one of our upstream feeds.")
    say(store, 5, "Palolo is no longer among the upstream feeds we trust.")
    assert outdated(found(store, "our upstream feeds")) == []


def test_what_many_turns_take_up_is_a_theme(store):
    say(store, 1, "The harbour crane lifted 3 boats.")
    for n in range(4, 20):
        say(store, 2, f"The harbour crane lifted {n} boats.", minutes=n)
    say(store, 1, "The harbour crane lifted 3 boats.", minutes=1)
    assert outdated(found(store, "harbour crane 3")) == []
