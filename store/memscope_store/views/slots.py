"""The slot list, a page at a time."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from operator import gt, lt
from typing import NamedTuple

from memscope_store.model.answers import Fact
from memscope_store.model.turns import NOTE, Value, fold
from memscope_store.views.ages import Ages, ages_for
from memscope_store.views.conflicts.recorded import DOUBTED_SLOTS, DOUBTING_SLOTS
from memscope_store.views.facts import slot_facts
from memscope_store.views.lens import HOLDS, HOLDS_IN_PLACE, Lens, storable
from memscope_store.views.overview import counts, tip
from memscope_store.views.paging import Key, Seek
from memscope_store.views.rejected import is_rejected
from memscope_store.views.standing import standings

_LAST_DECIDED = "(SELECT max(known_at) FROM events e WHERE e.slot = s.id AND e.known_at <= :until)"
# Slots with no dated fact come last.
_AGELESS = 1 << 62
_OLDEST = f"coalesce((SELECT min(confirmed_at) FROM versions v WHERE v.slot = s.id AND {HOLDS_IN_PLACE}), {_AGELESS})"
_IS_NOTE = f"(s.kind = '{NOTE}')"
# The column that each order sorts by, and whether it descends.
ORDERS = {"name": (f"{_IS_NOTE} || s.key", False), "recent": (_LAST_DECIDED, True), "oldest": (_OLDEST, False)}
# For Markdown: the lines as they stand in their files, the top folder's first, and then those that were removed.
BY_FILE = "file"
_LAST_PLACES = """
SELECT v.slot, v.fact, v.known_to <= :until, json_extract(o.detail, '$.origin.file'),
       json_extract(o.detail, '$.origin.line')
FROM (SELECT slot, fact, known_to, max(from_seq) FROM versions WHERE known_from <= :until GROUP BY slot) v
CROSS JOIN observations o ON o.id = v.fact
"""
_MARKS = {
    "is:current": "1",
    "is:stale": "v.stale_at <= :now",
    "is:contested": "(v.rivalled OR v.disputed_by)",
    "is:outdated": "v.doubted_by",
    "is:possibly-outdated": "v.doubted_by",
    "is:unconfirmed": "(NOT v.vouched OR v.confidence < :unconfirmed)",
}
IS_CONFLICT, IS_REJECTED = "is:conflict", "is:rejected"
_SHOWN_VALUES = 6
_COMMON = 3000


class SlotRow(NamedTuple):
    key: Key
    id: int
    scope: str
    name: str
    kind: str
    facts: tuple[Fact, ...]
    # The slot's latest decision, which is all there is to show once it holds nothing.
    decision: str
    rule: str
    last_value: Value | None
    decided_at: int


def slot_page(
    lens: Lens,
    seek: Seek,
    order: str = "name",
    needle: str = "",
    *,
    contradicted: Collection[int] = (),
    selected: int | None = None,
) -> list[SlotRow]:
    """`needle` holds words to find in a key or current value, or marks such as is:stale. "!" before one inverts it.

    Rejected options are left out unless the needle asks for them, or theirs is the `selected` slot.
    `contradicted` gives is:conflict the slots that the store itself does not know to be in one.
    """
    if order == "recent" and not needle and lens.scalar("SELECT max(id) > :many FROM slots", many=_COMMON):
        return _by_last_decision(lens, seek, selected)
    conditions, values = _filter(lens, needle, contradicted)
    if hides_rejected(needle):
        conditions.append(_unless_rejected(selected))
    listing = _Listing(lens, order, " AND ".join(["s.known_from <= :until", *conditions]), values)
    ages = ages_for(lens) if order == "oldest" and seek.limit > 0 else None
    return [_row(lens, key) for key in (_by_age(listing, ages, seek) if ages else listing.keys(seek))]


class _Listing(NamedTuple):
    """The slots that pass a filter, in one order."""

    lens: Lens
    order: str
    where: str
    values: dict[str, object]

    def keys(self, seek: Seek, among: list[int] | None = None) -> list[Key]:
        if self.order == BY_FILE:
            return self._in_file_order(seek)
        if self.order == "name":
            return self._facts_then_notes(seek)
        return self._sorted(*ORDERS[self.order], seek, among)

    def _facts_then_notes(self, seek: Seek) -> list[Key]:
        """Each run is asked for by itself, since the index has the keys in order and not the runs."""
        runs, keys = "01" if seek.forward else "10", list[Key]()
        if seek.key:
            runs, seek = runs[runs.index(seek.key[0][0]) :], seek._replace(key=(seek.key[0][1:], seek.key[1]))
        for run in runs:
            listing = self._replace(where=f"{_IS_NOTE} = {run} AND {self.where}")
            keys += [(run + name, slot) for name, slot in listing._sorted("s.key", False, seek)]
            seek = Seek(forward=seek.forward, limit=seek.limit - len(keys))
        return keys

    def _sorted(self, column: str, descending: bool, seek: Seek, among: list[int] | None = None) -> list[Key]:
        position, tail = seek.sql("place", "s.id", descending=descending)
        slots = "slots s" if among is None else "json_each(:among) listed CROSS JOIN slots s ON s.id = listed.value"
        where = f"{self.lens.in_scope('s')} AND {self.where} AND {position}"
        sql = f"SELECT {column} AS place, s.id FROM {slots} WHERE {where} {tail}"
        return self.lens.rows(sql, among=json.dumps(among), **self.values, **seek.values).fetchall()

    def _in_file_order(self, seek: Seek) -> list[Key]:
        ordered = list(_file_keys(self.lens).values())
        if seek.key:
            at = (bisect_left if seek.forward == seek.inclusive else bisect_right)(ordered, seek.key)
            ordered = ordered[at:] if seek.forward else ordered[:at]
        sql = f"""
        SELECT s.id FROM json_each(:among) listed CROSS JOIN slots s ON s.id = listed.value
        WHERE {self.lens.in_scope("s")} AND {self.where} ORDER BY listed.key
        """
        slots, places = [slot for _, slot in (ordered if seek.forward else reversed(ordered))], _file_keys(self.lens)
        # Without a filter, the nearest few fill the page.
        for among in (slots[: 2 * seek.limit], slots) if seek.limit > 0 else (slots,):
            keys = [places[slot] for (slot,) in self.lens.rows(sql, among=json.dumps(among), **self.values)]
            if len(keys) >= seek.limit > 0:
                return keys[: seek.limit]
        return keys

    def ageless(self, seek: Seek) -> list[Key]:
        """These tie, so the table's own order is theirs and the search ends with the page."""
        key = seek.key if seek.key and seek.key[0] == _AGELESS else None
        sign, direction = (">", "ASC") if seek.forward else ("<", "DESC")
        position = f"s.id {sign}{'=' * seek.inclusive} {key[1]:d}" if key else "1"
        where = f"{self.lens.in_scope('s')} AND {position} AND {self.where} AND {_OLDEST} = {_AGELESS}"
        sql = f"SELECT {_AGELESS}, s.id FROM slots s NOT INDEXED WHERE {where} ORDER BY s.id {direction} LIMIT :most"
        return self.lens.rows(sql, most=seek.limit, **self.values).fetchall()


