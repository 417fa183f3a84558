"""These run the real libraries, and need the extra "peers" and its embedding model."""

import json
import os
import sys
from importlib.util import find_spec

import pytest

from rotbench.adapters.embedding import MODEL
from rotbench.arms import find_arm
from rotbench.world import START


def needs(library):
    present = find_spec(library) and find_spec("fastembed")
    return pytest.mark.skipif(not present, reason=f'needs {library} and fastembed: pip install ".[peers]"')


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())


def said(day, text, role="user", **claim):
    turn = {"at": f"2026-01-{day:02}T09:00:00Z", "session": f"s{day}", "scope": "shop", "role": role, "text": text}
    return [{**turn, "claims": [{"slot": "job queue", "quote": text, **claim}]}]


@pytest.mark.parametrize("library", ["mem0", "inspeximus"])
def test_a_missing_library_is_named_before_anything_runs(cli, monkeypatch, tmp_path, library):
    monkeypatch.setitem(sys.modules, library, None)
    result = cli("rotbench", "--arm", "warehouse", "--arm", library, "--keep", tmp_path / "kept", status=2)
    assert f"{library} is not installed" in result.err and not (tmp_path / "kept").exists()


@needs("mem0")
def test_mem0_runs_verbatim_and_says_so(cli):
    result = cli("rotbench", "--arm", "mem0", "--days", 2, "--json")
    assert json.loads(result.out)[0]["recall"] > 0.5
    assert "verbatim mode" in result.err and MODEL in result.err
    assert sys.modules["mem0.memory.telemetry"].MEM0_TELEMETRY is False


@needs("mem0")
def test_mem0_takes_a_configuration_and_uses_its_language_model(tmp_path, monkeypatch):
    config = {"llm": {"provider": "openai", "config": {"api_key": "unused"}}, "history_db_path": str(tmp_path / "h.db")}
    (tmp_path / "mem0.json").write_text(json.dumps(config))
    memory = find_arm(f"mem0={tmp_path / 'mem0.json'}").open(tmp_path / "run")
    extracted = json.dumps({"memory": [{"id": "0", "text": "Uses Aldovi as the job queue"}]})
    monkeypatch.setattr("mem0.llms.openai.OpenAILLM.generate_response", lambda *_, **__: extracted)
    memory.observe(said(1, "Hi. We picked Aldovi for the job queue."))
    assert memory.stored("shop") == ["Uses Aldovi as the job queue"]
    memory.close()
    assert "with its language model" in memory.note and (tmp_path / "h.db").exists()


@needs("mem0")
@pytest.mark.parametrize(("text", "cause"), [("{", "is not JSON"), ("[]", "one JSON object")])
def test_a_bad_mem0_configuration_is_refused(cli, tmp_path, text, cause):
    (tmp_path / "mem0.json").write_text(text)
    assert cause in cli("rotbench", "--arm", f"mem0={tmp_path / 'mem0.json'}", status=2).err


@needs("inspeximus")
def test_inspeximus_is_given_keys_times_and_authority(tmp_path):
    memory = find_arm("inspeximus").open(tmp_path / "run")

    def after(turns):
        memory.observe(turns)
        return memory.recall("What is the job queue?", scope="shop", at=START, k=5, record=False)

    assert after(said(1, "It is Aldovi.", value="Aldovi")) == ["job queue: Aldovi"]
    assert after(said(5, "It is Brumek.", value="Brumek")) == ["job queue: Brumek"]
    assert after(said(3, "It is Corvux.", value="Corvux")) == ["job queue: Brumek"]
    assert after(said(6, "It is Dunmek.", "assistant", value="Dunmek")) == ["job queue: Brumek"]
    assert after(said(7, "It is Aldovi.", value="Aldovi")) == ["job queue: Brumek"]
    assert "Aldovi" in after(said(8, "Go back to Aldovi.", value="Aldovi"))[0]
    memory.close()
