"""The files that measures work on. Stores are kept between runs; the figures of their building never are."""

import json
import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path

from bench import histories
from bench.histories import Shape
from bench.running import MEMSCOPE, MeasureError, Run, run
from memscope_store.log import schema
from memscope_store.model.state import DECISIONS

SMALL = Shape(2000, 200)
_SMALLEST = 20
# Without bytecode each launch would compile our sources, which an installed copy never does.
_UNSET = ("NO_COLOR", "COLUMNS", "LINES", "PYTHONDONTWRITEBYTECODE")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Workshop:
    def __init__(self, cache: Path, scratch: Path, scale: float, repeats: int) -> None:
        self.scratch, self.repeats = scratch, repeats
        self._cache, self._scale = cache, scale
        self._builds: dict[Shape, Run] = {}
        sources = b"".join(Path(str(module.__file__)).read_bytes() for module in (histories, schema))
        self._key = sha256(sources).hexdigest()[:12]
        self.big = Shape(10 * self.sized(100_000), self.sized(100_000))
        self.tenth = Shape(self.big.events // 10, self.big.slots // 10)

    def sized(self, full: int) -> int:
        return max(round(full * self._scale), _SMALLEST)

    def environment(self) -> dict[str, str]:
        """Each program starts with no memory of an earlier visit, and leaves the user's own state alone."""
        shutil.rmtree(state := self.scratch / "state", ignore_errors=True)
        own = {name: value for name, value in os.environ.items() if name not in _UNSET}
        places = {"XDG_STATE_HOME": str(state), "TMPDIR": str(self.scratch)}
        return own | places | {"TZ": "UTC", "TERM": "xterm-256color", "COLORTERM": "truecolor"}

    def memscope(self, *arguments: str | Path, statuses: tuple[int, ...] = (0,)) -> Run:
        return run([*MEMSCOPE, *arguments], self.environment(), statuses=statuses)

    def turns(self, shape: Shape) -> Path:
        if not (path := self.scratch / f"{_name(shape)}.jsonl").exists():
            with path.open("w") as file:
                file.writelines(json.dumps(turn) + "\n" for turn in histories.turns(shape))
        return path

    def store(self, shape: Shape) -> Path:
        """For reading only."""
        if not self._kept(shape).exists():
            self.build(shape)
        return self._kept(shape)

    def copy(self, shape: Shape) -> Path:
        """For writing. It is the caller's until the next copy."""
        kept = self.store(shape)
        _remove(self.scratch, "copy.db")
        path = Path(shutil.copyfile(kept, self.scratch / "copy.db"))
        # Or else the first durable write would wait for the whole copy to reach the disk.
        with path.open("rb") as file:
            os.fsync(file.fileno())
        return path

    def build(self, shape: Shape) -> Run:
        """Ingest it with today's code, once in this run, and keep the store."""
        if shape not in self._builds:
            say(f"  building {shape.events:,} events on {shape.slots:,} slots")
            built = self.memscope("ingest", draft := self.scratch / "draft.db", self.turns(shape), "--json")
            _remove(self._cache, f"{_name(shape)}-*")
            report = json.loads(built.output)
            if (events := sum(report[decision] for decision in DECISIONS)) != shape.events:
                draft.unlink()
                raise MeasureError(f"the turns led to {events:,} events, not {shape.events:,}")
            draft.replace(self._kept(shape))
            self._builds[shape] = built
        return self._builds[shape]

    def _kept(self, shape: Shape) -> Path:
        return self._cache / f"{_name(shape)}-{self._key}.db"


def _name(shape: Shape) -> str:
    return f"{shape.events}-{shape.slots}-{shape.scopes}-{shape.days}-{shape.long_turn}"


def _remove(folder: Path, database: str) -> None:
    for file in folder.glob(f"{database.rstrip('*')}*"):
        file.unlink()
