"""Recall and why by meaning, with an embedder that knows three subjects."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from helpers import MEMSCOPE, day, sql, tell, values
from memscope_store import Store
from memscope_store.base import embedding
from memscope_store.base.errors import InputError
from memscope_store.policy.loading import as_data, load_policy
from memscope_store.repair import applying
from memscope_store.repair.requests import Request

np = pytest.importorskip("numpy")

SUBJECTS = [("commission", "cut"), ("physician", "clinic"), ("marsupial", "wombat")]
ASKED = "What commission do we charge?"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the model was given."""
    texts = []

    def search_vector(text):
        texts.append(text)
        return np.array([0.6**0.5 * any(word in text.lower() for word in words) for words in SUBJECTS], "float32")

    monkeypatch.setattr(embedding, "search_vector", search_vector)
    monkeypatch.setattr(embedding, "line_vectors", lambda lines: list(map(search_vector, lines)))
    monkeypatch.setattr(embedding, "prepare_search", lambda *_: None)
    monkeypatch.delenv("MEMSCOPE_MEANING")
    return texts


@pytest.fixture
def meant(path, embedded):
    with Store.open(path, durable=False, policy={"recall.meaning": True}) as opened:
        tell(opened, 1, "clinic", "Larches")
        tell(opened, 2, "cut", "12 percent")
        yield opened


def kept_texts(store):
    return [text for each in store._database.kept.vectors.values() for text in each._facts.rows | each._sentences.rows]


def test_it_is_off_by_default_and_then_no_part_of_the_logged_policy(store, embedded):
    tell(store, 1, "cut", "12 percent")
    assert store.recall(ASKED, passages=True) == store.why(ASKED, meaning=False) == embedded == []
    assert "recall" not in as_data(load_policy())
    assert as_data(load_policy(None, ["recall.meaning=true"]))["recall"] == {"meaning": True}


