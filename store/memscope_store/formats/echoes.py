"""Mask a credential that a later turn repeats with nothing to name it, as in "Got it, I'll use swordfish"."""

import threading
from collections.abc import Mapping

from memscope_store.base.masking import could_be_ordinary
from memscope_store.base.masking.labels import stored_label
from memscope_store.formats.turns import without_known
from memscope_store.model.turns import Turn

# How many later turns are searched. A word or a number may come up again by chance, so it is soon let go.
_TURNS, _TURNS_FOR_A_WORD = 50, 4
_MOST_SECRETS, _MOST_CONVERSATIONS = 32, 1000

# A scope and a session.
_Conversation = tuple[str, str | None]
# Each secret, with the turns that are left for it.
_Recent = dict[_Conversation, Mapping[str, int]]


class Echoes:
    """The credentials of each conversation's last turns. They are kept in memory only."""

    def __init__(self, earlier: "Echoes | None" = None) -> None:
        self._recent: _Recent = dict(earlier._recent) if earlier else {}
        self._latest: _Conversation | None = None
        self._lock = threading.Lock()

    def masked(self, turn: Turn) -> Turn:
        """The next turn of its conversation, as it may be stored."""
        conversation = self._latest = turn.scope, turn.session
        if not turn.secrets and conversation not in self._recent:
            return turn
        with self._lock:
            known = self._recent.pop(conversation, {})
            left = {secret: turns - 1 for secret, turns in known.items() if turns > 1 and secret not in turn.secrets}
            for secret in turn.secrets[:_MOST_SECRETS]:
                left[secret] = _TURNS_FOR_A_WORD if could_be_ordinary(secret) else _TURNS
            if left:
                self._recent[conversation] = dict(list(left.items())[-_MOST_SECRETS:])
            if len(self._recent) > _MOST_CONVERSATIONS:
                del self._recent[next(iter(self._recent))]
        return without_known(turn._replace(secrets=()), list(known))

    def in_scope(self, scope: str | None) -> list[str]:
        """For a query, which names no session. A word counts only from the conversation that spoke last."""
        label = scope and stored_label(scope)
        with self._lock:
            return [
                secret
                for conversation, known in reversed(self._recent.items())
                if label in (None, conversation[0])
                for secret in known
                if conversation == self._latest or not could_be_ordinary(secret)
            ]
