"""Why does the agent believe that, or why does it not?"""

from typing import NamedTuple

from memscope_store.base.words import terms
from memscope_store.model.answers import Event, Explanation, Fact
from memscope_store.model.phrases import named, short
from memscope_store.model.state import GATED, RETIRING, SUSPECTED
from memscope_store.model.turns import NOTE
from memscope_store.views.events import event_by_seq, events_of_source, latest_events
from memscope_store.views.facts import CURRENT, fact_by_id, slot_facts
from memscope_store.views.given_to_agent import passed_over
from memscope_store.views.lens import Lens
from memscope_store.views.search import Search
from memscope_store.views.slots import slots_named
from memscope_store.views.sources import source_by_id
from memscope_store.views.successors import newer_facts, successor

_MOST_EVENTS = 40
# Matches far below the best one are chance overlaps of a word.
_KEPT_SHARE = 0.5


class _Lead(NamedTuple):
    score: float
    slot: int | None = None
    fact: int | None = None
    refusal: Event | None = None
    passed_over: int | None = None


def why(lens: Lens, query: str, most: int = 5, *, look_elsewhere: bool = True) -> list[Explanation]:
    """Best match first. Empty if nothing like the query was ever seen.

    With `look_elsewhere`, a scope that never saw it is told which other scopes did, but nothing of what they hold.
    """
    found = [_explain(lens, lead) for lead in _leads(lens, query, most)]
    if found or lens.scope_name is None or not look_elsewhere:
        return found
    others = sorted({explanation.scope for explanation in why(lens.within(None), query, most)})
    summary = f"It was never said in this scope, but it was in another: {', '.join(others)}. Scopes never share memory."
    return [Explanation(lens.scope_name, None, "other-scope", summary, (), ())] if others else []


def _leads(lens: Lens, query: str, most: int) -> list[_Lead]:
    search = Search(lens, query)
    leads = [_Lead(3.0, slot) for slot in slots_named(lens, query)]
    for weight, matches in ((1.0, search.current(most)), (0.98, search.retired())):
        # The sentence that an agent said has the value it believed, which singles out one fact of a slot.
        leads += [_Lead(weight * m.relevance * (1 + m.names_value / 2), m.slot, m.fact) for m in matches]
    leads += _unkept(lens, search)
    leads.sort(key=lambda lead: (-lead.score, -(lead.fact or 0)))
    best: dict[object, _Lead] = {}
    for lead in leads:
        if lead.score >= _KEPT_SHARE * leads[0].score:
            best.setdefault(lead.slot or (lead.refusal and lead.refusal.seq, lead.passed_over), lead)
    return list(best.values())[:most]


def _unkept(lens: Lens, search: Search) -> list[_Lead]:
    """Words that were heard but became no fact."""
    leads = []
    for source in search.sources():
        events = events_of_source(lens, source)
        quoted: set[str] = set()
        for event in events:
            quoted |= (heard := terms(event.receipt.quote[:100_000]) if event.receipt else set())
            # A suspicion carries the old fact's value, and that fact is found by itself.
            if event.decision == GATED and event.rule != SUSPECTED:
                value = terms(str(event.value or ""))
                boost = 1.4 if value and value <= search.terms.keys() else 0.6
                leads.append(_Lead(boost * search.share(heard | terms(event.slot or "")), event.slot_id, refusal=event))
        if (turn := source_by_id(lens, source)) and (
            rest := terms(turn.body[:100_000].decode(errors="ignore")) - quoted
        ):
            leads.append(_Lead(0.5 * search.share(rest), passed_over=source))
    return [lead for lead in leads if lead.score]


