"""Look for rot: `report.audit` runs the checks, and `conflicts.conflicting_pairs` gives the conflicts alone."""

# Only Markdown memory has these.
TAINTED, DEAD_REFERENCE, MISMATCH, NOT_LOADED = "tainted", "dead-reference", "mismatch", "not-loaded"
# It fails an audit only on request, and no baseline accepts it.
BROKEN_RULE = "broken-rule"
# Only mem0 has this.
DRIFT = "drift"
# The worst first.
CHECKS = (
    *("secret", "instruction", TAINTED, "conflict", "contested", DRIFT, DEAD_REFERENCE, MISMATCH, NOT_LOADED),
    *(BROKEN_RULE, "bad-time", "stale", "duplicate", "possible-conflict"),
)
# Shown, and counted as a failure, only on request.
POSSIBLE = CHECKS[-1]
