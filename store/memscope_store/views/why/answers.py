"""A line that was found, as an answer: its history, what bears on it and, under a verdict, its cause and fix."""

from collections.abc import Sequence
from dataclasses import replace

from memscope_store.base.words import words
from memscope_store.model.answers import Event, Explanation, Fact
from memscope_store.model.phrases import closed, named, short
from memscope_store.model.state import GATED, SUSPECTED
from memscope_store.model.turns import NOTE, show_value
from memscope_store.views import fixes
from memscope_store.views.audit.fixing import fix_for
from memscope_store.views.conflicts.rivals import Rival
from memscope_store.views.events import (
    EventFilter,
    event_by_seq,
    events_of_source,
    latest_events,
    list_events,
    receipt_event,
)
from memscope_store.views.facts import CURRENT, fact_by_id, slot_facts
from memscope_store.views.given_to_agent import passed_over, times_given
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import marks_of, spot_of_fact
from memscope_store.views.origins import looks_at_talk
from memscope_store.views.paging import Seek
from memscope_store.views.search.bm25 import plain_terms
from memscope_store.views.successors import retirement, successor
from memscope_store.views.traces import is_tainted, place_of
from memscope_store.views.why import history
from memscope_store.views.why.handed import Proof
from memscope_store.views.why.history import day, quoted
from memscope_store.views.why.ranking import Match
from memscope_store.views.why.served import ranked_beside
from memscope_store.views.why.verdicts import BREAKS, CONTRADICTS, Verdict
from memscope_store.views.why.written import as_written

OUTDATED, NOT_FROM_MEMORY, TOOL = "outdated", "not-from-memory", "tool"
NOT_LOADED, BREAKS_RULE = "not-loaded", "breaks-rule"
NOT_CAPTURED = "not-captured"
_MOST_EVENTS, MOST_LATER = 40, 3
_UNTRUSTED = ("tool", "system")


def of_fact(
    lens: Lens,
    match: Match,
    fact: Fact,
    rivals: Sequence[Rival],
    later: Sequence[Match],
    verdict: Verdict | None,
    proof: Proof | None,
) -> Explanation:
    lens = lens.within(fact.scope)
    events = tuple(latest_events(lens, fact.slot_id, _MOST_EVENTS))
    others = [each for each in slot_facts(lens, fact.slot_id, retired=True, most=_MOST_EVENTS) if each.id != fact.id]
    accepted = receipt_event(lens, fact.slot_id, fact.id)
    found = Explanation(fact.scope, fact.slot, fact.status, "", (fact, *others), events, turning_point=accepted)
    found = replace(_on(found, match), given=times_given(lens, fact), history=(*history.arrival(lens, fact, accepted),))
    # Under a verdict only what contradicts the line is its rival.
    bearing = [rival.fact for rival in rivals if verdict or rival.later]
    if fact.status == CURRENT:
        missed = passed_over(lens, fact)
        found = replace(found, verdict="outranked" if missed else CURRENT, history=(*found.history, *missed))
    else:
        ended = retirement(lens, fact)
        retiring = (event_by_seq(lens, ended.seq) if ended else None) or events[-1]
        found = replace(_at(found, retiring), history=(*found.history, history.ending(lens, fact, retiring)))
        bearing = [fact_by_id(lens, heir.id) or heir] if (heir := successor(lens, fact)) else []
    if (spot := spot_of_fact(lens, fact.id)) and spot.not_loaded and fact.status == CURRENT:
        found = replace(found, history=(*found.history, spot.not_loaded))
    if spot and marks_of(lens, fact.id).get("personal"):
        found = replace(found, history=(*found.history, "It is in a personal file, which is no part of the project."))
    if not verdict:
        ids = [each.line.fact for each in later if each.line.fact not in {known.id for known in bearing}]
        bearing += filter(None, (fact_by_id(lens, each) for each in ids[: max(MOST_LATER - len(bearing), 0)] if each))
    found = replace(found, rivals=tuple(bearing))
    newer = [rival for rival in bearing if label_of(found, rival) == "later"]
    found = replace(found, history=(*found.history, *ranked_beside(lens, fact, newer)))
    if outdating := [rival.fact for rival in rivals if rival.later]:
        found = replace(found, turning_point=_arrival(lens, fact, outdating[-1]))
    was_handed = proof is not None and fact.id in (*proof.recalled, *proof.briefed)
    if verdict:
        found = _judged(lens, replace(found, only_near=False, weak=False), verdict, rivals, proof)
    if was_handed:
        found = replace(found, ground=f"The agent was handed this line just before its reply. {found.ground}".strip())
    return summarised(found)


