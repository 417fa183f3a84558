"""The audit's verdicts on pairs.tsv. `python tests/audit/test_pairs.py` prints the scores."""

from collections import Counter
from pathlib import Path

from memscope_store.capture.notes import read_note
from memscope_store.capture.shapes import NoteReader
from memscope_store.database import Database
from memscope_store.formats.records import WRITE, Contents, Format, Record
from memscope_store.intake.ingest import ingest
from memscope_store.views.audit.report import audit

PAIRS = [line.split("\t") for line in Path(__file__).with_name("pairs.tsv").read_text("utf-8").splitlines()[1:]]


def verdicts():
    """How often each label met each verdict. Every pair has an owner of its own."""
    records = [
        Record(f"{n}-{day}", WRITE, text, f"2026-01-0{day}", scope=f"#{n}")
        for n, (_, *texts) in enumerate(PAIRS)
        for day, text in enumerate(texts, 1)
    ]
    with Database.scratch() as database:
        ingest(database, [Contents("pairs", Format("pairs"), records)])
        with database.viewing() as lens:
            found = {f.scope: f.check for f in audit(lens).findings if f.check in ("conflict", "duplicate")}
    return Counter((kind, found.get(f"#{n}", "coexist")) for n, (kind, *_) in enumerate(PAIRS))


def test_most_conflicts_and_duplicates_are_found_and_none_is_false():
    found, labels = verdicts(), Counter(kind for kind, *_ in PAIRS)
    assert [(kind, verdict) for kind, verdict in found if verdict not in (kind, "coexist")] == []
    assert found["conflict", "conflict"] >= 0.85 * labels["conflict"]
    assert found["duplicate", "duplicate"] >= 0.85 * labels["duplicate"]


def test_reading_by_shape_gives_what_parsing_each_note_does():
    def meaning(statements):
        return [(s.frame, s.act, s.old, s.change, s.context, s.durable, bool(s.value)) for s in statements]

    reader = NoteReader()
    for text in (text for _, *texts in PAIRS for text in texts):
        assert meaning(reader.read(text, "ana")) == meaning(read_note(text, "ana")), text


if __name__ == "__main__":
    for (kind, verdict), number in sorted(verdicts().items()):
        print(f"{kind} judged {verdict}: {number}")
