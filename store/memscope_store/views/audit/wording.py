"""Words that the findings share."""

from memscope_store.base import times
from memscope_store.model.phrases import short


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def quoted(text: str) -> str:
    return f"“{short(text)}”"


def dated(instant: int) -> str:
    return times.local_day(instant).isoformat()
