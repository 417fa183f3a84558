"""Whether a clause tells of a change, and what it says was there before."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.chunks import Chunk
from memscope_store.capture.reading import CIRCUMSTANCES, TARGETS, THEIRS, Reading
from memscope_store.capture.statements import CHANGED, NO_CHANGE, NOW

_GETTING = lex.lemmas("have get find hire see use")
_SUCCEEDING = ("new", "different", "cheaper", "better")
_COLLECTED = lex.SEVERAL | lex.lemmas("dog cat puppy kitten baby")
_ENGAGING = lex.lemmas("have hire take sign recruit engage")
_DEVOLVING = lex.lemmas("pass fall")
_COMPARING = lex.lemmas("prefer choose pick like")


def note_change(reading: Reading) -> None:
    """Find what says that something changed, and the old value if it is named. Drop who did it, and when."""
    clause, verb = reading.clause, reading.verb
    _note_new_home(reading)
    _note_purpose(reading)
    _note_newcomer(reading)
    reading.take(*CIRCUMSTANCES)
    reading.chunks = [chunk for chunk in reading.chunks if not _is_occasion(chunk, reading)]
    if verb.lemma == "takeover":
        reading.change, reading.old, reading.sort = CHANGED, reading.take("from"), "one"
    if (
        verb.lemma in _ENGAGING
        and (verb.is_past or verb.word == "have")
        and reading.has("object")
        and reading.has("as")
    ):
        reading.sort = "choose"
        reading.change = max(
            reading.change, NOW * any(chunk.role == "as" and chunk.definite for chunk in reading.chunks)
        )
    if (
        verb.lemma in _DEVOLVING
        and verb.is_past
        and not reading.own
        and reading.has("to")
        and not reading.has("object")
    ):
        reading.sort = "change"
    if reading.sort == "stop" and _has_successor(reading):
        reading.sort = "change" if any(c.role == "to" and c.is_measure for c in reading.chunks) else "replace"
    elif reading.sort in ("open", "light", "one") and _moves(reading):
        reading.sort = "change"
    if _subject_only_acted(reading):
        reading.subjects = []
    reading.change = max(reading.change, _change_in_words(reading))
    if len(reading.chunks) > 1 and (reading.change == CHANGED or any(t.word in ("up", "down") for t in clause.rest)):
        reading.old += reading.take("from", "off", "out")
    compares = verb.lemma in _COMPARING and reading.has("object")
    reading.old += reading.take("versus", *(("over", "to") if compares else ()))
    if verb.is_past and not reading.passive and not any(c.is_when and c.role in TARGETS for c in reading.chunks):
        undated = [chunk for chunk in reading.chunks if not (chunk.is_when and chunk.role in ("on", "in", "at"))]
        reading.chunks = undated or reading.chunks


def _note_new_home(reading: Reading) -> None:
    """ "The wiki's new home is Notion" is about the wiki."""
    for n, chunk in enumerate(reading.subjects):
        if [token.word for token in chunk.tokens[-3:]] == ["'s", "new", "home"]:
            reading.subjects[n] = Chunk(chunk.role, chunk.tokens[:-3])


def _note_purpose(reading: Reading) -> None:
    """ "They sent me a MacBook to replace the ThinkPad" is a replacement, whatever its first verb."""
    for chunk in reading.chunks:
        if chunk.role == "aside" and len(chunk.tokens) > 1 and chunk.tokens[0].word in ("replace", "replacing"):
            reading.old, reading.subjects, reading.sort = [Chunk("object", chunk.tokens[1:])], [], "light"
            reading.change = CHANGED


def _note_newcomer(reading: Reading) -> None:
    """ "We have a new cleaner, Bea" says what "our new cleaner is Bea" does."""
    thing = reading.chunks[0] if reading.chunks and reading.verb.lemma in _GETTING else None
    if not thing or len(thing.tokens) < 3 or thing.tokens[0].word != "a" or thing.tokens[1].word not in _SUCCEEDING:
        return
    if not thing.content:
        return
    if not any(token.sort for token in thing.tokens[:-1]) and thing.content[-1].lemma not in _COLLECTED:
        typed = next((n for n, token in enumerate(thing.tokens) if token.word == ","), len(thing.tokens))
        if typed > 2 and not (reading.own and thing.tokens[typed - 1].sort):
            reading.subjects.append(Chunk("subject", thing.tokens[2:typed]))
            reading.chunks[0] = Chunk("object", thing.tokens[typed + 1 :])
            reading.chunks = [chunk for chunk in reading.chunks if chunk.tokens]
            if reading.chunks and reading.chunks[0].role == "aside":
                reading.chunks[0].role = "object"
            reading.sort, reading.change = "light", CHANGED


def _is_occasion(chunk: Chunk, reading: Reading) -> bool:
    """ "After the resize" says when, but "after 60 minutes" is a value."""
    if chunk.role == "after":
        return not chunk.is_measure and len(reading.chunks) > 1
    if chunk.role == "from" and chunk.is_when and not reading.has(*TARGETS, "until") and reading.sort != "change":
        # "From January" says when the value starts to hold.
        return any(other is not chunk and other.weight >= 3 for other in reading.chunks)
    return "ago" in chunk.terms or (chunk.role in ("starting", "following") and len(reading.chunks) > 1)


def _subject_only_acted(reading: Reading) -> bool:
    """In "finance cut the budget", who did it is no part of what changed."""
    verb, chunks = reading.verb, [chunk for chunk in reading.chunks if chunk.content]
    if len(chunks) < 2 or reading.passive or any(token.word in THEIRS for token in reading.clause.rest):
        return False
    if reading.sort == "choose":
        return (verb.is_past or verb.joined) and verb.word != "used" and reading.has("for", "as")
    return reading.sort == "change" and chunks[0].role == "object" and (chunks[0].definite or chunks[0].is_name)


def _change_in_words(reading: Reading) -> int:
    clause = reading.clause
    subject, rest = ([token.word for token in part if not token.sort] for part in (clause.subject, clause.rest))
    moved = reading.sort == "light" and rest[:1] in (["up"], ["down"], ["back"])
    if reading.sort in ("change", "replace") or "switch" in clause.cues or "new" in subject or moved:
        return CHANGED
    onwards = {"since", "starting", "effective"}
    dated = any(token.word in onwards | {"after", "following"} for token in clause.fronted[:1])
    dated |= any(token.word in ("new", "change") for token in clause.fronted)
    dated |= reading.verb.word == "made" and reading.own and reading.has("object") and reading.has("as")
    return NOW if dated or {*onwards, "new"} & set(rest) or reading.verb.lemma == lex.lemma("become") else NO_CHANGE


def _moves(reading: Reading) -> bool:
    """Whatever the verb, "whittled it down to 85", "went from A to B" and "relicensed it as MIT" tell of a change."""
    clause, verb = reading.clause, reading.verb
    words = {token.word for token in clause.rest}
    targets = [chunk for chunk in reading.chunks if chunk.role in TARGETS and chunk.content]
    done = (verb.is_past or verb.word == "set") and not clause.helper_words & {
        "is",
        "are",
        "am",
        "'m",
        "'re",
        "get",
        "gets",
    }
    done &= not clause.negated and verb.lemma not in lex.ACQUIRING - {"get"}
    if targets and reading.has("from", "off", "out") and (done or verb.word == ":"):
        return True
    again = verb.word.startswith("re") and (verb.lemma not in lex.VERBS or verb.lemma == lex.lemma("renew"))
    # "The nap has drifted to 2pm": a thing does not go anywhere, so it is its value that moves.
    drifted = bool(clause.subject) and clause.subject[0].word in lex.DEFINITE and any(c.is_measure for c in targets)
    acted_on = reading.has("object") or reading.passive or bool(words & lex.PARTICLES) or drifted
    if done and again and reading.own and not reading.has("object") and any(c.is_measure for c in reading.chunks):
        # "We remortgaged" is about the mortgage.
        reading.subjects = [Chunk("subject", [verb.read_as(verb.word[2:])])]
    valued = any(chunk.weight >= 2.5 for chunk in targets) or bool(targets and words & lex.PARTICLES)
    return done and ((valued and acted_on) or again or verb.lemma == "turn")


def _has_successor(reading: Reading) -> bool:
    """ "Dropped to 5" and "ditched Jenkins for Buildkite" do not merely end something."""
    rest = reading.clause.rest
    if rest and rest[0].word.endswith("ing") and not rest[0].sort:
        return False
    heads = {chunk.terms[-1] for chunk in reading.chunks if chunk.role == "object" and chunk.terms}
    for chunk in (chunk for chunk in reading.chunks if chunk.content):
        named = chunk.content[0].sort == sorts.NAME and len(chunk.content[0].word) > 2 and chunk.tokens[0].word != "the"
        if chunk.role in ("favouring", "onto", "into") or (chunk.role == "to" and chunk.is_measure):
            return True
        if chunk.role == "for" and heads and (named or chunk.terms[-1] in heads):
            return True
    return False
