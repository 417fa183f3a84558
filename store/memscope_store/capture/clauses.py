"""Split a sentence into clauses, and find each one's subject and verb."""

from dataclasses import dataclass, field
from itertools import dropwhile

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.tokens import Token
from memscope_store.capture.verbs import ANY_VERB, SUBJECT_PRONOUNS, verb_position

_BREAKS = lex.CONJUNCTIONS - {"or"} | {",", ";", ":", "—", "–", "-", "(", ")", "if", "unless", "until", "after"}
# After these, the next verb carries the meaning: "decided to use", "ended up picking".
_LEAD_INS = lex.lemmas(
    "decide agree go start begin end need have choose opt manage continue keep finish vote like come"
)
_OPENING = lex.FIRST_PERSON | {"my", "our", "that"}
_CAUSING = lex.lemmas("make have get let force")


@dataclass
class Clause:
    tokens: list[Token]
    # The conjunction or mark that came before it.
    joint: str = ""
    cues: set[str] = field(default_factory=set)
    start: int = 0
    end: int = 0
    subject: list[Token] = field(default_factory=list)
    helpers: list[Token] = field(default_factory=list)
    verb: Token | None = None
    rest: list[Token] = field(default_factory=list)
    # Words before the subject: "For the shop, ...".
    fronted: list[Token] = field(default_factory=list)
    helper_words: set[str] = field(default_factory=set)

    @property
    def negated(self) -> bool:
        return bool(self.helper_words & {"not", "never"})

    @property
    def imperative(self) -> bool:
        verb = self.verb
        plain = (
            verb is not None
            and (not verb.is_past or verb.word in ("put", "set", "cut"))
            and not verb.word.endswith("ing")
            and verb.word not in lex.BE
        )
        return plain and not self.subject and not self.helper_words - {"do", "not", "never"}


def split(tokens: list[Token]) -> list[Clause]:
    """A piece with no verb is no clause: it belongs to the one before, or else the one after."""
    clauses: list[Clause] = []
    waiting: list[Token] = []
    pieces = _pieces(tokens)
    if len(pieces) > 1 and [token.word for token in pieces[1][0]] == [":"] and _is_key(pieces[0][1]):
        # The words before a colon may be a key, even if one of them could be a verb.
        waiting = pieces.pop(0)[1]
    for n, (joint, piece) in enumerate(pieces):
        previous = clauses[-1] if clauses else None
        clause = _parsed(piece, joint[-1].word if joint else "", shares_subject=bool(previous and previous.subject))
        if n == 0 and not waiting and clause.joint in ("since", "after", "as"):
            waiting = [*joint, *piece]
        elif (piece[0].cue == "ended" and not clause.verb and (previous or not waiting)) or (
            previous and not waiting and clause.joint in (";", "so") and not clause.verb and _is_new_value(clause)
        ):
            clauses.append(_verbless(piece))
        elif _stands_alone(clause, previous, waiting):
            if clause.joint == "and" and waiting and clause.subject and clause.subject[0].word == "i":
                # "Rowan and I" is "we, with Rowan".
                clause.rest += [Token("with", "with", clause.end, clause.end), *waiting]
                clause.start, clause.joint = waiting[0].start, ""
            elif clause.joint == "and" and waiting and clause.subject and waiting[-1].is_content:
                clause = _parsed([*waiting, *joint, *piece], "")
            elif waiting:
                _front(clause, waiting)
                clause.joint = clause.joint if previous or clause.joint in ("if", "unless", "when") else ""
            if previous and previous.verb and clause.joint == "and" and not clause.subject:
                clause.subject = previous.subject
            clauses.append(clause)
            waiting = []
        elif previous and not waiting and not _opens_next(joint, piece, n + 1 < len(pieces)):
            previous.rest += [token for token in [*joint, *piece] if not token.cue]
            previous.cues |= clause.cues
            previous.tokens += [*joint, *piece]
            previous.end = clause.end
        elif clause.joint == ":" and (label := _labelled(waiting, piece)):
            clauses.append(label)
            waiting = []
        else:
            waiting += [*joint, *piece]
    if waiting:
        clauses.append(_verbless(waiting))
    return clauses


