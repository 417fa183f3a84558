import pytest

from helpers import day, jsonl, outcomes, tell, turn, values
from memscope_store import InputError
from memscope_store.database import Database
from memscope_store.repair import applying
from memscope_store.repair.requests import Request


def flagged(store, on=21):
    return {fact.value: fact.flags for fact in store.facts(as_of=day(on))}


def test_a_revert_can_itself_be_reverted(store, repair):
    tell(store, 1, "region", "Norvik")
    tell(store, 9, "region", "Sable")
    assert repair("revert", "--slot", "Region") == ["pruned/reverted Sable", "accepted/restored Norvik"]
    assert [change.line for change in store.mirror(since=day(10))] == ["Updated: region — now Norvik, was Sable."]
    assert store.facts()[0].receipt.quote == "The region is Norvik."
    assert values(store.recall("region", record=False)) == ["Norvik"]
    assert repair("revert", "--slot", "region", on=21) == ["pruned/reverted Norvik", "accepted/restored Sable"]


def test_a_reverted_prune_outlives_the_next_sleep(store, repair):
    tell(store, 1, "job", "running", lane="status")
    assert outcomes(store.sleep(at=day(30))) == ["pruned/faded"]
    assert repair("revert", "--slot", "job", on=31) == ["accepted/restored running"]
    assert store.sleep(at=day(32)) == []


def test_what_comes_back_beside_a_later_value_is_contested(store, repair):
    tell(store, 1, "cache", "Wren")
    tell(store, 2, "cache", "Wren", retract=True)
    tell(store, 3, "cache", "Tern")
    repair("revert", "--slot", "cache")
    assert flagged(store) == {"Wren": ("contested",), "Tern": ("contested",)}


def test_a_slot_marked_many_valued_gets_its_values_back_side_by_side(store, repair):
    tell(store, 1, "language", "French")
    tell(store, 2, "language", "German")
    repair("many", "--slot", "language")
    assert repair("revert", "--slot", "language") == ["accepted/restored French"]
    assert tell(store, 21, "language", "Czech") == ["accepted/new"]
    assert flagged(store) == {"French": (), "German": (), "Czech": ()}


def test_confirming_resets_the_age_and_clears_the_doubts(store, repair):
    tell(store, 1, "queue", "Pika", role="assistant")
    assert flagged(store, 99) == {"Pika": ("stale", "unconfirmed")}
    assert repair("confirm", "--slot", "queue", on=100) == ["accepted/confirmed Pika"]
    assert (flagged(store, 101), flagged(store, 99)) == ({"Pika": ()}, {"Pika": ("stale", "unconfirmed")})


def test_settling_keeps_one_of_two_rivals(store, repair):
    tell(store, 1, "cache", "Wren")
    tell(store, 1, "cache", "Tern", minutes=1)
    assert repair("settle", "--slot", "cache", "--value", "wren") == [
        "superseded/settled Tern",
        "accepted/settled Wren",
    ]
    assert flagged(store) == {"Wren": ()}


@pytest.mark.parametrize("winner", ["Wren", "Tern"])
def test_a_dispute_with_the_assistant_can_go_either_way(store, repair, winner):
    tell(store, 1, "cache", "Wren")
    tell(store, 2, "cache", "Tern", role="assistant")
    repair("settle", "--slot", "cache", "--value", winner)
    assert flagged(store) == {winner: ()}
    assert values(store.recall(winner, record=False)) == [winner]


def test_forgetting_one_value_leaves_the_others(store, repair):
    for value in ("Linux", "macOS"):
        tell(store, 1, "platforms", value, kind="many")
    assert repair("forget", "--slot", "platforms", "--value", "macos") == ["pruned/forgotten macOS"]
    assert tell(store, 5, "platforms", "macOS", kind="many") == ["superseded/backfill"]
    assert values(store.facts()) == ["Linux"]


