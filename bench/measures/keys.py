"""From a key, or another program's commit, to its effect on the screen."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from time import perf_counter

from bench.figures import MEGABYTES, Figure
from bench.histories import LAST_DAY, Shape, slot_name, statement
from bench.measures.launch import inspecting
from bench.terminal import CLEAR_LINE, END, ENTER, HOME, LEFT, PAGE_DOWN, PAGE_UP, RIGHT, Terminal, Test
from bench.workshop import SMALL, Workshop
from memscope_store import Store

MOVE_SECONDS, ANSWER_SECONDS = 0.05, 0.1
# A day step in the Brief tab writes a new brief, so it counts as an answer.
_MOVES = (
    "Day step",
    "Day step in the Log tab",
    "Jump to the first or last day",
    "Jump to the first or last row",
    "Page",
)
_ELSEWHERE = (("2", "Log", "Log"), ("3", "Brief", "Would be told"))
_STEPS = 3


def measure(workshop: Workshop) -> Iterator[Figure]:
    (small, small_memory), (big, big_memory) = (_session(workshop, shape) for shape in (SMALL, workshop.big))
    against = f"{SMALL.events:,} events"
    for name, seconds in big.items():
        most, most_ratio = (MOVE_SECONDS, 1.5) if name in _MOVES else (ANSWER_SECONDS, None)
        yield Figure(name, seconds, small[name], against, most, most_ratio)
    yield Figure("Memory of the inspector", big_memory, small_memory, against, 100, unit=MEGABYTES)


def day_steps(terminal: Terminal, rounds: int) -> float:
    """From the end of the log, and back to it."""
    walk = [(LEFT, back) for back in range(1, _STEPS + 1)] + [(RIGHT, back) for back in range(_STEPS)[::-1]]
    return median(terminal.press(key, _on(LAST_DAY - timedelta(back)))[0] for key, back in walk * rounds)


def _session(workshop: Workshop, shape: Shape) -> tuple[dict[str, float], float]:
    store, rounds, seconds = workshop.copy(shape), workshop.repeats, {}
    with inspecting(workshop, store) as terminal:
        seconds["Day step"] = day_steps(terminal, rounds)
        # Where the two directions differ, a median of both would hide the slower.
        seconds["Jump to the first or last day"] = max(
            _there_and_back(terminal, rounds, (HOME, _on(shape.first_day)), (END, _on(LAST_DAY)))
        )
        seconds["Jump to the first or last row"] = _row_moves(terminal, rounds, "G", "g")
        seconds["Page"] = _row_moves(terminal, rounds, PAGE_DOWN, PAGE_UP)
        seconds |= _filtering(terminal, rounds, shape)
        orders = [("o", _says(f"by {order}")) for order in ("recent", "oldest", "name")]
        seconds["Sort by recent change"], seconds["Sort by age"], _ = _there_and_back(terminal, rounds, *orders)
        for key, name, title in _ELSEWHERE:
            _open_tab(terminal, key, title)
            seconds[f"Day step in the {name} tab"] = day_steps(terminal, rounds)
        _open_tab(terminal, "1", "Slots")
        seconds["A commit reaching the screen"] = _commits(terminal, rounds, store, shape)
        return seconds, terminal.megabytes


def _there_and_back(terminal: Terminal, rounds: int, *presses: tuple[str, Test]) -> list[float]:
    """The median of each key, pressed in turn."""
    taken = [[terminal.press(*press)[0] for press in presses] for _ in range(rounds)]
    return [median(of_key) for of_key in zip(*taken, strict=True)]


def _row_moves(terminal: Terminal, rounds: int, there: str, back: str) -> float:
    """From the first row, and back to it."""
    first = _selected(terminal.settle())
    left, returned = (lambda text: _selected(text) not in (None, first)), (lambda text: _selected(text) == first)
    return max(_there_and_back(terminal, rounds, (there, left), (back, returned)))


def _selected(text: str) -> str | None:
    found = re.search(r"^│▸.{40}", text.partition("─ Slots ")[2], re.MULTILINE)
    return found[0] if found else None


def _filtering(terminal: Terminal, rounds: int, shape: Shape) -> dict[str, float]:
    """Types the rare word of a slot's name. Its first letter matches most slots, and the whole of it a few."""
    needle, echoes, results = slot_name(shape.slots // 2).split()[0], defaultdict(list), defaultdict(list)
    terminal.press("/", _says("Filter slots"))
    for _ in range(rounds):
        for length in range(1, len(needle) + 1):
            typed = needle[:length]
            echo, result = terminal.press(typed[-1], _typed(typed), _says(f"/{typed} "))
            echoes[length].append(echo)
            results[length].append(result)
        terminal.press(CLEAR_LINE, lambda text: f"/{needle} " not in text)
    terminal.press(ENTER, _says("q quit"))
    return {
        "Filter keystroke, the slowest of a word": max(map(median, results.values())),
        "Its letter showing, while the query runs": max(map(median, echoes.values())),
    }


def _commits(terminal: Terminal, rounds: int, path: Path, shape: Shape) -> float:
    seconds = []
    with Store.open(path) as store:
        for n in range(2 * rounds):
            value = f"New{n:03}"
            # A different wait each time, so as not to fall in step with the follower's polling.
            terminal.settle(0.1 + n % 7 * 0.013)
            store.observe(**statement(n, value), scope=shape.scope(n), at=f"{LAST_DAY}T23:59:59Z")
            seconds += terminal.wait(perf_counter(), _says(value))
    return median(seconds)


def _open_tab(terminal: Terminal, key: str, title: str) -> None:
    terminal.press(key, _says(f"─ {title} "))
    terminal.settle(0.2)


def _says(words: str) -> Test:
    return lambda text: words in text


def _on(day: date) -> Test:
    """The panes are drawn together with the header, so its date stands for them all."""
    return lambda text: str(day) in text.partition("\n")[0]


def _typed(letters: str) -> Test:
    return lambda text: re.fullmatch(rf"\W*{letters}\W*", text.rpartition("\n")[2])