def _pieces(tokens: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    pieces: list[tuple[list[Token], list[Token]]] = [([], [])]
    for n, token in enumerate(tokens):
        joint, piece = pieces[-1]
        if token.word == "case" and piece and piece[-1].word == "in":
            # What follows "in case" only says why the rest is mentioned.
            reason = Token("because", "because", piece.pop().start, token.end)
            pieces.append(([reason], [])) if piece else joint.append(reason)
        elif (token.word in _BREAKS and not token.cue and not token.sort) or _opens_a_time_clause(tokens, n):
            pieces.append(([token], [])) if piece else joint.append(token)
        elif token.word in _OPENING and _starts_unmarked_clause(tokens, n, piece, joint):
            pieces.append(([], [token]))
        elif token.is_word or token.cue or token.word == "=":
            piece.append(token)
    return [(joint, piece) for joint, piece in pieces if piece]


def _opens_a_time_clause(tokens: list[Token], n: int) -> bool:
    return tokens[n].word in ("before", "once", "whenever") and any(
        token.word in SUBJECT_PRONOUNS for token in tokens[n + 1 : n + 2]
    )


def _starts_unmarked_clause(tokens: list[Token], n: int, piece: list[Token], joint: list[Token]) -> bool:
    """People leave out commas: "Since the reorg I report to Bram"."""
    words = [token for token in piece if not token.cue]
    if not words or n + 1 == len(tokens):
        return False
    if tokens[n].word == "that" and piece[-1].word == "now":
        return True
    if tokens[n].word not in lex.FIRST_PERSON | {"my", "our"} or tokens[n].cue:
        return False
    opener = words[0].word in lex.PREPOSITIONS | {"following"} or any(
        token.word in ("since", "after") for token in joint
    )
    if tokens[n].word in ("my", "our"):
        return opener and words[-1].is_content and verb_position(words, ended=False) is None
    return opener or (len(words) < 3 and all(token.lemma in lex.CHATTER for token in words))


def _stands_alone(clause: Clause, previous: Clause | None, waiting: list[Token]) -> bool:
    if not (verb := clause.verb):
        return False
    if clause.joint == ":" and _is_label(waiting) and clause.tokens[0].sort in sorts.MEASURES:
        return False
    if clause.joint in ("as", "after", "until", "since") or (clause.joint == ":" and _is_label(waiting)):
        return bool(clause.subject and (clause.rest or clause.subject[0].word in SUBJECT_PRONOUNS) and not verb.sort)
    if clause.subject or clause.helpers:
        return True
    if previous and clause.joint == "and":
        # "tea and coffee" must not read as an order to coffee.
        return bool(clause.rest) and (verb.is_past or verb.joined or verb.lemma in lex.VERBS)
    return bool(clause.rest) or verb.is_past


def _is_new_value(clause: Clause) -> bool:
    """The end of "DHL kept losing parcels; UPS from now on"."""
    return clause.tokens[0].sort is not None and bool(clause.cues & {"now", "switch"})


def _is_key(tokens: list[Token]) -> bool:
    plain = not any(
        t.word in lex.PRONOUNS | lex.AUXILIARIES or t.is_past or (t.joined and t.lemma in lex.VERBS) for t in tokens
    )
    return plain and _is_label(tokens) and not any(token.word in lex.DETERMINERS for token in tokens[1:2])


def _opens_next(joint: list[Token], piece: list[Token], has_next: bool) -> bool:
    return has_next and bool(joint) and joint[0].word in (";", "but", "so") and piece[0].word != "not"


def _is_label(tokens: list[Token]) -> bool:
    content = [token for token in tokens if token.is_content and not token.cue]
    return 0 < len(content) <= 5 and not all(token.lemma in _NOT_LABELS for token in content)


_NOT_LABELS = lex.CHATTER | lex.lemmas(
    "note reminder decision context background ps important rule remember fact quick change new policy routine plan"
)


def _labelled(label: list[Token], value: list[Token]) -> Clause | None:
    """ "Release manager: Ysolde" says what "The release manager is Ysolde" does."""
    last_mark = max((n for n, token in enumerate(label) if not token.is_word and not token.cue), default=-1)
    if not _is_label(label[last_mark + 1 :]):
        return None
    clause = _bare([*label, *value], "")
    clause.subject = [token for token in label[last_mark + 1 :] if not token.cue]
    clause.verb, clause.rest = Token(":", "be", value[0].start, value[0].start), [t for t in value if not t.cue]
    return clause


def _verbless(tokens: list[Token]) -> Clause:
    clause = _bare(tokens, "")
    words = (token for token in tokens if not token.cue)
    clause.rest = list(
        dropwhile(lambda token: not token.is_word or (token.lemma in lex.CHATTER and not token.sort), words)
    )
    return clause


def _front(clause: Clause, tokens: list[Token]) -> None:
    clause.cues |= {token.cue for token in tokens if token.cue}
    clause.fronted = [token for token in tokens if not token.cue] + clause.fronted
    clause.tokens = tokens + clause.tokens
    if any(token.word in lex.PREPOSITIONS for token in clause.fronted[:1]):
        clause.start = tokens[0].start


def _bare(tokens: list[Token], joint: str) -> Clause:
    return Clause(list(tokens), joint, {token.cue for token in tokens if token.cue}, tokens[0].start, tokens[-1].end)


def _parsed(tokens: list[Token], joint: str, *, shares_subject: bool = False) -> Clause:
    clause = _bare(tokens, joint)
    words = [token for token in tokens if not token.cue]
    if [token.word for token in words[:2]] == ["let", "'s"] or (words and words[0].word == "lets"):
        words = [Token("we", "we", words[0].start, words[0].end), *words[2 - (words[0].word == "lets") :]]
        clause.cues.add("proposal")
    if tokens[0].cue == "ended" and tokens[0].end - tokens[0].start == len("no more"):
        return clause
    if "ended" in clause.cues and words and words[0].word == "nobody":
        words[0] = words[0].read_as("we")
    words = _uncleft(words)
    if shares_subject and joint == "and" and _goes_on(words):
        _read_verbs(clause, words)
        return clause
    if (at := verb_position(words, ended="ended" in clause.cues)) is None:
        return clause
    subject = words[:at]
    if subject and subject[0].word in lex.PREPOSITIONS:
        starts = [n for n, t in enumerate(subject) if n > 1 and t.word in lex.DEFINITE | SUBJECT_PRONOUNS]
        cut = starts[-1] if starts else len(subject)
        clause.fronted, subject = subject[:cut], subject[cut:]
    clause.subject = subject
    _read_verbs(clause, words[at:])
    return clause


def _uncleft(words: list[Token]) -> list[Token]:
    """ "Biome is what we lint with" is "we lint with Biome"."""
    for n, token in enumerate(words[2:5], 2):
        if token.word in ("what", "where", "who") and words[n - 1].word in ("is", "'s") and words[0].is_content:
            inner = words[n + 1 :]
            if len(inner) > 1 and inner[0].word in lex.FIRST_PERSON:
                joined = inner[-1].word in lex.PREPOSITIONS or (len(inner) == 2 and token.word != "where")
                link = "in" if token.word == "where" else "with"
                return [*inner, *([] if joined else [token.read_as(link)]), *words[: n - 1]]
    return words


def _goes_on(words: list[Token]) -> bool:
    """The second verb of "she quit and works at the port"."""
    return (
        len(words) > 2
        and lex.VERBS.get(words[0].lemma) in ("one", "choose")
        and not words[0].sort
        and (words[1].word in ("at", "in", "for", "as", "with", "on") or words[1].sort == sorts.NAME)
        and not any(token.word in lex.AUXILIARIES for token in words)
    )


def _read_verbs(clause: Clause, words: list[Token]) -> None:
    """Walk along "have not been using" to the verb that carries the meaning."""
    n = 0
    while n + 1 < len(words):
        token = words[n]
        skip = 1 + (words[n + 1].word in ("to", "up") and token.lemma in _LEAD_INS)
        after = words[n + skip] if n + skip < len(words) else None
        if token.word in ("not", "never", "all", "both") or (
            token.word.endswith("ly") and not token.sort and token.lemma not in lex.VERBS
        ):
            follows = True
        elif after is None or after.sort:
            follows = False
        elif (
            token.lemma in _CAUSING
            and after.word in ("us", "me")
            and token.lemma != "let"
            and (caused := _caused(words[n + 2 :]))
        ):
            # "Security made us shorten it" says that we shortened it.
            clause.subject, clause.helpers = [Token("we", "we", token.start, token.end)], []
            clause.cues.add("now")
            words, n = caused, 0
            continue
        elif _takes_up(words[n:]):
            clause.cues.add("switch")
            follows, skip = True, 2
        elif token.word in lex.AUXILIARIES or token.word == "'s" or (token.lemma == "get" and after.is_past):
            own = bool(clause.subject) and clause.subject[0].word in lex.FIRST_PERSON
            under_way = own and token.word in lex.BE and after.word.endswith("ing") and n + 2 < len(words)
            follows = under_way or _continues_chain(token, words[n + skip :], skip)
        else:
            gerund = after.word.endswith("ing") and n + skip + 1 < len(words) and token.lemma not in ("lik", "go")
            follows = token.lemma in _LEAD_INS and not token.joined and after.lemma in ANY_VERB
            follows &= skip == 2 or gerund
            follows &= not (token.lemma == "go" and token.word != "going")
        if not follows:
            break
        if token.lemma in ("start", "begin", "end", lex.lemma("come")) or (token.word == "had" and skip == 2):
            clause.cues.add("now")
        clause.helpers.append(token)
        n += skip if token.word not in ("not", "never") else 1
    clause.verb, clause.rest = words[n], words[n + 1 :]
    if clause.verb.lemma in _CAUSING and (done := _what_was_caused(clause.verb, clause.rest)):
        clause.verb = clause.rest.pop(done)
        if clause.verb.word == "go":
            clause.verb = clause.verb.read_as("dropped")
    while clause.rest and clause.rest[0].word in ("not", "never"):
        clause.helpers.append(clause.rest.pop(0))
    clause.helper_words = {token.word for token in clause.helpers}


def _what_was_caused(verb: Token, rest: list[Token]) -> int:
    """Where the verb that matters stands in "I let my membership lapse" or "had it moved to Leeds". Else zero."""
    for n, token in enumerate(rest[1:5], 1):
        sort, last = lex.VERBS.get(token.lemma), n + 1 == len(rest) or rest[n + 1].word in lex.PREPOSITIONS
        if last and verb.word == "let" and (sort == "stop" or (token.word == "go" and n + 1 == len(rest))):
            return n
        if last and token.word.endswith("ed") and sort in ("stop", "change", "replace"):
            return n
    return 0


def _takes_up(words: list[Token]) -> bool:
    """In "switched to running at dawn" the second verb says what changed."""
    if len(words) < 4 or words[1].word != "to" or lex.VERBS.get(words[0].lemma) != "change":
        return False
    return words[2].word.endswith("ing") and words[2].lemma in lex.VERBS and not words[2].sort


def _caused(words: list[Token]) -> list[Token]:
    words = words[1:] if words and words[0].word == "to" else words
    return words if words and words[0].lemma in lex.VERBS and not words[0].sort else []


def _continues_chain(helper: Token, following: list[Token], skip: int) -> bool:
    ahead = [token for token in following if token.word not in ("not", "never", "all", "both")]
    if not ahead or (verb := ahead[0]).sort:
        return False
    if helper.word in lex.MODALS or skip == 2 or verb.word in lex.BE or verb.joined:
        return not verb.joined or verb.lemma in ANY_VERB
    if helper.lemma == "do":
        return following[0].word == "not" or verb.lemma in ANY_VERB
    participle = verb.is_past or verb.word in ("set", "put", "cut", "run", "quit", "come", "become", "read")
    if (verb.word in ("called", "named", "gone") and helper.lemma != lex.lemma("have")) or (
        len(ahead) == 1 and verb.lemma in sorts.STATES and verb.lemma not in _ENDS
    ):
        return False
    if helper.lemma in (lex.lemma("have"), "get"):
        return participle
    known = verb.lemma in ANY_VERB
    return (
        (participle or verb.word.endswith("ing"))
        and (len(ahead) > 1 or (known and participle))
        and (known or not ahead[1].is_content or ahead[1].sort is not None)
    )


_ENDS = frozenset(word for word, sort in lex.VERBS.items() if sort in ("stop", "reject"))