def _file_keys(lens: Lens) -> dict[int, Key]:
    """By slot, and in order. A move from row to row finds them ready."""
    stamp = tip(lens), lens.until
    if not lens.kept.file_keys or lens.kept.file_keys[0] != stamp:
        then, keys = standings(lens), []
        for slot, fact, is_gone, *last in lens.rows(_LAST_PLACES):
            file, line, *_ = then.get(fact, last)
            keys.append((f"{is_gone}{'/' in (file or ''):d}{file}\1{line or 0:09d}", slot))
        lens.kept.file_keys = stamp, {key[1]: key for key in sorted(keys)}
    return lens.kept.file_keys[1]


def _by_age(listing: _Listing, ages: Ages, seek: Seek) -> list[Key]:
    starts_among_dated = seek.key[0] < _AGELESS if seek.key else seek.forward
    keys = _dated(listing, ages, seek) if starts_among_dated else listing.ageless(seek)
    if len(keys) < seek.limit and seek.forward == starts_among_dated:
        rest = Seek(forward=seek.forward, limit=seek.limit - len(keys))
        keys += listing.ageless(rest) if seek.forward else _dated(listing, ages, rest)
    return keys


def _dated(listing: _Listing, ages: Ages, seek: Seek) -> list[Key]:
    """A page from a shortlist is right if it ends before any slot that the list leaves out could begin."""
    # Going back from no key must not begin among the ageless.
    seek = seek if seek.key or seek.forward else seek._replace(key=(_AGELESS, 0))
    comes_before = lt if seek.forward else gt
    for shortlist in ages.shortlists(listing.lens, seek.limit, seek.key, forward=seek.forward):
        keys = listing.keys(seek, shortlist.slots)
        if all(len(keys) == seek.limit and comes_before(keys[-1], edge) for edge in shortlist.edges.values()):
            break
    else:
        keys = listing.keys(seek)
    return [key for key in keys if key[0] < _AGELESS]


def hides_rejected(needle: str) -> bool:
    """A search for a word looks everywhere."""
    return all(word.startswith("!") or word in (*_MARKS, IS_CONFLICT) for word in fold(needle).split())


def _unless_rejected(selected: int | None) -> str:
    return f"(NOT {is_rejected('s')} OR +s.id = {selected or 0:d})"


def _by_last_decision(lens: Lens, seek: Seek, selected: int | None) -> list[SlotRow]:
    """Among many slots, walking the log finds a page of the latest sooner than asking each slot does."""
    position, tail = seek.sql("e.known_at", "e.slot", descending=True)
    # SQLite seeks by one upper bound only, and the key's is the tighter one.
    known = "+" * bool(seek.key and seek.forward) + "e.known_at <= :until"
    sql = f"""
    SELECT e.known_at, e.slot FROM events e WHERE {lens.in_scope("e")} AND {known} AND {position} AND e.seq = (
        SELECT seq FROM events WHERE slot = e.slot AND known_at <= :until ORDER BY known_at DESC, seq DESC LIMIT 1)
    AND (SELECT {_unless_rejected(selected)} FROM slots s WHERE s.id = e.slot) {tail}
    """
    return [_row(lens, key) for key in lens.rows(sql, **seek.values).fetchall()]


