"""Which fix a finding gets: a delete, an update that keeps the rest, or a comment. The audit and `why` both ask here.

A call is live only if running it unread takes out what is wrong and nothing more.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from memscope_store.base.quoting import python_string
from memscope_store.formats.readers import Traits, traits_of
from memscope_store.log.rows import unpack
from memscope_store.model.answers import Fact
from memscope_store.model.phrases import short
from memscope_store.model.turns import NOTE, fold
from memscope_store.views.audit import POSSIBLE
from memscope_store.views.audit.instructions import is_surely_hostile, sign_in
from memscope_store.views.audit.markdown.hostile import hostility_in
from memscope_store.views.audit.remainder import Remainder, beside, beside_contradiction
from memscope_store.views.clauses import says_one_thing
from memscope_store.views.conflicts.sameness import wording
from memscope_store.views.fixes import (
    ANY_STORE,
    MASKED,
    ROTATE,
    commented,
    deletion,
    is_prose,
    is_spoken,
    joined,
    numbered,
    only_if,
    repair,
    statement,
)
from memscope_store.views.json_fields import fields_of
from memscope_store.views.lens import Lens
from memscope_store.views.markdown import opened_path

_MOST_OFFERED, _LONGEST_QUOTED = 10, 300
_COMPARING = ("conflict", "duplicate", POSSIBLE)
# These checks never know that a memory should go.
_PROVISOS = {
    "stale": "# Only if it no longer holds:",
    POSSIBLE: "# Only if the later one replaces it:",
    "bad-time": "# Only once you have stored it again with the right time:",
    "drift": "# Only if it should not be there:",
}


def fix_for(
    lens: Lens,
    check: str,
    facts: Sequence[Fact],
    *,
    rivals: Mapping[int, Sequence[int]] | None = None,
    store: str = ANY_STORE,
) -> str | None:
    """For a finding of the audit, or a cause that `why` gives. `facts` come latest first.

    `rivals` gives, by id, the facts that contradict each fact. Without it, the first contradicts all the others.
    """
    if not facts:
        return ROTATE if check == "secret" else None
    first = facts[0]
    if check in ("conflict", "contested") and not first.origin and "contested" in first.flags:
        return repair("settle", first, store)
    if check == "contested":
        return f"# Tell the agent whether this still holds: {statement(first)}"
    if check == POSSIBLE and not facts[-1].origin:
        return only_if(_PROVISOS[check], [repair("accept", facts[-1], store)])
    if check == "stale" and len(facts) > 1:
        among = f", among the first {_MOST_OFFERED}" if len(facts) > _MOST_OFFERED else ""
        calls = (deletion(fact, _place(lens, fact), store) for fact in facts[:_MOST_OFFERED] if not is_spoken(fact))
        return only_if(f"# Run only those that no longer hold{among}:", calls)
    by_id = {fact.id: fact for fact in facts}
    steps: list[str | None] = [ROTATE] if check == "secret" else []
    for fact in facts:
        against: list[Fact] = []
        if check in _COMPARING:
            ids = rivals.get(fact.id, ()) if rivals else {first.id} - {fact.id}
            against = [by_id[other] for other in ids if other in by_id]
        if against or check not in _COMPARING:
            steps += _steps(lens, check, fact, against, store)
    return joined(dict.fromkeys(steps))


def _steps(lens: Lens, check: str, fact: Fact, against: Sequence[Fact], store: str) -> list[str | None]:
    # Our own store masked the credential before it was written, and repeating an order to the agent is no fix.
    if (check == "secret" and not fact.origin) or (check in ("secret", "instruction") and is_spoken(fact)):
        return []
    after = _traits(fact).keeps_a_copy if check == "secret" else None
    place = _place(lens, fact)
    if not (call := deletion(fact, place, store, for_good=check == "secret")) or is_spoken(fact):
        return [call, after]
    rest, doubt = _remainder(lens, check, fact, against), _doubt(lens, check, fact, against)
    calls = [call]
    if rest and place:
        calls = [f"# Correct {place}. Deleting it would lose {_quoted(rest.lost)}."]
    elif rest and fields_of(str(fact.value)):
        calls = [f"# Write the item again with that field corrected. Deleting it would lose {_quoted(rest.lost)}."]
    elif rest:
        # Stars must not be written back in the place of what they hide.
        calls = (
            _traits(fact).update(fact.origin, rest.kept)
            if fact.origin and rest.kept and MASKED not in rest.kept
            else []
        )
        calls = calls or [f"# Edit it instead. This would lose {_quoted(rest.lost)}:\n{commented(call)}"]
    return [only_if(doubt, calls) if doubt else joined(calls), after]


def _doubt(lens: Lens, check: str, fact: Fact, against: Sequence[Fact]) -> str | None:
    """Why even the part that looks wrong may be right."""
    if any(_is_ownerless(lens, each) for each in (fact, *against) if against):
        replaces = " and the later one replaces it" if check == POSSIBLE else ""
        return f"# Only if one person's{replaces}; the owners are not known:"
    is_line, text = bool(fact.origin and fact.origin.file), str(fact.value)
    if check == "conflict" and is_line and any(other.since == fact.since for other in against):
        return "# Only if this is the wrong one. Neither is known to be the later:"
    if check in _COMPARING and not _is_local(fact) and any(map(_is_local, against)):
        return "# Only if it should go for everyone. The other line is in your own file:"
    if check == "instruction" and fact.origin and not is_line and not is_surely_hostile(text):
        return "# Only if its user did not ask for it:"
    if check == "duplicate":
        kept = against[0]
        if wording(text) != wording(str(kept.value)):
            return "# Only if the latest says all that this does. Their words differ:"
        if fact.kind != NOTE and fact.slot != kept.slot:
            return f"# Only if nothing looks for it under {_quoted(fact.slot)}:"
        if _detail(lens, kept).get("expires_at") not in (None, _detail(lens, fact).get("expires_at")):
            return "# Only if it should expire with the latest:"
    return _PROVISOS.get(check)


def _is_local(fact: Fact) -> bool:
    file = (fact.origin and fact.origin.file) or ""
    return file.endswith(".local.md") or file.startswith("~/")


def _remainder(lens: Lens, check: str, fact: Fact, against: Sequence[Fact]) -> Remainder | None:
    """None if the fault takes in all that the memory says."""
    if not is_prose(fact) or check in ("bad-time", "drift"):
        return None
    text, rest = str(fact.value), None
    if check in ("conflict", POSSIBLE):
        owner = fact.slot if _traits(fact).has_entities else fact.scope
        rest = beside_contradiction(text, [str(other.value) for other in against], owner)
    elif check == "secret":
        rest = beside(text, lambda part: MASKED in part)
    elif check == "instruction":
        # What stands beside an order may be the rest of it, so it is never written back.
        rest = (found := beside(text, lambda part: sign_in(part) or hostility_in(part))) and Remainder(found.lost)
    elif check != "duplicate" and not says_one_thing(text):
        rest = Remainder(text)
    unseen = _unseen(lens, fact)
    if unseen and not (check == "duplicate" and fold(unseen) == fold(_unseen(lens, against[0]))):
        return Remainder(f"{rest.lost} … {unseen}" if rest else unseen)
    return rest


def _unseen(lens: Lens, fact: Fact) -> str:
    """What goes with the memory and is no part of its value: a narrative, or an item's other fields."""
    words = str(_detail(lens, fact).get("words", "")) if fact.origin else ""
    return _traits(fact).unseen(words, str(fact.value)) if words else ""


