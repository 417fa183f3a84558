"""When and why a line came and went, in short sentences. None of them repeats the line or its place."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from memscope_store.base import times
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Event, Fact
from memscope_store.model.credit import credited
from memscope_store.model.phrases import closed, short
from memscope_store.model.state import SUPERSEDED
from memscope_store.views.fixes import is_spoken
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import spot_of_fact
from memscope_store.views.markdown_lines import deed_of
from memscope_store.views.traces import is_tainted, source_of

_LONGEST_QUOTED = 160


def arrival(lens: Lens, fact: Fact, accepted: Event | None) -> Iterator[str]:
    if spot := spot_of_fact(lens, fact.id):
        yield from _of_a_line(lens, fact, accepted, spot.trace)
    elif fact.origin and not is_spoken(fact):
        if fact.confirmed_at:
            yield f"Added on {day(fact.since)}." if fact.since else f"Last written on {day(fact.confirmed_at)}."
    elif fact.receipt and fact.since and fact.confirmed_at:
        again = f", first on {day(fact.since)}" if day(fact.since) != day(fact.confirmed_at) else ""
        said = f"Said by {fact.receipt.speaker or f'the {fact.receipt.role}'} on {day(fact.confirmed_at)}{again}."
        yield credited(said, unpack(lens.scalar("SELECT detail FROM observations WHERE id = :id", id=fact.id)))


def ending(lens: Lens, fact: Fact, retiring: Event) -> str:
    when = day(retiring.known_at)
    if is_spoken(fact):
        return f"memscope's rules would have {retiring.decision} it on {when}. {retiring.reason}"
    if not spot_of_fact(lens, fact.id):
        return f"{retiring.decision.capitalize()} on {when}. {retiring.reason}"
    if retiring.rule == "duplicate":
        return f"This copy went on {when}, when another file held it too."
    return _by_commit(lens, retiring, f"{'Edited' if retiring.decision == SUPERSEDED else 'Removed'} on {when}")


def _of_a_line(lens: Lens, fact: Fact, accepted: Event | None, trace: Mapping[str, Any]) -> Iterator[str]:
    if accepted and not fact.since:
        yield f"Already there on {day(accepted.known_at)}. How long before is not known."
    elif accepted and not (trace and not deed_of(lens, accepted).commit):
        yield _by_commit(lens, accepted, f"{'Reworded' if accepted.prior else 'Added'} on {day(accepted.known_at)}")
    if not trace:
        return
    # A commit may come long after the call that wrote the line.
    at = times.maybe_datetime(trace.get("at")) or fact.confirmed_at
    written = f"It was written on {day(at)}" if at else "It was written"
    if is_tainted(trace):
        yield f"{written}, from {source_of(trace)}; the user never said it in that session."
        yield f"The source reads: {quoted(trace['source_quote'])}"
    else:
        source = f", from {source_of(trace)}" if "source_tool" in trace else ""
        yield f"{written} by the agent, with {trace['tool']}{source}."
    if prompt := trace.get("prompt"):
        yield f"The prompt before that was {quoted(prompt)}"


def _by_commit(lens: Lens, event: Event, lead: str) -> str:
    deed = deed_of(lens, event)
    if not deed.commit:
        return f"{lead}. {event.reason}"
    return f"{lead} by {deed.author} in {deed.commit[:7]}: {quoted(deed.subject)}"


def quoted(text: str) -> str:
    """As the end of a sentence."""
    return closed(f"“{short(text, _LONGEST_QUOTED)}”")


def day(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d}"
