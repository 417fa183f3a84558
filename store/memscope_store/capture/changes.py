"""Whether a clause tells of a change, and what it says was there before."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.chunks import Chunk
from memscope_store.capture.draft import CIRCUMSTANCES, TARGETS, THEIRS, Draft
from memscope_store.capture.statements import CHANGED, NO_CHANGE, NOW

_GETTING = lex.lemmas("have get find hire see use")
_SUCCEEDING = ("new", "different", "cheaper", "better")
_COLLECTED = lex.SEVERAL | lex.lemmas("dog cat puppy kitten baby")
_ENGAGING = lex.lemmas("have hire take sign recruit engage")
_DEVOLVING = lex.lemmas("pass fall")
_COMPARING = lex.lemmas("prefer choose pick like")


def note_change(draft: Draft) -> None:
    """Find what says that something changed, and the old value if it is named. Drop who did it, and when."""
    clause, verb = draft.clause, draft.verb
    _note_new_home(draft)
    _note_purpose(draft)
    _note_newcomer(draft)
    draft.take(*CIRCUMSTANCES)
    draft.chunks = [chunk for chunk in draft.chunks if not _is_occasion(chunk, draft)]
    if verb.lemma == "takeover":
        draft.change, draft.old, draft.sort = CHANGED, draft.take("from"), "one"
    if verb.lemma in _ENGAGING and (verb.is_past or verb.word == "have") and draft.has("object") and draft.has("as"):
        draft.sort = "choose"
        draft.change = max(draft.change, NOW * any(chunk.role == "as" and chunk.definite for chunk in draft.chunks))
    if verb.lemma in _DEVOLVING and verb.is_past and not draft.own and draft.has("to") and not draft.has("object"):
        draft.sort = "change"
    if draft.sort == "stop" and _has_successor(draft):
        draft.sort = "change" if any(c.role == "to" and c.is_measure for c in draft.chunks) else "replace"
    elif draft.sort in ("open", "light", "one") and _moves(draft):
        draft.sort = "change"
    if _subject_only_acted(draft):
        draft.subjects = []
    draft.change = max(draft.change, _change_in_words(draft))
    if len(draft.chunks) > 1 and (draft.change == CHANGED or any(t.word in ("up", "down") for t in clause.rest)):
        draft.old += draft.take("from", "off", "out")
    compares = verb.lemma in _COMPARING and draft.has("object")
    draft.old += draft.take("versus", *(("over", "to") if compares else ()))
    if verb.is_past and not draft.passive and not any(c.is_when and c.role in TARGETS for c in draft.chunks):
        undated = [chunk for chunk in draft.chunks if not (chunk.is_when and chunk.role in ("on", "in", "at"))]
        draft.chunks = undated or draft.chunks


def _note_new_home(draft: Draft) -> None:
    """ "The wiki's new home is Notion" is about the wiki."""
    for n, chunk in enumerate(draft.subjects):
        if [token.word for token in chunk.tokens[-3:]] == ["'s", "new", "home"]:
            draft.subjects[n] = Chunk(chunk.role, chunk.tokens[:-3])


def _note_purpose(draft: Draft) -> None:
    """ "They sent me a MacBook to replace the ThinkPad" is a replacement, whatever its first verb."""
    for chunk in draft.chunks:
        if chunk.role == "aside" and len(chunk.tokens) > 1 and chunk.tokens[0].word in ("replace", "replacing"):
            draft.old, draft.subjects, draft.sort = [Chunk("object", chunk.tokens[1:])], [], "light"
            draft.change = CHANGED


def _note_newcomer(draft: Draft) -> None:
    """ "We have a new cleaner, Bea" says what "our new cleaner is Bea" does."""
    thing = draft.chunks[0] if draft.chunks and draft.verb.lemma in _GETTING else None
    if not thing or len(thing.tokens) < 3 or thing.tokens[0].word != "a" or thing.tokens[1].word not in _SUCCEEDING:
        return
    if not thing.content:
        return
    if not any(token.sort for token in thing.tokens[:-1]) and thing.content[-1].lemma not in _COLLECTED:
        typed = next((n for n, token in enumerate(thing.tokens) if token.word == ","), len(thing.tokens))
        if typed > 2 and not (draft.own and thing.tokens[typed - 1].sort):
            draft.subjects.append(Chunk("subject", thing.tokens[2:typed]))
            draft.chunks[0] = Chunk("object", thing.tokens[typed + 1 :])
            draft.chunks = [chunk for chunk in draft.chunks if chunk.tokens]
            if draft.chunks and draft.chunks[0].role == "aside":
                draft.chunks[0].role = "object"
            draft.sort, draft.change = "light", CHANGED


def _is_occasion(chunk: Chunk, draft: Draft) -> bool:
    """ "After the resize" says when, but "after 60 minutes" is a value."""
    if chunk.role == "after":
        return not chunk.is_measure and len(draft.chunks) > 1
    if chunk.role == "from" and chunk.is_when and not draft.has(*TARGETS, "until") and draft.sort != "change":
        # "From January" says when the value starts to hold.
        return any(other is not chunk and other.weight >= 3 for other in draft.chunks)
    return "ago" in chunk.terms or (chunk.role in ("starting", "following") and len(draft.chunks) > 1)


def _subject_only_acted(draft: Draft) -> bool:
    """In "finance cut the budget", who did it is no part of what changed."""
    verb, chunks = draft.verb, [chunk for chunk in draft.chunks if chunk.content]
    if len(chunks) < 2 or draft.passive or any(token.word in THEIRS for token in draft.clause.rest):
        return False
    if draft.sort == "choose":
        return (verb.is_past or verb.joined) and verb.word != "used" and draft.has("for", "as")
    return draft.sort == "change" and chunks[0].role == "object" and (chunks[0].definite or chunks[0].is_name)


def _change_in_words(draft: Draft) -> int:
    clause = draft.clause
    subject, rest = ([token.word for token in part if not token.sort] for part in (clause.subject, clause.rest))
    moved = draft.sort == "light" and rest[:1] in (["up"], ["down"], ["back"])
    if draft.sort in ("change", "replace") or "switch" in clause.cues or "new" in subject or moved:
        return CHANGED
    onwards = {"since", "starting", "effective"}
    dated = any(token.word in onwards | {"after", "following"} for token in clause.fronted[:1])
    dated |= any(token.word in ("new", "change") for token in clause.fronted)
    dated |= draft.verb.word == "made" and draft.own and draft.has("object") and draft.has("as")
    return NOW if dated or {*onwards, "new"} & set(rest) or draft.verb.lemma == lex.lemma("become") else NO_CHANGE


def _moves(draft: Draft) -> bool:
    """Whatever the verb, "whittled it down to 85", "went from A to B" and "relicensed it as MIT" tell of a change."""
    clause, verb = draft.clause, draft.verb
    words = {token.word for token in clause.rest}
    targets = [chunk for chunk in draft.chunks if chunk.role in TARGETS and chunk.content]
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
    if targets and draft.has("from", "off", "out") and (done or verb.word == ":"):
        return True
    again = verb.word.startswith("re") and (verb.lemma not in lex.VERBS or verb.lemma == lex.lemma("renew"))
    # "The nap has drifted to 2pm": a thing does not go anywhere, so it is its value that moves.
    drifted = bool(clause.subject) and clause.subject[0].word in lex.DEFINITE and any(c.is_measure for c in targets)
    acted_on = draft.has("object") or draft.passive or bool(words & lex.PARTICLES) or drifted
    if done and again and draft.own and not draft.has("object") and any(c.is_measure for c in draft.chunks):
        # "We remortgaged" is about the mortgage.
        draft.subjects = [Chunk("subject", [verb.read_as(verb.word[2:])])]
    valued = any(chunk.weight >= 2.5 for chunk in targets) or bool(targets and words & lex.PARTICLES)
    return done and ((valued and acted_on) or again or verb.lemma == "turn")


def _has_successor(draft: Draft) -> bool:
    """ "Dropped to 5" and "ditched Jenkins for Buildkite" do not merely end something."""
    rest = draft.clause.rest
    if rest and rest[0].word.endswith("ing") and not rest[0].sort:
        return False
    heads = {chunk.terms[-1] for chunk in draft.chunks if chunk.role == "object" and chunk.terms}
    for chunk in (chunk for chunk in draft.chunks if chunk.content):
        named = chunk.content[0].sort == sorts.NAME and len(chunk.content[0].word) > 2 and chunk.tokens[0].word != "the"
        if chunk.role in ("favouring", "onto", "into") or (chunk.role == "to" and chunk.is_measure):
            return True
        if chunk.role == "for" and heads and (named or chunk.terms[-1] in heads):
            return True
    return False
