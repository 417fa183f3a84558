"""An extractor with context: what it is shown, and what the rules make of its proposals."""

import sqlite3
from contextlib import closing

import pytest

from helpers import on_disk, outcomes
from memscope_store import Store
from memscope_store.database import Database
from memscope_store.formats.records import Contents
from memscope_store.intake.follow import follow_stream
from memscope_store.intake.ingest import Ingest, Report
from memscope_store.model.extraction import ExtractorError, Proposal
from memscope_store.model.turns import UNDONE
from memscope_store.turns.parsing import parse_turn
from memscope_store.whatif.trial import Trial

KEY = "sk-proj-Zx81kQp7Lm2Vb9Nc4Rt6Yw3Hs5Df0Ga"
ACME = [{"slot": "employer", "value": "Acme"}]
GLOBEX = {"slot": "workplace", "value": "Globex", "quote": "first day at Globex", "why": "A new job ends the old."}
RULES_READ = "The orders database is Postgres."


class Scripted:
    """Each reply is claims, something to return or raise, or a function of the context that gives one of those."""

    name = "tiny-1"

    def __init__(self, *replies):
        self.replies, self.shown = list(replies), []

    def extract(self, context):
        self.shown.append(context)
        reply = self.replies.pop(0) if self.replies else []
        reply = reply(context) if callable(reply) else reply
        if isinstance(reply, BaseException):
            raise reply
        return Proposal(reply, tokens=10) if isinstance(reply, list) else reply


def replacing(**fields):
    return lambda context: [{**GLOBEX, "replaces": context.facts[0].id, **fields}]


def values(store):
    return sorted(fact.value for fact in store.facts())


def after_acme(reply, path=":memory:", policy=None, **fields):
    store = Store.open(path, extractor=Scripted(reply), policy=policy)
    store.observe("I work at Acme.", claims=ACME, session="a", at="2026-01-01")
    return store, store.observe("So, first day at Globex!", **{"session": "b", "at": "2026-03-01", **fields})


def test_it_is_shown_only_the_own_words_and_facts_of_its_scope():
    model = Scripted()
    with Store.open(":memory:", extractor=model) as store:
        store.observe("I work at Hooli.", claims=[{"slot": "employer", "value": "Hooli"}], scope="other", session="s")
        store.observe("I work at Acme.", claims=ACME, session="s")
        store.observe("Tool says Zanzibar.", role="tool", session="s")
        store.observe("System says Zanzibar.", role="system", session="s")
        store.observe("```\nZanzibar\n```", session="s")
        assert not model.shown
        store.observe(f"Which? <private>Zanzibar</private> The key is {KEY}", role="assistant", session="s")
        store.observe("The second one.\n<file>\nZanzibar\n</file>\n```\nZanzibar\n```", session="s", speaker="Ann")
    context = model.shown[-1]
    assert context.turn[:3] == ("The second one.", "user", "Ann")
    assert [(turn.role, turn.text[:6]) for turn in context.earlier] == [("user", "I work"), ("assistant", "Which?")]
    assert [fact[1:] for fact in context.facts] == [("employer", "Acme")]
    assert not [word for word in ("Zanzibar", "Hooli", KEY) if word in repr(model.shown)]


def test_an_old_fact_that_shares_words_is_shown_among_many():
    model = Scripted()
    with Store.open(":memory:", extractor=model) as store:
        store.observe("I work at Acme.", claims=ACME)
        store.observe("More.", claims=[{"slot": f"shelf {n}", "value": "full"} for n in range(60)])
        store.observe("I left Acme.")
    assert len(model.shown[0].facts) == 24
    assert "Acme" in [fact.value for fact in model.shown[0].facts]


def test_a_stored_turn_is_not_read_again():
    model = Scripted(ACME)
    with Store.open(":memory:", extractor=model) as store:
        for fields in ({"at": "2026-01-01"}, {"id": "m1"}):
            assert store.observe("I work at Acme.", **fields)
            assert store.observe("I work at Acme.", **fields) == []
    assert len(model.shown) == 2


