"""Hold checked turns until all input has been read, then give them back in order of time."""

import marshal
import sqlite3
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.base.private import differ_only_in_stars
from memscope_store.base.times import FOREVER
from memscope_store.formats.echoes import Echoes
from memscope_store.formats.records import Turns
from memscope_store.formats.turns import content_identity, identity_of
from memscope_store.log.connection import connect
from memscope_store.log.scope_history import stored_body
from memscope_store.model.turns import Claim, Turn

_BUFFER_BYTES = 4 * 2**20


def identified(
    turns: Turns, equal_before: Counter[bytes] | None = None, echoes: Echoes | None = None
) -> Iterator[tuple[str, Turn | InputError]]:
    """One file's turns, with echoes masked and an identity each. Undated repeats are told apart by their count."""
    equal_before = Counter() if equal_before is None else equal_before
    echoes = echoes or Echoes()
    for place, given in turns:
        turn = echoes.masked(given) if isinstance(given, Turn) else given
        if isinstance(turn, Turn) and turn.identity is None:
            content = content_identity(turn)
            turn = turn._replace(identity=identity_of(content.hex(), equal_before[content]))
            equal_before[content] += 1
        yield place, turn


class Staging:
    """Rows spill to a private temporary file, so memory stays flat however long the input is."""

    def __init__(self) -> None:
        self._connection = connect("")
        self._connection.executescript(
            """
            PRAGMA journal_mode = OFF;
            CREATE TABLE turns (n INTEGER PRIMARY KEY, at INTEGER, turn BLOB);
            CREATE TABLE ids (n INTEGER PRIMARY KEY, identity BLOB, sha256 BLOB, place TEXT);
            BEGIN;
            """
        )
        self.count = 0
        self._turns: list[tuple[Any, ...]] = []
        self._ids: list[tuple[Any, ...]] = []
        self._buffered = 0
        self._latest = 0
        self._in_order = True

    def close(self) -> None:
        self._connection.close()

    def add(self, turn: Turn, place: str) -> None:
        self.count += 1
        if turn.named:
            self._ids.append((self.count, turn.identity, sha256(turn.body).digest(), place))
        at = FOREVER if turn.at is None else turn.at
        self._in_order &= at >= self._latest
        self._latest = at
        claims: Any = turn.claims and [tuple(claim) for claim in turn.claims]
        packed = marshal.dumps((*turn[:6], claims, *turn[7:]))
        self._turns.append((self.count, at, packed))
        self._buffered += len(packed)
        if self._buffered > _BUFFER_BYTES:
            self._flush()

    def drop_reused_ids(self, store: sqlite3.Connection | None) -> list[str]:
        """Remove each turn whose id the store, or an earlier line, has with other text. Returns their places."""
        self._flush()
        reused = []
        first: tuple[bytes, bytes | None, int | None] = (b"", None, None)
        for n, identity, text, place in self._connection.execute("SELECT * FROM ids ORDER BY identity, n"):
            if identity != first[0]:
                sql = "SELECT iif(length(salt), sha256, NULL) FROM sources WHERE identity = ?"
                stored = store.execute(sql, (identity,)).fetchone() if store else None
                first = (identity, stored[0], None) if stored else (identity, text, n)
            if first[1] not in (None, text) and not self._is_masked_otherwise(n, first[2], identity, store):
                reused.append((n, place))
        self._connection.executemany("DELETE FROM turns WHERE n = ?", [(n,) for n, _ in reused])
        self.count -= len(reused)
        return [place for _, place in sorted(reused)]

    def _is_masked_otherwise(
        self, n: int, earlier: int | None, identity: bytes, store: sqlite3.Connection | None
    ) -> bool:
        """Than the `earlier` line with its id, or else than the store's turn."""
        if earlier is not None:
            return differ_only_in_stars(self._body(n), self._body(earlier))
        return store is not None and differ_only_in_stars(self._body(n), stored_body(store, identity))

    def _body(self, n: int) -> bytes:
        (packed,) = self._connection.execute("SELECT turn FROM turns WHERE n = ?", (n,)).fetchone()
        return bytes(marshal.loads(packed)[0])

    def __iter__(self) -> Iterator[Turn]:
        self._flush()
        order = "n" if self._in_order else "at, n"
        for (packed,) in self._connection.execute(f"SELECT turn FROM turns ORDER BY {order}"):
            body, at, scope, session, role, speaker, claims, *identities = marshal.loads(packed)
            claims = None if claims is None else tuple(map(Claim._make, claims))
            yield Turn(body, at, scope, session, role, speaker, claims, *identities)

    def _flush(self) -> None:
        self._connection.executemany("INSERT INTO turns VALUES (?, ?, ?)", self._turns)
        self._connection.executemany("INSERT INTO ids VALUES (?, ?, ?, ?)", self._ids)
        self._turns.clear()
        self._ids.clear()
        self._buffered = 0
