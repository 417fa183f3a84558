"""Weigh a statement against a current fact. Retiring a true fact is the worst error, so doubt keeps both."""

from typing import NamedTuple

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.compare import (
    APART,
    GENERIC,
    LOOSE,
    NEAR,
    PEOPLE,
    SAME,
    UNSAID,
    WHOLES,
    agreement_of,
    clashes,
    comparable,
    contrast,
    core,
    essence,
    families,
    names_value,
    only_modifies,
    relations_agree,
    same_value,
    sorts_of,
    topic_of,
)
from memscope_store.capture.statements import CHANGED, ENDS, NOW, Frame, Known, Offer, Phrase, Statement

REPEATS, REPLACES, RETIRES = "repeats", "replaces", "retires"
_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
_MAKING = lex.concepts(lex.lemmas("write build code style"))
_PLACES = lex.concepts(lex.lemmas("provider vendor supplier platform venue location place"))
_SUPPLYING = {"", "with", "through", "via"}
_CHANGE_NOUNS = lex.concepts(lex.lemmas("change move switch swap migration upgrade rewrite bump"))
_AGENTS = lex.concepts(lex.lemmas("landlord manager boss client customer"))
_ACQUIRING = lex.concepts(lex.ACQUIRING)


class Link(NamedTuple):
    fact: Known
    effect: str
    strength: float
    # What the link rests on, to finish "Linked to this slot because ...".
    ground: str
    names_old_value: bool = False
    # The value, where it is not the one that the parse found.
    offer: Offer | None = None


def best_links(statement: Statement, facts: list[Known]) -> list[Link]:
    """The fact that the statement is about. If several fit alike, it is about all only when it fits them exactly."""
    return strongest([link for fact in facts if (link := weigh(statement, fact))])


def strongest(links: list[Link]) -> list[Link]:
    links = sorted(links, key=lambda link: -link.strength)
    tied = [link for link in links if link.strength == links[0].strength]
    if len({link.fact.slot for link in tied}) > 1 or (len(tied) > 1 and tied[0].fact.frame.arity == "many"):
        return tied if tied[0].strength >= 10 else []
    return tied


def weigh(statement: Statement, fact: Known) -> Link | None:
    new, old = statement.frame, fact.frame
    if new.speaker and old.speaker and new.speaker != old.speaker:
        return None
    # "Today the meeting is at ten" is an exception to a routine. "Today the driver is Bo" says who it is.
    identity = new.parts.keys() == {sorts.NAME} and bool(new.phrases) and not (new.relation or new.preposition)
    if new.passing and not (old.passing or identity or fact.lane == "status"):
        return None
    if only_modifies(new, old) and not new.topic & old.topic:
        return None
    if statement.act == ENDS or new.negated:
        return _denial(statement, fact)
    agreement = agreement_of(new, old)
    if new.parts and same_value(new, old):
        return _repetition(statement, fact, agreement)
    if old.negated or statement.adds or (statement.hedged and not fact.hedged and not statement.change):
        return None
    # "The build took an hour" tells of one day, and "I joined a choir" of no employer.
    if statement.happened and not (statement.change or statement.name or statement.context or statement.old):
        return None
    if new.relation.endswith("?") and sorts.NAME in old.parts and sorts.NAME not in new.parts and not statement.old:
        return None
    direct = _replacement(statement, fact, agreement) if new.parts else None
    return direct or _mention(statement, fact) or _by_neighbour(statement, fact)


def _replacement(statement: Statement, fact: Known, agreement: int) -> Link | None:
    new, old = statement.frame, fact.frame
    if names_value(statement.old, old) and not contrast(new, old) and comparable(new, old, loosely=True):
        return Link(fact, REPLACES, 20 + agreement, "it names the old value", names_old_value=True)
    # "The database is a mess" and "moved my bike to the shed" do not say which database or bike it is.
    if statement.common_value and sorts.NAME in old.parts and not (old.preposition or old.relation):
        return None
    if agreement == APART or not comparable(new, old) or not _may_displace(statement, old, agreement):
        return None
    shared = len(topic_of(new) & topic_of(old))
    if agreement == SAME:
        return Link(
            fact, REPLACES, 10 + shared + (new.relation == old.relation), "it has the same subject and attribute"
        )
    if agreement == NEAR:
        extra = len(topic_of(new) ^ topic_of(old) - GENERIC)
        ground = "it tells of a change, and no other fact has a subject so like it"
        return Link(fact, REPLACES, min(2 + shared, 8) - 0.01 * bool(extra), ground)
    return Link(fact, REPLACES, 1, "it tells of a change, and no other fact has a value of that sort")


