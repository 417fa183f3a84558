"""Sentence vectors for topics, recall and `why`, from all-MiniLM-L6-v2 in ONNX. It loads on first use."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memscope_store.base.errors import InputError, StoreError
from memscope_store.base.progress import Progress, unwatched

if TYPE_CHECKING:
    from numpy.typing import NDArray

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "MEMSCOPE_EMBED_MODEL"
_TOKENIZER, _WEIGHTS = "tokenizer.json", "onnx/model.onnx"
# A quarter of the size, and faster. Topics keep the full weights, because their vectors are in the log.
_QUANTISED = "onnx/model_quantized.onnx"
# The length that the model was tuned for. No token is longer than 100 characters.
_MOST_TOKENS = 256
# A long line's sentences are read by themselves as well.
_LINE_TOKENS = 64
_MOST_THREADS, _HUB_SECONDS = 4, 3.0

# A model's vectors all lean one way. The mean of these, which share no subject, stands for that lean.
_EVERYDAY = """\
Can you help me with something?|Thanks, that worked.|I am not sure what you mean.|Let us talk about it tomorrow.
The build failed again last night.|Please rename this function.|We store the orders in a database.
How much does the ticket cost?|My sister is visiting next week.|It rained all afternoon.|I would like a table for two.
The meeting has moved to Thursday.|Our sales grew a little in spring.|She plays the cello very well.
Which train goes to the airport?|I have had a headache since Monday.|The dog needs a walk.|Add two eggs and stir.
They lost the match in the last minute.|Send me the report when it is ready.|The server is slow today.
I prefer short answers.|That film was far too long.|He is studying history at university.|The rent is due soon.
What does this error mean?|We are planning a trip to the coast.|The new law takes effect in June.
My phone will not charge.|The garden is full of weeds.|Could you explain that more simply?|No, the other one.
The experiment gave a surprising result.|I started a new job this year.|The parcel has not arrived.
Here is a summary of what we decided.|The children are asleep.|This design looks cluttered.|Prices went up again.
Write a test for the empty case.|I feel much better now.|The car is at the garage.|Who wrote that book?
The customer asked for a refund.|Remind me to call the bank.|These shoes are too small.|Good morning, everyone.
There are three options to choose from."""


def embed(texts: Sequence[str]) -> list[list[float]]:
    """Centred unit vectors. A text's vector never depends on the texts that come with it."""
    if not texts:
        return []
    model = _model(os.environ.get(FOLDER_VARIABLE))
    vectors: list[list[float]] = centred(model.vectors(texts), model.centre).round(6).tolist()
    return vectors


def search_vector(text: str) -> "NDArray[Any]":
    """A centred unit vector from the quantised model."""
    model = _model(os.environ.get(FOLDER_VARIABLE), _QUANTISED)
    vector: NDArray[Any] = centred(model.vectors([text]), model.centre)[0].astype("float32")
    return vector


def search_model() -> str:
    """Vectors compare only with those of the same model."""
    return os.environ.get(FOLDER_VARIABLE) or REPOSITORY


def prepare_search(say: Callable[[str], object], progress: Progress) -> None:
    """Load the quantised model. If it has to be downloaded first, say so."""
    if not (folder := os.environ.get(FOLDER_VARIABLE)):
        _need_the_extra()
        if not all(map(_cached, (_TOKENIZER, _QUANTISED))):
            _reach_the_hub()
            say(f"Downloading {REPOSITORY} (23 MB) once, to search by meaning. Nothing of yours is sent.")
            _from_hub(_QUANTISED, progress)
    _model(folder, _QUANTISED)


def line_vectors(texts: Sequence[str]) -> "list[NDArray[Any]]":
    """Unit vectors from the quantised model, on several cores.

    A batch in one call is no quicker than this, and its quantisation would make a text's vector depend on the others.
    """
    model = _model(os.environ.get(FOLDER_VARIABLE), _QUANTISED)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(lambda text: model.vectors([text], _LINE_TOKENS)[0].astype("float32"), texts))


def uncentred(texts: Sequence[str]) -> "NDArray[Any]":
    return _model(os.environ.get(FOLDER_VARIABLE)).vectors(texts)


def centred(vectors: "NDArray[Any]", centre: "NDArray[Any]") -> "NDArray[Any]":
    return unit_length(vectors - centre)


