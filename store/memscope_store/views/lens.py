"""A read of the store through one time cursor and, if wanted, one scope."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from memscope_store.base import times
from memscope_store.log.policies import policy_at
from memscope_store.log.rows import ALL_SCOPES
from memscope_store.log.scope_names import held_scope
from memscope_store.log.word_index import index_waiting_words
from memscope_store.model.answers import Receipt
from memscope_store.model.turns import ERASED
from memscope_store.policy.values import Policy

if TYPE_CHECKING:
    from memscope_store.formats.records import Outline

NO_SUCH_SCOPE = -1
# The version of a fact that holds at the cursor, for the alias v.
HOLDS = "v.known_from <= :until AND v.known_to > :until"
# The same, with a plus that keeps SQLite off the index by end: a detour for a given fact, or for every slot in turn.
HOLDS_IN_PLACE = "v.known_from <= :until AND +v.known_to > :until"

_SMALL_BODY = 65536
_SPAN = f"""
SELECT session, role, speaker, at, basis, length(body),
       iif(length(body) > {_SMALL_BODY}, NULL, substr(CAST(body AS BLOB), :start + 1, :end - :start))
FROM sources WHERE id = :source AND length(body) IS NOT NULL
"""
_OBSERVED = "SELECT source, start, end, json_extract(detail, '$.replies_to') FROM observations WHERE id = ?"


@dataclass
class Kept:
    """What an open store keeps in memory from one read to the next."""

    # Search by meaning, whatever the policy says.
    by_meaning: bool = False
    # By scope. See views/search/vectors.py, which is not imported until it is wanted.
    vectors: dict[int, Any] = field(default_factory=dict)
    # By the hash of each text that `why` has read for its meaning.
    line_vectors: dict[int, Any] = field(default_factory=dict)
    # Each scope, with or without passages, that has been made ready for a recorded recall.
    prepared: set[tuple[str | None, bool]] = field(default_factory=set)
    # See views/ages.py. Whoever wants them puts them here.
    ages: Any = None
    # The files behind a draft of Markdown. See views/loading.py.
    markdown: Any = None
    # Where the lines of each of their versions stood, oldest first. See views/standing.py.
    outlines: Sequence["Outline"] = ()
    # The end of the log, the last rare word that slots were filtered by, and the slots that ever held it.
    filtered: tuple[bytes | None, str, list[int]] | None = None
    # The end of the log and a cursor, and each slot's place among the files then. See views/slots.py.
    file_keys: tuple[object, dict[int, Any]] | None = None

    def drop(self) -> None:
        self.ages = self.filtered = self.file_keys = None
        self.vectors.clear()
        self.line_vectors.clear()
        self.prepared.clear()


class Lens:
    """Queries may use :until, :now and :scope. Valid inside one transaction."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        as_of: int | None = None,
        scope: str | None = None,
        *,
        now: int | None = None,
        kept: Kept | None = None,
    ) -> None:
        self.connection = connection
        self.kept = kept or Kept()
        self.as_of = as_of
        self.until = times.FOREVER - 1 if as_of is None else as_of
        self.now = as_of if as_of is not None else now or times.now()
        self.scope_name = scope
        self.scope = ALL_SCOPES
        if scope is not None:
            sql = "SELECT id FROM scopes WHERE name = ?"
            if not (row := connection.execute(sql, (storable(scope),)).fetchone()):
                self.scope_name = held_scope(connection, storable(scope))
                row = connection.execute(sql, (self.scope_name,)).fetchone()
            self.scope = row[0] if row else NO_SUCH_SCOPE
        # For answers that one read needs twice.
        self.worked_out: dict[object, Any] = {}
        self._searchable = False
        self._names: dict[int, str] = {}
        self._policies: dict[int, Policy] = {}

    def within(self, scope: str | None) -> "Lens":
        return Lens(self.connection, self.as_of, scope, now=self.now, kept=self.kept)

    @property
    def by_meaning(self) -> bool:
        return self.scope != NO_SUCH_SCOPE and (self.kept.by_meaning or self.policy(self.scope).recall.meaning)

    def rows(self, sql: str, **values: Any) -> sqlite3.Cursor:
        return self.connection.execute(sql, {"until": self.until, "now": self.now, "scope": self.scope, **values})

    def search(self, sql: str, **values: Any) -> sqlite3.Cursor:
        """For a query on a word index, which a draft fills only now."""
        if not self._searchable:
            index_waiting_words(self.connection)
            self._searchable = True
        return self.rows(sql, **values)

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
        if observation is None or not (row := self.connection.execute(_OBSERVED, (observation,)).fetchone()):
            return None
        source, start, end, replies_to = row
        own = self.span(source, start, end)
        earlier = self.surviving_span(*json.loads(replies_to)) if replies_to else None
        return replace(own, replies_to=earlier) if own and earlier else own

    def surviving_span(self, source: int, start: int, end: int) -> Receipt | None:
        """For offsets that an erasure does not update. None once the turn has been erased whole."""
        sql = "SELECT 1 FROM sources WHERE id = :id AND length(body) = length(:mark) AND CAST(body AS BLOB) = :mark"
        return None if self.scalar(sql, id=source, mark=ERASED.encode()) else self.span(source, start, end)

    def span(self, source: int, start: int, end: int) -> Receipt | None:
        if not (row := self.connection.execute(_SPAN, {"source": source, "start": start, "end": end}).fetchone()):
            return None
        session, role, speaker, at, basis, size, quote = row
        if size > _SMALL_BODY:
            with self.connection.blobopen("sources", "body", source, readonly=True) as blob:
                quote = blob[start:end]
        text = (quote or b"").decode(errors="replace")
        return Receipt(source, session, role, speaker, times.maybe_datetime(at), start, end, text, basis)


def storable(text: str) -> str:
    """A command line may hold bytes that are not text, and SQLite refuses those."""
    return text.encode(errors="replace").decode()
