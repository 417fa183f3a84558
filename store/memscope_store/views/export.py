"""All that is held of a scope, as lines that `ingest` takes. docs/erase.md describes them."""

from collections.abc import Iterator
from typing import Any

from memscope_store.base import times
from memscope_store.log.entries import Entry, entries
from memscope_store.log.rewinds import rewound_sources
from memscope_store.log.rows import ALL_SCOPES, ObservationRow, unpack
from memscope_store.model.turns import UNDONE
from memscope_store.turns.exported import FORMATS, LOGGED, NUMBERED, checksum, renumbered
from memscope_store.views.lens import Lens
from memscope_store.views.overview import scope_names

Line = dict[str, Any]
_OF_EVENT = ("decision", "rule", "basis", "slot", "observation", "prior", "fact", "value", "reason")
_OF_OBSERVATION = ("start", "end", "name", "variant", "value", "kind", "lane", "confidence")
# The role of another program's memory whose words were not kept.
_MEMORY = "memory"


def export(lens: Lens) -> Iterator[Line]:
    for each in map(lens.within, scope_names(lens)) if lens.scope == ALL_SCOPES else [lens]:
        yield from ScopeExport(each)


class ScopeExport:
    """Ids are counted from 1 within the scope, so a line is the same in any store, and tells nothing of others."""

    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        # For each sort of id, the number that each has been given so far.
        self.numbers: dict[str, dict[int, int]] = {sort: {} for sort in NUMBERED}

    def __iter__(self) -> Iterator[Line]:
        lens = self._lens
        rewound = rewound_sources(lens.connection, lens.scope, lens.until)
        for place, group in enumerate(self._groups(), 1):
            for event, *_ in group:
                ids = event.source, event.observation, event.slot, event.seq
                for known, each in zip(self.numbers.values(), ids, strict=True):
                    if each:
                        known.setdefault(each, len(known) + 1)
            line = _turn(group, rewound) if group[0].source else _input(group[0])
            logged = {"line": place, "known_at": group[0].event.known_at, **line[LOGGED], "events": _events(group)}
            if place == 1 and (formats := format_traits(lens)):
                logged[FORMATS] = formats
            line[LOGGED] = renumbered(logged, lambda sort, each: self.numbers[sort].get(each, 0))
            line[LOGGED]["check"] = checksum(line)
            yield line

    def _groups(self) -> Iterator[list[Entry]]:
        """A turn or an input, with the decisions that follow from it. A policy is the store's, and nobody's own."""
        lens, group = self._lens, list[Entry]()
        where = "e.scope = ? AND e.known_at <= ? AND e.rule != 'policy'"
        for entry in entries(lens.connection, where, (lens.scope, lens.until)):
            if group and (not entry.event.decision or entry.event.source != group[0].event.source):
                yield group
                group = []
            group.append(entry)
        if group:
            yield group


def format_traits(lens: Lens) -> list[dict[str, Any]]:
    """What an audit must know of the formats that were read. Their limits may name other people's files."""
    sql = f"SELECT evidence FROM events WHERE decision IS NULL AND rule = 'import' AND scope = {ALL_SCOPES}"
    imports = [unpack(evidence) for (evidence,) in lens.rows(sql)]
    traits = {(each["name"], trait) for each in imports for trait in ("several_owners", "served") if each.get(trait)}
    return [{"name": name, trait: True} for name, trait in sorted(traits)]


def _turn(group: list[Entry], rewound: set[int]) -> Line:
    source, body = group[0].source, group[0].body
    assert source
    said = {entry.said.id: entry.said for entry in group if entry.said and entry.said.name}
    claims = [_claim(row, body or b"") for row in said.values()]
    text = "\n".join(str(claim["value"] or "") for claim in claims) if body is None else body.decode(errors="replace")
    return {
        "at": _time(source.at),
        "scope": group[0].scope_name,
        "session": source.session,
        "role": UNDONE if source.id in rewound else _MEMORY if body is None else source.role,
        "speaker": source.speaker,
        "text": text,
        "claims": claims,
        LOGGED: {
            "source": source.id,
            "at": source.at,
            "role": source.role,
            "snapshot": source.snapshot,
            "basis": source.basis,
            "identity": source.identity and source.identity.hex(),
            "kept": body is not None,
        },
    }


def _claim(said: ObservationRow, body: bytes) -> Line:
    claim = {"slot": said.name, "value": said.value}
    if 0 < said.end - said.start < len(body):
        claim["quote"] = body[said.start : said.end].decode(errors="replace")
    detail = unpack(said.detail)
    return claim | {mark: True for mark in ("retract", "correction", "rejected") if detail.get(mark)}


def _input(entry: Entry) -> Line:
    event, evidence = entry.event, unpack(entry.event.evidence)
    text = evidence.get("query") or evidence.get("text") or event.reason
    return {
        "at": _time(event.at),
        "scope": entry.scope_name,
        "role": event.rule,
        "text": text,
        LOGGED: {"at": event.at},
    }


def _events(group: list[Entry]) -> list[Line]:
    events, last = [], None
    for event, said, *_ in group:
        fields = {name: value for name in _OF_EVENT if (value := getattr(event, name)) is not None}
        evidence = unpack(event.evidence)
        if event.rule == "erase":
            # Digests are of one store's rows. Which turns were rewritten still keeps them from being imported again.
            evidence["sources"] = sorted({row for table, row, _ in evidence.pop("digests") if table == "source"})
        if evidence:
            fields["evidence"] = evidence
        if said and said != last:
            fields["said"] = {name: getattr(said, name) for name in _OF_OBSERVATION} | {"detail": unpack(said.detail)}
        events.append(fields)
        last = said
    return events


def _time(at: int | None) -> str | None:
    return None if at is None else times.iso(times.to_datetime(at))
