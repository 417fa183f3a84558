"""Find erased words in any spelling, and take them out of text. Pure."""