def test_the_store_loads_no_model_until_it_is_wanted():
    code = (
        "import sys, memscope_store as m; s = m.Store.open(':memory:'); s.observe('The port is 80.');"
        "s.recall('port', passages=True); s.why('port'); sys.exit('onnxruntime' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("passages", [False, True])
def test_a_fact_is_found_with_no_word_in_common(meant, passages):
    assert values(meant.recall(ASKED, passages=passages)) == ["12 percent"]
    assert meant.recall("Any marsupial?", passages=passages) == []


def test_only_the_users_own_sentences_become_passages(meant):
    for minutes, role in enumerate(["user", "assistant", "tool"]):
        meant.observe(f"A wombat met the {role}. It rained.", role=role, at=day(3, minutes), session="s", claims=[])
    assert values(meant.recall("Any marsupial?", passages=True)) == ["A wombat met the user."]
    assert meant.recall("Any marsupial?", passages=True, as_of=day(2), record=False) == []


@pytest.mark.parametrize("passages", [False, True])
def test_scope_and_cursor_hold_once_the_vectors_are_made(meant, passages):
    def asked(**where):
        return values(meant.recall(ASKED, record=False, passages=passages, **{"scope": "default", **where}))

    assert asked() == ["12 percent"]
    tell(meant, 5, "cut", "15 percent")
    tell(meant, 6, "cut", "90 percent", scope="other")
    assert (asked(), asked(scope="other"), asked(scope="none")) == (["15 percent"], ["90 percent"], [])
    assert (asked(as_of=day(3)), asked(as_of=day(1))) == (["12 percent"], [])


def test_each_text_is_embedded_once(meant, embedded):
    meant.recall(ASKED)
    embedded.clear()
    tell(meant, 3, "pet", "wombat")
    assert values(meant.recall("Any marsupial?")) == ["wombat"]
    assert sorted(embedded) == ["Any marsupial?", "The pet is wombat.", "pet: wombat. The pet is wombat."]


def stored(path):
    with closing(sqlite3.connect(path)) as connection:
        has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'vectors'").fetchall()
        return dict(connection.execute("SELECT * FROM vectors")) if has_table else {}


def test_another_process_reads_the_vectors_from_the_file(meant, path, embedded):
    embedded.clear()
    with Store.open(path, readonly=True) as reader:
        assert values(reader.recall(ASKED, passages=True)) == ["12 percent"]
    assert embedded == [ASKED]


def test_an_erase_takes_the_stored_vectors_of_its_words_and_no_others(meant, path, cli):
    before = stored(path)
    cli("forget", path, "--slot", "cut", "--erase", "--yes")
    gone = {digest for digest, vector in before.items() if np.frombuffer(vector, "<f2")[0]}
    assert len(gone) == 2 and before.keys() - stored(path).keys() == gone
    assert not any(digest in file.read_bytes() for digest in gone for file in path.parent.glob(f"{path.name}*"))
    assert cli.json("verify", path)["ok"]


def test_erasing_a_scope_takes_its_vectors(meant, path):
    before = stored(path)
    tell(meant, 3, "pet", "wombat", scope="ana")
    hers = {digest: vector for digest, vector in stored(path).items() if digest not in before}
    assert hers and meant.forget(scope="ana", everything=True, erase=True).complete and stored(path) == before
    assert not any(digest in file.read_bytes() for digest in hers for file in path.parent.glob(f"{path.name}*"))


def test_words_erased_while_they_were_being_embedded_get_no_vector(meant, path, cli, monkeypatch):
    def erase_first(text):
        monkeypatch.setattr(embedding, "search_vector", search_vector)
        cli("forget", path, "--slot", "pet", "--erase", "--yes")
        return search_vector(text)

    search_vector = embedding.search_vector
    monkeypatch.setattr(embedding, "search_vector", erase_first)
    tell(meant, 3, "pet", "wombat")
    assert stored(path) and not any(np.frombuffer(vector, "<f2")[2] for vector in stored(path).values())


def test_looking_stores_no_vector_and_a_rebuild_restores_them(meant, path, cli):
    before = stored(path)
    sql(path, "DELETE FROM vectors WHERE rowid > 1; UPDATE vectors SET vector = x'01'")
    assert values(cli.json("recall", path, ASKED)) == values(meant.recall(ASKED, record=False)) == ["12 percent"]
    assert list(stored(path).values()) == [b"\x01"]
    cli("verify", path, "--rebuild")
    assert stored(path) == before


def test_another_models_vectors_are_not_used(meant, path, embedded, monkeypatch):
    monkeypatch.setattr(embedding, "search_model", lambda: "another")
    embedded.clear()
    with Store.open(path, readonly=True) as reader:
        reader.recall(ASKED)
    assert len(embedded) == 3


def test_no_vector_is_stored_by_default_or_for_another_programs_memory(store, path, cli, tmp_path, embedded):
    tell(store, 1, "cut", "12 percent")
    assert cli.json("recall", path, ASKED, "--meaning", "--record") and stored(path) == {}
    memories = [{"id": "1", "memory": "Our cut is 12 percent", "hash": "a", "user_id": "ana"}]
    (file := tmp_path / "mem0.json").write_text(json.dumps({"results": memories}))
    cli("ingest", copy := tmp_path / "copy.db", file, "--set", "recall.meaning=true")
    assert cli.json("recall", copy, ASKED) and stored(copy) == {}


def test_erasing_removes_the_vectors_here_and_in_another_reader(meant, path):
    with Store.open(path, readonly=True) as reader:
        for store in (meant, reader):
            assert store.recall(ASKED, passages=True) and "12 percent" in str(kept_texts(store))
        applying.apply(meant._database, Request("forget", slot="cut", erase=True))
        assert kept_texts(meant) == []
        for store in (meant, reader):
            assert store.recall(ASKED, passages=True) == [] and "12 percent" not in str(kept_texts(store))


def test_why_offers_what_is_near_and_gives_it_no_cause(meant):
    (found,) = meant.why("Your commission is steep.")
    assert (values(found.facts), found.cause, found.only_near, found.fix) == (["12 percent"], None, True, None)


def test_why_is_unchanged_where_the_words_give_an_answer(meant):
    tell(meant, 3, "commission", "monthly")
    found, *_ = meant.why("The cut is 12 percent.")
    assert (found.slot, found.only_near) == ("cut", False)


def test_the_flag_turns_it_on_for_an_outside_file_and_writes_nothing(cli, tmp_path, embedded):
    memories = [{"id": "1", "memory": "Our cut is 12 percent", "hash": "a", "user_id": "ana"}]
    (file := tmp_path / "mem0.json").write_text(text := json.dumps({"results": memories}))
    assert cli.json("recall", file, ASKED) == cli.json("why", file, ASKED, "--no-meaning") == []
    assert values(cli.json("recall", file, ASKED, "--meaning")) == ["Our cut is 12 percent"]
    assert values(cli.json("why", file, ASKED, "--meaning")[0]["facts"]) == ["Our cut is 12 percent"]
    assert cli.json("why", file, ASKED) == cli.json("why", file, ASKED, "--meaning")
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == text


def test_why_embeds_a_bounded_number_of_lines_and_each_once(store, embedded, monkeypatch):
    monkeypatch.setattr("memscope_store.views.why.ranking.MOST_EMBEDDED", 10)
    with Store.open(":memory:") as large:
        for n in range(40):
            tell(large, 1, f"shelf {n}", "wombat" if n == 3 else f"box {n}")
        assert large.why("Where is the wombat?")[0].line == "shelf 3: wombat"
        large.why("Where is the wombat?")
    assert len(embedded) == len(set(embedded)) <= 11


def test_with_no_hub_why_goes_by_words_and_says_so(store, path, tmp_path):
    tell(store, 1, "clinic", "Larches")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{held.getsockname()[1]}", "HF_HOME": str(tmp_path / "hub")}
        env = {**os.environ, **hub, "MEMSCOPE_MEANING": "1", "NO_PROXY": "127.0.0.1"}
        done = subprocess.run([*MEMSCOPE, "why", path, "clinic"], env=env, capture_output=True, text=True, check=True)
    assert "Larches" in done.stdout and done.stderr.count("by words alone") == 1


def test_without_the_extra_the_error_names_it(path, monkeypatch, tmp_path):
    monkeypatch.setenv(embedding.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with Store.open(path, policy={"recall.meaning": True}) as store:
        tell(store, 1, "cut", "12 percent")
        with pytest.raises(InputError, match=r"\.\[embed\]"):
            store.recall(ASKED)


def test_the_runtime_is_told_not_to_report_before_it_is_imported(monkeypatch, tmp_path):
    (tmp_path / "onnxruntime.py").write_text("import os\nraise LookupError(os.environ.get('ORT_DISABLE_TELEMETRY'))")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    with pytest.raises(LookupError, match=r"^1$"):
        embedding._Model(tmp_path, tmp_path)
