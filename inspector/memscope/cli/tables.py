"""Facts and decisions, as JSON or as tables."""

from collections.abc import Iterable

from rich.text import Text

from memscope.cli.output import Cell, print_json_list, print_table, say
from memscope.render import findings, marks, safe
from memscope.render.palette import TERMINAL
from memscope_store.model.answers import Event, Fact
from memscope_store.model.turns import NOTE
from memscope_store.views.lens import Lens
from memscope_store.views.overview import log_span, provenance, scope_names


def shows_scopes(lens: Lens) -> bool:
    return lens.scope_name is None and len(scope_names(lens, 2)) > 1


def why_empty(lens: Lens, otherwise: str) -> str:
    if not (span := log_span(lens)):
        return "Nothing has been stored here yet."
    return "Nothing was known yet at that time." if span[0] > lens.until else otherwise


def say_limits(lens: Lens) -> None:
    for origin in provenance(lens):
        for limit in origin.limits:
            say(f"Note: {limit}")


def print_facts(facts: Iterable[Fact], as_json: bool, empty: str, *, scopes: bool = False) -> None:
    def row(fact: Fact) -> list[Cell]:
        return [
            safe.line(fact.scope) if scopes else "",
            marks.slot_name(fact),
            Text(safe.line(fact.value), "" if fact.kind == NOTE else "bold"),
            "" if fact.status == "current" else marks.decision(fact.status, TERMINAL),
            fact.age or "age unknown",
            Text(marks.flags(fact), TERMINAL.warning),
            Text(str(fact.receipt.source) if fact.receipt else "", TERMINAL.muted),
            Text(findings.own_id(fact), TERMINAL.muted),
        ]

    if as_json:
        print_json_list(facts)
    else:
        headings = "Scope", "Slot", "Value", "Status", "Confirmed", "Flags", "Source", "Id"
        print_table(headings, map(row, facts), empty, wraps=("Scope", "Slot", "Value", "Flags", "Id"))


def print_events(events: Iterable[Event], as_json: bool, empty: str, *, scopes: bool = False) -> None:
    def row(event: Event) -> list[Cell]:
        return [
            marks.when(event.known_at, "%Y-%m-%d"),
            safe.line(event.scope) if scopes else "",
            marks.decision(event.decision, TERMINAL),
            Text(event.rule + (" (inferred)" if event.basis == "inferred" else ""), TERMINAL.muted),
            "" if event.slot == event.value else safe.line(event.slot),
            marks.event_value(event),
            Text(str(event.receipt.source) if event.receipt else "", TERMINAL.muted),
        ]

    if as_json:
        print_json_list(events)
    else:
        headings = "Known", "Scope", "Decision", "Rule", "Slot", "Value", "Source"
        print_table(headings, map(row, events), empty, wraps=("Scope", "Rule", "Slot", "Value"))
