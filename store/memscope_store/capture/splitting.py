"""Split a sentence into clauses."""

from dataclasses import replace

from memscope_store.capture.clauses import Clause, Phrase
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.kinds import kind_of
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.verbs import PAST, REPORT, WISH
from memscope_store.capture.parsing import parsed, verb_position
from memscope_store.capture.tokens import CUE, NAME, SMALL, Token, read_as, token_at

_BREAKS = g.CONJUNCTIONS | forms(", ; : — – - ( ) = after before until")
_MAY_RUN_ON = g.FIRST_PERSON | g.QUESTION_WORDS | forms("that it can could would")
_CUES_OF_THE_SENTENCE = forms("fix news hedge also")


def split(tokens: list[Token]) -> list[Clause]:
    clauses = _clauses(tokens)
    if "besides" in [phrase.role for clause in clauses for phrase in clause.rest]:
        clauses[0].cues.add("also")
    if len(clauses) > 1:
        _share_cues(clauses)
    telling = [clause for clause in clauses if clause.tokens and not _is_address(clause, len(clauses))]
    # A sentence that is all cues still colours its neighbours.
    return _with_contrasts_joined(telling) or [replace(clause, tokens=[], rest=[]) for clause in clauses[:1]]


def _clauses(tokens: list[Token]) -> list[Clause]:
    clauses: list[Clause] = []
    for joint, piece in _pieces(tokens):
        clause = parsed(joint, piece)
        if clauses and _continues(clauses[-1], clause):
            before = clauses.pop()
            between = _within(tokens, before.end, clause.start)
            mark = [read_as(between[0], "is")] if _is_label(before, clause) else between
            clause = parsed(before.joint, [*_within(tokens, before.start, before.end), *mark, *piece])
        clauses.append(clause)
    return clauses


def _within(tokens: list[Token], start: int, end: int) -> list[Token]:
    return [token for token in tokens if start <= token.start < end]


def _pieces(tokens: list[Token]) -> list[tuple[str, list[Token]]]:
    """Each with the word or mark before it."""
    pieces, joint, piece = [], "", list[Token]()
    for n, token in enumerate(tokens):
        if token.word in _BREAKS and _breaks(token, token_at(tokens, n + 1), piece):
            if piece:
                pieces.append((joint, piece))
            joint, piece = token.word if piece else _stronger_joint(joint, token.word), []
        elif token.word in _MAY_RUN_ON and _runs_on(piece, tokens[n : n + 3]):
            pieces.append((joint, piece))
            joint, piece = "", [token]
        elif token.is_content or not _is_mark(token):
            piece.append(token)
    return [*pieces, (joint, piece)] if piece else pieces


def _stronger_joint(first: str, second: str) -> str:
    """Of two in a row, a word outweighs a mark, and a condition outweighs both."""
    return second if second.isalpha() and first not in g.CONDITIONS else first


def _is_mark(token: Token) -> bool:
    return token.sort == SMALL and not token.word[0].isalnum() and token.word != "'s"


def _breaks(token: Token, after: Token, piece: list[Token]) -> bool:
    if token.sort != SMALL:
        return False
    if token.word in ("since", "after", "before", "until") or (token.word == "once" and piece):
        return after.word in g.SUBJECT_PRONOUNS
    if token.word == "so":
        return not (piece and piece[-1].word in g.BE)
    return bool(piece) or token.word not in ("who", "which")


def _runs_on(piece: list[Token], ahead: list[Token]) -> bool:
    """Speech starts a clause with no punctuation: "it was flaky we gave up on it", "it is dull can you try another"."""
    first, second, third = (token_at(ahead, n) for n in range(3))
    if first.word in ("can", "could", "would"):
        return len(piece) > 2 and second.word == "you"
    if first.word in g.QUESTION_WORDS:
        return len(piece) > 2 and second.word in g.AUXILIARIES and third.word in g.SUBJECT_PRONOUNS
    contracted = second.word == "is" and second.start <= first.end
    return (first.word in g.FIRST_PERSON or contracted) and _is_complete(piece)


