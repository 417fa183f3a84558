"""From a turn's text to claims on slots."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

from memscope_store.capture import keeping, make_believe, planning, replies, third_person
from memscope_store.capture.dates import with_days
from memscope_store.capture.english.verbs import PAST
from memscope_store.capture.forms import slot_name
from memscope_store.capture.lanes import lane_of
from memscope_store.capture.link import DOUBTS, REPEATS, RETIRES, Link
from memscope_store.capture.own_words import Span
from memscope_store.capture.planning import Memory
from memscope_store.capture.replies import Earlier
from memscope_store.capture.sentences import own_sentences
from memscope_store.capture.shapes import typed_sentences
from memscope_store.capture.skimming import gives_a_value, skim
from memscope_store.capture.statements import Sentence, Statement, read_turn
from memscope_store.capture.values import value_of
from memscope_store.model.phrases import short
from memscope_store.model.turns import NOTE, Claim

HEDGED_CONFIDENCE = 0.4
_MASKED = re.compile(r"\*{4}")
_LONGEST_KEPT = 2000
_LONGEST_QUESTION = 160
# An assistant that says more than this unasked is explaining, not taking a note.
_LONGEST_NOTE_BY_ASSISTANT = 2

# So is one that lays its words out under headings, bold labels or numbered steps.
_LAID_OUT = re.compile(r"^(?:#{1,6} |\*\*|\d{1,2}[.)] |Step \d)", re.MULTILINE)


class Occasion(NamedTuple):
    role: str
    speaker: str | None
    day: date
    earlier: Earlier | None = None
    # The user has set up a role-play or the like, and has not ended it.
    pretending: bool = False
    # The agent has been running tools.
    at_work: bool = False


class Distiller:
    """Spans are in characters. Each claim must be decided before the next is asked for, which may build on it."""

    def __init__(self, text: str, occasion: Occasion, memory: Memory) -> None:
        self._text, self._occasion, self._memory = text, occasion, memory
        self._links: planning.Links = {}
        # What the claims of the sentence in hand record of the turn before.
        self._detail: dict[str, Any] = {}
        # What a note says in place of its sentence.
        self._wording: str | None = None
        self._asked: str | None = None
        self._turn = keeping.Turn(0)
        self.passed_over: str | None = None

    def claims(self) -> Iterator[Claim]:
        if self._occasion.role == "assistant":
            return iter(()) if self._occasion.pretending else self._from_assistant()
        return self._from_user()

    def _from_user(self) -> Iterator[Claim]:
        sentences, earlier = read_turn(self._text, self._in_earnest()), self._occasion.earlier
        question = None
        if earlier and earlier.role == "assistant":
            yield from self._agreed(earlier, sentences)
            question = replies.read_as_reply(sentences, earlier)
        self._plan(sentences)
        for n, sentence in enumerate(sentences):
            self._detail = question.detail if question else replies.antecedents(sentences[max(n - 1, 0) : n], sentence)
            self._asked = question.text if question else None
            claims = self._sentence(sentence)
            # The question is answered by the first sentence that gives something.
            question = question if n + 1 < replies.ANSWERING_SENTENCES else None
            for claim in claims:
                question = None
                yield claim

    def _in_earnest(self) -> list[Span]:
        typed = typed_sentences(self._text)
        meant = make_believe.in_earnest(self._text, typed, self._occasion.pretending)
        if len(meant) < len(typed):
            self.passed_over = make_believe.MOOD
        elif not typed and self._text.count("\n") > 1:
            self.passed_over = "pasted text"
        return meant

    def _from_assistant(self) -> Iterator[Claim]:
        """Unasked and brief, it is taking a note. Otherwise it is answering, and says little worth keeping."""
        about_user = third_person.speaks_of_user(self._text)
        if explaining := not about_user and self._is_explaining():
            sentences = skim(self._text, self._memory.names_a_slot)
        else:
            sentences = read_turn(third_person.first_person(self._text) if about_user else self._text)
        if sentences:
            self._plan(sentences)
        for sentence in sentences:
            if about_user or not (explaining or _is_a_report(sentence)):
                yield from self._sentence(sentence)
            else:
                yield from self._remarks(sentence)

    def _is_explaining(self) -> bool:
        replying = self._occasion.earlier is not None and self._occasion.earlier.role != "assistant"
        if replying or _LAID_OUT.search(self._text):
            return True
        return len(own_sentences(self._text)) > _LONGEST_NOTE_BY_ASSISTANT

    def _plan(self, sentences: list[Sentence]) -> None:
        self._links = planning.link_turn(sentences, self._occasion.speaker, self._memory)
        self._turn = keeping.Turn(len(sentences), self._occasion.at_work)

    def _remarks(self, sentence: Sentence) -> Iterator[Claim]:
        """A reply's word counts only on a slot that exists, or on something that it calls the user's."""
        for said in sentence.asserted:
            if not gives_a_value(said.clause, said.pair):
                continue
            if taken := _slot_taken(self._links[said]):
                yield self._on_slot(said, sentence.span_of([said]), taken)
            elif said.clause.subject[0].word == "your" and said.clause.verb.base == "be":
                yield self._first(said, sentence.span_of([said]))

    def _agreed(self, earlier: Earlier, sentences: list[Sentence]) -> Iterator[Claim]:
        """The proposal is read as the user's decision. Its receipt is the yes, which points to the proposal."""
        if not (yes := replies.agreement(self._text, sentences)) or not (found := replies.proposal(earlier.text)):
            return
        decision = Distiller(found.decision, self._occasion, self._memory)
        decision._wording = f"Agreed: {found.matter}"
        decision._detail = {"replies_to": [earlier.source, *found.span], "agreed": True}
        found.sentence.statements[0].replies_to = replies.topic_of(earlier)
        decision._plan([found.sentence])
        for claim in decision._sentence(found.sentence):
            yield claim._replace(start=yes[0], end=yes[1])

    def _sentence(self, sentence: Sentence) -> Iterator[Claim]:
        span, statements = (sentence.start, sentence.end), sentence.statements
        self.passed_over = self.passed_over or next((said.mood for said in statements), None)
        if _MASKED.search(self._text, *span):
            yield Claim(None, None, *span, gate="secret")
        elif not statements:
            if _is_worth_keeping_unparsed(sentence, self._text):
                yield self._whole([], span)
        elif rejecting := next((said for said in statements if said.rejected), None):
            yield from self._clauses(sentence, _choices(sentence, rejecting))
            yield self._rejection(rejecting, span)
        else:
            yield from self._clauses(sentence, statements)

    def _clauses(self, sentence: Sentence, statements: list[Statement]) -> Iterator[Claim]:
        """Clean clauses go to slots. The runs of clauses between them are kept whole if they are worth it."""
        for said in statements:
            if not self._links[said] and (mended := planning.correction(said, self._occasion.speaker, self._memory)):
                self._links[said] = [mended]
        for has_slot, run in groupby(statements, self._has_slot):
            for group in [[said] for said in run] if has_slot else [list(run)]:
                yield from self._group(group, sentence.span_of(group))

    def _group(self, group: list[Statement], span: Span) -> Iterator[Claim]:
        """What it states, and then what it retires or doubts."""
        links = [each for said in group for each in self._links[said]]
        taken = _slot_taken(links)
        if stated := self._stated(group, span, links):
            yield stated
        for each in links:
            if each is not taken and each.effect != REPEATS:
                yield _against(each, span, has_successor=stated is not None)

    def _has_slot(self, said: Statement) -> bool:
        is_clean = said.pair is not None and said.mood is None and not said.passing_figure
        return is_clean or _slot_taken(self._links[said]) is not None

    def _stated(self, group: list[Statement], span: Span, links: list[Link]) -> Claim | None:
        if taken := _slot_taken(links):
            return self._on_slot(group[0], span, taken)
        if same := next((each.fact for each in links if each.effect == REPEATS), None):
            return self._whole(group, span)._replace(slot=same.slot, value=same.value)
        if self._has_slot(group[0]):
            return self._first(group[0], span)
        if links:
            return None if _only_ends(group, links) else self._whole(group, span)
        return self._whole(group, span) if self._wording or self._is_worth_keeping(group, span) else None

    def _is_worth_keeping(self, group: list[Statement], span: Span) -> bool:
        introduces = self._text[span[1] - 1] == ":"
        turn = self._turn._replace(answers="replies_to" in self._detail)
        return not introduces and keeping.is_worth_keeping(group, turn)

    def _on_slot(self, said: Statement, span: Span, found: Link) -> Claim:
        fact = found.fact
        claim = self._claim([said], span, fact.slot, found.successor.text if found.successor else fact.value)
        # A slot keeps its lane unless the new words give one.
        claim = claim._replace(lane=claim.lane or fact.lane, detail={**self._detail, "link": found.ground})
        if found.effect == REPEATS:
            return claim
        return claim._replace(replaces=fact.value, correction="fix" in said.cues or found.names_old_value)

    def _first(self, said: Statement, span: Span) -> Claim:
        assert said.pair
        if not (name := slot_name(said.pair)):
            return self._whole([said], span)
        slot, many = self._speakers_own(short(name, 120), "{}'s {}"), said.pair.many or "also" in said.cues
        if self._memory.holds(slot) and not many:
            # The linker saw no sure rival here, so the name alone must not make one.
            return self._whole([said], span)
        return self._claim([said], span, slot, said.pair.value.text)._replace(kind="many" if many else None)

    def _whole(self, group: list[Statement], span: Span) -> Claim:
        words = self._wording or self._text[span[0] : span[1]]
        if self._asked and group and all(said.clause.verb_token is None for said in group):
            # "Sunday 3am" says nothing without its question.
            words = f"{words} (asked: “{short(self._asked, _LONGEST_QUESTION)}”)"
        claim = self._claim(group, span, "", words)
        text = str(claim.value)
        # Two long sentences may open alike, and must not share a slot for that.
        name = text if len(text) <= 400 else f"{text[:200]}…{text[-200:]}"
        return claim._replace(slot=self._speakers_own(name, "{}: {}"), kind=NOTE)

    def _speakers_own(self, slot: str, form: str) -> str:
        """A slot that holds another speaker's word is left to them."""
        speaker = self._occasion.speaker
        taken = speaker and any(fact.speaker not in (None, speaker) for fact in self._memory.holds(slot))
        return form.format(speaker, slot) if taken else slot

    def _claim(self, group: list[Statement], span: Span, slot: str, value: str) -> Claim:
        lane = next((lane for said in group if said.mood is None and (lane := lane_of(said))), None)
        confidence = HEDGED_CONFIDENCE if any("hedge" in said.cues for said in group) else 1.0
        return Claim(slot, with_days(value, self._occasion.day), *span, None, lane, confidence, detail=self._detail)

    def _rejection(self, said: Statement, span: Span) -> Claim:
        """It is filed under what it was for, or else under what was last spoken of."""
        assert said.rejected
        purposes = (value_of(phrase, self._text) for phrase in said.clause.after("for", "as"))
        last = (fact.slot for fact in self._memory.just_said()[:1] if not fact.whole)
        about = next((value.text for value in purposes if value), None) or next(last, "option")
        option = said.rejected.content
        return Claim(short(about, 120), self._text[option[0].start : option[-1].end], *span, rejected=True)


