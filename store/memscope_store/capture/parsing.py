"""Find the verb of one clause, and so its subject and its phrases."""

from dataclasses import replace
from itertools import pairwise

from memscope_store.capture.clauses import Clause, Phrase, phrases_of
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english import verbs
from memscope_store.capture.english.kinds import STATES
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.verbs import BASE, CHANGE, ING, OTHER, PAST, STOP, THIRD, Verb
from memscope_store.capture.tokens import CUE, MEASURES, PLAIN, RARE, REAL, SMALL, Token, token_at

_HELPERS = g.AUXILIARIES | {"never"}
_NOT_BEFORE_VERB = (g.DETERMINERS - forms("this that all both")) | g.PREPOSITIONS | {"'s"}
_OPENS_AN_OBJECT = g.DETERMINERS | g.PRONOUNS
_OPENS_A_PHRASE = g.PREPOSITIONS | g.PARTICLES
_OPENS_A_CLAUSE = g.DETERMINERS | g.SUBJECT_PRONOUNS | g.QUESTION_WORDS | forms("to me us them")
_BEFORE_ANY_VERB = g.NEGATIONS | g.MODALS
_CHANGE_NOUNS = forms("migration move switch upgrade transition cutover rewrite port")


def parsed(joint: str, piece: list[Token]) -> Clause:
    words = tokens = [token for token in piece if token.sort != CUE]
    cues = {token.word for token in piece if token.sort == CUE}
    if len(words) > 1 and words[0].word == "let" and words[1].word == "us":
        words = [Token("we", "we", SMALL, None, False, words[0].start, words[1].end), *words[2:]]
        cues.add("proposal")
    fronted, words = _opening(words)
    start, end = piece[0].start, piece[-1].end
    if (first := verb_position(words)) is None:
        return Clause(joint, tokens, cues, start, end, fronted, phrases_of(words))
    helpers, token, following = _verb_group(words[first:])
    verb = token.verb or Verb(token.word, _guessed_form(token), OTHER)
    rest = phrases_of(following)
    return _in_its_sense(Clause(joint, tokens, cues, start, end, fronted, rest, words[:first], helpers, token, verb))


def _opening(words: list[Token]) -> tuple[list[Phrase], list[Token]]:
    """The phrases before the subject, and the words from there on."""
    if words and words[0].word in g.PREPOSITIONS:
        for n, token in enumerate(words[2:], 2):
            opens_subject = token.word in g.SUBJECT_PRONOUNS or (
                token.word in g.DETERMINERS and words[n - 1].is_content
            )
            if opens_subject or token.word == ",":
                return phrases_of([word for word in words[:n] if word.word != ","]), words[n + (not opens_subject) :]
    return [], words


# Where the verb group starts. Many nouns are verbs too, so the surest sign is sought first.


def verb_position(words: list[Token]) -> int | None:
    first, second = token_at(words, 0).word, token_at(words, 1).word
    if first in g.SUBJECT_PRONOUNS or first == "there":
        all_of_us = first != "there" and second in ("all", "both") and len(words) > 2
        return 1 + all_of_us if second else None
    if first in g.NEGATIONS or (first, second) == ("do", "not"):
        return 0 if token_at(words, 1).verb or token_at(words, 2).verb else None
    return 0 if _opens_with_verb(words) else _after_a_named_subject(words)


def _opens_with_verb(words: list[Token]) -> bool:
    """So do "bumped the timeout" and "use Tern", but not "release manager is Odile" or "logs go to Loki"."""
    form = token_at(words, 0).as_verb.form
    if form in ("", THIRD) or len(words) == 1:
        return form == PAST
    after = words[1]
    if after.word in _OPENS_AN_OBJECT:
        return True
    may_be_a_noun = form != PAST or after.sort == PLAIN
    if may_be_a_noun and (any(map(_is_helper, words[1:6])) or _could_be_verb(words, 1)):
        return False
    return form == PAST or after.sort in REAL or after.word in _OPENS_A_PHRASE


def _after_a_named_subject(words: list[Token]) -> int | None:
    helper, candidates = _candidates(words)
    # "Logs go to Loki" has one verb, "deploy logs go to Loki" two candidates side by side, and the later is right.
    sure = [n for n in candidates if n + 1 not in candidates and n + 1 != helper]
    for n in sure:
        if (helper is None or words[n + 1].word in _OPENS_A_CLAUSE) and _agrees(words, n):
            return n
    if helper is not None:
        return helper
    return 0 if len(words) > 1 and words[0].as_verb.form not in ("", THIRD) else next(iter(sure), None)


def _candidates(words: list[Token]) -> tuple[int | None, list[int]]:
    """Where the first auxiliary is, and the words before it that could be the verb."""
    candidates: list[int] = []
    for n, token in enumerate(words):
        if token.word in _HELPERS and _is_helper(token) and token_at(words, n - 1).word != "to":
            return n, candidates
        if token.verb and n and _could_be_verb(words, n):
            candidates.append(n)
    return None, candidates


