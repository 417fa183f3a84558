"""Take in the lines of an export. Their decisions are logged as they were made, so nothing retired comes back."""

from typing import Any

from memscope_store.base.errors import InputError, excerpt
from memscope_store.log import rewriting
from memscope_store.log.appender import Appender, Heard
from memscope_store.log.scope_names import held_scope
from memscope_store.model.state import Decision
from memscope_store.model.turns import Claim, Turn
from memscope_store.turns.exported import EVENT, FORMATS, LOGGED, OBSERVATION, SLOT, SOURCE, checksum, renumbered
from memscope_store.views.export import Line, ScopeExport, format_traits
from memscope_store.views.lens import Lens
from memscope_store.views.overview import provenance


class Restoring:
    """One scope. Decisions rest on those before them, so it must be new, or have the same past as the export."""

    def __init__(self, log: Appender, name: str) -> None:
        log.flush()
        self._log, self._scope = log, log.scope(held_scope(log.connection, name))
        held = ScopeExport(Lens(log.connection, scope=self._scope.name))
        self._held = list(map(_essence, held))
        self._ids = {sort: {number: each for each, number in known.items()} for sort, known in held.numbers.items()}

    def take(self, line: Line) -> list[Decision] | None:
        """None if the scope already has the line."""
        place, name = line[LOGGED]["line"], excerpt(self._scope.name)
        if place > len(self._held) + 1:
            raise InputError(f"the export of scope {name} lacks its line {len(self._held) + 1}, and the rest need it")
        for trait in line[LOGGED].get(FORMATS, ()):
            self._note(trait)
        if place <= len(self._held):
            if self._held[place - 1] != _essence(line):
                raise InputError(f"scope {name} has another past here than in the export; ingest it into a new store")
            return None
        self._held.append(_essence(line))
        self._number(line[LOGGED])
        logged = renumbered(line[LOGGED], lambda sort, number: self._ids[sort].get(number, 0))
        self._scope.clock = max(self._scope.clock, logged["known_at"])
        heard = self._source(line, logged) if SOURCE in logged else None
        return [decision for event in logged["events"] if (decision := self._event(event, heard, logged["at"]))]

    def _note(self, trait: dict[str, Any]) -> None:
        log = self._log
        log.flush()
        if trait not in format_traits(lens := Lens(log.connection)):
            limits = next((each.limits for each in provenance(lens) if each.format == trait["name"]), ())
            log.input(log.everywhere, "import", None, f"Read from {trait['name']}.", {**trait, "limits": limits})

    def _number(self, logged: dict[str, Any]) -> None:
        """Note the ids that the line's new rows are about to get."""
        log = self._log
        last = {SOURCE: log.last_source, OBSERVATION: log.last_observation, SLOT: log.slots.last_id, EVENT: log.seq}
        for event in logged["events"]:
            numbers = {**event, SOURCE: logged.get(SOURCE), EVENT: len(self._ids[EVENT]) + 1}
            for sort, ids in self._ids.items():
                if (number := numbers.get(sort)) and number not in ids:
                    ids[number] = last[sort] = last[sort] + 1

    def _source(self, line: Line, logged: dict[str, Any]) -> Heard:
        log, identity = self._log, logged["identity"] and bytes.fromhex(logged["identity"])
        turn = Turn(
            line["text"].encode(), logged["at"], self._scope.name, line["session"], logged["role"], line["speaker"], (),
            None if identity and log.has_seen(identity) else identity,
        )  # fmt: skip
        return log.source(turn, logged["snapshot"], kept=logged["kept"], basis=logged["basis"])

    def _event(self, event: dict[str, Any], heard: Heard | None, at: int | None) -> Decision | None:
        log, evidence = self._log, event.get("evidence")
        if "decision" not in event:
            if event["rule"] == "erase":
                evidence = self._erased(event["evidence"])
            log.input(self._scope, event["rule"], at, event["reason"], evidence)
            return None
        about = event.get("value"), event.get("fact"), event.get("prior")
        decision = Decision(event["decision"], event["rule"], event["reason"], *about, evidence)
        if not heard:
            log.ruled(self._scope, event[SLOT], decision)
            return decision
        if said := dict(event.get("said", ())):
            name, variant = said.pop("name"), said.pop("variant")
            log.observation(heard, Claim(name, **said), event.get(SLOT), variant)
        log.decided(heard, decision, event["basis"])
        return decision

    def _erased(self, evidence: dict[str, Any]) -> dict[str, Any]:
        """An erased turn is known by having lost its salt."""
        self._log.flush()
        rewriter = rewriting.Rewriter(connection := self._log.connection)
        for source, _ in list(rewriting.sources_among(connection, evidence.pop("sources"))):
            rewriter.put(source)
        return {"digests": rewriter.digests, **evidence}


def _essence(line: Line) -> str:
    """The role shown changes when a turn is rewound, and an identity is dropped where another scope has it."""
    return checksum({**line, "role": None, LOGGED: {**line[LOGGED], "identity": None, FORMATS: None}})
