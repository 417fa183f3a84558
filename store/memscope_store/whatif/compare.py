"""The slots on which a store and its what-if run differ at the cursor, and where they part."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.log.rows import INFERRED
from memscope_store.model.answers import Event
from memscope_store.model.phrases import closed, named
from memscope_store.model.state import SUPERSEDED
from memscope_store.model.turns import CONSOLIDATED, Value, fold
from memscope_store.policy.values import Policy
from memscope_store.views.events import event_by_seq, receipt_event
from memscope_store.views.lens import HOLDS, Lens
from memscope_store.whatif.rerun import Rerun

_OURS = f"s.variant IN ('', {', '.join(map(repr, CONSOLIDATED))})"
_SLOT_KEY = "SELECT c.name, s.key, s.variant FROM slots s JOIN scopes c ON c.id = s.scope WHERE s.id = :id"


class Parting(NamedTuple):
    """The first decision that differs. A side is None where that run decided nothing."""

    actual: Event | None
    would_be: Event | None


@dataclass(frozen=True)
class Difference:
    scope: str
    slot: str
    actual: tuple[Value, ...]
    would_be: tuple[Value, ...]
    variant: str = ""
    # Known from the start where it was not found by running again.
    parting: Parting | None = None


def differences(lens: Lens, rerun: Rerun) -> list[Difference]:
    with rerun.scratch.viewing(lens.as_of, lens.scope_name, now=lens.now) as other:
        actual, would_be = _holdings(lens), _holdings(other)
    erased = {lens.rows(_SLOT_KEY, id=slot).fetchone() for slot in rerun.erased}
    found = []
    for key in sorted(actual.keys() | would_be.keys()):
        ours, theirs = actual.get(key, []), would_be.get(key, [])
        if ours != theirs and _folded(ours) != _folded(theirs) and key not in erased:
            held, instead = (tuple(value for _, value in side) for side in (ours, theirs))
            found.append(Difference(key[0], (ours or theirs)[0][0], held, instead, key[2]))
    return found


def outside_differences(lens: Lens, policy: Policy) -> list[Difference]:
    """An outside store's memories are not claims that could be run again. These are the ones that we would replace."""
    if not policy.supersession.enabled or not lens.scalar(
        f"SELECT 1 FROM slots s WHERE s.variant != '' AND NOT {_OURS}"
    ):
        return []
    from memscope_store.views.audit.conflicts import conflicting_pairs

    found: dict[int, Difference] = {}
    for older, newer, ground in conflicting_pairs(lens):
        actual = receipt_event(lens, newer.slot_id, newer.id)
        stood = (newer.since - older.since).total_seconds() * 1e6 if newer.since and older.since else 0
        protected = 0 < policy.supersession.protect_after_days * times.DAY <= stood
        if actual and older.slot_id != newer.slot_id and not protected:
            reason = f"{named(older.value)} would be replaced by {closed(named(newer.value))} {ground}"
            would_be = replace(actual, decision=SUPERSEDED, rule="newer-statement", basis=INFERRED, reason=reason)
            would_be = replace(would_be, slot=older.slot, value=older.value)
            values = (newer.value, older.value), (newer.value,)
            found.setdefault(older.id, Difference(older.scope, older.slot, *values, "", Parting(actual, would_be)))
    return sorted(found.values(), key=lambda each: (each.scope, fold(each.slot)))


def parting(lens: Lens, rerun: Rerun, difference: Difference) -> Parting:
    if difference.parting:
        return difference.parting
    with rerun.scratch.viewing(lens.as_of, None, now=lens.now) as other:
        for ours, theirs in zip_longest(_decisions(lens, difference), _decisions(other, difference)):
            if ours is None or theirs is None or ours[1:] != theirs[1:]:
                # Where one run decided something that the other did not, the other's next decision is beside the point.
                if ours and theirs and ours[1:3] != theirs[1:3]:
                    ours, theirs = (ours, None) if ours[1:3] < theirs[1:3] else (None, theirs)
                return Parting(
                    event_by_seq(lens, ours[0]) if ours else None, event_by_seq(other, theirs[0]) if theirs else None
                )
    return Parting(None, None)


def _holdings(lens: Lens) -> dict[tuple[str, str, str], list[tuple[str, Value]]]:
    sql = f"""
    SELECT s.scope, s.key, s.variant, s.name, v.value FROM slots s CROSS JOIN versions v ON v.slot = s.id
    WHERE {lens.in_scope("s")} AND {_OURS} AND {HOLDS} ORDER BY s.id, v.confirmed_at DESC, v.observation DESC
    """
    held = defaultdict(list)
    for scope, key, variant, name, value in lens.rows(sql):
        held[lens.name_of(scope), key, variant].append((name, value))
    return held


def _folded(held: list[tuple[str, Value]]) -> set[Value]:
    return {fold(value) if isinstance(value, str) else value for _, value in held}


def _decisions(lens: Lens, slot: Difference) -> list[tuple[int, int, int, str, str, Value | None, float | None]]:
    sql = """
    SELECT seq, known_at, coalesce(observation, 0), decision, rule, value, json_extract(evidence, '$.estimate')
    FROM events WHERE known_at <= :until AND slot = (
        SELECT s.id FROM scopes c JOIN slots s ON s.scope = c.id
        WHERE c.name = :name AND s.key = :key AND s.variant = :variant)
    ORDER BY known_at, seq
    """
    return lens.rows(sql, name=slot.scope, key=fold(slot.slot), variant=slot.variant).fetchall()
