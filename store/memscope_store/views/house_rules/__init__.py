"""What a line of memory forbids, and whether a shell command or a sentence does it. Pure."""
