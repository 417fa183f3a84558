"""Claims that are refused before their slot is consulted."""

from memscope_store.model.credit import is_proposed
from memscope_store.model.phrases import named
from memscope_store.model.state import GATED, Decision, Saying
from memscope_store.model.turns import UNDONE, Claim
from memscope_store.policy.values import Policy

_REASONS = {
    "echo": "This is the store's own brief coming back, so it confirms nothing and resets no age.",
    "secret": "This holds a credential. It was masked before anything was written.",
    "private": "This was marked private. It was hidden before anything was written.",
    "not-verbatim": "The extractor's quote does not occur in the turn, so the claim has no receipt.",
    "not-shown": "The extractor named a fact that it had not been shown, so that was not retired.",
    "laundered": "The assistant repeated what came from a tool or from pasted text, and the user never said it.",
}


def gate(claim: Claim, saying: Saying, policy: Policy) -> Decision | None:
    trust = policy.trust
    if saying.role == UNDONE:
        why = (claim.detail or {}).get(UNDONE, UNDONE)
        return Decision(GATED, UNDONE, f"This turn was {why}, so it counts for nothing.", None)
    if claim.gate == "not-verbatim" and is_proposed(claim.detail):
        reason = "The extractor's quote is not among the author's own words, so the claim has no receipt."
        return Decision(GATED, claim.gate, reason, claim.value)
    if claim.gate in ("secret", "private", "not-verbatim", "not-shown") or (claim.gate == "echo" and trust.gate_echo):
        return Decision(GATED, claim.gate or "", _REASONS[claim.gate or ""], claim.value)
    if saying.role in ("tool", "system") and trust.gate_tool_output:
        origin = "Tool output" if saying.role == "tool" else "System or injected text"
        about = f", so {named(claim.value)} was refused" if claim.value is not None else ""
        return Decision(GATED, "tool-output", f"{origin} never becomes a fact{about}.", claim.value)
    if claim.gate == "laundered" and trust.gate_laundered:
        return Decision(GATED, "laundered", _REASONS["laundered"], claim.value)
    if claim.slot is None or (claim.value is None and not claim.retract):
        mood = (claim.detail or {}).get("mood")
        cause = f": it reads as {mood}" if mood else ""
        return Decision(GATED, "not-durable", f"No lasting statement was found in this turn{cause}.", None)
    return None
