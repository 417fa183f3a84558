"""What `watch` adds to a call of LangGraph's store in memory, whose own calls cost the least."""

import json
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.util import find_spec
from statistics import mean, quantiles

from bench.figures import MEGABYTES, Figure
from bench.histories import statement, value_name
from bench.running import MeasureError, Run, run
from bench.workshop import Workshop

_OWNERS, _RESULTS = 100, 10
_MOST_ADDED = 0.001
# Long enough for the recorder to keep up. A real agent waits far longer for its model.
_PAUSE_SECONDS = 0.002


def measure(workshop: Workshop) -> Iterator[Figure]:
    if not find_spec("langgraph"):
        yield Figure("Watching", None, note="langgraph is not installed: pip install langgraph")
        return

    def both(call: str, count: int, pause: float) -> Iterator[Run]:
        for record in (workshop.scratch / f"{call}-{pause}.db", ""):
            yield run([sys.executable, "-m", __name__, call, str(count), str(pause), record], workshop.environment())

    def added(name: str, runs: list[Run], key: str, most: float | None = _MOST_ADDED) -> Figure:
        watched, plain = (json.loads(each.output)[key] for each in runs)
        return Figure(name, watched - plain, plain, "the call unwatched", most)

    for call in ("put", "search"):
        paced = list(both(call, workshop.sized(3000), _PAUSE_SECONDS))
        yield added(f"Added to a {call}", paced, "mean")
        yield added(f"Added to a {call}, 99th percentile", paced, "p99")
        yield added(f"CPU added for a {call}, with the recorder's thread", paced, "cpu")
        burst = list(both(call, count := workshop.sized(30_000), 0))
        yield added(f"Added to a {call} in a burst of {count:,}", burst, "mean")
        yield added(f"Added to the slowest {call} of the burst", burst, "slowest", None)
        watched, plain = (each.megabytes for each in burst)
        yield Figure(f"Peak memory in the burst of {call} calls", watched, plain, "unwatched", unit=MEGABYTES)


def _agent(call: str, count: int, pause: float, record: str) -> dict[str, float]:
    from langgraph.store.memory import InMemoryStore

    from memscope_store import watch
    from memscope_store.watching import flush

    store = watch(InMemoryStore(), record) if record else InMemoryStore()

    def put(n: int) -> None:
        store.put((f"user{n % _OWNERS}",), f"key{n}", {"text": statement(n, value_name(n))["text"]})

    def search(n: int) -> None:
        store.search((f"user{n % _OWNERS}",), query=f"What do we know of order {n}?", limit=_RESULTS)

    for n in range(first := _OWNERS * _RESULTS):
        put(n)
    flush()
    step: Callable[[int], None] = put if call == "put" else search
    seconds, cpu = [], time.process_time()
    for n in range(first, first + count):
        start = time.perf_counter()
        step(n)
        seconds.append(time.perf_counter() - start)
        if pause:
            time.sleep(pause)
    flush(600)
    cpu = (time.process_time() - cpu) / count
    if record and (logged := _logged(record)) != first + count:
        raise MeasureError(f"the record has {logged} of {first + count} calls")
    return {"mean": mean(seconds), "p99": quantiles(seconds, n=100)[-1], "slowest": max(seconds), "cpu": cpu}


def _logged(record: str) -> int:
    with closing(sqlite3.connect(record)) as connection:
        return int(connection.execute("SELECT count(*) FROM events WHERE rule IN ('added', 'recall')").fetchone()[0])


if __name__ == "__main__":
    print(json.dumps(_agent(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), sys.argv[4])))
