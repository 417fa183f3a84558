"""Hold checked turns until all input has been read, then give them back in order of time."""

import marshal
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.base.private import differ_only_in_stars
from memscope_store.base.times import FOREVER
from memscope_store.formats.records import Turns
from memscope_store.log.connection import connect
from memscope_store.log.scope_history import stored_body
from memscope_store.model.turns import Claim, Turn
from memscope_store.turns.parsing import content_identity, identity_of
from memscope_store.turns.repeated_secrets import RepeatedSecrets

_BUFFER_BYTES = 4 * 2**20


class Appended:
    """Turns that continue a file of which the start has been read."""

    def __init__(self, turns: Turns) -> None:
        self._turns = turns

    def __iter__(self) -> Iterator[tuple[str, Turn | InputError]]:
        return iter(self._turns)


def identified(
    turns: Turns, equal_before: Counter[bytes] | None = None, secrets: RepeatedSecrets | None = None
) -> Turns:
    """One file's turns, with secrets masked. One with no identity gets a key: its words, and how often they came."""
    keyed = _keyed(turns, Counter() if equal_before is None else equal_before, secrets or RepeatedSecrets())
    return Appended(keyed) if equal_before else keyed


def _keyed(turns: Turns, equal_before: Counter[bytes], secrets: RepeatedSecrets) -> Turns:
    for place, given in turns:
        turn = secrets.masked(given) if isinstance(given, Turn) else given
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
            CREATE TABLE undated (n INTEGER PRIMARY KEY, file INTEGER, key BLOB);
            CREATE INDEX undated_by_file ON undated (file);
            CREATE INDEX undated_by_key ON undated (key, file);
            CREATE TABLE renamed (identity BLOB, n INTEGER PRIMARY KEY);
            BEGIN;
            """
        )
        self.count = 0
        # The number of the turn that was added last, and how many were found to repeat another.
        self.last = self.passed_over = 0
        self._undated: list[tuple[Any, ...]] = []
        self._turns: list[tuple[Any, ...]] = []
        self._ids: list[tuple[Any, ...]] = []
        self._buffered = 0
        self._latest = 0
        self._in_order = True

    def close(self) -> None:
        self._connection.close()

    def add(self, turn: Turn, place: str, undated_in: int | None = None) -> None:
        """`undated_in` numbers the file of a turn that has only a key so far."""
        self.count += 1
        self.last += 1
        if undated_in is not None:
            self._undated.append((self.last, undated_in, turn.identity))
        if turn.named:
            self._ids.append((self.last, turn.identity, sha256(turn.body).digest(), place))
        at = FOREVER if turn.at is None else turn.at
        self._in_order &= at >= self._latest
        self._latest = at
        self._turns.append((self.last, at, packed := _packed(turn)))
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
            return differ_only_in_stars(self.turn(n).body, self.turn(earlier).body)
        return store is not None and differ_only_in_stars(self.turn(n).body, stored_body(store, identity))

    def turn(self, n: int) -> Turn:
        self._flush()
        return _unpacked(*self._connection.execute("SELECT turn FROM turns WHERE n = ?", (n,)).fetchone())

    def undated(self, file: int) -> Iterator[tuple[int, bytes]]:
        """The number and key of each."""
        self._flush()
        return self._connection.execute("SELECT n, key FROM undated WHERE file = ? ORDER BY n", (file,))

    def has_undated(self, file: int, key: bytes) -> bool:
        sql = "SELECT 1 FROM undated INDEXED BY undated_by_key WHERE key = ? AND file = ?"
        return bool(self._connection.execute(sql, (key, file)).fetchone())

    def rename(self, identities: Iterable[tuple[bytes, int]]) -> None:
        self._flush()
        self._connection.executemany("REPLACE INTO renamed VALUES (?, ?)", identities)

    def renew(self, n: int, identity: bytes) -> None:
        """Have a turn stored though it has been before."""
        turn = self.turn(n)._replace(identity=identity, formerly=(), named=True)
        self._connection.execute("UPDATE turns SET turn = ? WHERE n = ?", (_packed(turn), n))

    def pass_over(self, numbers: Iterable[int]) -> None:
        self._flush()
        gone = self._connection.executemany("DELETE FROM turns WHERE n = ?", [(n,) for n in numbers]).rowcount
        self.count -= gone
        self.passed_over += gone

    def __iter__(self) -> Iterator[Turn]:
        self._flush()
        order = "n" if self._in_order else "at, n"
        sql = f"SELECT turn, identity FROM turns LEFT JOIN renamed USING (n) ORDER BY {order}"
        for packed, identity in self._connection.execute(sql):
            turn = _unpacked(packed)
            yield turn._replace(identity=identity) if identity else turn

    def _flush(self) -> None:
        self._connection.executemany("INSERT INTO turns VALUES (?, ?, ?)", self._turns)
        self._connection.executemany("INSERT INTO ids VALUES (?, ?, ?, ?)", self._ids)
        self._connection.executemany("INSERT INTO undated VALUES (?, ?, ?)", self._undated)
        self._undated.clear()
        self._turns.clear()
        self._ids.clear()
        self._buffered = 0


def _packed(turn: Turn) -> bytes:
    claims: Any = turn.claims and [tuple(claim) for claim in turn.claims]
    return marshal.dumps((*turn[:6], claims, *turn[7:]))


def _unpacked(packed: bytes) -> Turn:
    body, at, scope, session, role, speaker, claims, *identities = marshal.loads(packed)
    claims = None if claims is None else tuple(map(Claim._make, claims))
    return Turn(body, at, scope, session, role, speaker, claims, *identities)
