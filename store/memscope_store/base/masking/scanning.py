"""Find every keyword in one pass, and look closely only there. Each look is bounded, so the time is linear."""

import re
from collections import defaultdict

from ahocorasick_rs import AhoCorasick, Implementation

from memscope_store.base.masking import commands, encoded, layouts, names, nearby, plainly, settings, shapes, speech
from memscope_store.base.masking.judging import has_mixed_run
from memscope_store.base.masking.values import Finder, Span
from memscope_store.base.patterns import lazy

_REACH = 100
_ESCAPE = lazy(r"\\\\*+([nrt])?")
_BOX = lazy("[│─├┼┤]+")
_BOX_AS_PLAIN = str.maketrans("│─├┼┤", "|-+++")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


class Scanner:
    def __init__(self) -> None:
        finders: defaultdict[str, list[Finder]] = defaultdict(list)
        for keyword in names.KEYWORDS:
            finders[keyword].append(_beside_name)
        for keyword, finder in (
            *shapes.FINDERS,
            *commands.FINDERS,
            *layouts.FINDERS,
            *speech.FINDERS,
            *encoded.FINDERS,
        ):
            finders[keyword].append(finder)
        self._finders = list(finders.values())
        self._keywords = AhoCorasick(list(finders), implementation=Implementation.DFA).find_matches_as_indexes

    def spans(self, text: str) -> list[Span]:
        """In order, and apart."""
        # Only ASCII is lowered, because other letters may change their length.
        lowered = text.lower() if text.isascii() else text.encode(errors="replace").lower().decode()
        if not (hits := self._keywords(lowered, True)):
            return []
        if "\\" in text and ('"' in text or "'" in text):
            text = _ESCAPE().sub(_as_white_space, text)
        if "│" in text:
            text = _BOX().sub(lambda drawn: drawn[0].translate(_BOX_AS_PLAIN), text)
        spans: list[Span] = []
        start = end = 0
        for keyword, at, _ in hits:
            if start <= at < end:
                continue
            for finder in self._finders[keyword]:
                if found := finder(text, at):
                    spans += found
                    start, end = found[-1]
        return _merged(spans) if spans else spans


def _beside_name(text: str, at: int) -> list[Span]:
    if not (name := names.name_at(text, at)):
        return []
    if name.kind is names.Kind.HINT and not has_mixed_run(text, name.start - _REACH, name.end + _REACH):
        return []
    known_form = settings.assigned(text, name) or layouts.laid_out(text, name) or speech.spoken(text, name)
    return known_form or plainly.called_so(text, name) or nearby.near(text, name)


def _as_white_space(escape: re.Match[str]) -> str:
    """Inside JSON, however deep, an escaped line break parts words as a real one does. The length is kept."""
    return _ESCAPED[escape[1]].rjust(len(escape[0])) if escape[1] else escape[0]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
