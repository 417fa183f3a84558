"""Calls that were dropped. The record tells of them as a limit of what it knows, which every view shows."""

import glob
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from memscope_store.base import times
from memscope_store.log.appender import Appender
from memscope_store.log.rows import ALL_SCOPES, unpack

_NAME = "watch"
_EARLIER = f"SELECT evidence FROM events WHERE decision IS NULL AND rule = 'import' AND scope = {ALL_SCOPES}"


class Gap(NamedTuple):
    calls: int
    first: int
    last: int

    def joined(self, other: "Gap | None") -> "Gap":
        if not other:
            return self
        return Gap(self.calls + other.calls, min(self.first, other.first), max(self.last, other.last))


def log_gap(log: Appender, gap: Gap, name: str = "") -> None:
    """Views show the last of these, so each has the total. One with a `name` is counted once."""
    log.flush()
    imports = (unpack(evidence) for (evidence,) in log.connection.execute(f"{_EARLIER} ORDER BY seq"))
    earlier = [each for each in imports if each["name"] == _NAME]
    if name and any(each["left"] == name for each in earlier):
        return
    total = gap.joined(Gap(*earlier[-1]["total"]) if earlier else None)
    first, last = (f"{times.to_datetime(at):%Y-%m-%d %H:%M:%S}" for at in (total.first, total.last))
    when = f"at {first}" if first == last else f"between {first} and {last}"
    calls = "1 call of the agent's was" if total.calls == 1 else f"{total.calls:,} calls of the agent's were"
    limit = f"The record has a gap: {calls} dropped {when} UTC."
    evidence = {"name": _NAME, "limits": [limit], "gap": list(gap), "total": list(total), "left": name}
    log.input(log.everywhere, "import", None, limit, evidence)


def leave(record: str, gap: Gap) -> None:
    """Beside a record that cannot take it, for the next process that can write there."""
    with suppress(OSError):
        Path(f"{record}-gap-{uuid4().hex}").write_text(json.dumps(gap))


def left_beside(record: str) -> Iterator[tuple[str, Gap]]:
    for file in glob.glob(f"{glob.escape(record)}-gap-{'[0-9a-f]' * 32}"):
        try:
            gap = Gap(*map(int, json.loads(Path(file).read_text())))
        except (OSError, ValueError, TypeError):
            continue
        yield file[-32:], gap


def clear(record: str, name: str) -> None:
    with suppress(OSError):
        os.unlink(f"{record}-gap-{name}")
