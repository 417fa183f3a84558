"""Read a turn: each sentence of the author's own, and what each of its clauses states."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memscope_store.capture import changes, mood
from memscope_store.capture.changes import CHANGED, CUES_OF_NOW, NO_CHANGE
from memscope_store.capture.changes import NOW as NOW
from memscope_store.capture.clauses import Clause, Phrase
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.nouns import FEELING
from memscope_store.capture.english.verbs import CHANGE, CHANGING, CHOOSE, PAST
from memscope_store.capture.forms import clean_pair
from memscope_store.capture.frames import NOTHING, Frame, Terms, clause_frame, merged, slot_frame
from memscope_store.capture.pairs import Pair
from memscope_store.capture.sentences import own_sentences
from memscope_store.capture.splitting import split
from memscope_store.capture.tokens import DAY, NAME, RARE, Token, is_name, tokenize
from memscope_store.capture.values import Value, values_in

# A longer sentence is kept whole or not at all.
LONGEST_PARSED = 600
_TAKING_EFFECT = (None, mood.REQUEST)


@dataclass(slots=True, eq=False)
class Statement:
    clause: Clause
    mood: str | None
    frame: Frame
    pair: Pair | None = None
    # The phrases that name what is over.
    ended: list[Phrase] = field(default_factory=list)
    # The option that it turns down.
    rejected: Phrase | None = None
    change: int = NO_CHANGE
    # Whatever in it could be a new value.
    offers: list[Value] = field(default_factory=list)
    # The asserted statements of its own sentence and of the ones beside it.
    neighbours: list["Statement"] = field(default_factory=list, repr=False)
    # The words of the question or remark that it replies to.
    replies_to: Terms = NOTHING

    @property
    def cues(self) -> set[str]:
        return self.clause.cues

    @property
    def has_real_offer(self) -> bool:
        return any(value.is_real for value in self.offers)

    @property
    def is_only_a_value(self) -> bool:
        """As are "Postgres", "it's Postgres" and "we use Postgres"."""
        return len(self.offers) == 1 and self.offers[0].is_real and not self.frame.core

    @property
    def tells_an_event(self) -> bool:
        """Something that happened stays true, whatever happens next."""
        clause = self.clause
        happened = clause.verb.form == PAST and clause.helpers.isdisjoint(("is", "are", "am", "be", "been"))
        leaves_a_state = clause.verb_token is not None and clause.verb_token.word in ("been", "got", "put", "set")
        decides = self.pair or self.change >= NOW or clause.verb.kind == CHOOSE
        return happened and not (leaves_a_state or decides)

    @property
    def says_changed(self) -> bool:
        """As in "Plans changed", which leaves it to a neighbour to say how."""
        return self.clause.verb.kind in CHANGING and self.clause.verb.form == PAST

    @property
    def passing_figure(self) -> bool:
        """As a subject and a value, "the meeting is at ten today" would lose its day."""
        dated = not self.cues.isdisjoint(("today", "soon", "once"))
        return dated and self.passing and any(value.is_measure or "once" in self.cues for value in self.frame.values)

    @property
    def passing(self) -> bool:
        """It is true for the occasion only."""
        brief = any(token.sort == DAY and token.word in ("tomorrow", "tonight") for token in self.clause.tokens)
        occasion = brief or not self.cues.isdisjoint(("today", "soon"))
        called_off = self.clause.verb.base == "cancel" and self.clause.passive
        lasts = (self.change >= NOW or self.clause.verb.form == PAST) and not called_off
        return "once" in self.cues or (occasion and not lasts)


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    asked: bool
    tokens: list[Token] = field(default_factory=list)
    # Empty if it could not be parsed: it is too long, or not English.
    statements: list[Statement] = field(default_factory=list)

    @property
    def asserted(self) -> list[Statement]:
        return [said for said in self.statements if said.mood is None]

    def span_of(self, run: list[Statement]) -> tuple[int, int]:
        """The words of neighbouring clauses, with the sentence's own opening or close where they have that."""
        opens, closes = self.statements[0] is run[0], self.statements[-1] is run[-1]
        return self.start if opens else run[0].clause.start, self.end if closes else run[-1].clause.end


def read_turn(text: str, spans: Sequence[tuple[int, int]] | None = None) -> list[Sentence]:
    return with_neighbours([read_sentence(text, *span) for span in (own_sentences(text) if spans is None else spans)])


def with_neighbours(sentences: list[Sentence]) -> list[Sentence]:
    if len(sentences) == 1 and len(sentences[0].statements) == 1:
        return sentences
    for n, sentence in enumerate(sentences):
        before, after = sentences[n - 1].statements if n else [], _statements_of(sentences[n + 1 : n + 2])
        # "Change of plan." colours the sentence after it, and "Not sure, though." or "Just kidding." the one before.
        _take_cues(sentence, before, {"fix", "news"})
        _take_cues(sentence, after, {"hedge", "joke"})
        near = [said for said in before + sentence.statements + after if said.mood in (None, mood.HISTORY)]
        for said in sentence.statements:
            said.neighbours = [other for other in near if other is not said]
    return sentences


