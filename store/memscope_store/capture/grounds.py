"""The grounds on which a statement may be about a fact, sure and unsure, and the reasons to doubt a sure one.

A new ground may need `link.worth_weighing` to let more facts through.
"""

from collections.abc import Callable, Sequence

from memscope_store.capture.changes import CHANGED, HINTED, NOW
from memscope_store.capture.comparison import Meeting
from memscope_store.capture.english.kinds import NUMBERS, ONE_AT_A_TIME, STATE_KINDS, USED_TOGETHER
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import VAGUE, WHOLES
from memscope_store.capture.english.verbs import CHANGE, PAST, PLACE, STOP
from memscope_store.capture.frames import NOTHING
from memscope_store.capture.tokens import DATE, DAY, NAME, TIME
from memscope_store.capture.values import Value, could_rival

OPPOSITES = {"like": "dislik", "dislik": "like"}
# "I forgot my phone" and "my phone died" end nothing for good.
_MISHAPS = forms("forget die kill leave drop fire lift retire ignore")
_LIGHT_ROLES = ("to", "as", "with", "for")


def repeats(m: Meeting) -> bool:
    if not m.same_value or m.new.clean != m.old.clean or m.said.ended:
        return False
    if not m.new.clean:
        return m.new.telling == m.old.telling
    only_names_it = not m.new.subject and NAME in m.new.values[0].sorts and "prefer" not in m.old.subject
    return m.same_slot or m.same_subject or only_names_it


def _ends_the_value(m: Meeting) -> bool:
    """We replaced Jenkins with Buildkite. We no longer test on Brisk."""
    return bool(m.said.ended) and m.ends_its_value and not m.old.negated and not m.ends_it_elsewhere


def _ends_the_subject(m: Meeting) -> bool:
    """The offsite is cancelled."""
    mishap = m.clause.verb.base in _MISHAPS and m.clause.helpers.isdisjoint(("was", "were", "been"))
    ends = bool(m.said.ended) and m.clause.verb.kind != CHANGE and not mishap
    return ends and m.ends_its_subject and not m.ends_it_elsewhere


def _denies_it(m: Meeting) -> bool:
    """Weekend deploys are not allowed. I hate night flights."""
    new, old = m.new, m.old
    if new.negated == old.negated:
        flipped = {OPPOSITES.get(term, term) for term in new.subject}
        return flipped != new.subject and flipped == old.subject and new.terms - new.subject == old.terms - old.subject
    same_words = bool(new.telling) and new.telling <= old.terms and old.telling - old.unspoken <= new.terms
    return same_words and "rule" not in m.said.cues and m.clause.verb.kind != STOP


def _restates_the_slot(m: Meeting) -> bool:
    """The timeout is 90s."""
    if not (m.new.clean and m.new.single and m.old.single and (m.same_slot or m.same_subject) and m.successor):
        return False
    old = m.old.values[0]
    # "Odile is on the platform team" and "Odile is in Porto" are both true.
    placed_alike = m.successor.role == old.role or old.role in _LIGHT_ROLES or m.successor.kinds & old.kinds
    return bool(placed_alike) or m.successor.is_measure or m.said.change >= NOW


def _prefers_the_other(m: Meeting) -> bool:
    """I prefer light mode."""
    exclusive = m.new.kinds & m.old.kinds & STATE_KINDS
    same_thing = m.new.telling - m.new.keys == m.old.telling - m.old.keys
    return bool(exclusive) and "prefer" in m.old.subject and m.same_subject and same_thing and m.successor is not None


def _gives_a_new_figure(m: Meeting) -> bool:
    """Weighs 78 kg. We upgraded to Python 3.12."""
    if not (m.successor and m.successor.is_measure and len(m.old.values) == 1) or m.qualified_otherwise:
        return False
    same_unit = bool(m.successor.terms & m.old.values[0].terms - VAGUE)
    is_a_count = same_unit and m.successor.sorts.isdisjoint((DAY, DATE, TIME))
    return (is_a_count and _says_it_again(m)) or (bool(m.successor.key & m.old.keys & m.old.rare) and _updates_it(m))


def _says_it_again(m: Meeting) -> bool:
    return m.new.subject == m.old.subject and m.clause.verb.form != PAST and m.old.lasting


def _updates_it(m: Meeting) -> bool:
    return m.change >= NOW and m.old.core <= m.context | m.old.keys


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
    leans = not m.strange and m.has_real_successor and _has_one_value(m)
    return leans and m.change >= NOW and any(map(_leads_in, m.beside))


