"""The rows of one table that belong to one scope, or all of them. Embeddings never leave the server."""

from collections.abc import Iterable, Iterator

from memscope_store.formats.postgres.catalog import LANGGRAPH, Table
from memscope_store.formats.postgres.session import Row, Session, sql
from memscope_store.formats.stores.mem0_payloads import OWNER_KEYS

PAGE_ROWS = 5000
# An index serves a scope only if it is on this very expression, which docs/postgres.md gives.
MEM0_OWNER = "coalesce({})".format(", ".join(f"nullif(payload->>'{key}', '')" for key in OWNER_KEYS))
_TIMES = ("created_at", "updated_at", "expires_at")


class Selection:
    def __init__(self, session: Session, table: Table, scope: str | None) -> None:
        self.table, self._session, self._scope = table, session, scope
        if table.program == LANGGRAPH:
            # As text, so that a time which Python cannot hold is reported like any other bad time.
            times = [
                f"to_json({name if name in table.columns else 'NULL::text'}) #>> '{{}}' AS {name}" for name in _TIMES
            ]
            self._key, self._fields, owner = ["prefix", "key"], ["value::text", *times], "prefix"
        else:
            self._key, self._fields, owner = ["id"], ["payload::text"], MEM0_OWNER
        # The driver would take a % in a name for the start of a parameter.
        self._name = sql.Identifier(table.schema.replace("%", "%%"), table.name.replace("%", "%%"))
        condition = "true" if scope is None else f"{owner} = %(scope)s"
        self._rows = sql.SQL("FROM {} WHERE {}").format(self._name, sql.SQL(condition))

    def fingerprint(self) -> tuple[object, ...]:
        """Every write gives its row a later transaction id, so this changes even where `updated_at` does not."""
        query = sql.SQL("SELECT count(*), sum(xmin::text::bigint) {}").format(self._rows)
        return tuple(self._session.rows(query, {"scope": self._scope})[0].values())

    def holds_any_of(self, ids: Iterable[str]) -> bool:
        """In any scope of a mem0 table."""
        query = sql.SQL("SELECT 1 FROM {} WHERE id::text = ANY(%(ids)s) LIMIT 1").format(self._name)
        return bool(self._session.rows(query, {"ids": [each for each in ids if "\0" not in each]}))

    def rows(self) -> Iterator[Row]:
        """Pages go by key, each in a transaction of its own. A cursor would hold one open for the whole read."""
        last: Row = {}
        while True:
            page = self._session.rows(self._page(is_first=not last), last | {"scope": self._scope})
            yield from page
            if len(page) < PAGE_ROWS:
                return
            last = {name: page[-1][name] for name in self._key}

    def _page(self, *, is_first: bool) -> sql.Composed:
        key, last = ", ".join(self._key), ", ".join(f"%({name})s" for name in self._key)
        after = "" if is_first else f"AND ({key}) > ({last})"
        # Without the fence, the planner may seek one owner's few rows by walking the whole table in key order.
        fence = "OFFSET 0" * (self._scope is not None and self.table.program != LANGGRAPH)
        select = sql.SQL(f"SELECT * FROM (SELECT {key}, {', '.join(self._fields)} ")
        return select + self._rows + sql.SQL(f" {after} {fence}) AS chosen ORDER BY {key} LIMIT {PAGE_ROWS:d}")
