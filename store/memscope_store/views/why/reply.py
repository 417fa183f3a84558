"""Cut what an agent said into its sentences and its shell commands. Pure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.views.house_rules.shell import is_command

_FENCE = re.compile(r"^ *```+ *(\w*)[^\n]*\n(.*?)(?:^ *```|\Z)", re.DOTALL | re.MULTILINE)
_SHELLS = ("sh", "bash", "zsh", "shell", "console", "powershell", "pwsh")
_DECORATION = re.compile(r"^[\s>#|*•-]*(?:\d{1,3}[.)] )?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b[DM][rs]\.)[*_]{0,2}\s+|(?<=[。！？])")
_CLAUSE_END = re.compile(r"[,;:] | [-–] |—|\b(?=(?:so|but|since|because|which|before|after|while|though) )")
_SECOND_PERSON = re.compile(r"\byou(?:['’](?:re|ve)|rs?)?\b", re.IGNORECASE)
_AS_THE_USER = {"you": "we", "your": "our", "yours": "ours", "you're": "we are", "you've": "we have"}
_LONGEST_PART = 2000


class Part(NamedTuple):
    text: str
    is_command: bool = False

    @property
    def clauses(self) -> list[str]:
        return [self.text] if self.is_command else list(filter(str.strip, _CLAUSE_END.split(self.text)))


def parts_of(reply: str) -> list[Part]:
    return list(dict.fromkeys(part._replace(text=part.text[:_LONGEST_PART]) for part in _parts(reply)))


def sentences_in(text: str) -> list[str]:
    return [each.strip() for line in text.splitlines() for each in _SENTENCE_END.split(line) if each.strip()]


def as_the_user(statement: str) -> str:
    """ "Your plan is Pro" as the user would have said it."""
    return _SECOND_PERSON.sub(lambda word: _AS_THE_USER[word[0].lower().replace("’", "'")], statement)


def _parts(reply: str) -> Iterator[Part]:
    pieces = _FENCE.split(reply.replace("\r\n", "\n").replace("\\\n", " "))
    for prose, language, code in zip(pieces[::3], [*pieces[1::3], ""], [*pieces[2::3], ""], strict=True):
        for line in (_DECORATION.sub("", line).strip() for line in prose.splitlines()):
            bare = line[1:-1] if line.count("`") == 2 and line[0] == line[-1] == "`" else line
            yield from [Part(bare, True)] if is_command(bare) else map(Part, sentences_in(line))
        for line in filter(None, map(str.strip, code.splitlines())):
            yield Part(line, not line.startswith("#") and (language in _SHELLS or is_command(line)))
