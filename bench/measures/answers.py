"""The Python API's reads, on an open store."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from bench.figures import Figure
from bench.histories import Shape, slot_name
from bench.measures.keys import ANSWER_SECONDS
from bench.running import timed
from bench.workshop import SMALL, Workshop
from memscope_store import Store

WHY, RECALL, BRIEF = "Why, the slowest kind of query", "Recall", "Brief"


def measure(workshop: Workshop) -> Iterator[Figure]:
    small, big = answers(workshop, SMALL), answers(workshop, workshop.big)
    for name, seconds in big.items():
        yield Figure(name, seconds, small[name], f"{SMALL.events:,} events", ANSWER_SECONDS if name == WHY else None)


def answers(workshop: Workshop, shape: Shape) -> dict[str, float]:
    """Medians over slots spread through the store, each asked about once."""
    count = 2 * workshop.repeats
    slots = [shape.slots * n // count for n in range(count)]
    with Store.open(workshop.store(shape), readonly=True) as store:
        # Where the history ends on a retraction there would be nothing to recall.
        facts = [found.facts[0] for slot in slots for found in store.why(slot_name(slot))[:1]]
        current = [fact for fact in facts if fact.status == "current"]
        queries = [
            [fact.slot for fact in facts],
            [str(fact.value) for fact in facts],
            [f"As we agreed, the {fact.slot} is {fact.value}." for fact in facts],
        ]
        return {
            WHY: max(_median([partial(store.why, query) for query in kind]) for kind in queries),
            RECALL: _median([partial(store.recall, f"what is the {f.slot}?", scope=f.scope) for f in current]),
            BRIEF: _median([partial(store.brief, scope=fact.scope) for fact in current]),
        }


def _median(calls: list[Callable[[], object]]) -> float:
    return median(map(timed, calls))
