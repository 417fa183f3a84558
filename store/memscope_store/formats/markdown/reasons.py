"""The words for what a step did, for a memory's name, and for what a history cannot know."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from memscope_store.base.masking import mask
from memscope_store.formats.markdown.model import Placed
from memscope_store.formats.markdown.steps import Logs, Told
from memscope_store.formats.records import text_of
from memscope_store.model.phrases import short

# The projections give no birth date to a fact that was accepted under this rule.
UNAGED = "last-write"
_RULES = {"added": "added", "edited": "updated", "removed": "deleted"}
_ALONE = "A line that moved here from another file dates from the move; open the folder to follow it back."
_MESSAGE_CHARACTERS = 400
_HEADINGS_IN_A_NAME = 2
_WORDS_IN_A_NAME = 4


class Cause(NamedTuple):
    rule: str
    reason: str
    inferred: bool


class Telling:
    """One step's words. Its author and message are masked once, however many lines it changed."""

    def __init__(self, told: Told, committed: set[str]) -> None:
        step = self._step = told.step
        self._told, self._committed = told, committed
        self.author = _safe(step.author, 100) or None
        self.commit = step.commit[:7] if step.commit else None
        self.session = self.commit or (_safe(step.call.session, 100) if step.call else None)
        subject, _, body = mask(text_of(step.message)).strip().partition("\n")
        self._message = short(f"{subject} — {body}" if body.strip() else subject, _MESSAGE_CHARACTERS)
        self._subject = short(subject, _MESSAGE_CHARACTERS)
        self.cause, self.credit = cache(self._cause), cache(self._credit)

    def _credit(self, file: str) -> dict[str, dict[str, str]]:
        """For the detail of a change to this file. Empty unless a commit is known to have made the change."""
        if not self.commit or self._is_found(file):
            return {}
        return {"commit": {"author": self.author or "Someone", "id": self.commit, "subject": self._subject}}

    def _cause(self, deed: str, file: str) -> Cause:
        """`deed` is added, edited or removed."""
        step, name = self._step, _safe(file, 200)
        where = f"{deed} this {({'added': 'to', 'removed': 'from'}).get(deed, 'in')} {name}"
        if self._is_found(file):
            return Cause("gone" if deed == "removed" else UNAGED, self._found(deed, name), True)
        if step.commit:
            reason = f"{self.author or 'Someone'} {where} in commit {self.commit}"
            quoted = f": “{self._message.removesuffix('.')}”" if self._message else ""
            return Cause(_RULES[deed], f"{reason}{quoted}.", False)
        if step.call:
            return Cause(_RULES[deed], f"The agent {where}, with its {_safe(step.call.tool, 40)} tool.", False)
        unlogged = "It is not committed" if file in self._committed else "No commit or transcript records it"
        return Cause(_RULES[deed], f"Someone {where}. {unlogged}, so the time is when the file changed.", True)

    def of_a_copy(self) -> Cause:
        when = f" in commit {self.commit}" if self.commit else ""
        return Cause("duplicate", f"This line stood in two files, and one copy went{when}. The other remains.", True)

    def _is_found(self, file: str) -> bool:
        return self._step.found or file in self._told.unaged

    def _found(self, deed: str, name: str) -> str:
        state = {"added": "held this", "edited": "held the new wording", "removed": "no longer held this"}[deed]
        if self.commit:
            return f"{name} {state} by commit {self.commit}. This clone lacks the history before that."
        return f"{name} {state} by then. No commit or transcript shows since when."


def slot_name(last: Placed, texts: Sequence[str]) -> str:
    """Its headings, and the words that all its versions begin with, so that no edit makes the name wrong."""
    section, words = _section(last.block.headings[-_HEADINGS_IN_A_NAME:]), texts[0].split()
    shared = len(words)
    for text in texts[1:]:
        shared = sum(takewhile(bool, map(eq, words[:shared], text.split())))
    kept = shared if shared > 1 else _WORDS_IN_A_NAME
    opening = " ".join(words[:kept]) + ("…" if kept < len(words) else "")
    return f"{section} › {short(opening, 60)}" if section else short(opening, 90)


@lru_cache(maxsize=1024)
def _section(headings: tuple[str, ...]) -> str:
    return " › ".join(short(heading, 30) for heading in headings)


def limits(logs: Logs, *, is_one_file: bool) -> list[str]:
    if logs.commits:
        return [*logs.gaps, _ALONE] if is_one_file else [*logs.gaps]
    if logs.calls:
        return [*logs.gaps, "Changes come from the transcripts, which miss edits by hand or by shell."]
    return [*logs.gaps, "No transcript wrote these files, so lines have no age, and only changes made while open show."]


@lru_cache(maxsize=1024)
def _safe(text: str | None, longest: int) -> str:
    return short(mask(text_of(text)), longest)
