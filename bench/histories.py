"""Seeded turns to measure on: an ordinary year, and the lopsided shapes."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import count
from typing import Any

LAST_DAY = date(2025, 12, 31)
_END = datetime(2026, 1, 1, tzinfo=UTC)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_ATTRIBUTES = ("database", "queue", "owner", "region", "cache", "runtime", "pager", "gateway", "linter", "vendor")
_TURNS_IN_SESSION = 8
_VALUES = 5000
_FILLER = "The migration notes go on about rollout order, retries and who checks the dashboards afterwards. "

Turn = dict[str, Any]


@dataclass(frozen=True)
class Shape:
    events: int
    slots: int
    scopes: int = 10
    days: int = 365
    # The size of a further turn on the last day, which speaks of the first slot.
    long_turn: int = 0

    @property
    def first_day(self) -> date:
        return LAST_DAY - timedelta(self.days - 1)

    def scope(self, slot: int) -> str:
        return f"project-{slot % self.scopes}"


def word(number: int) -> str:
    """A different invented word for each number, in an order that is not the alphabet's."""
    base = len(_SYLLABLES)
    mixed = number * 7919 % base**3
    return "".join(_SYLLABLES[mixed // base**place % base] for place in range(3)) + "x" * (number // base**3)


def slot_name(slot: int) -> str:
    """One rare word, and one that a tenth of all slots share."""
    service, attribute = divmod(slot, len(_ATTRIBUTES))
    return f"{word(service)} {_ATTRIBUTES[(attribute + service) % len(_ATTRIBUTES)]}"


def value_name(number: int) -> str:
    return f"{word(number % _VALUES).title()}n"


def statement(slot: int, value: str) -> Turn:
    quote = f"the {slot_name(slot)} is {value}"
    claim = {"slot": slot_name(slot), "value": value, "quote": quote}
    return {"text": f"After the review we agreed that {quote}, so plan around that.", "claims": [claim]}


def turns(shape: Shape) -> Iterator[Turn]:
    """Turns with one claim each, which lead to exactly `shape.events` decisions on `shape.slots` slots.

    New slots come evenly. Of the other turns half repeat a value, 30% replace it, 15% are tool output and 5% retract.
    """
    chance, held, events = random.Random(1), list[str | None](), 0
    total = shape.events - bool(shape.long_turn)
    for session in count():
        scope, touched = session % shape.scopes, set()
        for _ in range(_TURNS_IN_SESSION):
            if events >= total:
                yield from [_long_turn(shape)] * bool(shape.long_turn)
                return
            at = _END - timedelta(days=shape.days * (1 - events / total))
            if len(held) < shape.slots and len(held) <= 1.05 * shape.slots * events / total:
                slot = len(held)
                held.append(None)
            else:
                slot = chance.randrange(scope if scope < len(held) else 0, len(held), shape.scopes)
            # Within one session a second value would be a rival, not a successor.
            if slot in touched:
                break
            touched.add(slot)
            turn, decisions = _move(chance, held, slot, may_replace=events + 2 <= total)
            if (events := events + decisions) == total:
                # However sparse it is, the log ends on the last day.
                at = max(at, _END - timedelta(days=1))
            yield turn | {"at": f"{at:%Y-%m-%dT%H:%M:%SZ}", "scope": shape.scope(slot), "session": f"s{session}"}


def _move(chance: random.Random, held: list[str | None], slot: int, *, may_replace: bool) -> tuple[Turn, int]:
    old, new, roll = held[slot], value_name(chance.randrange(_VALUES)), chance.random()
    if old is None or (roll < 0.3 and may_replace and new != old):
        held[slot] = new
        return statement(slot, new), 1 if old is None else 2
    if roll < 0.8:
        return statement(slot, old), 1
    if roll < 0.95:
        return statement(slot, new) | {"role": "tool"}, 1
    held[slot] = None
    claim = {"slot": slot_name(slot), "value": old, "retract": True}
    return {"text": f"We dropped {old} as the {slot_name(slot)}.", "claims": [claim]}, 1


def _long_turn(shape: Shape) -> Turn:
    # A many-valued claim adds one fact, whatever the slot held. Its quote is the whole turn.
    claim = {"slot": slot_name(0), "value": "Lengthy", "kind": "many"}
    text = f"The {slot_name(0)} is also Lengthy. " + _FILLER * (shape.long_turn // len(_FILLER))
    return {"text": text, "claims": [claim], "at": f"{LAST_DAY}T23:59:59Z", "scope": shape.scope(0)}
