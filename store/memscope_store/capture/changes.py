"""What a clause says has changed, is over, or was turned down."""

from itertools import pairwise

from memscope_store.capture.clauses import Clause, Phrase, tokens_of
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import WHOLES
from memscope_store.capture.english.verbs import BASE, CHANGE, CHANGING, ING, PAST, REJECT, REPLACE, STOP
from memscope_store.capture.forms import TARGETS
from memscope_store.capture.tokens import NAME, RARE, REAL, has_sort

# How surely the words say that something changed.
NO_CHANGE, NOW, CHANGED = range(3)
CUES_OF_NOW = forms("now onward switch news fix ended")
_OVER = forms("off over out dead gone history obsolete defunct void")
# Said of a subject, these end it: "Odile has left".
_DEPARTING = forms("stop leave quit retire resign die lapse end finish close expire disband dissolve cancel")
_WEIGHING = forms("consider evaluate try look trial test weigh think explore discuss")
_RENEWING = forms("renew extend resubscribe")


def change(clause: Clause) -> int:
    verb = clause.verb
    if verb.kind in CHANGING and not clause.negated and _does_a_change(clause):
        return CHANGED
    if clause.negated and "ended" not in clause.cues:
        return NOW if clause.cues & CUES_OF_NOW else NO_CHANGE
    return NOW if _is_so_now(clause) else NO_CHANGE


def _does_a_change(clause: Clause) -> bool:
    verb, has_direction = clause.verb, bool(clause.after("to", "from"))
    if verb.form == ING:
        # "We are moving to Tern", but not "we keep growing" or "I keep forgetting".
        return bool(clause.subject) and "keep" not in clause.helpers and (verb.kind != CHANGE or has_direction)
    if clause.imperative:
        # "Always update the changelog" is a routine, and "leave it alone" changes nothing.
        return "rule" not in clause.cues and verb.base != "leave"
    return verb.form != BASE or bool(clause.pronoun or clause.helpers or has_direction)


def _is_so_now(clause: Clause) -> bool:
    """As in "it is Tern now", "Tern instead of Pika" and "my new dentist is Wu"."""
    marked = clause.cues & CUES_OF_NOW or clause.after("versus", "since") or clause.verb.base == "become"
    return bool(marked) or ("new" in clause.words and _is_about_the_new_one(clause))


def _is_about_the_new_one(clause: Clause) -> bool:
    ours = not {("my", "new"), ("our", "new")}.isdisjoint(pairwise(clause.words))
    return ours or "new" in (clause.subject_words or clause.words[:1])


def ended(clause: Clause) -> list[Phrase]:
    """The phrases that name what no longer holds."""
    if "ended" in clause.cues or (clause.negated and clause.verb.base in _RENEWING):
        return _denied(clause)
    if clause.verb_token is None:
        denied = [p for p in clause.rest[:1] if clause.words[:1] == ["not"] and has_sort(p.tokens, (*REAL, RARE))]
        return [Phrase(phrase.role, phrase.tokens[1:]) for phrase in denied] + clause.after("versus")
    return [] if clause.negated else _left_behind(clause) + _ended_by_verb(clause)


def _left_behind(clause: Clause) -> list[Phrase]:
    """Pika in "Tern instead of Pika", "off Pika and onto Tern" and "we're off Pika"."""
    found = clause.after("versus", "off")
    if not found or clause.after("onto") or (clause.verb.base == "be" and clause.by_speaker):
        return found
    return clause.after("versus")


def _ended_by_verb(clause: Clause) -> list[Phrase]:
    verb = clause.verb
    if verb.kind == STOP:
        return _stopped(clause)
    if verb.kind == REPLACE:
        roles = ("", "from", "for") if verb.base == "takeover" else ("", "from")
        return clause.subject_phrases if clause.passive else clause.after(*roles)
    if (verb.kind == CHANGE or verb.base == "go") and clause.after(*TARGETS):
        return clause.after("from", "off")
    if verb.kind == CHANGE:
        return clause.after("off")
    return clause.after("over", "to") if verb.base == "prefer" else _said_to_be_over(clause)


def _said_to_be_over(clause: Clause) -> list[Phrase]:
    """As in "the offsite is off"."""
    over = clause.verb.base in ("be", "go") and clause.words[-1] in _OVER
    return clause.subject_phrases if over and len(clause.tokens) - len(clause.subject) < 4 else []


def _stopped(clause: Clause) -> list[Phrase]:
    objects = clause.after("", "from", "with", "of")
    if not objects or (clause.passive and objects[0].role):
        departs = clause.passive or clause.verb.base in _DEPARTING
        return [Phrase("", clause.subject)] if departs and not clause.by_speaker else []
    # "Stopped going to Corvo" names its object after a second verb.
    if objects[0].tokens[0].as_verb.form == ING:
        return [Phrase("", tokens_of(clause.rest))]
    # So does "cancelled the contract with Corvo", after a word for the whole.
    return objects[:2] if objects[0].terms and objects[0].terms <= WHOLES else objects[:1]


def _denied(clause: Clause) -> list[Phrase]:
    """All of the statement, since any part of it may be the value."""
    phrases = [phrase for phrase in clause.phrases if not clause.is_occasion(phrase)]
    verb = [clause.verb_token] if clause.verb_token and not any(phrase.content for phrase in phrases) else []
    return [Phrase("", verb + tokens_of(phrases))]


def turned_down(clause: Clause, following: Clause | None) -> Phrase | None:
    """The option in "we rejected Kafka", "Kafka was ruled out" and "we looked at Kafka, but…"."""
    rejects = clause.verb.kind == REJECT and not clause.negated and clause.verb.form != ING
    if not (rejects or "runner-up" in clause.words or (following and _weighed_and_lost(clause, following))):
        return None
    return _named_option(clause.after("", "at", "about", "into") if clause.by_speaker else clause.subject_phrases)


def _weighed_and_lost(clause: Clause, following: Clause) -> bool:
    weighed = clause.verb.base in _WEIGHING and clause.verb.form == PAST and clause.by_speaker and not clause.negated
    return weighed and (following.joint == "but" or following.verb.kind == REJECT)


def _named_option(phrases: list[Phrase]) -> Phrase | None:
    option = next((phrase for phrase in phrases if phrase.content), None)
    return option if option and has_sort(option.tokens, (NAME, RARE)) else None
