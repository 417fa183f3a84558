"""From a suspect to an explanation: its cause, in one plain sentence, and then the rest."""

from dataclasses import replace

from memscope_store.base.quoting import python_string
from memscope_store.formats.chats.messages import OUR_RULES
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Event, Explanation, Fact
from memscope_store.model.credit import credited
from memscope_store.model.state import GATED, SUSPECTED
from memscope_store.views.audit import TAINTED
from memscope_store.views.audit.fixing import fix_for
from memscope_store.views.events import (
    EventFilter,
    event_by_seq,
    events_of_source,
    latest_events,
    list_events,
    receipt_event,
)
from memscope_store.views.facts import CURRENT, fact_by_id, slot_facts
from memscope_store.views.given_to_agent import passed_over
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import marks_of
from memscope_store.views.overview import provenance
from memscope_store.views.paging import Seek
from memscope_store.views.successors import retirement, successor
from memscope_store.views.traces import is_tainted, place_of
from memscope_store.views.why import lines
from memscope_store.views.why.assertions import Assertion
from memscope_store.views.why.beliefs import is_outside, spells_out
from memscope_store.views.why.line_wording import GoneLine, Line, ending
from memscope_store.views.why.rivals import Rival, rivals_of
from memscope_store.views.why.suspects import OPPOSED, RELATED, Suspect
from memscope_store.views.why.wording import Wording
from memscope_store.views.why.written import as_written

OUTDATED, NOT_FROM_MEMORY, TOOL, NOT_LOADED = "outdated", "not-from-memory", "tool", "not-loaded"
NOT_CAPTURED = "not-captured"
_MOST_EVENTS = 40
_UNTRUSTED = ("tool", "system")


def explain(lens: Lens, suspect: Suspect) -> Explanation:
    found = _of_turn(lens, suspect) if suspect.slot is None else _of_slot(lens, suspect, suspect.slot)
    if found.verdict in (GATED, NOT_CAPTURED) and _wording(lens, None).transcript:
        found = as_written(lens, found, suspect.assertion.text) or found
    return replace(found, statement=suspect.assertion.text)


def explain_nearness(lens: Lens, fact: Fact, statement: str) -> Explanation:
    events = tuple(latest_events(lens, fact.slot_id, _MOST_EVENTS))
    summary = _wording(lens, fact).only_near_in_meaning(fact)
    found = Explanation(fact.scope, events[0].slot, CURRENT, summary, (fact,), events)
    return replace(found, statement=statement, only_near=True, turning_point=receipt_event(lens, fact.slot_id, fact.id))


def _wording(lens: Lens, fact: Fact | None) -> Wording:
    from_talk = any(OUR_RULES in origin.limits for origin in provenance(lens))
    return Wording(transcript=from_talk and not (fact and is_outside(fact)))


def _of_slot(lens: Lens, suspect: Suspect, slot: int) -> Explanation:
    facts = slot_facts(lens, slot, retired=True, most=_MOST_EVENTS)
    events = latest_events(lens, slot, _MOST_EVENTS)
    focus = fact_by_id(lens, suspect.fact.id) if suspect.fact else next(iter(facts), None)
    words, current = _wording(lens, focus), [fact for fact in facts if fact.status == CURRENT]
    base = Explanation(events[0].scope, events[0].slot, CURRENT, "", tuple(facts), tuple(events))
    if suspect.event or not focus:
        found = _refused(base, suspect.event or events[-1], suspect, words)
        return replace(found, summary=f"{found.summary} {words.standing(current)}")
    if focus.status != CURRENT and lines.is_line(focus):
        return _retired_line(lens, base, focus, suspect, words)
    if focus.status != CURRENT:
        return _retired(lens, base, focus, current, words)
    base = replace(base, facts=(focus, *(fact for fact in facts if fact.id != focus.id)))
    return _held(lens.within(focus.scope), base, suspect, words)


def _held(lens: Lens, base: Explanation, suspect: Suspect, words: Wording) -> Explanation:
    fact = base.facts[0]
    rivals, missed = rivals_of(lens, fact), passed_over(lens, fact)
    later = [rival for rival in rivals if rival.later]
    base = replace(
        base,
        verdict="outranked" if missed else CURRENT,
        rivals=tuple(rival.fact for rival in rivals),
        turning_point=receipt_event(lens, fact.slot_id, fact.id),
    )
    if lines.is_line(fact):
        return _of_line(lens, base, suspect, later, words)
    if suspect.stance == OPPOSED:
        found = replace(base, cause=NOT_FROM_MEMORY, summary=words.says_otherwise(fact))
    elif suspect.stance == RELATED and suspect.assertion.statement:
        found = replace(base, summary=words.only_related(fact), only_near=True)
    elif later:
        found = _outdated(lens, base, later, words)
    elif fact.receipt and fact.receipt.role in _UNTRUSTED:
        found = replace(base, cause=TOOL, summary=words.kept_from_a_tool(fact), fix=fix_for(lens, TAINTED, [fact]))
    elif not rivals and _only_leans(suspect.assertion, fact):
        found = replace(base, summary=words.leant_on(fact))
    else:
        found = replace(base, summary=words.believed(fact, [rival.fact for rival in rivals]))
    remarks = words.remarks(fact) if found.cause is None and not found.only_near else []
    return replace(found, summary=_credited(lens, fact, " ".join([found.summary, *remarks, *missed])))


