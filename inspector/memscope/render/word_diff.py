"""Two wordings as one line, marked as `git diff --word-diff` marks them: [-gone-]{+new+}."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from rich.text import Text

from memscope.render import safe
from memscope.render.palette import Palette
from memscope_store.model.turns import Value

# A path, a version or a short stretch of code is one word.
_TOKEN = re.compile(r"(?<!\w)`[^`\s][^`]{0,48}`|\w+(?:[-./'’]\w+)*|\s+|.")
# Matching takes quadratic time, so a longer rewrite is shown as one replacement.
_MOST_MATCHED_TOKENS = 600
# Fewer shared letters than this between two changes are chance, and would chop a rewrite into crumbs.
_LEAST_SHARED_LETTERS = 3
_LEAST_CONTEXT = 12


def word_diff(was: Value | None, now: Value | None, palette: Palette, room: int | None = None) -> Text:
    """With `room`, unchanged words give way until the changes fit in it."""
    pieces = _pieces(safe.line(was), safe.line(now))
    text, context = _drawn(pieces, None, palette), room or 0
    while room and text.cell_len > room and context > _LEAST_CONTEXT:
        context = max(context * 2 // 3, _LEAST_CONTEXT)
        text = _drawn(pieces, context, palette)
    return text


@lru_cache(256)
def _pieces(was: str, now: str) -> tuple[tuple[str, str], ...]:
    """Stretches of the two texts, side by side. Those that are alike and those that differ take turns."""
    old, new = _TOKEN.findall(was), _TOKEN.findall(now)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    pieces, at_left, at_right = [("".join(old[:head]),) * 2], 0, 0
    if max(len(left), len(right)) <= _MOST_MATCHED_TOKENS:
        for a, b, size in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks():
            same = "".join(left[a : a + size])
            if sum(map(str.isalnum, same)) >= _LEAST_SHARED_LETTERS:
                pieces += [("".join(left[at_left:a]), "".join(right[at_right:b])), (same, same)]
                at_left, at_right = a + size, b + size
    pieces += [("".join(left[at_left:]), "".join(right[at_right:])), ("".join(old[len(old) - tail :]),) * 2]
    return tuple(pieces)


def _shared(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _drawn(pieces: tuple[tuple[str, str], ...], context: int | None, palette: Palette) -> Text:
    text = Text()
    for n, (was, now) in enumerate(pieces):
        if was == now:
            text.append(was if context is None else _cut(was, context * (n > 0), context * (n < len(pieces) - 1)))
        else:
            # The old words must leave room for the new.
            was = was if context is None or not now else _cut(was, context, context)
            text.append(f"[-{was}-]" if was else "", palette.gated)
            text.append(f"{{+{now}+}}" if now else "", f"bold {palette.accepted}")
    return text


def _cut(same: str, start: int, end: int) -> str:
    """Keeps whole words, within so many characters of its start and its end."""
    if len(same) <= start + end + 1:
        return same
    opening, closing = same[:start], same[len(same) - end :]
    return f"{opening[: opening.rfind(' ') + 1 or None]}…{closing[max(closing.find(' '), 0) :]}"
