"""The decisions that a person's repair comes to. Each function gives none if there is nothing to repair."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memscope_store.model.participants import UNVOUCHED
from memscope_store.model.phrases import named
from memscope_store.model.state import ACCEPTED, PRUNED, RETIRING, SUPERSEDED, Decision, Held, SlotState
from memscope_store.model.turns import CONSOLIDATED, Value

# What a repair records of a fact. The rest of it follows from the event and the slot.
_STANDING = (
    "observation",
    "lane",
    "confidence",
    "since",
    "confirmed_at",
    "snapshot",
    "vouched",
    "rivalled",
    "disputed_by",
    "doubted_by",
)
# The rules by which a statement turns out never to have counted.
TAKEN_BACK = ("forgotten", "reverted", "corrected")


class Cause(NamedTuple):
    """Why some turns stop counting: the rule by which their facts go, and the words for each effect."""

    rule: str
    gone: str
    as_before: str
    back: str


FORGOTTEN_SESSION = Cause(
    "forgotten",
    "was forgotten by a repair, with the session that it came from",
    "stands as it did before the forgotten session",
    "the session that displaced it was forgotten",
)


def rewound(why: str) -> Cause:
    """Like a correction, and unlike a repair, it does not hold off words that were said before it."""
    return Cause(
        "corrected",
        f"no longer counts: the turn that stated it was {why}",
        f"stands as it did before a turn that was {why}",
        f"the turn that displaced it was {why}",
    )


class Past(NamedTuple):
    """One recorded decision on a slot. `role` is None where no turn caused it."""

    seq: int
    decision: str
    rule: str
    fact: int | None
    observation: int | None
    value: Value | None
    role: str | None
    # The fact in another slot that replaced this one, or may have.
    newer: int | None

    @property
    def retires(self) -> bool:
        return self.decision in RETIRING and self.rule != "backfill"


def revert(slot: SlotState, retired: Sequence[Held], successors: Iterable[int], *, was_set: bool) -> list[Decision]:
    """Bring facts back, and take away those that replaced them unless talk did and the slot has room for both."""
    if not (returning := [held for held in retired if not _is_held(slot, held)]):
        return []
    leaving = [slot.held[fact] for fact in successors if fact in slot.held and (was_set or slot.kind != "many")]
    if slot.kind in CONSOLIDATED:
        leaving = list(slot.held.values())
    back = named(returning[0].value)
    return [
        *(_taken(PRUNED, "reverted", held, f"was taken back by a repair, in favour of {back}") for held in leaving),
        *_restored(slot, returning, len(leaving), "a repair undid its retirement"),
    ]


def last_filling(history: Sequence[Past]) -> int | None:
    """The fact that `set` put in the slot, if nothing has been retired with it or since."""
    for past in reversed(history):
        if past.retires:
            return None
        if past.rule == "stated" and past.fact == past.observation:
            return past.fact
    return None


def unset(held: Held) -> list[Decision]:
    return [_taken(PRUNED, "reverted", held, "was taken back by a repair")]


def confirm(facts: Iterable[Held], at: int) -> list[Decision]:
    return [_vouched("confirmed", held, at, "was confirmed by a repair, which resets its age") for held in facts]


def settle(slot: SlotState, winner: Held, at: int) -> list[Decision]:
    """`winner` is one of the slot's facts, or the assistant's claim against one."""
    if not any(held.contested for held in slot.held.values()):
        return []
    others = [held for held in slot.held.values() if held.fact != winner.fact]
    losers = [held for held in others if slot.kind != "many" or held.disputed_by == winner.fact]
    won = _vouched("settled", winner._replace(rivalled=False), at, "was chosen by a repair, which settles the slot")
    if winner.fact not in slot.held:
        won = won._replace(evidence={**(won.evidence or {}), "adopted": True})
    return [
        *(_taken(SUPERSEDED, "settled", held, f"lost to {named(winner.value)} in a repair") for held in losers),
        won,
    ]


def accept(facts: Iterable[Held]) -> list[Decision]:
    """The reason leaves out the newer words, so that they can be erased without it."""
    deed = "is outdated: a repair accepted that a later statement replaces it"
    return [
        _taken(SUPERSEDED, "outdated", held, deed)._replace(evidence={"newer": held.doubted_by})
        for held in facts
        if held.doubted_by
    ]


def dismiss(facts: Iterable[Held]) -> list[Decision]:
    deed = "is not outdated: a repair dismissed the suspicion. Its age stands"
    return [_stands("dismissed", held._replace(doubted_by=None), deed) for held in facts if held.doubted_by]


def undoubt(held: Held) -> Decision:
    return _stands("restored", held._replace(doubted_by=None), "is no longer in doubt: the later words were forgotten")


def many(slot: SlotState) -> list[Decision]:
    reason = "A repair marked this slot as many-valued: from now on its values stand side by side."
    return [Decision(ACCEPTED, "many-valued", reason, None)] if slot.kind == "one" else []


def forget(facts: Iterable[Held]) -> list[Decision]:
    return [_taken(PRUNED, "forgotten", held, "was forgotten by a repair") for held in facts]


def tainted(history: Sequence[Past], session: set[int]) -> set[int]:
    """Facts that rest on a session's observations alone. The assistant repeating one later is no support."""
    stated = {past.fact for past in history if past.fact in session}
    accepted = (past for past in history if past.decision == ACCEPTED and past.rule not in ("restored", "dismissed"))
    supported = {past.fact for past in accepted if past.observation not in session and past.role not in UNVOUCHED}
    return {fact for fact in stated - supported if fact}