def _leads_in(m: Meeting) -> bool:
    is_current = m.said.change >= NOW or m.clause.verb.form != PAST
    return m.names_the_subject and not m.qualified_otherwise and is_current


def _turns_from_the_value(m: Meeting) -> bool:
    """Legal didn't like Bluebird, so the redesign is called Kestrel now."""
    if not (m.has_real_successor and _is_named_beside(m)):
        return False
    swaps_it = m.said.change == CHANGED and any(phrase.is_pronoun for phrase in m.clause.after(""))
    kin = bool(m.new.kinds & m.old.kinds - USED_TOGETHER) and m.said.change >= NOW
    return (m.names_the_subject or swaps_it or kin) and _has_one_value(m) and not m.qualified_otherwise


def _is_named_beside(m: Meeting) -> bool:
    names = [value for value in m.old.values if NAME in value.sorts]
    return any(value.key & other.frame.terms for value in names for other in m.said.neighbours)


def _has_one_value(m: Meeting) -> bool:
    """The fact gives one value, for a subject that has no room for another."""
    held = [value for value in m.old.values if any(value.sorts & rival.sorts or value.is_measure for rival in m.rivals)]
    return not m.old.negated and len(held) == 1 and (m.old.single or _leaves_no_room(m, held[0]))


def _leaves_no_room(m: Meeting, held: Value) -> bool:
    kin = held.kinds & m.new.kinds
    if m.old.clean:
        return bool(kin)
    replaced = m.said.change == CHANGED or bool(m.said.cues & {"switch", "onward"})
    return replaced or held.is_measure or m.old.lasting or bool(kin - USED_TOGETHER)


def _changes_its_kind(m: Meeting) -> bool:
    """We finished the migration to MySQL."""
    kin = m.old.kinds & NOTHING.union(*[value.kinds for value in m.rivals])
    if kin & ONE_AT_A_TIME:
        return m.change >= NOW or m.new.subject == m.old.subject or (m.change == HINTED and not m.strange)
    return bool(kin) and _is_about_its_like(m)


def _is_about_its_like(m: Meeting) -> bool:
    """For a kind that one can have several of, more than the kind must be shared."""
    told = m.said.change == CHANGED and not m.strange
    return told or (m.change >= NOW and m.shares_enough) or (m.same_subject and m.old.lasting)


def _answers_with_another_value(m: Meeting) -> bool:
    """Told that it is 768Mi, the user says "make it 1536Mi"."""
    if not (m.has_real_rival and (m.change >= NOW or m.clause.imperative)):
        return False
    raised = [value for value in m.old.values if value.is_real and (value.key - NUMBERS) & m.said.replies_to]
    return _rivals_one_of(m, raised) if raised else _replies_on_its_subject(m) and _rivals_one_of(m, m.old.values)


def _rivals_one_of(m: Meeting, held: Sequence[Value]) -> bool:
    return any(could_rival(value, old) for value in m.rivals for old in held)


def _replies_on_its_subject(m: Meeting) -> bool:
    about = m.old.telling - m.old.keys
    same_unit = any(new.is_measure and new.terms & old.terms for new in m.rivals for old in m.old.values)
    return len(about & m.said.replies_to) >= min(1 if same_unit else 2, len(about)) > 0 and m.leans_back


def _ends_something_like_it(m: Meeting) -> bool:
    """We dropped the nightly export job."""
    if not m.said.ended or m.old.negated:
        return False
    pointing = any(not phrase.terms - VAGUE for phrase in m.said.ended)
    named = any(phrase.terms & m.old.telling for phrase in m.said.ended)
    return (named or (pointing and m.shared >= 1.5)) and m.shares_enough


def _gives_another_value(m: Meeting) -> bool:
    """The team standup is at ten."""
    if len(m.rivals) != 1 or not m.has_real_rival or not _covers_the_subject(m):
        return False
    fresh = [value for value in m.said.offers if value.is_real and not value.key <= m.old.terms]
    return len(fresh) == 1 and (m.clause.passive or (_is_one_at_a_time(m) and m.clause.verb.form != PAST))


def _covers_the_subject(m: Meeting) -> bool:
    return bool(m.old.core) and m.old.core <= m.context and not m.qualified_otherwise and len(m.strange - VAGUE) < 2


