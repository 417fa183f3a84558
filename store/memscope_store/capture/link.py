"""Weigh a statement against a current fact. A sure ground retires the fact; a weaker one only casts doubt on it."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from memscope_store.capture.english.kinds import NUMBERS, ONE_AT_A_TIME, STATES, USED_TOGETHER
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import VAGUE, WHOLES
from memscope_store.capture.english.verbs import CHANGE, LIGHT, PAST, PLACE, REPLACE, STOP
from memscope_store.capture.frames import NOTHING, Terms
from memscope_store.capture.meeting import Known, Meeting
from memscope_store.capture.statements import CHANGED, HINTED, NOW, Statement
from memscope_store.capture.tokens import DAY, NAME, TIME
from memscope_store.capture.values import Value, could_rival

REPEATS, RETIRES, DOUBTS = "repeats", "retires", "doubts"
_OPPOSITES = {"like": "dislik", "dislik": "like"}
# "I forgot my phone" and "my phone died" end nothing for good.
_MISHAPS = forms("forget die kill leave drop fire lift retire ignore")
# A word in this many facts is common.
_MANY = 4
_LIGHT_ROLES = ("to", "as", "with", "for")


class Link(NamedTuple):
    fact: Known
    effect: str
    # What it rests on, to finish "... because".
    ground: str
    strength: float
    # The value that takes the old one's place, if the words give one.
    successor: Value | None = None
    names_old_value: bool = False
    # The later statement that gives the successor, if this one does not.
    heir: Statement | None = None


def _repeats(m: Meeting) -> bool:
    if not m.same_value or m.new.clean != m.old.clean or m.said.ended:
        return False
    if not m.new.clean:
        return m.new.telling == m.old.telling
    return (
        m.same_slot
        or m.same_subject
        or (not m.new.subject and NAME in m.new.values[0].sorts and "prefer" not in m.old.subject)
    )


def _ends_the_value(m: Meeting) -> bool:
    """We replaced Jenkins with Buildkite. We no longer test on Brisk."""
    return m.ends_its_value and not m.old.negated and not m.ends_it_elsewhere


def _ends_the_subject(m: Meeting) -> bool:
    """The offsite is cancelled."""
    mishap = m.clause.verb.base in _MISHAPS and m.clause.helpers.isdisjoint(("was", "were", "been"))
    return m.ends_its_subject and not mishap and not m.ends_it_elsewhere and m.clause.verb.kind != CHANGE


def _denies_it(m: Meeting) -> bool:
    """Weekend deploys are not allowed. I hate night flights."""
    new, old = m.new, m.old
    if new.negated == old.negated:
        flipped = {_OPPOSITES.get(term, term) for term in new.subject}
        return flipped != new.subject and flipped == old.subject and new.terms - new.subject == old.terms - old.subject
    same_words = bool(new.telling) and new.telling <= old.terms and old.telling - old.unspoken <= new.terms
    return same_words and "rule" not in m.said.cues and m.clause.verb.kind != STOP


def _restates_the_slot(m: Meeting) -> bool:
    """The timeout is 90s."""
    if not ((m.same_slot or m.same_subject) and m.successor and m.new.clean and m.new.single and m.old.single):
        return False
    old = m.old.values[0]
    # "Odile is on the platform team" and "Odile is in Porto" are both true.
    placed_alike = m.successor.role == old.role or old.role in _LIGHT_ROLES or m.successor.kinds & old.kinds
    return bool(placed_alike) or m.successor.is_measure or m.said.change >= NOW


def _prefers_the_other(m: Meeting) -> bool:
    """I prefer light mode."""
    exclusive = m.new.kinds & m.old.kinds & set(STATES.values())
    same_thing = m.new.telling - m.new.keys == m.old.telling - m.old.keys
    return bool(exclusive) and "prefer" in m.old.subject and m.same_subject and same_thing and m.successor is not None


def _gives_a_new_figure(m: Meeting) -> bool:
    """Weighs 78 kg. We upgraded to Python 3.12."""
    if not (m.successor and m.successor.is_measure and len(m.old.values) == 1) or m.qualified_otherwise:
        return False
    counted = bool(m.successor.terms & m.old.values[0].terms - VAGUE) and m.successor.sorts.isdisjoint(
        ("day", "date", "time")
    )
    versioned = (
        bool(m.successor.key & m.old.keys & m.old.rare) and m.change >= NOW and m.old.core <= m.context | m.old.keys
    )
    return versioned or (counted and m.new.subject == m.old.subject and m.clause.verb.form != PAST and m.old.lasting)


def _changes_the_subject(m: Meeting) -> bool:
    """Legal wants more, so backups are now kept for 90 days."""
    if not (m.has_real_successor and m.names_the_subject and m.change >= NOW and _has_one_value(m)):
        return False
    same_act = _same_act(m) or (m.said.change >= NOW and m.old.values[0].is_measure)
    return same_act and not m.qualified_otherwise and (m.said.change >= NOW or not m.said.tells_an_event)


def _changes_part_of_the_subject(m: Meeting) -> bool:
    """Bumped the timeout to 90s, where only the API has one. PRs need one approval now."""
    about = m.new.core - WHOLES if m.new.clean else m.new.core - VAGUE - WHOLES
    within = bool(about) and about <= m.old.terms and bool(about & m.old.core) and not m.qualified_otherwise
    return within and m.has_real_successor and m.said.change >= NOW and _has_one_value(m) and _same_act(m)


def _same_act(m: Meeting) -> bool:
    """What a thing is written in is not where it is deployed."""
    has_verb = bool(m.new.verbs) or m.clause.verb.kind == PLACE
    return not (has_verb and m.old.verbs) or m.new.verbs == m.old.verbs or m.said.change == CHANGED


def _fills_in_the_change(m: Meeting) -> bool:
    """I changed dentists, it's Dr Reyes now."""
    leans = not m.new.core - m.old.terms and m.has_real_successor and _has_one_value(m)
    subjects = [other for other in m.beside() if other.names_the_subject and not other.qualified_otherwise]
    led_in = any(other.said.change >= NOW or other.clause.verb.form != PAST for other in subjects)
    return leans and led_in and m.change >= NOW


