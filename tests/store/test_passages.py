"""Recall with passages. Turns are given with no claims where capture must keep nothing of them."""

import pytest

from helpers import day, tell, values
from memscope_store import Store
from memscope_store.views.search import turns
from screen import inspecting


def say(store, number, text, *, minutes=0, session=None, claims=(), **more):
    store.observe(text, at=day(number, minutes), session=session or f"day {number}", claims=list(claims), **more)


def found(store, query, **more):
    return store.recall(query, passages=True, record=False, **more)


def test_a_passage_has_its_exact_bytes_and_is_no_fact(store):
    say(store, 1, text := "Zoë waved. The café by the harbour shuts early.")
    (passage,) = found(store, "when does the cafe shut?", as_of=day(22))
    assert (passage.kind, passage.slot, passage.age) == ("passage", "", "3w ago") and passage.id < 0
    assert text.encode()[passage.receipt.start : passage.receipt.end].decode() == passage.value
    assert passage.value == "The café by the harbour shuts early."
    assert store.recall("cafe") == [] and store.facts() == []


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("tool", "The harbour shuts early."),
        ("system", "The harbour shuts early."),
        ("assistant", "The harbour shuts early."),
        ("user", "```\nThe harbour shuts early.\n```"),
        ("user", "<tool_result>The harbour shuts early.</tool_result>"),
        ("user", "> The harbour shuts early."),
        ("user", "- harbour: shuts early (3d ago)"),
        ("user", "<private>The harbour shuts early.</private>"),
        ("user", "The harbour password is hunter2hunter2."),
    ],
)
def test_only_the_users_own_open_words_are_passages(store, role, text):
    say(store, 1, text, role=role)
    assert found(store, "harbour") == []


def test_passages_keep_to_the_scope_and_the_cursor(store):
    say(store, 1, "The harbour shuts early.", scope="a")
    before = found(store, "harbour", scope="a", as_of=day(1, 1))
    for n in range(2, 9):
        say(store, 1, f"Harbour dues rose by {n}.", minutes=n, scope="ab"[n % 2])
    assert len(before) == 1 and found(store, "harbour", scope="a", as_of=day(1, 1)) == before
    assert found(store, "harbour", scope="nowhere") == []


@pytest.mark.parametrize(("role", "expected"), [("assistant", ["Marguerite, always."]), ("tool", []), ("system", [])])
def test_the_turn_before_leads_to_its_answer_unless_it_is_a_machines(store, role, expected):
    say(store, 1, "Who hears about outages?", role=role)
    say(store, 1, "Marguerite, always.", minutes=1)
    assert values(found(store, "outages")) == expected


def test_a_name_finds_what_that_person_said(store):
    say(store, 1, "I took up pottery last spring, at the college.", speaker="Ana")
    say(store, 2, "Pottery, Ana!", speaker="Bo")
    assert [each.receipt.speaker for each in found(store, "Ana's pottery")] == ["Ana", "Bo"]


def test_a_fact_beats_a_mention_and_is_found_through_its_turn(store):
    claim = {"slot": "queue", "value": "Pika", "quote": "The queue is Pika."}
    say(store, 1, "The queue is Pika. That was settled in Lisbon.", claims=[claim])
    say(store, 2, "The queue, sigh.")
    assert values(found(store, "queue")) == ["Pika", "The queue, sigh.", "That was settled in Lisbon."]
    assert values(found(store, "queue settled"))[0] == "Pika"


def test_results_come_from_different_turns(store):
    say(store, 1, "The harbour is deep. The harbour is old. The harbour is busy.")
    say(store, 2, "We sailed out of the harbour at dawn.")
    assert sorted(each.receipt.source for each in found(store, "harbour")) == [1, 2]


def test_a_retired_sentence_is_withheld_and_a_mention_of_its_value_is_flagged(store):
    claim = {"slot": "database", "value": "Postgres", "quote": "database is Postgres"}
    say(store, 1, "Sadly the database is Postgres, for vacuuming reasons.", claims=[claim])
    say(store, 2, "Postgres needs vacuuming weekly.")
    tell(store, 3, "database", "MySQL")
    new, mention = found(store, "vacuuming weekly", as_of=day(4))
    assert (new.value, mention.value) == ("MySQL", "Postgres needs vacuuming weekly.")
    assert (mention.flags, mention.outdated_by) == (("possibly-outdated",), new.id)
    assert found(store, "vacuuming weekly", as_of=day(2, 1))[0].flags == ()


def test_a_mention_after_the_change_or_of_a_chance_number_is_not_flagged(store):
    tell(store, 1, "retries", "3")
    tell(store, 1, "database", "Postgres", minutes=1)
    say(store, 2, "We sailed with 3 friends.")
    tell(store, 3, "retries", "5")
    tell(store, 3, "database", "MySQL", minutes=1)
    say(store, 4, "We sailed away from Postgres.")
    assert [each.flags for each in found(store, "sailed", as_of=day(5))] == [(), ()]


@pytest.mark.parametrize("how", [("--session", "day 1"), ("--slot", "town"), ("--slot", "town", "--erase", "--yes")])
def test_what_was_forgotten_is_not_recalled(store, path, cli, how):
    tell(store, 1, "town", "Whitby")
    say(store, 1, "The harbour at Whitby shuts early.", minutes=1)
    assert len(store.recall("Whitby harbour", passages=True, as_of=day(2))) == 2
    cli("forget", path, *how)
    assert found(store, "Whitby harbour") == []
    assert cli.json("verify", path)["ok"]


def test_a_forgotten_session_takes_its_other_sentences_with_it(store, path, cli):
    tell(store, 1, "town", "Whitby")
    say(store, 1, "The harbour shuts early.", minutes=1)
    cli("forget", path, "--session", "day 1", "--at", day(5).isoformat())
    assert found(store, "harbour") == [] and len(found(store, "harbour shuts", as_of=day(4))) >= 1


def test_a_recorded_recall_with_passages_survives_why_and_whatif(store, path, cli):
    tell(store, 1, "harbour", "Whitby")
    say(store, 2, "The harbour shuts early.")
    told = cli.json("recall", path, "harbour", "--passages", "--record", "--as-of", day(3).isoformat())
    assert [each["kind"] for each in told] == ["one", "passage"]
    assert store.why("Whitby")[0].verdict == "current"
    assert cli.json("whatif", path) == [] and cli.json("verify", path)["ok"]
    assert "passage" in cli("recall", path, "harbour", "--passages").out


def test_the_work_does_not_grow_with_the_store(monkeypatch):
    read, own_sentences = [], turns.own_sentences
    monkeypatch.setattr(turns, "own_sentences", lambda text: read.append(text) or own_sentences(text))
    with Store.open(":memory:") as store:
        say(store, 1, "The harbour crane is blue.")
        for n in range(1200):
            say(store, 2, f"The {['harbour', 'crane'][n % 2]} has {n} gulls.", minutes=n)
        assert values(found(store, "harbour crane", k=1)) == ["The harbour crane is blue."]
    assert len(read) < 200


async def test_the_brief_tab_recalls_passages_and_opens_their_source(store, path):
    say(store, 1, "Morning. The harbour shuts early.")
    store.recall("harbour", passages=True, as_of=day(2))
    async with inspecting(path) as screen:
        assert "“The harbour shuts early.”" in await screen.press("3")
        await screen.press("slash", *"harbour", "enter")
        assert "not kept as a fact" in screen.pane("WhyPane")
        assert "b bytes or text" in await screen.press("enter")
