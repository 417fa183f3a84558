"""A repair to a copy of an outside memory stands until the source says something that it has not said before."""

from memscope_store.log.appender import Appender
from memscope_store.log.repaired_copies import repaired_copies
from memscope_store.log.slot_history import slot_history
from memscope_store.model.state import ACCEPTED, GATED, SlotState
from memscope_store.model.turns import NOTE, fold

# The rule of the one repair whose decisions have an observation, as those of an import do.
_SET = "stated"


class Repaired:
    """It knows the repairs that were made before it."""

    def __init__(self, log: Appender) -> None:
        self.log = log
        log.flush()
        self._slots = set(repaired_copies(log.connection))
        self._by_text = {
            (slot.scope, None if slot.kind == NOTE else slot.name, text): slot.id
            for slot in map(log.slots.get, self._slots)
            for text in self._overruled(slot)
            if text
        }

    def overrules(self, slot: SlotState | None, text: str | None) -> bool:
        """Whether writing this text would undo a repair of the slot. None stands for deleting it."""
        return slot is not None and slot.id in self._slots and (text and fold(text)) in self._overruled(slot)

    def elsewhere(self, scope: int, name: str | None, text: str) -> SlotState | None:
        """The repaired slot that had this text, which has now come under a new id or in another file."""
        slot_id = self._by_text.get((scope, name, fold(text))) if self._by_text else None
        return slot if slot_id and self.overrules(slot := self.log.slots.get(slot_id), text) else None

    def _overruled(self, slot: SlotState) -> set[str | None]:
        self.log.flush()
        said: set[str | None] = set()
        overruled: set[str | None] = set()
        stated: set[str | None] = set()
        # What the source last had, what the copy holds, and the observation of the source's last word.
        theirs = ours = latest = None
        for past in slot_history(self.log.connection, slot.id):
            text = fold(str(past.value)) if past.decision == ACCEPTED else None
            if past.decision == GATED or past.rule == "many-valued":
                continue
            if past.observation and past.rule != _SET:
                if past.observation != latest:
                    said |= {text} if text else set()
                    overruled = overruled - {None} if text in (None, ours) else set()
                    theirs, ours, latest = text, text, past.observation
                continue
            stated |= {text} if past.rule == _SET and text else set()
            if text or fold(str(past.value)) == ours:
                ours = text
            # Taking its wrong text out of the source does not unsay what a person stated.
            keeps = ours is not None and (theirs is None or ours in stated)
            overruled = set() if ours == theirs else (said - {ours}) | ({None} if keeps else set())
        return overruled
