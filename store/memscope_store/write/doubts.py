"""Which suspicions still stand against a fact, once a repair has moved what they rested on."""

from collections.abc import Collection, Sequence

from memscope_store.log.appender import Appender
from memscope_store.log.slot_history import observation_row, slot_history
from memscope_store.model.participants import UNVOUCHED
from memscope_store.model.state import ACCEPTED, SUSPECTED, Held
from memscope_store.rules.repairs import TAKEN_BACK, Past


def with_standing_doubt(log: Appender, history: Sequence[Past], held: Held, without: Collection[int] = ()) -> Held:
    """The fact, doubted by its latest suspicion that is not in `without` and whose statement was not taken back."""
    earlier = (past for past in reversed(history) if past.fact == held.fact and past.seq <= held.from_seq)
    for past in earlier if held.doubted_by else ():
        if past.observation in without:
            continue
        if past.rule == SUSPECTED and past.newer and not _was_taken_back(log, past.newer):
            return held._replace(doubted_by=past.newer)
        if past.decision == ACCEPTED and past.rule != "restored" and past.role not in UNVOUCHED:
            break
    return held._replace(doubted_by=None)


def with_causes(history: Sequence[Past]) -> list[Past]:
    """The history, with each accepted suspicion put down to the observation that raised it."""
    raised = {(past.fact, past.newer): past.observation for past in history if past.rule == SUSPECTED}
    return [
        past._replace(observation=raised.get((past.fact, past.newer))) if past.rule == "outdated" else past
        for past in history
    ]


def _was_taken_back(log: Appender, fact: int) -> bool:
    said = observation_row(log.connection, fact)
    history = slot_history(log.connection, said.slot) if said and said.slot else []
    fates = [past.rule for past in history if past.fact == fact and (past.retires or past.decision == ACCEPTED)]
    return bool(fates) and fates[-1] in TAKEN_BACK
