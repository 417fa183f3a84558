"""A new statement beside an old fact. Each property is one plain test of the two; `link` draws the conclusions."""

from functools import cached_property
from typing import NamedTuple

from memscope_store.capture.clauses import Phrase, phrases_of
from memscope_store.capture.english.grammar import THEIRS
from memscope_store.capture.english.kinds import PRODUCTS
from memscope_store.capture.english.nouns import GENERIC, VAGUE, WHOLES, concepts
from memscope_store.capture.english.verbs import CHANGE, ING, STOP
from memscope_store.capture.frames import NOTHING, Frame, Terms
from memscope_store.capture.statements import NOW, Statement
from memscope_store.capture.tokens import DATE, DAY, NAME
from memscope_store.capture.values import Value, could_rival

_EMPTY = GENERIC | VAGUE
# A thing has a time for each of these.
_MOMENTS = concepts("start end finish open close arrive leave depart")
_POINTING = ("it", "that", "them", "they", "she", "he")
_OURSELVES = concepts("team company")


class Known(NamedTuple):
    """A current fact, as the linker sees it."""

    id: int
    slot: str
    value: str
    frame: Frame
    speaker: str | None = None
    # It is a sentence kept whole.
    whole: bool = False
    hedged: bool = False
    lane: str | None = None


