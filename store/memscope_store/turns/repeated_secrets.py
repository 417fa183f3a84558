"""Mask a credential that a later turn repeats with nothing to name it, as in "Got it, I'll use swordfish"."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

from memscope_store.base.masking.asking import answered, asks_for_one
from memscope_store.base.masking.labels import stored_label
from memscope_store.base.masking.recurring import could_be_ordinary, is_a_name, recurs
from memscope_store.model.turns import Turn
from memscope_store.turns.parsing import without_known

# How many later turns are searched. A word or a number may come up again by chance, so it is soon let go.
_TURNS, _TURNS_FOR_A_WORD = 50, 4
_MOST_SECRETS, _MOST_CONVERSATIONS = 32, 1000

# A scope and a session.
_Conversation = tuple[str, str | None]


class _Recent(NamedTuple):
    # Each secret, with the turns that are left for it.
    left: Mapping[str, int]
    # Whether in the last turn the user gave a credential, and whether the assistant asked for one.
    was_told: bool = False
    was_asked: bool = False


class RepeatedSecrets:
    """The credentials of each conversation's last turns. They are kept in memory only."""

    def __init__(self, earlier: "RepeatedSecrets | None" = None) -> None:
        self._recent: dict[_Conversation, _Recent] = dict(earlier._recent) if earlier else {}
        self._latest: _Conversation | None = None
        self._lock = threading.Lock()

    @property
    def knows_any(self) -> bool:
        return bool(self._recent)

    def masked(self, turn: Turn) -> Turn:
        """The next turn of its conversation, as it may be stored."""
        conversation = self._latest = turn.scope, turn.session
        asks = turn.role == "assistant" and asks_for_one(turn.body)
        if not (turn.secrets or asks or conversation in self._recent):
            return turn
        text = turn.body.decode()
        with self._lock:
            known, was_told, was_asked = self._recent.pop(conversation, _Recent({}))
            answer = answered(text) if was_asked and turn.role == "user" else ()
            told = (*answer, *turn.secrets)[:_MOST_SECRETS]
            left = {secret: turns - 1 for secret, turns in known.items() if turns > 1 and secret not in told}
            for secret in told:
                if not is_a_name(secret, text):
                    left[secret] = _TURNS_FOR_A_WORD if could_be_ordinary(secret) else _TURNS
            if left or asks:
                latest = dict(list(left.items())[-_MOST_SECRETS:])
                self._recent[conversation] = _Recent(latest, bool(told) and turn.role == "user", asks)
            if len(self._recent) > _MOST_CONVERSATIONS:
                del self._recent[next(iter(self._recent))]
        said = "\n".join([text, *(str(claim.value) for claim in turn.claims or ())])
        repeated = [secret for secret in known if recurs(secret, said, expected=was_told and turn.role == "assistant")]
        return without_known(turn._replace(secrets=()), [*answer, *repeated])

    def in_scope(self, scope: str | None) -> list[str]:
        """For a query, which names no session. A word counts only from the conversation that spoke last."""
        label = scope and stored_label(scope)
        with self._lock:
            return [
                secret
                for conversation, known in reversed(self._recent.items())
                if label in (None, conversation[0])
                for secret in known.left
                if conversation == self._latest or not could_be_ordinary(secret)
            ]
