"""A slot's name."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture.chunks import Chunk
from memscope_store.capture.reading import Reading
from memscope_store.capture.statements import Frame

_NOUN_RELATIONS = lex.forms("home employer manager car name likes dislikes salary weight price")


def slot_name(reading: Reading, topic: list[Chunk], frame: Frame) -> str:
    """The slot's name, in the speaker's own words where they serve."""

    def shown(chunk: Chunk) -> str:
        text = "age" if chunk.terms == (lex.lemma("age"),) else chunk.shown(reading.text)
        opening = chunk.tokens[0].start == reading.clause.tokens[0].start and not reading.named_subject
        return text[0].lower() + text[1:] if opening and text[1:2].islower() and chunk.content[0].sort is None else text

    subjects = [
        (f"{c.role} " if n and c.role in lex.PREPOSITIONS else "") + shown(c)
        for n, c in enumerate(topic)
        if c in reading.subjects
    ]
    others = [chunk for chunk in topic if chunk not in reading.subjects]
    relation = frame.relation.rstrip("?")
    if reading.inverted:
        return " ".join([*((f"{c.role} " if n else "") + shown(c) for n, c in enumerate(others)), relation]).strip()
    if relation in _NOUN_RELATIONS:
        verb = [] if any(relation in chunk.terms for chunk in topic) else [relation]
    elif relation or not topic:
        verb = [_verb_words(reading, frame)]
    else:
        verb = []
    tail = [
        (f"{c.role} " if (subjects or verb or n) and c.role in lex.PREPOSITIONS else "") + shown(c)
        for n, c in enumerate(others)
    ]
    ending = [frame.preposition] if verb and relation not in _NOUN_RELATIONS and reading.sort != "change" else []
    return " ".join(part for part in (*subjects, *verb, *tail, *ending) if part)


def _verb_words(reading: Reading, frame: Frame) -> str:
    speaker = reading.clause.subject[0].word if reading.clause.subject else "i"
    if reading.sort == "light":
        return {"i": "user is", "we": "we are"}.get(speaker, f"{speaker} is")
    if frame.relation == "hav" and reading.own:
        return "we have" if speaker == "we" else "user has"
    if frame.relation in ("", "prefer"):
        return "prefers" if frame.relation else "uses"
    return reading.text[reading.verb.start : reading.verb.end].lower()
