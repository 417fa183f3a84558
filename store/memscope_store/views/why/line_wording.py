"""The sentences that explain a line of Markdown: where it stands, who wrote it when, and on whose word."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from memscope_store.base import times
from memscope_store.model.answers import Event, Fact
from memscope_store.model.state import SUPERSEDED
from memscope_store.views.traces import is_tainted, place_of, source_of
from memscope_store.views.why.wording import day, quoted


@dataclass(frozen=True)
class Line:
    fact: Fact
    marks: Mapping[str, Any]
    # The decision that accepted this wording.
    writing: Event | None

    @property
    def trace(self) -> Mapping[str, Any]:
        return dict(self.marks.get("trace", {}))

    def held(self) -> str:
        return f"It is in {self._placed} {self.history()}"

    def not_loaded(self, *, opposes: bool) -> str:
        lead = (
            "Memory says otherwise, in a line that the agent is never shown"
            if opposes
            else "The agent is never shown it"
        )
        return f"{lead}. It is in {self._placed} {self.marks['not_loaded']}"

    def from_a_tool(self) -> str:
        source, trace = source_of(self.trace), self.trace
        lead = f"It was written{self._when}, from {source}; the user never said it in that session."
        return f"{lead} It is in {self._placed} The source reads: {ending(trace['source_quote'])}{self._prompt}"

    def history(self) -> str:
        fact, trace = self.fact, self.trace
        is_committed = bool(fact.origin and fact.origin.commit)
        dating = f"It was {'written' if fact.since else 'found'}{self._when}."
        recorded = f"{dating} {self.writing.reason}" if self.writing else dating
        if not trace:
            return recorded
        source = f" It was taken from {source_of(trace)}." if "source_tool" in trace and not is_tainted(trace) else ""
        lead = f"{recorded} The agent wrote it" if is_committed else f"The agent wrote it{self._when}"
        return f"{lead}, with {trace['tool']}.{source}{self._prompt}"

    @property
    def _placed(self) -> str:
        return f"{place_of(self.fact)}: {ending(str(self.fact.value))}"

    @property
    def _when(self) -> str:
        """A commit may come long after the call that wrote the line."""
        at = times.maybe_datetime(self.trace.get("at")) or self.fact.confirmed_at
        return f" on {day(at)}" if at else ""

    @property
    def _prompt(self) -> str:
        prompt = self.trace.get("prompt")
        return f" The prompt before that was {ending(prompt)}" if prompt else ""


@dataclass(frozen=True)
class GoneLine:
    """A wording that was edited away or removed."""

    fact: Fact
    retiring: Event
    # What the line reads at the cursor, if it still stands.
    heir: Fact | None

    def once_held(self, *, says_it: bool) -> str:
        lead = "An earlier line said it" if says_it else "It may rest on an earlier line"
        return f"{lead}: {ending(str(self.fact.value))} {self.fate()}"

    def fate(self) -> str:
        stood, when = f"That wording last stood in {place_of(self.fact)}", day(self.retiring.known_at)
        if self.retiring.rule == "duplicate":
            return f"{stood}, and went on {when}, when another file held it too."
        gone = f"{stood}, and was {'edited' if self.retiring.decision == SUPERSEDED else 'removed'} on {when}."
        now = f" Now {place_of(self.heir)} says {ending(str(self.heir.value))}" if self.heir else ""
        return f"{gone} {self.retiring.reason}{now}"


def ending(text: str) -> str:
    """A quotation that ends a sentence."""
    quote = quoted(text)
    return quote if quote[-2] in ".!?…" else f"{quote}."
