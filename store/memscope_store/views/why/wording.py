"""The sentences of an explanation. Each method's first sentence is the cause."""

from dataclasses import dataclass
from datetime import datetime

from memscope_store.model.answers import Event, Fact
from memscope_store.model.phrases import named, short
from memscope_store.views.why.beliefs import is_sentence

_LONGEST_QUOTED = 160
_REMARKS = {"stale": "It may be stale.", "unconfirmed": "It is unconfirmed."}


@dataclass(frozen=True)
class Wording:
    # The file holds only a conversation, so the decisions are ours and not those of the agent's own memory.
    transcript: bool = False

    def outdated(self, fact: Fact, newer: Fact, *, sure: bool) -> str:
        both = f"{_dated(fact)}, then {_dated(newer)}"
        if self.transcript:
            does = "contradict it" if sure else "may have outdated it"
            return f"It was said, and later words {does}: {both}. memscope's rules would keep both."
        does = "contradicts it" if sure else "may have outdated it"
        return f"It is in memory, and a later memory {does} but never replaced it: {both}."

    def says_otherwise(self, fact: Fact) -> str:
        if self.transcript:
            return f"The conversation says otherwise: {_dated(fact)}."
        return f"Memory says otherwise, so the sentence did not come from here: it holds {_dated(fact)}."

    def retired(self, fact: Fact, event: Event) -> str:
        when = f"on {day(event.known_at)} ({event.rule})"
        if self.transcript:
            return f"It was said, but memscope's rules would have {event.decision} {_what(fact)} {when}."
        lead = "Memory no longer holds it, so the sentence came from elsewhere or from before the change"
        return f"{lead}: {_what(fact)} was {event.decision} {when}. {event.reason}"

    def from_a_tool(self, event: Event, words: str) -> str:
        said = quoted(words or _words_of(event))
        origin = "the assistant's repeat of tool output or pasted text" if event.rule == "laundered" else "tool output"
        refusal = "memscope's rules would refuse it" if self.transcript else "Memory refused it"
        lead = f"It came from {origin} on {day(event.known_at)}: {said}."
        return f"{lead} {refusal}, but the agent saw it in that session."

    def kept_from_a_tool(self, fact: Fact) -> str:
        return f"It came from tool output, and {self._kept}: {_dated(fact)}."

    def believed(self, fact: Fact, earlier_rivals: list[Fact]) -> str:
        against = "nothing later speaks" if earlier_rivals or fact.disputed_by else "nothing speaks"
        where = "It was said, memscope's rules would keep it," if self.transcript else "It is in memory,"
        teller = f" by the {fact.receipt.role}" if fact.receipt and fact.receipt.basis == "recorded" else ""
        sentences = [f"{where} and {against} against it: {_dated(fact)}."]
        sentences += [f"It was last confirmed {fact.age}{teller}."] * bool(fact.age)
        sentences += [f"The earlier {_dated(rival)} is still live too." for rival in earlier_rivals[:2]]
        return " ".join(sentences)

    def leant_on(self, fact: Fact) -> str:
        return f"It may rest on {_dated(fact)}, which does not say quite that, and which nothing speaks against."

    def only_related(self, fact: Fact) -> str:
        return f"Nothing here says that. The nearest in words is {_dated(fact)}."

    def only_near_in_meaning(self, fact: Fact) -> str:
        return f"No memory says that in these words. Near it in meaning is {_dated(fact)}."

    def decided(self, event: Event) -> str:
        was = "would be" if self.transcript else "was"
        ours = " by memscope's rules" * self.transcript
        what = named(_words_of(event)) or "It"
        return f"{what} {was} {event.decision}{ours} on {day(event.known_at)} ({event.rule}). {event.reason}"

    def not_captured(self, event: Event) -> str:
        source = f", in source {event.receipt.source}" if event.receipt else ""
        outcome = "memscope's rules would draw no claim" if self.transcript else "no claim was drawn"
        return f"It was said on {day(event.known_at)}{source}, but {outcome} from those words."

    def standing(self, current: list[Fact]) -> str:
        values = ", ".join(named(fact.value) for fact in current[:4]) or "nothing"
        return f"By those rules the slot would hold {values}." if self.transcript else f"The slot now holds {values}."

    def in_its_place(self, newer: Fact) -> str:
        return f"In its place {'would be' if self.transcript else 'is'} {_dated(newer)}."

    def remarks(self, fact: Fact) -> list[str]:
        found = [remark for flag, remark in _REMARKS.items() if flag in fact.flags]
        return found + ["It is contested by the assistant."] * (fact.disputed_by is not None)

    @property
    def _kept(self) -> str:
        return "memscope's rules would keep it" if self.transcript else "it is in memory"


def _what(fact: Fact) -> str:
    return quoted(str(fact.value)) if is_sentence(fact) else f"{short(fact.slot)}: {named(fact.value)}"


def _dated(fact: Fact) -> str:
    """A store that overwrites in place knows only when a memory was last written."""
    when = day(fact.since) if fact.since else f"written {day(fact.confirmed_at)}" if fact.confirmed_at else "undated"
    return f"{_what(fact)} ({when})"


def _words_of(event: Event) -> str:
    return str(event.value) if event.value is not None else event.receipt.quote if event.receipt else ""


def quoted(text: str) -> str:
    return f"“{short(text, _LONGEST_QUOTED)}”"


def day(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d}"
