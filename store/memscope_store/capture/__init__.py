"""Turn -> claims, with no model and no network.

`segments` finds the sentences, `tokens` and `clauses` take them apart, `mood` drops what asserts nothing, `frames`
reads each clause as a statement, `link` weighs it against current facts, and `distil` makes the claims.
"""
