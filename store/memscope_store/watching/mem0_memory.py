"""A mem0 memory that records its calls.

Writes are noted where mem0 hands them to its vector store. Only there does each have its id, its owner and its text:
`update` and `delete_all` return none of them, and a call that fails half way has still written.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar, Token
from functools import partial, wraps
from typing import Any

from memscope_store.base import times
from memscope_store.formats.records import DELETE, Format, Record, Utterance, text_of
from memscope_store.formats.stores import mem0
from memscope_store.formats.stores.likely_message import closest
from memscope_store.formats.stores.mem0_payloads import KEYS, OWNER_KEYS, Payload, owner_of, record_of
from memscope_store.watching.calls import LIMIT, Effects, Later, Source, size_of
from memscope_store.watching.recorder import Recorder

_FORMAT = Format(mem0.FORMAT.name, (LIMIT,), resets=True)
# The messages of the `add` that is under way.
_adding: ContextVar[object] = ContextVar("adding", default=None)

Copier = Callable[[tuple[Any, ...], dict[str, Any], Any], Later]
Noting = Callable[[int, Callable[[], Later]], None]


def watched_twin(memory: Any, recorder: Recorder) -> Any:
    """Of a subclass, and with the very same attributes, so the original is left as it was."""
    kind = memory.__class__
    note = partial(recorder.note, Source(_FORMAT, _place_of(memory)))

    def set_vectors(twin: object, vectors: object) -> None:
        vars(twin)["vector_store"] = vars(vectors)["_vectors"] if type(vectors) is _NotedVectors else vectors

    members = {
        "__module__": kind.__module__,
        "_memscope_recorder": recorder,
        "vector_store": property(lambda twin: _NotedVectors(vars(twin)["vector_store"], note), set_vectors),
        "add": _keeping_messages(kind.add),
        **{name: _noted(getattr(kind, name), note, copier) for name, copier in _READS.items()},
    }
    twin: Any = object.__new__(type(kind)(kind.__name__, (kind,), members))
    twin.__dict__ = vars(memory)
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


def _noted(method: Any, note: Noting, copier: Copier) -> Any:
    def plain(*args: Any, **kwargs: Any) -> Any:
        began, result = times.now(), method(*args, **kwargs)
        note(began, partial(copier, args, kwargs, result))
        return result

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        began, result = times.now(), await method(*args, **kwargs)
        note(began, partial(copier, args, kwargs, result))
        return result

    return wraps(method)(awaited if inspect.iscoroutinefunction(method) else plain)


def _keeping_messages(add: Any) -> Any:
    def keep(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Token[object]:
        return _adding.set(kwargs.get("messages", args[1] if len(args) > 1 else None))

    def plain(*args: Any, **kwargs: Any) -> Any:
        token = keep(args, kwargs)
        try:
            return add(*args, **kwargs)
        finally:
            _adding.reset(token)

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        token = keep(args, kwargs)
        try:
            return await add(*args, **kwargs)
        finally:
            _adding.reset(token)

    return wraps(add)(awaited if inspect.iscoroutinefunction(add) else plain)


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
    size = size_of([query, *(item["memory"] for item in items)])
    return Later(lambda: Effects([record_of(*each) for each in read], query, scope), size)


def _searched(args: tuple[Any, ...], kwargs: dict[str, Any], found: Any) -> Later:
    return _served(found["results"], text_of(kwargs["query"] if "query" in kwargs else args[1]), kwargs)


def _inserted(_args: tuple[Any, ...], kwargs: dict[str, Any], _result: object) -> Later:
    points = [(text_of(key), _kept(each)) for key, each in zip(kwargs["ids"], kwargs["payloads"], strict=True)]
    said = list(_utterances(_adding.get()))

    def effects() -> Effects:
        records = [record_of(*point) for point in points]
        return Effects(written=[_with_words(record, said) for record in records])

    return Later(effects, size_of([*(each.text for each in said), *(text_of(kept.get("data")) for _, kept in points)]))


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
    if "data" not in payload:
        return Later(Effects)
    return Later(lambda: Effects(written=[record_of(key, payload)]), size_of([text_of(payload["data"])]))


def _deleted(args: tuple[Any, ...], kwargs: dict[str, Any], _result: object) -> Later:
    return Later(partial(Effects, written=[Record(_id_in(args, kwargs), DELETE, None)]))


def _id_in(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    return text_of(args[0] if args else kwargs["vector_id"])


_READS: dict[str, Copier] = {
    "search": _searched,
    "get_all": lambda _, kwargs, found: _served(found["results"], "", kwargs),
    "get": lambda _args, _kwargs, item: _served([item], "", {}) if item else Later(Effects),
}
_WRITES: dict[str, Copier] = {
    "insert": _inserted,
    "update": _updated,
    "delete": _deleted,
    **dict.fromkeys(("reset", "delete_col"), lambda *_: Later(partial(Effects, emptied=True))),
}
