"""Where the reply itself is in the log, what the agent had been handed just before it is proof."""

from typing import NamedTuple

from memscope_store.base.words import words
from memscope_store.views.given_to_agent import handed_before
from memscope_store.views.lens import Lens
from memscope_store.views.sources import source_by_id
from memscope_store.views.why.lines import turns_with

# Fewer words than this may be in any reply.
_FEWEST_WORDS = 4


class Proof(NamedTuple):
    # When the reply was given, and the facts that its recalls and its brief had held.
    at: int
    recalled: tuple[int, ...]
    briefed: tuple[int, ...]


def proof_for(lens: Lens, reply: str) -> Proof | None:
    """For the last time that the agent said this."""
    said = words(reply)
    if len(said) < _FEWEST_WORDS:
        return None
    for source in sorted(turns_with(lens, reply), reverse=True):
        turn = source_by_id(lens, source)
        if turn and turn.role == "assistant" and " ".join(said) in " ".join(words(turn.body.decode(errors="ignore"))):
            return Proof(*handed_before(lens.within(turn.scope), source))
    return None