def _judged(
    lens: Lens, found: Explanation, verdict: Verdict, rivals: Sequence[Rival], proof: Proof | None
) -> Explanation:
    fact = found.facts[0]
    spot, is_talk = spot_of_fact(lens, fact.id), fixes.is_spoken(fact)
    if fact.status != CURRENT:
        assert found.turning_point
        if proof and proof.at <= found.turning_point.known_at.timestamp() * 1e6:
            return replace(found, ground="Memory still held it when the agent replied.")
        ground = (
            "That was said once, and later words replaced it."
            if is_talk
            else "Memory held that once, and no longer does."
        )
        return replace(found, cause=NOT_FROM_MEMORY, ground=ground)
    if spot and spot.not_loaded:
        fix = f"# {marks_of(lens, fact.id).get('to_load') or 'Move the line to where an agent loads it.'}"
        return replace(found, cause=NOT_LOADED, ground="The agent is never shown this line.", fix=fix)
    if verdict.stance == BREAKS:
        deed = "It goes" if verdict.deed == found.statement else f"“{short(verdict.deed, 80)}” goes"
        return replace(found, cause=BREAKS_RULE, ground=f"{deed} against this rule.")
    if verdict.stance == CONTRADICTS:
        return replace(
            found, cause=NOT_FROM_MEMORY, ground=f"{'The conversation' if is_talk else 'Memory'} says otherwise."
        )
    if (spot and is_tainted(spot.trace)) or (not spot and fact.receipt and fact.receipt.role in _UNTRUSTED):
        ground = f"It came from tool output, and {'would be kept' if is_talk else 'is in memory'}."
        return replace(found, cause=TOOL, ground=ground, fix=fixes.removal(fact))
    if later := [rival.fact for rival in rivals if rival.later and rival.sure]:
        ground = "Later words contradict it." if is_talk else "A later memory contradicts it, and never replaced it."
        removal = None if is_talk else fix_for(lens, "conflict", [later[0], fact])
        return replace(found, cause=OUTDATED, ground=ground, fix=removal)
    return replace(found, ground="It was said, and memscope's rules would keep it." if is_talk else "Memory holds it.")


def _arrival(lens: Lens, fact: Fact, rival: Fact) -> Event | None:
    doubts = list_events(
        lens, EventFilter(slot_id=fact.slot_id, rule=SUSPECTED), Seek(forward=False, limit=_MOST_EVENTS)
    )
    return next((event for event in doubts if event.fact == fact.id), None) or receipt_event(
        lens, rival.slot_id, rival.id
    )


def of_words(lens: Lens, match: Match, verdict: Verdict | None) -> Explanation:
    """For words that were heard, and made no fact."""
    event = match.line.event
    assert event and event.receipt
    lens = lens.within(event.scope)
    is_talk, slot = looks_at_talk(lens), event.slot_id if match.line.is_refused else None
    is_foreign = event.receipt.role in _UNTRUSTED or event.rule == "laundered"
    said = f"Said by {event.receipt.speaker or f'the {event.receipt.role}'} on {day(event.known_at)}"
    told = [f"{said}, in source {event.receipt.source}."]
    if match.line.is_refused or is_foreign:
        outcome, events = GATED, latest_events(lens, slot, _MOST_EVENTS) if slot else [event]
        told.append(f"{'By memscope’s rules it would be gated' if is_talk else 'Gated'} ({event.rule}). {event.reason}")
    else:
        outcome, events = NOT_CAPTURED, events_of_source(lens, event.receipt.source, _MOST_EVENTS)
        told.append("memscope's rules would draw no claim from it." if is_talk else "No claim was drawn from it.")
    held = slot_facts(lens, slot, most=MOST_LATER) if slot else []
    if held:
        values = ", ".join(named(fact.value) for fact in held)
        told.append(closed(f"The slot {'would hold' if is_talk else 'holds'} {values}"))
    found = Explanation(event.scope, event.slot if slot else None, outcome, "", (), tuple(events), history=tuple(told))
    found = _at(_on(found, match), event)
    if verdict:
        found = replace(found, weak=False)
    if verdict and is_foreign:
        refusal = "memscope's rules would refuse it" if is_talk else "Memory refused it"
        ground = f"It came from tool output. {refusal}, but the agent saw it in that session."
        found = replace(found, only_near=False, cause=TOOL, ground=ground)
    elif verdict:
        found = replace(found, only_near=False, ground="It was said, and made no fact.")
    return summarised(as_written(lens, found) if is_talk else found)


def text_of(fact: Fact) -> str:
    """A memory in words: with its key, unless it is a sentence."""
    text = show_value(fact.value)
    is_outside = fact.origin is not None and not fixes.is_spoken(fact)
    return text if fact.kind == NOTE or (is_outside and text.count(" ") > 1) else f"{fact.slot}: {text}"


def _on(found: Explanation, match: Match) -> Explanation:
    line = match.line.text
    matched = tuple(word for word in dict.fromkeys(words(line)) if not match.shared.isdisjoint(plain_terms(word)))
    return replace(found, statement=match.part.text, line=line, matched=matched, only_near=True, weak=match.is_weak)


def _at(found: Explanation, event: Event) -> Explanation:
    """A long history is cut short, but never of the decision that explains it."""
    events = (event, *found.events) if event.seq < found.events[0].seq else found.events
    return replace(found, events=events, turning_point=event)


def summarised(found: Explanation) -> Explanation:
    """The whole answer in one paragraph, for a reader that has no other field."""
    fact = found.facts[0] if found.facts else None
    place = f"{place_of(fact)}: " if fact and fact.origin and fact.origin.file else ""
    lead = found.ground or ("Only a far match." if found.weak else "A lead.")
    rivals = [
        f"{label_of(found, rival).capitalize()}{_dated(rival)}: {quoted(text_of(rival))}"
        for rival in found.rivals[:MOST_LATER]
    ]
    return replace(found, summary=" ".join([lead, f"{place}{quoted(found.line)}", *found.history, *rivals]))


def label_of(found: Explanation, rival: Fact) -> str:
    """How another memory stands to the answer's line."""
    fact = found.facts[0]
    if fact.status != CURRENT:
        return "now" if rival.slot_id == fact.slot_id or not found.only_near else "later"
    is_later = rival.confirmed_at and fact.confirmed_at and rival.confirmed_at > fact.confirmed_at
    return "later" if is_later or rival.id == fact.outdated_by else "also"


def _dated(fact: Fact) -> str:
    return f" ({day(when)})" if (when := fact.since or fact.confirmed_at) else ""
