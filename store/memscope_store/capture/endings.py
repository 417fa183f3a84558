"""Clauses that end something, or turn an option down."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture.chunks import Chunk, term
from memscope_store.capture.draft import TARGETS, THEIRS, Draft, phrases
from memscope_store.capture.statements import CHANGED, ENDS, REJECTS, Frame, Statement
from memscope_store.capture.tokens import Token

_OVER = lex.forms("off over dead history cancelled canceled obsolete out void canned finished")
_OURS = ("me", "my", "our", "us")
_MISLAYING = lex.lemmas("leave drop lose forget")
_DEPARTING = lex.lemmas("leave quit resign")
_LEAVE, _LOSE = lex.lemma("leave"), lex.lemma("lose")
_ARRANGEMENTS = lex.concepts(
    lex.PEOPLE
    | lex.GENERIC_NOUNS
    | lex.lemmas("job contract subscription licence course module minor major habit insurance funding access dog cat")
)
_HOLDING = lex.concepts(lex.lemmas("valid true correct relevant applicable available necessary accurate active case"))
_LIFTING = lex.lemmas("lift pull")
_RUNNING_OUT = lex.lemmas("end expire close finish")


def ending(draft: Draft) -> Statement | None:
    """The statement, if the clause turns an option down or says that something no longer holds."""
    clause = draft.clause
    if draft.sort == "reject" or (clause.negated and draft.verb.joined and draft.sort == "choose"):
        return _rejection(draft)
    stops, over = _stops(draft), _is_over(draft)
    if not (stops or over or _is_no_more(draft)):
        return None
    about = [chunk for chunk in draft.chunks if chunk.role in ("about", "of")]
    holds = all(term in _HOLDING for chunk in draft.chunks if chunk not in about for term in chunk.terms)
    if (draft.verb.lemma == "be" or draft.verb.word == "'s") and (over or holds):
        draft.chunks = about
    if stops and not draft.passive and not draft.named_subject and any(t.word in _OURS for t in clause.rest):
        draft.subjects = []
    if stops and draft.verb.lemma not in _DEPARTING and not draft.passive and draft.has("object"):
        # In "Acme fired forty people" it is not Acme that has ended.
        agent = draft.named_subject or any(
            chunk.terms[-1:] and chunk.content[-1].lemma in lex.AUTHORITIES for chunk in draft.subjects
        )
        draft.subjects = [] if agent and not _acts_on_itself(draft) else draft.subjects
    if draft.verb.lemma in lex.DISREGARDING:
        start = next((n for n, chunk in enumerate(draft.chunks) if chunk.role == "about"), 0)
        draft.chunks = draft.chunks[start:]
    relation = "" if stops or over or draft.sort in ("stop", "light", "choose") else _relation(draft.verb)
    first = draft.chunks[0].tokens if draft.chunks else []
    if stops and len(clause.rest) > 1 and first and first[0].word.endswith("ing") and first[0].lemma in lex.VERBS:
        # In "stopped taking the train" the second verb is the one that ended.
        inner = first[0]
        draft.chunks[0] = Chunk(draft.chunks[0].role, first[1:])
        relation = "" if lex.VERBS[inner.lemma] in ("light", "choose") else _relation(inner)
    elif draft.verb.lemma in lex.DISREGARDING and len(first) > 1 and first[0].word.endswith("ing"):
        draft.chunks[0] = Chunk("object", first[1:])
    chunks = [chunk for chunk in (*draft.subjects, *draft.fronted, *draft.chunks) if chunk.role != "aside"]
    return Statement(Frame(phrases(chunks), relation, negated=True), clause.start, clause.end, act=ENDS, change=CHANGED)


def _relation(verb: Token) -> str:
    return lex.STANCES.get(verb.lemma) or term(verb)


def _acts_on_itself(draft: Draft) -> bool:
    return any(token.word in THEIRS or token.word.endswith("ing") for token in draft.clause.rest[:1])


def _is_mishap(draft: Draft) -> bool:
    """These verbs tell of a bad day as often as of an end, so they need an object that can end."""
    verb, rest = draft.verb, draft.clause.rest
    thing = next((chunk for chunk in draft.chunks if chunk.role == "object" and chunk.content), None)
    if verb.lemma == "forget":
        return verb.word != "forget" or [token.word for token in draft.clause.subject] not in ([], ["you"])
    if verb.lemma == "die":
        return any(chunk.content[-1].lemma in lex.DEVICES for chunk in draft.subjects if chunk.content)
    if verb.lemma == "stop" and not draft.own and rest and rest[0].word in ("working", "responding", "loading"):
        return not draft.has("at", "for", "here", "on", "with")
    if verb.lemma == "stop" and any(c.role == "at" and c.is_measure for c in draft.chunks):
        return True
    if thing and thing.tokens[0].word in ("a", "an", "some"):
        return True
    if verb.lemma == _LEAVE and thing:
        return thing.tokens[0].word in ("early", "late")
    mine = thing is not None and thing.tokens[0].word == "my"
    if verb.lemma == _LOSE or (verb.lemma == "drop" and mine):
        return not (thing and (thing.is_name or draft.has("as") or thing.terms[-1] in _ARRANGEMENTS))
    return False


def _stops(draft: Draft) -> bool:
    verb, clause = draft.verb, draft.clause
    if clause.negated and verb.lemma in lex.RENEWING and not clause.imperative:
        return True
    # "Traded the Corolla in" names no successor.
    if draft.sort == "replace" and verb.joined and draft.own and len(draft.chunks) == 1:
        return True
    if clause.helper_words & {"keep", "keeps", "kept"}:
        return False
    if draft.sort != "stop" or draft.clause.negated or (verb.word.endswith("s") and not draft.own):
        return False
    if draft.passive and verb.word == "retired":
        return not any(token.lemma in lex.PEOPLE for token in draft.clause.subject)
    if verb.joined or draft.passive:
        return True
    # "Left the car at the garage", "dropped it off" and "Kafka dropped a message" end nothing.
    placed = verb.lemma in _MISLAYING and (
        draft.has("at", "to", "off") or any(t.word == "off" for t in draft.clause.rest)
    )
    return not (placed or _is_mishap(draft))


def _is_over(draft: Draft) -> bool:
    verb, words = draft.verb, [token.word for token in draft.clause.rest if token.is_word]
    if verb.lemma == "be" or verb.word == "'s":
        words = words[:-2] if words[-2:] in (["for", "me"], ["for", "us"]) else words
        if words == ["out"] and draft.named_subject:
            # "Lee is out" may mean for lunch, unless something follows to say who is in.
            return any(map(str.isalpha, draft.text[draft.clause.end :][:10]))
        if draft.clause.negated:
            return words[:1] in (["happening"], ["going"]) and len(words) < 3
        return words[:1] == ["gone"] or (len(words) == 1 and words[0] in _OVER)
    if verb.word == "going":
        return draft.clause.negated and words == ["ahead"]
    if verb.lemma in _LIFTING:
        return verb.is_past and draft.passive and not draft.has(*TARGETS)
    return (
        verb.lemma in _RUNNING_OUT
        and verb.is_past
        and not any(chunk.is_measure and chunk.role not in ("in", "on") for chunk in draft.chunks)
    )


def _is_no_more(draft: Draft) -> bool:
    clause = draft.clause
    opening = next((token.word for token in clause.rest), "")
    denied = opening == "no" or (clause.negated and not clause.imperative and draft.sort != "stop")
    came_off = draft.verb.lemma == "be" and opening == "off" and draft.own
    return "ended" in clause.cues or came_off or (denied and bool(clause.cues & {"now", "news"}))


def _rejection(draft: Draft) -> Statement:
    chunks = [chunk for chunk in (*draft.subjects, *draft.fronted, *draft.chunks) if chunk.content]
    option = max(chunks, key=lambda chunk: chunk.weight + 2 * (chunk.role in ("subject", "object")), default=None)
    topic = [chunk for chunk in chunks if chunk is not option]
    name, value = " ".join(chunk.shown(draft.text) for chunk in topic), option.shown(draft.text) if option else ""
    return Statement(Frame(phrases(topic)), draft.clause.start, draft.clause.end, name, value, REJECTS)
