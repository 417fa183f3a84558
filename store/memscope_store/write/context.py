"""What capture and the trust gates may know of the store while a turn is being taken."""

from dataclasses import dataclass, field

from memscope_store.base.words import terms
from memscope_store.capture.distil import HEDGED_CONFIDENCE
from memscope_store.capture.prose import frame_of, read_sentences
from memscope_store.capture.statements import Frame, Known
from memscope_store.capture.version import frame_version
from memscope_store.log import lookups
from memscope_store.log.appender import Appender, Heard
from memscope_store.model.turns import NOTE
from memscope_store.rules.rejections import REJECTED

_CACHED_FRAMES = 20_000
_CACHED_SESSIONS = 16


class ScopeMemory:
    """Implements `capture.distil.Memory` for one turn."""

    def __init__(self, log: Appender, heard: Heard, frames: dict[int, Frame]) -> None:
        self._log, self._heard, self._frames = log, heard, frames

    def about(self, wanted: set[str]) -> list[Known]:
        return self._known(lookups.current_with_words(self._log, self._heard.scope.id, wanted))

    def just_said(self) -> list[Known]:
        return self._known(lookups.current_of_snapshot(self._log, self._heard.source))

    def holds(self, slot: str) -> list[Known]:
        state = self._log.slots.find(self._heard.scope.id, slot)
        return self._known([(state.id, fact) for fact in list(state.held)[:1]] if state else [], records=True)

    def _known(self, found: list[tuple[int, int]], *, records: bool = False) -> list[Known]:
        known = []
        for slot_id, fact in found:
            slot = self._log.slots.get(slot_id)
            held = slot.held.get(fact)
            if held and isinstance(held.value, str) and (records or not slot.name.endswith(REJECTED)):
                frame = self._frame(fact, slot.name, held.value, slot.kind)
                hedged = held.confidence <= HEDGED_CONFIDENCE
                known.append(Known(slot.name, held.value, frame, slot.kind == NOTE, hedged, held.lane))
        return known

    def _frame(self, fact: int, name: str, value: str, kind: str) -> Frame:
        if fact not in self._frames:
            if len(self._frames) > _CACHED_FRAMES:
                self._frames.clear()
            self._frames[fact] = self._stored_or_read(fact, name, value)
        if kind == "many" and self._frames[fact].arity == "one":
            self._frames[fact].arity = "many"
        return self._frames[fact]

    def _stored_or_read(self, fact: int, name: str, value: str) -> Frame:
        detail, quote, speaker = lookups.first_saying(self._log, fact)
        if "frame" not in detail:
            return frame_of(name, value)
        if detail.get("frame_version") == frame_version():
            return Frame.restored(detail["frame"])
        statements = (said for sentence in read_sentences(quote, [], speaker) for said in sentence.statements)
        same = (said.frame for said in statements if (said.name, said.value) == (name, value) or quote == value)
        return next(same, None) or frame_of(name, value)


@dataclass
class SessionWords:
    """The terms that tools and the user have said in a session so far."""

    tool: set[str] = field(default_factory=set)
    user: set[str] = field(default_factory=set)
    read_up_to: int = 0


class Sessions:
    def __init__(self, log: Appender) -> None:
        self._log = log
        self._words: dict[tuple[int, str], SessionWords] = {}

    def words(self, heard: Heard) -> SessionWords:
        if (session := heard.source.session) is None:
            return SessionWords()
        key = heard.scope.id, session
        words = self._words[key] = self._words.pop(key, SessionWords())
        if len(self._words) > _CACHED_SESSIONS:
            del self._words[next(iter(self._words))]
        for role, body in lookups.session_turns(self._log, *key, after=words.read_up_to):
            (words.tool if role == "tool" else words.user).update(terms(body.decode(errors="ignore")))
        words.read_up_to = heard.source.id
        return words
