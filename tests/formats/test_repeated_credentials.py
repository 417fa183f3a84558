"""A credential that a later memory of an outside store repeats."""

from helpers import on_disk
from outside import langgraph_put


def test_it_is_masked_in_a_copy_and_a_second_ingest_adds_nothing(cli, tmp_path):
    (copies := tmp_path / "copies").mkdir()
    file, copy = tmp_path / "store.db", copies / "copy.db"
    langgraph_put(file, "ana", "a", {"text": "The wifi password is Tr0ub4dor-x91"}, 1)
    langgraph_put(file, "ana", "b", {"text": "Ana wrote Tr0ub4dor-x91 on the fridge"}, 2)
    assert "Tr0ub4dor" not in cli("facts", file).out
    assert [cli.json("ingest", copy, file)["accepted"] for _ in range(2)] == [2, 0]
    assert on_disk(copies, "on the fridge") and not on_disk(copies, "Tr0ub4dor")
