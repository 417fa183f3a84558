"""The real mem0 and LangGraph, with fake models and nothing outside the test's folder."""

import json
import socket
import sys
import zlib

import pytest

from memscope_store.watching import flush, recorder

DIMENSIONS = 64


def embedded(text):
    """Texts are as near as the words that they share."""
    vector = [0.01] * DIMENSIONS
    for word in text.lower().replace("?", "").replace(".", "").split():
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector


class Embedder:
    def embed(self, text, memory_action=None):
        return embedded(text)

    def embed_batch(self, texts, memory_action=None):
        return list(map(embedded, texts))


class Extractor:
    def __init__(self):
        self.memories = []

    def generate_response(self, **_):
        return json.dumps({"memory": [{"id": str(n), "text": text} for n, text in enumerate(self.memories)]})


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*_):
        pytest.fail("a library tried to use the network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(recorder, "_recorders", {})
    yield
    flush()


@pytest.fixture
def graph_store():
    from langgraph.store.memory import InMemoryStore

    return InMemoryStore(
        index={"dims": DIMENSIONS, "embed": lambda texts: list(map(embedded, texts)), "fields": ["text"]}
    )


@pytest.fixture
def make_mem0(tmp_path, monkeypatch):
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    import mem0

    made = []
    # Where spaCy is installed, mem0 would download a model for it.
    monkeypatch.setitem(sys.modules, "spacy", None)

    def make(kind="Memory"):
        folder = tmp_path / f"mem0-{len(made)}"
        folder.mkdir()
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS}
        settings = {"llm": unused, "embedder": unused, "history_db_path": str(folder / "history.db")}
        memory = getattr(mem0, kind).from_config(
            {**settings, "vector_store": {"provider": "qdrant", "config": vectors}}
        )
        memory.embedding_model, memory.llm = Embedder(), Extractor()
        made.append(memory)
        return memory

    yield make
    for memory in made:
        memory.vector_store.client.close()


@pytest.fixture
def look(cli, path):
    def look(command, *arguments, **options):
        assert flush()
        return cli.json(command, path, *arguments, **options)

    return look
