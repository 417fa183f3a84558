"""Bring a store into line with what transcripts now say of which turns count.

A turn that has stopped counting is taken back. One that counts again is stored again, and decided afresh.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.base.times import FOREVER
from memscope_store.formats.readers import traits_of
from memscope_store.formats.records import Format
from memscope_store.intake.staging import Staging
from memscope_store.log.appender import Appender
from memscope_store.log.scope_history import stored_masked_otherwise
from memscope_store.model.state import Decision
from memscope_store.model.turns import UNDONE, Turn
from memscope_store.turns.parsing import identity_of
from memscope_store.views.lens import Lens
from memscope_store.views.search.turns import forgotten_sessions
from memscope_store.write.taking_back import rewind

_REMOVED = "removed from its conversation"
_STORED = "SELECT id, scope, session, role = ?, NOT length(salt) FROM sources WHERE identity = ?"

# A scope and a session.
_Conversation = tuple[str, str | None]


class _Telling:
    """One file's account of one conversation."""

    def __init__(self, conversation: _Conversation, format: Format) -> None:
        self.scope, self.session = conversation
        self.first, self.last = FOREVER, 0
        # Whether a turn that it lacks was taken back.
        self.is_whole = traits_of(format.name).rewrites
        self.sources: set[int] = set()


class _Copy(NamedTuple):
    """A staged turn. Forks and older exports repeat a turn, and need not agree on it."""

    n: int
    telling: _Telling
    undone: str | None


class _Stored(NamedTuple):
    id: int
    scope: int
    session: str | None
    came_undone: bool
    is_erased: bool


