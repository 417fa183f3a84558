"""What a statement or a stored fact is about, in the form in which two of them are compared."""

from dataclasses import dataclass, field, replace

from memscope_store.base.words import stem, words
from memscope_store.capture.clauses import Clause, Phrase, tokens_of
from memscope_store.capture.english import grammar as g
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import GENERIC, PEOPLE, VAGUE, concepts
from memscope_store.capture.english.verbs import CHANGING, CHOOSE, LIGHT, LOOSE, PAST, PLACE, ROLE, THIRD
from memscope_store.capture.forms import PERSONAL_SLOTS, USES, without_kind
from memscope_store.capture.tokens import LINK, NAME, RARE, Token, terms_of, tokenize
from memscope_store.capture.values import THING, Value, value_of, values_in

Terms = frozenset[str]
NOTHING: Terms = frozenset()
_LONGEST_READ = 600
_EMPTY_VERBS = concepts(" ".join((*LOOSE, USES, "handled", "happens")))
_UNTELLING = VAGUE | GENERIC | _EMPTY_VERBS
_USES = frozenset([stem(USES)])
_NO_SUBJECT = forms("new current thing stuff user")
_SAYING_LITTLE = (LIGHT, CHOOSE, *CHANGING)
_FIRST_PERSON_SINGULAR = forms("i my me mine")


@dataclass(slots=True)
class Frame:
    """Never changed once made: use `replace`."""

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

    # The subject less its verbs, and the keys and the kinds of all the values.
    core: Terms = field(init=False)
    keys: Terms = field(init=False)
    kinds: Terms = field(init=False)

    def __post_init__(self) -> None:
        self.core = self.subject - self.verbs or self.subject
        self.keys = self.kinds = NOTHING
        for value in self.values:
            self.keys, self.kinds = self.keys | value.key, self.kinds | value.kinds


def slot_frame(slot: str, value: Value, said: list[Token], *, single: bool) -> Frame:
    """`said` are the words that it came from."""
    named = tokenize(slot, 0, min(len(slot), _LONGEST_READ), opens=False)
    verbs = terms_of([token for n, token in enumerate(named) if token.verb and n and _is_slots_verb(named[n:], value)])
    subject = _subject(named, verbs) or _counted(value)
    terms, telling, rare = _wording(named + said, value.terms)
    personal = slot in PERSONAL_SLOTS or not _FIRST_PERSON_SINGULAR.isdisjoint([token.word for token in said[:3]])
    return Frame(
        subject, verbs & subject, (value,), terms, telling | subject, rare, _people(named), personal,
        clean=True, single=single, lasting=single, unspoken=terms_of(named) - terms_of(said),
    )  # fmt: skip


def _is_slots_verb(ending: list[Token], value: Value) -> bool:
    """The first of these words is one in "backups kept for", in "logs go to" and in "standup starts"."""
    verb = ending[0].as_verb
    before_preposition = len(ending) == 2 and ending[1].word in g.PREPOSITIONS
    before_figure = len(ending) == 1 and verb.form == THIRD and verb.kind == PLACE and value.is_measure
    return verb.form == PAST or before_preposition or before_figure


def _counted(value: Value) -> Terms:
    """With no other subject, "12 nodes" is about nodes, and "Python 3.12" about Python."""
    if not value.is_measure:
        return NOTHING
    named = {term for term in value.key if not term[0].isdigit()} if NAME in value.sorts else set()
    return (value.terms - value.key | named) - GENERIC - VAGUE


def stored_frame(slot: str, value: str, quote: str, *, single: bool) -> Frame:
    tokens = tokenize(value, 0, min(len(value), _LONGEST_READ), opens=False)
    said = tokenize(quote, 0, min(len(quote), _LONGEST_READ))
    before = quote[: max(quote.find(value), 0)].lower().split()[-2:]
    role = next((word for word in reversed(before) if word in g.PREPOSITIONS), "")
    everything = terms_of(tokens)
    found = value_of(Phrase(role, tokens), value) or Value(value, frozenset([THING]), everything, everything)
    return slot_frame(without_kind(slot), replace(found, text=value), said, single=single)


def clause_frame(clause: Clause, text: str) -> Frame:
    """For a clause that is no clean pair. Whatever is a real value in it is one, and the rest is its subject."""
    values = tuple(value for phrase in clause.essentials for value in values_in(phrase, text) if value.is_real)
    verb = [clause.verb_token] if clause.verb_token else []
    subject = _subject(_about(clause, verb, values), terms_of(verb))
    terms, telling, rare = _wording(clause.tokens, NOTHING)
    return Frame(
        subject, terms_of(verb) & subject, values, terms, telling | subject, rare,
        people=_people(tokens_of(clause.subject_phrases[:1])),
        personal=not _FIRST_PERSON_SINGULAR.isdisjoint(clause.subject_words),
        negated=clause.negated or clause.words[:1] == ["no"], lasting=_is_lasting(clause, values),
    )  # fmt: skip


def _about(clause: Clause, verb: list[Token], values: tuple[Value, ...]) -> list[Token]:
    keys = NOTHING.union(*[value.key for value in values])
    doing = [] if clause.verb.kind in _SAYING_LITTLE else verb
    said = clause.subject + doing + tokens_of(clause.fronted + clause.essentials)
    return [token for token in said if token.term not in keys]


def _is_lasting(clause: Clause, values: tuple[Value, ...]) -> bool:
    """As are "we deploy from main", "it takes 5 minutes" and "it is hosted in Graz"."""
    if clause.verb.form != PAST:
        return clause.verb.kind in (PLACE, ROLE, CHOOSE) or any(value.is_measure for value in values)
    return not clause.helpers.isdisjoint(("is", "are")) and clause.verb.kind in (PLACE, ROLE, LIGHT)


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
    terms, telling, rare = _wording(tokens, NOTHING)
    return Frame(terms=terms, telling=telling, rare=rare)


def _wording(tokens: list[Token], more: Terms) -> tuple[Terms, Terms, Terms]:
    """A frame's terms, its telling terms and its rare ones."""
    terms, rare, changes = list(more), [], []
    for token in tokens:
        if not token.is_content:
            continue
        terms.append(token.term)
        if token.sort in (NAME, RARE):
            rare.append(token.term)
        elif token.sort == LINK:
            terms += _parts_of_link(token.word)
        if token.verb and token.verb.form == PAST and token.verb.kind in _SAYING_LITTLE:
            changes.append(token.term)
    found = frozenset(terms)
    return found, found.difference(_UNTELLING, changes).union(rare), frozenset(rare)


def _parts_of_link(link: str) -> list[str]:
    """People say "quay" for quay.io/shop."""
    return [stem(part) for part in words(link) if len(part) > 3 and part not in ("http", "https", "example")]


def _subject(tokens: list[Token], verbs: Terms) -> Terms:
    terms = frozenset([token.term for token in tokens if token.is_content]) - (verbs & _EMPTY_VERBS) - _USES
    return terms - GENERIC or terms - _NO_SUBJECT


def _people(tokens: list[Token]) -> Terms:
    people, before = NOTHING, None
    for token in tokens:
        if token.term in PEOPLE:
            people |= {token.term}
        elif token.word == "'s" and before and before.sort == NAME:
            people |= {before.term}
        before = token
    return people
