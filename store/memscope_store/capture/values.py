"""Which part of a clause is the value, and by what relation."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture.chunks import Chunk, term
from memscope_store.capture.reading import TARGETS, THEIRS, Reading
from memscope_store.capture.statements import NOW

_PURPOSES = ("for", "as", "of")
_SHIFTING = lex.lemmas("push slip delay postpone move change bring shift extend")
_NAMING = lex.lemmas("call name rename")


def value_of(reading: Reading) -> list[Chunk]:
    """The chunks that make up the value. They are taken out of the reading; what is left is its topic."""
    verb, sort, chunks = reading.verb, reading.sort, [chunk for chunk in reading.chunks if chunk.content]
    reading.relation = _relation(reading)
    if sort == "replace":
        return _successor(reading)
    if member := _member(reading, chunks):
        reading.sort, reading.relation = "many", ""
        return member
    if _subject_is_value(reading, chunks):
        reading.inverted, value, reading.subjects = True, reading.subjects, []
        if verb.lemma in lex.ROLE_VERBS | {"takeover"}:
            reading.relation = "owner"
        return value
    if sort == "change":
        chunks = [chunk for chunk in chunks if not _is_step(chunk, reading)]
        reading.chunks = list(chunks)
    if _is_age(reading, chunks):
        reading.subjects.append(Chunk("subject", [verb.read_as("age")]))
    if len(chunks) > 1 and chunks[0].terms == ("deadline",):
        reading.subjects.append(chunks.pop(0))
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
    reading.chunks = chunks[:first] + chunks[last + 1 :]
    return chunks[first : last + 1]


def _is_step(chunk: Chunk, reading: Reading) -> bool:
    """ "Rose by 10%" and "slipped a week" say how far it moved, not where it is."""
    shifted = chunk.role in ("object", "") and "duration" in chunk.parts and reading.verb.lemma in _SHIFTING
    counted = any(token.sort or token.word in ("a", "an") for token in chunk.tokens)
    return (
        counted
        and chunk.is_measure
        and not chunk.is_when
        and (chunk.role == "by" or (shifted and not reading.has("from")))
    )


def _is_age(reading: Reading, chunks: list[Chunk]) -> bool:
    if reading.verb.lemma not in ("be", "turn") or [chunk.role for chunk in chunks] != ["object"]:
        return False
    number, *unit = chunks[0].terms
    subject = [token.word for token in reading.clause.subject]
    alone = subject == ["i"] or (not subject and reading.verb.word == "turned")
    return alone and number.isdigit() and unit in ([], ["year", "old"])


def _member(reading: Reading, chunks: list[Chunk]) -> list[Chunk]:
    """ "Bo is one of our testers", "add Bo to our testers" and "our testers include Bo" fill one list."""
    roles = [chunk.role for chunk in chunks]
    if roles == ["among"] and reading.named_subject:
        member, reading.subjects, reading.chunks = reading.subjects, [Chunk("subject", chunks[0].tokens)], []
    elif reading.verb.lemma == "add" and roles == ["object", "to"] and chunks[0].is_name:
        member, reading.subjects, reading.chunks = chunks[:1], [Chunk("subject", chunks[1].tokens)], []
    elif reading.verb.lemma == lex.lemma("include") and roles == ["object"] and reading.subjects:
        member, reading.chunks = chunks, []
    else:
        return []
    return member


def _extends(left: Chunk, right: Chunk) -> bool:
    if right.role in ("for", "as"):
        return False
    return (
        left.weight >= 3.5 and right.weight >= 3.5 and not (left.role == "object" and left.is_name and right.is_name)
    ) or (right.role == "of" and not left.is_measure and not right.definite)


def _relation(reading: Reading) -> str:
    verb, chunks = reading.verb, reading.chunks
    bare = not any(chunk.role == "object" and chunk.terms not in ((), ("home",)) for chunk in chunks)
    person = (
        reading.own
        or reading.named_subject
        or any(c.terms and c.content[-1].lemma in lex.PEOPLE for c in reading.subjects)
    )
    if (
        verb.lemma in lex.lemmas("move relocate base settle")
        and bare
        and person
        and not any(c.is_measure and c.is_when for c in chunks)
    ):
        reading.change = max(reading.change, NOW * (verb.lemma == lex.lemma("settle")))
        return "home" if verb.lemma in lex.lemmas("base settle") else "home?"
    if verb.lemma == "join" or (
        verb.lemma in lex.lemmas("start hire") and reading.has("at", "by") and verb.is_past and person
    ):
        reading.change = max(reading.change, NOW)
        return "employer?"
    if verb.lemma == "work":
        return "employer" if reading.has("at", "for") else "work"
    if verb.lemma == "prefer":
        return "prefer"
    if verb.lemma in lex.STANCES:
        return lex.STANCES[verb.lemma]
    if (
        verb.lemma in _NAMING
        and (reading.own or any(token.word == "me" for token in reading.clause.rest[:1]))
        and reading.sort != "change"
        and not any(chunk.definite for chunk in chunks)
    ):
        return "name"
    if verb.word == "fixed" and not reading.passive and not reading.has("at", "to"):
        reading.sort = "open"
    if reading.sort in ("light", "choose", "change", "replace") or verb.lemma in _NAMING | {"takeover"}:
        return ""
    return term(verb) if verb.lemma != lex.lemma("live") or person else "go"


def _subject_is_value(reading: Reading, chunks: list[Chunk]) -> bool:
    verb = reading.verb
    if not chunks or verb.word == ":":
        return False
    if not reading.named_subject:
        # "Spring is my favourite season."
        lone = len(reading.subjects) == 1 and not reading.subjects[0].definite and bool(reading.subjects[0].content)
        ours = chunks[0].role == "object" and chunks[0].tokens[0].word in ("my", "our") and chunks[0].weight < 2
        return lone and ours and verb.lemma == "be"
    if reading.sort == "choose" and reading.passive:
        return not reading.has("to") and not reading.subjects[0].is_measure
    first = chunks[0]
    if (
        verb.lemma == "takeover"
        or first.terms[:1] == ("on-call",)
        or (first.role, first.terms) == ("object", ("home",))
    ):
        return True
    if verb.lemma in lex.ROLE_VERBS and (verb.joined or not reading.passive):
        return first.role == "object" and not first.is_measure and first.tokens[0].word not in ("a", "an")
    if (
        reading.change == NOW
        and reading.sort == "open"
        and first.role == "object"
        and first.definite
        and first.weight < 2
    ):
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


def _successor(reading: Reading) -> list[Chunk]:
    """ "We replaced A with B", "A was replaced by B", "B replaces A"."""
    marked = next(
        (
            c
            for role in ("with", "by", "favouring", "onto", "into", "for", "to")
            for c in reading.chunks
            if c.role == role
        ),
        None,
    )
    objects = reading.take("object")
    trades = reading.verb.lemma not in lex.lemmas("replace succeed supersede overtake displace oust")
    if reading.own or reading.passive or trades or (marked and marked.role == "with"):
        value, replaced = [marked] if marked else [], objects or reading.subjects
        reading.chunks = [chunk for chunk in reading.chunks if chunk is not marked]
        theirs = any(chunk.tokens[0].word in THEIRS for chunk in objects)
        reading.subjects = reading.subjects if objects and (reading.named_subject or theirs) else []
    else:
        value, replaced, reading.subjects = reading.subjects, objects, []
    reading.old += replaced
    # "Replaced my car with a Leaf" names the slot, not its value.
    reading.chunks += [chunk for chunk in replaced if chunk.definite and not chunk.is_name]
    return value
