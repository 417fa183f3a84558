"""Checks on what a caller passes, the same through Python, HTTP and MCP."""

import operator
from numbers import Real
from typing import Any

from memscope_store.base.errors import InputError, excerpt


def checked_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{field} must be a string, not {excerpt(value)}", field)
    return value


def whole_number(value: Any, field: str) -> int:
    if not hasattr(value, "__index__"):
        raise InputError(f"{field} must be a whole number, not {excerpt(value)}", field)
    return operator.index(value)


def rounded_down(value: Any, field: str, most: int) -> int:
    """A size that a caller may have worked out, such as a share of a context window."""
    is_number = isinstance(value, Real)
    # NaN alone differs from itself.
    if not is_number or value != value:
        raise InputError(f"{field} must be a number, not {excerpt(value)}", field)
    return int(max(0, min(value, most)))