@pytest.mark.parametrize("slot", ["workplace", "employer"])
def test_a_shown_fact_is_replaced_and_why_credits_the_model(slot):
    store, events = after_acme(replacing(slot=slot))
    assert outcomes(events)[-1] == "superseded/newer-statement"
    assert values(store) == ["Globex"]
    assert events[0].receipt.quote == "first day at Globex"
    assert store.why("Acme")[0].events[-1].reason.endswith("Read by tiny-1: “A new job ends the old.”")


def test_a_note_is_kept_replaced_and_withdrawn():
    def withdraw(context):
        return [{"retract": True, "replaces": context.facts[0].id}]

    model = Scripted([{"kind": "note", "quote": "Acme keeps me busy"}], replacing(), withdraw)
    with Store.open(":memory:", extractor=model) as store:
        store.observe("Éh, Acme keeps me busy.")
        assert [(fact.kind, fact.receipt.quote) for fact in store.facts()] == [("note", "Acme keeps me busy")]
        store.observe("So, first day at Globex!")
        assert model.shown[1].facts[0][1:] == (None, "Acme keeps me busy")
        assert values(store) == ["Globex"]
        assert outcomes(store.observe("I quit.")) == ["pruned/retracted"]


@pytest.mark.parametrize(
    ("reply", "fields", "expected"),
    [
        (replacing(quote="I joined Globex"), {}, ["gated/not-verbatim"]),
        (replacing(replaces=999), {}, ["accepted/new", "gated/not-shown"]),
        ([{"retract": True, "replaces": 999}], {}, ["gated/not-shown"]),
        ([{"retract": True, "slot": "city"}], {}, ["gated/not-shown"]),
        (replacing(), {"session": "a", "at": "2026-01-01T00:05"}, ["accepted/new", "gated/suspected"]),
        (replacing(slot="employer"), {"session": "a", "at": "2026-01-01T00:05"}, ["accepted/same-snapshot"]),
        (replacing(), {"role": "assistant"}, ["accepted/new", "gated/weaker-source"]),
        (replacing(), {"policy": {"supersession": {"protect_after_days": 7}}}, ["accepted/new", "gated/protected"]),
        (replacing(), {"at": "2025-01-01"}, ["accepted/new", "superseded/backfill"]),
        (ACME, {"role": "assistant"}, ["gated/echo"]),
        (replacing(value=KEY), {}, ["gated/secret"]),
        ([], {}, ["gated/not-durable"]),
    ],
)
def test_the_rules_decide(reply, fields, expected):
    store, events = after_acme(reply, **fields)
    assert outcomes(events) == expected
    assert "Acme" in values(store)
    assert all("Read by tiny-1" in event.reason for event in events)


def test_a_quote_from_pasted_text_is_refused():
    with Store.open(":memory:", extractor=Scripted([GLOBEX])) as store:
        assert outcomes(store.observe("Odd.\n```\nfirst day at Globex\n```")) == ["gated/not-verbatim"]


def test_a_tools_value_is_not_laundered_through_the_model():
    claim = [{"slot": "deploy host", "value": "Zanzibar9"}]
    with Store.open(":memory:", extractor=Scripted(claim, claim, claim)) as store:
        store.observe("deploy host: Zanzibar9", role="tool", session="s")
        assert outcomes(store.observe("The host is Zanzibar9.", role="assistant", session="s")) == ["gated/laundered"]
        assert outcomes(store.observe("Thanks.", session="s")) == ["gated/laundered"]
        assert outcomes(store.observe("We deploy to Zanzibar9.", session="s")) == ["accepted/new"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (ExtractorError(f"timed out with {KEY}"), "timed out"),
        ([*ACME, {"value": "no slot"}], "needs a"),
        ([{**GLOBEX, "quote": None, "replaces": "the job"}], "replaces must be"),
        (["words"], "JSON object"),
        (Proposal(None), "must be a list"),
        ("words", "not a Proposal"),
        (None, None),
    ],
)
def test_the_rules_read_what_the_model_could_not(reply, cause):
    with Store.open(":memory:", extractor=Scripted(reply)) as store:
        (event,) = store.observe(RULES_READ)
        assert values(store) == ["Postgres"]
    assert ("tiny-1 failed" in event.reason and cause in event.reason) if cause else "tiny-1" not in event.reason
    assert KEY not in event.reason


