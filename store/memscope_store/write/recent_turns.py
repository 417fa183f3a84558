"""The last turns of the conversations that capture is following, so that a turn costs no flush and no query."""

from memscope_store.log import lookups
from memscope_store.log.appender import Appender, Heard
from memscope_store.log.lookups import Said

# A reply bears on the last few turns, and a role-play on more.
REPLIED_TO, _LOOKED_BACK = 4, 24
_MOST_CONVERSATIONS = 500


class RecentTurns:
    def __init__(self, log: Appender) -> None:
        self._log, self._last_source = log, 0
        # By scope and session, the latest first.
        self._turns: dict[tuple[int, str | None], list[Said]] = {}

    def note(self, heard: Heard) -> None:
        source = heard.source
        # A gap is a source that came another way, and may belong to any conversation.
        if source.id != self._last_source + 1:
            self._turns.clear()
        self._last_source = source.id
        if (key := (source.scope, source.session)) not in self._turns:
            return
        if source.at != source.known_at:
            del self._turns[key]
        elif said := lookups.as_said(source, heard.body):
            self._turns[key] = [said, *self._turns[key][:_LOOKED_BACK]]

    def before(self, heard: Heard) -> list[Said]:
        return self.lately(heard)[:REPLIED_TO]

    def lately(self, heard: Heard) -> list[Said]:
        """What `lookups.turns_before` gives for the turn that was last noted."""
        source = heard.source
        if (turns := self._turns.get(key := (source.scope, source.session))) is not None:
            earliest = source.known_at - lookups.LONGEST_PAUSE
            return [said for said in turns if said.source != source.id and said.at >= earliest][:_LOOKED_BACK]
        turns = lookups.turns_before(self._log, source, _LOOKED_BACK)
        # After a turn that came late, the store may hold later ones that these leave out.
        if source.session is not None and source.at == source.known_at:
            if len(self._turns) > _MOST_CONVERSATIONS:
                self._turns.clear()
            self._turns[key] = [*filter(None, [lookups.as_said(source, heard.body)]), *turns]
        return turns
