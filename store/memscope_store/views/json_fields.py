"""A JSON memory as the fields that it holds. Pure."""

import json
from collections.abc import Iterator


def fields_of(text: str) -> list[str]:
    """As "plan: Starter", or nested as "address city: Porto". Empty if the text is no JSON object."""
    if not text.lstrip().startswith("{"):
        return []
    try:
        return list(_fields(json.loads(text), ""))
    except (ValueError, RecursionError):
        return []


def _fields(value: object, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, held in value.items():
            yield from _fields(held, f"{name} {key.replace('_', ' ')}".strip())
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for number, item in enumerate(value, 1):
            yield from _fields(item, f"{name} {number}")
    elif value not in (None, "", []):
        items = value if isinstance(value, list) else [value]
        yield f"{name}: {', '.join(item if isinstance(item, str) else json.dumps(item) for item in items)}"