def _mention(statement: Statement, fact: Known) -> Link | None:
    """Whatever its grammar, a report of a change that names all of a slot's subject and one new value of its sort."""
    new, old = statement.frame, fact.frame
    sorts_held = sorts_of(old) & (sorts.MEASURES | sorts.CONTACTS | {sorts.NAME})
    measured = bool(sorts_held - {sorts.NAME})
    leans = bool(statement.context) and (statement.leans_back or not new.phrases)
    # After "I missed the meeting", an "it" is as likely to be the clock or the weather.
    leans &= (
        statement.change_nearby
        or (new.relation in ("", old.relation) and not sorts_held & {"time", sorts.NAME})
        or (statement.happened and not measured)
    )
    if old.arity == "many" or not sorts_held or not (statement.change or leans):
        return None
    phrases = [
        *new.phrases,
        *(Phrase("object", tuple(terms)) for terms in new.parts.values()),
        *statement.context * leans,
    ]
    said = {term for phrase in phrases for term in phrase.terms} | {new.relation}
    subject = core(old.topic) | (set(old.parts.get(sorts.WORD, ())) if not old.topic and measured else set())
    needed = {phrase.terms[-1] for phrase in old.phrases[:1]} if statement.change == CHANGED and measured else subject
    if (
        not subject
        or not (subject <= said or (needed <= said - GENERIC))
        or (said & PEOPLE) - old.all_terms - _AGENTS
        or new.others
        or (
            not old.topic
            and any(phrase.role == "subject" and not subject & set(phrase.terms) for phrase in new.phrases)
        )
    ):
        return None
    # Another qualifier on the subject makes it another thing.
    for phrase in phrases:
        first = next((n for n, term in enumerate(phrase.terms) if term in subject), 0)
        if set(phrase.terms[:first]) - old.all_terms - GENERIC or (
            phrase.role == "subject" and clashes(phrase, new, old)
        ):
            return None
    acquired = statement.happened and new.relation in _ACQUIRING
    opposed = new.relation and old.relation and not statement.happened and not relations_agree(new, old)
    if (
        opposed
        or (not measured and not acquired and (new.arity == "many" or (new.relation and not statement.context)))
        or "old" in old.topic
    ):
        return None
    offers = [
        o
        for o in statement.offers()
        if sorts_held & sorts_of(Frame(parts=o.parts)) and not Frame(parts=o.parts).value_terms <= old.all_terms
    ]
    if (
        len(offers) != 1
        or not comparable(Frame(parts=offers[0].parts), old)
        or any(clashes(p, new, old) for p in new.phrases if p.role in ("for", "on", "in"))
    ):
        return None
    return Link(
        fact, REPLACES, 1.5, "it tells of a change to this subject, and gives one value of this sort", offer=offers[0]
    )


def _by_neighbour(statement: Statement, fact: Known) -> Link | None:
    """In "the backups clashed, so they run at 4am now" one clause has the subject and another the value."""
    new, old = statement.frame, fact.frame
    whereabouts = new.preposition in {"in", "at"} - {old.preposition} and not (statement.leans_back or families(new))
    if (
        not statement.nearby
        or not new.topic - GENERIC <= old.all_terms
        or "many" in (new.arity, old.arity)
        or new.relation not in ("", old.relation, *LOOSE)
        or not (sorts_of(new) & sorts_of(old) - {sorts.WORD, sorts.QUALITY} and comparable(new, old))
        or (whereabouts and sorts.NAME in new.parts and not families(old))
    ):
        return None
    # After "Postgres was slow", "it's the ORM" gives a cause.
    settled = not (statement.happened or new.relation) and new.preposition in ("", "on", "in", "with", old.preposition)
    settled &= not statement.leans_back or bool(families(new) & families(old))
    blamed = statement.bygone if settled or statement.change else set()
    for phrase in statement.nearby if statement.change else ():
        blamed = blamed | set(phrase.terms[:2] if phrase.role == "subject" else ())
    if sorts.NAME in old.parts and names_value(blamed & old.value_terms, old):
        return Link(fact, REPLACES, 1.4, "it gives a new value, and the words beside it name the old one")
    for phrase in statement.nearby:
        # After "I missed the meeting", an "it" is as likely to be the clock.
        leads = statement.change_nearby or (phrase.role == "subject" and statement.leans_back and statement.change)
        if leads and (terms := core(set(phrase.terms))) & essence(old) and terms - _CHANGE_NOUNS <= old.all_terms:
            return Link(fact, REPLACES, 1.3, "it gives a new value, and the words beside it name this subject")
    return None


