"""What mem0's `get_all` returns, saved as JSON. The hosted product gives the same."""

from collections import Counter
from dataclasses import replace

from memscope_store.base.errors import InputError
from memscope_store.formats.records import Contents, Values, fields_of, text_of
from memscope_store.formats.stores import mem0
from memscope_store.formats.stores.mem0_payloads import Payload

_PARTIAL = "get_all leaves out expired memories, and any beyond its limit or its page."
FORMAT = replace(mem0.WITHOUT_HISTORY, limits=(*mem0.WITHOUT_HISTORY.limits, _PARTIAL))
# Many programs have an id and a memory. An item of mem0's has one of these as well.
_MARKS = frozenset(("hash", "user_id", "agent_id", "run_id", "userid", "agentid", "runid", "categories"))
_PROBED_ITEMS = 20


def matches(value: object) -> bool:
    return any(_is_memory(item) and not _MARKS.isdisjoint(fields_of(item)) for item in _items(value)[:_PROBED_ITEMS])


def read(name: str, values: Values) -> Contents:
    payloads: dict[str, Payload] = {}
    problems, skipped = [], Counter[str]()
    for line, value in values:
        if isinstance(value, InputError):
            problems.append((f"{name}, line {line}", value))
            continue
        if isinstance(relations := fields_of(value).get("relations"), list):
            skipped["relations of mem0's graph"] += len(relations)
        for item in _items(value):
            fields = fields_of(item)
            if not _is_memory(item):
                skipped["items with no id or no memory"] += 1
            elif "event" in fields:
                skipped["results of add(), which are changes and not memories"] += 1
            else:
                payloads[text_of(fields["id"])] = _payload(item)
    found = mem0.contents(name, payloads)
    return replace(found, format=FORMAT, turns=problems, skipped=skipped + found.skipped)


def _items(value: object) -> list[object]:
    """A page, a bare list, or one item of a list."""
    listed = fields_of(value).get("results", value)
    return listed if isinstance(listed, list) else [listed]


def _is_memory(item: object) -> bool:
    fields = fields_of(item)
    return bool(text_of(fields.get("id"))) and isinstance(fields.get("memory"), str)


def _payload(item: object) -> Payload:
    """As the vector store has it. The TypeScript library's keys keep their case."""
    assert isinstance(item, dict)
    fields = fields_of(item)
    return {**item, **fields, "data": fields["memory"]}