def _turns_from_the_value(m: Meeting) -> bool:
    """Legal didn't like Bluebird, so the redesign is called Kestrel now."""
    beside = any(
        value.key & other.frame.terms for other in m.said.neighbours for value in m.old.values if NAME in value.sorts
    )
    swaps_it = m.said.change == CHANGED and any(phrase.is_pronoun for phrase in m.clause.after(""))
    about_it = (
        m.names_the_subject or swaps_it or bool(m.new.kinds & m.old.kinds - USED_TOGETHER and m.said.change >= NOW)
    )
    return beside and about_it and m.has_real_successor and _has_one_value(m) and not m.qualified_otherwise


def _has_one_value(m: Meeting) -> bool:
    """The fact gives one value, for a subject that has no room for another."""
    old = m.old
    real = [value for value in old.values if any(value.sorts & rival.sorts or value.is_measure for rival in m.rivals)]
    if old.negated or len(real) != 1:
        return False
    if old.clean and not old.single:
        return bool(real[0].kinds & m.new.kinds)
    replaced = m.said.change == CHANGED or bool(m.said.cues & {"switch", "onward"})
    return (
        old.single
        or replaced
        or real[0].is_measure
        or (old.lasting and not old.clean)
        or bool(real[0].kinds & m.new.kinds - USED_TOGETHER)
    )


def _changes_its_kind(m: Meeting) -> bool:
    """We finished the migration to MySQL."""
    kin = {kind for value in m.rivals for kind in value.kinds} & m.old.kinds
    if kin & ONE_AT_A_TIME:
        return (
            m.change >= NOW or m.new.subject == m.old.subject or (m.change == HINTED and not m.new.core - m.old.terms)
        )
    told = m.said.change == CHANGED and not m.new.core - m.old.terms
    return bool(kin) and (
        told or (m.change >= NOW and m.shared >= _enough_in_common(m)) or (m.same_subject and m.old.lasting)
    )


def _shares_a_unit(m: Meeting) -> bool:
    return any(new.is_measure and new.terms & old.terms for new in m.rivals for old in m.old.values)


def _answers_with_another_value(m: Meeting) -> bool:
    """Told that it is 768Mi, the user says "make it 1536Mi"."""
    raised = [value for value in m.old.values if value.is_real and (value.key - NUMBERS) & m.said.replies_to]
    about = m.old.telling - m.old.keys
    on_its_subject = len(about & m.said.replies_to) >= min(2 - _shares_a_unit(m), len(about)) > 0 and m.leans_back
    rivalled = any(value.is_real and could_rival(value, old) for value in m.rivals for old in raised or m.old.values)
    return rivalled and (bool(raised) or on_its_subject) and (m.change >= NOW or m.clause.imperative)


