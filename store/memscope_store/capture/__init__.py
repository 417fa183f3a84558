"""Turn -> claims, with no model and no network.

Whose words:  `own_words` and `sentences` find what the author wrote, `shapes` what they typed, and `make_believe` what
              they meant; `third_person` reads a note as its user's words.
Grammar:      `tokens`, `splitting` and `parsing` take a sentence apart into `clauses`, with the lists in `english`.
Meaning:      `statements` puts together a clause's `mood`, the `changes` that it tells of, and its `values`. `forms`
              and `pairs` find a clean subject and value, and `frames` the form in which two are compared.
Old facts:    `link` weighs a `meeting` of a statement and a fact by the `grounds`; `planning` does so for a whole turn.
Claims:       `distil` makes them, with `replies` for the turn before, `keeping` for sentences kept whole, `lanes` and
              `dates`. From untrusted text there are only `mentions`. `diary_lines` spots what states nothing lasting.
"""
