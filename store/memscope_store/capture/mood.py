"""Whether a clause says that something is so, and if not, what it does instead."""

from collections.abc import Callable
from itertools import pairwise

from memscope_store.capture.clauses import Clause, Phrase
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import FICTIONS
from memscope_store.capture.english.verbs import BASE, CHANGING, CHOOSE, ING, LIGHT, PAST, REJECT, REPORT, STOP, WISH
from memscope_store.capture.tokens import MEASURES, NAME, NUMBER, QUOTATION, token_at

# Each finishes "it reads as ...".
QUESTION, SUPPOSITION, REQUEST = "a question", "a wish or a supposition", "a request"
HEARSAY, ELSEWHERE, HISTORY = "someone else's words", "being about somewhere else", "being about the past"
CONDITION = "a condition"

_DECIDING = (CHOOSE, *CHANGING)
_STANDING_CUES = forms("rule onward note")
_CONDITIONAL = g.CONDITIONS | forms("before until")
_OPENS_A_SUBJECT = g.SUBJECT_PRONOUNS | g.POINTERS | g.DETERMINERS
_ASKING_HELPERS = g.AUXILIARIES - forms("have had do been having")
_NOT_SIMPLE_PAST = forms("is are am be been has have will")
_FORMER = forms("previous former")
_TEMPTED = forms("tempted curious supposed")
# In the simple past, these describe how things were.
_STATES = forms(
    "be live work use drive have like love hate prefer own run cost weigh earn play study speak host report"
)
# An order with one of these is about how to behave, not one job to do.
_CONDUCT = forms("call address avoid keep use prefer answer reply respond indent format assume treat choose stop")
_CLASS_WORDS = forms("all every any each always everything")
_PARTICULAR = g.DETERMINERS - {"my", "our"}
_PEOPLE_AT_LARGE = forms("many most some other others lots loads everyone people their")
_LABELS_OF_IDEAS = forms("idea example option proposal suggestion scenario question thought")


def moods(clauses: list[Clause], *, asked: bool) -> list[str | None]:
    """None for a clause that is asserted."""
    found = list(map(_own_mood, clauses))
    if asked:
        first = 0 if found[0] == QUESTION else _question_proper(clauses)
        found[first:] = [QUESTION] * (len(found) - first)
    if any(map(_supposes, clauses)) and not any(map(_is_conditional_rule, clauses)):
        return [mood if mood == QUESTION else SUPPOSITION for mood in found]
    if len(clauses[0].words) == 1 and clauses[0].words[0] in _LABELS_OF_IDEAS:
        return [SUPPOSITION] * len(found)
    return [HISTORY] * len(found) if any(map(_puts_all_in_the_past, clauses)) else _carried_on(found, clauses)


def _own_mood(clause: Clause) -> str | None:
    for mood, applies in _TESTS:
        if applies(clause):
            return mood
    return None


def _question_proper(clauses: list[Clause]) -> int:
    """What comes before it may still be a statement: "We're on Tern, is that wise?"."""
    return next((n for n, clause in enumerate(clauses) if n and _opens_question(clause)), 0)


def _supposes(clause: Clause) -> bool:
    return clause.joint in ("if", "unless")


def _is_conditional_rule(clause: Clause) -> bool:
    """The second half of "if it is code, talk to Odile"."""
    return clause.imperative and clause.joint in (",", "then") and bool(clause.rest)


def _puts_all_in_the_past(clause: Clause) -> bool:
    """As do "…, then rolled it back" and "when I was a student, …"."""
    back_then = clause.joint == "when" and clause.verb_token is not None and clause.verb_token.word in g.WAS
    return back_then or not clause.cues.isdisjoint(("undone", "joke"))


def _carried_on(found: list[str | None], clauses: list[Clause]) -> list[str | None]:
    for n in range(1, len(clauses)):
        before, mood = clauses[n - 1], found[n - 1]
        sets_the_scene = mood == ELSEWHERE and before.fronted
        if found[n] is None and mood in (HEARSAY, ELSEWHERE, SUPPOSITION) and (sets_the_scene or _leans(clauses[n])):
            found[n] = mood
        elif found[n] == REQUEST and before.joint in g.CONDITIONS:
            found[n] = None
    return found


def _leans(clause: Clause) -> bool:
    """Both "Bo says we moved" and "I wish we used Tern and had no Pika" go on in the mood of their opening."""
    decided = clause.verb.form == PAST and clause.verb.kind in _DECIDING and not clause.subject
    return clause.joint in ("", "or", ":") or (clause.joint == "and" and not decided)


def is_rule(clause: Clause) -> bool:
    """It says how things are always to be done."""
    marked = clause.joint == "whenever" or not clause.cues.isdisjoint(("rule", "onward"))
    obliges = not clause.helpers.isdisjoint(("must", "should")) or {"to", "has"} <= clause.helpers
    excuses = (clause.negated and "need" in clause.helpers) or ("no", "need") in pairwise(clause.words)
    return marked or obliges or excuses or _forbids(clause)


def _forbids(clause: Clause) -> bool:
    """As do "never deploy on Friday", "stop using emoji" and "no meetings before ten"."""
    if clause.verb_token is None:
        return clause.words[:1] == ["no"] and len(clause.words) > 1
    stops = clause.verb.base in ("stop", "quit") and not clause.subject and bool(clause.rest)
    firm = clause.imperative or "never" in clause.helpers or not clause.helpers.isdisjoint(g.MODALS)
    return stops or (clause.negated and firm)


