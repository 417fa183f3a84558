"""Cut a file at headings, so that masking, parsing and pairing each pass over what a version left as it was."""

import re

# A lone "#" is as often a comment in code, but that is seldom followed by a blank line.
_BEFORE_A_HEADING = re.compile(r"\n\r?\n(?=#{2,6} |# [^\n]{1,200}\n\r?\n)")
# Each section costs a little in every version, and one that changed costs its length.
_SHORTEST = 1500


def cuts(text: str) -> list[int]:
    """From 0 to its length. After an edit they soon fall on the same headings as before."""
    found = [0]
    while cut := _BEFORE_A_HEADING.search(text, found[-1] + _SHORTEST):
        found.append(cut.end())
    return [*found, len(text)]
