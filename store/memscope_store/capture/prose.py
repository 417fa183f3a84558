"""Read a turn sentence by sentence, letting each clause lean on the one before."""

from dataclasses import dataclass, field, replace
from itertools import islice

from memscope_store.capture import clauses, frames, mood, segments, sorts
from memscope_store.capture import lexicon as lex
from memscope_store.capture.chunks import Chunk, chunked
from memscope_store.capture.clauses import Clause
from memscope_store.capture.compare import comparable
from memscope_store.capture.neighbours import note_complaint, note_neighbours
from memscope_store.capture.statements import CHANGED, ENDS, NOW, REJECTS, STATES, Frame, Phrase, Statement
from memscope_store.capture.tokens import Token, tokenize

# These keep capture's time linear in the text. What lies beyond them is stored, but not read.
MOST_SENTENCES = 1000
_LONGEST_PARSED = 600
_LONGEST_KEPT = 2000
_TURN_CUES = {"fix", "news", "hedge"}
_CHATTING = lex.CHATTER - lex.lemmas("do bite meet")
_SMALL_TALK = _CHATTING | lex.lemmas("do go take give get")
_ARRANGING = lex.lemmas("set put make schedule book configure pin become")
_ENGLISH = lex.FUNCTION_WORDS - lex.forms("a an in on me no so do was will am per via as for i he come")


@dataclass
class Sentence:
    start: int
    end: int
    statements: list[Statement] = field(default_factory=list)
    # Why some of it asserts nothing.
    mood: str | None = None


def read_sentences(
    text: str, skipped: list[segments.Span], speaker: str | None = None, *, by_user: bool = True
) -> list[Sentence]:
    reader = _Reader(text, speaker, by_user)
    return [reader.sentence(*span) for span in islice(segments.sentences(text, skipped), MOST_SENTENCES)]


class _Reader:
    def __init__(self, text: str, speaker: str | None, by_user: bool) -> None:
        self._text, self._speaker, self._by_user = text, speaker, by_user
        self._before: Statement | None = None
        self._before_mood: str | None = None
        self._last: Sentence | None = None
        self._previous: Clause | None = None
        self._quoting = False
        self._cues: set[str] = set()
        self._earlier: list[Clause] = []

    def sentence(self, start: int, end: int) -> Sentence:
        sentence, words = Sentence(start, end), self._text[start:end]
        asked = words.rstrip("\"'”’)!.").endswith(("?", "？"))
        tokens = tokenize(self._text, start, min(end, start + _LONGEST_PARSED))
        if end - start > _LONGEST_PARSED or _is_foreign(tokens, words):
            sentence.mood = mood.QUESTION if asked else None
            if self._by_user and not asked and end - start <= _LONGEST_KEPT and _is_wordy(words):
                sentence.statements.append(Statement(Frame(), start, end))
            return sentence
        found = clauses.split(tokens)
        cues = {token.cue for token in tokens if token.cue}
        if cues and not any(token.is_content and not token.cue and token.lemma not in lex.CHATTER for token in tokens):
            # "Change of plan." colours what follows, and "Not sure, though." what came before.
            self._cues = cues & _TURN_CUES - {"hedge"}
            if self._before and "hedge" in cues:
                self._before.hedged = True
            if self._last and "joke" in cues:
                self._last.statements.clear()
            return sentence
        moods, self._last = mood.moods(found, asked), sentence
        if self._quoting:
            return sentence
        plain = {token.lemma for token in tokens}
        asks_for_work = mood.REQUEST in moods and (plain & lex.QUOTING or plain & {"grammar", "typo"})
        self._quoting = bool(asks_for_work and plain & {"this", "follow", "below"})
        if rejection := self._rejection(found, moods):
            sentence.statements.append(rejection)
            return sentence
        if self._by_user and _is_verdict(found, moods):
            sentence.statements.append(Statement(Frame(), start, end))
            return sentence
        said = [
            clause for clause, its in zip(found, moods, strict=True) if its not in (mood.QUESTION, mood.SUPPOSITION)
        ]
        around, self._earlier = [*self._earlier, *said], said
        for clause, its_mood in zip(found, moods, strict=True):
            clause.cues |= self._cues | (cues & _TURN_CUES)
            sentence.mood = sentence.mood or its_mood
            if clause.joint == "so" and sentence.statements and not sentence.statements[-1].name:
                # "The contract came back, so ..." only says how the speaker knows.
                sentence.statements[-1].durable &= any(token.sort for token in found[0].tokens[1:])
            _resolve_pronoun(clause, self._previous)
            statement = self._clause(clause, its_mood, sentence)
            if statement:
                note_complaint(statement, clause, self._previous)
                note_neighbours(statement, [other for other in around if other is not clause])
            self._previous = clause if its_mood in (None, mood.PAST) else None
            if statement:
                if len(found) == 1 and not clause.fronted:
                    statement.end = end
                sentence.statements.append(statement)
        return sentence

    def _clause(self, clause: Clause, its_mood: str | None, sentence: Sentence) -> Statement | None:
        if its_mood not in (None, mood.PAST):
            self._before = self._before if its_mood == mood.ASIDE else None
            return None
        statement = frames.read(clause, self._text, self._speaker)
        before = self._before
        if before and statement.act != REJECTS and not its_mood and not _is_remark(clause):
            _lean(statement, before, clause, after_past=self._before_mood == mood.PAST)
        if (
            before
            and before.start >= sentence.start
            and before.act == STATES
            and before.happened
            and not self._before_mood
        ):
            statement.context = _all_phrases(before.frame)
        self._before, self._before_mood = statement, its_mood
        if its_mood or (statement.act == REJECTS and not statement.value):
            return None
        if statement.act != REJECTS:
            statement.durable = _is_durable(statement, clause, self._by_user, alone=clause.start - sentence.start < 2)
        personal = any(token.word in ("i", "my") for token in clause.subject) and not statement.change
        return None if not self._by_user and personal and not statement.frame.phrases else statement

    def _rejection(self, found: list[Clause], moods: list[str | None]) -> Statement | None:
        """ "We looked at X, but it costs too much" weighs an option and turns it down."""
        first = found[0] if len(found) > 1 and found[1].joint in ("but", "and") else None
        if (
            not first
            or not first.verb
            or not (first.verb.is_past or "did" in first.helper_words)
            or mood.QUESTION in moods
        ):
            return None
        weighed = first.verb.lemma in lex.lemmas("consider evaluate try look trial test weigh think explore discuss")
        own = bool(first.subject) and first.subject[0].word in lex.FIRST_PERSON
        outcome = frames.read(found[1], self._text)
        chosen = outcome.change or (found[1].verb and lex.VERBS.get(found[1].verb.lemma) == "choose")
        if not (weighed and own) or (outcome.act != REJECTS and (chosen or found[1].joint == "and")):
            return None
        first.verb = Token("rejected", "reject", first.verb.start, first.verb.end)
        statement = frames.read(first, self._text)
        return statement if statement.value else None


