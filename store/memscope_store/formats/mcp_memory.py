"""The MCP reference memory server's file: entities and relations, with no ids, times or history."""

from collections.abc import Iterator, Mapping
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.formats.records import WRITE, Contents, Format, Place, Record, Values, fields_of, key_of, text_of

_LIMIT = "The MCP memory file has no times, sources or history: ages are unknown, and all is shown as of its last save."
FORMAT = Format("MCP memory", (_LIMIT,), forgets=True)
# The first part of an address.
ENTITY, OBSERVATION, RELATION = "entity", "observation", "relation"
_REASON = "The file holds this. It does not say since when, or who said it."


def matches(value: object) -> bool:
    fields = fields_of(value)
    return fields.get("type") in ("entity", "relation") and "text" not in fields


def read(name: str, values: Values) -> Contents:
    records: dict[str, Record] = {}
    problems = []
    for line, value in values:
        try:
            for subject, text, address in _statements(value):
                key = key_of(subject, text)
                records[key] = Record(key, WRITE, text, name=subject, reason=_REASON, place=Place(address=address))
        except InputError as error:
            problems.append((f"{name}, line {line}", error))
    return Contents(name, FORMAT, list(records.values()), problems)


def _statements(value: object) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    if isinstance(value, InputError):
        raise value
    if not matches(value):
        raise InputError('the line is neither an "entity" nor a "relation"')
    fields = fields_of(value)
    if fields["type"] == "relation":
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
    for text in map(text_of, observations):
        if text.strip():
            yield entity, text.strip(), (OBSERVATION, exact, text)


def _needed(fields: Mapping[str, Any], name: str) -> str:
    if not (text := text_of(fields.get(name)).strip()):
        raise InputError(f'the {fields["type"]} has no "{name.replace("type", "Type")}"')
    return text
