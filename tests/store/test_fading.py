"""Fading ranks, and loses nothing."""

import pytest

from helpers import day, tell, values

PAUSED = "The nightly import is paused."
STATUS = [{"slot": "nightly import", "value": "paused", "lane": "status"}]


def sleep(cli, path, number):
    return values(cli.json("sleep", path, "--at", day(number).isoformat()))


def found(store, query, number):
    return store.recall(query, passages=True, record=False, as_of=day(number))


@pytest.mark.parametrize(
    "text",
    [
        "I am currently taking warfarin.",
        "Right now I can't eat gluten because I have coeliac disease.",
        "Shellfish gives me anaphylaxis.",
        "I'm currently recovering from hip surgery.",
        "I have type 1 diabetes.",
        "At the moment I take 20mg of Zorvex.",
        "I'm currently living in Porto.",
        "My address is 14 Alder Road, Leeds.",
        "For now my legal name is Odile Marsh.",
    ],
)
@pytest.mark.parametrize("given", [False, True])
def test_ones_own_health_address_and_identity_do_not_fade(store, path, cli, text, given):
    store.observe(text, at=day(-900), claims=[{"slot": "about", "value": text}] if given else None)
    held = values(store.facts())
    assert held and sleep(cli, path, 1) == [] and values(store.facts()) == held
    assert given or {(fact.lane, fact.strength) for fact in store.facts()} == {("standing", 1)}


@pytest.mark.parametrize("text", ["I'm on Eliquis at the moment.", "I'm currently taking tamoxifen."])
def test_nor_does_a_medicine_that_no_list_has(store, path, cli, text):
    store.observe(text, at=day(-900))
    assert sleep(cli, path, 1) == [] and len(store.facts()) == 1


@pytest.mark.parametrize("text", [PAUSED, "The gateway's address is 10.0.0.7.", "I am working on the parser."])
def test_other_facts_do(store, path, cli, text):
    store.observe(text, at=day(-900))
    assert sleep(cli, path, 1) and store.facts() == []


@pytest.mark.parametrize("claims", [None, STATUS])
def test_a_pruned_facts_sentence_is_still_found_with_its_age(store, path, cli, claims):
    store.observe(PAUSED, at=day(1), claims=claims)
    assert sleep(cli, path, 30)
    assert [(each.kind, each.value, each.age) for each in found(store, "import", 31)] == [("passage", PAUSED, "4w ago")]
    assert store.recall("import", record=False) == [] and not store.brief(record=False).facts


def test_but_not_once_its_slot_has_another_value(store, path, cli):
    store.observe(PAUSED, at=day(1), claims=STATUS)
    sleep(cli, path, 30)
    tell(store, 31, "nightly import", "running")
    assert values(found(store, "import paused", 32)) == ["running"]


@pytest.mark.parametrize("how", [(), ("--value", "paused"), ("--erase", "--yes")])
def test_nor_once_it_is_forgotten(store, path, cli, how):
    store.observe(PAUSED, at=day(1), claims=STATUS)
    sleep(cli, path, 30)
    cli("forget", path, "--slot", "nightly import", "--at", day(32).isoformat(), *how)
    assert found(store, "import paused", 33) == []


def test_the_newer_of_two_rivals_does_not_fade_before_the_older(store, path, cli):
    tell(store, -700, "region", "Norvik", session="s")
    claim = {"slot": "region", "value": "Sable", "lane": "status"}
    store.observe("The region is Sable.", at=day(-700, 1), session="s", claims=[claim])
    assert sleep(cli, path, -600) == [] and sleep(cli, path, 1) == ["Norvik", "Sable"]


def test_nor_does_a_fact_that_casts_doubt_on_another(store, path, cli):
    store.observe("We always use Postgres.", at=day(-700))
    store.observe("We finished the migration to MySQL last night.", at=day(-690))
    older, newer = sorted(store.facts(), key=lambda fact: fact.id)
    assert (older.lane, older.outdated_by, newer.lane) == ("standing", newer.id, "episodic")
    assert sleep(cli, path, 1) == []
