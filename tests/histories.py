"""Random histories that use every rule."""

import random

from helpers import turn


def history(seed, *, late=0.15):
    chance, now, turns = random.Random(seed), 1, []
    for minute in range(80):
        now += chance.choice([0, 0, 0, 1, 1, 9])
        slot = chance.choice(["queue", "Queue ", "cache", "platforms", "job status"])
        marks = {
            "kind": "many" if slot == "platforms" else None,
            "lane": "status" if slot == "job status" else None,
            "retract": chance.random() < 0.15,
            "correction": chance.random() < 0.15,
            "confidence": chance.choice([1, 1, 0.3]),
            "role": chance.choice(["user"] * 5 + ["assistant", "tool"]),
            "scope": chance.choice(["a", "b"]),
            "session": chance.choice(["chat", None]),
        }
        when = chance.randint(1, now) if chance.random() < late else now
        turns.append(turn(when, slot, chance.choice(["Pika", "Wren", "Tern"]), minutes=minute, **marks))
    return turns
