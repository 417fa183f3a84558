"""Whether a clause says that something is so, and if not, what it does instead."""

from collections.abc import Callable
from itertools import pairwise

from memscope_store.capture.clauses import Clause
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import FICTIONS
from memscope_store.capture.english.verbs import BASE, CHANGE, CHOOSE, ING, LIGHT, PAST, REPLACE, REPORT, STOP, WISH
from memscope_store.capture.tokens import MEASURES, NAME, NUMBER, QUOTATION

# Each finishes "it reads as ...".
QUESTION, SUPPOSITION, REQUEST = "a question", "a wish or a supposition", "a request"
HEARSAY, ELSEWHERE, HISTORY = "someone else's words", "being about somewhere else", "being about the past"
CONDITION = "a condition"

CHANGING = (CHANGE, REPLACE, STOP)
_STANDING_CUES = frozenset(("rule", "onward", "note"))
# In the simple past, these describe how things were.
_STATES = forms(
    "be live work use drive have like love hate prefer own run cost weigh earn play study speak host report"
)
# An order with one of these is about how to behave, not one job to do.
_CONDUCT = forms("call address avoid keep use prefer answer reply respond indent format assume treat choose stop")
_CLASS_WORDS = forms("all every any each always everything")
_PEOPLE_AT_LARGE = forms("many most some other others lots loads everyone people their")
_LABELS_OF_IDEAS = [[word] for word in forms("idea example option proposal suggestion scenario question thought")]


def moods(clauses: list[Clause], *, asked: bool) -> list[str | None]:
    """None for a clause that is asserted."""
    found = [next((mood for mood, applies in _TESTS if applies(clause)), None) for clause in clauses]
    if asked:
        # What comes before the question proper may still be a statement: "We're on Tern, is that wise?"
        first = next((n for n, clause in enumerate(clauses) if n and _opens_question(clause)), 0)
        first *= found[0] != QUESTION
        found[first:] = [QUESTION] * (len(found) - first)
    if any(clause.joint in ("if", "unless") for clause in clauses) and not any(map(is_conditional_rule, clauses)):
        return [mood if mood == QUESTION else SUPPOSITION for mood in found]
    if any([token.word for token in clause.tokens] in _LABELS_OF_IDEAS for clause in clauses[:1]):
        return [SUPPOSITION] * len(found)
    if any(
        clause.cues & {"undone", "joke"}
        or (clause.joint == "when" and clause.verb_token is not None and clause.verb_token.word in ("was", "were"))
        for clause in clauses
    ):
        return [HISTORY] * len(found)
    for n, clause in enumerate(clauses[1:], 1):
        if (
            found[n - 1] in _CARRIED
            and found[n] is None
            and (_leans_on_last(clause) or (found[n - 1] == ELSEWHERE and bool(clauses[n - 1].fronted)))
        ):
            found[n] = found[n - 1]
        elif found[n] == REQUEST and clauses[n - 1].joint in g.CONDITIONS:
            found[n] = None
    return found


def is_conditional_rule(clause: Clause) -> bool:
    """The second half of "if it is code, talk to Odile"."""
    return clause.imperative and clause.joint in (",", "then") and bool(clause.rest)


def is_rule(clause: Clause) -> bool:
    """It says how things are always to be done."""
    forbids = clause.negated and (clause.imperative or "never" in clause.helpers or bool(clause.helpers & g.MODALS))
    obliges = bool(clause.helpers & {"must", "should"}) or {"to", "has"} <= clause.helpers
    excuses = (clause.negated and "need" in clause.helpers) or ("no", "need") in pairwise(
        token.word for token in clause.tokens
    )
    stops = clause.verb.base in ("stop", "quit") and not clause.subject and bool(clause.rest)
    bans = (
        clause.verb_token is None and [token.word for token in clause.tokens[:1]] == ["no"] and len(clause.tokens) > 1
    )
    return (
        bool(clause.cues & {"rule", "onward"})
        or forbids
        or obliges
        or excuses
        or stops
        or bans
        or clause.joint == "whenever"
    )


def _opens_question(clause: Clause) -> bool:
    first, second = ([token.word for token in clause.tokens[:2]] + [""] * 2)[:2]
    asks_what = first in g.QUESTION_WORDS or (clause.joint in ("who", "which", "when") and first in g.AUXILIARIES)
    inverted = first in g.AUXILIARIES and (second in g.SUBJECT_PRONOUNS | g.POINTERS or second in g.DETERMINERS)
    return (
        asks_what
        or (inverted and first not in ("have", "had", "do", "been", "having"))
        or (first, second) == ("do", "you")
    )


def _is_question(clause: Clause) -> bool:
    """With no question mark."""
    return _opens_question(clause) and clause.joint not in ("who", "which") and "onward" not in clause.cues


