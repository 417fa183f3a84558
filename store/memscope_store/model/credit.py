"""How a claim's detail records the model that read its turn."""

from collections.abc import Mapping
from typing import Any

# Its name, its stated reason or the cause of its failure, and the stored turns that it was shown.
MODEL, WHY, FAILED, SAW = "extractor", "extractor_why", "extractor_failed", "extractor_saw"


def is_proposed(detail: Mapping[str, Any] | None) -> bool:
    return bool(detail and MODEL in detail and FAILED not in detail)


def credited(reason: str, detail: Mapping[str, Any]) -> str:
    """The rule's reason, then the model's part in it."""
    if MODEL not in detail:
        return reason
    name, why = detail[MODEL], detail.get(WHY)
    if FAILED in detail:
        cause = f" ({why.rstrip('.')})" if why else ""
        return f"{reason} The rules read this turn, because {name} failed{cause}."
    return f"{reason} Read by {name}: “{why}”" if why else f"{reason} Read by {name}."
