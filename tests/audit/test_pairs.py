"""The audit's verdicts on pairs of notes. `python tests/audit/test_pairs.py` prints the scores."""

from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from memscope_store.database import Database
from memscope_store.formats.records import WRITE, Contents, Format, Record
from memscope_store.intake.ingest import ingest
from memscope_store.views.audit.remainder import beside_contradiction
from memscope_store.views.audit.report import audit
from memscope_store.views.conflicts.at_cursor import OutsideConflicts
from memscope_store.views.conflicts.judging import contradicts
from memscope_store.views.conflicts.memories import Memories
from memscope_store.views.conflicts.rivals import rivals_of
from memscope_store.views.facts import fact_by_id

FILES = sorted(Path(__file__).parent.glob("*.tsv"))


# Just under today's shares: conflicts that are sure, those at least suspected, and duplicates.
FLOORS = {"pairs": (0.75, 0.91, 0.9), "unseen": (0.46, 0.55, 0.5)}
PROFILE = '{"name": "Ana", "plan": "Starter", "allergy": "peanuts"}'


def pairs_in(file):
    return [line.split("\t") for line in file.read_text("utf-8").splitlines()[1:]]


@contextmanager
def stored(memories):
    """Each is (scope, text), a minute after the one before."""
    records = [
        Record(str(n), WRITE, text, f"2026-01-01T{n // 60:02}:{n % 60:02}:00Z", scope=scope)
        for n, (scope, text) in enumerate(memories)
    ]
    with Database.scratch() as database:
        ingest(database, [Contents("pairs", Format("pairs"), records)])
        with database.viewing() as lens:
            yield lens


def verdicts(file):
    """Each pair's label, verdict and texts. Every pair has an owner of its own."""
    pairs = pairs_in(file)
    with stored((f"#{n}", text) for n, (_, *texts) in enumerate(pairs) for text in texts) as lens:
        findings = audit(lens, possible=True).findings
    found = {finding.scope: finding.check for finding in findings if finding.check != "stale"}
    return [(kind, found.get(f"#{n}", "coexist"), *texts) for n, (kind, *texts) in enumerate(pairs)]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_no_finding_is_false_and_most_conflicts_are_at_least_suspected(file):
    rows, (sure, suspected, duplicates) = verdicts(file), FLOORS[file.stem]
    found, labels = Counter(row[:2] for row in rows), Counter(row[0] for row in rows)
    assert [row for row in rows if row[1] not in (row[0], "coexist", "possible-conflict")] == []
    assert found["conflict", "conflict"] >= sure * labels["conflict"]
    assert found["conflict", "conflict"] + found["conflict", "possible-conflict"] >= suspected * labels["conflict"]
    assert found["duplicate", "duplicate"] >= duplicates * labels["duplicate"]


@pytest.mark.parametrize("among_others", [False, True])
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_audit_the_screen_and_a_question_about_one_fact_agree(file, among_others):
    others = [f"Ticket {n} was closed by the support team" for n in range(45 if among_others else 0)]
    for _, older, newer in pairs_in(file):
        with stored(("ana", text) for text in (older, *others, newer)) as lens:
            first, *_, last = (fact_by_id(lens, memory.id) for memory in Memories(lens).memories)
            checks = {each.check for each in audit(lens, possible=True).findings if {first, last} <= {*each.facts}}
            expected = [check == "conflict" for check in checks if "conflict" in check]
            assert [r.sure for r in rivals_of(lens, first) if r.fact.id == last.id and r.later] == expected, newer
            assert [r.sure for r in rivals_of(lens, last) if r.fact.id == first.id and not r.later] == expected, newer
            shown = {(each.conflict.earlier.fact, each.conflict.later.fact) for each in OutsideConflicts().find(lens)}
            assert ((first.id, last.id) in shown) == any(expected), newer
            assert among_others or contradicts(newer, older, "ana") == next(iter(expected), None), newer


def test_they_agree_when_one_owner_has_every_pair():
    with stored(("ana", text) for file in FILES for _, *texts in pairs_in(file) for text in texts) as lens:
        findings = [{fact.id for fact in each.facts} for each in audit(lens).findings if each.check == "conflict"]
        shown = {(each.conflict.earlier.fact, each.conflict.later.fact) for each in OutsideConflicts().find(lens)}
        facts = [fact_by_id(lens, memory.id) for memory in Memories(lens).memories]
        asked = {(fact.id, rival.fact.id) for fact in facts for rival in rivals_of(lens, fact) if rival.sure}
    assert {fact for pair in shown for fact in pair} == set().union(*findings)
    assert (shown | {pair[::-1] for pair in shown}) - asked == set()
    assert [pair for pair in asked if not any({*pair} <= finding for finding in findings)] == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The orders database is Postgres. Backups must be kept for 7 years.", "The orders database is MySQL"),
        ("Is allergic to peanuts. Lives in Lisbon.", "Lives in Porto"),
        ("Is allergic to peanuts and lives in Lisbon", "Lives in Porto"),
        ("Lives in Lisbon", "Is allergic to peanuts. Lives in Porto."),
        ("Works at Halden Labs", "Works at Corvid Systems"),
        (PROFILE, "Ana's plan is Pro"),
        (PROFILE, "User's plan is Pro"),
    ],
)
def test_each_clause_and_each_field_counts(older, newer):
    assert contradicts(newer, older, "users.ana") is True


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("User's sister is Mia. Lives in Lisbon.", "Lives in Porto"),
        ("Has a sister who teaches and lives in Lisbon", "Lives in Porto"),
        ("User said Bob is a chef and lives in Lisbon", "Lives in Porto"),
        (PROFILE, "Bob's plan is Pro"),
        (PROFILE, "Ana's status is Active"),
        ('{"name": "Bob", "plan": "Starter"}', "User's plan is Pro"),
        ('{"order": 1, "carrier": "DHL"}', '{"order": 2, "carrier": "UPS"}'),
    ],
)
def test_a_clause_or_a_field_about_something_else_is_no_sure_conflict(older, newer):
    assert not contradicts(newer, older, "users.ana")


def test_the_fix_for_one_field_deletes_none_of_the_others():
    rest = beside_contradiction(PROFILE, ["Ana's plan is Pro"], "users.ana")
    assert rest.kept is None
    assert "allergy: peanuts" in rest.lost


if __name__ == "__main__":
    for file in FILES:
        print(file.stem, dict(sorted(Counter(row[:2] for row in verdicts(file)).items())))
