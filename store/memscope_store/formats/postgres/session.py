"""A connection that only reads, one short transaction at a time, and whose errors hold no password."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from memscope_store.base.errors import InputError, StoreError
from memscope_store.base.locations import Server, malformed

try:
    import psycopg
    from psycopg import sql
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.rows import dict_row
except ImportError as error:
    raise InputError('reading Postgres needs psycopg. In a clone of memscope: pip install ".[postgres]"') from error

__all__ = ["Row", "Session", "sql"]

Row = dict[str, Any]
_DEFAULTS = {"connect_timeout": "5", "application_name": "memscope", "tcp_user_timeout": "15000"}
# Set for each transaction, never for the connection, which a pooler may hand to the agent next.
_LIMITS = "SET LOCAL statement_timeout = '60s'; SET LOCAL lock_timeout = '2s'; SET LOCAL TimeZone = 'UTC'"


class Session:
    """Connects when it is first asked, and again after an error or `close`."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._connection: psycopg.Connection[Row] | None = None
        try:
            self._options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(server.login) | {"client_encoding": "UTF8"}
        except (psycopg.Error, UnicodeError):
            raise malformed() from None

    def rows(self, query: sql.SQL | sql.Composed, values: Mapping[str, object] | None = None) -> list[Row]:
        with self._explained():
            connection = self._connected()
            with connection.transaction():
                connection.execute(_LIMITS)
                return connection.execute(query, values).fetchall()

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _connected(self) -> psycopg.Connection[Row]:
        if not self._connection:
            self._connection = psycopg.connect(**self._options, row_factory=dict_row, prepare_threshold=None)
            self._connection.read_only = True
        return self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (psycopg.Error, UnicodeError) as error:
            self.close()
            cause = " ".join(str(error).partition("\n")[0].split())
            # The driver's error refers to the connection, and so to the password.
            raise StoreError(f"{self.server} could not be read: {cause}") from None