def _repetition(statement: Statement, fact: Known, agreement: int) -> Link | None:
    new, old = statement.frame, fact.frame
    if not contrast(new, old) and (_OPPOSITES.get(new.relation) == old.relation or (old.negated and agreement >= NEAR)):
        return Link(fact, RETIRES, 15, "it says the opposite of the same thing", names_old_value=True)
    unsaid = not new.phrases and not new.relation and sorts.NAME in new.parts and not old.negated
    if not fact.whole and (
        agreement == SAME or (agreement == NEAR and topic_of(new) <= topic_of(old) | LOOSE) or unsaid
    ):
        return Link(fact, REPEATS, 25 + agreement, "it gives the same value for the same subject")
    return None


def _may_displace(statement: Statement, old: Frame, agreement: int) -> bool:
    """Whether the words and the slot's arity give enough ground, for this much agreement."""
    new = statement.frame
    # A change that another clause tells of counts only for a statement that brings no subject of its own to it.
    borrowed = statement.change_nearby and agreement >= NEAR and new.topic - GENERIC <= old.all_terms
    change = max(statement.change, NOW * borrowed)
    kin = bool(families(new) & families(old))
    exclusive = kin and bool(new.value_terms & sorts.STATE_TERMS)
    measured = bool(sorts_of(new) & sorts.MEASURES)
    if agreement == UNSAID:
        same_measure = bool(sorts_of(new) & sorts_of(old) & sorts.MEASURES) and new.relation in ("", old.relation)
        both_bare = not old.phrases and old.relation in ("", "prefer", new.relation)
        same_contact = bool(sorts_of(new) & sorts_of(old) & sorts.CONTACTS) and not new.relation
        guessable = (
            ((kin or same_contact) and change >= NOW)
            or exclusive
            or (change == CHANGED and (same_measure or both_bare))
        )
        return guessable and old.arity != "many"
    if "many" in (new.arity, old.arity):
        return change == CHANGED and (agreement == SAME or new.arity != "many") and old.relation not in _OPPOSITES
    other_verb = bool(new.preposition) and new.relation not in ("", old.relation, *old.topic)
    # Where a thing is hosted is not what it is, nor what it is written in.
    other_side = not (old.relation or old.preposition) or (new.relation in _MAKING) != (old.relation in _MAKING)
    # What is used for a job is also where that job is done.
    its_tool = bool(change) and new.relation in LOOSE and any(phrase.role == "for" for phrase in old.phrases)
    if other_verb and other_side and not (kin or measured or its_tool):
        return bool(change) and not families(old) and new.preposition not in ("in", "at") and not old.relation
    about_a_person = not new.phrases or bool(new.topic & PEOPLE)
    if change < CHANGED and new.arity == old.arity == "open" and about_a_person and new.relation in ("", "prefer"):
        # "I'm a nurse" and "I'm a father now" can both be true.
        alike = kin or bool(new.value_terms & old.value_terms) or bool(new.phrases and new.relation)
        return exclusive or (alike and bool(change or new.preposition))
    if sorts.QUALITY in new.parts and not kin:
        return change == CHANGED
    if change:
        return True
    differing = [
        sort for sort, terms in new.parts.items() if sort != sorts.WORD and terms != old.parts.get(sort, terms)
    ]
    alike = sorts_of(new) & sorts.MEASURES == sorts_of(old) & sorts.MEASURES and len(differing) <= 1
    # "Node 22" after "Node 18" has no subject but the name that they share.
    subject = new.phrases or new.relation or (measured and new.value_terms & old.value_terms)
    single = exclusive or (new.arity == old.arity == "one" and bool(subject))
    reworded = new.relation in old.topic or old.relation in new.topic
    # "The auth provider is Auth0" and "auth is on Keycloak" both say where.
    placed = bool(new.preposition) != bool(old.preposition) and bool((new.topic ^ old.topic) & _PLACES)
    placed |= {new.preposition, old.preposition} <= _SUPPLYING
    # "The train is at ten" gives the measure that "the train leaves at nine" did.
    shorthand = measured and not new.relation and core(new.topic) == core(old.topic) != set()
    units = set(new.parts.get(sorts.WORD, ())) | set(new.parts.get(sorts.NAME, ()))
    shorthand |= (
        measured and not new.relation and bool(units & old.value_terms) and new.topic - GENERIC <= old.all_terms
    )
    same_side = measured or reworded or placed or new.preposition == old.preposition
    return (agreement == SAME or shorthand) and single and alike and same_side


