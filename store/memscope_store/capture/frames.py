"""Read one clause as a statement."""

from functools import partial

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.changes import note_change
from memscope_store.capture.chunks import Chunk, chunked
from memscope_store.capture.clauses import Clause
from memscope_store.capture.compare import PEOPLE
from memscope_store.capture.draft import CIRCUMSTANCES, THEIRS, Draft, phrases
from memscope_store.capture.endings import ending
from memscope_store.capture.lanes import lane_of
from memscope_store.capture.naming import slot_name
from memscope_store.capture.statements import Frame, Offer, Statement
from memscope_store.capture.values import value_of

# "For a test" and "temporarily" make even a change a passing one.
_TRYING = lex.forms("for as temporarily locally")
_SEVERAL = lex.concepts(lex.SEVERAL)
_POINTING_BACK = lex.THIRD_PERSON | {"that", "this", "these", "those", "mine", "ours"}


def read(clause: Clause, text: str, speaker: str | None = None) -> Statement:
    draft = Draft(clause, text)
    note_change(draft)
    statement = ending(draft) or _statement(draft, value_of(draft))
    cues, frame, verb = clause.cues, statement.frame, draft.verb
    statement.adds = "also" in cues or verb.lemma == "add" or any(token.word == "besides" for token in clause.rest)
    statement.adds |= frame.arity == "many" and any(token.word == "new" for token in clause.subject)
    statement.adds |= (
        any(token.cue == "once" and token.word in ("next", "tomorrow") for token in clause.tokens)
        and not statement.change
    )
    statement.corrects, statement.hedged = "fix" in cues, "hedge" in cues
    statement.leans_back = all(token.word in _POINTING_BACK for token in clause.subject)
    statement.happened = verb.is_past and not clause.helper_words & {"is", "are", "am", "'m", "'re"}
    statement.offers = partial(_offers, clause, text)
    statement.lane = lane_of(clause, frame, verb)
    # "We switched today" lasts; "it is cancelled this week" and "it moved to ten today" do not.
    lasting = statement.happened and statement.change and not frame.parts.keys() & sorts.WHENS
    lasting = (lasting and not any(t.cue == "once" and t.word in _TRYING for t in clause.tokens)) or any(
        token.word == "new" for token in clause.subject
    )
    frame.passing = "once" in cues and not lasting
    if any(token.word in ("i", "my", "me") for token in clause.tokens if not token.cue):
        frame.speaker = speaker
    return statement


def _offers(clause: Clause, text: str) -> list[Offer]:
    return [
        Offer(run.shown(text), run.parts)
        for chunk in chunked(clause.rest)
        # "Renewed my passport, good until 2036": an afterthought may hold the figure.
        if (chunk.role not in ("from", "versus", "off", "out", *CIRCUMSTANCES) or _is_afterthought(chunk))
        and (run := Chunk("", chunk.typed_run)).tokens
    ]


def _is_afterthought(chunk: Chunk) -> bool:
    return (
        chunk.role == "aside" and chunk.is_measure and not any(token.word in ("from", "was") for token in chunk.tokens)
    )


def _statement(draft: Draft, value: list[Chunk]) -> Statement:
    clause = draft.clause
    topic = [chunk for chunk in (*draft.subjects, *draft.chunks, *draft.fronted) if chunk.content]
    parts: dict[str, list[str]] = {}
    for chunk in value:
        for sort, terms in chunk.parts.items():
            parts.setdefault(sort, []).extend(terms)
    preposition = value[0].role if value and value[0].role in lex.PREPOSITIONS else ""
    frame = Frame(phrases(topic), draft.relation, preposition, parts, negated=clause.negated)
    frame.others = any(chunk.role == "object" and chunk.tokens[0].word in THEIRS for chunk in topic)
    frame.arity = _arity(draft, frame, value)
    statement = Statement(frame, clause.start, clause.end, change=draft.change)
    statement.old = {term for chunk in draft.old for terms in chunk.parts.values() for term in terms}
    if parts and not clause.negated:
        words = [token for chunk in value for token in chunk.tokens]
        statement.value = Chunk("", words).shown(draft.text)
        statement.common_value = words[0].word in ("a", "an", "the") and not any(token.sort for token in words)
        statement.name = slot_name(draft, topic, frame)
    return statement


def _names_one(frame: Frame) -> bool:
    """ "Nico is my cousin" names one of them. "My cousin is in Rome" does not."""
    return not frame.preposition and (frame.parts.keys() == {sorts.NAME} or not frame.topic & PEOPLE)


def _describes(draft: Draft, value: list[Chunk]) -> bool:
    words = [token for chunk in value for token in chunk.content]
    origin = draft.named_subject and len(words) == 1 and words[0].word.endswith(lex.ORIGIN_ENDINGS)
    return origin or not any(token.sort for token in words[-1:])


def _arity(draft: Draft, frame: Frame, value: list[Chunk]) -> str:
    counted = bool(frame.parts.keys() & sorts.MEASURES)
    if frame.relation in lex.STANCES.values() or "allergy" in frame.topic:
        return "many"
    pairs_up = draft.verb.lemma in ("work", "talk") and frame.preposition in ("with", "to") and bool(frame.phrases)
    taken_up = bool(draft.clause.helper_words & {"started", "began"}) and not frame.phrases and draft.sort == "open"
    if "can" in draft.clause.helper_words or pairs_up or taken_up:
        return "one" if counted else "many"
    if not frame.relation and frame.topic - {"user"} and frame.topic - {"user"} <= _SEVERAL and _names_one(frame):
        return "many"
    if draft.sort == "many":
        tallied = "number" in frame.parts and sorts.WORD in frame.parts and sorts.NAME not in frame.parts
        return (
            "one" if tallied or "size" in frame.parts or (counted and draft.passive) else "open" if counted else "many"
        )
    if frame.relation == "work" and frame.preposition == "as":
        return "one"
    if counted:
        return "one"
    if draft.sort == "open":
        return "open"
    if draft.inverted or any(phrase.role in ("for", "as") for phrase in frame.phrases):
        return "one"
    described = bool(value) and value[0].tokens[0].word in ("a", "an") and sorts.NAME not in frame.parts
    vague = not frame.phrases and frame.relation in ("", "go", "work", "owner")
    # A person or a named thing is many things at once: "Ana is diabetic", "Ana is left-handed".
    someone = draft.named_subject or any(phrase.terms[-1] in PEOPLE for phrase in frame.phrases[:1])
    described |= someone and not frame.relation and _describes(draft, value)
    return "open" if draft.sort == "choose" or described or vague or sorts.QUALITY in frame.parts else "one"
