"""Take back what some turns did to a slot."""

from memscope_store.log.appender import Appender
from memscope_store.log.slot_history import last_standing, slot_history
from memscope_store.model.state import Decision, Held, SlotState
from memscope_store.rules import repairs as rules
from memscope_store.write.doubts import with_causes, with_standing_doubt


def without(log: Appender, slot: SlotState, session: set[int]) -> list[Decision]:
    history = with_causes(slot_history(log.connection, slot.id))
    unsound = rules.tainted(history, session)

    def before(fact: int) -> Held | None:
        held = last_standing(log.connection, slot.id, fact, session)
        return held and with_standing_doubt(log, history, held, session)

    def is_touched(held: Held) -> bool:
        doubted = with_standing_doubt(log, history, held, session).doubted_by != held.doubted_by
        return doubted or bool({held.observation, held.disputed_by} & session)

    returning = [held for fact in rules.displaced(slot, history, session, unsound) if (held := before(fact))]
    rewound = [
        earlier._replace(rivalled=held.rivalled)
        for held in slot.held.values()
        if held.fact not in unsound and is_touched(held) and (earlier := before(held.fact))
    ]
    return rules.forget_session(slot, unsound, returning, rewound)
