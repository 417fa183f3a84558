"""A seeded git repository whose memory has the shape of the largest real ones.

Two long files take most of the edits, beside many skills, rules and nested files. All have code blocks, tables,
directory diagrams and talk of tokens and passwords.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from bench.running import MeasureError

_FIRST_COMMIT, _BETWEEN_COMMITS = 1_600_000_000, 1800
_SOURCE_FILES, _SOURCES_PER_COMMIT = 1500, 5
_LONG_FILES = ("CLAUDE.md", "docs/AGENTS.md")
# How many sections a file has, and the share of the memory's commits that go to the long files.
_LONG, _SHORT, _TO_LONG_FILES = 65, 11, 0.75
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_SENTENCES = (
    "The {0} {1} reads its {2} from `{path}` before each {3}.",
    "Never change the {0} {1} without a test of the {2} {3}.",
    "**{0} {1}**: prefer `{2}()` to `{3}_{0}` — it keeps the session token out of the log.",
    "Ask the {0} team before a {1} touches the {2} or the {3}.",
    "Each {0} needs a {1}, so that its {2}\n  can be told from the {3}.",
    "A {0} may hold a password or an API key, so pass it to {1} as `{2}` and never print the {3}.",
    "See [the {0} guide](docs/{1}.md) for how {2} auth differs from {3}.",
    "Keep {0} and {1} apart ({2}, {3}).",
)
_CODE = (
    "const {0} = await {1}.{2}({{ {3}: true }});",
    "  if (!{0}.token) throw new Error('{1} {2}');",
    "# {0} the {1} {2}",
    "npm run {0}:{1} -- --{2}",
    "export {0}_{1}_KEY=<your-{2}-key>",
    "curl https://{0}.example.org/{1}/{2}",
)
_ROWS = ("| `{0}` | {1} {2} | Sets the {3} key |", "| {0} | `{path}` | {1}, {2} or {3} |")
_ENTRIES = ("├── {0}/   # {1} and {2}", "│   └── {0}.ts   # the {1} {2}")


class _Kind(NamedTuple):
    lines: tuple[str, ...]
    opening: str = ""
    before_each: str = ""
    after_each: str = "\n"
    closing: str = ""


_LIST, _PARAGRAPHS = _Kind(_SENTENCES, before_each="- "), _Kind(_SENTENCES, after_each="\n\n")
_FENCE, _DIAGRAM = _Kind(_CODE, "```ts\n", closing="```\n"), _Kind(_ENTRIES, "```\n", closing="```\n")
_TABLE = _Kind(_ROWS, "| Name | Where | What |\n|---|---|---|\n")
_KINDS = (*[_LIST] * 5, *[_PARAGRAPHS] * 2, *[_FENCE] * 4, _DIAGRAM, _TABLE)


class _Section(NamedTuple):
    heading: str
    kind: _Kind
    lines: list[str]


class Size(NamedTuple):
    commits: int
    # How many of the commits touch a memory file.
    memory_commits: int
    files: int = 30

    @property
    def memory_files(self) -> list[str]:
        places = [".claude/skills/skill-{}/SKILL.md", ".claude/skills/task-{}/SKILL.md", ".claude/rules/topic-{}.md"]
        places += [".claude/agents/helper-{}.md", "src/part{}/AGENTS.md"]
        return [*_LONG_FILES, *(places[n % len(places)].format(n) for n in range(self.files - len(_LONG_FILES)))]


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
    memory: dict[str, list[_Section]] = {}
    for number in range(size.commits):
        sources = range(_SOURCE_FILES) if number == 0 else random.sample(range(_SOURCE_FILES), _SOURCES_PER_COMMIT)
        files = {_source(each): f"VERSION = {number}\n" for each in sources}
        if number in touching:
            files |= {name: _markdown(name, memory[name]) for name in _revise(memory, size.memory_files, random)}
        at = _FIRST_COMMIT + number * _BETWEEN_COMMITS
        yield f"commit refs/heads/main\ncommitter Ana <ana@example.org> {at} +0000\n{_data(f'Change {number}')}"
        yield from (f"M 100644 inline {name}\n{_data(text)}" for name, text in files.items())
        if number % 100 == 99:
            yield f"D {_source(random.randrange(_SOURCE_FILES))}\n"


def _revise(memory: dict[str, list[_Section]], names: list[str], random: Random) -> list[str]:
    """Begin the next file; or else edit a few places, and now and then a whole section. Returns what changed."""
    if len(memory) < len(names):
        name = names[len(memory)]
        memory[name] = [_section(random) for _ in range(_LONG if name in _LONG_FILES else _SHORT)]
        return [name]
    name = random.choice(_LONG_FILES if random.random() < _TO_LONG_FILES else names)
    sections = memory[name]
    for _, kind, lines in random.sample(sections, random.randint(1, 4)):
        position = random.randrange(len(lines))
        lines[position] = lines[position].replace(" ", f" {_word(random)} ", 1)
        lines.insert(random.randrange(len(lines)), _line(kind, random))
        del lines[random.randrange(len(lines))]
    if random.random() < 0.6:
        sections[random.randrange(len(sections))] = _section(random)
    if random.random() < 0.9:
        return [name]
    others = memory[other := random.choice(names)]
    here, there = random.randrange(len(sections)), random.randrange(len(others))
    sections[here], others[there] = others[there], sections[here]
    return [name, other]


def _markdown(name: str, sections: list[_Section]) -> str:
    text = "# Notes\n"
    if "skills/" in name or "agents/" in name:
        text = f"---\nname: {name.split('/')[2]}\ndescription: Use it for {sections[0].heading}\n---\n{text}"
    for number, (heading, kind, lines) in enumerate(sections):
        body = "".join(kind.before_each + line + kind.after_each for line in lines)
        text += f"\n{'###' if number % 4 else '##'} {heading}\n\n{kind.opening}{body}{kind.closing}"
    # A value that is masked, as a local database's is in many real files.
    return f"{text}\nLocally: `postgresql://app:local-pw1@localhost/app`\n" if name == _LONG_FILES[0] else text


def _section(random: Random) -> _Section:
    kind = random.choice(_KINDS)
    lines = [_line(kind, random) for _ in range(random.randint(3, 13))]
    return _Section(f"{_word(random).title()} {_word(random)}", kind, lines)


def _line(kind: _Kind, random: Random) -> str:
    count = random.choice((1, 1, 1, 2, 4)) if kind.lines is _SENTENCES else 1
    forms = random.choices(kind.lines, k=count)
    path = _source(random.randrange(_SOURCE_FILES))
    return " ".join(form.format(*(_word(random) for _ in range(4)), path=path) for form in forms)


def _word(random: Random) -> str:
    return "".join(random.choices(_SYLLABLES, k=2))


def _source(number: int) -> str:
    return f"src/part{number % 25}/module{number}.py"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
