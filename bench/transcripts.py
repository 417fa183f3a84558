"""A seeded Claude Code folder. Its tools print Python's own source and manual, and made-up logs and JSON."""

import json
import random
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any
from uuid import UUID

from bench.histories import slot_name, value_name, word

_START = datetime(2024, 1, 1, tzinfo=UTC)
# Words that code and logs are full of, so that tool output names these slots.
_COMMON_SLOTS = ("database", "timeout", "default encoding", "log level", "cache", "port", "version", "test runner")
_REQUESTS = ("Can you look at why {} fails?", "Please add a test for {}.", "Now tidy up {} and run the tests.")
_REMARKS = ("Let me read {} first.", "I'll check how {} is used.", "Now I need to see what calls {}.")
_CLIENTS = ("fastapi", "http", "httpx", "mcp", "mem0", "urllib")
_USAGE = {"input_tokens": 4, "cache_read_input_tokens": 31_873, "output_tokens": 112, "service_tier": "standard"}

Line = dict[str, Any]


@dataclass(frozen=True)
class Shape:
    megabytes: float
    # Each tool result is about one of these sizes, in characters.
    results: tuple[int, ...] = (500, 500, 4000, 4000, 4000, 50_000)
    projects: int = 3
    prompts_in_session: int = 20
    calls_for_prompt: int = 8
    reply: int = 1000
    # Every result is a source file with numbered lines. It is written once, which halves the baseline.
    reads_code: bool = False


def build(folder: Path, shape: Shape) -> Path:
    """Every prompt states something new, so the slots grow with the folder."""
    author, left = _Author(shape), shape.megabytes * 1e6
    for number in count():
        project = f"/home/dev/{word(number % shape.projects)}"
        path = folder / project.replace("/", "-") / f"{author.new_id()}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            for line in author.session(project, path.stem):
                left -= file.write(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n")
                if left <= 0:
                    return folder
    raise AssertionError


class _Author:
    def __init__(self, shape: Shape) -> None:
        self._shape, self._random = shape, random.Random(1)
        self._now, self._stated = _START, 0

    def new_id(self) -> str:
        return str(UUID(int=self._random.getrandbits(128), version=4))

    def session(self, project: str, session: str) -> Iterator[Line]:
        self._now += timedelta(hours=1)
        parent = None
        for _ in range(self._shape.prompts_in_session):
            for line in self._exchange():
                self._now += timedelta(seconds=5)
                place = {"parentUuid": parent, "isSidechain": False, "userType": "external", "cwd": project}
                marks = {"sessionId": session, "version": "2.1.0", "gitBranch": "main", "uuid": self.new_id()}
                yield place | marks | line | {"timestamp": f"{self._now:%Y-%m-%dT%H:%M:%S}.000Z"}
                parent = marks["uuid"]

    def _exchange(self) -> Iterator[Line]:
        choose = self._random.choice
        prompt = f"{self._statement()} {choose(_REQUESTS).format(self._file())}"
        yield {"type": "user", "message": {"role": "user", "content": prompt}}
        for _ in range(self._shape.calls_for_prompt):
            call, file = f"toolu_{self._random.getrandbits(96):x}", self._file()
            if self._random.random() < 0.5:
                yield self._assistant({"type": "text", "text": choose(_REMARKS).format(file)})
            yield self._assistant({"type": "tool_use", "id": call, "name": "Bash", "input": {"command": f"cat {file}"}})
            if self._shape.reads_code:
                lines = enumerate(self._passage(_client_code(), choose(self._shape.results)).split("\n"), 1)
                text = "\n".join(f"{number:6}→{line}" for number, line in lines)
                read = {"tool_use_id": call, "type": "tool_result", "content": text}
                yield {"type": "user", "message": {"role": "user", "content": [read]}}
                continue
            printers: list[Callable[[int], str]] = [self._code, self._code, self._log, self._json, self._prose]
            text = choose(printers)(choose(self._shape.results))
            # Claude Code writes a result twice: for the model, and for its own screen.
            result = {"tool_use_id": call, "type": "tool_result", "content": text}
            shown = {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}
            yield {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": shown}
        yield self._assistant({"type": "text", "text": self._prose(self._shape.reply)})

    def _assistant(self, block: Line) -> Line:
        message = {"id": f"msg_{self._random.getrandbits(96):x}", "type": "message", "role": "assistant"}
        return {"type": "assistant", "message": message | {"content": [block], "stop_reason": None, "usage": _USAGE}}

    def _statement(self) -> str:
        self._stated += 1
        slot = self._random.choice(_COMMON_SLOTS) if self._stated % 5 == 0 else slot_name(self._stated)
        return f"The {slot} is {value_name(self._stated)}."

    def _file(self) -> str:
        return f"src/{word(self._random.randrange(500))}.py"

    def _code(self, size: int) -> str:
        return self._passage(_source_code(), size)

    def _prose(self, size: int) -> str:
        return self._passage(_manual(), size)

    def _passage(self, text: str, size: int) -> str:
        start = text.index("\n", self._random.randrange(len(text) - size)) + 1
        return text[start : start + size]

    def _log(self, size: int) -> str:
        number, day = self._random.randrange, f"{self._now:%Y-%m-%d %H:%M}"
        return "\n".join(
            f"{day}:{number(60):02} INFO {word(number(50))}: GET /orders/{number(10**5)} took {number(900)} ms, "
            f"cache {'miss' if number(4) else 'hit'}"
            for _ in range(size // 75)
        )

    def _json(self, size: int) -> str:
        number = self._random.randrange
        rows = (
            {
                "id": f"{number(2**32):08x}",
                "name": word(number(5000)),
                "version": f"1.{number(30)}",
                "port": number(9999),
            }
            for _ in range(size // 92)
        )
        return json.dumps(list(rows), indent=2)


@cache
def _source_code() -> str:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(file.read_text(encoding="utf-8", errors="replace") for file in files)


@cache
def _client_code() -> str:
    """Code that is full of keys, tokens and passwords, which masking has to look at one by one."""
    folders = [
        folder for name in _CLIENTS if (spec := find_spec(name)) for folder in spec.submodule_search_locations or ()
    ]
    files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
    return "".join(file.read_text(encoding="utf-8", errors="replace") for file in files)


@cache
def _manual() -> str:
    """A paragraph to a line, as an assistant writes them."""
    paragraphs = (paragraph for topic in topics.values() for paragraph in topic.split("\n\n"))
    return "\n\n".join(text if text.startswith(" ") else " ".join(text.split()) for text in paragraphs)
