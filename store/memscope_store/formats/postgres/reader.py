"""Read LangGraph's PostgresStore, and mem0's pgvector table with or without its history file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memscope_store.base.errors import InputError, StoreError
from memscope_store.base.locations import Server
from memscope_store.base.private import MASK
from memscope_store.base.watching import fingerprint
from memscope_store.formats.postgres.catalog import LANGGRAPH, MEM0, chosen_tables
from memscope_store.formats.postgres.selection import Selection
from memscope_store.formats.postgres.session import Session
from memscope_store.formats.records import Contents, in_time_order, json_in, text_of
from memscope_store.formats.stores import langgraph, mem0
from memscope_store.formats.stores.mem0_payloads import Payloads
from memscope_store.model.turns import DEFAULT_SCOPE
from memscope_store.turns.parsing import MOST_NAME_CHARACTERS

_ONE_SCOPE = "Only one scope was read from the server."
_NO_LOSSES = "A memory that has left the vector store has no known owner, so it shows only without --scope."
_FILTERED = "Row-level security applies to this login, so the table may hold more than was read."


class Reader:
    def __init__(self, server: Server, history: Path | None, scope: str | None) -> None:
        self._session, self._history = Session(server), history
        self._scope = scope if scope and _is_the_servers_own(scope) else None
        self._selections: list[Selection] = []
        self._other_tables = Counter[str]()
        # Kept so that the history's row for a delete is still known to be this scope's.
        self._ids_met: set[str] = set()

    def close(self) -> None:
        self._session.close()

    def fingerprint(self) -> tuple[object, ...]:
        """Changes whenever `read` would give something else."""
        of_history = fingerprint(self._history) if self._history else None
        return of_history, *(selection.fingerprint() for selection in self._selected())

    def read(self) -> Sequence[Contents]:
        found = [self._contents(selection) for selection in self._selected()]
        return [replace(found[0], skipped=found[0].skipped + self._other_tables), *found[1:]]

    def _selected(self) -> list[Selection]:
        if not self._selections:
            tables, self._other_tables = chosen_tables(self._session, [MEM0] if self._history else [LANGGRAPH, MEM0])
            self._selections = [Selection(self._session, table, self._scope) for table in tables]
        return self._selections

    def _contents(self, selection: Selection) -> Contents:
        # What is missing from a later reading of the same name is taken to be gone, so each part has its own.
        part = "" if self._scope is None else f" (scope {self._scope})"
        name = f"{self._history or f'{self._session.server} {selection.table}'}{part}"
        if selection.table.program == LANGGRAPH:
            contents = Contents(name, langgraph.FORMAT, in_time_order(map(langgraph.record_of, selection.rows())))
        elif self._history:
            contents = self._with_history(name, self._history, selection)
        else:
            contents = mem0.contents(name, _payloads(selection))
        assert contents.format
        limits = [_FILTERED] * selection.table.filtered
        if self._scope is not None:
            limits += [_ONE_SCOPE, *[_NO_LOSSES] * bool(self._history)]
        return replace(contents, format=replace(contents.format, limits=(*contents.format.limits, *limits)))

    def _with_history(self, name: str, file: Path, selection: Selection) -> Contents:
        if not file.is_file():
            raise StoreError(f"{file} {'is not a mem0 history file' if file.exists() else 'does not exist'}")
        history, payloads = mem0.history_at(file), _payloads(selection)
        ids = history.ids
        if ids and payloads and ids.isdisjoint(payloads) and not (self._ids_met or selection.holds_any_of(ids)):
            raise InputError(f"--vectors {self._session.server} has no memory in common with this history")
        self._ids_met.update(payloads)
        if self._scope is not None:
            history = history._replace(rows=[row for row in history.rows if text_of(row["memory_id"]) in self._ids_met])
        return mem0.contents(name, payloads, history, whole=not selection.table.filtered)


def _payloads(selection: Selection) -> Payloads:
    parsed = ((str(row["id"]), json_in(row["payload"] or "")) for row in selection.rows())
    return {key: payload if isinstance(payload, dict) else {} for key, payload in parsed}


def _is_the_servers_own(scope: str) -> bool:
    """Other names are ours: for memories with no owner, or for an owner that was masked or cut short."""
    is_altered = MASK * 4 in scope or len(scope) >= MOST_NAME_CHARACTERS
    return scope != DEFAULT_SCOPE and not is_altered and text_of(scope) == scope
