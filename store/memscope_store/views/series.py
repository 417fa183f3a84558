"""A reading slot up to the cursor: what it was told, what it believed, and what other operators would have."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from memscope_store.model.turns import fold
from memscope_store.operators.stepping import trace
from memscope_store.operators.tuning import OPERATORS, Tuning
from memscope_store.operators.window import windows
from memscope_store.views.lens import Lens

MOST_READINGS = 5000

# The inner limit bounds the work even where most of a slot's decisions are not readings that the operator saw.
_READINGS = """
SELECT e.seq, coalesce(e.at, e.known_at), e.value, json_extract(e.evidence, '$.estimate'), e.decision = 'gated',
       e.rule = 'new-level', s.speaker, json_extract(e.evidence, '$.state.count')
FROM (SELECT seq FROM events WHERE slot = :slot AND known_at <= :until ORDER BY known_at DESC, seq DESC LIMIT 2 * :most)
JOIN events e USING (seq) JOIN sources s ON s.id = e.source
WHERE e.decision IN ('accepted', 'gated') AND e.rule IN ('reading', 'outlier', 'new-level') AND e.evidence IS NOT NULL
ORDER BY e.seq DESC LIMIT :most
"""


class Reading(NamedTuple):
    seq: int
    at: int
    value: float
    estimate: float
    gated: bool
    new_level: bool
    speaker: str | None
    # Its place in the operator's run, which starts again after a slot is forgotten.
    number: int


class Trust(NamedTuple):
    speaker: str | None
    readings: int
    gated: int


@dataclass(frozen=True)
class ReadingSeries:
    """Late readings are left out: the operator never saw them."""

    tuning: Tuning
    readings: Sequence[Reading]

    @property
    def complete(self) -> bool:
        return not self.readings or self.readings[0].number == 1


def reading_series(lens: Lens, slot: int, most: int = MOST_READINGS) -> ReadingSeries:
    scope, name = lens.rows("SELECT scope, name FROM slots WHERE id = :slot", slot=slot).fetchone()
    rows = lens.rows(_READINGS, slot=slot, most=most).fetchall()
    return ReadingSeries(lens.policy(scope).tuning(name), [Reading._make(row) for row in reversed(rows)])


def trust(series: ReadingSeries) -> list[Trust]:
    """Each speaker's gated readings, the largest share first. Names match as they do for the quorum."""
    names = {_key(each): each.speaker for each in series.readings}
    heard = Counter(map(_key, series.readings))
    gated = Counter(_key(each) for each in series.readings if each.gated)
    return [
        Trust(names[key], heard[key], gated[key])
        for key in sorted(heard, key=lambda key: (-gated[key] / heard[key], key))
    ]


def other_beliefs(series: ReadingSeries) -> dict[str, list[float]]:
    """Each other operator's estimates, with the slot's parameters. They start at the series' first reading."""
    readings = series.readings
    beliefs: dict[str, list[float]] = {name: [] for name in OPERATORS if name != series.tuning.operator}
    starts = [n for n, each in enumerate(readings) if n == 0 or each.number == 1]
    for start, end in pairwise([*starts, len(readings)]):
        run = readings[start:end]
        measured = list(windows(series.tuning, [each.value for each in run], [_key(each) for each in run]))
        for name, estimates in beliefs.items():
            estimates += trace(replace(series.tuning, operator=name), measured)
    return beliefs


def log_stamp(lens: Lens) -> bytes | None:
    """Equal for as long as nothing has been written, so a slow answer can be kept until then."""
    stamp: bytes | None = lens.scalar("SELECT chain FROM events ORDER BY seq DESC LIMIT 1")
    return stamp


def _key(reading: Reading) -> str:
    return fold(reading.speaker or "")
