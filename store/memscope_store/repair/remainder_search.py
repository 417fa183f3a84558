"""Search every row for what an erasure was to remove. It trusts nothing that the erasure says it has done."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memscope_store.base.words import terms
from memscope_store.log import contents, rewriting, stored_vectors
from memscope_store.log.rows import Row as LogRow
from memscope_store.log.slot_history import source_scope
from memscope_store.model.turns import CONSOLIDATED, ERASED
from memscope_store.redaction.blanking import SHORTEST_SOUGHT
from memscope_store.redaction.spellings import plain
from memscope_store.redaction.text_search import Sought
from memscope_store.repair.erasing import ERASED_REASON, OWN_FIELDS, Erasure
from memscope_store.repair.erasing_links import is_link
from memscope_store.repair.erasing_marks import statement
from memscope_store.repair.remainders import Cause, Remainder

Row = dict[str, Any]
# Observations come first: a slot that keeps the words explains them in its turns, its events and its projections.
LOG = ("observations", "sources", "events", "scopes")
_PROJECTED = ("slots", "versions")
# These hold only memscope's own words, or numbers that spell a short word now and then.
OWN_TABLES = ("sqlite_master", "_sqlite_migrations", "projected", *stored_vectors.TABLES)
_OWN_COLUMNS = ("role", "basis", "decision", "rule", "kind", "lane", "ending")
# So do the reasons of these inputs, but for what they quote. A quote may be cut off inside a word.
_STOCK_REASONS = ("brief", "recall", "sleep", "repair", "erase", "scrub", "rewind")
_UNCOMMON_LENGTH = 9
_WORDED = ("body", "name", "value", "reason", "detail", "evidence")
_QUOTED = re.compile(r"“(.*?)(?:\w*…)?”, ")


def foreseen(erasure: Erasure) -> list[Remainder]:
    """What the log will still hold. Writes nothing."""
    turns, search = erasure.turns, _Search(erasure)
    new: dict[str, Mapping[int, LogRow]]
    new = {"observations": erasure.observations, "sources": turns.rows, "events": erasure.events, "scopes": {}}

    def rewritten(table: str, row: Row) -> Row:
        if not (changed := new[table].get(key := next(iter(row.values())))):
            return row
        body = {"body": turns.bodies[key]} if table == "sources" and key in turns.bodies else {}
        return {**row, **changed._asdict(), **body}

    connection = erasure.marks.connection
    return search.through((table, rewritten(table, row)) for table in LOG for row in contents.rows(connection, table))


def in_tables(erasure: Erasure, last_seq: int, last_source: int) -> list[Remainder]:
    """What any table holds. The erasure ended at `last_seq` and `last_source`."""
    connection = erasure.marks.connection
    tables = [*LOG, *(table for table in contents.tables(connection) if table not in (*LOG, *OWN_TABLES))]
    rows = ((table, row) for table in tables for row in contents.rows(connection, table))
    return _Search(erasure, (last_seq, last_source)).through(rows)


class _Search:
    def __init__(self, erasure: Erasure, ended: tuple[int, int] | None = None) -> None:
        self._erasure, self._marks, self._ended = erasure, erasure.marks, ended
        words = erasure.words
        self._values = set(map(plain, words.values))
        self._keys = set(map(plain, words.keys)) - self._values
        self._sought = Sought(words.values | words.quotes | words.sentences | words.keys)
        self._short = Sought(words.short)
        self._inside = Sought((value for value in words.values if len(value) > SHORTEST_SOUGHT), loosely=True)
        self._scopes = {row["id"]: row["name"] for row in contents.rows(self._marks.connection, "scopes")}
        # Who is talking is no secret of one value's.
        speakers = terms(" ".join(rewriting.turns_by(self._marks.connection, self._marks.scope, "speaker")))
        self._parts = {plain(part): part for part in sorted(words.parts) if not terms(part) <= speakers}
        self._partly = Sought(self._parts)
        # Slots that keep the words, and the turns that they have them from.
        self._keepers: set[int] = set()
        self._kept_turns: set[int] = set()
        self._part_keepers: set[int] = set()
        self._part_turns: set[int] = set()

    def through(self, rows: Iterable[tuple[str, Row]]) -> list[Remainder]:
        found = [*self._known(), *(remainder for table, row in rows for remainder in self._in_row(table, row))]
        return list(dict.fromkeys(found))

    def _known(self) -> Iterator[Remainder]:
        """What stays in a form that no search would find."""
        marks = self._marks
        yield from (self._turn(Cause.REWORDED, source._asdict()) for source in self._erasure.turns.unsure)
        yield from (self._turn(Cause.REPLIED, source._asdict()) for source in self._erasure.turns.replies)
        yield from (Remainder(Cause.UNTIED, f"the recall at event {seq}") for seq in self._erasure.untied)
        yield from (Remainder(Cause.UNSOUGHT, f"turn {source}") for source in self._erasure.words.too_long)
        if marks.session is None:
            return
        stated = [row for row in marks.of_slots if row.value not in (None, ERASED) and not is_link(row)]
        said = {statement(row) for row in stated if row.id in marks.silenced}
        for row in stated:
            if row.variant in CONSOLIDATED and row.slot not in marks.nameless and row.id in marks.silenced:
                yield self._slot(Cause.BLENDED, marks.scope, row.name or "")
            elif row.variant not in CONSOLIDATED and row.id not in marks.gone and statement(row) in said:
                yield self._slot(Cause.STATED_ELSEWHERE, marks.scope, row.name or "", row.value)

    def _in_row(self, table: str, row: Row) -> Iterator[Remainder]:
        texts = stored_texts(table, row)
        joined = " | ".join(texts.values())
        found = self._sought.found(joined)
        if table in LOG and not found - self._keys:
            yield from self._in_part(table, row, texts)
        if not (found or self._is_talk(table, row)):
            return
        for column, text in texts.items():
            remainder = None
            if found := self._sought.found(text):
                remainder = self._explained(table, row, column, found)
            if self._may_be_chance(table, row, column, text, found):
                remainder = self._anywhere(Cause.BY_CHANCE, table, row)
            if remainder:
                yield remainder._replace(elsewhere=self._is_elsewhere(table, row))

    def _is_elsewhere(self, table: str, row: Row) -> bool:
        if table == "observations":
            return source_scope(self._marks.connection, row["source"]) != self._marks.scope
        return table in (*LOG, *_PROJECTED) and row["id" if table == "scopes" else "scope"] != self._marks.scope

    def _in_part(self, table: str, row: Row, texts: dict[str, str]) -> Iterator[Remainder]:
        said = " | ".join(text for column, text in texts.items() if column in _WORDED)
        if not (parts := [self._parts[form] for form in self._partly.found(said)]):
            return
        # A name alone counts only as a name: "Centre" is not in "the centre of town".
        if not (parts := [part for part in parts if " " in part or _is_named(part, said)]):
            return
        scope = source_scope(self._marks.connection, row["source"]) if table == "observations" else row.get("scope")
        if scope != self._marks.scope:
            return
        part = max(sorted(parts), key=len)
        if table == "observations" and self._partly.finds(f"{row['name']} | {row['value']}"):
            self._part_keepers.add(row["slot"])
            self._part_turns.add(row["source"])
            kept = self._slot(Cause.PART, scope, row["name"] or "", row["value"])
            yield kept._replace(place=f"“{part}” in slot {kept.place}")
        elif table == "observations":
            yield Remainder(Cause.PART, f"“{part}” in what was noted on slot {row['name']}")
        elif row["id"] not in self._part_turns if table == "sources" else row["slot"] not in self._part_keepers:
            kept = self._anywhere(Cause.PART, table, row)
            yield kept._replace(place=f"“{part}” in {kept.place}")

    def _is_talk(self, table: str, row: Row) -> bool:
        return (table == "sources" or _is_told(table, row)) and row["scope"] == self._marks.scope

    def _may_be_chance(self, table: str, row: Row, column: str, text: str, found: set[str]) -> bool:
        if found - self._keys or column not in ("body", "evidence") or not self._is_talk(table, row):
            return False
        return self._short.finds(text) or self._inside.finds(text)

    def _explained(self, table: str, row: Row, column: str, found: set[str]) -> Remainder | None:
        """None where another remainder already tells of it."""
        lost = Remainder(Cause.UNEXPLAINED, f"{table}.{column}" + (f" of row {key}" if (key := _key(row)) else ""))
        if table not in (*LOG, *_PROJECTED):
            return lost if found - self._keys else None
        if table == "scopes":
            return Remainder(Cause.NAME, f"scope {row['name']}") if found - self._keys else None
        scope = source_scope(self._marks.connection, row["source"]) if table == "observations" else row["scope"]
        if column == "variant":
            is_foreign = table == "observations" and ":" in row["variant"] and scope == self._marks.scope
            return Remainder(Cause.FOREIGN_ID, row["variant"]) if is_foreign else None
        if found <= self._keys:
            return self._key_mention(table, row, column) if scope == self._marks.scope else None
        if table == "observations" and column in ("name", "value"):
            return lost if column == "value" and row["id"] in self._marks.gone else self._keeper(row, scope, column)
        if self._is_told_already(table, row, column):
            return None
        if cause := self._cause(table, row, column, scope, has_value=bool(found & self._values)):
            return self._named(row, column) if cause is Cause.NAME else self._anywhere(cause, table, row, scope)
        return lost

    def _cause(self, table: str, row: Row, column: str, scope: int, *, has_value: bool) -> Cause | None:
        if table in _PROJECTED:
            return None
        if self._is_new(table, row):
            return Cause.WRITTEN_SINCE
        if column in ("session", "speaker") or (table == "events" and row["rule"] == "repair"):
            return Cause.NAME
        if table == "events" and column != "value" and not _is_told(table, row):
            return None if row["slot"] in self._marks.slots and has_value else Cause.REASON
        if scope != self._marks.scope:
            return Cause.OTHER_SCOPE
        was_to_go = table == "sources" and row["id"] in self._marks.emptied
        return None if has_value or was_to_go else Cause.OTHER_TURN

    def _is_new(self, table: str, row: Row) -> bool:
        if not self._ended:
            return False
        last_seq, last_source = self._ended
        if table == "events":
            return bool(row["seq"] > last_seq)
        return bool(row["id" if table == "sources" else "source"] > last_source)

    def _is_told_already(self, table: str, row: Row, column: str) -> bool:
        if table == "sources":
            return column == "body" and row["id"] in self._kept_turns
        return row["id" if table == "slots" else "slot"] in self._keepers

    def _keeper(self, row: Row, scope: int, column: str) -> Remainder | None:
        self._keepers.add(row["slot"])
        self._kept_turns.add(row["source"])
        cause = Cause.OTHER_SLOT if scope == self._marks.scope else Cause.OTHER_SCOPE
        whole = column == "name" or self._sought.found(row["name"] or "") - self._keys
        return self._slot(cause, scope, row["name"] or "", None if whole else row["value"])

    def _key_mention(self, table: str, row: Row, column: str) -> Remainder | None:
        if table == "observations" and column in ("name", "value"):
            return Remainder(Cause.KEY, f"slot {row['name']}")
        is_said = column in ("body", "evidence") and self._is_talk(table, row)
        return Remainder(Cause.KEY, place_of(table, row)) if is_said else None

    def _named(self, row: Row, column: str) -> Remainder:
        if column == "evidence":
            return Remainder(Cause.NAME, f"session {json.loads(row[column]).get('session')}")
        return Remainder(Cause.NAME, f"{column} {row[column]}")

    def _slot(self, cause: Cause, scope: int, name: str, value: object = None) -> Remainder:
        options = (
            "--scope",
            self._scopes[scope],
            "--slot",
            name,
            *(("--value", value) if isinstance(value, str) else ()),
        )
        return Remainder(cause, name + self._elsewhere(scope), options)

    def _turn(self, cause: Cause, row: Row) -> Remainder:
        session, scope = row["session"], row["scope"]
        options = () if session is None else ("--scope", self._scopes[scope], "--session", session)
        return Remainder(cause, place_of("sources", row) + self._elsewhere(scope), options)

    def _anywhere(self, cause: Cause, table: str, row: Row, scope: int = 0) -> Remainder:
        if table == "sources":
            return self._turn(cause, row)
        return Remainder(cause, place_of(table, row) + self._elsewhere(scope))

    def _elsewhere(self, scope: int) -> str:
        return f" in scope {self._scopes[scope]}" if scope in self._scopes and scope != self._marks.scope else ""


def _is_named(name: str, text: str) -> bool:
    """A word as long as most names counts in any case, since people type names in lower case too."""
    return len(name) >= _UNCOMMON_LENGTH or not name.isascii() or name in text or name.upper() in text


def _is_told(table: str, row: Row) -> bool:
    return table == "events" and row["rule"] in ("recall", "brief")


def stored_texts(table: str, row: Row) -> dict[str, str]:
    """By column, without the words that memscope itself puts there."""
    texts = contents.texts(row)
    if table not in (*LOG, *_PROJECTED):
        return texts
    if row.get("body"):
        texts["body"] = row["body"] if isinstance(row["body"], str) else row["body"].decode(errors="replace")
    if table == "events" and row["decision"] is None and row["rule"] in _STOCK_REASONS:
        texts["reason"] = " ".join(_QUOTED.findall(row["reason"]))
    for column in texts.keys() & {"detail", "evidence"}:
        texts[column] = " | ".join(_strings(json.loads(texts[column])))
    return {
        column: text.replace(ERASED, "|")
        for column, text in texts.items()
        if column not in _OWN_COLUMNS and text not in ("", ERASED, ERASED_REASON)
    }


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in _strings(item))
    elif isinstance(value, dict):
        yield from (text for key, item in value.items() if key not in OWN_FIELDS for text in _strings(item))


def _key(row: Row) -> int | None:
    return first if isinstance(first := next(iter(row.values())), int) else None


def place_of(table: str, row: Row) -> str:
    if table == "events":
        return f"the {row['rule']} at event {row['seq']}" if row["decision"] is None else f"event {row['seq']}"
    return f"{'turn' if table == 'sources' else 'observation'} {row['id']}"
