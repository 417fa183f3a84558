"""A command line as the programs that it runs."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.capture.english.lists import forms

PROGRAMS = forms("""
git gh npm npx pnpm pnpx yarn bun bunx deno node pip pip3 pipx uv uvx poetry pipenv pdm conda python python3 pytest ruff
mypy tox cargo rustup gradle mvn dotnet bundle composer docker podman kubectl helm terraform aws gcloud az brew apt
apt-get sudo sed awk grep rg ls cd cp mv rm mkdir chmod curl wget ssh psql echo printf tsc eslint prettier jest vitest
""")
# These also begin English sentences.
_ALSO_WORDS = forms("make just go cat find touch export open test source black")
_READERS = forms("grep egrep rg ag cat head tail less man which type ls find wc diff stat file select-string")
_WRITERS = forms("tee rm mv touch truncate set-content add-content remove-item")
_PREFIXES = forms("sudo time env command exec nohup xargs then do else if while ! { &")
_ASSIGNMENT = re.compile(r"\w+=")
_HERE_DOCUMENT = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?([^\n]*)\n(.*?)(?:\n\s*\1\b|\Z)", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"\s--?[A-Za-z]|\s(?:&&|\|\|?|>>?)\s|^\w+=\S+ |(?:^\.{0,2}|\s\.{1,2})/\S+")
_LONGEST = 20_000


class Command(NamedTuple):
    """One program and its arguments."""

    words: tuple[str, ...]
    # The files that it is redirected into, and the text of its here-documents.
    outputs: tuple[str, ...] = ()
    fed: str = ""

    @property
    def program(self) -> str:
        return self.words[0]

    @property
    def has_subcommand(self) -> bool:
        """A path, a pattern or a message is none."""
        is_a_word = len(self.words) > 1 and re.fullmatch("[a-z][a-z-]*", self.words[1])
        return bool(is_a_word) and self.program not in {*_READERS, "echo", "printf"}

    @property
    def written_files(self) -> tuple[str, ...]:
        edits_in_place = self.program in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", w) for w in self.words)
        return (*self.outputs, *(self.words[1:] if edits_in_place or self.program in _WRITERS else ()))

    @property
    def message_of(self) -> str:
        """ "commit" or "pr", where it writes the message of one."""
        return {("git", "commit"): "commit", ("gh", "pr"): "pr"}.get(self.words[:2], "")  # type: ignore[arg-type]

    @property
    def written_text(self) -> str:
        """What it puts into a file. Of a substitution, only the new side."""
        if not self.written_files or self.program in _READERS - {"cat"}:
            return ""
        if self.program in ("sed", "perl"):
            return " ".join(re.sub(r"^[\d,$]*s(\W)(?:\\.|(?!\1).)*\1", "", word) for word in self.words[1:-1])
        return " ".join([*(self.words[1:] if self.program in ("echo", "printf") else ()), self.fed])


def is_command(text: str) -> bool:
    """Whether a line of a reply is a command, and no sentence."""
    first, *rest = text.removeprefix("$ ").split() or [""]
    if not re.fullmatch(r"[a-z./~][\w./~-]*|\w+=\S*", first) or re.search(r"[a-z][.?!]$|[a-z], [a-z]+ [a-z]+ ", text):
        return bool(rest and first in PROGRAMS and _SHELL_SYNTAX.search(text))
    if _SHELL_SYNTAX.search(text):
        return True
    return bool(rest) and len(rest) < 7 and forms("is are was the a an you we it your our").isdisjoint(rest) and (
        first in PROGRAMS | _ALSO_WORDS or (len(first) <= 3 and len(rest) < 4)
    )  # fmt: skip


def commands_in(line: str) -> list[Command]:
    line = line[:_LONGEST].replace("\\\n", " ")
    fed = "\n".join(found[3] for found in _HERE_DOCUMENT.finditer(line))
    lexer = shlex.shlex(_HERE_DOCUMENT.sub(r"\2", line).removeprefix("$ "), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return [each for command in _split(list(lexer)) for each in _unwrapped(command._replace(fed=fed))]
    except ValueError:
        # An unclosed quote: what is an argument cannot be told.
        return []


def _unwrapped(command: Command) -> list[Command]:
    is_a_shell = command.program in ("sh", "bash", "zsh") and command.words[1:2] in (("-c",), ("-lc",))
    return commands_in(command.words[2]) if is_a_shell and len(command.words) > 2 else [command]


def _split(tokens: list[str]) -> Iterator[Command]:
    words: list[str] = []
    outputs: list[str] = []
    is_comment = False
    for before, token in zip(["", *tokens], [*tokens, "\n"], strict=False):
        if token and not token.strip("();|&\n") and (not is_comment or "\n" in token):
            if words:
                yield Command(tuple(words), tuple(outputs))
            words, outputs, is_comment = [], [], False
        elif (is_comment := is_comment or token == "#") or not token.strip("<>&"):
            continue
        elif before in (">", ">>"):
            outputs += [] if token == "/dev/null" else [token]
        elif words:
            words.append(token)
        elif token not in _PREFIXES and not _ASSIGNMENT.match(token):
            words.append(re.sub(r"^(python|pip)3[.\d]*$", r"\1", token.lower().removesuffix(".exe")))