def _is_verdict(found: list[Clause], moods: list[str | None]) -> bool:
    """A name, how it fared for some use, and why: a record to keep whole, whose reason is no fact of its own."""
    first = found[0] if len(found) > 1 and moods[0] == mood.PAST and found[1].joint in ("but", ":", "because") else None
    named = first is not None and bool(first.subject) and all(token.sort == sorts.NAME for token in first.subject)
    return (
        named and first is not None and any(token.word == "for" for token in first.rest) and "now" not in found[1].cues
    )


def _lean(statement: Statement, before: Statement, clause: Clause, *, after_past: bool) -> None:
    frame, earlier = statement.frame, before.frame
    if statement.act == STATES and (before.act == ENDS or earlier.negated):
        before.successor = statement
    if frame.phrases and not statement.leans_back:
        return
    if statement.act == ENDS and not frame.phrases:
        # "I used to smoke, but I quit."
        statement.frame = replace(frame, phrases=_all_phrases(earlier))
        statement.start = before.start
        return
    open_change = before.change == CHANGED and before.act == STATES and not earlier.preposition
    if not statement.value or not (statement.leans_back or after_past or open_change) or before.act == ENDS:
        return
    if open_change and not before.old:
        # In "I've changed dentists, it's Dr. Reyes now" the first clause has a topic and no value.
        earlier = before.frame = replace(earlier, phrases=_all_phrases(earlier), parts={})
        before.name = f"{before.name} {before.value}".removeprefix("uses ").strip()
        before.value = ""
    elif (
        clause.imperative
        or (not statement.leans_back and not before.change and bool(earlier.relation))
        or not (statement.change or statement.corrects or (not before.value and not after_past))
        or frame.relation not in ("", earlier.relation)
        or (earlier.parts and not comparable(frame, earlier))
    ):
        return
    if not frame.phrases and (earlier.phrases or earlier.relation):
        statement.frame = replace(frame, phrases=earlier.phrases, relation=frame.relation or earlier.relation)
        statement.name, statement.start = before.name or statement.name, before.start
        statement.change, statement.leans_back = max(statement.change, before.change, NOW * after_past), False
        before.durable = False
    if after_past or earlier.negated:
        statement.old |= earlier.value_terms


def _resolve_pronoun(clause: Clause, previous: Clause | None) -> None:
    """In "Turbo won, so that's our tool" the subject is the name before it."""
    pronoun = [token.word for token in clause.subject] in (["that"], ["he"], ["she"], ["it"])
    if not (previous and pronoun and clause.verb and clause.verb.word in ("is", "'s") and clause.rest):
        return
    role = chunked(clause.rest)[:1]
    if not role or any(token.sort for token in role[0].tokens) or clause.rest[0].word not in ("my", "our", "on-call"):
        return
    if names := [chunk for chunk in (*chunked(previous.subject), *chunked(previous.rest)) if chunk.is_name]:
        clause.subject, clause.start = names[-1].content, min(clause.start, previous.start)


