"""The audit's verdicts on pairs of notes. `python tests/audit/test_pairs.py` prints the scores."""

from collections import Counter
from pathlib import Path

import pytest

from memscope_store.database import Database
from memscope_store.formats.records import WRITE, Contents, Format, Record
from memscope_store.intake.ingest import ingest
from memscope_store.views.audit.report import audit

FILES = sorted(Path(__file__).parent.glob("*.tsv"))


def verdicts(file):
    """Each pair's label, verdict and texts. Every pair has an owner of its own."""
    pairs = [line.split("\t") for line in file.read_text("utf-8").splitlines()[1:]]
    records = [
        Record(f"{n}-{day}", WRITE, text, f"2026-01-0{day}", scope=f"#{n}")
        for n, (_, *texts) in enumerate(pairs)
        for day, text in enumerate(texts, 1)
    ]
    with Database.scratch() as database:
        ingest(database, [Contents("pairs", Format("pairs"), records)])
        with database.viewing() as lens:
            findings = audit(lens, possible=True).findings
    found = {finding.scope: finding.check for finding in findings if finding.check != "stale"}
    return [(kind, found.get(f"#{n}", "coexist"), *texts) for n, (kind, *texts) in enumerate(pairs)]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_no_finding_is_false_and_most_conflicts_are_at_least_suspected(file):
    rows = verdicts(file)
    found, labels = Counter(row[:2] for row in rows), Counter(row[0] for row in rows)
    assert [row for row in rows if row[1] not in (row[0], "coexist", "possible-conflict")] == []
    assert found["conflict", "conflict"] >= 0.45 * labels["conflict"]
    assert found["conflict", "conflict"] + found["conflict", "possible-conflict"] >= 0.5 * labels["conflict"]
    assert found["duplicate", "duplicate"] >= 0.4 * labels["duplicate"]


if __name__ == "__main__":
    for file in FILES:
        print(file.stem, dict(sorted(Counter(row[:2] for row in verdicts(file)).items())))
