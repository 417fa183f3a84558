"""A LangGraph store that records its calls. Each goes to the store's own method, which may do more than BaseStore's."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchItem, SearchOp

from memscope_store.base import times
from memscope_store.formats.records import DELETE, Format, Record, text_of
from memscope_store.formats.sqlite_file import Row
from memscope_store.formats.stores import langgraph
from memscope_store.watching.calls import LIMIT, Effects, Later, Source, size_of
from memscope_store.watching.recorder import Recorder, recorder_of

_SOURCE = Source(Format(langgraph.FORMAT.name, (LIMIT,)))
Namespace = tuple[str, ...]


class WatchedStore(BaseStore):
    _memscope_store: BaseStore
    _memscope_recorder: Recorder

    def __init__(self, store: BaseStore, recorder: Recorder) -> None:
        vars(self).update(_memscope_store=store, _memscope_recorder=recorder)

    def __getattribute__(self, name: str) -> Any:
        # BaseStore has defaults for these two, so `__getattr__` is not asked.
        owner = self._memscope_store if name in ("supports_ttl", "ttl_config") else None
        return object.__getattribute__(self, name) if owner is None else getattr(owner, name)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_memscope_store"), name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._memscope_store, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._memscope_store, self._memscope_recorder.path)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops, began = list(ops), times.now()
        results = self._memscope_store.batch(ops)
        self._note_all(began, ops, results)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        ops, began = list(ops), times.now()
        results = await self._memscope_store.abatch(ops)
        self._note_all(began, ops, results)
        return results

    def get(self, namespace: Namespace, key: str, **options: Any) -> Item | None:
        began, item = times.now(), self._memscope_store.get(namespace, key, **options)
        self._note(began, GetOp(namespace, key), item)
        return item

    async def aget(self, namespace: Namespace, key: str, **options: Any) -> Item | None:
        began, item = times.now(), await self._memscope_store.aget(namespace, key, **options)
        self._note(began, GetOp(namespace, key), item)
        return item

    def search(self, namespace_prefix: Namespace, /, **options: Any) -> list[SearchItem]:
        began, items = times.now(), self._memscope_store.search(namespace_prefix, **options)
        self._note(began, _search(namespace_prefix, options), items)
        return items

    async def asearch(self, namespace_prefix: Namespace, /, **options: Any) -> list[SearchItem]:
        began, items = times.now(), await self._memscope_store.asearch(namespace_prefix, **options)
        self._note(began, _search(namespace_prefix, options), items)
        return items

    def put(self, namespace: Namespace, key: str, value: Any, *more: Any, **options: Any) -> None:
        began = times.now()
        self._memscope_store.put(namespace, key, value, *more, **options)
        self._note(began, PutOp(namespace, key, value))

    async def aput(self, namespace: Namespace, key: str, value: Any, *more: Any, **options: Any) -> None:
        began = times.now()
        await self._memscope_store.aput(namespace, key, value, *more, **options)
        self._note(began, PutOp(namespace, key, value))

    def delete(self, namespace: Namespace, key: str) -> None:
        began = times.now()
        self._memscope_store.delete(namespace, key)
        self._note(began, PutOp(namespace, key, None))

    async def adelete(self, namespace: Namespace, key: str) -> None:
        began = times.now()
        await self._memscope_store.adelete(namespace, key)
        self._note(began, PutOp(namespace, key, None))

    def list_namespaces(self, **options: Any) -> list[Namespace]:
        return self._memscope_store.list_namespaces(**options)

    async def alist_namespaces(self, **options: Any) -> list[Namespace]:
        return await self._memscope_store.alist_namespaces(**options)

    def _note_all(self, began: int, ops: Sequence[Op], results: Sequence[Result]) -> None:
        # LangGraph's stores answer a batch's reads before they apply its writes.
        for op, result in zip(ops, results or (), strict=False):
            if isinstance(op, GetOp | SearchOp):
                self._note(began, op, result)
        for op in ops:
            if isinstance(op, PutOp):
                self._note(began, op)

    def _note(self, began: int, op: GetOp | SearchOp | PutOp, result: Any = None) -> None:
        self._memscope_recorder.note(_SOURCE, began, partial(_copied, op, result))


def _restored(store: BaseStore, record: str) -> WatchedStore:
    return WatchedStore(store, recorder_of(record))


def _search(prefix: Namespace, options: dict[str, Any]) -> SearchOp:
    return SearchOp(prefix, offset=options.get("offset", 0), query=options.get("query"))


def _copied(op: GetOp | SearchOp | PutOp, result: Any) -> Later:
    if isinstance(op, SearchOp):
        return _served(result, text_of(op.query), ".".join(op.namespace_prefix), (op.offset or 0) + 1)
    if isinstance(op, GetOp) and result is not None:
        return _served([result], "")
    value = op.value if isinstance(op, PutOp) else None
    stored, is_gone = langgraph.encoded(value), value is None
    row = langgraph.row_of(op.namespace, op.key, stored)
    if isinstance(op, GetOp):
        return Later(lambda: Effects([_change(row, is_gone)]))
    return Later(lambda: Effects(written=[_change(row, is_gone)]), size_of([stored]))


def _served(items: Iterable[Item], query: str, scope: str | None = None, first_rank: int = 1) -> Later:
    copies = [(item.namespace, item.key, langgraph.encoded(item.value), item.updated_at) for item in items]

    def effects() -> Effects:
        rows = (langgraph.row_of(namespace, key, stored, _stamp(at)) for namespace, key, stored, at in copies)
        return Effects(list(map(langgraph.record_of, rows)), query, scope, first_rank)

    return Later(effects, size_of([query, *(stored for _, _, stored, _ in copies)]))


def _stamp(at: datetime) -> str:
    """SqliteStore gives UTC without saying so."""
    return (at if at.tzinfo else at.replace(tzinfo=UTC)).isoformat()


def _change(row: Row, is_gone: bool) -> Record:
    record = langgraph.record_of(row)._replace(rule=None, reason=None)
    return record._replace(action=DELETE, text=None, words="") if is_gone else record
