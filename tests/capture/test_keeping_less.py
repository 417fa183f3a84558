"""Pastes, make-believe and idiom make no facts and harm none. What is typed in earnest beside them still counts."""

import pytest

from helpers import day, values
from memscope_store import Store

REVIEW = (
    "**1. High: the retry loop never ends (`worker.go:88`).** The timeout is 5s. The queue is Tern.\n\n"
    + "The handler returns before the lock is released, so a second caller waits for ever. " * 5
)
ARTICLE = "The capital is Vexmor. " + "The river runs through the old town and on to the harbour. " * 20
LOG = "Set up job\nRunner image: Ubuntu\nSecret source: Actions\nFetching\nCache: Tern\nRegion: Sable\nDone in 5s"


def chat(store, number, *lines):
    for minute, line in enumerate(lines):
        role = "assistant" if line.startswith("A: ") else "user"
        store.observe(line.removeprefix("A: "), role=role, at=day(number, minute), session=f"day {number}")


def recalled(store, query):
    return [(each.value, each.flags) for each in store.recall(query, passages=True, as_of=day(6), record=False)]


def doubted(store):
    return values(fact for fact in store.facts() if fact.outdated_by)


@pytest.mark.parametrize(
    "paste",
    [REVIEW, ARTICLE, LOG, f"{LOG}\n\nNode.js v22.1.0", 'time=12 level=INFO msg="the cache is Tern"', "role: user"],
)
def test_a_paste_makes_no_facts_but_the_line_before_it_does(store, paste):
    chat(store, 1, paste)
    assert store.facts() == []
    chat(store, 2, f"Our database is Postgres.\n\n{paste}")
    assert values(store.facts()) == ["Postgres"]


@pytest.mark.parametrize(
    "typed",
    [
        "Name: Odile\nEditor: Quill\nCity: Leeds",
        "Some rules.\n" + "".join(f"- Never deploy app{n} on a Friday\n" for n in range(30)) + "- My editor is Quill",
        "My editor is Quill. I run it with tabs=4 wrap=80 on.",
        "Die Schichten sind lang, aber die Arbeit macht viel Freude. " * 20 + "Editor: Quill",
        "I have been at this for a long while, and I like it. " * 25 + "My editor is Quill.",
    ],
)
def test_what_is_typed_at_length_is_still_read(store, typed):
    chat(store, 1, typed)
    assert "Quill" in values(store.facts())


@pytest.mark.parametrize(
    "lines",
    [
        ["Imagine this. I live in Port Vell."],
        ["Here is some sample data for the form.", "A: Go ahead.", "I live in Port Vell."],
        ["Let's imagine a different life for me.", "A: Sure.", "I live in Port Vell."],
        ["You be the officer.", "A: Where do you live?", "Seriously? I live in Port Vell."],
        ["The next message is test data.", "A: Fine.", "I live in Port Vell."],
        ["Can we do a role-play?", "A: Yes.", "Ahoy!", "A: Ahoy.", "Fine weather.", "A: Aye.", "I live in Port Vell."],
    ],
)
def test_make_believe_replaces_nothing_even_after_a_restart(path, lines):
    with Store.open(path) as store:
        chat(store, 1, "I live in Tarnby.")
        chat(store, 5, *lines[:-1])
    with Store.open(path) as store:
        (event,) = store.observe(lines[-1], session="day 5", at=day(5, 30))
        assert "role-play" in event.reason
        assert (values(store.facts()), doubted(store)) == (["Tarnby"], [])
        assert recalled(store, "where do I live?") == [("Tarnby", ())]


@pytest.mark.parametrize("paste", [REVIEW, LOG.replace("Cache:", "The queue is now"), "assistant: The queue is Tern."])
def test_a_paste_is_recalled_only_for_want_of_anything_else_and_then_as_unconfirmed(store, paste):
    chat(store, 5, f"Please look.\n\n{paste}" if "\n" in paste else paste)
    ((text, flags),) = recalled(store, "the queue")
    assert "Tern" in text and flags == ("unconfirmed",)
    chat(store, 1, "The queue is Pika.")
    assert recalled(store, "the queue") == [("Pika", ())]


@pytest.mark.parametrize(
    "lines",
    [
        ["Let's role-play.", "A: Ahoy.", "OK, enough role-play."],
        ["Suppose the disk fills up. What happens?", "A: Writes fail."],
        ["Do you know any role-playing games?", "A: A few."],
        ["I can't pretend I like it here.", "A: Oh."],
        ["I'll play the piano tonight.", "A: Enjoy."],
        ["Pretend you are a pirate.", "A: Arr."],
    ],
)
def test_what_follows_in_earnest_counts(store, lines):
    chat(store, 1, "I live in Tarnby.")
    chat(store, 5, *lines, "I live in Leeds.")
    assert values(store.facts()) == ["Leeds"]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("I started going to boot camps with my family.", "Taking time off for our family is so important."),
        ("I've worked with Python and Rust.", "All my hard work is paying off."),
        ("I love reading.", "I haven't read that yet."),
    ],
)
def test_idiom_neither_retires_nor_flags(store, first, later):
    chat(store, 1, first)
    (old,) = values(store.facts())
    chat(store, 9, later)
    assert old in values(store.facts()) and doubted(store) == []


@pytest.mark.parametrize(
    ("text", "kept"), [("Put it in src/tmp so I can run it with Deno.", 0), ("Never touch the migrations.", 1)]
)
def test_in_the_thick_of_a_task_only_what_looks_beyond_it_is_kept(store, text, kept):
    for minute in range(6):
        store.observe("3 passed", role="tool", at=day(1, minute), session="work")
    store.observe(text, at=day(1, 9), session="work")
    assert len(store.facts()) == kept
    chat(store, 2, text)
    assert len(store.facts()) == 1


def test_things_of_different_kinds_share_no_slot(store):
    for n, text in enumerate(["We use Postgres.", "We use Jenkins.", "We use Vexmor.", "We use Vexmor."], 1):
        chat(store, n, text)
    assert sorted(fact.slot for fact in store.facts()) == ["We use Vexmor.", "uses (ci)", "uses (database)"]


def test_a_brief_leaves_out_pep_talk_and_fragments(store):
    notes = [
        "Always follow your dreams!",
        "I love it when my day is good.",
        "Never deploy on a Friday.",
        "I keep bees.",
    ]
    notes += ["Always explain your reasoning.", "We release once a month.", "Never force push!", "I hate small talk."]
    chat(store, 1, *notes)
    told = store.brief(as_of=day(2), record=False)
    assert (sorted(values(told.facts)), " more; ask recall" in told.text) == (sorted(notes[2:]), True)


@pytest.mark.parametrize("pair", [("The port is 80.", "The port is 443."), ("We use Postgres.", "We also use MySQL.")])
def test_a_brief_dates_two_values_for_one_thing(store, pair):
    chat(store, 1, *pair, "My editor is Quill.")
    assert store.brief(as_of=day(2), record=False).text.count("said on 2026-01-01") == 2
