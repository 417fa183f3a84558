"""A seeded git repository in which a few commits in many touch the agent's memory files."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from bench.running import MeasureError

_FIRST_COMMIT, _BETWEEN_COMMITS = 1_600_000_000, 1800
_SOURCE_FILES, _FIRST_LINES, _SECTION = 500, 40, 10
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_SENTENCES = (
    "The {0} {1} reads its {2} from `{path}` before each {3}.",
    "Never change the {0} {1} without a test of the {2} {3}.",
    "Prefer **{0}** to {1} when a {2} has more than one {3}.",
    "Ask the {0} team before a {1} touches the {2} or the {3}.",
    "Each {0} needs a {1}, so that its {2}\n  can be told from the {3}.",
)


class Size(NamedTuple):
    commits: int
    # How many of the commits touch a memory file.
    memory_commits: int
    files: int = 30

    @property
    def memory_files(self) -> list[str]:
        rules = [f".claude/rules/topic-{number}.md" for number in range(self.files // 3)]
        nested = [f"src/part{number}/AGENTS.md" for number in range(self.files - len(rules) - 1)]
        return ["CLAUDE.md", *rules, *nested]


def build(folder: Path, size: Size) -> Path:
    for arguments, given in (
        (["init", "--quiet", "--initial-branch=main", str(folder)], b""),
        (["-C", str(folder), "fast-import", "--quiet"], "".join(_stream(size)).encode()),
        (["-C", str(folder), "read-tree", "--reset", "-u", "main"], b""),
    ):
        done = subprocess.run(["git", *arguments], input=given, capture_output=True, check=False)
        if done.returncode:
            raise MeasureError(f"git could not build the repository: {done.stderr.decode(errors='replace')[-500:]}")
    return folder


def _stream(size: Size) -> Iterator[str]:
    random = Random(1)
    touching = {number * size.commits // size.memory_commits for number in range(size.memory_commits)}
    memory: dict[str, list[str]] = {}
    for number in range(size.commits):
        sources = range(_SOURCE_FILES) if number == 0 else [random.randrange(_SOURCE_FILES)]
        files = {_source(each): f"VERSION = {number}\n" for each in sources}
        if number in touching:
            files |= {name: _markdown(memory[name]) for name in _revise(memory, size.memory_files, random)}
        at = _FIRST_COMMIT + number * _BETWEEN_COMMITS
        yield f"commit refs/heads/main\ncommitter Ana <ana@example.org> {at} +0000\n{_data(f'Change {number}')}"
        yield from (f"M 100644 inline {name}\n{_data(text)}" for name, text in files.items())
        if number % 100 == 99:
            yield f"D {_source(random.randrange(_SOURCE_FILES))}\n"


def _revise(memory: dict[str, list[str]], names: list[str], random: Random) -> list[str]:
    """Begin the next file; or else reword, add, remove and move a line. Returns the files that changed."""
    if len(memory) < len(names):
        name = names[len(memory)]
        memory[name] = [_sentence(random) for _ in range(_FIRST_LINES)]
        return [name]
    name, other = random.sample(names, 2)
    lines = memory[name]
    position = random.randrange(len(lines))
    lines[position] = f"{lines[position].rsplit(' ', 1)[0]} {_word(random)}."
    lines.insert(random.randrange(len(lines)), _sentence(random))
    taken = lines.pop(random.randrange(len(lines)))
    if random.random() < 0.75:
        return [name]
    memory[other].append(taken)
    return [name, other]


def _markdown(lines: list[str]) -> str:
    return "# Notes\n" + "".join(
        (f"\n## Section {number // _SECTION + 1}\n\n" if number % _SECTION == 0 else "") + f"- {line}\n"
        for number, line in enumerate(lines)
    )


def _sentence(random: Random) -> str:
    words = [_word(random) for _ in range(4)]
    return random.choice(_SENTENCES).format(*words, path=_source(random.randrange(_SOURCE_FILES)))


def _word(random: Random) -> str:
    return "".join(random.choices(_SYLLABLES, k=2))


def _source(number: int) -> str:
    return f"src/part{number % 25}/module{number}.py"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