def unit_length(vectors: "NDArray[Any]") -> "NDArray[Any]":
    scaled: NDArray[Any] = vectors / ((vectors * vectors).sum(axis=-1, keepdims=True) ** 0.5).clip(1e-12)
    return scaled


class _Model:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        # Its uploader starts on import, and queues a report on the machine before the call below can stop it.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # type: ignore[import-untyped, unused-ignore]
        from tokenizers import Tokenizer  # type: ignore[import-untyped, unused-ignore]

        onnxruntime.disable_telemetry_events()
        # tokenizers 1.0 changed how padding and truncation are set, and encodes only once compiled.
        plain = {**json.loads(tokenizer.read_bytes()), "padding": None, "truncation": None}
        loaded: Any = Tokenizer.from_str(json.dumps(plain))
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
        options = onnxruntime.SessionOptions()
        # One short text at a time gains nothing from more threads, which spin while they wait.
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])

    @cached_property
    def centre(self) -> "NDArray[Any]":
        mean: NDArray[Any] = self.vectors(_EVERYDAY.replace("\n", "|").split("|")).mean(axis=0)
        return mean

    def vectors(self, texts: Sequence[str], most_tokens: int = _MOST_TOKENS) -> "NDArray[Any]":
        import numpy as np

        pooled = []
        for text in texts:
            tokens = list(self._tokenizer.encode(text[: most_tokens * 100].encode(errors="replace").decode()).ids)
            ids = np.array([tokens[:-1][: most_tokens - 1] + tokens[-1:]], dtype=np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            wanted = {each.name: feed[each.name] for each in self._session.get_inputs()}
            pooled.append(self._session.run(None, wanted)[0][0].mean(axis=0))
        return unit_length(np.array(pooled, dtype=np.float64))


@lru_cache(maxsize=2)
def _model(folder: str | None, name: str = _WEIGHTS) -> _Model:
    _need_the_extra()
    tokenizer, weights = _in_folder(Path(folder).expanduser(), name) if folder else map(_from_hub, (_TOKENIZER, name))
    try:
        return _Model(tokenizer, weights)
    except Exception as error:  # Neither library has an error class of its own to catch.
        raise StoreError(f"the model in {tokenizer.parent} does not load: {_first_line(error)}") from None


def _in_folder(folder: Path, name: str) -> tuple[Path, Path]:
    places = (folder / name, folder / Path(name).name, folder / _WEIGHTS, folder / "model.onnx")
    weights = next((path for path in places if path.is_file()), None)
    if weights is None or not (folder / _TOKENIZER).is_file():
        raise InputError(f"{FOLDER_VARIABLE} must name a folder with {_TOKENIZER} and model.onnx; {folder} is not one")
    return folder / _TOKENIZER, weights


def _need_the_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise InputError('meaning needs the embed extra. In a clone of memscope: pip install ".[embed]"')
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def _cached(name: str) -> Path | None:
    """A copy in the cache is used as it is: stored vectors stay comparable, and nothing needs the network."""
    from huggingface_hub import try_to_load_from_cache

    return Path(cached) if isinstance(cached := try_to_load_from_cache(REPOSITORY, name), str) else None


def _reach_the_hub() -> None:
    """A download would try again and again, for half a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _downloading():
        get_hf_file_metadata(hf_hub_url(REPOSITORY, _TOKENIZER), token=False, timeout=_HUB_SECONDS)


def _from_hub(name: str, progress: Progress = unwatched) -> Path:
    if cached := _cached(name):
        return cached
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm  # type: ignore[import-untyped, unused-ignore]

    class Bar(tqdm):  # type: ignore[misc, unused-ignore]
        """Reports to `progress`, and draws nothing: a screen may own the terminal."""

        def __init__(self, **settings: Any) -> None:
            super().__init__(**{**settings, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress("Downloading the model", int(self.n), self.total and int(self.total))

    with _downloading():
        return Path(hf_hub_download(REPOSITORY, name, token=False, tqdm_class=Bar))


@contextmanager
def _downloading() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Which errors come depends on the hub's HTTP library.
        raise StoreError(
            f"{REPOSITORY} could not be downloaded ({_first_line(error)}); "
            f"set {FOLDER_VARIABLE} to a folder that holds it"
        ) from None


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]
