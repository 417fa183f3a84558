"""From a turn's text to claims on slots."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Protocol

from memscope_store.capture import link
from memscope_store.capture.compare import same_subject
from memscope_store.capture.link import Link
from memscope_store.capture.prose import Sentence, read_sentences
from memscope_store.capture.statements import ENDS, REJECTS, Frame, Known, Statement
from memscope_store.capture.version import frame_version
from memscope_store.model.phrases import short
from memscope_store.model.turns import NOTE, Claim

HEDGED_CONFIDENCE = 0.4
_MASKED = re.compile(r"\*{4}")
_SORT_LABELS = {"money": "price", "name": "which", "word": "what", "quality": "state"}


class Memory(Protocol):
    """The current facts of the turn's scope."""

    def about(self, terms: set[str]) -> list[Known]: ...

    def just_said(self) -> list[Known]:
        """Those of this conversation, the latest first."""

    def holds(self, slot: str) -> list[Known]: ...


class Distiller:
    """Spans are in characters. Each claim must be decided before the next is asked for, which may build on it."""

    def __init__(self, text: str, role: str, speaker: str | None, memory: Memory) -> None:
        self._text, self._role, self._speaker, self._memory = text, role, speaker, memory
        self.passed_over: str | None = None

    def claims(self, skipped: list[tuple[int, int]]) -> Iterator[Claim]:
        for sentence in read_sentences(self._text, skipped, self._speaker, by_user=self._role != "assistant"):
            self.passed_over = self.passed_over or sentence.mood
            if _MASKED.search(self._text, sentence.start, sentence.end) and not sentence.statements:
                yield Claim(None, None, sentence.start, sentence.end, gate="secret")
            yield from self._sentence(sentence)

    def _sentence(self, sentence: Sentence) -> Iterator[Claim]:
        kept_whole = False
        for statement in sentence.statements:
            if statement.act == REJECTS:
                yield self._rejection(statement, sentence)
                continue
            links = self._links(statement)
            if statement.act == ENDS and links and statement.successor:
                # "Sold the Fiesta, I drive a Leaf now" is one replacement, which the second clause makes.
                heir = statement.successor
                if link.inherits(heir, links[0].fact):
                    heir.heir_to, heir.start = links[0], min(statement.start, heir.start)
                    continue
            lead = links[0] if links else None
            if lead and lead.offer:
                statement.value, statement.frame = lead.offer.value, replace(statement.frame, parts=lead.offer.parts)
            takes_slot = (
                lead is not None and lead.effect != link.RETIRES and not lead.fact.whole and bool(statement.value)
            )
            if lead and lead.effect == link.REPEATS and not takes_slot:
                links = []
            for retired in links[takes_slot:]:
                if retired.effect != link.REPEATS and not (takes_slot and lead and retired.fact.slot == lead.fact.slot):
                    yield _retraction(statement, retired)
            if lead and takes_slot:
                yield self._linked(statement, lead)
            elif statement.name and statement.value and statement.durable:
                yield self._first(statement)
            elif statement.durable and not (links and statement.frame.negated) and not kept_whole:
                kept_whole = True
                yield self._whole(statement, sentence)

    def _links(self, statement: Statement) -> list[Link]:
        if statement.heir_to:
            return [statement.heir_to._replace(effect=link.REPLACES)]
        if statement.corrects and not statement.frame.phrases and statement.value:
            just_said = (fact for fact in self._memory.just_said() if link.could_correct(statement, fact))
            if fact := next(just_said, None):
                return [Link(fact, link.REPLACES, 0, "it corrects what was just said")]
        return link.best_links(statement, self._memory.about(link.search_terms(statement)))

    def _linked(self, statement: Statement, found: Link) -> Claim:
        fact, repeats = found.fact, found.effect == link.REPEATS
        frame = replace(fact.frame, parts=statement.frame.parts)
        claim = _claim(statement, fact.slot, fact.value if repeats else statement.value, frame, found.ground)
        # A slot keeps its lane unless the new words give one.
        claim = claim._replace(lane=statement.lane or fact.lane)
        if repeats:
            return claim
        return claim._replace(replaces=fact.value, correction=statement.corrects or found.names_old_value)

    def _first(self, statement: Statement) -> Claim:
        frame, name = statement.frame, short(statement.name, 120)
        collects = statement.adds or frame.arity == "many" or (frame.arity == "open" and not frame.phrases)
        if not (taken := self._memory.holds(name)):
            return _claim(statement, name, statement.value, frame)._replace(kind="many" if collects else None)
        # The linker saw no rival here, so the name alone must not make one.
        if frame.speaker and taken[0].frame.speaker not in (None, frame.speaker):
            return self._first(replace(statement, name=f"{frame.speaker}'s {name}"))
        if not collects and frame.arity == "one":
            sort = next(iter(frame.parts), "")
            label = "for now" if frame.passing else "unsure" if statement.hedged else _SORT_LABELS.get(sort, sort)
            if not self._memory.holds(other := f"{name} ({label})"):
                return _claim(statement, other, statement.value, frame)
        return _claim(statement, name, statement.value, frame)._replace(kind="many")

    def _whole(self, statement: Statement, sentence: Sentence) -> Claim:
        # A note must not hold the value of a slot, or it would outlive that value.
        alone = not any(other.name and other.value for other in sentence.statements if other is not statement)
        start, end = (sentence.start, sentence.end) if alone else (statement.start, statement.end)
        text = self._text[start:end]
        # Two long sentences may open alike, and must not share a slot for that.
        name = text if len(text) <= 400 else f"{text[:200]}…{text[-200:]}"
        frame = statement.frame if statement.act != ENDS else Frame()
        claim = _claim(statement, name, text, frame)
        return claim._replace(start=start, end=end, kind=NOTE)

    def _rejection(self, statement: Statement, sentence: Sentence) -> Claim:
        near = self._memory.about(statement.frame.topic) if statement.frame.phrases else self._memory.just_said()[:1]
        about = next((fact.slot for fact in near if not fact.whole and same_subject(statement.frame, fact.frame)), None)
        name = about or short(statement.name, 120) or "option"
        return Claim(name, statement.value, sentence.start, sentence.end, rejected=True)


def _claim(statement: Statement, slot: str, value: str, frame: Frame, ground: str | None = None) -> Claim:
    detail: dict[str, Any] = {
        "frame": frame.stored(),
        "frame_version": frame_version(),
        "words": " ".join(sorted(link.index_terms(frame))),
    }
    if ground:
        detail["link"] = ground
    confidence = HEDGED_CONFIDENCE if statement.hedged else 1.0
    gate = "secret" if _MASKED.search(value) else None
    return Claim(
        slot, value, statement.start, statement.end, None, statement.lane, confidence, gate=gate, detail=detail
    )


def _retraction(statement: Statement, found: Link) -> Claim:
    fact = found.fact
    return Claim(fact.slot, fact.value, statement.start, statement.end, retract=True, detail={"link": found.ground})