def _ends_something_like_it(m: Meeting) -> bool:
    if not m.said.ended or m.old.negated:
        return False
    pointing = any(not phrase.terms - VAGUE for phrase in m.said.ended)
    named = any(phrase.terms & m.old.telling for phrase in m.said.ended)
    return (named or (pointing and m.shared >= 1.5)) and m.shared >= _enough_in_common(m)


def _gives_another_value(m: Meeting) -> bool:
    real = [value for value in m.rivals if value.is_real]
    covered = (
        bool(m.old.core)
        and m.old.core <= m.context
        and not m.qualified_otherwise
        and len(m.rivals)
        == len([value for value in m.said.offers if value.is_real and not value.key <= m.old.terms])
        < 2
        and len(m.new.core - m.old.terms - VAGUE) < 2
    )
    return (
        bool(real) and covered and (m.old.single or m.old.lasting or real[0].is_measure) and m.clause.verb.form != PAST
    ) or (m.clause.passive and bool(real) and covered)


def _changes_something_like_it(m: Meeting) -> bool:
    real = [value for value in m.rivals if value.is_real]
    hinted = (
        m.change == HINTED
        and not m.acquires
        and (m.old.single or m.old.lasting or any(value.is_measure for value in real))
    )
    enough = m.shared >= _enough_in_common(m) or (m.mentions_old_value and m.change >= NOW and m.shared >= 1.5)
    return bool(real) and (m.change >= NOW or hinted) and enough


def _tells_of_a_change(m: Meeting) -> bool:
    # "Jira is so slow now" is a remark on the value.
    remark = bool(m.clause.subject) and m.clause.subject[-1].term in m.old.keys and m.said.change < CHANGED
    collects = m.old.clean and not m.old.single and not m.mentions_old_value
    definite = any(value.is_real for value in m.old.values) or m.old.lasting or m.shared >= 2
    told = (m.said.change >= NOW and not m.said.clause.imperative or "onward" in m.said.cues) or (
        m.change >= NOW and bool(m.old.telling & m.new.terms) and bool(m.said.offers)
    )
    # With no value to go by, the words that it only replies to are too little.
    own = bool(m.old.telling & m.context) or bool(m.said.ended)
    return told and definite and own and m.shared >= _enough_in_common(m) and not remark and not collects


def _enough_in_common(m: Meeting) -> float:
    """The more that is said on either side, the more is shared by chance."""
    return min(4, max(0.75, 0.25 * len(m.old.telling), 0.125 * len(m.context)))


Test = Callable[[Meeting], bool]
# The strongest first.
_NAMING: tuple[tuple[Test, str], ...] = (
    (_ends_the_value, "it names the old value"),
    (_denies_it, "it says the opposite of the same thing"),
    (_ends_the_subject, "it says that this subject has ended"),
)
_SURE: tuple[tuple[Test, str], ...] = (
    *_NAMING,
    (_restates_the_slot, "it has the same subject and attribute"),
    (_prefers_the_other, "it prefers the other of two things that exclude each other"),
    (_gives_a_new_figure, "it gives another figure for the same thing"),
    (_changes_the_subject, "it tells of a change to this subject, and gives one value of this sort"),
    (_turns_from_the_value, "it gives a new value, and the words beside it name the old one"),
    (_fills_in_the_change, "it gives a new value, and the words beside it name this subject"),
    (_changes_part_of_the_subject, "it tells of a change, and no other fact has a subject so like it"),
)
_UNSURE: tuple[tuple[Test, str], ...] = (
    (_changes_its_kind, "it names another thing of the same kind"),
    (_answers_with_another_value, "it gives a new value in reply to words about this"),
    (_ends_something_like_it, "it says that something like this has ended"),
    (_gives_another_value, "it gives another value for what may be the same subject"),
    (_changes_something_like_it, "it tells of a change in like words, and gives a value of this sort"),
    (_tells_of_a_change, "it tells of a change in like words"),
)
# Strengths, before what the two have in common is added. A sure ground's falls with its place in the table.
_REPEAT, _SUREST, _STEP, ALMOST_SURE = 300, 200, 10, 50