class Rewinding:
    """`note` each staged turn of a transcript, and `settle` before they are written."""

    def __init__(self, staging: Staging) -> None:
        self._staging = staging
        self._copies: defaultdict[bytes, list[_Copy]] = defaultdict(list)
        self._tellings: dict[tuple[int, _Conversation], _Telling] = {}
        self._damaged: set[int] = set()
        self._last_stored: dict[_Conversation, int] = {}

    def __bool__(self) -> bool:
        return bool(self._copies)

    def note(self, file: int, format: Format, turn: Turn) -> None:
        """For the turn that was staged last."""
        assert turn.identity
        conversation = turn.scope, turn.session
        if not (telling := self._tellings.get((file, conversation))):
            telling = self._tellings[file, conversation] = _Telling(conversation, format)
        at = FOREVER if turn.at is None else turn.at
        telling.first, telling.last = min(telling.first, at), max(telling.last, at)
        undone = (turn.claims[0].detail or {}).get(UNDONE) if turn.role == UNDONE and turn.claims else None
        self._copies[turn.identity].append(_Copy(self._staging.last, telling, undone))

    def note_damage(self, file: int) -> None:
        self._damaged.add(file)

    def settle(self, log: Appender) -> tuple[int, list[Decision]]:
        """How many turns stop counting, and what follows. Staged turns that count again are given a new identity."""
        log.flush()
        leaving: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        for identity, copies in self._copies.items():
            if stored := self._latest_stored(log, identity, copies[0]):
                for copy in copies:
                    copy.telling.sources.add(stored.id)
                if why := self._compare(log, stored, copies):
                    leaving[stored.scope, why].add(stored.id)
            elif len(copies) > 1:
                self._choose(copies)
        for scope, source in self._removed(log):
            leaving[scope, _REMOVED].add(source)
        rewinds = [rewind(log, log.scope_of(scope), sources, why) for (scope, why), sources in leaving.items()]
        return sum(map(len, leaving.values())), [decision for decisions in rewinds for decision in decisions]

    def _choose(self, copies: list[_Copy]) -> None:
        """Of a new turn's copies, the first to be written is kept. It must be a live one, if a session has one."""
        verdicts = _verdicts(copies)
        live = any(not copy.undone for copy in verdicts.values())
        self._staging.pass_over(copy.n for copy in copies if bool(copy.undone) == live)

    def _compare(self, log: Appender, stored: _Stored, copies: list[_Copy]) -> str | None:
        """Why the turn stops counting, if it does. Only the session that it is stored under can end it."""
        verdicts = _verdicts(copies)
        why = None
        if _counts(log, stored):
            own = verdicts.get(stored.session)
            if not (own and own.undone and self._is_up_to_date(log, own.telling)):
                return None
            why = own.undone
        live = (copy for copy in verdicts.values() if not copy.undone and self._is_up_to_date(log, copy.telling))
        if (revived := next(live, None)) and not _was_forgotten(log, stored):
            self._staging.renew(revived.n, _after(stored))
        return why

    def _latest_stored(self, log: Appender, identity: bytes, copy: _Copy) -> _Stored | None:
        if not log.last_source:
            return None
        stored = _stored(log.connection, identity) or self._stored_otherwise(log, copy)
        while stored and not _counts(log, stored) and (again := _stored(log.connection, _after(stored))):
            stored = again
        return stored

    def _stored_otherwise(self, log: Appender, copy: _Copy) -> _Stored | None:
        """By a release that split or masked it otherwise."""
        if not self._last_talk(log, copy.telling):
            return None
        turn = self._staging.turn(copy.n)
        masked = stored_masked_otherwise(log.connection, log.scope(turn.scope).id, turn)
        found = (_stored(log.connection, identity) for identity in (*turn.formerly, masked) if identity)
        return next(filter(None, found), None)

    def _is_up_to_date(self, log: Appender, telling: _Telling) -> bool:
        """An older copy of a transcript knows nothing of what was rewound since."""
        return telling.last >= self._last_talk(log, telling)

    def _last_talk(self, log: Appender, telling: _Telling) -> int:
        """Subagents share a session, from files of their own, so their turns are left out."""
        if (key := (telling.scope, telling.session)) not in self._last_stored:
            sql = f"""
            SELECT at FROM sources WHERE scope = (SELECT id FROM scopes WHERE name = ?) AND session = ?
            AND role IN ('user', 'assistant', '{UNDONE}') ORDER BY at DESC LIMIT 1
            """
            (self._last_stored[key],) = log.connection.execute(sql, key).fetchone() or (0,)
        return self._last_stored[key]

    def _removed(self, log: Appender) -> Iterator[tuple[int, int]]:
        """Stored turns that are gone from the span that a file covers. A compaction drops only what came before."""
        told: defaultdict[_Conversation, set[int]] = defaultdict(set)
        for (_, conversation), telling in self._tellings.items():
            told[conversation] |= telling.sources
        sql = f"""
        SELECT scope, id FROM sources WHERE scope = (SELECT id FROM scopes WHERE name = ?) AND session = ?
        AND at BETWEEN ? AND ? AND role != '{UNDONE}' AND length(salt)
        """
        for (file, conversation), telling in self._tellings.items():
            if telling.is_whole and telling.sources and file not in self._damaged and self._is_up_to_date(log, telling):
                for scope, source in log.connection.execute(sql, (*conversation, telling.first, telling.last)):
                    if source not in told[conversation] and source not in log.rewound(scope):
                        yield scope, source


def _verdicts(copies: list[_Copy]) -> dict[str | None, _Copy]:
    """By session, the copy from the file that follows it furthest. Between equals, a live one."""
    return {copy.telling.session: copy for copy in sorted(copies, key=lambda c: (c.telling.last, not c.undone))}


def _stored(connection: sqlite3.Connection, identity: bytes) -> _Stored | None:
    row = connection.execute(_STORED, (UNDONE, identity)).fetchone()
    return _Stored._make(row) if row else None


def _counts(log: Appender, stored: _Stored) -> bool:
    return not stored.came_undone and stored.id not in log.rewound(stored.scope)


def _after(stored: _Stored) -> bytes:
    """The identity under which the turn is stored next."""
    return identity_of("again", stored.id)


def _was_forgotten(log: Appender, stored: _Stored) -> bool:
    """What a person did stands, whatever the file says."""
    lens = Lens(log.connection, scope=log.scope_of(stored.scope).name)
    return stored.is_erased or stored.session in forgotten_sessions(lens)