def test_forgetting_a_session_undoes_all_that_it_did(store, repair):
    for slot, value in (("region", "Norvik"), ("cache", "Wren"), ("queue", "Pika"), ("owner", "Ana")):
        tell(store, 1, slot, value)
    tell(store, 5, "region", "Vexmor", session="bad")
    tell(store, 5, "region", "Quorn", session="bad", minutes=1, correction=True)
    tell(store, 5, "cache", "Wren", session="bad", retract=True)
    tell(store, 5, "queue", "Pika", session="bad")
    tell(store, 5, "owner", "Mal", session="bad")
    tell(store, 5, "payout", "Offshore", session="bad")
    tell(store, 5, "editor", "Helix", session="bad")
    tell(store, 6, "payout", "Offshore", role="assistant")
    tell(store, 6, "editor", "Helix")
    tell(store, 7, "owner", "Tomas")
    repair("forget", "--session", "bad")
    facts = {fact.slot: fact for fact in store.facts()}
    assert values(facts.values()) == ["Wren", "Helix", "Tomas", "Pika", "Norvik"]
    assert facts["queue"].confirmed_at == day(1)


def test_a_level_that_is_reverted_resumes_its_operator(store, repair):
    for minute, value in enumerate([10, 10.2, 9.9] * 4 + [20, 20.1, 19.9]):
        tell(store, 1, "load", value, minutes=minute, role="sensor", kind="reading")
    assert values(store.facts()) == [20]
    repair("revert", "--slot", "load")
    assert tell(store, 21, "load", 10.1, role="sensor") == ["accepted/reading"]
    assert values(store.facts()) == [pytest.approx(10, abs=0.1)]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["revert", "--slot", "cache", "--scope", "a"], "nothing to revert"),
        (["revert", "--slot", "nope"], "there is no slot 'nope'"),
        (["forget", "--slot", "cache"], "several scopes"),
        (["forget"], "either a slot or a session"),
        (["forget", "--slot", "cache", "--scope", "a", "--value", "Zed"], "no such value"),
        (["forget", "--slot", "cache", "--scope", "a", "--erase"], "needs --yes"),
        (["forget", "--slot", "cache", "--scope", "a", "--at", "2025-01-01"], "before the clock"),
        (["settle", "--slot", "cache", "--scope", "a"], "value: Wren, Tern\nThe option is --value."),
        (["settle", "--slot", "cache", "--scope", "b"], "not contested"),
    ],
)
def test_a_refused_repair_names_its_cause_and_changes_nothing(cli, path, args, cause):
    cli.ingest(
        path,
        turn(1, "cache", "Wren", scope="a"),
        turn(1, "cache", "Tern", scope="a"),
        turn(1, "cache", "Wren", scope="b"),
    )
    before = cli.json("log", path)
    assert cause in cli(args[0], path, *args[1:], status=2).err
    assert cli.json("log", path) == before


def test_a_dry_run_writes_nothing(cli, path):
    cli.ingest(path, turn(1, "region", "Norvik"), turn(9, "region", "Sable"))
    before = path.read_bytes()
    assert values(cli.json("revert", path, "--slot", "region", "--dry-run")) == ["Sable", "Norvik"]
    assert "cannot be undone" in cli("forget", path, "--slot", "region", "--erase", "--dry-run").out
    assert path.read_bytes() == before


def test_another_programs_file_is_never_repaired(cli, tmp_path):
    (file := tmp_path / "turns.jsonl").write_text(jsonl([turn(1, "cache", "Wren")]))
    assert "never changes another program's file" in cli("forget", file, "--slot", "cache", status=2).err


def test_a_repair_is_refused_if_the_slot_changed_after_its_preview(store, path):
    tell(store, 1, "cache", "Wren")
    with Database.open(path) as database:
        agreed = applying.preview(database, request := Request("forget", "cache"))
        tell(store, 2, "cache", "Tern")
        with pytest.raises(InputError, match="changed after the preview"):
            applying.apply(database, request, agreed)
    assert values(store.facts()) == ["Tern"]
