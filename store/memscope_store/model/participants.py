"""Someone in a group chat who is not known to be the agent's owner."""

from memscope_store.model.state import Held

PARTICIPANT = "participant"
# Their word supports no fact by itself.
UNVOUCHED = ("assistant", PARTICIPANT)
# The most that their word is given. It is below any hedge of the user's, so it shows as unconfirmed.
PARTICIPANT_CONFIDENCE = 0.125


def is_hearsay(held: Held) -> bool:
    """Whether a participant said it, and neither the user nor a repair has confirmed it since."""
    return held.confidence == PARTICIPANT_CONFIDENCE
