"""The last events of the scopes that capture is following, so that asking what was just said costs no flush."""

from collections import deque
from collections.abc import Sequence
from itertools import islice

from memscope_store.log import lookups
from memscope_store.log.appender import Appender, Heard
from memscope_store.log.lookups import Acceptance, Found
from memscope_store.model.state import ACCEPTED, Decision

_LOOKED_BACK, _MOST_FACTS, _MOST_SCOPES = 200, 8, 500


class RecentEvents:
    def __init__(self, log: Appender) -> None:
        self._log, self._seq = log, 0
        # By scope, the latest first.
        self._events: dict[int, deque[Acceptance | None]] = {}

    def note(self, heard: Heard, decisions: Sequence[Decision]) -> None:
        self._seq += len(decisions)
        if (events := self._events.get(heard.scope.id)) is not None and (said := heard.said):
            snapshot = heard.source.snapshot
            events.extendleft(
                (snapshot, (said.slot or 0, each.fact or 0)) if each.decision == ACCEPTED else None
                for each in decisions
            )

    def just_said(self, heard: Heard) -> list[Found]:
        """The facts that the turn's snapshot last stated, the latest first."""
        # A recall or a repair logs events that are not noted here.
        if self._seq != self._log.seq or len(self._events) > _MOST_SCOPES:
            self._seq, self._events = self._log.seq, {}
        if (scope := heard.scope.id) not in self._events:
            self._events[scope] = deque(lookups.last_acceptances(self._log, scope, _LOOKED_BACK), _LOOKED_BACK)
        stated = (found for snapshot, found in filter(None, self._events[scope]) if snapshot == heard.source.snapshot)
        return list(islice(stated, _MOST_FACTS))
