"""The MCP reference memory server's file: entities and relations, with no ids, times or history."""

from collections.abc import Iterator, Mapping
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.formats.records import WRITE, Contents, Format, Record, Values, fields_of, key_of, text_of

_LIMIT = "The MCP memory file has no times, sources or history: ages are unknown, and all is shown as of its last save."
FORMAT = Format("MCP memory", (_LIMIT,), forgets=True)
_REASON = "The file holds this. It does not say since when, or who said it."


def matches(value: object) -> bool:
    fields = fields_of(value)
    return fields.get("type") in ("entity", "relation") and "text" not in fields


def read(name: str, values: Values) -> Contents:
    records: dict[str, Record] = {}
    problems = []
    for line, value in values:
        try:
            for subject, text in _statements(value):
                key = key_of(subject, text)
                records[key] = Record(key, WRITE, text, name=subject, reason=_REASON)
        except InputError as error:
            problems.append((f"{name}, line {line}", error))
    return Contents(name, FORMAT, list(records.values()), problems)


def _statements(value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, InputError):
        raise value
    if not matches(value):
        raise InputError('the line is neither an "entity" nor a "relation"')
    fields = fields_of(value)
    if fields["type"] == "relation":
        start, relation, end = (_needed(fields, name) for name in ("from", "relationtype", "to"))
        yield start, f"{start} {relation.replace('_', ' ')} {end}"
        return
    entity, observations = _needed(fields, "name"), fields.get("observations") or []
    if not isinstance(observations, list):
        raise InputError("observations must be a list")
    if sort := text_of(fields.get("entitytype")).strip():
        yield entity, f"{entity} ({sort})"
    yield from ((entity, text) for each in observations if (text := text_of(each).strip()))


def _needed(fields: Mapping[str, Any], name: str) -> str:
    if not (text := text_of(fields.get(name)).strip()):
        raise InputError(f'the {fields["type"]} has no "{name.replace("type", "Type")}"')
    return text
