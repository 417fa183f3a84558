"""Take back what some turns did: those of a forgotten session, or those that their own program rewound."""

from memscope_store.log.appender import Appender, Scope
from memscope_store.log.rewinds import REWIND, closed_without, observations_from, slots_touched
from memscope_store.log.scope_history import withdrawn_at
from memscope_store.log.slot_history import last_standing, slot_history
from memscope_store.model.state import Decision, Held, SlotState
from memscope_store.rules import repairs as rules
from memscope_store.write.doubts import with_causes, with_standing_doubt


def rewind(log: Appender, scope: Scope, sources: set[int], why: str) -> list[Decision]:
    """Log that these turns no longer count, and what follows from that. `why` is such as "rolled back"."""
    log.flush()
    rewound = log.rewound(scope.id)
    rewound |= sources
    slots = slots_touched(log.connection, scope.id, sources)
    closed = [[slot, closed_without(log.connection, slot, rewound)] for slot in slots]
    reopens = [[slot, at] for slot, at in closed if at < log.slots.get(slot).closed_at]
    evidence = {"sources": sorted(sources), "why": why, "reopens": reopens}
    log.input(scope, REWIND, scope.clock, f"Turns that had counted were {why}.", evidence)
    steps = [(slot, step) for slot in slots for step in without(log, log.slots.get(slot), set(), rules.rewound(why))]
    for slot, step in steps:
        log.ruled(scope, slot, step)
    return [step for _, step in steps]


def without(
    log: Appender, slot: SlotState, observations: set[int], cause: rules.Cause = rules.FORGOTTEN_SESSION
) -> list[Decision]:
    """What leaves a slot as it would be without these observations, and without those of every rewound turn."""
    void = observations | observations_from(log.connection, slot.id, log.rewound(slot.scope))
    history = with_causes(slot_history(log.connection, slot.id))
    unsound = rules.tainted(history, void)

    def before(fact: int) -> Held | None:
        held = last_standing(log.connection, slot.id, fact, void)
        return held and with_standing_doubt(log, history, held, void)

    def is_touched(held: Held) -> bool:
        doubted = with_standing_doubt(log, history, held, void).doubted_by != held.doubted_by
        return doubted or bool({held.observation, held.disputed_by} & void)

    returning = [held for fact in rules.displaced(slot, history, void, unsound) if (held := before(fact))]
    if slot.kind == "one" and slot.held and unsound.issuperset(slot.held):
        # What arrived late may have been history only because of the facts that now go.
        sound = filter(None, map(before, {past.fact for past in history if past.fact} - unsound - void))
        latest = max(sound, key=lambda held: (held.confirmed_at or 0, held.fact), default=None)
        if latest and _only_came_late(log, slot, history, latest):
            returning = [latest]
    earlier_states = [
        earlier._replace(rivalled=held.rivalled)
        for held in slot.held.values()
        if held.fact not in unsound and is_touched(held) and (earlier := before(held.fact))
    ]
    return rules.take_back(slot, unsound, returning, earlier_states, cause)


def _only_came_late(log: Appender, slot: SlotState, history: list[rules.Past], held: Held) -> bool:
    at = held.confirmed_at or 0
    fates = [past.rule for past in history if past.fact == held.fact]
    return (
        fates == ["backfill"] and held.vouched and max(slot.closed_at, withdrawn_at(log, slot.id, held.value, at)) < at
    )
