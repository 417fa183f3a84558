import json
import re

import pytest

from helpers import ROOT, day


def turn(number, text, **more):
    return {"id": number, "session": number, "at": day(number).isoformat(), "role": "user", "text": text, **more}


def saved(tmp_path, kind, **case):
    (file := tmp_path / f"{kind}.json").write_text(json.dumps({"kind": kind, "cases": [case]}))
    return file


def test_the_documented_file_is_scored_beside_plain_search(cli, tmp_path):
    (example,) = re.findall(r"```json\n(.*?)```", (ROOT / "docs" / "real-talk.md").read_text("utf-8"), re.DOTALL)
    (file := tmp_path / "talk.json").write_text(example)
    rows = {row["measure"]: (row["share"], row["baseline"]) for row in cli.json("talk", file)}
    assert rows["first result right"] == (1, 0) and rows["first result outdated and unflagged"] == (0, 1)
    assert re.search(r"first result right +100.0% +1 of 1 +0.0%", cli("talk", file).out)


def test_evidence_and_compatible_files_are_counted(cli, tmp_path):
    turns = [turn(1, "The deadline is March.", speaker="Ana"), turn(2, "The deadline is May.", speaker="Ana")]
    questions = [{"q": "When is Ana's deadline?", "evidence": [2]}, {"q": "Why?", "evidence": [1]}]
    texts = ("The deadline is March.", "The deadline is May.", "Owns a kayak.")
    memories = [{"owner": "Ana", "at": day(n).isoformat(), "text": t, "evidence": [2]} for n, t in enumerate(texts, 1)]
    evidence = saved(tmp_path, "evidence", turns=turns, questions=questions, memories=memories)
    rows = cli.json("talk", evidence, saved(tmp_path, "compatible", turns=turns))
    counts = {row["measure"]: (row["count"], row["of"]) for row in rows}
    assert counts["answering turn in the top 5"] == counts["retirements per turn"] == counts["facts retired"] == (1, 2)
    assert counts["memories in an audit conflict"] == (2, 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "is not JSON"),
        ("[]", "must be a JSON object"),
        ({"kind": "chat"}, '"kind" must be one of'),
        ({"kind": "answers", "cases": []}, "has no cases"),
        ({"kind": "answers", "cases": [{"turns": [turn(1, "Hi")]}]}, 'cases[0]: turns[0] needs "lasting"'),
        ({"kind": "compatible", "cases": [{"turns": [turn(1, "Hi")] * 2}]}, '"at" of its own'),
        ({"kind": "compatible", "cases": [{"turns": [turn(1, "Hi", at="soon")]}]}, "turns[0]: "),
        ({"kind": "compatible", "cases": [{"turns": [turn(1, "Hi", at="2999-01-01")]}]}, "turn 1: "),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, tmp_path, content, cause):
    (file := tmp_path / "bad.json").write_text(content if isinstance(content, str) else json.dumps(content))
    assert cause in cli("talk", file, status=2).err


def test_the_passages_arm_recalls_passages_through_both_doors(tmp_path):
    from rotbench.arms import find_arm

    for name, door, expected in (("metabolism", "python", 0), ("passages", "python", 1), ("passages", "http", 1)):
        memory = find_arm(name, door).open(tmp_path / f"{name}-{door}.db")
        memory.observe([{"text": "The harbour shuts.", "at": day(1).isoformat(), "scope": "a", "claims": []}])
        answers = memory.recall("harbour", scope="a", at=day(2), k=5, record=False)
        memory.close()
        assert answers == ["The harbour shuts."] * expected
