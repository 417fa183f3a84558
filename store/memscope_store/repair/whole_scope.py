"""Forget or erase all of one scope."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Any

from memscope_store.base.errors import AmbiguousError, InputError, excerpt
from memscope_store.base.progress import Progress
from memscope_store.base.words import terms
from memscope_store.log import contents, rewriting
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.rebuild import rebuild
from memscope_store.log.rows import ALL_SCOPES, unpack
from memscope_store.log.scope_names import held_scope
from memscope_store.log.slot_history import source_scope
from memscope_store.log.vacating import vacate
from memscope_store.model.participants import PARTICIPANT
from memscope_store.model.turns import DEFAULT_SCOPE, ERASED
from memscope_store.redaction.blanking import is_distinct
from memscope_store.redaction.text_search import Sought
from memscope_store.repair import planning
from memscope_store.repair.erasing import Reach, without_query
from memscope_store.repair.erasing_words import forms_of, sentences_of
from memscope_store.repair.planning import FORGET, Repair
from memscope_store.repair.remainder_search import LOG, OWN_TABLES, place_of, stored_texts
from memscope_store.repair.remainders import Cause, Remainder
from memscope_store.repair.requests import NothingNamedError, Request
from memscope_store.views.lens import Lens, storable
from memscope_store.views.search.turns import forgotten_sessions
from memscope_store.write.taking_back import rewind

_READ_BYTES = 1000


def named_scope(log: Appender, request: Request) -> Scope:
    if (request.slot, request.session, request.value) != (None, None, None):
        raise InputError("everything is a whole scope, so it goes with no slot, value or session", "slot")
    if request.scope is None:
        raise AmbiguousError("to forget everything, name its scope", "scope")
    if not log.has_scope(name := held_scope(log.connection, storable(request.scope))):
        raise NothingNamedError(f"there is no scope {excerpt(name)}", "scope")
    return log.scope(name)


def every_slot(log: Appender, scope: Scope) -> list[Repair]:
    slots = map(log.slots.get, log.slots.ids_in(scope.id))
    return [Repair(FORGET, next(iter(slot.held))) for slot in slots if slot.held]


def counting_turns(log: Appender, scope: Scope) -> dict[int, str]:
    """The role of each turn that has not been taken back."""
    rows = log.connection.execute("SELECT id, role FROM sources WHERE scope = ?", (scope.id,))
    return {source: role for source, role in rows if source not in log.rewound(scope.id)}


def silence(log: Appender, scope: Scope, at: int) -> None:
    """Once the slots are forgotten: no turn gives a passage, and no transcript brings one back."""
    if turns := counting_turns(log, scope):
        rewind(log, scope, set(turns), "forgotten")
    forgotten = forgotten_sessions(Lens(log.connection, scope=scope.name))
    for session in rewriting.turns_by(log.connection, scope.id, "session"):
        if session not in forgotten:
            planning.record(log, scope, Repair(FORGET, session=session), at)


class ScopeErasure:
    """It takes every row of the scope, so its words are needed only to search for what others have of them."""

    def __init__(self, connection: sqlite3.Connection, scope: Scope) -> None:
        self._connection, self._scope = connection, scope
        said = list(rewriting.observations_in(connection, scope.id))
        names, sentences, turns = {scope.name}, set[str](), 0
        for source, body in rewriting.sources_in(connection, scope.id):
            turns += 1
            # An assistant or a tool has the same name and words for everybody.
            if source.role in ("user", PARTICIPANT):
                names.add(source.speaker or scope.name)
                sentences.update(sentences_of(body[:_READ_BYTES].decode(errors="ignore")))
        inputs = Counter[str]()
        for row in rewriting.events_in(connection, scope.id, 0):
            if row.decision is None:
                inputs[row.rule] += 1
                sentences.update(sentences_of(unpack(row.evidence).get("query") or ""))
        # A short number turns up by chance.
        names = {name for name in names - {DEFAULT_SCOPE, ERASED} if is_distinct(name) or not name.isdigit()}
        words = names.union(filter(is_distinct, forms_of(said)))
        self.texts, self.stems = words | sentences, terms(" ".join(words))
        named = sum(len(rewriting.turns_by(connection, scope.id, column)) for column in ("speaker", "session"))
        self._reach = Reach(len(said), turns, 0, inputs["brief"], inputs["recall"], named, (), is_whole_scope=True)

    def reach(self) -> Reach:
        return self._reach

    def carry_out(self, log: Appender, progress: Progress) -> None:
        """Inside the write transaction. It spends the log."""
        log.flush()
        rewriter, own = rewriting.Rewriter(self._connection), rewriting.events_in(self._connection, self._scope.id, 0)
        for recall in rewriting.recalls_sharing(self._connection, self._scope.id, own):
            rewriter.put(without_query(recall))
        log.input(log.everywhere, "erase", None, "A whole scope was erased.", {"digests": rewriter.digests})
        log.flush()
        vacate(self._connection, self._scope.id)
        rebuild(self._connection, self._connection, progress)

    def remainders(self, *, foreseen: bool = False) -> list[Remainder]:
        return list(dict.fromkeys(self._search(foreseen=foreseen)))

    def _search(self, *, foreseen: bool) -> Iterator[Remainder]:
        connection, sought = self._connection, Sought(self.texts)
        names = {row["id"]: row["name"] for row in contents.rows(connection, "scopes")}
        for table in LOG if foreseen else contents.tables(connection):
            for row in () if table in OWN_TABLES else contents.rows(connection, table):
                # A decision only repeats its observation, in memscope's own words.
                if table == "events" and row["decision"]:
                    continue
                if not (found := sought.found(" | ".join(stored_texts(table, row).values()))):
                    continue
                owner = self._owner(table, row)
                if owner == self._scope.id and foreseen:
                    continue
                if owner == ALL_SCOPES and table == "events":
                    yield Remainder(Cause.REASON, place_of(table, row), elsewhere=True)
                elif owner not in names and any(map(is_distinct, found)):
                    yield Remainder(Cause.UNEXPLAINED, f"the table {table}")
                elif owner in names and table in LOG:
                    is_new = names[owner] == self._scope.name
                    cause = Cause.WRITTEN_SINCE if is_new else Cause.OTHER_SCOPE
                    yield _in_scope(cause, table, row, names[owner])._replace(elsewhere=not is_new)

    def _owner(self, table: str, row: dict[str, Any]) -> int | None:
        if table == "observations":
            return source_scope(self._connection, row["source"])
        return row.get("id" if table == "scopes" else "scope")


def _in_scope(cause: Cause, table: str, row: dict[str, Any], scope: str) -> Remainder:
    if table == "scopes":
        return Remainder(cause, f"the name of scope {scope}")
    if table == "observations" and row["name"]:
        value = ("--value", row["value"]) if isinstance(row["value"], str) else ()
        return Remainder(cause, f"{row['name']} in scope {scope}", ("--scope", scope, "--slot", row["name"], *value))
    return Remainder(cause, f"{place_of(table, row)} in scope {scope}")
