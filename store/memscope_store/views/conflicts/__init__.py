"""The one conflict finder.

`judging` compares texts. `finding` does so for a whole store, which the audit and `at_cursor` (the screen) ask for, and
`rivals` for one fact. `between_lines` adds what Markdown needs. A store of our own has `recorded` its conflicts.
"""
