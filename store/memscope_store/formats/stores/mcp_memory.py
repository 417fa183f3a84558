"""The MCP reference memory server's file: entities and relations, with no ids, times or history."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.formats.readers import Traits, named_by
from memscope_store.formats.records import (
    WRITE,
    Contents,
    Format,
    Place,
    Record,
    Values,
    fields_of,
    in_time_order,
    key_of,
    text_of,
    tool_call,
)
from memscope_store.model.answers import Origin

_LIMIT = "The MCP memory file has no times, sources or history: ages are unknown, and all is shown as of its last save."
FORMAT = Format("MCP memory", (_LIMIT,), forgets=True)
_UNDER_NPX = ".npm/_npx/*/node_modules/@modelcontextprotocol/server-memory/dist/memory.json*"
# The first part of an address.
ENTITY, OBSERVATION, RELATION = "entity", "observation", "relation"
_REASON = "The file holds this. It does not say since when, or who said it."
_DATED_LIMIT = "This MCP memory file dates only each entity's last write: ages, sources and history are unknown."
_DATED_REASON = "The entity or relation was last written then. How long it had held this is unknown."


def matches(value: object) -> bool:
    fields = fields_of(value)
    return "text" not in fields and any(_kind(fields_of(item)) for item in _items(value))


def read(name: str, values: Values) -> Contents:
    records: dict[str, Record] = {}
    problems = []
    for line, value in values:
        for item in _items(value):
            try:
                records.update((record.key, record) for record in _records(item))
            except InputError as error:
                problems.append((f"{name}, line {line}", error))
    if any(record.at is not None for record in records.values()):
        return Contents(name, replace(FORMAT, limits=(_DATED_LIMIT,)), in_time_order(records.values()), problems)
    return Contents(name, FORMAT, list(records.values()), problems)


def _items(value: object) -> list[object]:
    """What read_graph returns is one object. Its lists are not always sorted by kind."""
    fields = fields_of(value)
    lists = [fields[name] for name in ("entities", "relations") if isinstance(fields.get(name), list)]
    return [item for items in lists for item in items] if lists and not _kind(fields) else [value]


def _kind(fields: Mapping[str, Any]) -> str | None:
    if fields.get("type") == ENTITY and not fields.keys().isdisjoint(("entitytype", "observations")):
        return ENTITY
    if fields.get("type") == RELATION and not fields.keys().isdisjoint(("relationtype", "from", "to")):
        return RELATION
    if {"name", "entitytype", "observations"} <= fields.keys():
        return ENTITY
    return RELATION if {"from", "to", "relationtype"} <= fields.keys() else None


def _records(item: object) -> Iterator[Record]:
    if isinstance(item, InputError):
        raise item
    fields = fields_of(item)
    at = fields.get("updatedat") or fields.get("createdat") or None
    rule, reason = ("last-write", _DATED_REASON) if at else (None, _REASON)
    for subject, text, address in _statements(fields):
        place = Place(address=address)
        yield Record(key_of(subject, text), WRITE, text, at, name=subject, rule=rule, reason=reason, place=place)


def _statements(fields: Mapping[str, Any]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    # Once the file is known to be a graph, less will do.
    kind = _kind(fields) or fields.get("type") or (ENTITY if {"name", "entitytype"} <= fields.keys() else None)
    if kind not in (ENTITY, RELATION):
        raise InputError('the line is neither an "entity" nor a "relation"')
    fields = {**fields, "type": kind}
    if kind == RELATION:
        parts = "from", "relationtype", "to"
        start, relation, end = (_needed(fields, name) for name in parts)
        yield start, f"{start} {relation.replace('_', ' ')} {end}", (RELATION, *(text_of(fields[n]) for n in parts))
        return
    entity, observations = _needed(fields, "name"), fields.get("observations") or []
    if not isinstance(observations, list):
        raise InputError("observations must be a list")
    exact = text_of(fields["name"])
    if sort := text_of(fields.get("entitytype")).strip():
        yield entity, f"{entity} ({sort})", (ENTITY, exact)
    for text in map(_observed, observations):
        if text.strip():
            yield entity, text.strip(), (OBSERVATION, exact, text)


def _observed(observation: object) -> str:
    """Some forks of the server wrap the text in an object."""
    if not isinstance(observation, dict | list):
        return text_of(observation)
    fields = fields_of(observation)
    if not isinstance(text := fields.get("content") or fields.get("text"), str):
        raise InputError('an observation must be text, or an object with "content" or "text"')
    return text_of(text)


def _needed(fields: Mapping[str, Any], name: str) -> str:
    if not (text := text_of(fields.get(name)).strip()):
        raise InputError(f'the {fields["type"]} has no "{name.replace("type", "Type")}"')
    return text


def _delete(origin: Origin) -> str:
    match origin.address:
        case ("observation", entity, text):
            return tool_call("delete_observations", deletions=[{"entityName": entity, "observations": [text]}])
        case ("relation", start, relation, end):
            return tool_call("delete_relations", relations=[{"from": start, "to": end, "relationType": relation}])
        case ("entity", entity):
            whole = tool_call("delete_entities", entityNames=[entity])
            return f"# A type goes only with its entity, and all its observations and relations: {whole}"
    return "# Delete it from the memory file by hand. The server needs its exact text, which is not kept here."


def _update(origin: Origin, text: str) -> list[str]:
    match origin.address:
        case ("observation", entity, _):
            added = tool_call("add_observations", observations=[{"entityName": entity, "contents": [text]}])
            return [added, _delete(origin)]
    return []


TRAITS = Traits(
    places=lambda: [*named_by("MEMORY_FILE_PATH"), *Path.home().glob(_UNDER_NPX)],
    own_name="memory.jsonl",
    delete=_delete,
    update=_update,
    has_entities=True,
)