def _denial(statement: Statement, fact: Known) -> Link | None:
    new, old = statement.frame, fact.frame
    if statement.hedged or lex.VERBS.get(new.relation) == "stop" or (old.negated and statement.act != ENDS):
        return None
    terms = new.topic | new.value_terms
    if not terms and new.relation:
        terms = {new.relation}
    # The phrase that holds the value may be worded freely; the others must not point elsewhere.
    others = Frame([phrase for phrase in new.phrases if not set(phrase.terms) & old.value_terms], new.relation)
    if old.negated and not new.all_terms - GENERIC >= old.all_terms - GENERIC - {old.relation}:
        return None
    overlap = len(new.all_terms & old.all_terms)
    stray = terms - old.all_terms - GENERIC
    if statement.act != ENDS:
        denied = (
            names_value(terms, old)
            and not stray
            and (new.relation == old.relation or "" in (new.relation, old.relation))
            and bool(topic_of(new) & topic_of(old))
        )
        return Link(fact, RETIRES, 4 + overlap / 10, "it denies this very value", True) if denied else None
    proper = set(old.parts.get(sorts.NAME, ())) and names_value(terms, old)
    if proper and any(phrase.role == "subject" and set(phrase.terms) & old.value_terms for phrase in new.phrases):
        # "Lucian has left the company": what is left says little against the name.
        others = Frame([phrase for phrase in others.phrases if phrase.role in ("for", "as", "in", "on")])
    if proper:
        # "We ended the contract with Brightside" ends Brightside, whatever the slot calls it.
        others = Frame([phrase for phrase in others.phrases if not set(phrase.terms) <= WHOLES], others.relation)
    if proper and not others.relation:
        others = Frame(
            [
                phrase
                for phrase in others.phrases
                if phrase.role != "subject" or set(phrase.terms) & (PEOPLE - _AGENTS) or old.phrases
            ]
        )
    if contrast(others, old) or (others.relation and not relations_agree(new, old)):
        return None
    holder = [set(phrase.terms) for phrase in new.phrases if set(phrase.terms) & old.value_terms]
    if any(names_value(held, old) for held in holder) or names_value(terms, old):
        return Link(fact, RETIRES, 6 + overlap / 10, "it names the value that has ended", True)
    subject = [set(phrase.terms) for phrase in new.phrases if set(phrase.terms) & old.all_terms] or [terms]
    ours = set().union(*subject)
    whole = ours - GENERIC <= old.all_terms and bool((ours - GENERIC) & old.all_terms)
    if whole and not _names_another(new, old, stray):
        return Link(fact, RETIRES, 2 + overlap / 10, "it says that this slot's subject has ended")
    return None


def _names_another(new: Frame, old: Frame, stray: set[str]) -> bool:
    """ "The cache no longer uses Memcached" leaves "the cache is Redis" alone."""
    return any(set(phrase.terms) & stray for phrase in new.phrases if phrase.role != "aside")


def search_terms(statement: Statement) -> set[str]:
    """A fact worth weighing has one of these among its `index_terms`."""
    around = [*statement.context, *statement.nearby * bool(statement.change or statement.change_nearby)]
    return index_terms(statement.frame) | statement.old | statement.bygone | {term for p in around for term in p.terms}


def index_terms(frame: Frame) -> set[str]:
    return topic_of(frame) | frame.value_terms | families(frame)


def inherits(heir: Statement, fact: Known) -> bool:
    """Whether a statement gives the new value of a fact that the clause before it ended."""
    new, old = heir.frame, fact.frame
    if fact.whole or not heir.value or heir.adds or new.negated or same_value(new, old):
        return False
    fits = agreement_of(new, old) >= NEAR or (
        not new.phrases and (heir.leans_back or bool(heir.change) or not new.relation)
    )
    return fits and comparable(new, old) and relations_agree(new, old)


def could_correct(statement: Statement, fact: Known) -> bool:
    new, old = statement.frame, fact.frame
    if statement.old and not names_value(statement.old, old):
        return False
    return not fact.whole and not same_value(new, old) and comparable(new, old) and new.relation in ("", old.relation)
