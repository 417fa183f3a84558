"""A new statement beside an old fact. Each property is one plain test of the two; `grounds` draws the conclusions."""

from functools import cached_property
from typing import NamedTuple

from memscope_store.capture.changes import NOW
from memscope_store.capture.clauses import Phrase
from memscope_store.capture.english.grammar import POINTING_BACK, THEIRS
from memscope_store.capture.english.kinds import PRODUCT_KINDS
from memscope_store.capture.english.nouns import FEELING, GENERIC, VAGUE, WHOLES, concepts
from memscope_store.capture.english.verbs import CHANGE, ING, STOP
from memscope_store.capture.frames import NOTHING, Frame, Terms
from memscope_store.capture.statements import Statement
from memscope_store.capture.tokens import DATE, DAY, NAME, has_sort, terms_of, token_at
from memscope_store.capture.values import Value, could_rival

_EMPTY = GENERIC | VAGUE
# A thing has a time for each of these.
_MOMENTS = concepts("start end finish open close arrive leave depart")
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
        # The words of the statement and of those beside it.
        self.context = self.new.terms.union(*[other.frame.terms for other in said.neighbours])
        # The words of its subject that the fact does not have.
        self.strange = self.new.core - self.old.terms

    @cached_property
    def beside(self) -> list["Meeting"]:
        """The same fact with each of the statement's neighbours."""
        return [Meeting(other, None, self.fact) for other in self.said.neighbours]

    @cached_property
    def change(self) -> int:
        """A change that a neighbour tells of counts for less."""
        beside = [max(other.change, other.says_changed) for other in self.said.neighbours if other.mood is None]
        return max(self.said.change, min(max(beside, default=0), NOW))

    @cached_property
    def shared(self) -> float:
        """How much the fact and the words around the statement have in common."""
        both = self.old.telling & (self.context | self.said.replies_to if self.leans_back else self.context)
        return sum(self._weight(term) * (1 if term in self.new.terms else 0.75) for term in both)

    def _weight(self, term: str) -> float:
        """A name or a rare word counts double, and so does a value that was just spoken of."""
        raised = term in self.old.keys and term in self.said.replies_to
        return 0.25 if term in self._common else 2 if raised or term in self.old.rare else 1

    @property
    def shares_enough(self) -> bool:
        """The more that is said on either side, the more is shared by chance."""
        return self.shared >= min(4, max(0.75, 0.25 * len(self.old.telling), 0.125 * len(self.context)))

    @property
    def leans_back(self) -> bool:
        """It leaves its subject to what was said before: "they moved that to Thursdays"."""
        points = (token.word in POINTING_BACK and not token.is_content for token in self.clause.tokens)
        return len(self.strange - VAGUE) < 2 or any(points)

    @property
    def mentions_old_value(self) -> bool:
        return any(value.key & self.context for value in self.old.values if not value.is_measure and value.is_real)

    # Whom and what it is about.

    @property
    def is_chatter(self) -> bool:
        """One side tells of a feeling, and the two have no name in common."""
        emotive = (not self.old.clean and self.old.terms & FEELING) or (not self.new.clean and self.new.terms & FEELING)
        return bool(emotive) and not (self.mentions_old_value or self.old.keys & self.said.replies_to or self.same_kind)

    @property
    def another_speakers_own(self) -> bool:
        new, old = self.new, self.old
        return not self.same_speaker and (new.personal or old.personal or not (new.clean and old.clean))

    @property
    def another_persons(self) -> bool:
        stands_for_them = self.clause.pronoun in ("he", "she", "they")
        unmentioned = self.old.people - self.context - self.said.replies_to and not stands_for_them
        return bool(self.new.people - self.old.terms) or bool(unmentioned and not self.mentions_old_value)

    @property
    def for_the_occasion(self) -> bool:
        """An exception is made by "today the meeting is at ten". "Today the driver is Bo" says who it is."""
        says_who = self.new.clean and self.clause.verb.base == "be" and NAME in self.new.values[0].sorts
        return self.said.passing and self.fact.lane != "status" and not (says_who and "once" not in self.said.cues)

    @cached_property
    def qualified_otherwise(self) -> bool:
        """It puts another word on the fact's subject: the staging database is not the database."""
        for phrase in self.clause.phrases:
            if phrase.terms & self.old.subject:
                last = max(n for n, token in enumerate(phrase.content) if token.term in self.old.subject)
                if self._are_qualifiers(terms_of(phrase.content[:last])):
                    return True
        return self.new.clean and self._are_qualifiers(self.new.core)

    def _are_qualifiers(self, terms: Terms) -> bool:
        unknown = terms - self.old.terms - _EMPTY
        return bool(unknown.difference(*[value.key for value in self.said.offers if value.is_real]))

    @property
    def a_sibling(self) -> bool:
        """Each has a word of its own on the subject: the Android app is not the iOS app, nor opening closing."""
        new, old = self.new, self.old
        if new.verbs & _MOMENTS and old.verbs & _MOMENTS and new.verbs != old.verbs:
            return True
        lacks_a_word = bool(old.core - self.context) or not old.core
        return lacks_a_word and self.qualified_otherwise and not self._reaches_past_the_subject

    @property
    def _reaches_past_the_subject(self) -> bool:
        """The old value is spoken of, or another of its kind is said to hold now, of a subject in other words."""
        kin = self.same_kind and self.said.change >= NOW and not self.new.core & self.old.core
        return kin or self.mentions_old_value or not self.old.keys.isdisjoint(self.said.replies_to)

    @property
    def somebody_elses_doing(self) -> bool:
        clause = self.clause
        if clause.verb.kind not in (CHANGE, STOP) or not clause.subject or clause.pronoun or clause.passive:
            return False
        return self._is_a_strangers(clause.subject_phrases[0].terms, clause.after(""))

    def _is_a_strangers(self, doer: Terms, objects: list[Phrase]) -> bool:
        """Nothing changes here with "Shopify moved off Kafka", and "Kafka dropped a message" does not end Kafka."""
        old, done_to = self.old, NOTHING.union(*(phrase.terms for phrase in objects))
        if any(phrase.tokens[0].word in THEIRS for phrase in objects):
            return not doer <= old.terms - old.keys
        if doer and doer <= old.keys:
            return bool(done_to) and done_to.isdisjoint(old.core | WHOLES)
        return bool(self._unknown(doer) - _OURSELVES) and not done_to and bool(self.clause.after("from"))

    def _unknown(self, terms: Terms) -> Terms:
        """Those that name something that the fact does not."""
        return terms - self.old.terms - _EMPTY - WHOLES

    @property
    def same_slot(self) -> bool:
        return self.said.pair is not None and self.said.pair.slot.casefold() == self.fact.slot.casefold()

    @property
    def others_stopped(self) -> bool:
        """As in "the team next door stopped using Jira"."""
        doers = {token.term for token in self.clause.subject if token.is_content}
        habit = any(phrase.tokens[0].as_verb.form == ING for phrase in self.clause.after(""))
        return self.clause.verb.kind == STOP and habit and bool(doers - self.old.terms - _OURSELVES)

    @property
    def same_subject(self) -> bool:
        new, old = self.new, self.old
        if not old.subject or new.core != old.core:
            return False
        # Where a thing is hosted is not what it is written in; but a time is a time, whatever the verb.
        measured = all(value.is_measure for value in (*new.values, *old.values))
        one_verb = not (new.verbs and old.verbs) and (measured or self.said.change > NOW)
        return new.subject == old.subject or one_verb or self.same_kind

    @property
    def names_the_subject(self) -> bool:
        """All of it, or its head with nothing else on it: "the timeout", for the API timeout."""
        core = self.old.core - WHOLES or self.old.core
        return bool(core) and core <= self.new.terms

    # Its values.

    @property
    def same_kind(self) -> bool:
        return not self.new.kinds.isdisjoint(self.old.kinds)

    @property
    def same_value(self) -> bool:
        new, old = self.new, self.old
        if not old.keys or new.keys != old.keys or new.negated != old.negated:
            return False
        pairs = zip(new.values, old.values, strict=False)
        alike = all(one.terms <= other.terms or other.terms <= one.terms for one, other in pairs)
        return alike and (all(value.is_real for value in old.values) or new.values[0].terms == old.values[0].terms)

    @cached_property
    def rivals(self) -> list[Value]:
        """The statement's values that could take the place of one of the fact's. Real ones if there are any."""
        if not (self.said.offers and self.old.values):
            return []
        fresh = self._fresh_offers()
        found = [value for value in fresh if self._rivals_any(value)] or self._for_the_same_job(fresh)
        return [value for value in found if value.is_real] or found

    def _fresh_offers(self) -> list[Value]:
        """What the fact's own words replaced may come back, so only its value and its subject are not fresh."""
        held = self.old.subject.union(*(value.terms for value in self.old.values)) if self.old.clean else self.old.terms
        return [value for value in self.said.offers if not value.terms <= held]

    def _rivals_any(self, value: Value) -> bool:
        return any(could_rival(value, held) for held in self.old.values)

    def _for_the_same_job(self, values: list[Value]) -> list[Value]:
        same_job = self.new.clean and self.old.clean and self.same_subject
        return [value for value in values if same_job and _could_name_the_same_job(value, self.old.values[0])]

    @property
    def has_real_rival(self) -> bool:
        """If one is, all are."""
        return bool(self.rivals) and self.rivals[0].is_real

    @cached_property
    def successor(self) -> Value | None:
        targets = [value for value in self.rivals if value.role in ("to", "into", "onto", "with")]
        found = targets if len(targets) == 1 else self.rivals
        return found[0] if len(found) == 1 else None

    @property
    def has_real_successor(self) -> bool:
        return self.successor is not None and (self.successor.is_real or self.new.clean)

    @property
    def ends_its_value(self) -> bool:
        named = [terms for phrase in self.said.ended if (terms := self._named_by(phrase))]
        return any(_is_named(value, terms) for terms in named for value in self.old.values)

    @property
    def ends_its_subject(self) -> bool:
        core = self.old.core - WHOLES or self.old.core
        return bool(core) and any(core <= self._named_by(phrase) for phrase in self.said.ended)

    @property
    def ends_it_elsewhere(self) -> bool:
        """It adds a place that the fact has not: "we dropped Kafka for analytics", "I left the Polo at the garage"."""
        offered = NOTHING.union(*(value.terms for value in self.rivals))
        places = [p for p in self.clause.after("for", "in", "on", "at", "from", "as") if p not in self.said.ended]
        return any(self._unknown(place.terms) - offered and not has_sort(place.tokens, (DAY, DATE)) for place in places)

    def _named_by(self, phrase: Phrase) -> Terms:
        """The phrase's terms, unless it names something that the fact does not: "the Postgres index"."""
        first = token_at(phrase.content, 0)
        only_leads_in = len(phrase.content) > 1 and first.as_verb.form == ING and first.term not in self.old.terms
        terms = terms_of(phrase.content[1:]) if only_leads_in else phrase.terms
        return NOTHING if self._unknown(terms) else terms


def _could_name_the_same_job(new: Value, old: Value) -> bool:
    """Once it is said to be the shell, "fish" is a name; and a forge may run the CI."""
    unrelated_words = new.key.isdisjoint(old.key) and not (new.is_measure or old.is_measure)
    return unrelated_words and (not new.kinds or new.kinds | old.kinds <= PRODUCT_KINDS)


def _is_named(value: Value, terms: Terms) -> bool:
    """One word of a name will do, but a bare figure must be whole."""
    return bool(terms & value.key) and (not value.is_measure or value.key <= terms or len(terms) > 1)
