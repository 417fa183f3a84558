"""Which part of a clause is the value, and by what relation."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture.chunks import Chunk, term
from memscope_store.capture.draft import TARGETS, THEIRS, Draft
from memscope_store.capture.statements import NOW

_PURPOSES = ("for", "as", "of")
_SHIFTING = lex.lemmas("push slip delay postpone move change bring shift extend")
_NAMING = lex.lemmas("call name rename")


def value_of(draft: Draft) -> list[Chunk]:
    """The chunks that make up the value. They are taken out of the draft; what is left is its topic."""
    verb, sort, chunks = draft.verb, draft.sort, [chunk for chunk in draft.chunks if chunk.content]
    draft.relation = _relation(draft)
    if sort == "replace":
        return _successor(draft)
    if member := _member(draft, chunks):
        draft.sort, draft.relation = "many", ""
        return member
    if _subject_is_value(draft, chunks):
        draft.inverted, value, draft.subjects = True, draft.subjects, []
        if verb.lemma in lex.ROLE_VERBS | {"takeover"}:
            draft.relation = "owner"
        return value
    if sort == "change":
        chunks = [chunk for chunk in chunks if not _is_step(chunk, draft)]
        draft.chunks = list(chunks)
    if _is_age(draft, chunks):
        draft.subjects.append(Chunk("subject", [verb.read_as("age")]))
    if len(chunks) > 1 and chunks[0].terms == ("deadline",):
        draft.subjects.append(chunks.pop(0))
    if not chunks:
        return []

    def score(chunk: Chunk) -> float:
        bonus = 0.0
        if chunk.role in TARGETS and (sort == "change" or verb.lemma in ("set", "default")):
            bonus = 6
        elif chunk.role == "as" and chunk.is_name and sort != "choose":
            bonus = 0
        elif chunk.role in ("called", "named"):
            bonus = 4
        elif chunk.role == "object" and (sort in ("choose", "many") or verb.lemma == "be"):
            bonus = 3 if not chunk.definite or chunk.is_name else 0
        elif (
            chunk.role != "object"
            and chunks[0].role == "object"
            and chunk.weight >= chunks[0].weight
            and not chunk.is_name
        ):
            bonus = 0.1 - 2.5 * (chunk.role in _PURPOSES and not chunk.is_measure)
        elif chunk.role in _PURPOSES and not chunk.is_measure and verb.lemma != "work":
            bonus = -2.5
        return chunk.weight + bonus

    best = max(chunks, key=score)
    if sort == "change" and best.role == "object" and best.definite and best.weight < 2:
        return []
    first = last = chunks.index(best)
    while last + 1 < len(chunks) and _extends(chunks[last], chunks[last + 1]):
        last += 1
    while first and _extends(chunks[first - 1], chunks[first]) and chunks[first - 1].weight >= 3.5 and sort != "change":
        first -= 1
    draft.chunks = chunks[:first] + chunks[last + 1 :]
    return chunks[first : last + 1]


def _is_step(chunk: Chunk, draft: Draft) -> bool:
    """ "Rose by 10%" and "slipped a week" say how far it moved, not where it is."""
    shifted = chunk.role in ("object", "") and "duration" in chunk.parts and draft.verb.lemma in _SHIFTING
    counted = any(token.sort or token.word in ("a", "an") for token in chunk.tokens)
    return (
        counted
        and chunk.is_measure
        and not chunk.is_when
        and (chunk.role == "by" or (shifted and not draft.has("from")))
    )


def _is_age(draft: Draft, chunks: list[Chunk]) -> bool:
    if draft.verb.lemma not in ("be", "turn") or [chunk.role for chunk in chunks] != ["object"]:
        return False
    number, *unit = chunks[0].terms
    subject = [token.word for token in draft.clause.subject]
    alone = subject == ["i"] or (not subject and draft.verb.word == "turned")
    return alone and number.isdigit() and unit in ([], ["year", "old"])


def _member(draft: Draft, chunks: list[Chunk]) -> list[Chunk]:
    """ "Bo is one of our testers", "add Bo to our testers" and "our testers include Bo" fill one list."""
    roles = [chunk.role for chunk in chunks]
    if roles == ["among"] and draft.named_subject:
        member, draft.subjects, draft.chunks = draft.subjects, [Chunk("subject", chunks[0].tokens)], []
    elif draft.verb.lemma == "add" and roles == ["object", "to"] and chunks[0].is_name:
        member, draft.subjects, draft.chunks = chunks[:1], [Chunk("subject", chunks[1].tokens)], []
    elif draft.verb.lemma == lex.lemma("include") and roles == ["object"] and draft.subjects:
        member, draft.chunks = chunks, []
    else:
        return []
    return member


def _extends(left: Chunk, right: Chunk) -> bool:
    if right.role in ("for", "as"):
        return False
    return (
        left.weight >= 3.5 and right.weight >= 3.5 and not (left.role == "object" and left.is_name and right.is_name)
    ) or (right.role == "of" and not left.is_measure and not right.definite)


def _relation(draft: Draft) -> str:
    verb, chunks = draft.verb, draft.chunks
    bare = not any(chunk.role == "object" and chunk.terms not in ((), ("home",)) for chunk in chunks)
    person = (
        draft.own or draft.named_subject or any(c.terms and c.content[-1].lemma in lex.PEOPLE for c in draft.subjects)
    )
    if (
        verb.lemma in lex.lemmas("move relocate base settle")
        and bare
        and person
        and not any(c.is_measure and c.is_when for c in chunks)
    ):
        draft.change = max(draft.change, NOW * (verb.lemma == lex.lemma("settle")))
        return "home" if verb.lemma in lex.lemmas("base settle") else "home?"
    if verb.lemma == "join" or (
        verb.lemma in lex.lemmas("start hire") and draft.has("at", "by") and verb.is_past and person
    ):
        draft.change = max(draft.change, NOW)
        return "employer?"
    if verb.lemma == "work":
        return "employer" if draft.has("at", "for") else "work"
    if verb.lemma == "prefer":
        return "prefer"
    if verb.lemma in lex.STANCES:
        return lex.STANCES[verb.lemma]
    if (
        verb.lemma in _NAMING
        and (draft.own or any(token.word == "me" for token in draft.clause.rest[:1]))
        and draft.sort != "change"
        and not any(chunk.definite for chunk in chunks)
    ):
        return "name"
    if verb.word == "fixed" and not draft.passive and not draft.has("at", "to"):
        draft.sort = "open"
    if draft.sort in ("light", "choose", "change", "replace") or verb.lemma in _NAMING | {"takeover"}:
        return ""
    return term(verb) if verb.lemma != lex.lemma("live") or person else "go"


def _subject_is_value(draft: Draft, chunks: list[Chunk]) -> bool:
    verb = draft.verb
    if not chunks or verb.word == ":":
        return False
    if not draft.named_subject:
        # "Spring is my favourite season."
        lone = len(draft.subjects) == 1 and not draft.subjects[0].definite and bool(draft.subjects[0].content)
        ours = chunks[0].role == "object" and chunks[0].tokens[0].word in ("my", "our") and chunks[0].weight < 2
        return lone and ours and verb.lemma == "be"
    if draft.sort == "choose" and draft.passive:
        return not draft.has("to") and not draft.subjects[0].is_measure
    first = chunks[0]
    if (
        verb.lemma == "takeover"
        or first.terms[:1] == ("on-call",)
        or (first.role, first.terms) == ("object", ("home",))
    ):
        return True
    if verb.lemma in lex.ROLE_VERBS and (verb.joined or not draft.passive):
        return first.role == "object" and not first.is_measure and first.tokens[0].word not in ("a", "an")
    if draft.change == NOW and draft.sort == "open" and first.role == "object" and first.definite and first.weight < 2:
        return len(chunks) == 1 and first.tokens[0].word in ("our", "my", "the")
    copula = verb.lemma in lex.lemmas("be become remain stay") or verb.word == "'s"
    # An office that one person holds needs no article: "Omar is release manager".
    office = first.content[-1].lemma in lex.OFFICES and first.tokens[0].word not in ("a", "an")
    return (
        (copula or verb.lemma == "win")
        and first.role in ("object", "as")
        and (first.definite or office)
        and first.weight < 3
    )


def _successor(draft: Draft) -> list[Chunk]:
    """ "We replaced A with B", "A was replaced by B", "B replaces A"."""
    marked = next(
        (
            c
            for role in ("with", "by", "favouring", "onto", "into", "for", "to")
            for c in draft.chunks
            if c.role == role
        ),
        None,
    )
    objects = draft.take("object")
    trades = draft.verb.lemma not in lex.lemmas("replace succeed supersede overtake displace oust")
    if draft.own or draft.passive or trades or (marked and marked.role == "with"):
        value, replaced = [marked] if marked else [], objects or draft.subjects
        draft.chunks = [chunk for chunk in draft.chunks if chunk is not marked]
        theirs = any(chunk.tokens[0].word in THEIRS for chunk in objects)
        draft.subjects = draft.subjects if objects and (draft.named_subject or theirs) else []
    else:
        value, replaced, draft.subjects = draft.subjects, objects, []
    draft.old += replaced
    # "Replaced my car with a Leaf" names the slot, not its value.
    draft.chunks += [chunk for chunk in replaced if chunk.definite and not chunk.is_name]
    return value
