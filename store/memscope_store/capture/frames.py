"""What a statement or a stored fact is about, in the form in which two of them are compared."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from memscope_store.base.words import stem, words
from memscope_store.capture.clauses import Clause, Phrase, phrases_of
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english import kinds
from memscope_store.capture.english.nouns import GENERIC, PEOPLE, VAGUE
from memscope_store.capture.english.verbs import CHANGE, CHOOSE, LIGHT, LOOSE, PAST, PLACE, REPLACE, ROLE, STOP
from memscope_store.capture.forms import PERSONAL_SLOTS, USES, is_occasion
from memscope_store.capture.tokens import NAME, RARE, Token, tokenize
from memscope_store.capture.values import THING, Value, value_of, values_in

Terms = frozenset[str]
NOTHING: Terms = frozenset()
_LONGEST_READ = 600
_EMPTY_VERBS = frozenset(kinds.concept(stem(word)) for word in (*LOOSE, USES, "handled", "happens"))
_FIRST_PERSON_SINGULAR = ("i", "my", "me", "mine")


@dataclass(frozen=True, slots=True)
class Frame:
    # What it is about, less the words that any subject could have.
    subject: Terms = NOTHING
    # Those of them that are verbs.
    verbs: Terms = NOTHING
    values: tuple[Value, ...] = ()
    # All of its words; those that tell what it is about; and the names and rare words among these.
    terms: Terms = NOTHING
    telling: Terms = NOTHING
    rare: Terms = NOTHING
    # Whom it is about, other than the speaker.
    people: Terms = NOTHING
    # It is about the speaker alone.
    personal: bool = False
    negated: bool = False
    # It is one subject and one value; and that subject has one value at a time.
    clean: bool = False
    single: bool = False
    # It says several things, so that it can be outdated in part.
    compound: bool = False
    # It is the kind of thing that can go out of date, unlike an event or a wish.
    standing: bool = True
    # It says how something is done, or how much there is: that is one way at a time.
    lasting: bool = False
    # The words of its slot's name that nobody said.
    unspoken: Terms = NOTHING

    @property
    def core(self) -> Terms:
        return self.subject - self.verbs or self.subject

    @property
    def keys(self) -> Terms:
        return NOTHING.union(*(value.key for value in self.values))

    @property
    def kinds(self) -> set[str]:
        return {kind for value in self.values for kind in value.kinds}


def slot_frame(slot: str, value: Value, said: list[Token], *, single: bool) -> Frame:
    """`said` are the words that it came from."""
    named = [token for token in tokenize(slot, 0, min(len(slot), _LONGEST_READ), opens=False)]
    verbs = [
        token
        for token, after in zip(named[1:], [*named[2:], None], strict=False)
        if token.verb
        and (
            token.verb.form == PAST
            or (after is named[-1] and after.word in g.PREPOSITIONS)
            or (after is None and token.verb.form == "third" and token.verb.kind == "place" and value.is_measure)
        )
    ]
    # "12 nodes" is about nodes, and "Python 3.12" about Python.
    counted = (
        {term for term in value.terms if term not in value.key or (not term[0].isdigit() and NAME in value.sorts)}
        if value.is_measure
        else set()
    )
    subject = _subject(named, verbs) | (counted - GENERIC - VAGUE if not _subject(named, verbs) else NOTHING)
    personal = slot in PERSONAL_SLOTS or any(token.word in _FIRST_PERSON_SINGULAR for token in said[:3])
    return _with_words(
        Frame(
            subject,
            _terms(verbs) & subject,
            (value,),
            people=_people(named),
            personal=personal,
            clean=True,
            single=single,
            lasting=single,
            unspoken=_terms(named) - _terms(said),
        ),
        [*named, *said],
        value.terms,
    )


def stored_frame(slot: str, value: str, quote: str, *, single: bool) -> Frame:
    tokens = tokenize(value, 0, min(len(value), _LONGEST_READ), opens=False)
    said = tokenize(quote, 0, min(len(quote), _LONGEST_READ))
    before = quote[: max(quote.find(value), 0)].lower().split()[-2:]
    role = next((word for word in reversed(before) if word in g.PREPOSITIONS), "")
    everything = frozenset(token.term for token in tokens)
    found = value_of(Phrase(role, tokens), value) or Value(value, frozenset([THING]), everything, everything)
    return slot_frame(slot, found._replace(text=value), said, single=single)


def clause_frame(clause: Clause, text: str) -> Frame:
    """For a clause that is no clean pair. Whatever is a real value in it is one, and the rest is its subject."""
    phrases = [phrase for phrase in clause.rest if not is_occasion(phrase, clause)]
    values = tuple(value for phrase in phrases for value in values_in(phrase, text) if value.is_real)
    keys = NOTHING.union(*(value.key for value in values))
    says_little = clause.verb.kind in (LIGHT, CHOOSE, CHANGE, REPLACE, STOP)
    verbs = [clause.verb_token] if clause.verb_token else []
    said = [
        *clause.subject,
        *verbs * (not says_little),
        *(token for phrase in [*clause.fronted, *phrases] for token in phrase.tokens),
    ]
    subject = _subject([token for token in said if token.term not in keys], verbs)
    owners = [token for phrase in phrases_of(clause.subject)[:1] for token in phrase.tokens]
    frame = Frame(
        subject,
        _terms(verbs) & subject,
        values,
        people=_people(owners),
        personal=any(token.word in _FIRST_PERSON_SINGULAR for token in clause.subject),
        negated=clause.negated or [token.word for token in clause.tokens[:1]] == ["no"],
        lasting=(
            clause.verb.form != PAST
            and (clause.verb.kind in (PLACE, ROLE, CHOOSE) or any(value.is_measure for value in values))
        )
        or (
            clause.passive
            and "is" in clause.helpers | {"is" * ("are" in clause.helpers)}
            and clause.verb.kind in (PLACE, ROLE, LIGHT)
        ),
    )
    return _with_words(frame, clause.tokens, NOTHING)


def merged(frames: list[Frame]) -> Frame:
    if len(frames) == 1:
        return frames[0]

    def union(name: str) -> Terms:
        return NOTHING.union(*(getattr(frame, name) for frame in frames))

    return Frame(
        union("subject"), union("verbs"), tuple(value for frame in frames for value in frame.values), union("terms"),
        union("telling"), union("rare"), union("people"), any(frame.personal for frame in frames),
        bool(frames) and all(frame.negated for frame in frames), compound=True,
    )  # fmt: skip


def words_frame(tokens: list[Token]) -> Frame:
    return _with_words(Frame(), tokens, NOTHING)


def _with_words(frame: Frame, tokens: list[Token], more: Terms) -> Frame:
    content = [token for token in tokens if token.is_content]
    # People say "quay" for quay.io/shop.
    more |= {
        stem(part)
        for token in content
        if token.sort == "link"
        for part in words(token.word)
        if len(part) > 3 and part not in ("http", "https", "example")
    }
    terms = _terms(content) | more
    changes = _terms(
        token
        for token in content
        if token.verb and token.verb.kind in (CHANGE, REPLACE, STOP, CHOOSE, LIGHT) and token.verb.form == PAST
    )
    telling = frozenset(term for term in terms if term not in VAGUE and term not in GENERIC) - _EMPTY_VERBS - changes
    rare = _terms(token for token in content if token.sort in (NAME, RARE))
    return replace(frame, terms=terms, telling=telling | rare | frame.subject, rare=rare)


def _subject(tokens: list[Token], verbs: list[Token]) -> Terms:
    terms = _terms(token for token in tokens if token.is_content) - (_terms(verbs) & _EMPTY_VERBS) - {stem(USES)}
    return terms - GENERIC or terms - {"new", "current", "thing", "stuff", "user"}


def _people(tokens: list[Token]) -> Terms:
    possessors = (
        token for token, after in zip(tokens, tokens[1:], strict=False) if after.word == "'s" and token.sort == NAME
    )
    return (_terms(tokens) & PEOPLE) | _terms(possessors)


def _terms(tokens: Iterable[Token]) -> Terms:
    return frozenset([token.term for token in tokens])
