"""Capture's scores on fixtures/wording. `python tests/capture/test_wording.py` prints them."""

from collections import Counter
from pathlib import Path

from memscope_store import Store

WORDING = Path(__file__).parents[2] / "fixtures" / "wording"
FLOORS = {"captured": 0.90, "update": 0.70, "retired outright": 0.50, "retract": 0.60, "coexist": 0.85, "noise": 0.85}


def scores(file):
    """For each measure, how many rows met it and how many could have. A fact that is flagged no longer stands."""
    met, total = Counter(), Counter()
    with Store.open(":memory:") as store:
        for n, line in enumerate(file.read_text("utf-8").splitlines()[1:]):
            kind, first, later, first_value, later_value = line.split("\t")
            store.observe(first, scope=str(n), session="first", at="2026-01-01")
            old = holding(store.facts(scope=str(n)), first_value)
            store.observe(later, scope=str(n), session="later", at="2026-01-10")
            after = store.facts(scope=str(n))
            kept = [fact for fact in after if fact.id in old]
            stands = any("possibly-outdated" not in fact.flags for fact in kept)
            should_stand = kind in ("coexist", "noise")
            new = holding([fact for fact in after if fact.receipt.session == "later"], later_value)
            outcomes = {"captured": old, kind: old and stands == should_stand and (new or not later_value)}
            outcomes |= {"wrongly retired": old and not kept} if should_stand else {}
            outcomes |= {"retired outright": outcomes[kind] and not kept} if kind == "update" else {}
            total.update(outcomes.keys())
            met.update(measure for measure, held in outcomes.items() if held)
    return {measure: (met[measure], total[measure]) for measure in total}


def holding(facts, value):
    return {fact.id for fact in facts if value.lower() in f"{fact.slot} {fact.value}".lower()}


def shares(name):
    return {measure: met / total for measure, (met, total) in scores(WORDING / f"{name}.tsv").items()}


def test_capture_meets_its_targets_in_practice():
    found = shares("practice")
    assert [measure for measure, floor in FLOORS.items() if found[measure] < floor] == []
    assert found["wrongly retired"] <= 0.015


def test_on_wordings_it_has_not_seen_capture_is_seldom_wrong():
    found = shares("unseen")
    assert found["wrongly retired"] <= 0.015
    assert found["captured"] >= FLOORS["captured"]


if __name__ == "__main__":
    for file in sorted(WORDING.glob("*.tsv")):
        print(file.stem, *(f"{measure} {met}/{total}" for measure, (met, total) in scores(file).items()), sep=", ")
