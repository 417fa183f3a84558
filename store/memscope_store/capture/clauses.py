"""Split a sentence into clauses, and find each one's subject, verb and phrases."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.kinds import STATES
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.verbs import (
    ALSO_HABITS,
    BASE,
    CHANGE,
    ING,
    LEADING,
    LIGHT,
    OTHER,
    PAST,
    REPORT,
    STOP,
    THIRD,
    WISH,
    Verb,
)
from memscope_store.capture.tokens import CUE, MEASURES, NAME, PLAIN, RARE, REAL, SMALL, Token

_BREAKS = g.CONJUNCTIONS | forms(", ; : — – - ( ) =")
_NOT_BEFORE_VERB = (g.DETERMINERS - forms("this that all both")) | g.PREPOSITIONS | {"'s"}
_PRONOUNS = g.SUBJECT_PRONOUNS | g.POINTERS | forms("them us me him her mine ours everything")
_BEFORE_A_CLAUSE = g.DETERMINERS | g.SUBJECT_PRONOUNS | g.QUESTION_WORDS | forms("to me us them")
_CHANGE_NOUNS = forms("migration move switch upgrade transition cutover rewrite port")


class Phrase(NamedTuple):
    """A noun phrase. Its role is its preposition, or "" for a subject or an object."""

    role: str
    tokens: list[Token]

    @property
    def content(self) -> list[Token]:
        return [token for token in self.tokens if token.is_content]

    @property
    def terms(self) -> frozenset[str]:
        return frozenset([token.term for token in self.tokens if token.is_content])

    @property
    def is_pronoun(self) -> bool:
        return not self.content and any(token.word in _PRONOUNS for token in self.tokens)


@dataclass(slots=True)
class Clause:
    # The word or mark before it.
    joint: str
    # Without its cues.
    tokens: list[Token]
    cues: set[str]
    start: int
    end: int
    # Phrases before the subject: "For the shop, we…".
    fronted: list[Phrase] = field(default_factory=list)
    subject: list[Token] = field(default_factory=list)
    helpers: set[str] = field(default_factory=set)
    verb_token: Token | None = None
    verb: Verb = Verb("", "", "")  # noqa: RUF009
    rest: list[Phrase] = field(default_factory=list)

    @property
    def negated(self) -> bool:
        return not self.helpers.isdisjoint(g.NEGATIONS)

    @property
    def pronoun(self) -> str:
        """The subject, if it is only a pronoun."""
        return self.subject[0].word if self.subject and not any(t.is_content for t in self.subject) else ""

    @property
    def imperative(self) -> bool:
        bare = self.verb.form == BASE or (self.verb_token is not None and self.verb_token.word == self.verb.base)
        return bare and not self.subject and self.helpers <= {"do", "not", "never"}

    @property
    def by_speaker(self) -> bool:
        """Its subject is "I" or "we", or is left out."""
        return self.pronoun in g.FIRST_PERSON or (not self.subject and self.verb_token is not None)

    @property
    def passive(self) -> bool:
        return self.verb.form == PAST and not self.helpers.isdisjoint(g.BE | {"got"})

    @property
    def phrases(self) -> list[Phrase]:
        return [*self.fronted, *phrases_of(self.subject), *self.rest]

    def after(self, *roles: str) -> list[Phrase]:
        return [phrase for phrase in self.rest if phrase.role in roles]


def split(tokens: list[Token]) -> list[Clause]:
    clauses: list[Clause] = []
    for joint, piece in _pieces(tokens):
        clause = _parsed(joint, piece)
        if clauses and _continues(clauses[-1], clause):
            before = clauses.pop()
            between = [token for token in tokens if before.end <= token.start < clause.start]
            mark = [_as_copula(between[0])] if _is_label(before, clause) else between
            clause = _parsed(before.joint, [*_within(tokens, before), *mark, *piece])
        clauses.append(clause)
    return clauses


def phrases_of(tokens: list[Token]) -> list[Phrase]:
    """ "Of" and "per" stay inside a phrase."""
    phrases = [Phrase("", [])]
    for token in tokens:
        if token.word in g.PREPOSITIONS and token.word not in ("of", "per") and token.sort == SMALL:
            phrases.append(Phrase(token.word, []))
        elif phrases[-1].tokens or (token.word not in g.PARTICLES and token.word != "of"):
            phrases[-1].tokens.append(token)
    return [phrase for phrase in phrases if phrase.tokens]


def _within(tokens: list[Token], clause: Clause) -> list[Token]:
    return [token for token in tokens if clause.start <= token.start < clause.end]


def _as_copula(mark: Token) -> Token:
    return Token("is", "is", SMALL, Verb("be", THIRD, LIGHT), mark.start, mark.end)


def _pieces(tokens: list[Token]) -> list[tuple[str, list[Token]]]:
    pieces: list[tuple[str, list[Token]]] = [("", [])]
    for n, token in enumerate(tokens):
        joint, piece = pieces[-1]
        if token.sort == SMALL and _breaks(token, tokens[n + 1 : n + 3], piece):
            if piece:
                pieces.append((token.word, []))
            elif token.word.isalpha() and joint not in g.CONDITIONS:
                pieces[-1] = token.word, piece
        elif (_opens_clause(token, tokens[n + 1 : n + 2]) and _is_complete(piece)) or (
            len(piece) > 2 and _asks(token, tokens[n + 1 : n + 3])
        ):
            pieces.append(("", [token]))
        elif token.sort != SMALL or token.word[0].isalnum() or token.word == "'s":
            piece.append(token)
    return [(joint, piece) for joint, piece in pieces if piece]


def _breaks(token: Token, following: list[Token], piece: list[Token]) -> bool:
    if token.word in ("since", "after", "before", "until") or (token.word == "once" and piece):
        return any(after.word in g.SUBJECT_PRONOUNS for after in following[:1])
    if token.word == "so":
        return not (piece and piece[-1].word in g.BE)
    return token.word in _BREAKS and not (token.word in g.QUESTION_WORDS - {"when"} and not piece)


def _opens_clause(token: Token, following: list[Token]) -> bool:
    contracted = token.word in ("that", "it") and any(
        after.word == "is" and after.start <= token.end for after in following
    )
    return token.word in g.FIRST_PERSON or contracted


def _asks(token: Token, following: list[Token]) -> bool:
    """A question that runs on from a statement: "it is dull can you try another"."""
    words = [after.word for after in following]
    if token.word in ("can", "could", "would"):
        return words[:1] == ["you"]
    return (
        token.word in g.QUESTION_WORDS
        and len(words) == 2
        and words[0] in g.AUXILIARIES
        and words[1] in g.SUBJECT_PRONOUNS
    )


def _is_complete(piece: list[Token]) -> bool:
    """Speech runs on with no punctuation: "it was flaky we gave up on it"."""
    words = [token for token in piece if token.sort != CUE]
    verbs = [token.verb for token in words if token.verb]
    reported = any(verb.kind in (REPORT, WISH) for verb in verbs) or any(t.word in g.QUESTION_WORDS for t in words)
    return len(words) > 2 and _verb_position(words) is not None and not reported and words[-1].word != "that"


def _continues(before: Clause, clause: Clause) -> bool:
    """Whether two pieces are one clause: a list, a label and its value, or an opening phrase and what follows."""
    if not before.tokens or not clause.tokens:
        return False
    if _is_label(before, clause):
        return True
    if before.verb_token is None:
        opens = before.tokens[0].word in g.PREPOSITIONS and clause.joint == "," and clause.verb_token is not None
        return opens or (clause.joint == "and" and before.joint not in (",", "and") and len(before.tokens) < 4)
    names = all(phrase.content and phrase.content[-1].sort == NAME for phrase in (*before.rest[-1:], *clause.rest))
    listed = clause.joint == "and" or (clause.joint == "," and names and len(clause.tokens) < 3 and not clause.cues)
    return clause.verb_token is None and listed and clause.tokens[0].word not in ("not", "no") and bool(before.rest)


def _is_label(before: Clause, clause: Clause) -> bool:
    """ "Release captain: Odile"."""
    if clause.joint not in (":", "=") or len(before.tokens) > 5 or not before.tokens or clause.subject:
        return False
    plain = (
        before.tokens[0].word != "no"
        and not before.helpers
        and not before.pronoun
        and before.verb.form != PAST
        and before.verb.base != "be"
    )
    return plain and (clause.verb_token is None or len(clause.tokens) == 1)


def _parsed(joint: str, piece: list[Token]) -> Clause:
    words = [token for token in piece if token.sort != CUE]
    clause = Clause(joint, words, {token.word for token in piece if token.sort == CUE}, piece[0].start, piece[-1].end)
    if [token.word for token in words[:2]] == ["let", "us"]:
        words = [Token("we", "we", SMALL, None, words[0].start, words[1].end), *words[2:]]
        clause.cues.add("proposal")
    words = _without_cause(words)
    opening = _opening_length(words)
    clause.fronted, words = phrases_of([t for t in words[:opening] if t.word != ","]), words[opening:]
    if (position := _verb_position(words)) is None:
        clause.rest = phrases_of(words)
        return clause
    clause.subject = words[:position]
    position = _main_verb(words, position, clause)
    clause.verb_token = words[position]
    clause.verb = clause.verb_token.verb or Verb(clause.verb_token.word, _guessed_form(clause.verb_token), OTHER)
    clause.rest = phrases_of(words[position + 1 :])
    _settle_sense(clause)
    return clause


def _without_cause(words: list[Token]) -> list[Token]:
    """ "Legal made us extend it" is "we extended it"."""
    for n, (cause, whom) in enumerate(pairwise(words[:-1])):
        if (
            whom.word in ("us", "me")
            and cause.verb
            and cause.verb.base in ("make", "have", "force")
            and cause.verb.form == PAST
        ):
            rest = words[n + 2 + (words[n + 2].word == "to") :]
            if rest and (verb := rest[0].verb) and verb.kind in (CHANGE, STOP):
                done = replace(rest[0], verb=verb._replace(form=PAST))
                return [replace(whom, word="we"), done, *rest[1:]]
    return words


def _opening_length(words: list[Token]) -> int:
    if not words or words[0].word not in g.PREPOSITIONS:
        return 0
    for n, token in enumerate(words[2:], 2):
        if token.word == ",":
            return n + 1
        if token.word in g.SUBJECT_PRONOUNS or (token.word in g.DETERMINERS and words[n - 1].is_content):
            return n
    return 0


def _verb_position(words: list[Token]) -> int | None:
    """Where the verb group starts. Many nouns are verbs too, so the surest sign is sought first."""
    if not words:
        return None
    if words[0].word in g.SUBJECT_PRONOUNS:
        return 1 + (words[1].word in ("all", "both") and len(words) > 2) if len(words) > 1 else None
    if words[0].word == "there":
        return 1 if len(words) > 1 else None
    if words[0].word in g.NEGATIONS or [token.word for token in words[:2]] == ["do", "not"]:
        return 0 if any(token.verb for token in words[1:3]) else None
    if _opens_with_verb(words):
        return 0
    helper = next(
        (n for n, token in enumerate(words) if _is_helper(token) and (not n or words[n - 1].word != "to")), None
    )
    candidates = [n for n in range(1, len(words) if helper is None else helper) if _could_be_verb(words, n)]
    # "Logs go to Loki" has one verb, "deploy logs go to Loki" two candidates side by side, and the later is right.
    sure = [n for n in candidates if n + 1 not in candidates and n + 1 != helper]
    if helper is not None:
        return next((n for n in sure if words[n + 1].word in _BEFORE_A_CLAUSE and _agrees(words, n)), helper)
    first = words[0].verb
    inflected = [n for n in sure if _agrees(words, n)]
    return next(iter(inflected), 0 if first and first.form != THIRD and len(words) > 1 else next(iter(sure), None))


def _is_helper(token: Token) -> bool:
    return token.sort == SMALL and (token.word in g.AUXILIARIES or token.word == "never")


def _opens_with_verb(words: list[Token]) -> bool:
    """ "Bumped the timeout" and "use Tern", but not "release manager is Odile" or "logs go to Loki"."""
    if not (verb := words[0].verb) or verb.form == THIRD:
        return False
    if len(words) == 1:
        return verb.form == PAST
    after = words[1]
    if after.word in g.DETERMINERS or after.word in _PRONOUNS:
        return True
    plain_noun_first = verb.form != PAST or after.sort == PLAIN
    if plain_noun_first and (any(map(_is_helper, words[1:6])) or _could_be_verb(words, 1)):
        return False
    return verb.form == PAST or after.sort in REAL or after.word in g.PREPOSITIONS | g.PARTICLES


def _could_be_verb(words: list[Token], n: int) -> bool:
    verb, before = words[n].verb, words[n - 1]
    if not verb or verb.form == ING or words[n].word == "like" or before.word in _NOT_BEFORE_VERB:
        return False
    return before.sort not in MEASURES or n > 1


def _agrees(words: list[Token], n: int) -> bool:
    verb, before = words[n].verb, words[n - 1]
    plural = before.word.endswith("s") or before.word == "people" or any(token.word == "and" for token in words[:n])
    if verb and verb.form == THIRD:
        return n + 1 < len(words) and not (
            words[0].verb
            and words[0].verb.form == BASE
            and words[n + 1].sort == SMALL
            and n == 1
            and words[0].verb.kind != "place"
        )
    return verb is not None and (verb.form == PAST or plural)


def _main_verb(words: list[Token], position: int, clause: Clause) -> int:
    """Passes over auxiliaries, and over verbs that only lead to another, noting them as helpers."""
    verb = position
    while position < len(words):
        token, following = words[position], words[position + 1 : position + 3]
        if token.word in g.NEGATIONS or (token.word == "ever" and clause.negated):
            clause.helpers.add(token.word)
        elif position > verb and not _follows_helper(words[verb], token, clause, last=not following):
            break
        else:
            if position > verb:
                clause.helpers.add(words[verb].word)
            verb = position
            if _leads(token) and [after.word for after in following[:1]] == ["to"] and _is_bare_verb(following[1:]):
                clause.helpers.add("to")
                position += 1
        position += 1
    if position > verb + 1:
        # The negation follows the verb itself: "is not".
        del words[verb + 1 : position]
    return verb


def _leads(token: Token) -> bool:
    return token.verb is not None and token.verb.base in LEADING


def _is_bare_verb(tokens: list[Token]) -> bool:
    return any(token.verb and token.word == token.verb.base for token in tokens)


def _follows_helper(helper: Token, token: Token, clause: Clause, *, last: bool) -> bool:
    form = token.verb.form if token.verb else _guessed_form(token) if token.sort in (PLAIN, RARE) else ""
    if helper.word in g.NEGATIONS or helper.word in g.MODALS or "to" in clause.helpers:
        return bool(form) and (helper.word != "be" or form in (PAST, ING)) and (not helper.is_content or _leads(helper))
    if helper.word in ("do", "does", "did"):
        return token.verb is not None and (clause.negated or token.word == token.verb.base)
    if helper.word in g.BE or helper.word in ("got", "gets"):
        return (
            token.verb is not None
            and not (last and token.word in STATES)
            and (form in (PAST, ING) or token.word in ("own", "like", "dislike"))
        )
    if helper.word in ("has", "have", "had"):
        return form == PAST
    return _leads(helper) and form == ING and token.verb is not None


def _guessed_form(token: Token) -> str:
    return next((form for end, form in (("ed", PAST), ("ing", ING), ("s", THIRD)) if token.word.endswith(end)), BASE)


def _settle_sense(clause: Clause) -> None:
    verb, first = clause.verb, clause.rest[0] if clause.rest else None
    habitual = (
        verb.form in (BASE, THIRD) and bool(clause.subject) and not clause.helpers and "proposal" not in clause.cues
    )
    if habitual and clause.verb_token and clause.verb_token.word.rstrip("s") in ALSO_HABITS:
        clause.verb = verb._replace(kind=OTHER)
    elif verb.base in ("finish", "complete", "do") and first and first.tokens[-1].word in _CHANGE_NOUNS:
        # "We finished the migration to MySQL" is "we migrated to MySQL".
        what = [token for token in first.content if token.word not in _CHANGE_NOUNS]
        clause.verb, clause.rest = (
            Verb("change", verb.form, CHANGE),
            [*[Phrase("", what)] * bool(what), *clause.rest[1:]],
        )
    elif verb.base in ("be", "go") and _goes_to_a_figure(clause.tokens):
        clause.verb = verb._replace(kind=CHANGE)
    elif verb.base in ("end", "finish", "close", "expire") and verb.form == PAST and not clause.after("at", "on", "in"):
        clause.verb = verb._replace(kind=STOP)


def _goes_to_a_figure(tokens: list[Token]) -> bool:
    """ "It is up to 12" and "it went from 5 to 12"."""
    moves = any(token.word in ("up", "down", "went", "gone") for token in tokens)
    return moves and any(token.word == "to" and after.sort in MEASURES for token, after in pairwise(tokens))