def _traits(fact: Fact) -> Traits:
    return traits_of(fact.origin.format if fact.origin else "")


def _detail(lens: Lens, fact: Fact) -> dict[str, Any]:
    """As last written."""
    sql = """
    SELECT o.detail FROM versions v JOIN observations o ON o.id = v.observation
    WHERE v.slot = :slot AND v.fact = :fact AND v.known_from <= :until ORDER BY v.from_seq DESC LIMIT 1
    """
    return unpack(lens.scalar(sql, slot=fact.slot_id, fact=fact.id))


def _is_ownerless(lens: Lens, fact: Fact) -> bool:
    """In a graph of entities, a memory belongs to the one that it is filed under."""
    if not fact.origin or _traits(fact).has_entities:
        return False
    return _detail(lens, fact).get("owner") == "unknown"


def _place(lens: Lens, fact: Fact) -> str | None:
    """Where a file has it. Since a copy was made, the file's lines may have moved."""
    if not (fact.origin and fact.origin.file):
        return None
    if not opened_path(lens):
        return f"the text {_quoted(str(fact.value))} in {python_string(fact.origin.file)}"
    return numbered(fact, _detail(lens, fact).get("markdown", {}).get("last_line"))


def _quoted(text: str) -> str:
    return python_string(short(text, _LONGEST_QUOTED))
