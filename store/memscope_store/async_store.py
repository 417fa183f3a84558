"""The Python API, for asyncio."""

import asyncio
import functools
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from memscope_store.base.errors import StoreError
from memscope_store.store import Store

P = ParamSpec("P")
T = TypeVar("T")


def _awaited(
    method: Callable[Concatenate[Store, P], T],
) -> Callable[Concatenate["AsyncStore", P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def call(self: "AsyncStore", /, *args: P.args, **kwargs: P.kwargs) -> T:
        work = functools.partial(method, await self._opened(), *args, **kwargs)
        return await asyncio.wrap_future(self._threads.submit(copy_context().run, work))

    return call


def _opening(open_store: Callable[P, Store]) -> Callable[P, "AsyncStore"]:
    @functools.wraps(open_store)
    def call(*args: P.args, **kwargs: P.kwargs) -> "AsyncStore":
        return AsyncStore(functools.partial(open_store, *args, **kwargs))

    return call


class AsyncStore:
    """Store's methods, awaited. Use what `open` gives with `async with`, or await it.

    Calls run in threads of its own, so those that wait for a locked store do not fill the loop's shared pool.
    """

    def __init__(self, open_store: Callable[[], Store]) -> None:
        self._threads = ThreadPoolExecutor(thread_name_prefix="memscope")
        self._store = self._threads.submit(open_store)
        self._is_closed = False

    open = staticmethod(_opening(Store.open))
    observe = _awaited(Store.observe)
    recall = _awaited(Store.recall)
    brief = _awaited(Store.brief)
    sleep = _awaited(Store.sleep)
    facts = _awaited(Store.facts)
    mirror = _awaited(Store.mirror)
    why = _awaited(Store.why)
    forget = _awaited(Store.forget)
    export = _awaited(Store.export)

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        try:
            await self._opened()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Waits for the calls that have begun."""
        self._is_closed = True
        await asyncio.shield(asyncio.to_thread(self._close))

    def _close(self) -> None:
        self._threads.shutdown()
        if not self._store.exception():
            self._store.result().close()

    async def _opened(self) -> Store:
        if not self._store.done():
            await asyncio.shield(asyncio.wrap_future(self._store))
        if self._is_closed:
            raise StoreError("the store is closed")
        return self._store.result()