def _slot_taken(links: list[Link]) -> Link | None:
    """The link whose slot gets the statement's value."""
    on_slots = (each for each in links if not each.fact.whole)
    return next((each for each in on_slots if each.effect == REPEATS or each.successor), None)


def _against(found: Link, span: Span, *, has_successor: bool) -> Claim:
    """The writer fills in which fact the newer one is."""
    detail = {"link": found.ground, "newer": None} if has_successor else {"link": found.ground}
    doubts = found.effect == DOUBTS
    return Claim(found.fact.slot, found.fact.value, *span, retract=not doubts, suspects=doubts, detail=detail)


def _only_ends(group: list[Statement], links: list[Link]) -> bool:
    """Once Sentry is retired, "we dropped Sentry" leaves nothing to keep. A ban, a denial or a new choice does."""
    sure = all(each.effect == RETIRES for each in links)
    ends = (said.ended and not (said.offers or keeping.is_denial(said)) for said in group if said.frame.telling)
    return sure and all(ends)


def _is_worth_keeping_unparsed(sentence: Sentence, text: str) -> bool:
    words = text[sentence.start : sentence.end]
    return not sentence.asked and len(words) <= _LONGEST_KEPT and keeping.is_wordy(words)


def _choices(sentence: Sentence, rejecting: Statement) -> list[Statement]:
    """What follows a rejection is its reason, unless it gives what was chosen."""
    clean = (said for said in sentence.asserted if said.pair)
    return [said for said in clean if said.clause.start <= rejecting.clause.start or said.clause.by_speaker]


def _is_a_report(sentence: Sentence) -> bool:
    """The assistant's "I have fixed it" and "Added a test"."""
    clauses = (said.clause for said in sentence.statements)
    return any(clause.pronoun == "i" or (not clause.subject and clause.verb.form == PAST) for clause in clauses)
