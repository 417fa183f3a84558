"""Two wordings as one line: in colour, or else marked as `git diff --word-diff` marks them, [-gone-]{+new+}."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from rich.text import Text

from memscope.render import safe
from memscope.render.inline import Styled
from memscope.render.palette import Palette
from memscope_store.model.turns import Value

# A path, a version or a short stretch of code is one word.
_TOKEN = re.compile(r"(?<!\w)`[^`\s][^`]{0,48}`|\w+(?:[-./'’]\w+)*|\s+|.")
# Matching takes quadratic time, so a longer rewrite is shown as one replacement.
_MOST_MATCHED_TOKENS = 600
# Fewer shared letters than this between two changes are chance, and would chop a rewrite into crumbs.
_LEAST_SHARED_LETTERS = 3
_LEAST_CONTEXT = 12


def word_diff(
    was: Value | None, now: Value | None, palette: Palette, room: int | None = None, *, is_code: bool = False
) -> Text:
    """With `room`, unchanged words give way until the changes fit in it."""
    pieces = list(_styled(safe.line(was), safe.line(now), palette, is_code=is_code))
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


def _styled(was: str, now: str, palette: Palette, *, is_code: bool) -> Iterator[tuple[Text | None, Text]]:
    """A stretch that is alike has no old side."""
    old, new = (Styled(line, palette, is_code=is_code) for line in (was, now))
    at_old = at_new = 0
    for gone, come in _pieces(was, now):
        left, right = old.text(at_old, at_old := at_old + len(gone)), new.text(at_new, at_new := at_new + len(come))
        if gone == come:
            yield None, right
        else:
            # A change to the marks alone shows only with them.
            yield (Text(gone), Text(come)) if left.plain == right.plain else (left, right)


def _drawn(pieces: list[tuple[Text | None, Text]], context: int | None, palette: Palette) -> Text:
    text = Text()
    for n, (was, now) in enumerate(pieces):
        if was is None:
            text += now if context is None else _cut(now, context * (n > 0), context * (n < len(pieces) - 1))
            continue
        # The old words must leave room for the new.
        was = was if context is None or not now else _cut(was, context, context)
        if palette.in_colour:
            text += _tinted(was.plain.rstrip() + " " if was and now else was.plain, palette.removed)
            text += _tinted(now.plain.lstrip() if was and now.plain.strip() else now.plain, palette.added)
        else:
            text.append(f"[-{was}-]" if was else "").append(f"{{+{now}+}}" if now else "", "bold")
    return text


def _tinted(words: str, style: str) -> Text:
    """Not the spaces around them, unless those are all that changed."""
    text = Text(words)
    text.highlight_regex(r"\S(?:.*\S)?|^\s+$", style)
    return text


def _cut(same: Text, start: int, end: int) -> Text:
    """Keeps whole words, within so many characters of its start and its end."""
    if len(same) <= start + end + 1:
        return same
    opening = same.plain.rfind(" ", 0, start) + 1 or start
    closing = max(same.plain.find(" ", len(same) - end), len(same) - end)
    return Text.assemble(same[:opening], "…", same[closing:])
