"""Weigh a statement against a current fact. A sure ground retires the fact; a weaker one only casts doubt on it."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from memscope_store.capture import grounds
from memscope_store.capture.changes import NOW
from memscope_store.capture.comparison import Known, Meeting
from memscope_store.capture.english.nouns import WHOLES
from memscope_store.capture.english.verbs import CHANGE, LIGHT, REPLACE
from memscope_store.capture.frames import NOTHING, Frame, Terms
from memscope_store.capture.statements import Statement
from memscope_store.capture.values import Value

REPEATS, RETIRES, DOUBTS = "repeats", "retires", "doubts"
# Strengths, before what the two have in common is added. A sure ground's falls with its place in the table.
_REPEAT, _SUREST, _STEP, ALMOST_SURE = 300, 200, 10, 50
# A word in this many facts is common.
_MANY = 4


class Link(NamedTuple):
    fact: Known
    effect: str
    # What it rests on, to finish "... because".
    ground: str
    strength: float
    # The value that takes the old one's place, if the words give one.
    successor: Value | None = None
    names_old_value: bool = False
    # The two exclude each other as they stand, with no change read into the words.
    timeless: bool = False


def weigh(said: Statement, speaker: str | None, fact: Known, common: Terms = NOTHING) -> Link | None:
    m = Meeting(said, speaker, fact, common)
    if m.another_speakers_own or m.another_persons or m.for_the_occasion or m.somebody_elses_doing:
        return None
    if grounds.repeats(m):
        return Link(fact, REPEATS, "it gives the same value for the same subject", _REPEAT + m.shared)
    if not _could_displace(m):
        return None
    for rank, (test, ground) in enumerate(grounds.SURE):
        if test(m):
            return _on_sure_ground(m, ground, rank)._replace(timeless=test in grounds.TIMELESS)
    return _on_unsure_ground(m)


def _on_sure_ground(m: Meeting, ground: str, rank: int) -> Link:
    if doubt := _first(grounds.RESERVATIONS, m):
        return Link(m.fact, DOUBTS, f"{ground}, but {doubt}", ALMOST_SURE + m.shared)
    naming = rank < len(grounds.NAMING)
    strength = _SUREST - _STEP * rank + m.shared + _STEP / 2 * m.same_slot
    return Link(m.fact, RETIRES, ground, strength, m.successor, naming)


def _on_unsure_ground(m: Meeting) -> Link | None:
    only_denies = m.new.negated and m.said.change < NOW
    tells = bool(m.new.telling or m.said.replies_to) and not only_denies
    if m.same_speaker and m.old.standing and tells and (ground := _first(grounds.UNSURE, m)):
        return Link(m.fact, DOUBTS, ground, m.shared + 2 * m.has_real_rival + 2 * m.same_kind)
    return None


def _first(table: grounds.Table, m: Meeting) -> str | None:
    return next((words for test, words in table if test(m)), None)


def _could_displace(m: Meeting) -> bool:
    return _displaces_any(m.said) and (m.said.mood is None or bool(m.rivals)) and not (m.a_sibling or m.is_chatter)


def _displaces_any(said: Statement) -> bool:
    # Of one-off orders, only "make it 45 days" and the like change what is so.
    orders_a_change = bool(said.offers) and said.clause.verb.kind in (CHANGE, LIGHT, REPLACE)
    return said.cues.isdisjoint(("also", "still")) and (said.mood is None or orders_a_change)


def could_link(said: Statement) -> bool:
    """Otherwise no fact need be looked up."""
    return bool(said.frame.keys) or _displaces_any(said)


def worth_weighing(said: Statement, facts: list[Known]) -> list[Known]:
    """Leaves out only facts for which `weigh` would find no ground, which is most of those that share a word."""
    new = said.frame
    if not _displaces_any(said):
        return [fact for fact in facts if fact.frame.keys == new.keys]
    if not _is_a_bare_statement(said):
        return facts
    context = WHOLES.union(new.terms, *[other.frame.terms for other in said.neighbours])
    slot = said.pair and said.pair.slot.casefold()
    return [fact for fact in facts if _is_on_its_subject(new, fact.frame, context) or fact.slot.casefold() == slot]


def _is_a_bare_statement(said: Statement) -> bool:
    """Neither it nor a neighbour tells of a change, an end or a taste, so it bears only on its own subject."""
    changes = any(each.change or each.says_changed for each in (said, *said.neighbours))
    tastes = not said.frame.subject.isdisjoint(grounds.OPPOSITES)
    return not (changes or tastes or said.ended or said.clause.imperative or "onward" in said.cues)


def _is_on_its_subject(new: Frame, old: Frame, context: Terms) -> bool:
    alike = old.keys == new.keys or old.subject == new.subject or old.core == new.core
    return alike or old.core <= context or old.negated != new.negated


def best_links(said: Statement, speaker: str | None, facts: list[Known]) -> list[Link]:
    """The facts that the statement is about. A ground that fits two slots alike is sure of neither."""
    weighed = worth_weighing(said, facts)
    common = _common_terms(facts) if weighed and len(facts) >= _MANY else NOTHING
    links = [link for fact in weighed if (link := weigh(said, speaker, fact, common))]
    best = max((link.strength for link in links), default=0)
    tied = [link for link in links if link.strength == best]
    return tied if len(tied) < 2 else _settled(tied)


def _common_terms(facts: list[Known]) -> Terms:
    counts = Counter(chain.from_iterable([fact.frame.telling for fact in facts]))
    return frozenset(term for term, count in counts.items() if count >= _MANY)


def _settled(tied: list[Link]) -> list[Link]:
    first = tied[0]
    if first.effect == REPEATS:
        return [first]
    one_slot = len({link.fact.slot for link in tied}) == 1 and first.fact.frame.single
    ends_them_all = first.names_old_value and not first.successor
    if first.effect == RETIRES and (one_slot or ends_them_all):
        return tied
    doubt = ", but it fits another fact as well" if first.effect == RETIRES else ""
    return [link._replace(effect=DOUBTS, ground=link.ground + doubt, successor=None) for link in tied[:2]]


def search_terms(said: Statement) -> set[str]:
    """A fact that is worth weighing has one of these terms."""
    near = said.frame.telling.union(said.replies_to, *(other.frame.telling for other in said.neighbours))
    return set(near) | {f"kind:{kind}" for value in said.offers for kind in value.kinds}
