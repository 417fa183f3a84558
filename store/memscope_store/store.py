"""The Python API."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from memscope_store import metabolism
from memscope_store.base import times
from memscope_store.base.arguments import checked_text, whole_number
from memscope_store.base.errors import InputError
from memscope_store.base.times import When
from memscope_store.database import Database
from memscope_store.model.answers import Brief, Change, Event, Explanation, Fact, Recalled
from memscope_store.policy.loading import PolicyLike, load_policy
from memscope_store.policy.values import AMPLE_BUDGET
from memscope_store.turns.parsing import extracted, parse_turn, scope_name
from memscope_store.turns.repeated_secrets import RepeatedSecrets
from memscope_store.views import events, facts, mirror, why
from memscope_store.views.lens import Lens
from memscope_store.views.why.meaning import Meaning
from memscope_store.write.topics import with_vectors

if TYPE_CHECKING:
    from memscope_store.model.extraction import ContextExtractor

# Takes a turn's text, with credentials masked, and its role. Gives claims in the form that a turn carries them.
Extractor = Callable[[str, str], Iterable[Mapping[str, Any]]]


class Store:
    """A memory in one SQLite file. Threads may share one Store, and processes may share the file."""

    def __init__(self, database: Database, extractor: "Extractor | ContextExtractor | None" = None) -> None:
        self._database = database
        self._extractor = extractor
        self._secrets = RepeatedSecrets()
        self._meaning = Meaning()

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        readonly: bool = False,
        policy: PolicyLike | None = None,
        durable: bool = True,
        extractor: "Extractor | ContextExtractor | None" = None,
    ) -> Self:
        """Open a store, creating it unless `readonly`. The path ":memory:" gives one that leaves no file.

        `policy` is a preset's name, a TOML file or a mapping of settings; without one the store keeps its own.
        `extractor` takes the place of the built-in capture: a `ContextExtractor`, or a function of text and role.
        With `durable` off, writes still survive a crash of the program, but the last ones may not survive a power cut.
        """
        if not (extractor is None or callable(extractor) or hasattr(extractor, "extract")):
            raise InputError("extractor must be a function, a ContextExtractor or None", "extractor")
        chosen = None if policy is None else load_policy(policy)
        if os.fspath(path) == ":memory:":
            database = Database.scratch()
        else:
            database = Database.open(Path(path).expanduser(), readonly=readonly, durable=durable)
        if chosen and not readonly:
            with database.writing() as writer:
                writer.log.set_policy(chosen)
        return cls(database, extractor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def observe(
        self,
        text: str,
        *,
        role: str = "user",
        session: str | None = None,
        scope: str | None = None,
        at: When | None = None,
        speaker: str | None = None,
        claims: Sequence[Mapping[str, Any]] | None = None,
        id: str | None = None,
    ) -> list[Event]:
        """Store a turn and return its decisions, or none if the store already has the turn."""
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
        scope: str | None = None,
        k: int = 5,
        as_of: When | None = None,
        record: bool = True,
        passages: bool = False,
    ) -> list[Recalled]:
        """The best current facts of one scope. Recording the use strengthens them; a read-only store never does.

        With `passages`, the user's own sentences are ranked among them, so what capture passed over is found too.
        """
        query, k = checked_text(query, "query"), whole_number(k, "k")
        record = record and not self._database.readonly
        known = self._secrets.in_scope(scope := scope_name(scope))
        return metabolism.recall(
            self._database, query, scope, k, _cursor(as_of), record=record, passages=passages, secrets=known
        )

    def brief(
        self, *, scope: str | None = None, as_of: When | None = None, record: bool = True, budget: int | None = None
    ) -> Brief:
        """What a new session is told, in at most `budget` characters. Recording it starts a new Mirror."""
        budget = None if budget is None else min(whole_number(budget, "budget"), AMPLE_BUDGET)
        return metabolism.brief(
            self._database, scope_name(scope), _cursor(as_of), budget, record=record and not self._database.readonly
        )

    def sleep(self, *, scope: str | None = None, at: When | None = None) -> list[Event]:
        """Prune what has faded, in one scope or in all."""
        return metabolism.sleep(self._database, scope_name(scope), _cursor(at))

    def facts(self, *, scope: str | None = None, as_of: When | None = None, retired: bool = False) -> list[Fact]:
        """Current facts; `retired` adds superseded and pruned ones."""
        with self._database.viewing(_cursor(as_of), scope_name(scope)) as lens:
            return list(facts.list_facts(lens, retired=retired))

    def mirror(self, *, scope: str | None = None, since: When | None = None, as_of: When | None = None) -> list[Change]:
        """Net changes after `since`, which defaults to the last seven days of the log. Latest first."""
        with self._database.viewing(_cursor(as_of), scope_name(scope)) as lens:
            start = mirror.default_since(lens) if since is None else times.parse_cursor(since, "since")
            return list(mirror.changes(lens, start))

    def why(
        self, query: str, *, scope: str | None = None, as_of: When | None = None, meaning: bool = True
    ) -> list[Explanation]:
        """The lines behind a reply, a command, a slot key or a value. Best first."""
        query, cursor, scope = checked_text(query, "query"), _cursor(as_of), scope_name(scope)
        if meaning:
            self._meaning.prepare()
        with self._database.viewing(cursor, scope) as lens:
            return why.why(lens, query, embed=self._meaning.embed(lens) if meaning else None)


def _cursor(as_of: When | None) -> int | None:
    return None if as_of is None else times.parse_cursor(as_of)