def _is_helper(token: Token) -> bool:
    return token.sort == SMALL and token.word in _HELPERS


def _could_be_verb(words: list[Token], n: int) -> bool:
    token, before = words[n], words[n - 1]
    counted = n == 1 and before.sort in MEASURES
    is_noun = counted or before.word in _NOT_BEFORE_VERB
    return token.as_verb.form not in ("", ING) and token.word != "like" and not is_noun


def _agrees(words: list[Token], n: int) -> bool:
    """Whether the word has the form that a verb would have after the words before it."""
    form, before = words[n].as_verb.form, words[n - 1]
    if form == THIRD:
        return n + 1 < len(words)
    plural = before.word.endswith("s") or before.word == "people" or any(token.word == "and" for token in words[:n])
    return form == PAST or plural


# Where it ends.


def _verb_group(words: list[Token]) -> tuple[set[str], Token, list[Token]]:
    """The auxiliaries, negations and verbs that only lead to another; the main verb; and the words after them all."""
    helpers, verb, n = set[str](), words[0], 0
    while n < len(words):
        token = words[n]
        if token.word in g.NEGATIONS or (token.word == "ever" and helpers & g.NEGATIONS):
            helpers.add(token.word)
        elif n and not _follows_helper(verb, token, helpers, last=n + 1 == len(words)):
            break
        else:
            if n:
                helpers.add(verb.word)
            verb = token
            if _is_infinitive(words[n + 1 : n + 3]) and _leads(token):
                helpers.add("to")
                n += 1
        n += 1
    return helpers, verb, words[n:]


def _leads(token: Token) -> bool:
    return token.as_verb.base in verbs.LEADING


def _is_infinitive(pair: list[Token]) -> bool:
    return len(pair) == 2 and pair[0].word == "to" and pair[1].word == pair[1].as_verb.base


def _follows_helper(helper: Token, token: Token, helpers: set[str], *, last: bool) -> bool:
    form = token.as_verb.form or (_guessed_form(token) if token.sort in (PLAIN, RARE) else "")
    if helper.word in _BEFORE_ANY_VERB or "to" in helpers:
        fits = form in (PAST, ING) if helper.word == "be" else bool(form)
        return fits and (not helper.is_content or _leads(helper))
    if helper.word in ("has", "have", "had"):
        return form == PAST
    return token.verb is not None and _takes(helper, token, negated=not helpers.isdisjoint(g.NEGATIONS), last=last)


def _takes(helper: Token, token: Token, *, negated: bool, last: bool) -> bool:
    """As in "does use", "is hosted" and "started taking". "The job is paused" only gives a state."""
    verb = token.as_verb
    if helper.word in ("do", "does", "did"):
        return negated or token.word == verb.base
    if helper.word in g.BE or helper.word in ("got", "gets"):
        is_a_state = last and token.word in STATES
        return not is_a_state and (verb.form in (PAST, ING) or token.word in ("own", "like", "dislike"))
    return _leads(helper) and verb.form == ING


def _guessed_form(token: Token) -> str:
    return next((form for end, form in (("ed", PAST), ("ing", ING), ("s", THIRD)) if token.word.endswith(end)), BASE)


# What the verb means in this clause.


def _in_its_sense(clause: Clause) -> Clause:
    verb = clause.verb
    if _is_a_habit(clause):
        return replace(clause, verb=verb._replace(kind=OTHER))
    if verb.base in ("finish", "complete", "do") and clause.rest and clause.rest[0].tokens[-1].word in _CHANGE_NOUNS:
        return _as_a_change(clause)
    if verb.base in ("be", "go") and _goes_to_a_figure(clause):
        return replace(clause, verb=verb._replace(kind=CHANGE))
    if verb.base in ("end", "finish", "close", "expire") and verb.form == PAST and not clause.after("at", "on", "in"):
        return replace(clause, verb=verb._replace(kind=STOP))
    return clause


def _is_a_habit(clause: Clause) -> bool:
    """As in "we sell candles", which ends nothing."""
    listed = clause.verb_token is not None and clause.verb_token.word.rstrip("s") in verbs.ALSO_HABITS
    simple_present = clause.verb.form in (BASE, THIRD) and not clause.helpers
    return listed and simple_present and bool(clause.subject) and "proposal" not in clause.cues


def _as_a_change(clause: Clause) -> Clause:
    """Reads "we finished the migration to MySQL" as "we migrated to MySQL"."""
    what = [token for token in clause.rest[0].content if token.word not in _CHANGE_NOUNS]
    rest = [Phrase("", what), *clause.rest[1:]] if what else clause.rest[1:]
    return replace(clause, verb=Verb("change", clause.verb.form, CHANGE), rest=rest)


def _goes_to_a_figure(clause: Clause) -> bool:
    """As in "it is up to 12" and "it went from 5 to 12"."""
    moves = not {"up", "down", "went", "gone"}.isdisjoint(clause.words)
    return moves and any(token.word == "to" and after.sort in MEASURES for token, after in pairwise(clause.tokens))
