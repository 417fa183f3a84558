"""The grounds on which a statement may be about a fact, sure and unsure, and the reasons to doubt a sure one.

A new ground may need `link.worth_weighing` to let more facts through.
"""

from collections.abc import Callable, Sequence

from memscope_store.capture.changes import CHANGED, CUES_OF_NOW, NOW
from memscope_store.capture.comparison import Meeting
from memscope_store.capture.english.kinds import NUMBERS, ONE_AT_A_TIME, USED_TOGETHER
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import VAGUE, WHOLES
from memscope_store.capture.english.verbs import CHANGE, ING, PAST, PLACE, STOP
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
    # "I haven't read it yet" and "it is not going well" tell of occasions, and deny nothing.
    timeless = old.standing and m.clause.verb.form != ING and (m.clause.verb.base != "have" or len(new.telling) > 1)
    return same_words and timeless and "rule" not in m.said.cues and m.clause.verb.kind != STOP


def _restates_the_slot(m: Meeting) -> bool:
    """The timeout is 90s."""
    if not (m.new.clean and m.new.single and m.old.single and (m.same_slot or m.same_subject) and m.successor):
        return False
    old = m.old.values[0]
    # "Odile is on the platform team" and "Odile is in Porto" are both true.
    placed_alike = m.successor.role == old.role or old.role in _LIGHT_ROLES or m.successor.kinds & old.kinds
    return bool(placed_alike) or m.successor.is_measure or m.said.change >= NOW


def _gives_a_new_figure(m: Meeting) -> bool:
    """Weighs 78 kg."""
    if not (m.successor and m.successor.is_measure and len(m.old.values) == 1) or m.qualified_otherwise:
        return False
    same_unit = bool(m.successor.terms & m.old.values[0].terms - VAGUE)
    is_a_count = same_unit and m.successor.sorts.isdisjoint((DAY, DATE, TIME))
    return is_a_count and m.new.subject == m.old.subject and m.clause.verb.form != PAST and m.old.lasting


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
    plain = m.old.clean or any(value.is_measure for value in m.rivals)
    return within and plain and m.has_real_successor and m.said.change >= NOW and _has_one_value(m) and _same_act(m)


def _same_act(m: Meeting) -> bool:
    """What a thing is written in is not where it is deployed."""
    has_verb = bool(m.new.verbs) or m.clause.verb.kind == PLACE
    return not (has_verb and m.old.verbs) or m.new.verbs == m.old.verbs or m.said.change == CHANGED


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
        return m.change >= NOW or m.new.subject == m.old.subject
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


def _gives_another_value(m: Meeting) -> bool:
    """The team standup is at ten."""
    covered = bool(m.old.core) and m.old.core <= m.context and not m.qualified_otherwise and len(m.strange - VAGUE) < 2
    if not (covered and len(m.rivals) == 1 and m.has_real_rival and _is_definite(m)):
        return False
    fresh = [value for value in m.said.offers if value.is_real and not value.key <= m.old.terms]
    one_at_a_time = m.old.single or m.old.lasting or m.rivals[0].is_measure
    return len(fresh) == 1 and (m.clause.passive or (one_at_a_time and m.clause.verb.form not in (PAST, ING)))


def _changes_something_like_it(m: Meeting) -> bool:
    """The weekly shop happens at Aldi these days."""
    names_it = m.mentions_old_value and m.shared >= 1.5
    says_so = m.said.change == CHANGED or bool(m.said.cues & CUES_OF_NOW - {"news"})
    changed = says_so or any(other.ends_its_value for other in m.beside)
    # "Jira is so slow now" is only a remark on the value.
    is_a_remark = bool(m.clause.subject) and m.clause.subject[-1].term in m.old.keys
    on_its_subject = bool(m.old.core & m.context) and not is_a_remark
    has_matter = bool(m.said.ended) or on_its_subject or any(each.has_real_rival for each in (m, *m.beside))
    return changed and has_matter and _is_definite(m) and (m.shares_enough or names_it)


def _is_definite(m: Meeting) -> bool:
    """Words in common with chatter, or with a sentence that says several things, are there by chance."""
    return not m.old.compound and (m.old.clean or m.old.lasting or any(value.is_real for value in m.old.values))


def _is_hedged(m: Meeting) -> bool:
    return "hedge" in m.said.cues and not m.fact.hedged and m.said.change < NOW


def _is_about_other_days(m: Meeting) -> bool:
    """The gym opens on Sunday at 9am."""
    return m.change < NOW and any(value.sorts >= {DAY, TIME} and value.key.isdisjoint(m.old.keys) for value in m.rivals)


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
    (_gives_a_new_figure, "it gives another figure for the same thing"),
    (_changes_the_subject, "it tells of a change to this subject, and gives one value of this sort"),
    (_changes_part_of_the_subject, "it tells of a change, and no other fact has a subject so like it"),
)
TIMELESS = (_denies_it, _restates_the_slot)
UNSURE: Table = (
    (_changes_its_kind, "it names another thing of the same kind"),
    (_answers_with_another_value, "it gives a new value in reply to words about this"),
    (_gives_another_value, "it gives another value for what may be the same subject"),
    (_changes_something_like_it, "it tells of a change in like words"),
)
# Each makes a sure ground an unsure one.
RESERVATIONS: Table = (
    (lambda m: not m.same_speaker, "someone else said it"),
    (_is_hedged, "it is not said with certainty"),
    (lambda m: m.others_stopped, "it tells what others stopped doing"),
    (lambda m: m.clause.joint in ("who", "which", "while"), "it is said only in passing"),
    (lambda m: m.old.compound, "the old sentence says more than that"),
    (_is_about_other_days, "it is about other days"),
)
