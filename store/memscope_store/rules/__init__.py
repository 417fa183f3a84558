"""(slot state, claim, policy) -> decisions. Nothing here reads a clock, a file or a random number."""

# Recorded with each policy. Raise it when the same inputs would be decided differently.
RULES_VERSION = 3

RULES = (
    *("new", "corroborated", "newer-statement", "backfill", "same-snapshot", "correction", "corrected", "retracted"),
    *("nothing-to-retract", "suspected", "keep-everything", "protected", "faded"),
    *("tool-output", "weaker-source", "not-durable", "echo", "laundered", "secret", "private", "not-verbatim"),
    *("not-shown", "undone"),
    *("reading", "outlier", "new-level", "topic", "wrong-size"),
    *("restored", "reverted", "confirmed", "settled", "many-valued", "forgotten", "outdated", "dismissed", "stated"),
)
