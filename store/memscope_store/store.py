"""The Python API."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from uuid import UUID

from memscope_store import metabolism
from memscope_store.base import times
from memscope_store.base.arguments import checked_text, switch, whole_number
from memscope_store.base.errors import InputError, StoreError
from memscope_store.base.locations import Location, is_url, location_of
from memscope_store.base.times import When
from memscope_store.database import Database
from memscope_store.intake.opening import Opened, is_only_read
from memscope_store.model.answers import Brief, Change, Event, Explanation, Fact, Forgotten, Recalled
from memscope_store.policy.loading import PolicyLike, load_policy
from memscope_store.policy.values import AMPLE_BUDGET
from memscope_store.turns.parsing import checked_name, extracted, parse_turn, scope_name
from memscope_store.turns.repeated_secrets import RepeatedSecrets
from memscope_store.views import events, export, facts, mirror
from memscope_store.views.lens import Lens
from memscope_store.write.topics import with_vectors

if TYPE_CHECKING:
    from memscope_store.model.extraction import ContextExtractor
    from memscope_store.views.why.meaning import Meaning

# Takes a turn's text, with credentials masked, and its role. Gives claims in the form that a turn carries them.
Extractor = Callable[[str, str], Iterable[Mapping[str, Any]]]
Name = str | int | UUID


class Store:
    """A memory in one SQLite file. Threads may share one Store, and processes may share the file."""

    def __init__(self, database: Database, extractor: "Extractor | ContextExtractor | None" = None) -> None:
        self._database = database
        self._extractor = extractor
        self._secrets = RepeatedSecrets()
        # Another program's memory, which is read into a draft.
        self._outside: Opened | None = None
        self._outside_lock = threading.Lock()
        self._is_closed = False

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        readonly: bool = False,
        policy: PolicyLike | None = None,
        durable: bool = True,
        extractor: "Extractor | ContextExtractor | None" = None,
        vectors: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Open a store, creating it unless `readonly`. The path ":memory:" gives one that leaves no file.

        With `readonly` it may be anything that the commands read, and `vectors` names mem0's vector store.
        `policy` is a preset's name, a TOML file or a mapping of settings; without one the store keeps its own.
        `extractor` takes the place of the built-in capture: a `ContextExtractor`, or a function of text and role.
        With `durable` off, writes still survive a crash of the program, but the last ones may not survive a power cut.
        """
        if not (extractor is None or callable(extractor) or hasattr(extractor, "extract")):
            raise InputError("extractor must be a function, a ContextExtractor or None", "extractor")
        chosen = None if policy is None else load_policy(policy)
        if readonly and os.fspath(path) != ":memory:":
            opened = Opened(_location(path), None if vectors is None else _location(vectors))
            store = cls(opened.database, extractor)
            store._outside = None if opened.is_native else opened
            return store
        if vectors is not None or is_url(os.fspath(path)):
            raise InputError("a URL or a vector store is only ever read, so it needs readonly=True", "readonly")
        if os.fspath(path) == ":memory:":
            database = Database.scratch()
        elif is_only_read(file := Path(path).expanduser()):
            raise StoreError(f"{file} is no memscope store, or a damaged one. Other memory needs readonly=True")
        else:
            database = Database.open(file, durable=durable)
        if chosen and not readonly:
            with database.writing() as writer:
                writer.log.set_policy(chosen)
        return cls(database, extractor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._outside_lock:
            self._is_closed = True
            if self._outside:
                self._outside.__exit__()
            self._database.close()

    def observe(
        self,
        text: str,
        *,
        role: str = "user",
        session: Name | None = None,
        scope: Name | None = None,
        at: When | None = None,
        speaker: Name | None = None,
        claims: Sequence[Mapping[str, Any]] | None = None,
        id: Name | None = None,
    ) -> list[Event]:
        """Store a turn and return its decisions, or none if the store already has the turn."""
        self._refuse_if_outside()
        fields = {"role": role, "session": session, "scope": scope, "at": at, "speaker": speaker, "id": id}
        turn = self._secrets.masked(parse_turn({"text": text, "claims": claims, **fields}))
        # Before the write begins, because an extractor may take seconds.
        failure = None
        if callable(self._extractor):
            if turn.claims is None:
                with self._database.writing() as writer:
                    turn = turn if writer.has(turn) else writer.secrets.masked(turn)
                turn = extracted(turn, self._extractor(turn.body.decode(), turn.role))
        elif self._extractor is not None:
            from memscope_store.intake.extracting import extract

            turn, _, _, failure = extract(self._database, self._extractor, turn)
        turn = with_vectors(turn)
        with self._database.writing() as writer:
            before = writer.log.seq
            writer.take(turn, failure)
            writer.log.flush()
            return events.events_between(Lens(writer.log.connection), before, writer.log.seq)

    def recall(
        self,
        query: str,
        *,
        scope: Name | None = None,
        k: int = 5,
        as_of: When | None = None,
        record: bool = True,
        passages: bool = False,
    ) -> list[Recalled]:
        """The best current facts of one scope. Recording the use strengthens them; a read-only store never does.

        With `passages`, the user's own sentences are ranked among them, so what capture passed over is found too.
        """
        query, k = checked_text(query, "query"), whole_number(k, "k")
        record = record and self._records
        known = self._secrets.in_scope(name := scope_name(scope))
        with self._current(name) as database:
            return metabolism.recall(
                database, query, name, k, _cursor(as_of), record=record, passages=passages, secrets=known
            )

    def brief(
        self, *, scope: Name | None = None, as_of: When | None = None, record: bool = True, budget: int | None = None
    ) -> Brief:
        """What a new session is told, in at most `budget` characters. Recording it starts a new Mirror."""
        budget = None if budget is None else min(whole_number(budget, "budget"), AMPLE_BUDGET)
        with self._current(name := scope_name(scope), personal=True) as database:
            return metabolism.brief(database, name, _cursor(as_of), budget, record=record and self._records)

    def sleep(self, *, scope: Name | None = None, at: When | None = None) -> list[Event]:
        """Prune what has faded, in one scope or in all."""
        self._refuse_if_outside()
        return metabolism.sleep(self._database, scope_name(scope), _cursor(at))

    def facts(self, *, scope: Name | None = None, as_of: When | None = None, retired: bool = False) -> list[Fact]:
        """Current facts; `retired` adds superseded and pruned ones."""
        with self._viewing(as_of, scope) as lens:
            return list(facts.list_facts(lens, retired=retired))

    def mirror(
        self, *, scope: Name | None = None, since: When | None = None, as_of: When | None = None
    ) -> list[Change]:
        """Net changes after `since`, which defaults to the last seven days of the log. Latest first."""
        with self._viewing(as_of, scope) as lens:
            start = mirror.default_since(lens) if since is None else times.parse_cursor(since, "since")
            return list(mirror.changes(lens, start))

    def why(
        self, query: str, *, scope: Name | None = None, as_of: When | None = None, meaning: bool = True
    ) -> list[Explanation]:
        """The lines behind a reply, a command, a slot key or a value. Best first."""
        # An agent that only writes and recalls starts sooner without it.
        from memscope_store.views.why import why

        query = checked_text(query, "query")
        if meaning:
            self._meaning.prepare()
        with self._viewing(as_of, scope, personal=True) as lens:
            return why(lens, query, embed=self._meaning.embed(lens) if meaning else None)

    def export(self, *, scope: Name | None = None, as_of: When | None = None) -> list[dict[str, Any]]:
        """All that is held of a scope, or of each. Written as JSON lines, it is what `ingest` takes."""
        with self._viewing(as_of, scope) as lens:
            return list(export.export(lens))

    def forget(
        self,
        *,
        scope: Name | None = None,
        slot: Name | None = None,
        value: str | float | None = None,
        session: Name | None = None,
        everything: bool = False,
        erase: bool = False,
    ) -> Forgotten:
        """Prune a slot, a session or everything of a scope. `erase` removes the bytes too, and cannot be undone."""
        from memscope_store.repair import applying, planning, requests

        self._refuse_if_outside()
        # A blank name would otherwise stand for the default scope.
        if scope is not None and checked_name(scope, "scope") is None:
            raise InputError("scope is empty", "scope")
        request = requests.Request(
            planning.FORGET,
            checked_name(slot, "slot"),
            value if value is None or isinstance(value, float) else str(value),
            checked_name(session, "session"),
            scope_name(scope),
            switch(erase, "erase"),
            everything=switch(everything, "everything"),
        )
        return applying.forget(self._database, request)

    @property
    def _records(self) -> bool:
        return not (self._outside or self._database.readonly)

    def _refuse_if_outside(self) -> None:
        if self._outside:
            raise StoreError(f"{self._outside.location} was opened read-only")

    @cached_property
    def _meaning(self) -> "Meaning":
        from memscope_store.views.why.meaning import Meaning

        return Meaning()

    @contextmanager
    def _viewing(self, as_of: When | None, scope: Name | None, *, personal: bool = False) -> Iterator[Lens]:
        cursor, name = _cursor(as_of), scope_name(scope)
        with self._current(name, personal=personal) as database, database.viewing(cursor, name) as lens:
            yield lens

    @contextmanager
    def _current(self, scope: str | None, *, personal: bool = False) -> Iterator[Database]:
        """The memory as it is now. With `personal`, a project's Markdown comes with the user's own files."""
        if not (opened := self._outside):
            yield self._database
            return
        with self._outside_lock:
            if self._is_closed:
                raise StoreError(f"{opened.location} is closed")
            with opened.as_it_is_now(scope, personal=personal) as database:
                yield database


def _location(given: str | os.PathLike[str]) -> Location:
    location = location_of(os.fspath(given))
    return location.expanduser().absolute() if isinstance(location, Path) else location


def _cursor(as_of: When | None) -> int | None:
    return None if as_of is None else times.parse_cursor(as_of)
