"""A mem0 memory that records its calls.

Writes are noted where mem0 hands them to its vector store. Only there does each have its id, its owner and its text:
`update` and `delete_all` return none of them, and a call that fails half way has still written.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any

from memscope_store.base import times
from memscope_store.formats.records import DELETE, Format, Record, Utterance, text_of
from memscope_store.formats.stores import mem0
from memscope_store.formats.stores.likely_message import closest
from memscope_store.formats.stores.mem0_payloads import KEYS, OWNER_KEYS, Payload, owner_of, record_of
from memscope_store.watching.calls import LIMIT, Effects, Later, Source
from memscope_store.watching.recorder import Recorder

_FORMAT = Format(mem0.FORMAT.name, (LIMIT,), resets=True)
# The messages of the `add` that is under way.
_adding: ContextVar[object] = ContextVar("adding", default=None)

Copier = Callable[[tuple[Any, ...], dict[str, Any], Any], Later]
Noting = Callable[[int, Callable[[], Later]], None]


def watched_twin(memory: Any, recorder: Recorder) -> Any:
    """Of a subclass, and with the very same attributes, so the original is left as it was."""
    kind, state = memory.__class__, vars(memory)
    note = partial(recorder.note, Source(_FORMAT, _place_of(memory)))

    def set_vectors(_: object, vectors: object) -> None:
        state["vector_store"] = vars(vectors)["_vectors"] if type(vectors) is _NotedVectors else vectors

    members = {
        "__module__": kind.__module__,
        "_memscope_recorder": recorder,
        "vector_store": property(lambda _: _NotedVectors(state["vector_store"], note), set_vectors),
        "add": _around(kind.add, _with_messages),
        **{name: _noted(getattr(kind, name), note, copier) for name, copier in _READS.items()},
    }
    twin: Any = object.__new__(type(kind)(kind.__name__, (kind,), members))
    twin.__dict__ = state
    return twin


class _NotedVectors:
    def __init__(self, vectors: object, note: Noting) -> None:
        vars(self).update(_vectors=vectors, _note=note)

    def __getattribute__(self, name: str) -> Any:
        own = object.__getattribute__(self, "__dict__")
        if name == "__dict__":
            return own
        found = getattr(own["_vectors"], name)
        return _noted(found, own["_note"], _WRITES[name]) if name in _WRITES else found

    def __setattr__(self, name: str, value: object) -> None:
        setattr(vars(self)["_vectors"], name, value)


def _around(method: Any, context: Callable[..., Any]) -> Any:
    """`context` takes the call's arguments, and yields a list for its result."""

    def plain(*args: Any, **kwargs: Any) -> Any:
        with context(args, kwargs) as results:
            results.append(method(*args, **kwargs))
        return results[0]

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        with context(args, kwargs) as results:
            results.append(await method(*args, **kwargs))
        return results[0]

    return wraps(method)(awaited if inspect.iscoroutinefunction(method) else plain)


def _noted(method: Any, note: Noting, copier: Copier) -> Any:
    @contextmanager
    def noting(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[list[Any]]:
        began = times.now()
        results: list[Any] = []
        yield results
        note(began, lambda: copier(args, kwargs, results[0]))

    return _around(method, noting)


@contextmanager
def _with_messages(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[list[Any]]:
    token = _adding.set(kwargs.get("messages", args[1] if len(args) > 1 else None))
    try:
        yield []
    finally:
        _adding.reset(token)


def _place_of(memory: Any) -> str:
    settings = memory.config.vector_store.config
    parts = (getattr(settings, name, None) for name in ("host", "port", "path", "dbname", "collection_name"))
    return "/".join(["", memory.config.vector_store.provider, *map(text_of, parts)])


def _kept(payload: Payload) -> dict[str, object]:
    return {name: payload[name] for name in KEYS if name in payload}


def _served(items: list[Any], query: str, kwargs: dict[str, Any]) -> Later:
    read = [(text_of(item["id"]), {**_kept(item), "data": item["memory"]}) for item in items]
    asked = {**kwargs, **(kwargs.get("filters") or {})}
    scope = owner_of({name: asked[name] for name in OWNER_KEYS if isinstance(asked.get(name), str | int)})
    return lambda: Effects([record_of(*each) for each in read], query, scope)


def _searched(args: tuple[Any, ...], kwargs: dict[str, Any], found: Any) -> Later:
    return _served(found["results"], text_of(kwargs["query"] if "query" in kwargs else args[1]), kwargs)


def _inserted(_args: tuple[Any, ...], kwargs: dict[str, Any], _result: object) -> Later:
    points = [(text_of(key), _kept(each)) for key, each in zip(kwargs["ids"], kwargs["payloads"], strict=True)]
    said = list(_utterances(_adding.get()))

    def effects() -> Effects:
        records = [record_of(*point) for point in points]
        return Effects(written=[_with_words(record, said) for record in records])

    return effects


def _with_words(record: Record, said: list[Utterance]) -> Record:
    """mem0 does not say which message it drew a memory from."""
    if record.utterance and record.utterance.text:
        return record
    return record._replace(utterance=closest(record.text or "", said) or record.utterance)


def _utterances(messages: object) -> Iterator[Utterance]:
    for message in messages if isinstance(messages, list) else [messages]:
        if isinstance(message, str):
            yield Utterance(text_of(message))
        elif isinstance(message, Mapping) and isinstance(text := message.get("content"), str):
            yield Utterance(text_of(text), text_of(message.get("role")), text_of(message.get("name")))


def _updated(args: tuple[Any, ...], kwargs: dict[str, Any], _result: object) -> Later:
    key, payload = _id_in(args, kwargs), _kept(kwargs.get("payload") or {})
    return lambda: Effects(written=[record_of(key, payload)] if "data" in payload else [])


def _deleted(args: tuple[Any, ...], kwargs: dict[str, Any], _result: object) -> Later:
    return partial(Effects, written=[Record(_id_in(args, kwargs), DELETE, None)])


def _id_in(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    return text_of(args[0] if args else kwargs["vector_id"])


_READS: dict[str, Copier] = {
    "search": _searched,
    "get_all": lambda _, kwargs, found: _served(found["results"], "", kwargs),
    "get": lambda _args, _kwargs, item: _served([item], "", {}) if item else Effects,
}
_WRITES: dict[str, Copier] = {
    "insert": _inserted,
    "update": _updated,
    "delete": _deleted,
    **dict.fromkeys(("reset", "delete_col"), lambda *_: partial(Effects, emptied=True)),
}