def _credited(lens: Lens, fact: Fact, summary: str) -> str:
    """Names the model that proposed the fact, if one did."""
    return credited(summary, unpack(lens.scalar("SELECT detail FROM observations WHERE id = :id", id=fact.id)))


def _of_line(lens: Lens, base: Explanation, suspect: Suspect, later: list[Rival], words: Wording) -> Explanation:
    fact, assertion = base.facts[0], suspect.assertion
    line, opposes = Line(fact, marks_of(lens, fact.id), base.turning_point), suspect.stance == OPPOSED
    where = f"It is in {place_of(fact)}. {line.history()}"
    if suspect.stance == RELATED and assertion.statement:
        return replace(base, summary=f"{words.only_related(fact)} {where}", only_near=True)
    if "not_loaded" in line.marks:
        fix = f"# Shorten {python_string(str(fact.origin and fact.origin.file))}, or move the line above the cut-off."
        return replace(base, cause=NOT_LOADED, summary=line.not_loaded(opposes=opposes), fix=fix)
    if opposes:
        return replace(base, cause=NOT_FROM_MEMORY, summary=f"{words.says_otherwise(fact)} {where}")
    if is_tainted(line.trace):
        return replace(base, cause=TOOL, summary=line.from_a_tool(), fix=fix_for(lens, TAINTED, [fact]))
    if later:
        found = _outdated(lens, base, later, words)
        return replace(found, summary=f"{found.summary} {where} The later one is in {place_of(later[0].fact)}.")
    if _only_leans(assertion, fact) and not base.rivals and not lines.says(fact, assertion.text):
        return replace(base, summary=f"{words.leant_on(fact)} {where}")
    against = (f"But {place_of(rival)} says {ending(str(rival.value))}" for rival in base.rivals[:2])
    return replace(base, summary=" ".join([line.held(), *against]))


def _only_leans(assertion: Assertion, fact: Fact) -> bool:
    return assertion.statement is not None and (assertion.in_passing or not spells_out(assertion.frame, fact))


def _outdated(lens: Lens, base: Explanation, later: list[Rival], words: Wording) -> Explanation:
    fact, newest, first = base.facts[0], later[0], later[-1].fact
    doubt = EventFilter(slot_id=fact.slot_id, rule=SUSPECTED)
    doubts = (
        event for event in list_events(lens, doubt, Seek(forward=False, limit=_MOST_EVENTS)) if event.fact == fact.id
    )
    arrival = next(doubts, None) or receipt_event(lens, first.slot_id, first.id)
    fix = (
        None
        if words.transcript
        else fix_for(lens, "conflict" if newest.sure else "possible-conflict", [newest.fact, fact])
    )
    summary = words.outdated(fact, newest.fact, sure=newest.sure)
    return replace(base, cause=OUTDATED, summary=summary, turning_point=arrival, fix=fix)


def _retired(lens: Lens, base: Explanation, fact: Fact, current: list[Fact], words: Wording) -> Explanation:
    event = _ending_of(lens, base, fact)
    newer = None if current else successor(lens, fact)
    standing = words.in_its_place(newer) if newer else words.standing(current)
    summary = f"{words.retired(fact, event)} {standing}"
    return replace(_with_event(base, event), verdict=event.decision, cause=NOT_FROM_MEMORY, summary=summary)


def _retired_line(lens: Lens, base: Explanation, fact: Fact, suspect: Suspect, words: Wording) -> Explanation:
    event, assertion = _ending_of(lens, base, fact), suspect.assertion
    base, line = replace(_with_event(base, event), verdict=event.decision), GoneLine(fact, event, successor(lens, fact))
    if suspect.stance == RELATED and assertion.statement:
        return replace(base, summary=f"{words.only_related(fact)} {line.fate()}", only_near=True)
    return replace(base, cause=NOT_FROM_MEMORY, summary=line.once_held(says_it=lines.says(fact, assertion.text)))


def _ending_of(lens: Lens, base: Explanation, fact: Fact) -> Event:
    ended = retirement(lens, fact)
    return (event_by_seq(lens, ended.seq) if ended else None) or base.events[-1]


def _refused(base: Explanation, event: Event, suspect: Suspect, words: Wording) -> Explanation:
    base = replace(_with_event(base, event), verdict=event.decision)
    if _is_foreign(event) and (suspect.stance != RELATED or not suspect.assertion.statement):
        return replace(base, cause=TOOL, summary=words.from_a_tool(event, suspect.words))
    return replace(base, summary=words.decided(event))


def _of_turn(lens: Lens, suspect: Suspect) -> Explanation:
    assert suspect.event
    event, words = suspect.event, _wording(lens, None)
    base = Explanation(event.scope, None, GATED, "", (), (event,))
    if not suspect.passed_over or _is_foreign(event):
        return _refused(base, event, suspect, words)
    events = tuple(events_of_source(lens, event.receipt.source, _MOST_EVENTS)) if event.receipt else (event,)
    return replace(base, verdict=NOT_CAPTURED, summary=words.not_captured(event), events=events, turning_point=event)


def _is_foreign(event: Event) -> bool:
    from_a_tool = event.decision == GATED and event.receipt is not None and event.receipt.role in _UNTRUSTED
    return from_a_tool or event.rule == "laundered"


def _with_event(base: Explanation, event: Event) -> Explanation:
    """A long history is cut short, but never of the decision that explains it."""
    events = (event, *base.events) if event.seq < base.events[0].seq else base.events
    return replace(base, events=events, turning_point=event)