def _is_complete(piece: list[Token]) -> bool:
    words = [token for token in piece if token.sort != CUE]
    leads_on = any(token.as_verb.kind in (REPORT, WISH) or token.word in g.QUESTION_WORDS for token in words)
    return len(words) > 2 and not leads_on and words[-1].word != "that" and verb_position(words) is not None


def _continues(before: Clause, clause: Clause) -> bool:
    """Whether two pieces are one clause."""
    if not before.tokens or not clause.tokens:
        return False
    return _is_label(before, clause) or (_goes_on_a_list if before.verb_token else _opens)(before, clause)


def _is_label(before: Clause, clause: Clause) -> bool:
    """As in "Release captain: Odile"."""
    is_a_statement = before.helpers or before.pronoun or before.verb.form == PAST or before.verb.base == "be"
    names = len(before.tokens) <= 5 and before.words[0] != "no" and not is_a_statement
    gives_a_value = not clause.subject and (clause.verb_token is None or len(clause.tokens) == 1)
    return clause.joint in (":", "=") and names and gives_a_value


def _opens(before: Clause, clause: Clause) -> bool:
    """Words with no verb belong to what follows: "For the shop, we chose Tern", "Bo and Mae own it"."""
    if clause.joint == ",":
        return before.words[0] in g.PREPOSITIONS and clause.verb_token is not None
    return clause.joint == "and" and before.joint not in (",", "and") and len(before.tokens) < 4


def _goes_on_a_list(before: Clause, clause: Clause) -> bool:
    """As in "We use Tern, Wren and a script"."""
    if clause.verb_token or not before.rest or clause.words[0] in ("not", "no"):
        return False
    names = all(phrase.content and phrase.content[-1].sort == NAME for phrase in (before.rest[-1], *clause.rest))
    return clause.joint == "and" or (clause.joint == "," and names and len(clause.tokens) < 3 and not clause.cues)


def _share_cues(clauses: list[Clause]) -> None:
    shared = {cue for clause in clauses for cue in clause.cues if cue in _CUES_OF_THE_SENTENCE or not clause.tokens}
    for clause in clauses:
        clause.cues |= shared


def _is_address(clause: Clause, clauses: int) -> bool:
    """There is a name in "Thanks, Odile", and nothing is said of her."""
    first = clause.tokens[0]
    name = len(clause.tokens) == 1 and first.sort == NAME and first.word.isalpha() and not kind_of(first.term)
    in_passing = "filler" in clause.cues or (clauses > 1 and clause.joint == ",")
    return name and in_passing and clause.cues <= {"filler"}


def _with_contrasts_joined(clauses: list[Clause]) -> list[Clause]:
    joined = clauses[:1]
    for clause in clauses[1:]:
        joined += [_contrast(joined.pop(), clause)] if _is_contrast(joined[-1], clause) else [clause]
    return joined


def _is_contrast(first: Clause, second: Clause) -> bool:
    """As in "The cache was Wren, but now it's Tern" and "The cache is not Wren, it's Tern"."""
    was = first.verb.base == "be" and bool(first.subject) and not first.pronoun and len(first.rest) == 1
    it_is = second.pronoun in ("it", "they") and second.verb.base == "be" and second.verb.form != PAST
    return was and it_is and (first.negated or (first.verb.form == PAST and "now" in second.cues))


def _contrast(first: Clause, second: Clause) -> Clause:
    """One statement: the cache is now Tern, instead of Wren."""
    rest = [*second.rest, Phrase("versus", first.rest[0].tokens)]
    tokens, cues = first.tokens + second.tokens, (first.cues | second.cues) - {"ended", "past"}
    subject = first.subject
    return replace(second, joint=first.joint, tokens=tokens, cues=cues, start=first.start, subject=subject, rest=rest)