def slot_key(lens: Lens, slot: int, order: str) -> Key | None:
    if order == BY_FILE:
        return _file_keys(lens).get(slot)
    sql = f"SELECT {ORDERS[order][0]}, s.id FROM slots s WHERE s.id = :slot AND s.known_from <= :until"
    key: Key | None = lens.rows(sql, slot=slot).fetchone()
    return key


def slots_named(lens: Lens, name: str) -> list[int]:
    sql = f"SELECT id FROM slots s WHERE key = :key AND {lens.in_scope('s')} AND known_from <= :until ORDER BY id"
    return [slot for (slot,) in lens.rows(sql, key=fold(storable(name)))]


def _filter(lens: Lens, needle: str, contradicted: Collection[int]) -> tuple[list[str], dict[str, object]]:
    conditions = []
    values: dict[str, object] = {"unconfirmed": lens.policy(lens.scope).trust.unconfirmed_below}
    for n, word in enumerate(fold(storable(needle)).split()[:20]):
        negation, word = ("NOT", word[1:]) if word.startswith("!") else ("", word)
        if word in _MARKS:
            test = _holds_a_fact_that(_MARKS[word])
        elif word == IS_REJECTED:
            test = f"({is_rejected('s')})"
        elif word == IS_CONFLICT:
            values["contradicted"] = json.dumps(list(contradicted))
            test = _in_conflict(lens)
        elif word:
            values[f"word{n}"] = word
            test = f"(instr(s.key, :word{n}) OR {_has_value(lens, word, f':word{n}')})"
        else:
            continue
        conditions.append(f"{negation} {test}")
    return conditions, values


def _holds_a_fact_that(test: str) -> str:
    return f"EXISTS (SELECT 1 FROM versions v WHERE v.slot = s.id AND {HOLDS} AND {test})"


def _in_conflict(lens: Lens) -> str:
    """Only a contest takes a look into every slot, and the tallies say whether there is one."""
    listed = f"s.id IN (SELECT value FROM json_each(:contradicted) UNION {DOUBTED_SLOTS} UNION {DOUBTING_SLOTS})"
    return f"({listed} OR {_holds_a_fact_that(_MARKS['is:contested'])})" if counts(lens).contested else f"({listed})"


def _has_value(lens: Lens, word: str, parameter: str) -> str:
    """A common word soon fills a page. For a rare one, one pass over all values beats a look into every slot."""
    found = f"instr({'lower' if word.isascii() else 'fold'}(v.value), {parameter})"
    test = f"EXISTS (SELECT 1 FROM versions v WHERE v.slot = s.id AND {HOLDS} AND {found})"
    if (key := ("slots that held", word)) not in lens.worked_out:
        lens.worked_out[key] = _slots_that_held(lens, word)
    slots = lens.worked_out[key]
    return test if len(slots) == _COMMON else f"(+s.id IN ({', '.join(map(str, slots))}) AND {test})"


def _slots_that_held(lens: Lens, word: str) -> list[int]:
    """There may be more than held it: a rare word's slots serve for every later frame, and for each letter added."""
    if lens.kept.filtered:
        end, part, slots = lens.kept.filtered
        if end == tip(lens) and part in word and part.isascii() == word.isascii():
            return slots
    like = "v.value LIKE :pattern" if word.isascii() else "instr(fold(v.value), :word)"
    sql = f"""
    SELECT slot FROM versions v INDEXED BY every_value
    WHERE (fact = observation OR kind IN ('reading', 'topic')) AND {like} LIMIT {_COMMON}
    """
    slots = [slot for (slot,) in lens.rows(sql, pattern=f"%{word[:1000]}%", word=word)]
    if len(slots) < _COMMON:
        lens.kept.filtered = tip(lens), word, slots
    return slots


def _row(lens: Lens, key: Key) -> SlotRow:
    sql = """
    SELECT s.scope, s.name, s.kind, e.decision, e.rule, e.value, e.known_at FROM slots s JOIN events e ON e.slot = s.id
    WHERE s.id = :slot AND e.known_at <= :until ORDER BY e.known_at DESC, e.seq DESC LIMIT 1
    """
    scope, name, kind, *latest = lens.rows(sql, slot=key[1]).fetchone()
    facts = tuple(slot_facts(lens, key[1], most=_SHOWN_VALUES, receipts=False))
    # The slot's own row would tell of a later change to many values.
    kind = facts[0].kind if facts else kind.replace("many", "one")
    return SlotRow(key, key[1], lens.name_of(scope), name, kind, facts, *latest)
