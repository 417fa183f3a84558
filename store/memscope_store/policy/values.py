"""Every number and switch that the rules obey, as typed data."""

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

from memscope_store.base.times import DAY
from memscope_store.model.turns import fold
from memscope_store.operators.tuning import TopicTuning, Tuning

SMALLEST_BUDGET = 100
# No brief is this long, so a larger budget means the same.
AMPLE_BUDGET = 2**31 - 1


@dataclass(frozen=True)
class Lane:
    """Zero means never."""

    half_life_days: float
    stale_days: float


@dataclass(frozen=True)
class Lanes:
    standing: Lane = Lane(0, 0)
    episodic: Lane = Lane(180, 60)
    status: Lane = Lane(7, 7)


@dataclass(frozen=True)
class Snapshot:
    silence_hours: float = 6
    longest_hours: float = 24


@dataclass(frozen=True)
class Supersession:
    enabled: bool = True
    snapshot_guard: bool = True
    # Whether "X was rejected" competes for the slot, instead of being filed beside it.
    rejections_compete: bool = False
    # A fact that has stood this long can no longer be replaced. Zero means never.
    protect_after_days: float = 0


@dataclass(frozen=True)
class Trust:
    gate_tool_output: bool = True
    gate_echo: bool = True
    gate_laundered: bool = True
    gate_weaker_source: bool = True
    unconfirmed_below: float = field(default=0.5, metadata={"most": 1})


@dataclass(frozen=True)
class Fading:
    enabled: bool = True
    prune_below: float = field(default=0.125, metadata={"most": 1})
    sleep_every_hours: float = 24
    # How much of a recall's score rests on strength; the rest is relevance.
    recall_weight: float = field(default=0.2, metadata={"most": 1})


@dataclass(frozen=True)
class Briefing:
    budget: int = field(default=4000, metadata={"least": SMALLEST_BUDGET})
    # A brief lists facts unasked. If that counted as use, nothing in it would ever fade.
    strengthens: bool = False


@dataclass(frozen=True)
class Recall:
    # Whether nearness in meaning is added to the word scores. It needs the embed extra.
    meaning: bool = False


@dataclass(frozen=True)
class Policy:
    lanes: Lanes = Lanes()
    snapshot: Snapshot = Snapshot()
    supersession: Supersession = Supersession()
    trust: Trust = Trust()
    fading: Fading = Fading()
    brief: Briefing = Briefing()
    reading: Tuning = field(default_factory=Tuning)
    topic: TopicTuning = field(default_factory=TopicTuning)
    recall: Recall = Recall()
    # Each slot pattern, with the settings in which it departs from `reading`. The first that matches applies.
    slots: tuple[tuple[str, tuple[tuple[str, Any], ...]], ...] = ()

    def tuning(self, slot: str) -> Tuning:
        key = fold(slot)
        own = next((settings for pattern, settings in self.slots if fnmatchcase(key, pattern)), None)
        return replace(self.reading, **dict(own)) if own else self.reading

    def lane(self, name: str) -> Lane:
        lane: Lane = getattr(self.lanes, name)
        return lane

    def stale_at(self, lane: str, confirmed_at: int | None) -> int | None:
        """The first instant at which a fact may be stale."""
        days = self.lane(lane).stale_days
        return confirmed_at + int(days * DAY) + 1 if days and confirmed_at is not None else None

    def strength(self, lane: str, idle: int) -> float:
        days = self.lane(lane).half_life_days
        return float(0.5 ** (max(idle, 0) / DAY / days)) if days and self.fading.enabled else 1.0
