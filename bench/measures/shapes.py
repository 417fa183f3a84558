"""Lopsided stores, held to the targets of the ordinary one."""

from collections.abc import Iterator
from dataclasses import replace

from bench.figures import Figure
from bench.histories import Shape
from bench.measures.answers import WHY, answers
from bench.measures.keys import ANSWER_SECONDS, MOVE_SECONDS, day_steps
from bench.measures.launch import HELLO, inspecting, inspector, launches
from bench.workshop import SMALL, Workshop

_EVENTS_PER_TURN = 1.3


def measure(workshop: Workshop) -> Iterator[Figure]:
    usual, observations, scopes = workshop.tenth, workshop.sized(100_000), workshop.sized(10_000)
    long_turn = workshop.sized(5_000_000)
    shapes = {
        f"One slot, {observations:,} observations": Shape(round(observations * _EVENTS_PER_TURN), 1, scopes=1),
        f"{scopes:,} scopes": Shape(10 * scopes, scopes, scopes=scopes),
        "Ten years": replace(usual, days=3653),
        f"A {long_turn / 1e6:g} MB turn": Shape(SMALL.events, 1, scopes=1, long_turn=long_turn),
    }
    rate = workshop.build(usual).seconds / usual.events
    small_step, small_answers, small = _step(workshop, SMALL), answers(workshop, SMALL), f"{SMALL.events:,} events"
    for name, shape in shapes.items():
        seconds = workshop.build(shape).seconds
        if shape.long_turn:
            yield Figure(f"{name}: ingest", seconds, workshop.build(replace(shape, long_turn=0)).seconds, "without it")
        else:
            yield Figure(f"{name}: ingest", seconds, rate * shape.events, "as many usual events")
        launch, floor = launches(workshop, inspector(workshop.store(shape)), HELLO)
        yield Figure(f"{name}: launch", launch, floor, "Textual hello-world", most_ratio=2)
        yield Figure(f"{name}: day step", _step(workshop, shape), small_step, small, MOVE_SECONDS, 1.5)
        for what, taken in answers(workshop, shape).items():
            label = f"{name}: {what.partition(',')[0].lower()}"
            yield Figure(label, taken, small_answers[what], small, ANSWER_SECONDS if what == WHY else None)


def _step(workshop: Workshop, shape: Shape) -> float:
    with inspecting(workshop, workshop.store(shape)) as terminal:
        return day_steps(terminal, workshop.repeats)
