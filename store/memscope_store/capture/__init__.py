"""Turn -> claims, with no model and no network.

`own_words` and `sentences` find what the author wrote. `tokens` and `clauses` take a sentence apart, and `mood` tells
what each clause asserts. `forms` finds a clean subject and value, and `keeping` whether anything else is worth keeping.
`link` weighs a statement against current facts, `replies` reads it with the turn before, and `distil` makes the claims.
"""
