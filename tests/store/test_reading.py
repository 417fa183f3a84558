"""How recall, the brief, the Mirror and `why` read related words, suspicions and replies."""

import pytest

from helpers import day, tell, values
from memscope_store import Store
from memscope_store.capture.own_words import echoes
from memscope_store.database import Database
from memscope_store.model.turns import NOTE, Claim, Turn


def write(path, number, text, *claims, role="user"):
    """A turn with claims that only capture can make."""
    database = Database.open(path, readonly=False, durable=False)
    with database, database.writing() as writer:
        whole = tuple(claim._replace(end=len(text)) for claim in claims)
        writer.take(Turn(text.encode(), int(day(number).timestamp() * 1e6), "default", f"s{number}", role, None, whole))


def note(text):
    return Claim(text, text, 0, 0, NOTE)


def on_old(slot, value, **marks):
    return Claim(slot, value, 0, 0, detail={"newer": True}, **marks)


MIGRATED, AGAIN = "We finished the migration to MySQL.", "It all runs on Vitess."


@pytest.mark.parametrize(
    ("slot", "value", "query"),
    [
        ("GP", "Dr Wu", "doctor"),
        ("connection pool", "20", "connect"),
        ("uses", "MySQL", "which database are we on?"),
        ("home", "Leeds", "where do I live"),
        ("employer", "Initech", "where do I work"),
    ],
)
@pytest.mark.parametrize("passages", [False, True])
def test_a_related_word_finds_a_fact(store, slot, value, query, passages):
    tell(store, 1, slot, value)
    tell(store, 2, "queue", "Pika")
    assert values(store.recall(query, passages=passages)) == [value]


def test_the_word_itself_counts_for_more(store):
    tell(store, 1, "doctor", "Dr Ng")
    tell(store, 2, "GP", "Dr Wu")
    assert values(store.recall("doctor")) == ["Dr Ng", "Dr Wu"]


@pytest.mark.parametrize("passages", [False, True])
def test_the_newer_statement_comes_first_along_a_chain(store, path, passages):
    tell(store, 1, "ledger store", "Postgres")
    write(path, 2, MIGRATED, note(MIGRATED), on_old("ledger store", "Postgres", suspects=True))
    write(path, 3, AGAIN, note(AGAIN), on_old(MIGRATED, MIGRATED, suspects=True))
    told = store.recall("ledger store", as_of=day(4), passages=passages, record=False)
    assert [(fact.value, bool(fact.outdated_by)) for fact in told] == [
        (AGAIN, False),
        (MIGRATED, True),
        ("Postgres", True),
    ]
    assert f"Later (2026-01-03): “{AGAIN}”" in store.why("ledger store")[0].summary


def test_a_fact_replaced_from_another_slot_leads_there(store, path):
    tell(store, 1, "ledger store", "Postgres")
    write(path, 2, MIGRATED, note(MIGRATED), on_old("ledger store", "Postgres", retract=True))
    assert values(store.recall("ledger store")) == [MIGRATED]
    assert [change.line for change in store.mirror(since=day(1, 1))] == [
        f"Updated: ledger store — now “{MIGRATED}”, was Postgres."
    ]
    assert f"Now (2026-01-02): “{MIGRATED}”" in store.why("Postgres")[0].summary


def test_a_replaced_value_of_many_leads_to_its_own_successor(store, path):
    for value in ("Kafka", "Ruff", "Vim"):
        tell(store, 1, "uses", value, kind="many")
    write(path, 2, "NATS it is.", Claim("uses", "NATS", 0, 0, "many", replaces="Kafka"))
    tell(store, 3, "uses", "Vim", retract=True)
    assert values(store.recall("Kafka")) == ["NATS"] and store.recall("Vim") == []


def test_a_brief_dates_both_sides_of_a_suspicion_and_puts_rules_first(store, path):
    tell(store, 1, "ledger store", "Postgres")
    tell(store, 1, "alarm", "loud")
    write(path, 2, MIGRATED, note(MIGRATED), on_old("ledger store", "Postgres", suspects=True))
    write(path, 3, "Never force-push.", note("Never force-push.")._replace(lane="standing"))
    brief = store.brief(as_of=day(4))
    assert brief.text.splitlines()[2:-1] == [
        "- Never force-push. (1d ago)",
        "- alarm: loud (3d ago)",
        f"- {MIGRATED} (2d ago, said on 2026-01-02)",
        "- ledger store: Postgres (3d ago, said on 2026-01-01, possibly outdated: see above)",
    ]
    assert values(brief.facts) == ["Never force-push.", "loud", MIGRATED, "Postgres"]
    for budget in range(100, 320, 10):
        told = values(store.brief(as_of=day(4), budget=budget, record=False).facts)
        assert ("Postgres" in told) == (MIGRATED in told)


def test_a_brief_names_speakers_only_where_there_are_several():
    with Store.open(":memory:") as store:
        store.observe("Leeds.", speaker="Ana (ops)", at=day(1), claims=[{"slot": "home", "value": "Leeds"}])
        store.observe("Noted.", role="assistant", speaker="bot", at=day(1, 1))
        assert "- home: Leeds (today)" in store.brief(as_of=day(1, 2), record=False).text
        store.observe("Hello.", speaker="Bo", at=day(2))
        line = store.brief(as_of=day(2)).text.splitlines()[2]
    assert line == "- home: Leeds (1d ago, said by Ana [ops])" and echoes(line) == [(0, len(line))]


def test_a_reply_shows_both_turns_until_the_first_is_erased(store, path, cli):
    question = "What do the workers run on?"
    store.observe(question, role="assistant", session="first", at=day(1), claims=[])
    detail = {"replies_to": [1, 0, len(question)], "asked": "worker"}
    write(path, 2, "Celery.", Claim("jobs", "Celery", 0, 0, detail=detail))
    (fact,) = store.recall("workers", record=False)
    assert (fact.receipt.quote, fact.receipt.replies_to.quote) == ("Celery.", question)
    assert question in cli("why", path, "jobs").out
    cli("forget", path, "--session", "first", "--erase", "--yes")
    assert store.facts()[0].receipt.replies_to is None


def test_an_agreed_proposal_shows_both_turns(store, path, cli):
    store.observe("Shall we move the job queue to Celery?", role="assistant", session="s", at=day(1))
    store.observe("ok do it", session="s", at=day(1, 1))
    shown = cli("why", path, "Celery").out
    assert "ok do it" in shown and "Shall we move the job queue to Celery?" in shown
