"""Checks on what a caller passes, the same through Python, HTTP and MCP."""

import operator
from typing import Any

from memscope_store.base.errors import InputError, excerpt


def checked_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{field} must be a string, not {excerpt(value)}", field)
    return value


def switch(value: object, field: str) -> bool:
    """For what cannot be undone, where the string "false" must not count as true."""
    if not isinstance(value, bool):
        raise InputError(f"{field} must be True or False, not {excerpt(value)}", field)
    return value


def whole_number(value: Any, field: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{field} must be a whole number, not {excerpt(value)}", field)
    return operator.index(value)
