"""Log the agent's calls: writes as an outside store's records, and searches as recorded recalls."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from uuid import uuid4

from memscope_store.base import times
from memscope_store.base.masking import find_secrets, mask
from memscope_store.formats.records import DELETE, WRITE, Contents, Record, instant
from memscope_store.intake.outside import Importer, is_held
from memscope_store.log.rows import SHARED
from memscope_store.log.scope_history import outside_slots_from
from memscope_store.model.phrases import short
from memscope_store.model.state import SlotState
from memscope_store.model.turns import Turn
from memscope_store.turns.repeated_secrets import RepeatedSecrets
from memscope_store.views.lens import storable
from memscope_store.watching.calls import Call, Effects, Source
from memscope_store.write.writer import Writer

# A time that is still to come is the program's own, and says nothing of the order of calls.
_LAST_WRITTEN = "SELECT max(at) FROM events WHERE slot = ? AND decision != 'gated' AND at <= ?"
_FACT = "SELECT max(fact) FROM versions WHERE slot = ? AND value = ?"


def log_calls(writer: Writer, calls: Sequence[tuple[Call, Effects]], told: RepeatedSecrets) -> None:
    """`told` keeps the credentials of earlier calls, which a query may repeat."""
    writer.log.set_policy(writer.log.policy)
    by_source: defaultdict[Source, list[Record]] = defaultdict(list)
    for call, effects in calls:
        by_source[call.source] += [*effects.read, *effects.written]
    logs = {source: _CallLog(writer, source, records, told) for source, records in by_source.items()}
    for call, effects in calls:
        logs[call.source].take(call, effects)


class _CallLog:
    """Threads and processes log in any order, so what a call saw or wrote must not undo a later write."""

    def __init__(self, writer: Writer, source: Source, records: Sequence[Record], told: RepeatedSecrets) -> None:
        self._writer, self._log, self._name, self._told = writer, writer.log, source.format.name, told
        self._importer = Importer(Contents(source.place, source.format, records), told)
        self._importer.note_format(self._log)

    def take(self, call: Call, effects: Effects) -> None:
        served = [self._seen(call, record) for record in effects.read]
        if effects.query is not None:
            self._served(call, effects, served)
        for record in effects.written:
            self._written(call, record)
        if effects.emptied:
            self._log.flush()
            for variant in outside_slots_from(self._log.connection, self._name, self._importer.file):
                reason = f"{self._name} was reset."
                self._written(call, Record(variant.partition(":")[2], DELETE, None, rule="deleted", reason=reason))

    def _written(self, call: Call, record: Record) -> None:
        slot = self._slot(record)
        last = self._last_written(slot)
        if record.action == DELETE and not (slot and slot.held):
            return
        # Another process has seen this very write, and was quicker to log it.
        if last >= call.began and self._held(slot, record):
            return
        record = record._replace(at=record.at or _stamp(call.ended), mark=uuid4().hex)
        self._importer.take(self._writer, record, overtaken=last > call.ended)

    def _seen(self, call: Call, record: Record) -> tuple[SlotState, int] | None:
        """The slot and the fact that the agent was handed, which join the record if they are new to it."""
        slot = self._slot(record)
        if slot and (fact := self._held(slot, record)):
            return slot, fact
        if record.action == DELETE and not (slot and slot.held):
            return None
        if (last := self._last_written(slot)) < call.began:
            self._importer.take(self._writer, self._as_found(record, call, last if slot else None))
        if record.action == DELETE or not (slot := self._slot(record)):
            return None
        if fact := self._held(slot, record):
            return slot, fact
        self._log.flush()
        fact = self._log.connection.execute(_FACT, (slot.id, self._importer.stored_text(record))).fetchone()[0]
        return (slot, fact) if fact else None

    def _as_found(self, record: Record, call: Call, last: int | None) -> Record:
        if last is None:
            reason = f"{self._name} held this when it was first read. The write itself was not recorded."
            # A rule of the record's own says that its time is only that of its last write.
            return record._replace(mark=None, rule=record.rule or "first-seen", reason=reason)
        if record.action == DELETE:
            reason = f"{self._name} no longer held this when it was asked for. No delete was recorded."
            return record._replace(at=_stamp(call.ended), rule="gone", reason=reason, inferred=True)
        at = record.at if (instant(record.at) or 0) > last else _stamp(call.ended)
        reason = f"{self._name} held another text when this was next read. The write itself was not recorded."
        return record._replace(at=at, mark=None, rule="changed-unseen", reason=reason, inferred=True)

    def _served(self, call: Call, effects: Effects, served: Sequence[tuple[SlotState, int] | None]) -> None:
        log = self._log
        by_scope: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
        for rank, each in enumerate(served, effects.first_rank):
            if each:
                by_scope[log.scope_of(each[0].scope).name].append((rank, each[0].id, each[1]))
        if not served:
            by_scope[self._importer.scope_name(log, Record("", WRITE, None, scope=effects.scope))] = []
        asked = effects.query and self._masked(storable(effects.query[:10_000]), effects.read, by_scope)
        deed = f"asked “{short(asked)}”" if asked else "read its memory with no query"
        reason = f"The agent {deed}, and was given {'this' if served else 'nothing'}."
        for name, given in by_scope.items():
            evidence = {
                "query": asked,
                "facts": [fact for _, _, fact in given],
                "used": [[slot, fact] for _, slot, fact in given],
                "ranks": [rank for rank, _, _ in given],
                **({SHARED: True} if len(by_scope) > 1 else {}),
            }
            log.input(log.scope(name), "recall", call.ended, reason, evidence)

    def _masked(self, query: str, read: Sequence[Record], scopes: Iterable[str]) -> str:
        secrets = [secret for each in read for secret in _secrets(each.words or each.text or "")]
        for scope in scopes:
            secrets += [*self._told.in_scope(scope), *self._writer.secrets.in_query(scope, query)]
            self._hear(scope, query)
        return mask(query, secrets)[:2000]

    def _hear(self, scope: str, text: str) -> None:
        self._told.masked(Turn(text.encode(errors="replace"), None, scope, secrets=tuple(_secrets(text))))

    def _slot(self, record: Record) -> SlotState | None:
        return self._log.slots.find_outside(f"{self._name}:{record.key}")

    def _held(self, slot: SlotState | None, record: Record) -> int | None:
        held = next(iter(slot.held.values()), None) if slot and record.action == WRITE else None
        is_same = held and (held.value == record.text or is_held(self._importer.stored_text(record) or "", held))
        return held.fact if held and is_same else None

    def _last_written(self, slot: SlotState | None) -> int:
        if not slot:
            return 0
        self._log.flush()
        return self._log.connection.execute(_LAST_WRITTEN, (slot.id, times.now())).fetchone()[0] or 0


def _stamp(at: int) -> str:
    return times.to_datetime(at).isoformat()


# The same memories are served again and again.
_secrets = lru_cache(maxsize=1024)(find_secrets)
