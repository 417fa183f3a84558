"""Which operator consolidates a slot's readings, and its parameters."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from memscope_store.base.errors import InputError, excerpt, one_of

OPERATORS = ("confirm", "mean", "ewma", "median", "gate", "two-channel", "cusum", "quorum")
# The window is stored with every reading, so it stays short.
LONGEST_WINDOW = 101

RATE = {"least": 0.0001, "most": 1}
_COUNT = {"least": 1, "most": LONGEST_WINDOW}
_IN_UNITS = {"most": 1e300}
_WITHIN_WINDOW = {"gate": "support", "two-channel": "support", "confirm": "run", "quorum": "quorum"}


@dataclass(frozen=True)
class Tuning:
    operator: str = field(default="confirm", metadata={"choices": OPERATORS})
    rate: float = field(default=0.1, metadata=RATE)
    gate_rate: float = field(default=0.4, metadata=RATE)
    fast_rate: float = field(default=0.5, metadata=RATE)
    window: int = field(default=11, metadata=_COUNT)
    support: int = field(default=4, metadata=_COUNT)
    run: int = field(default=3, metadata=_COUNT)
    # The tolerance, in standard deviations of the noise.
    tolerance: float = field(default=3.0, metadata={"least": 0.1, "most": 1000})
    # The least tolerance, in the readings' own units.
    floor: float = field(default=0.0, metadata=_IN_UNITS)
    # The least tolerance while the window shows no spread at all, as a share of the level.
    flat_floor: float = field(default=0.01, metadata={"most": 1})
    # The noise that `cusum` and `quorum` assume. Zero means that they learn it.
    sigma: float = field(default=0.0, metadata=_IN_UNITS)
    cusum_slack: float = field(default=1.0, metadata={"most": 1000})
    # Zero means no clipping.
    cusum_clip: float = field(default=2.0, metadata={"most": 1000})
    cusum_alarm: float = field(default=3.7, metadata={"most": 1000})
    quorum: int = field(default=2, metadata=_COUNT)

    def check(self) -> None:
        check_fields("reading", self)
        name = _WITHIN_WINDOW.get(self.operator)
        if name and getattr(self, name) > self.window:
            raise InputError(
                f"reading.{name} takes a whole number from 1 to reading.window ({self.window}), "
                f"not {getattr(self, name)}: no reading could ever have that much support",
                f"reading.{name}",
            )
        if self.operator == "cusum" and 0 < self.cusum_clip <= self.cusum_slack:
            raise InputError(
                f"reading.cusum_clip takes 0 or a number above reading.cusum_slack ({self.cusum_slack:g}), "
                f"not {self.cusum_clip:g}: the sum could never grow",
                "reading.cusum_clip",
            )


@dataclass(frozen=True)
class TopicTuning:
    rate: float = field(default=0.08, metadata=RATE)

    def check(self) -> None:
        check_fields("topic", self)


def check_fields(section: str, tuning: Any) -> None:
    for each in fields(tuning):
        key, value = f"{section}.{each.name}", getattr(tuning, each.name)
        if each.type is str:
            if value not in each.metadata["choices"]:
                raise one_of(key, value, each.metadata["choices"])
            continue
        least, most = each.metadata.get("least", 0), each.metadata.get("most", math.inf)
        if type(value) not in (int, each.type) or not least <= value <= most:
            sort = "a whole number" if each.type is int else "a number"
            raise InputError(f"{key} takes {sort} from {least} to {most}, not {excerpt(value)}", key)
