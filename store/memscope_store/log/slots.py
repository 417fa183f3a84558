"""The writer's view of slots and their facts: a bounded cache over buffered writes."""

import sqlite3
from itertools import takewhile
from typing import Any, NamedTuple

from memscope_store.base.times import FOREVER
from memscope_store.log.connection import insert_rows, write_rows
from memscope_store.log.tallies import Tallies
from memscope_store.model.state import Held, SlotState
from memscope_store.model.turns import fold

HELD_COLUMNS = ", ".join(Held._fields)
_SLOT = "id, scope, name, kind, closed_at"
_NAMED = "SELECT scope, key, name, kind FROM slots WHERE variant = ''"
_CACHED_SLOTS = 50_000
_ADD_VERSION = "INSERT OR REPLACE INTO versions VALUES {values}"
_END_VERSION = "UPDATE versions SET to_seq = ?, known_to = ?, ending = ? WHERE slot = ? AND fact = ? AND from_seq = ?"


class Named(NamedTuple):
    """A slot that holds statements."""

    scope: int
    key: str
    name: str
    kind: str


class Slots:
    def __init__(self, connection: sqlite3.Connection, tallies: Tallies) -> None:
        self._connection = connection
        self._tallies = tallies
        self._by_id: dict[int, SlotState] = {}
        self._by_key: dict[tuple[int, str, str], SlotState] = {}
        self._by_variant: dict[str, SlotState] = {}
        self._new: list[tuple[Any, ...]] = []
        self._changed: dict[int, SlotState] = {}
        self._opened: dict[tuple[int, int, int], list[Any]] = {}
        self._ended: list[tuple[Any, ...]] = []
        # Counts each fact that becomes current, so that a cache can tell whether it has seen them all.
        self.facts_begun = 0
        self.last_id: int = connection.execute("SELECT coalesce(max(id), 0) FROM slots").fetchone()[0]

    def find(self, scope: int, name: str, variant: str = "") -> SlotState | None:
        key = (scope, fold(name), variant)
        if slot := self._by_key.get(key):
            return slot
        sql = f"SELECT {_SLOT} FROM slots INDEXED BY slots_by_scope WHERE scope = ? AND key = ? AND variant = ?"
        if row := self._connection.execute(sql, key).fetchone():
            slot = self._by_key[key] = self._by_id.get(row[0]) or self._load(*row)
        return slot

    def find_outside(self, variant: str) -> SlotState | None:
        """An outside store's own id names its slot, whatever the text says and whoever seems to own it."""
        if slot := self._by_variant.get(variant):
            return slot
        sql = f"SELECT {_SLOT} FROM slots WHERE variant = ? AND variant != ''"
        row = self._connection.execute(sql, (variant,)).fetchone()
        return (self._by_id.get(row[0]) or self._load(*row)) if row else None

    def get(self, slot_id: int) -> SlotState:
        if slot := self._by_id.get(slot_id):
            return slot
        rows = self._connection.execute(f"SELECT {_SLOT} FROM slots WHERE id = ?", (slot_id,))
        return self._load(*rows.fetchone())

    def create(self, slot_id: int, scope: int, name: str, variant: str, kind: str, known_at: int) -> SlotState:
        key = fold(name)
        slot = SlotState(slot_id, scope, name, kind)
        self._by_id[slot_id] = self._by_key[scope, key, variant] = self._by_variant[variant] = slot
        self._new.append((slot_id, scope, key, variant, name, kind, known_at, 0))
        self.last_id = slot_id
        return slot

    def touch(self, slot: SlotState) -> None:
        """Note that the slot's kind or closing time changed."""
        self._changed[slot.id] = slot

    def open(self, slot: SlotState, held: Held) -> None:
        """Start a version of a fact, ending the one before it."""
        if held.fact in slot.held:
            self._end(slot, slot.held[held.fact], held.from_seq, held.known_from, None)
        else:
            self.facts_begun += 1
        slot.hold(held)
        self._opened[slot.id, held.fact, held.from_seq] = [slot.id, slot.scope, FOREVER, FOREVER, None, *held]
        self._tallies.count(slot.scope, held, held.known_from, 1)

    def retire(self, slot: SlotState, held: Held, seq: int, known_at: int, ending: str) -> None:
        self._end(slot, held, seq, known_at, ending)
        slot.release(held.fact)

    def ids_in(self, scope: int) -> list[int]:
        self.flush()
        return [
            row[0] for row in self._connection.execute("SELECT id FROM slots WHERE scope = ? ORDER BY id", (scope,))
        ]

    def named_in(self, scope: int) -> list[Named]:
        self.flush()
        return list(map(Named._make, self._connection.execute(f"{_NAMED} AND scope = ?", (scope,))))

    def named_after(self, slot_id: int) -> list[Named]:
        """Those of every scope that were made later."""
        unwritten = self._new[max(len(self._new) - (self.last_id - slot_id), 0) :]
        written = self._connection.execute(f"{_NAMED} AND id > ?", (slot_id,))
        fresh = (Named(scope, key, name, kind) for _, scope, key, variant, name, kind, *_ in unwritten if not variant)
        return [*map(Named._make, written), *fresh]

    def doubted_by(self, fact: int) -> list[tuple[int, int]]:
        """The (slot, fact) of the current facts on which this one casts doubt."""
        self.flush()
        sql = "SELECT slot, fact FROM versions INDEXED BY doubts WHERE doubted_by = ? AND known_to = ? ORDER BY fact"
        return self._connection.execute(sql, (fact, FOREVER)).fetchall()

    def earlier_doubt(self, slot: int, fact: int) -> int | None:
        """The latest current fact that has cast doubt on this one since it was last free of doubt."""
        self.flush()
        sql = "SELECT doubted_by FROM versions WHERE slot = ? AND fact = ? ORDER BY from_seq DESC"
        doubts = [newer for (newer,) in self._connection.execute(sql, (slot, fact))]
        is_current = f"SELECT 1 FROM versions WHERE fact = ? AND known_to = {FOREVER}"
        earlier = (newer for newer in takewhile(bool, doubts) if newer != doubts[0])
        return next((newer for newer in earlier if self._connection.execute(is_current, (newer,)).fetchone()), None)

    def flush(self) -> None:
        write = self._connection.executemany
        insert_rows(self._connection, "slots", self._new)
        changed = [(slot.kind, slot.closed_at, slot.id) for slot in self._changed.values()]
        write("UPDATE slots SET kind = ?, closed_at = ? WHERE id = ?", changed)
        write(_END_VERSION, self._ended)
        write_rows(self._connection, _ADD_VERSION, list(self._opened.values()))
        for buffer in (self._new, self._changed, self._ended, self._opened):
            buffer.clear()

    def trim(self) -> None:
        """Call only after a flush, while no slot is in use."""
        if len(self._by_id) > _CACHED_SLOTS:
            kept = self._by_id = dict(list(self._by_id.items())[-(_CACHED_SLOTS * 9 // 10) :])
            self._by_key = {key: slot for key, slot in self._by_key.items() if slot.id in kept}
            self._by_variant = {variant: slot for variant, slot in self._by_variant.items() if slot.id in kept}

    def _end(self, slot: SlotState, held: Held, seq: int, known_at: int, ending: str | None) -> None:
        key = (slot.id, held.fact, held.from_seq)
        if pending := self._opened.get(key):
            pending[2:5] = seq, known_at, ending
        else:
            self._ended.append((seq, known_at, ending, *key))
        self._tallies.count(slot.scope, held, known_at, -1)

    def _load(self, slot_id: int, scope: int, name: str, kind: str, closed_at: int) -> SlotState:
        slot = self._by_id[slot_id] = SlotState(slot_id, scope, name, kind, closed_at)
        sql = f"SELECT {HELD_COLUMNS} FROM versions WHERE slot = ? AND known_to = {FOREVER} ORDER BY fact"
        for row in self._connection.execute(sql, (slot_id,)):
            slot.hold(Held._make(row))
        return slot
