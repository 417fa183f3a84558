"""A turn takes the same work however much came before it, and the shortcuts that see to that change no decision."""

import itertools
import random
import sys
from pathlib import Path

import pytest

from helpers import day, outcomes
from memscope_store import Store
from memscope_store.capture import link
from memscope_store.database import Database
from memscope_store.model.state import SlotState
from memscope_store.repair.applying import apply
from memscope_store.repair.requests import Request
from memscope_store.turns.parsing import parse_turn
from memscope_store.write.writer import Writer

PAIRS = [
    line.split("\t")[1:3]
    for line in (Path(__file__).parents[2] / "fixtures/wording/practice.tsv").read_text("utf-8").splitlines()[1:]
]
PADDING = "The function returns early when its list is empty, and raises otherwise. " * 6


def name(number):
    return "Z" + "".join("bdfgklmnpr"[int(digit)] + "o" for digit in f"{number:03}")


def said(text, role="user", **fields):
    return {"text": text, "role": role, "session": "s", **fields}


def take(writer, turn, minute):
    return writer.take(parse_turn({"at": day(0, minute)} | turn))


def work_of_next(turns_of, after):
    """Python's calls and SQLite's steps for one more round, and its decisions."""
    minutes, calls, steps = itertools.count(), itertools.count(), itertools.count()
    with Database.scratch() as database, database.writing() as writer:
        for turn in itertools.chain.from_iterable(map(turns_of, range(after))):
            take(writer, turn, next(minutes) / 100)
        writer.log.flush()
        writer.log.connection.set_progress_handler(lambda: next(steps) < 0, 1)
        sys.setprofile(lambda *_: next(calls))
        try:
            decided = [each for turn in turns_of(after) for each in take(writer, turn, next(minutes) / 100)]
            writer.log.flush()
        finally:
            sys.setprofile(None)
    return next(calls), next(steps), [decision.rule for decision in decided]


def exchange(n):
    return [
        said(f"The {name(n)} database is Tern."),
        said(f"The {name(n)} database is Wren{n}.", "tool"),
        said(f"The {name(n)} database is Wren{n}.", "assistant"),
    ]


def claimed(kind):
    return lambda n: [said(name(n), claims=[{"slot": "database", "value": name(n), "kind": kind}])]


@pytest.mark.parametrize(
    ("turns_of", "rules"),
    [
        (exchange, ["new", "tool-output", "laundered"]),
        (claimed("one"), ["same-snapshot"]),
        (claimed("many"), ["new"]),
        (lambda n: [said(f"The database is {name(n)}.")], ["same-snapshot", "newer-statement"]),
        (lambda n: [said(f"Never deploy {name(n)} on a Friday.")], ["new"]),
    ],
    ids=["exchange", "contested", "many", "replaced", "notes"],
)
def test_one_more_turn_costs_the_same_after_three_times_as_many(turns_of, rules):
    (calls, steps, _), (later_calls, later_steps, decided) = (work_of_next(turns_of, after) for after in (14, 42))
    assert decided == rules
    assert later_calls <= 1.15 * calls and later_steps <= 1.15 * steps


def test_ending_a_contest_takes_work_in_proportion_to_it():
    def calls(values):
        ending = said("Tern", session="later", claims=[{"slot": "database", "value": "Tern"}])
        return work_of_next(lambda n: claimed("one")(n) if n < values else [ending], values)[0]

    few, more, most = map(calls, (35, 60, 85))
    assert most - more <= 1.03 * (more - few)


def test_tool_output_costs_the_same_however_many_slots_there_are():
    def steps(slots):
        claims = [{"slot": f"{name(n)} database", "value": "Tern"} for n in range(slots)]
        rounds = [[said("Tern", claims=claims), said("ok", "tool")], [said(f"The {name(3)} database is Wren.", "tool")]]
        return work_of_next(rounds.__getitem__, 1)[1]

    assert steps(200) <= 1.1 * steps(10)


def test_a_long_reply_is_parsed_only_where_it_names_a_slot():
    def calls(sentence):
        return work_of_next(lambda n: [said("The database is Tern."), said(sentence * 10, "assistant")], 1)[0]

    assert 3 * calls("The parser is written in Go, for speed. ") < calls("The database is written in Go, for speed. ")