class Meeting:
    def __init__(self, said: Statement, speaker: str | None, fact: Known, common: Terms = NOTHING) -> None:
        """`common` are the words that many facts have, so that sharing one tells little."""
        self._common = common
        self.said, self.clause, self.new, self.fact, self.old = said, said.clause, said.frame, fact, fact.frame
        self.same_speaker = speaker is None or fact.speaker in (None, speaker)

    def beside(self) -> list["Meeting"]:
        """The same fact with each of the statement's neighbours."""
        return [Meeting(other, None, self.fact) for other in self.said.neighbours]

    @cached_property
    def context(self) -> Terms:
        """The words of the statement and of those beside it."""
        return self.new.terms.union(*(other.frame.terms for other in self.said.neighbours))

    @cached_property
    def change(self) -> int:
        """A change that a neighbour tells of counts for less."""
        beside = max(
            (other.change + other.says_changed for other in self.said.neighbours if other.mood is None), default=0
        )
        return max(self.said.change, min(beside, NOW))

    @cached_property
    def shared(self) -> float:
        """How much the fact and the words around the statement have in common. A name or rare word counts double."""
        both = self.old.telling & (self.context | self.said.replies_to if self.leans_back else self.context)
        weights = {
            term: 0.25
            if term in self._common
            else 2
            if term in self.old.rare or term in self.old.keys & self.said.replies_to
            else 1
            for term in both
        }
        return sum(weight * (1 if term in self.new.terms else 0.75) for term, weight in weights.items())

    @property
    def leans_back(self) -> bool:
        """It leaves its subject to what was said before: "they moved that to Thursdays"."""
        points = any(token.word in _POINTING and not token.is_content for token in self.clause.tokens)
        return points or len(self.new.core - self.old.terms - VAGUE) < 2

    @property
    def mentions_old_value(self) -> bool:
        return any(value.key & self.context for value in self.old.values if not value.is_measure and value.is_real)

    # Whom and what it is about.

    @property
    def another_speakers_own(self) -> bool:
        new, old = self.new, self.old
        return not self.same_speaker and (new.personal or old.personal or not (new.clean and old.clean))

    @property
    def another_persons(self) -> bool:
        unmentioned = self.old.people - self.context - self.said.replies_to and self.clause.pronoun not in (
            "he",
            "she",
            "they",
        )
        return bool(self.new.people - self.old.terms) or bool(unmentioned and not self.mentions_old_value)

    @property
    def for_the_occasion(self) -> bool:
        """ "Today the meeting is at ten" is an exception. "Today the driver is Bo" says who it is."""
        says_who = self.new.clean and self.clause.verb.base == "be" and NAME in self.new.values[0].sorts
        return self.said.passing and self.fact.lane != "status" and not (says_who and "once" not in self.said.cues)

    @cached_property
    def qualified_otherwise(self) -> bool:
        """It puts another word on the fact's subject: the staging database is not the database."""
        known = self.old.terms | _EMPTY
        for phrase in self.clause.phrases:
            terms = [token.term for token in phrase.content]
            last = max((n for n, term in enumerate(terms) if term in self.old.subject), default=0)
            if set(terms[:last]) - known - self._offered:
                return True
        return self.new.clean and bool(self.new.core - known - self._offered)

    @property
    def a_sibling(self) -> bool:
        """Each has a word of its own on the subject: the Android app is not the iOS app, nor opening closing."""
        new, old = self.new, self.old
        if new.verbs & _MOMENTS and old.verbs & _MOMENTS and new.verbs != old.verbs:
            return True
        lacks_a_word = bool(old.core - self.context) or not old.core
        kin = not new.kinds.isdisjoint(old.kinds) and self.said.change >= NOW and not new.core & old.core
        raised = self.mentions_old_value or not self.old.keys.isdisjoint(self.said.replies_to)
        return self.qualified_otherwise and lacks_a_word and not raised and not kin

    @property
    def somebody_elses_doing(self) -> bool:
        """ "Shopify moved off Kafka" changes nothing here, and "Kafka dropped a message" does not end Kafka."""
        clause = self.clause
        if not clause.subject or clause.pronoun or clause.passive or clause.verb.kind not in (CHANGE, STOP):
            return False
        doer = phrases_of(clause.subject)[0].terms
        has_object = any(phrase.content for phrase in clause.after(""))
        if any(phrase.tokens[0].word in THEIRS for phrase in clause.after("")):
            return not doer <= self.old.terms - self.old.keys
        if doer and doer <= self.old.keys:
            return has_object and not any(phrase.terms & (self.old.core | WHOLES) for phrase in clause.after(""))
        return (
            bool(doer - self.old.terms - _EMPTY - _OURSELVES - WHOLES) and not has_object and bool(clause.after("from"))
        )

    @property
    def same_slot(self) -> bool:
        return self.said.pair is not None and self.said.pair.slot.casefold() == self.fact.slot.casefold()

    @property
    def others_stopped(self) -> bool:
        """ "The team next door stopped using Jira"."""
        doers = {token.term for token in self.clause.subject if token.is_content}
        habit = any(phrase.tokens[0].verb and phrase.tokens[0].verb.form == ING for phrase in self.clause.after(""))
        return self.clause.verb.kind == STOP and habit and bool(doers - self.old.terms - _OURSELVES)

    @cached_property
    def same_subject(self) -> bool:
        new, old = self.new, self.old
        if not old.subject or new.core != old.core:
            return False
        # Where a thing is hosted is not what it is written in; but a time is a time, whatever the verb.
        measured = all(value.is_measure for value in (*new.values, *old.values))
        one_verb = not (new.verbs and old.verbs) and (measured or self.said.change > NOW)
        return new.subject == old.subject or one_verb or not new.kinds.isdisjoint(old.kinds)

    @property
    def names_the_subject(self) -> bool:
        """All of it, or its head with nothing else on it: "the timeout", for the API timeout."""
        core = self.old.core - WHOLES or self.old.core
        return bool(core) and core <= self.new.terms

    @property
    def acquires(self) -> bool:
        """ "We opened an office in Madrid" adds one."""
        return any(phrase.tokens[0].word in ("a", "an") for phrase in self.clause.after("")) and not self.old.single

    # Its values.

    @cached_property
    def _offered(self) -> Terms:
        return NOTHING.union(*(value.key for value in self.said.offers if value.is_real))

    @cached_property
    def same_value(self) -> bool:
        new, old = self.new, self.old
        alike = all(
            one.terms <= other.terms or other.terms <= one.terms
            for one, other in zip(new.values, old.values, strict=False)
        )
        real = all(value.is_real for value in old.values) or (
            new.values[:1] and new.values[0].terms == old.values[0].terms
        )
        return bool(old.keys) and new.keys == old.keys and alike and bool(real) and new.negated == old.negated

    @cached_property
    def rivals(self) -> list[Value]:
        """The statement's values that could take the place of one of the fact's. Real ones if there are any."""
        # What the fact's own words replaced may come back, so only its value and its subject are not fresh.
        held = self.old.subject.union(*(value.terms for value in self.old.values)) if self.old.clean else self.old.terms
        fresh = [value for value in self.said.offers if not value.terms <= held]
        found = [value for value in fresh if any(could_rival(value, held) for held in self.old.values)]
        if not found and self.new.clean and self.old.clean and self.same_subject:
            found = [value for value in fresh if _could_name_the_same_job(value, self.old.values[0])]
        return [value for value in found if value.is_real] or found

    @cached_property
    def successor(self) -> Value | None:
        targets = [value for value in self.rivals if value.role in ("to", "into", "onto", "with")]
        found = targets if len(targets) == 1 else self.rivals
        return found[0] if len(found) == 1 else None

    @property
    def has_real_successor(self) -> bool:
        return self.successor is not None and (self.successor.is_real or self.new.clean)

    @cached_property
    def ends_its_value(self) -> bool:
        named = [terms for phrase in self.said.ended if (terms := self._named_by(phrase))]
        return any(_is_named(value, terms) for terms in named for value in self.old.values)

    @cached_property
    def ends_its_subject(self) -> bool:
        core = self.old.core - WHOLES or self.old.core
        return bool(core) and any(core <= self._named_by(phrase) for phrase in self.said.ended)

    @property
    def ends_it_elsewhere(self) -> bool:
        """ "We dropped Kafka for analytics" and "I dropped the Polo at the garage" add a place that the fact has not."""
        others = [
            phrase
            for phrase in self.clause.after("for", "in", "on", "at", "from", "as")
            if phrase not in self.said.ended
        ]
        known = self.old.terms | _EMPTY | WHOLES | NOTHING.union(*(value.terms for value in self.rivals))
        return any(phrase.terms - known and not any(t.sort in (DAY, DATE) for t in phrase.tokens) for phrase in others)

    def _named_by(self, phrase: Phrase) -> Terms:
        """The phrase's terms, unless it names something that the fact does not: "the Postgres index"."""
        content = phrase.content
        if (
            len(content) > 1
            and content[0].verb
            and content[0].verb.form == ING
            and content[0].term not in self.old.terms
        ):
            content = content[1:]
        terms = frozenset(token.term for token in content)
        return NOTHING if terms - self.old.terms - _EMPTY - WHOLES else terms


def _could_name_the_same_job(new: Value, old: Value) -> bool:
    """ "Fish" is a name once it is said to be the shell, and a forge may run the CI."""
    unrelated_words = new.key.isdisjoint(old.key) and not (new.is_measure or old.is_measure)
    return unrelated_words and (not new.kinds or new.kinds | old.kinds <= set(PRODUCTS.values()))


def _is_named(value: Value, terms: Terms) -> bool:
    """One word of a name will do, but a bare figure must be whole."""
    return bool(terms & value.key) and (not value.is_measure or value.key <= terms or len(terms) > 1)
