import os

from memscope.cli.process_pool import spread
from memscope_store.base import times
from memscope_store.intake.opening import Opened
from memscope_store.views.audit.report import audit
from memscope_store.views.conflicts import finding as relations
from outside import mem0_history, mem0_row
from rotbench.outside_stores import write_qdrant


def test_owners_compared_on_several_cores_give_the_same_findings(tmp_path, monkeypatch):
    texts = {"a": "Lives in Porto", "b": "Likes tea", "c": "Moved to Lisbon", "d": "Likes tea", "e": "zzz"}
    memories = {f"{owner}{key}": (owner, text) for owner in ("ana", "bo", "cy") for key, text in texts.items()}
    rows = [mem0_row(key, "ADD", day, text) for day, (key, (_, text)) in enumerate(memories.items(), 1)]
    write_qdrant(tmp_path / "qdrant", {key: {"user_id": who, "data": text} for key, (who, text) in memories.items()})
    monkeypatch.setattr(relations, "_WORTH_SPREADING", 0)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    # A worker must not take the audited project's modules for Python's.
    (tmp_path / "multiprocessing.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    with (
        Opened(mem0_history(tmp_path / "history.db", *rows)) as opened,
        opened.database.viewing(now=times.now()) as lens,
    ):
        alone, shared = audit(lens), audit(lens, spread=spread)
    assert shared == alone
    assert [finding.check for finding in shared.findings].count("conflict") == 3
    assert not (tmp_path / "ran").exists()
