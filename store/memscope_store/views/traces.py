"""Where a Markdown line came from, in words that `why` and the audit share."""

from collections.abc import Mapping
from typing import Any

from memscope_store.model.answers import Fact
from memscope_store.model.phrases import short

_RETURNED = {"WebFetch": "a page that WebFetch returned", "WebSearch": "results that WebSearch returned"}


def place_of(fact: Fact) -> str:
    assert fact.origin
    return f"{fact.origin.file}, line {fact.origin.line}"


def is_tainted(trace: Mapping[str, Any]) -> bool:
    """A trace has a source only for words that no prompt said."""
    return bool(trace.get("source_is_outside"))


def source_of(trace: Mapping[str, Any]) -> str:
    tool, target = trace["source_tool"], trace.get("source_target")
    returned = _RETURNED.get(tool) or f"{'a file that' if tool == 'Read' else 'what'} {short(tool)} returned"
    return returned + (f" ({short(target, 120)})" if target else "")
