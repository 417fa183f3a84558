import math
from contextlib import suppress

import pytest

from memscope_store.base import embedding
from memscope_store.base.errors import InputError, MemscopeError
from memscope_store.operators.topics import TopicTuning, cosine, topic_step

# The hub finds its cache on import, and each test has a home folder of its own.
with suppress(ImportError):
    import huggingface_hub.constants  # noqa: F401


def follow(*vectors, rate=0.08):
    taken = None
    for vector in vectors:
        taken = topic_step(TopicTuning(rate), taken and taken.state, vector)
    return taken


@pytest.fixture
def model():
    try:
        embedding.embed(["Is the model here?"])
    except MemscopeError as error:
        pytest.skip(f"the embedding model cannot be had: {error}")


def test_a_topic_is_the_direction_of_the_decayed_sum():
    x, y = 0.92**2, 1 - 0.92**2
    assert follow([3, 0], [0, 1], [0, 5]).state["vector"] == pytest.approx([x / math.hypot(x, y), y / math.hypot(x, y)])


def test_a_huge_vector_has_no_more_influence_than_any_other():
    assert follow([1, 0], [0, 1e308]) == follow([1, 0], [0, 1])
    assert follow([1, 0], [0, 1]).drift == pytest.approx(1 - math.cos(math.atan(0.08 / 0.92)))


def test_opposites_that_cancel_leave_the_later_one():
    assert follow([1, 0], [-1, 0], rate=0.5).state["vector"] == [-1, 0]


@pytest.mark.parametrize(
    ("vector", "message"),
    [
        ([1, 2, 3], "2 dimensions"),
        ([0, 0], "no direction"),
        ([1, math.nan], "finite"),
        ([1, "2"], "finite"),
        (7, "list"),
    ],
)
def test_a_bad_vector_is_refused(vector, message):
    with pytest.raises(InputError, match=message):
        follow([1, 0], vector)


def test_texts_on_one_subject_lie_close_whatever_comes_with_them(model):
    texts = ["The database is down.", "Our SQL server has crashed.", "I baked a lemon cake.", "word " * 5000, ""]
    down, crashed, cake, *_ = vectors = embedding.embed(texts)
    assert cosine(down, crashed) > 0.4 > 0.1 > cosine(down, cake)
    assert [math.hypot(*vector) for vector in vectors] == pytest.approx([1] * 5, abs=1e-4)
    assert embedding.embed(texts[:1]) == [down]


def test_a_topic_claim_without_a_vector_is_embedded(model, store):
    (event,) = store.observe("The database is down.", claims=[{"slot": "mood", "kind": "topic"}])
    assert (event.decision, event.rule) == ("accepted", "topic")


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(embedding.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\.\[embed\]"):
        embedding.embed(["anything"])


def test_a_folder_without_a_working_model_is_named(monkeypatch, tmp_path):
    pytest.importorskip("onnxruntime")
    monkeypatch.setenv(embedding.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match=r"tokenizer\.json and model\.onnx"):
        embedding.embed(["anything"])
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("damaged")
    with pytest.raises(MemscopeError, match="does not load"):
        embedding.embed(["anything"])