def _statements_of(sentences: list[Sentence]) -> list[Statement]:
    return [said for sentence in sentences for said in sentence.statements]


def frame_of_text(text: str) -> Frame:
    """The frame of a sentence that was kept whole."""
    return frame_of_all(_statements_of(read_turn(text[:LONGEST_PARSED].partition(" (asked: “")[0])))


def frame_of_all(statements: list[Statement]) -> Frame:
    """Only what is said to be so, and is not just something that happened, can go out of date."""
    frame = merged([said.frame for said in statements if said.frame.telling] or [said.frame for said in statements])
    standing = any(map(_could_go_out_of_date, statements))
    return replace(frame, standing=standing)


def _could_go_out_of_date(said: Statement) -> bool:
    remark = said.frame.terms & FEELING and not said.has_real_offer
    return said.mood is None and bool(said.frame.telling) and not said.tells_an_event and not remark


def pairs_in(text: str, start: int, end: int) -> list[tuple[Clause, Pair]]:
    """The clean pairs that `read_sentence` would find, at half the cost."""
    if end - start > LONGEST_PARSED or not _is_english(tokens := tokenize(text, start, end)):
        return []
    clauses = split(tokens)
    pairs = [clean_pair(clause, text) if clause.tokens else None for clause in clauses]
    if not any(pairs):
        return []
    read = zip(clauses, pairs, mood.moods(clauses, asked=_is_asked(text[start:end])), strict=True)
    return [(clause, pair) for clause, pair, how in read if pair and how in _TAKING_EFFECT]


def _is_asked(sentence: str) -> bool:
    return sentence.rstrip("\"'”’)!.").endswith(("?", "？"))


def read_sentence(text: str, start: int, end: int) -> Sentence:
    asked = _is_asked(text[start:end])
    tokens = tokenize(text, start, min(end, start + LONGEST_PARSED))
    if end - start > LONGEST_PARSED or not _is_english(tokens) or not (clauses := split(tokens)):
        return Sentence(start, end, asked, tokens)
    read = zip(clauses, mood.moods(clauses, asked=asked), [*clauses[1:], None], strict=True)
    return Sentence(start, end, asked, tokens, [_statement(text, clause, how, after) for clause, how, after in read])


def _statement(text: str, clause: Clause, its_mood: str | None, following: Clause | None) -> Statement:
    takes_effect = its_mood in _TAKING_EFFECT
    if takes_effect and clause.tokens and (pair := clean_pair(clause, text)):
        said = Statement(clause, its_mood, slot_frame(pair.slot, pair.value, clause.tokens, single=not pair.many), pair)
    else:
        said = Statement(clause, its_mood, clause_frame(clause, text))
    if its_mood in (None, mood.SUPPOSITION, mood.HISTORY):
        said.rejected = changes.turned_down(clause, following)
    if takes_effect:
        said.ended, said.change = changes.ended(clause), changes.change(clause)
        said.offers = _offers(said, text)
    # "We raised awareness" has a verb of change, and nothing to change to or from.
    if said.change == CHANGED and not said.ended and not said.offers:
        said.change = NOW if clause.cues & CUES_OF_NOW else NO_CHANGE
    return said


def _offers(said: Statement, text: str) -> list[Value]:
    if said.frame.negated:
        return []
    found = [said.pair.value] if said.pair else [v for p in _value_places(said.clause) for v in values_in(p, text)]
    if not said.ended:
        return found
    gone = NOTHING.union(*(phrase.terms for phrase in said.ended))
    return [value for value in found if not value.key <= gone]


def _value_places(clause: Clause) -> list[Phrase]:
    """A subject is one if it is only a name: "Odile has taken over". How far a thing moved "by" is none."""
    rest = [phrase for phrase in clause.essentials if (phrase.role, clause.verb.kind) != ("by", CHANGE)]
    return [Phrase("", clause.subject), *rest] if is_name(clause.subject) and not clause.after("to", "onto") else rest


def _take_cues(sentence: Sentence, others: list[Statement], wanted: set[str]) -> None:
    for other in others:
        if not other.frame.telling and (cues := other.cues & wanted):
            for said in sentence.statements:
                said.cues.update(cues)
                said.change = max(said.change, NOW if cues & CUES_OF_NOW else NO_CHANGE)
                said.mood = mood.SUPPOSITION if "joke" in cues else said.mood


def _is_english(tokens: list[Token]) -> bool:
    """One small word of ours will do. Without any, it must not be mostly unknown words."""
    for token in tokens:
        if token.word in g.FUNCTION_WORDS and len(token.word) > 2 and token.sort != NAME:
            return True
    sorts = [token.sort for token in tokens if token.word.isalpha() and token.sort != NAME]
    unknown = sorts.count(RARE)
    return 2 * unknown < len(sorts) or (unknown < 3 and not any(map(_is_in_another_script, tokens)))


def _is_in_another_script(token: Token) -> bool:
    return token.word[0] > "\u036f" and token.word[0].isalpha()
