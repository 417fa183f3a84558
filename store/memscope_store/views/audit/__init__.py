"""Look for rot: `report.audit` runs the checks, and `conflicts.conflicting_pairs` gives the conflicts alone."""

# The worst first.
CHECKS = ("secret", "instruction", "conflict", "contested", "bad-time", "stale", "duplicate", "possible-conflict")
# Shown, and counted as a failure, only on request.
POSSIBLE = CHECKS[-1]