def test_a_stated_reason_is_masked(tmp_path):
    store, events = after_acme(replacing(why=f"It has {KEY} \ud800 <private>Zanzibar</private>"), tmp_path / "m.db")
    store.close()
    assert "It has ****" in events[0].reason
    assert not [word for word in (KEY, "Zanzibar") if word.encode() in (tmp_path / "m.db").read_bytes()]


def test_erasing_takes_each_reason_that_could_retell_it(path, cli):
    lunch = {"slot": "lunch", "value": "soup", "why": "It names a meal."}
    model = Scripted([lunch], [{**ACME[0], "why": "An anvil maker."}], [{**GLOBEX, "why": "No more anvils."}])
    with Store.open(path, extractor=model) as store:
        for text in ("Lunch is soup.", "I work at Acme.", "So, first day at Globex!"):
            store.observe(text)
    assert on_disk(path.parent, "anvil")
    cli("forget", path, "--slot", "employer", "--erase", "--yes")
    assert not on_disk(path.parent, "anvil")
    with Store.open(path, extractor=model) as store:
        assert store.why("Globex")[0].events[-1].reason.endswith("Read by tiny-1.")
        assert "It names a meal." in store.why("soup")[0].events[-1].reason
        store.observe("What now?")
    assert "Acme" not in repr(model.shown[-1])
    cli("verify", path)


def test_the_log_alone_gives_the_same_decisions_again(path, cli):
    store, _ = after_acme(replacing(), path)
    store.close()
    cli("verify", path, "--rebuild")
    with Database.open(path, readonly=True) as database, database.viewing() as lens:
        for policy, differing in (("metabolism", False), ({"supersession": {"enabled": False}}, True)):
            with Trial(policy) as trial:
                assert bool(trial.differences(lens)) == differing
    assert "Read by tiny-1" in " ".join(cli("why", path, "Acme").out.split())


def test_the_store_is_free_while_the_model_reads(tmp_path):
    def write_meanwhile(context):
        with closing(sqlite3.connect(tmp_path / "m.db", timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
        return [GLOBEX]

    store, events = after_acme(write_meanwhile, tmp_path / "m.db")
    store.close()
    assert outcomes(events) == ["accepted/new"]


def talk(*texts):
    turns = [parse_turn({"text": text, "session": "s", "at": f"2026-01-01T10:0{n}"}) for n, text in enumerate(texts)]
    return Contents("talk.jsonl", turns=[(f"line {n}", turn) for n, turn in enumerate(turns)])


def ingested(database, contents, model, **options):
    with closing(Ingest(extractor=model, **options)) as job:
        job.check([contents], database)
        return job.write(database)


def test_an_interrupted_ingest_resumes():
    texts, steps = ("I work at Acme.", "Hello.", RULES_READ), []
    with Database.scratch() as database:
        with pytest.raises(KeyboardInterrupt):
            ingested(database, talk(*texts), Scripted(ACME, KeyboardInterrupt()))
        model = Scripted([], ExtractorError("busy"))
        report = ingested(database, talk(*texts), model, progress=lambda *step: steps.append(step))
    assert [context.turn.text for context in model.shown] == list(texts[1:])
    assert model.shown[0].facts[0].value == "Acme"
    assert (report.turns, report.duplicates, report.tokens, report.fell_back, report.accepted) == (2, 1, 10, 1, 1)
    assert steps[-1] == ("Reading", 3, 3)


def test_a_stream_is_read_without_its_undone_turns():
    contents, model, total = talk("I work at Zanzibar.", "I work at Acme."), Scripted(ACME), Report()
    place, turn = contents.turns[0]
    contents.turns[0] = place, turn._replace(role=UNDONE, speaker="user")
    with Database.scratch() as database:
        follow_stream(database, contents, total.add, extractor=model)
    assert (total.turns, total.accepted, total.tokens) == (2, 1, 10)
    assert "Zanzibar" not in repr(model.shown)
