"""What a clause says is over, or was turned down."""

from memscope_store.capture.clauses import Clause, Phrase, phrases_of
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import WHOLES
from memscope_store.capture.english.verbs import CHANGE, ING, PAST, REJECT, REPLACE, STOP
from memscope_store.capture.forms import TARGETS, is_occasion

_OVER = forms("off over out dead gone history obsolete defunct void")
# Said of a subject, these end it: "Odile has left".
_DEPARTING = forms("stop leave quit retire resign die lapse end finish close expire disband dissolve")
_WEIGHING = forms("consider evaluate try look trial test weigh think explore discuss")
_NOT_RENEWING = forms("renew extend resubscribe")


def ended(clause: Clause) -> list[Phrase]:
    """The phrases that name what no longer holds."""
    if "ended" in clause.cues or (clause.negated and clause.verb.base in _NOT_RENEWING):
        return _denied(clause)
    if clause.verb_token is None:
        first = clause.tokens[0].word if clause.tokens else ""
        return [_without_negation(phrase) for phrase in clause.rest[:1] if first == "not"] + clause.after("versus")
    if clause.negated:
        return []
    found = clause.after(
        "versus", *["off"] * (bool(clause.after("onto")) or (clause.verb.base == "be" and clause.by_speaker))
    )
    if clause.verb.kind == STOP:
        found += _stopped(clause)
    elif clause.verb.kind == REPLACE:
        found += (
            phrases_of(clause.subject)
            if clause.passive
            else clause.after("", "from", "for" * (clause.verb.base == "takeover"))
        )
    elif clause.verb.kind == CHANGE or (clause.verb.base == "go" and clause.after(*TARGETS)):
        found += [phrase for phrase in clause.after("from", "off") if clause.after(*TARGETS) or phrase.role == "off"]
    elif clause.verb.base == "prefer":
        found += clause.after("over", "to")
    elif (
        clause.verb.base in ("be", "go")
        and clause.tokens[-1].word in _OVER
        and len(clause.tokens) - len(clause.subject) < 4
    ):
        found += phrases_of(clause.subject)
    return [phrase for phrase in found if phrase.tokens]


def turned_down(clause: Clause, following: Clause | None) -> Phrase | None:
    """The option in "we rejected Kafka", "Kafka was ruled out" and "we looked at Kafka, but…"."""
    rejects = clause.verb.kind == REJECT and not clause.negated and clause.verb.form != ING
    weighed = clause.verb.base in _WEIGHING and clause.verb.form == PAST and clause.by_speaker and not clause.negated
    lost = following is not None and (following.joint == "but" or following.verb.kind == REJECT)
    rejects |= any(token.word == "runner-up" for token in clause.tokens)
    if not (rejects or (weighed and lost)):
        return None
    options = clause.after("", "at", "about", "into") if clause.by_speaker else phrases_of(clause.subject)
    return next((phrase for phrase in options if phrase.content), None)


def _stopped(clause: Clause) -> list[Phrase]:
    objects = [phrase for phrase in clause.rest if phrase.role in ("", "from", "with", "of") and phrase.tokens]
    if objects and (not clause.passive or not objects[0].role):
        first = objects[0]
        # "Stopped going to Corvo" names its object after a second verb.
        if (verb := first.tokens[0].verb) and verb.form == ING:
            return [Phrase("", [token for phrase in clause.rest for token in phrase.tokens])]
        return [first] if not first.terms or first.terms - WHOLES else objects[:2]
    if clause.passive or clause.verb.base in _DEPARTING or clause.verb.base == "cancel":
        return [Phrase("", clause.subject)] if clause.subject and not clause.by_speaker else []
    return []


def _denied(clause: Clause) -> list[Phrase]:
    """All of the statement, since any part of it may be the value."""
    phrases = [phrase for phrase in clause.phrases if not is_occasion(phrase, clause)]
    verb = [clause.verb_token] if clause.verb_token and not any(phrase.content for phrase in phrases) else []
    return [Phrase("", [*verb, *(token for phrase in phrases for token in phrase.tokens)])]


def _without_negation(phrase: Phrase) -> Phrase:
    return phrase._replace(tokens=phrase.tokens[1:])