@pytest.mark.parametrize(
    ("sentence", "rule"),
    [
        ("The orders DB is MySQL.", "weaker-source"),
        ("The orders database is Wrenbase.", "laundered"),
        ("Your dentist is Dr Reyes.", "new"),
        ("The parser is written in Go.", "not-durable"),
    ],
)
def test_a_long_reply_still_meets_the_guards(store, sentence, rule):
    store.observe("The orders database is Postgres.", session="s")
    store.observe("Now serving from Wrenbase.", role="tool", session="s")
    assert [event.rule for event in store.observe(f"{PADDING}{sentence} {PADDING}", role="assistant", session="s")] == [
        rule
    ]


@pytest.mark.parametrize("slot", ["Zoë's café", "c++ std", "база данных", "ORDERS  db", "api_key name"])
def test_tool_output_is_filed_under_a_slot_that_it_names(store, slot):
    store.observe("warming up", role="tool")
    store.observe("It is Tern.", claims=[{"slot": slot, "value": "Tern"}])
    (event,) = store.observe(f"12→see «{slot.upper()}» above", role="tool")
    assert (outcomes([event]), event.slot) == (["gated/tool-output"], slot)
    assert store.observe(f"see x{slot}x above", role="tool")[0].slot is None


def conversation(seed, pairs):
    """Crowded into one scope, with every role, long pauses, and turns that come late."""
    chance, minute = random.Random(seed), 5000
    for first, later in chance.sample(PAIRS, pairs):
        for text, role in ((first, "user"), (later, chance.choice(["user", "user", "assistant", "tool", "system"]))):
            minute += chance.choice([1, 1, 1, 1, 500])
            yield said(text, role, session=chance.choice("sst")), minute - chance.choice([0] * 9 + [3.5])


def test_a_writer_that_remembers_decides_as_one_that_reads_the_store_each_time():
    with Database.scratch() as one, Database.scratch() as other, one.writing() as kept, other.connected() as connection:
        for n, (turn, minute) in enumerate(conversation(1, 45)):
            # Part of the way through, so that there are older facts too.
            if n == 30:
                kept.log.flush()
                kept = Writer(kept.log.connection)
            fresh = Writer(connection)
            assert take(kept, turn, minute) == take(fresh, turn, minute)
            fresh.log.flush()


def test_a_fact_that_a_repair_brings_back_is_found_again():
    with Database.scratch() as database:
        store = Store(database)
        store.observe("The timeout is 30s.", session="a")
        store.observe("The timeout is 60s.", session="b")
        store.observe("The timeout is 60s.", session="c")
        apply(database, Request("revert", slot="timeout"))
        assert outcomes(store.observe("The timeout is 30s.", session="d")) == ["accepted/corroborated"]


def test_a_fact_that_is_not_weighed_would_have_no_link(monkeypatch):
    chosen, passed_over = link.worth_weighing, []

    def checked(statement, facts):
        weighed = chosen(statement, facts) if could_link(statement) else []
        passed_over.extend(link.weigh(statement, None, fact) for fact in facts if fact not in weighed)
        return weighed

    could_link = link.could_link
    monkeypatch.setattr(link, "could_link", lambda _: True)
    monkeypatch.setattr(link, "worth_weighing", checked)
    with Database.scratch() as database, database.writing() as writer:
        for turn, minute in conversation(2, 100):
            take(writer, turn | {"role": "user"}, minute)
    assert len(passed_over) > 100 and not any(passed_over)


@pytest.mark.parametrize("policy", ["metabolism", "overcautious"])
def test_joining_a_contest_decides_as_meeting_each_rival_would(monkeypatch, policy):
    def decisions():
        chance = random.Random(3)
        with Store.open(":memory:", policy=policy) as store:
            for n in range(90):
                claim = {"slot": "db", "value": name(chance.randrange(12))}
                claim |= chance.choice([{}] * 16 + [{"correction": True}, {"retract": True}, {"retract": True}])
                role, at = chance.choice(["user", "assistant"]), day(n // 30 * 20, n - chance.choice([0, 0, 0, 4.5]))
                for event in store.observe(claim["value"], role=role, session="s", at=at, claims=[claim]):
                    yield event.rule, event.value, event.reason

    quick = list(decisions())
    monkeypatch.setattr(SlotState, "sitting", lambda _: None)
    assert quick == list(decisions())
