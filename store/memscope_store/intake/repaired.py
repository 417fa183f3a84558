"""A repair to a copy of an outside memory stands until the file itself says something new."""

from memscope_store.log.appender import Appender
from memscope_store.log.slot_history import slot_history
from memscope_store.model.state import ACCEPTED, SlotState

# The rule of the one repair whose decisions have an observation, as those of an import do.
_SET = "stated"


def was_last_imported(log: Appender, slot: SlotState | None, text: str | None) -> bool:
    """Whether this is what the file held for the slot when it was last read. None stands for nothing."""
    if slot is None:
        return False
    log.flush()
    imported = [past for past in slot_history(log.connection, slot.id) if past.observation and past.rule != _SET]
    latest = [past for past in imported if past.observation == imported[-1].observation]
    return text == next((past.value for past in latest if past.decision == ACCEPTED), None)