def weigh(said: Statement, speaker: str | None, fact: Known, common: Terms = NOTHING) -> Link | None:
    m = Meeting(said, speaker, fact, common)
    if m.another_speakers_own or m.another_persons or m.for_the_occasion or m.somebody_elses_doing:
        return None
    if _repeats(m):
        return Link(fact, REPEATS, "it gives the same value for the same subject", _REPEAT + m.shared)
    if not _could_displace(m):
        return None
    for rank, (test, ground) in enumerate(_SURE):
        if test(m):
            if doubt := _reason_for_doubt(m):
                return Link(fact, DOUBTS, f"{ground}, but {doubt}", ALMOST_SURE + m.shared)
            naming = rank < len(_NAMING)
            heir = _heir(m) if naming and not m.successor else None
            strength = _SUREST - _STEP * rank + m.shared + _STEP / 2 * m.same_slot
            return Link(fact, RETIRES, ground, strength, (heir or m).successor, naming, heir.said if heir else None)
    if not (m.same_speaker and fact.frame.standing and said.frame.telling | said.replies_to) or (
        said.frame.negated and said.change < NOW
    ):
        return None
    weak = next((ground for test, ground in _UNSURE if test(m)), None)
    return (
        Link(
            fact,
            DOUBTS,
            weak,
            m.shared + 2 * any(value.is_real for value in m.rivals) + 2 * bool(m.new.kinds & m.old.kinds),
        )
        if weak
        else None
    )


def _could_displace(m: Meeting) -> bool:
    if m.said.cues & {"also", "still"} or m.a_sibling:
        return False
    # Of one-off orders, only "make it 45 days" and the like change what is so.
    return m.said.mood is None or (bool(m.rivals) and m.clause.verb.kind in (CHANGE, LIGHT, REPLACE))


def _reason_for_doubt(m: Meeting) -> str | None:
    doubts = {
        "someone else said it": not m.same_speaker,
        "it is not said with certainty": "hedge" in m.said.cues and not m.fact.hedged and m.said.change < NOW,
        "it tells what others stopped doing": m.others_stopped,
        "it is said only in passing": m.clause.joint in ("who", "which", "while"),
        "the old sentence says more than that": m.old.compound,
        "it is about other days": m.change < NOW
        and any(value.sorts >= {DAY, TIME} and value.key.isdisjoint(m.old.keys) for value in m.rivals),
        "the change that it tells of may be another one": m.said.change < NOW
        and not m.new.clean
        and not m.said.ended
        and not m.new.negated
        and m.change >= NOW
        and not any(other.names_the_subject or other.mentions_old_value for other in m.beside())
        and not m.new.core <= m.old.terms,
    }
    return next((doubt for doubt, applies in doubts.items() if applies), None)


def _heir(m: Meeting) -> Meeting | None:
    """In "we dropped Pika and signed with Tern", the new value is in the next clause."""
    later = [other for other in m.beside() if other.clause.start > m.clause.start and not other.said.mood][:2]
    heirs = (other for other in later if other.has_real_successor and len(other.new.core - m.old.terms) < 2)
    return next((other for other in heirs if not other.new.people), None)


def best_links(said: Statement, speaker: str | None, facts: list[Known]) -> list[Link]:
    """The facts that the statement is about. A ground that fits two slots alike is sure of neither."""
    counts = Counter(term for fact in facts for term in fact.frame.telling) if len(facts) >= _MANY else Counter()
    common = frozenset(term for term, count in counts.items() if count >= _MANY)
    links = sorted(
        (link for fact in facts if (link := weigh(said, speaker, fact, common))), key=lambda link: -link.strength
    )
    tied = [link for link in links if link.strength == links[0].strength]
    if len(tied) < 2 or tied[0].effect == REPEATS:
        return tied[:1]
    if tied[0].effect == RETIRES and (
        (len({link.fact.slot for link in tied}) == 1 and tied[0].fact.frame.single)
        or (tied[0].names_old_value and not tied[0].successor)
    ):
        return tied
    doubt = ", but it fits another fact as well" * (tied[0].effect == RETIRES)
    return [link._replace(effect=DOUBTS, ground=link.ground + doubt, successor=None) for link in tied[:2]]


def search_terms(said: Statement) -> set[str]:
    """A fact that is worth weighing has one of these terms."""
    near = said.frame.telling.union(said.replies_to, *(other.frame.telling for other in said.neighbours))
    return set(near) | {f"kind:{kind}" for value in said.offers for kind in value.kinds}
