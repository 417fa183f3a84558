"""Log what an outside store recorded. Our rules play no part: the history is theirs."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from memscope_store import times
from memscope_store.formats.records import DELETE, Contents, Origin, Record, plausible
from memscope_store.formats.turns import identity_of
from memscope_store.intake.writer import Writer
from memscope_store.log.history import has_input, native_slots_from
from memscope_store.log.rows import INFERRED, RECORDED
from memscope_store.model.state import ACCEPTED, GATED, PRUNED, SUPERSEDED, Decision, Held
from memscope_store.model.turns import NOTE, Claim, Turn
from memscope_store.rules.phrases import named, short


class Importer:
    def __init__(self, contents: Contents) -> None:
        assert contents.format
        self._contents, self._format = contents, contents.format
        self._file = identity_of(contents.path).hex()[:12]
        self._present: set[str] = set()
        self._modified_at = min(contents.modified_at or times.FOREVER, times.now())
        dated = (plausible(record.at) for record in contents.records)
        self._previous_at = next((at for at in dated if at), self._modified_at)

    def take(self, writer: Writer, record: Record) -> list[Decision] | None:
        variant = f"{self._format.name}:{_clean(record.key)}"
        self._present.add(variant)
        at = plausible(record.at)
        self._previous_at = at or self._previous_at
        identity = None if record.mark is None else identity_of(variant, record.action, record.mark)
        if identity and writer.log.has_seen(identity):
            return None
        return self._log(writer, variant, record, at, identity)

    def finish(self, writer: Writer) -> Iterator[list[Decision] | None]:
        """Note the format's limits, and the memories that have left the file since it was last read."""
        log, name = writer.log, self._format.name
        log.flush()
        if not has_input(log.connection, "import", evidence := asdict(self._format)):
            log.input(log.everywhere, "import", None, f"Read from {name}.", evidence)
        if self._format.forgets:
            reason = (
                f"It is no longer in the file. {name} keeps no trace of a removal, so the time is when it was seen."
            )
            gone = Record("", DELETE, None, rule="gone", reason=reason, inferred=True)
            self._previous_at = self._modified_at
            for variant in native_slots_from(log.connection, name, self._file):
                if variant not in self._present:
                    yield self._log(writer, variant, gone, None, None)

    def _log(
        self, writer: Writer, variant: str, record: Record, at: int | None, identity: bytes | None
    ) -> list[Decision] | None:
        log = writer.log
        slot = log.slots.find_native(variant)
        held = next(iter(slot.held.values()), None) if slot else None
        text = _clean(record.text or "").strip()
        if identity is None and (not held if record.action == DELETE else held and held.value == text):
            return None
        scope = log.scope_of(slot.scope) if slot else log.scope(_clean(record.scope))
        scope.clock = max(scope.clock, self._previous_at)
        origin = record.origin or Origin("")
        body = _clean(origin.text).encode()
        speaker, session = (part and _clean(part) for part in (origin.speaker, origin.session))
        turn = Turn(body, at, scope.name, session, origin.role, speaker, (), identity)
        heard = log.source(turn, kept=bool(body), basis=INFERRED if origin.inferred else RECORDED)
        value = text or (held.value if held else None)
        name = slot.name if slot else short(_clean(record.name or "") or value or "(empty)", 120)
        detail: dict[str, Any] = {"file": self._file}
        if record.at is not None and at is None:
            detail["bad_time"] = _clean(str(record.at))[:80]
        claim = Claim(name, value, 0, len(body), "one" if record.name else NOTE, detail=detail)
        observation = log.observation(heard, claim, slot.id if slot else log.slots.last_id + 1, variant)
        decisions = self._decisions(record, text, held, observation)
        borrowed = at is None and (record.at is not None or self._previous_at != self._modified_at)
        for decision in decisions:
            if borrowed:
                cause = "no time" if record.at is None else f"an impossible time ({detail['bad_time']})"
                decision = decision._replace(
                    reason=f"{decision.reason} The row has {cause}; it follows the row before."
                )
            log.decided(heard, decision, INFERRED if record.inferred or borrowed else RECORDED)
        return decisions

    def _decisions(self, record: Record, text: str, held: Held | None, observation: int) -> list[Decision]:
        store = self._format.name

        def decided(decision: str, rule: str, deed: str, about: Held | None = None) -> Decision:
            reason = _clean(record.reason or "") or f"{store} {deed}. It recorded no reason."
            fact, prior = (about.fact, about.observation) if about else (observation, held and held.observation)
            return Decision(decision, record.rule or rule, reason, about.value if about else text, fact, prior or None)

        if record.action == DELETE:
            if held or text:
                return [decided(PRUNED, "deleted", "deleted this memory", held)]
            return [
                Decision(GATED, "nothing-to-retract", f"{store} deleted a memory that the file never showed.", None)
            ]
        if not held:
            return [decided(ACCEPTED, "added", "added this memory")]
        if held.value == text:
            reason = _clean(record.reason or "") or f"{store} wrote this memory again, with the same text."
            return [Decision(ACCEPTED, "rewritten", reason, text, held.fact, held.observation)]
        deed = f"replaced {named(held.value)} with {named(text)}"
        retired = decided(SUPERSEDED, "updated", deed, held)
        if record.rule == "last-write":
            retired = retired._replace(rule="overwritten", reason=f"{store} {deed}, in place. Only this log has both.")
        return [decided(ACCEPTED, "updated", deed), retired]


def _clean(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()
