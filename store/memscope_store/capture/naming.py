"""A slot's name."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture.chunks import Chunk
from memscope_store.capture.draft import Draft
from memscope_store.capture.statements import Frame

_NOUN_RELATIONS = lex.forms("home employer manager car name likes dislikes salary weight price")


def slot_name(draft: Draft, topic: list[Chunk], frame: Frame) -> str:
    """The slot's name, in the speaker's own words where they serve."""

    def shown(chunk: Chunk) -> str:
        text = "age" if chunk.terms == (lex.lemma("age"),) else chunk.shown(draft.text)
        opening = chunk.tokens[0].start == draft.clause.tokens[0].start and not draft.named_subject
        return text[0].lower() + text[1:] if opening and text[1:2].islower() and chunk.content[0].sort is None else text

    subjects = [
        (f"{c.role} " if n and c.role in lex.PREPOSITIONS else "") + shown(c)
        for n, c in enumerate(topic)
        if c in draft.subjects
    ]
    others = [chunk for chunk in topic if chunk not in draft.subjects]
    relation = frame.relation.rstrip("?")
    if draft.inverted:
        return " ".join([*((f"{c.role} " if n else "") + shown(c) for n, c in enumerate(others)), relation]).strip()
    if relation in _NOUN_RELATIONS:
        verb = [] if any(relation in chunk.terms for chunk in topic) else [relation]
    elif relation or not topic:
        verb = [_verb_words(draft, frame)]
    else:
        verb = []
    tail = [
        (f"{c.role} " if (subjects or verb or n) and c.role in lex.PREPOSITIONS else "") + shown(c)
        for n, c in enumerate(others)
    ]
    ending = [frame.preposition] if verb and relation not in _NOUN_RELATIONS and draft.sort != "change" else []
    return " ".join(part for part in (*subjects, *verb, *tail, *ending) if part)


def _verb_words(draft: Draft, frame: Frame) -> str:
    speaker = draft.clause.subject[0].word if draft.clause.subject else "i"
    if draft.sort == "light":
        return {"i": "user is", "we": "we are"}.get(speaker, f"{speaker} is")
    if frame.relation == "hav" and draft.own:
        return "we have" if speaker == "we" else "user has"
    if frame.relation in ("", "prefer"):
        return "prefers" if frame.relation else "uses"
    return draft.text[draft.verb.start : draft.verb.end].lower()
