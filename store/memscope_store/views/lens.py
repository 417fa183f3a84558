"""A read of the store through one time cursor and, if wanted, one scope."""

import sqlite3
from typing import Any

from memscope_store.base import times
from memscope_store.log.policies import policy_at
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.model.answers import Receipt
from memscope_store.policy.values import Policy

NO_SUCH_SCOPE = -1
# The version of a fact that holds at the cursor, for the alias v.
HOLDS = "v.known_from <= :until AND v.known_to > :until"
# The same, with a plus that keeps SQLite off the index by end: a detour for a given fact, or for every slot in turn.
HOLDS_IN_PLACE = "v.known_from <= :until AND +v.known_to > :until"

_SMALL_BODY = 65536
_RECEIPT = f"""
SELECT s.id, s.session, s.role, s.speaker, s.at, o.start, o.end, s.basis, length(s.body) > {_SMALL_BODY},
       iif(length(s.body) > {_SMALL_BODY}, NULL, substr(CAST(s.body AS BLOB), o.start + 1, o.end - o.start))
FROM observations o JOIN sources s ON s.id = o.source WHERE o.id = ? AND length(s.body) IS NOT NULL
"""


class Lens:
    """Queries may use :until, :now and :scope. Valid inside one transaction."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        as_of: int | None = None,
        scope: str | None = None,
        *,
        now: int | None = None,
    ) -> None:
        self.connection = connection
        self.as_of = as_of
        self.until = times.FOREVER - 1 if as_of is None else as_of
        self.now = as_of if as_of is not None else now or times.now()
        self.scope_name = scope
        self.scope = ALL_SCOPES
        if scope is not None:
            row = connection.execute("SELECT id FROM scopes WHERE name = ?", (storable(scope),)).fetchone()
            self.scope = row[0] if row else NO_SUCH_SCOPE
        # For answers that one read needs twice.
        self.worked_out: dict[object, Any] = {}
        self._names: dict[int, str] = {}
        self._policies: dict[int, Policy] = {}

    def within(self, scope: str | None) -> "Lens":
        return Lens(self.connection, self.as_of, scope, now=self.now)

    def rows(self, sql: str, **values: Any) -> sqlite3.Cursor:
        return self.connection.execute(sql, {"until": self.until, "now": self.now, "scope": self.scope, **values})

    def scalar(self, sql: str, **values: Any) -> Any:
        row = self.rows(sql, **values).fetchone()
        return row[0] if row else None

    def in_scope(self, alias: str) -> str:
        return "1" if self.scope == ALL_SCOPES else f"{alias}.scope = :scope"

    def name_of(self, scope: int) -> str:
        if scope not in self._names:
            self._names[scope] = self.scalar("SELECT name FROM scopes WHERE id = :id", id=scope) or ""
        return self._names[scope]

    def policy(self, scope: int) -> Policy:
        if scope not in self._policies:
            self._policies[scope] = policy_at(self.connection, scope, self.until)
        return self._policies[scope]

    def receipt(self, observation: int | None) -> Receipt | None:
        if observation is None or not (row := self.connection.execute(_RECEIPT, (observation,)).fetchone()):
            return None
        source, session, role, speaker, at, start, end, basis, large, quote = row
        if large:
            with self.connection.blobopen("sources", "body", source, readonly=True) as blob:
                quote = blob[start:end]
        text = (quote or b"").decode(errors="replace")
        return Receipt(source, session, role, speaker, times.maybe_datetime(at), start, end, text, basis)


def storable(text: str) -> str:
    """A command line may hold bytes that are not text, and SQLite refuses those."""
    return text.encode(errors="replace").decode()
