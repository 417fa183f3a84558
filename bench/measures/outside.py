"""Another program's file, which is read whole each time that it is opened."""

from collections.abc import Iterator

from bench.figures import Figure
from bench.measures.launch import inspector, launches
from bench.workshop import Workshop
from memscope_store import Store
from rotbench.outside_stores import build_mem0


def measure(workshop: Workshop) -> Iterator[Figure]:
    memories, file, empty = workshop.sized(20_000), workshop.scratch / "history.db", workshop.scratch / "empty.db"
    build_mem0(file, memories)
    Store.open(empty).close()
    opened, floor = launches(workshop, inspector(file), (inspector(empty)[0], lambda text: " 0 current" in text))
    yield Figure(f"mem0 file, {memories:,} memories: launch", opened, floor, "an empty store", most_ratio=5)
    audit, floor = (workshop.memscope("audit", path, "--json", statuses=(0, 1)).seconds for path in (file, empty))
    yield Figure(f"mem0 file, {memories:,} memories: audit", audit, floor, "an empty store", most=10)