def displaced(slot: SlotState, history: Sequence[Past], session: set[int], unsound: set[int]) -> list[int]:
    """Sound facts that the session retired, unless someone else has spoken on the slot since."""
    found: dict[int, None] = {}
    judged_since: set[int] = set()
    for past in reversed(history):
        if past.observation in session:
            if past.retires and past.fact and past.fact not in unsound and past.fact not in judged_since:
                found[past.fact] = None
        elif past.fact and (past.retires or past.decision == ACCEPTED):
            judged_since.add(past.fact)
            if slot.kind != "many" and past.fact not in unsound:
                break
    return list(reversed(found))


def take_back(
    slot: SlotState, unsound: set[int], returning: Sequence[Held], earlier_states: Sequence[Held], cause: Cause
) -> list[Decision]:
    """`earlier_states` are current facts as they stood before the turns confirmed, disputed or doubted them."""
    leaving = [_taken(PRUNED, cause.rule, held, cause.gone) for held in slot.held.values() if held.fact in unsound]
    returning = [held for held in returning if not _is_held(slot, held, unsound)]
    return [
        *(_stands("restored", held, cause.as_before) for held in earlier_states),
        *leaving,
        *_restored(slot, returning, len(leaving), cause.back),
    ]


def _is_held(slot: SlotState, held: Held, leaving: Iterable[int] = ()) -> bool:
    twin = slot.held.get(held.fact) or slot.holding(held.value)
    return twin is not None and twin.fact not in leaving


def _restored(slot: SlotState, returning: Sequence[Held], leaving: int, cause: str) -> list[Decision]:
    rivalled = slot.kind != "many" and len(slot.held) - leaving + len(returning) > 1
    deed = f"is current again: {cause}" + ". The slot has another value too, so it is contested" * rivalled
    return [_stands("restored", held._replace(rivalled=rivalled), deed) for held in returning]


def _vouched(rule: str, held: Held, at: int, deed: str) -> Decision:
    confirmed = held._replace(confidence=1.0, since=held.since or at, confirmed_at=at, vouched=True)
    return _stands(rule, confirmed._replace(disputed_by=None, doubted_by=None), deed)


def _stands(rule: str, held: Held, deed: str) -> Decision:
    evidence = {"held": {name: getattr(held, name) for name in _STANDING}}
    return Decision(ACCEPTED, rule, f"{named(held.value)} {deed}.", held.value, held.fact, held.observation, evidence)


def _taken(decision: str, rule: str, held: Held, deed: str) -> Decision:
    return Decision(decision, rule, f"{named(held.value)} {deed}.", held.value, held.fact, held.observation)
