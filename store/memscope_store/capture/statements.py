"""Read a turn: each sentence of the author's own, and what each of its clauses states."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from memscope_store.capture import clauses, endings, mood
from memscope_store.capture.clauses import Clause, Phrase
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.kinds import kind_of
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import FEELING
from memscope_store.capture.english.verbs import BASE, CHANGE, CHOOSE, ING, PAST
from memscope_store.capture.forms import Pair, clean_pair, is_occasion
from memscope_store.capture.frames import NOTHING, Frame, Terms, clause_frame, merged, slot_frame
from memscope_store.capture.sentences import own_sentences
from memscope_store.capture.tokens import DAY, NAME, RARE, Token, tokenize
from memscope_store.capture.values import Value, values_in

# How surely the words say that something changed.
NO_CHANGE, HINTED, NOW, CHANGED = range(4)
# A longer sentence is kept whole or not at all.
LONGEST_PARSED = 600
_CUES_OF_THE_TURN = frozenset(("fix", "news", "hedge", "also"))
_CUES_OF_NOW = frozenset(("now", "onward", "switch", "news", "fix", "ended"))
_HINTS_OF_CHANGE = forms("new old newer latest anymore reorg migration cutover switch move change upgrade promotion")
_BEGINNING = forms("start begin join buy get hire sign become turn adopt agree decide choose open collect make set put")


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
    def tells_an_event(self) -> bool:
        """Something that happened stays true, whatever happens next."""
        clause = self.clause
        decides = (
            self.pair
            or self.change >= NOW
            or clause.verb.kind == CHOOSE
            or "been" in clause.helpers
            or (clause.verb_token is not None and clause.verb_token.word in ("been", "got", "put", "set"))
        )
        return not decides and clause.verb.form == PAST and clause.helpers.isdisjoint(("is", "are", "am", "be"))

    @property
    def says_changed(self) -> bool:
        """ "Plans changed", which leaves it to a neighbour to say how."""
        return self.clause.verb.kind in mood.CHANGING and self.clause.verb.form == PAST

    @property
    def passing_figure(self) -> bool:
        """ "The meeting is at ten today" would lose its day as a subject and a value."""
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


def read_turn(text: str) -> list[Sentence]:
    sentences = [_sentence(text, *span) for span in own_sentences(text)]
    for n, sentence in enumerate(sentences):
        before, after = sentences[max(n - 1, 0) : n], sentences[n + 1 : n + 2]
        _take_cues(sentence, before, after)
        near = [
            said
            for each in (*before, sentence, *after)
            for said in each.statements
            if said.mood in (None, mood.HISTORY)
        ]
        for said in sentence.statements:
            said.neighbours = [other for other in near if other is not said]
    return sentences


def frame_of_text(text: str) -> Frame:
    """The frame of a sentence that was kept whole."""
    statements = [
        said for sentence in read_turn(text[:LONGEST_PARSED].partition(" (asked: “")[0]) for said in sentence.statements
    ]
    return frame_of_all(statements)


def frame_of_all(statements: list[Statement]) -> Frame:
    """Only what is said to be so, and is not just something that happened, can go out of date."""
    frame = merged([said.frame for said in statements if said.frame.telling] or [said.frame for said in statements])
    standing = any(map(_could_go_out_of_date, statements))
    return replace(frame, standing=standing)


def _could_go_out_of_date(said: Statement) -> bool:
    remark = said.frame.terms & FEELING and not any(value.is_real for value in said.offers)
    return said.mood is None and bool(said.frame.telling) and not said.tells_an_event and not remark


def _sentence(text: str, start: int, end: int) -> Sentence:
    sentence = Sentence(start, end, text[start:end].rstrip("\"'”’)!.").endswith(("?", "？")))
    sentence.tokens = tokenize(text, start, min(end, start + LONGEST_PARSED))
    if end - start > LONGEST_PARSED or not _is_english(sentence.tokens):
        return sentence
    found = clauses.split(sentence.tokens)
    if any(clause.after("besides") for clause in found):
        found[0].cues.add("also")
    shared = {cue for clause in found for cue in clause.cues if cue in _CUES_OF_THE_TURN or not clause.tokens}
    for clause in found:
        clause.cues |= shared
    found = [clause for clause in found if clause.tokens and not _is_address(clause, len(found))] or [
        replace(clause, tokens=[], rest=[]) for clause in found[:1]
    ]
    found = _with_contrasts_joined(found)
    moods = mood.moods(found, asked=sentence.asked) if found else []
    for clause, its_mood, following in zip(found, moods, [*found[1:], None], strict=False):
        sentence.statements.append(_statement(clause, its_mood, following, text))
    return sentence


def _with_contrasts_joined(found: list[Clause]) -> list[Clause]:
    """ "The cache was Wren, but now it's Tern" is one statement: the cache is now Tern, instead of Wren."""
    joined = found[:1]
    for clause in found[1:]:
        first = joined[-1]
        denies = (
            first.verb.base == "be"
            and bool(first.subject)
            and not first.pronoun
            and (first.negated or first.verb.form == PAST)
        )
        if (
            denies
            and clause.pronoun in ("it", "they")
            and clause.verb.base == "be"
            and clause.verb.form != PAST
            and len(first.rest) == 1
            and (first.negated or "now" in clause.cues)
        ):
            rest = [*clause.rest, first.rest[0]._replace(role="versus")]
            tokens, cues = [*first.tokens, *clause.tokens], (clause.cues | first.cues) - {"ended", "past"}
            joined[-1] = replace(
                clause, joint=first.joint, tokens=tokens, cues=cues, start=first.start, subject=first.subject, rest=rest
            )
        else:
            joined.append(clause)
    return joined


def _is_address(clause: Clause, clauses: int) -> bool:
    """ "Thanks, Odile" has a name in it, and says nothing of her."""
    name = len(clause.tokens) == 1 and clause.tokens[0].sort == NAME and clause.tokens[0].word.isalpha()
    beside = "filler" in clause.cues or (clauses > 1 and clause.joint == ",")
    return name and beside and clause.cues <= {"filler"} and not kind_of(clause.tokens[0].term)


def _statement(clause: Clause, its_mood: str | None, following: Clause | None, text: str) -> Statement:
    pair = clean_pair(clause, text) if its_mood in (None, mood.REQUEST) and clause.tokens else None
    frame = (
        slot_frame(pair.slot, pair.value, clause.tokens, single=not pair.many) if pair else clause_frame(clause, text)
    )
    said = Statement(clause, its_mood, frame, pair)
    if its_mood in (None, mood.SUPPOSITION, mood.HISTORY) and (option := endings.turned_down(clause, following)):
        said.rejected = option if any(token.sort in (NAME, RARE) for token in option.tokens) else None
    if its_mood in (None, mood.REQUEST):
        said.ended, said.change = endings.ended(clause), _change(clause)
        gone = NOTHING.union(*(phrase.terms for phrase in said.ended))
        offered = (
            [pair.value] if pair else [value for phrase in _value_places(clause) for value in values_in(phrase, text)]
        )
        said.offers = [value for value in offered if not value.key <= gone and not frame.negated]
        # "We raised awareness" has a verb of change, and nothing to change to or from.
        if said.change == CHANGED and not said.ended and not said.offers:
            said.change = NOW if clause.cues & _CUES_OF_NOW else HINTED
    return said


def _value_places(clause: Clause) -> list[Phrase]:
    """A subject is one if it is only a name: "Odile has taken over"."""
    named = (
        clause.subject
        and all(token.sort in (NAME, RARE) for token in clause.subject)
        and not clause.after("to", "onto")
    )
    rest = [
        p for p in clause.rest if not is_occasion(p, clause) and not (p.role == "by" and clause.verb.kind == "change")
    ]
    return [*[Phrase("", clause.subject)] * bool(named), *rest]


def _change(clause: Clause) -> int:
    verb = clause.verb
    if _does_a_change(clause):
        return CHANGED
    if clause.negated and "ended" not in clause.cues:
        return NOW * bool(clause.cues & _CUES_OF_NOW)
    if verb.form == PAST and verb.base == "go" and clause.after("from") and clause.after("to"):
        return CHANGED
    if clause.cues & _CUES_OF_NOW or clause.after("versus") or verb.base == "become":
        return NOW
    if (
        any(token.word == "new" and before.word in ("my", "our") for before, token in pairwise(clause.tokens))
        or any(token.word == "new" for token in clause.subject or clause.tokens[:1])
        or clause.after("since")
    ):
        return NOW
    began = verb.form == PAST and verb.base in _BEGINNING and not clause.helpers & {"is", "are"}
    return HINTED if began or any(token.word in _HINTS_OF_CHANGE for token in clause.tokens) else NO_CHANGE


def _does_a_change(clause: Clause) -> bool:
    verb = clause.verb
    if verb.kind not in mood.CHANGING or clause.negated:
        return False
    if verb.form == ING:
        # "We are moving to Tern", but not "we keep growing" or "I keep forgetting".
        return (
            bool(clause.subject)
            and "keep" not in clause.helpers
            and (verb.kind != CHANGE or bool(clause.after("to", "from")))
        )
    if clause.imperative:
        # "Always update the changelog" is a routine, and "leave it alone" changes nothing.
        return "rule" not in clause.cues and verb.base != "leave"
    return verb.form != BASE or bool(clause.pronoun or clause.helpers or clause.after("to", "from"))


def _take_cues(sentence: Sentence, before: list[Sentence], after: list[Sentence]) -> None:
    """ "Change of plan." colours the sentence after it, and "Not sure, though." or "Just kidding." the one before."""
    for others, wanted in ((before, {"fix", "news"}), (after, {"hedge", "joke"})):
        bare = [said for other in others for said in other.statements if not said.frame.telling]
        cues = {cue for said in bare for cue in said.cues & wanted}
        for said in sentence.statements if cues else ():
            said.cues.update(cues)
            said.change = max(said.change, NOW * bool(cues & _CUES_OF_NOW))
            said.mood = mood.SUPPOSITION if "joke" in cues else said.mood


def _is_english(tokens: list[Token]) -> bool:
    words = [token for token in tokens if token.word.isalpha() and token.sort != NAME]
    unknown = sum(token.sort == RARE for token in words)
    other_script = any(token.word[0] > "\u036f" and token.word[0].isalpha() for token in tokens)
    small = sum(token.word in g.FUNCTION_WORDS and len(token.word) > 2 for token in words)
    return not ((other_script or unknown >= 3) and 2 * unknown >= len(words) and not small)