def _opens_question(clause: Clause) -> bool:
    first, second, *_ = *clause.words[:2], "", ""
    asks_what = first in g.QUESTION_WORDS or (clause.joint in ("who", "which", "when") and first in g.AUXILIARIES)
    inverted = first in _ASKING_HELPERS and second in _OPENS_A_SUBJECT
    return asks_what or inverted or (first, second) == ("do", "you")


def _is_question(clause: Clause) -> bool:
    """With no question mark."""
    return _opens_question(clause) and clause.joint not in ("who", "which") and "onward" not in clause.cues


def _is_supposition(clause: Clause) -> bool:
    verb = clause.verb
    if "maybe" in clause.cues:
        return True
    if verb.base in ("want", "like", "prefer") and _wants_it_so(clause):
        return False
    musing = verb.base == "look" and verb.form == ING and bool(clause.after("at", "into", "for"))
    wishes = verb.kind == WISH or musing or not _TEMPTED.isdisjoint(clause.words)
    return wishes or (bool(clause.helpers) and _is_unreal(clause))


def _wants_it_so(clause: Clause) -> bool:
    """As in "I would like short answers", but not "I'd like to move" or "I wanted a cat"."""
    to_do = bool(clause.rest) and clause.rest[0].role == "to"
    return clause.by_speaker and not to_do and (clause.verb.base, clause.verb.form) != ("want", PAST)


def _is_unreal(clause: Clause) -> bool:
    """As in "we might move", "we can switch", "we were going to move" and "we should move"."""
    helpers = clause.helpers
    possible = "can" in helpers and clause.verb.kind in CHANGING and clause.pronoun != "you"
    intended = "going" in helpers and not helpers.isdisjoint(g.WAS)
    laid_down = clause.negated or not clause.cues.isdisjoint(_STANDING_CUES)
    advisable = "should" in helpers and clause.pronoun in g.FIRST_PERSON and not laid_down
    return bool(helpers & g.UNREAL) or possible or intended or advisable


def _is_hearsay(clause: Clause) -> bool:
    for token in clause.tokens:
        if token.sort == QUOTATION:
            return True
    if clause.verb.kind == REPORT and clause.subject:
        return clause.subject_words[-1] != "i"
    # "Bo keeps saying we should move": the verb that was found belongs to what is reported.
    for before, token in pairwise(clause.subject):
        if token.verb and token.verb.kind == REPORT and token.verb.form != BASE and before.word not in g.DETERMINERS:
            return True
    return False


def _is_elsewhere(clause: Clause) -> bool:
    return any(map(_is_another_setting, clause.fronted)) or not _PEOPLE_AT_LARGE.isdisjoint(clause.subject_words[:1])


def _is_another_setting(phrase: Phrase) -> bool:
    """As are "in the tutorial" and "at Corvo"."""
    at_a_name = phrase.role == "at" and phrase.tokens[0].sort == NAME
    return at_a_name or (phrase.role in ("at", "in") and bool(phrase.terms & FICTIONS))


def _is_history(clause: Clause) -> bool:
    verb, was = clause.verb, not clause.helpers.isdisjoint(g.WAS)
    if "past" in clause.cues or not _FORMER.isdisjoint(clause.subject_words):
        return "now" not in clause.cues
    if verb.form != PAST or clause.helpers & _NOT_SIMPLE_PAST:
        return was and verb.form == ING
    if verb.kind in _DECIDING and verb.base not in _STATES:
        return any(map(_is_in_a_year, clause.phrases))
    return "born" not in clause.words and (verb.base in _STATES or (was and verb.kind != REJECT))


def _is_in_a_year(phrase: Phrase) -> bool:
    first = phrase.tokens[0]
    return phrase.role == "in" and first.sort == NUMBER and len(first.word) == 4 and first.word[:2] in ("19", "20")


def _is_request(clause: Clause) -> bool:
    """One job to do, as against a rule or a change."""
    asks_you = clause.pronoun == "you" and clause.verb.kind not in (LIGHT, STOP) and clause.helpers & {"can", "will"}
    if not (clause.imperative or asks_you):
        return False
    stands = is_rule(clause) or clause.cues & _STANDING_CUES or clause.verb.base in _CONDUCT
    return not (stands or "switch" in clause.cues or _sets_a_figure(clause) or _is_about_a_class(clause))


def _sets_a_figure(clause: Clause) -> bool:
    """As in "make it 45 days"."""
    return clause.words[:2] == ["make", "it"] and token_at(clause.tokens, 2).sort in MEASURES


def _is_about_a_class(clause: Clause) -> bool:
    """All of them are meant in "write commit messages in German"."""
    things = [phrase for phrase in clause.after("") if phrase.content and phrase.tokens[0].word not in _PARTICULAR]
    plural = len(clause.rest) > 1 and any(phrase.content[-1].word.endswith("s") for phrase in things)
    return plural or not _CLASS_WORDS.isdisjoint(clause.words)


_TESTS: tuple[tuple[str, Callable[[Clause], bool]], ...] = (
    (QUESTION, _is_question),
    (CONDITION, lambda clause: clause.joint in _CONDITIONAL),
    (HEARSAY, _is_hearsay),
    (SUPPOSITION, _is_supposition),
    (ELSEWHERE, _is_elsewhere),
    (HISTORY, _is_history),
    (REQUEST, _is_request),
)
