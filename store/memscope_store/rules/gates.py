"""Claims that are refused before their slot is consulted."""

from memscope_store.model.state import GATED, Decision, Saying
from memscope_store.model.turns import Claim
from memscope_store.policy import Policy
from memscope_store.rules.phrases import named


def gate(claim: Claim, saying: Saying, policy: Policy) -> Decision | None:
    if saying.role in ("tool", "system") and policy.trust.gate_tool_output:
        origin = "Tool output" if saying.role == "tool" else "System or injected text"
        about = f", so {named(claim.value)} was refused" if claim.value is not None else ""
        return Decision(GATED, "tool-output", f"{origin} never becomes a fact{about}.", claim.value)
    if claim.slot is None:
        return Decision(GATED, "not-durable", "Nothing in this turn is worth remembering.", None)
    return None
