"""Small tools that many tests share."""

import io
import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from memscope.cli import run

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
MEMSCOPE = [sys.executable, "-m", "memscope"]
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared samples and data are not beside the project")


def day(number, minutes=0):
    return datetime(2026, 1, 1, 9, tzinfo=UTC) + timedelta(days=number - 1, minutes=minutes)


def turn(number, slot, value, text=None, *, minutes=0, role="user", scope="default", session=None, **claim):
    return {
        "text": text or f"The {slot} is {value}.",
        "at": day(number, minutes).isoformat(),
        "session": session or f"day {number}",
        "role": role,
        "scope": scope,
        "claims": [{"slot": slot, "value": value, **claim}],
    }


def tell(store, *args, **kwargs):
    """Observe a turn with one claim, and return its decisions as "decision/rule"."""
    return outcomes(store.observe(**turn(*args, **kwargs)))


def outcomes(events):
    return [f"{event.decision}/{event.rule}" for event in events]


def values(facts):
    return [fact["value"] if isinstance(fact, dict) else fact.value for fact in facts]


def jsonl(turns):
    return "".join(json.dumps(item) + "\n" for item in turns)


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def on_disk(folder, text):
    return any(text.lower().encode() in file.read_bytes().lower() for file in folder.iterdir() if file.is_file())


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


class Cli:
    """Runs the command in this process."""

    def __init__(self, capture, monkeypatch):
        self._capture, self._monkeypatch = capture, monkeypatch

    def __call__(self, *args, stdin="", status=0):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        self._capture.readouterr()
        code = run([str(arg) for arg in args])
        out, err = self._capture.readouterr()
        assert code == status, err.decode()
        return Result(code, out, err.decode())

    def json(self, *args, **kwargs):
        return json.loads(self(*args, "--json", **kwargs).raw)

    def ingest(self, path, *turns):
        return self.json("ingest", path, "-", stdin=jsonl(turns))