def _explain(lens: Lens, lead: _Lead) -> Explanation:
    if lead.slot is None:
        return _explain_turn(lens, lead)
    facts = slot_facts(lens, lead.slot, retired=True, most=_MOST_EVENTS)
    events = latest_events(lens, lead.slot, _MOST_EVENTS)
    current = [fact for fact in facts if fact.status == CURRENT]
    focus = fact_by_id(lens, lead.fact) if lead.fact else next(iter(facts), None)
    cause = lead.refusal or (_last_decision(lens, focus) if focus else events[-1])
    if cause and cause.seq < events[0].seq:
        events.insert(0, cause)
    if focus and not lead.refusal and focus.status == CURRENT:
        missed = passed_over(lens.within(focus.scope), focus)
        told = [_believed(focus, current), *_doubts(lens, focus), *missed]
        verdict, summary = "outranked" if missed else CURRENT, " ".join(told)
    else:
        assert cause
        verdict, summary = cause.decision, f"{_decided(cause)} {_standing(current)}"
        if focus and not current and (newer := successor(lens, focus)):
            summary = f"{_decided(cause)} In its place is {_dated(newer)}."
    return Explanation(events[0].scope, events[0].slot, verdict, summary, tuple(facts), tuple(events))


def _explain_turn(lens: Lens, lead: _Lead) -> Explanation:
    if event := lead.refusal:
        return Explanation(event.scope, None, GATED, _decided(event), (), (event,))
    events = events_of_source(lens, lead.passed_over or 0, _MOST_EVENTS)
    summary = (
        f"It was said on {_day(events[0])}, in source {lead.passed_over}, but no claim was drawn from those words. "
        "The rest of that turn was decided as follows."
    )
    return Explanation(events[0].scope, None, "not-captured", summary, (), tuple(events))


def _last_decision(lens: Lens, fact: Fact) -> Event | None:
    sql = f"""
    SELECT seq FROM events WHERE slot = :slot AND known_at <= :until AND fact = :fact AND decision IN {RETIRING}
    ORDER BY known_at DESC, seq DESC LIMIT 1
    """
    seq = None if fact.status == CURRENT else lens.scalar(sql, slot=fact.slot_id, fact=fact.id)
    return event_by_seq(lens, seq) if seq else None


def _believed(fact: Fact, current: list[Fact]) -> str:
    since = f" since {fact.since.astimezone():%Y-%m-%d}" if fact.since else ""
    teller = f" by the {fact.receipt.role}" if fact.receipt and fact.receipt.basis == "recorded" else ""
    sentences = [f"{_what(fact)} is current{since}" + (f", last confirmed {fact.age}{teller}." if fact.age else ".")]
    if "stale" in fact.flags:
        sentences.append("It may be stale.")
    if "unconfirmed" in fact.flags:
        sentences.append("It is unconfirmed.")
    if "contested" in fact.flags:
        rivals = " and ".join(named(other.value) for other in current[:4] if other.id != fact.id)
        sentences.append(f"It is contested by {rivals or 'the assistant'}.")
    return " ".join(sentences)


def _doubts(lens: Lens, fact: Fact) -> list[str]:
    if not fact.outdated_by:
        return []
    newer = next(iter(newer_facts(lens, fact)), None) or fact_by_id(lens, fact.outdated_by, receipts=False)
    return [f"It is possibly outdated by {_dated(newer) if newer else 'a later statement'}, but nothing was retired."]


def _what(fact: Fact) -> str:
    return named(fact.value) if fact.kind == NOTE else f"{short(fact.slot)}: {named(fact.value)}"


def _dated(fact: Fact) -> str:
    return _what(fact) + (f", said on {fact.since.astimezone():%Y-%m-%d}" if fact.since else "")


def _decided(event: Event) -> str:
    what = named(event.value if event.value is not None else event.receipt.quote if event.receipt else None) or "It"
    return f"{what} was {event.decision} on {_day(event)} ({event.rule}). {event.reason}"


def _standing(current: list[Fact]) -> str:
    if not current:
        return "The slot holds nothing now."
    return f"The slot now holds {', '.join(named(fact.value) for fact in current[:4])}."


def _day(event: Event) -> str:
    return f"{event.known_at.astimezone():%Y-%m-%d}"
