import pytest

from helpers import day, on_disk, tell, values
from outside import entity, lines


def test_the_stated_value_is_the_users_word_and_can_be_reverted(store, cli, path, repair):
    tell(store, 1, "region", "Norvik", lane="standing", role="assistant")
    done = repair("set", "--slot", "Region", "--value", "Sable")
    assert done == ["accepted/stated Sable", "superseded/stated Norvik"]
    assert cli.json("verify", path, "--rebuild")["ok"]
    (fact,) = store.recall("Sable", record=False)
    assert (fact.slot, fact.flags, fact.lane, fact.confirmed_at) == ("region", (), "standing", day(20))
    assert (fact.receipt.role, fact.receipt.quote) == ("user", "region: Sable")
    assert repair("revert", "--slot", "region") == ["pruned/reverted Sable", "accepted/restored Norvik"]


def test_a_value_stated_in_an_empty_slot_can_be_reverted(store, repair):
    tell(store, 1, "region", "Norvik")
    repair("forget", "--slot", "region")
    repair("set", "--slot", "region", "--value", "Sable")
    assert repair("revert", "--slot", "region") == ["pruned/reverted Sable"]
    assert repair("revert", "--slot", "region") == ["accepted/restored Sable"]


def test_later_talk_replaces_a_stated_value(store, repair):
    store.observe("The region is Norvik.", at=day(1), speaker="ana")
    repair("set", "--slot", "region", "--value", "Sable")
    store.observe("The region is Tarn now.", at=day(25), speaker="ana")
    assert values(store.facts()) == ["Tarn"]


@pytest.mark.parametrize("value", ["Wren", "Finch", "Lark"])
def test_it_ends_a_contest(store, repair, value):
    tell(store, 1, "cache", "Wren")
    tell(store, 1, "cache", "Finch", minutes=1)
    tell(store, 2, "cache", "Heron", role="assistant")
    repair("set", "--slot", "cache", "--value", value)
    assert [(fact.value, fact.flags) for fact in store.facts(as_of=day(21))] == [(value, ())]


def test_among_many_values_the_wrong_one_must_be_named(store, cli, path, repair):
    for name in ("Bo", "Zoe"):
        tell(store, 1, "testers", name, kind="many")
    command = "--slot", "testers", "--value", "Zoë"
    assert "Bo, Zoe\nThe option is --replaces." in cli("set", path, *command, status=2).err
    assert "no such value as Al" in cli("set", path, *command, "--replaces", "Al", status=2).err
    repair("set", *command, "--replaces", "zoe")
    assert sorted(values(store.facts())) == ["Bo", "Zoë"]
    assert repair("revert", "--slot", "testers") == ["pruned/reverted Zoë", "accepted/restored Zoe"]


def test_a_note_takes_a_whole_sentence(store, cli, path, repair):
    note = store.observe("Never deploy on Fridays.", at=day(1))[0].slot
    assert "whole sentence" in cli("set", path, "--slot", note, "--value", "Mondays", status=2).err
    repair("set", "--slot", note, "--value", "Never deploy on Mondays.")
    assert values(store.facts()) == ["Never deploy on Mondays."]
    assert "Fridays" not in store.brief(as_of=day(21)).text.splitlines()[-2]


@pytest.mark.parametrize(
    ("slot", "value", "cause"),
    [("regoin", "Sable", "there is no slot"), ("region", " ", "empty"), ("weight", "80", "readings")],
)
def test_what_cannot_be_meant_is_refused(store, cli, path, slot, value, cause):
    tell(store, 1, "region", "Norvik")
    tell(store, 1, "weight", 81, role="sensor", kind="reading")
    assert cause in cli("set", path, "--slot", slot, "--value", value, status=2).err


@pytest.mark.parametrize(
    ("value", "rule"), [("password=hunter2hunter2", "secret"), ("<private>hunter2</private>", "private")]
)
def test_it_is_masked_like_any_text(store, path, repair, value, rule):
    tell(store, 1, "login", "SSO")
    (done,) = repair("set", "--slot", "login", "--value", value)
    assert done.startswith(f"gated/{rule} ")
    assert values(store.facts()) == ["SSO"]
    assert not on_disk(path.parent, "hunter2")


def test_a_dry_run_writes_nothing_and_an_erase_removes_it(store, cli, path, repair):
    tell(store, 1, "clinic", "Dunmorrow")
    command = "--slot", "clinic", "--value", "Harrowgate"
    assert [step["rule"] for step in cli.json("set", path, *command, "--dry-run")] == ["stated", "stated"]
    assert not on_disk(path.parent, "arrowg")
    repair("set", *command)
    repair("forget", *command, "--erase", "--yes")
    assert not on_disk(path.parent, "arrowg")


def test_a_memory_from_another_programs_file_can_be_set(cli, path):
    lines(theirs := path.with_name("theirs"), entity("clinic", "Goes to Harrowgate"))
    cli("ingest", path, theirs)
    assert "2 slots have the key" in cli("set", path, "--slot", "clinic", "--value", "Goes out", status=2).err
    cli("set", path, "--slot", "clinic", "--value", "Goes to Dunmorrow", "--replaces", "Goes to Harrowgate")
    assert values(cli.json("recall", path, "goes")) == ["Goes to Dunmorrow"]
    assert cli.json("verify", path)["ok"]