def _is_remark(clause: Clause) -> bool:
    """ "They gave us a good deal" and "you're going to laugh" say nothing of what the clause before was about."""
    subject = [token.word for token in clause.subject]
    to_us = any(token.word in ("us", "me") for token in clause.rest[:1]) and not any(t.sort for t in clause.rest)
    to_us &= clause.verb is not None and lex.VERBS.get(clause.verb.lemma) != "change"
    return (subject in (["they"], ["it"], ["that"]) and to_us) or (
        subject == ["you"] and bool(clause.helper_words & {"going", "'ll", "will"})
    )


def _all_phrases(frame: Frame) -> list[Phrase]:
    return [*frame.phrases, *(Phrase("object", tuple(terms)) for terms in frame.parts.values())]


def _is_durable(statement: Statement, clause: Clause, by_user: bool, *, alone: bool) -> bool:
    frame = statement.frame
    content = [token for token in clause.tokens if token.is_content and not token.cue and token is not clause.verb]
    telling = [token for token in content if token.sort or token.lemma not in lex.CHATTER]
    typed = any(token.sort for token in telling if token is not clause.tokens[0])
    vague = (
        bool(clause.subject)
        and clause.subject[0].word in lex.THIRD_PERSON | lex.VAGUE_SUBJECTS
        and len(clause.subject) == 1
    )
    # "Changing the subject for a second" and "I can walk there" mean nothing once the talk has moved on.
    in_passing = frame.passing and not clause.subject and not typed
    if _is_remark(clause) or in_passing or (not frame.phrases and any(t.word == "there" for t in clause.rest[:1])):
        statement.value = ""
        return False
    if clause.verb is None:
        statement.name = ""
        return by_user and alone and len(telling) >= 2 and (typed or len(telling) > 3 or statement.act == ENDS)
    if not by_user:
        firm = bool(frame.parts.keys() & {sorts.NAME, *sorts.MEASURES, *sorts.CONTACTS}) and frame.arity == "one"
        return bool(statement.value and frame.phrases) and firm and not clause.imperative and not statement.leans_back
    if vague and statement.leans_back:
        statement.name = ""
        return typed and statement.act == STATES
    sort = lex.VERBS.get(clause.verb.lemma)
    # "I drink coffee" and "I run every morning" are habits, though their nouns are the stuff of small talk.
    habit = bool(clause.subject and statement.value) and not (clause.verb.is_past or clause.verb.word.endswith("ing"))
    if (
        habit
        and frame.relation
        and sort in ("one", "open", "choose")
        and (typed or clause.verb.lemma not in _SMALL_TALK)
    ):
        return not frame.passing or bool(telling)
    if not frame.phrases and (clause.verb.lemma in _CHATTING or not telling):
        return False
    decided = (
        (sort == "choose" or (sort == "light" and not frame.relation and (typed or clause.verb.lemma in _ARRANGING)))
        and bool(frame.phrases or typed)
        and bool(statement.value)
    )
    if clause.verb.is_past and not clause.helpers and not statement.change and not decided:
        statement.name = ""
        return (
            (typed and clause.verb.lemma not in lex.CHATTER)
            or statement.act == ENDS
            or (bool(telling) and clause.verb.lemma in lex.ACQUIRING)
        )
    return bool(telling) or (bool(content) and bool(frame.relation) and frame.relation not in lex.CHATTER)


def _is_foreign(tokens: list[Token], words: str) -> bool:
    if not words.isascii() and sum(char > "\u036f" and char.isalpha() for char in words[:200]) > sum(
        char.isascii() and char.isalpha() for char in words[:200]
    ):
        return True
    plain = [token for token in tokens if token.word.isalpha()]
    english = sum(bool(t.cue) or t.word in _ENGLISH or t.lemma in lex.VERBS or t.lemma in lex.CHATTER for t in plain)
    return (
        len(plain) >= 4
        and not english
        and not any(token.word == ":" for token in tokens)
        and sum(t.word in lex.FUNCTION_WORDS for t in plain) < 1
    )


def _is_wordy(words: str) -> bool:
    letters = sum(map(str.isalpha, words))
    return letters >= 6 and letters > 0.5 * len(words)


def frame_of(slot: str, value: str) -> Frame:
    """The frame of a fact that came as a claim, read from its key and value."""
    name, given = tokenize(slot, 0, min(len(slot), _LONGEST_PARSED)), tokenize(f"= {value}", 0, _LONGEST_PARSED)[1:]
    phrases = [Phrase(chunk.role, chunk.terms) for chunk in chunked(name, "subject") if chunk.content]
    return Frame(phrases, parts=Chunk("", given).parts, arity="one")