def _is_one_at_a_time(m: Meeting) -> bool:
    return m.old.single or m.old.lasting or any(value.is_measure for value in m.rivals)


def _changes_something_like_it(m: Meeting) -> bool:
    """The weekly shop happens at Aldi these days."""
    if not m.has_real_rival:
        return False
    if m.change >= NOW:
        return m.shares_enough or (m.mentions_old_value and m.shared >= 1.5)
    return m.change == HINTED and not m.acquires and _is_one_at_a_time(m) and m.shares_enough


def _tells_of_a_change(m: Meeting) -> bool:
    """We do code review differently now."""
    # With no value to go by, the words that it only replies to are too little.
    in_its_own_words = bool(m.old.telling & m.context) or bool(m.said.ended)
    if not (in_its_own_words and _says_it_is_different(m) and m.shares_enough):
        return False
    definite = any(value.is_real for value in m.old.values) or m.old.lasting or m.shared >= 2
    return definite and not _leaves_the_value_be(m)


def _says_it_is_different(m: Meeting) -> bool:
    by_itself = (m.said.change >= NOW and not m.clause.imperative) or "onward" in m.said.cues
    return by_itself or (bool(m.said.offers) and bool(m.old.telling & m.new.terms) and m.change >= NOW)


def _leaves_the_value_be(m: Meeting) -> bool:
    """It is a remark on the value, "Jira is so slow now", or says nothing of this one among several."""
    remark = bool(m.clause.subject) and m.clause.subject[-1].term in m.old.keys and m.said.change < CHANGED
    return remark or (m.old.clean and not m.old.single and not m.mentions_old_value)


def _is_hedged(m: Meeting) -> bool:
    return "hedge" in m.said.cues and not m.fact.hedged and m.said.change < NOW


def _is_about_other_days(m: Meeting) -> bool:
    """The gym opens on Sunday at 9am."""
    return m.change < NOW and any(value.sorts >= {DAY, TIME} and value.key.isdisjoint(m.old.keys) for value in m.rivals)


def _borrows_its_change(m: Meeting) -> bool:
    """Only a neighbour tells of a change, and that one says nothing of the fact."""
    says_so_itself = m.said.change >= NOW or m.new.clean or m.said.ended or m.new.negated
    if says_so_itself or m.change < NOW or not m.strange:
        return False
    return not any(other.names_the_subject or other.mentions_old_value for other in m.beside)


Table = tuple[tuple[Callable[[Meeting], bool], str], ...]
# The strongest first. These name what they retire.
NAMING: Table = (
    (_ends_the_value, "it names the old value"),
    (_denies_it, "it says the opposite of the same thing"),
    (_ends_the_subject, "it says that this subject has ended"),
)
SURE: Table = (
    *NAMING,
    (_restates_the_slot, "it has the same subject and attribute"),
    (_prefers_the_other, "it prefers the other of two things that exclude each other"),
    (_gives_a_new_figure, "it gives another figure for the same thing"),
    (_changes_the_subject, "it tells of a change to this subject, and gives one value of this sort"),
    (_turns_from_the_value, "it gives a new value, and the words beside it name the old one"),
    (_fills_in_the_change, "it gives a new value, and the words beside it name this subject"),
    (_changes_part_of_the_subject, "it tells of a change, and no other fact has a subject so like it"),
)
TIMELESS = (_denies_it, _restates_the_slot, _prefers_the_other)
UNSURE: Table = (
    (_changes_its_kind, "it names another thing of the same kind"),
    (_answers_with_another_value, "it gives a new value in reply to words about this"),
    (_ends_something_like_it, "it says that something like this has ended"),
    (_gives_another_value, "it gives another value for what may be the same subject"),
    (_changes_something_like_it, "it tells of a change in like words, and gives a value of this sort"),
    (_tells_of_a_change, "it tells of a change in like words"),
)
# Each makes a sure ground an unsure one.
RESERVATIONS: Table = (
    (lambda m: not m.same_speaker, "someone else said it"),
    (_is_hedged, "it is not said with certainty"),
    (lambda m: m.others_stopped, "it tells what others stopped doing"),
    (lambda m: m.clause.joint in ("who", "which", "while"), "it is said only in passing"),
    (lambda m: m.old.compound, "the old sentence says more than that"),
    (_is_about_other_days, "it is about other days"),
    (_borrows_its_change, "the change that it tells of may be another one"),
)