def _is_supposition(clause: Clause) -> bool:
    verb, helpers = clause.verb, clause.helpers
    wants_it_so = (
        verb.base in ("want", "like", "prefer")
        and [phrase.role for phrase in clause.rest[:1]] != ["to"]
        and clause.by_speaker
    )
    if wants_it_so and (verb.base != "want" or verb.form != PAST):
        return "maybe" in clause.cues
    intended = bool(helpers & {"was", "were"}) and "going" in helpers
    advisable = "should" in helpers and clause.pronoun in g.FIRST_PERSON and not is_rule_with_cue(clause)
    musing = verb.base == "look" and verb.form == ING and bool(clause.after("at", "into", "for"))
    tempted = any(token.word in ("tempted", "curious", "supposed") for token in clause.tokens)
    unreal = (
        bool(helpers & g.UNREAL)
        or ("can" in helpers and verb.kind in CHANGING and clause.pronoun != "you")
        or verb.kind == WISH
        or "maybe" in clause.cues
    )
    return unreal or intended or advisable or musing or tempted


def is_rule_with_cue(clause: Clause) -> bool:
    return bool(clause.cues & _STANDING_CUES) or clause.negated


def _is_hearsay(clause: Clause) -> bool:
    if any(token.sort == QUOTATION for token in clause.tokens):
        return True
    if clause.verb.kind == REPORT and clause.subject:
        return clause.subject[-1].word != "i"
    # "Bo keeps saying we should move": the verb that was found belongs to what is reported.
    return any(
        token.verb and token.verb.kind == REPORT and token.verb.form != BASE and before.word not in g.DETERMINERS
        for before, token in pairwise(clause.subject)
    )


def _is_elsewhere(clause: Clause) -> bool:
    settings = [phrase for phrase in clause.fronted if phrase.role in ("at", "in")]
    foreign = any(p.terms & FICTIONS or (p.role == "at" and p.tokens[0].sort == NAME) for p in settings)
    return foreign or any(token.word in _PEOPLE_AT_LARGE for token in clause.subject[:1])


def _is_history(clause: Clause) -> bool:
    verb = clause.verb
    if "past" in clause.cues or any(token.word in ("previous", "former") for token in clause.subject):
        return "now" not in clause.cues
    words = [token.word for token in clause.tokens]
    dated = any(
        p.role == "in"
        and p.tokens[0].sort == NUMBER
        and p.tokens[0].word[:2] in ("19", "20")
        and len(p.tokens[0].word) == 4
        for p in clause.phrases
    )
    if verb.form != PAST or clause.helpers & {"is", "are", "am", "be", "been", "has", "have", "will"}:
        return bool(clause.helpers & {"was", "were"}) and verb.form == ING
    if verb.kind in (*CHANGING, CHOOSE) and verb.base not in _STATES:
        return dated
    return "born" not in words and (
        verb.base in _STATES or (bool(clause.helpers & {"was", "were"}) and verb.kind != "reject")
    )


def _is_request(clause: Clause) -> bool:
    asks_listener = (
        clause.pronoun == "you" and clause.verb.kind not in (LIGHT, STOP) and bool(clause.helpers & {"can", "will"})
    )
    if not (clause.imperative or asks_listener) or is_rule(clause) or clause.cues & _STANDING_CUES:
        return False
    if "switch" in clause.cues or _sets_a_figure(clause):
        return False
    general = any(token.word in _CLASS_WORDS for token in clause.tokens)
    # "Write commit messages in German" is about all of them.
    things = [
        phrase
        for phrase in clause.after("")
        if phrase.content and phrase.tokens[0].word not in g.DETERMINERS - {"my", "our"}
    ]
    general |= len(clause.rest) > 1 and any(phrase.content[-1].word.endswith("s") for phrase in things)
    return not (clause.verb.base in _CONDUCT or general)


def _sets_a_figure(clause: Clause) -> bool:
    """ "Make it 45 days"."""
    words = [token.word for token in clause.tokens]
    return words[:2] == ["make", "it"] and len(words) > 2 and clause.tokens[2].sort in MEASURES


def _leans_on_last(clause: Clause) -> bool:
    """ "Bo says we moved" and "I wish we used Tern and dropped Pika" go on in the mood of their opening."""
    decided = clause.verb.form == PAST and clause.verb.kind in (CHOOSE, *CHANGING) and not clause.subject
    return clause.joint in ("", "or", ":") or (clause.joint == "and" and not decided)


_CARRIED = (HEARSAY, ELSEWHERE, SUPPOSITION)
_TESTS: tuple[tuple[str, Callable[[Clause], bool]], ...] = (
    (QUESTION, _is_question),
    (CONDITION, lambda clause: clause.joint in g.CONDITIONS or clause.joint in ("before", "until")),
    (HEARSAY, _is_hearsay),
    (SUPPOSITION, _is_supposition),
    (ELSEWHERE, _is_elsewhere),
    (HISTORY, _is_history),
    (REQUEST, _is_request),
)
