"""A recall by meaning beside the same recall by words."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from bench.figures import Figure
from bench.histories import slot_name, statement, value_name
from bench.running import timed
from bench.workshop import Workshop
from memscope_store import Store
from memscope_store.base import embedding
from memscope_store.base.errors import MemscopeError

_CALLS_PER_REPEAT = 8


def measure(workshop: Workshop) -> Iterator[Figure]:
    facts, calls = workshop.sized(10_000), _CALLS_PER_REPEAT * workshop.repeats
    name = f"One recall by meaning, {facts:,} facts"
    try:
        embedding.search_vector("Is the model here?")
    except MemscopeError as error:
        yield Figure(name, None, most_ratio=5, note=str(error))
        return
    with (
        Store.open(workshop.scratch / "words.db", durable=False) as words,
        Store.open(workshop.scratch / "meaning.db", durable=False, policy={"recall.meaning": True}) as meaning,
    ):
        for store in (words, meaning):
            for slot in range(facts):
                store.observe(**statement(slot, value_name(slot)))
        first = timed(partial(meaning.recall, "what is there?"))
        questions = [f"what is the {slot_name(facts * n // calls)}?" for n in range(calls)]
        # In turn, so that a change in the machine's load falls on both.
        pairs = [[timed(partial(store.recall, question)) for store in (meaning, words)] for question in questions]
    by_meaning, by_words = (median(seconds) for seconds in zip(*pairs, strict=True))
    yield Figure(name, by_meaning, by_words, "by words", most_ratio=5)
    yield Figure("The first one, which reads the vectors", first)
