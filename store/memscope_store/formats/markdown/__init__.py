"""Memory kept in Markdown files, with git and transcripts as its log.

`projects` finds the files and `blocks` splits each into memories. `git_history` and `tool_history` give their versions
as steps, `pairing` follows each memory through the steps, and `reader` turns that into records.
"""
