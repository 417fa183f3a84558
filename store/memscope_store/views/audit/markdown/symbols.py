"""What it takes for source code to define a name, and to still have it. Pure.

The two tests are unequal on purpose. Only a definition makes a name the project's own, and any trace keeps it alive.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

_NO_CODE = re.compile(
    r"\.(?:md|mdx|mdc|markdown|rst|adoc|jsonl|log|patch|diff|png|jpe?g|gif|webp|svg|mp4|pdf|woff2?|ttf|wasm|map)$"
    r"|(?:^|/)(?:\.\w+rules|llms[\w-]*\.txt|CHANGE\w+(?:\.txt)?)$"
)
_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|rs|go|rb|java|kts?|swift|cs|php|c|cc|cpp|h|hpp|m|mm|sh|bash|zsh|exs?|dart|scala|lua|zig"
    r"|vue|svelte)$"
)
NOT_THE_PRODUCT = re.compile(
    r"(?:^|[/_.-])(?:tests?|spec|testdata|fixtures?|mocks?|examples?|samples?|vendor|third_party|node_modules"
    r"|templates?|archived?|dist|min|conftest)[/_.]|(?:^|/)\.(?:claude|agents|cursor)/|(?-i:Tests?)[./]",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s*(?:#(?!\[|define)|//|/?\*|--\s)")
_DECLARES = (
    r"\b(?:def|defp|fn|fun|func|function\*?|class|struct|enum|interface|type|trait|protocol|module|record|object"
    r"|define|macro_rules!) +(?:\([^()]*\) *|self\.)?NAME\b"
    # A constant at the margin, a method with its body, and a member with its visibility.
    r"|^(?:export +|pub\S* +)?(?:(?:const|static|let|var) +)?NAME *(?::[^=]+)?=(?!=)"
    r"|^\s*const NAME = (?:async |use\w+\()?\(.*=>"
    # A typed field, a field with a tag, a variant, and a case.
    r"|^(?: {2}| {4}|\t)(?:readonly )?NAME(?:\??: (?:[A-Z]|str|bool|int|float|list|dict|number)"
    r"| +\S+ +`| *= *[\"'\d]|(?<=[a-z])(?: \{|\(\w+\),)$)"
    r"|\bself\.NAME(?:: [^=]+)? = |\bcase [\"']NAME[\"']:"
    r"|^\s*(?:(?:public|private|protected|static|async|override) +)*NAME(?:<[^()]*>)?\([^()]*\)(?::[^;=]+)? *\{"
    r"|^\s*(?:pub(?:\(\w+\))?|public|private|protected|internal) [^=(]*\bNAME *[:({=;]"
    r"|\bname *[:=] *[\"']NAME[\"']"
)
_READS_A_VARIABLE = r"(?i:env)\w*(?:\.get|::var\w*)?[.(\[ ]+[\"']?NAME\b|\$\{NAME:?-|[=:] *[\"']NAME[\"'][;,]?\s*$"
_TAKES_A_FLAG = (
    r"(?:add_argument|[Oo]ption|\.on)\(\s*(?:[^()\n]*?[\"' ,/])?--NAME(?![\w-])"
    r"|(?:\bcase |[=]= |includes\()[\"']--NAME[\"']|^\s*(?:-\w ?\| ?)?--NAME\)"
    r"|(?:[Ff]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?|\blong ?[:=(] ?)\"NAME\""
    r"|#\[(?:arg|clap)\([^\]]*\blong\b(?! ?=)[^\]]*\]\s*(?:pub\S* )?SNAKE:"
)
_TAKES_A_COMMAND = (
    r"(?:\.(?:command|group)|add_parser|Command(?:::new)?|add_typer|add_command)\(\s*(?:[\w.]+,\s*)?(?:name ?= ?)?"
    r"[\"']NAME[\"' ]|\bUse: +\"NAME[\" ]"
    r"|\.(?:command|group)\((?![\"']|name)[^()]*\)\s*(?:@.*\s*)*?(?:async )?def SNAKE\("
    r"|Subcommand\b[^{}]*\{(?:(?!\n\})[\s\S])*?\n    PASCAL\b"
)
_MAY_TAKE_A_COMMAND = (
    r"(?i:command|cmd|alias\w*|case|verb)\b.{0,40}[\"']NAME[\"']|[\"']NAME[\"'] ?=>|^ +PASCAL(?: \{|[(,])"
)
# The two above need one of these, which is far quicker to look for.
_SPELLS_A_COMMAND = r"\"NAME|'NAME|`NAME|def SNAKE\(| PASCAL\b"


class Symbol(NamedTuple):
    # "identifier", "flag" or "subcommand".
    kind: str
    name: str

    def spellings(self) -> set[str]:
        """A framework may make a flag or a variable out of a field's name."""
        words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", self.name)
        is_variable = self.name.isupper()
        tails = [words[start:] for start in range(3 if is_variable else 1) if len(words) > 2 * start]
        found = {self.name}
        for tail in tails if is_variable or self.kind != "identifier" else ():
            pascal = "".join(map(str.capitalize, tail))
            found |= {"_".join(tail), "_".join(tail).lower(), pascal, pascal[:1].lower() + pascal[1:]}
        return found - {""}

    def is_alive_in(self, path: str, data: bytes) -> bool:
        """Of a file that has one of its spellings. A subcommand is an everyday word, so it takes more."""
        if self.kind != "subcommand":
            return True
        if not (
            is_source(path) and _pattern(_SPELLS_A_COMMAND, self.name).search(text := data.decode(errors="replace"))
        ):
            return False
        either = f"{_TAKES_A_COMMAND}|{_MAY_TAKE_A_COMMAND}"
        if "-" in self.name or re.search(r"(?i)cli|cmd|command|main", path):
            either += "|[\"'`]NAME[\"'` ]"
        return bool(_pattern(either, self.name).search(text))

    def is_defined_in(self, data: bytes) -> bool:
        text = data.decode(errors="replace")
        if self.kind != "identifier":
            form = _TAKES_A_FLAG if self.kind == "flag" else _TAKES_A_COMMAND
            return bool(_pattern(form, self.name).search(text))
        pattern = _pattern(f"{_DECLARES}|{_READS_A_VARIABLE}" if self.name.isupper() else _DECLARES, self.name)
        rows = (row for row in text.split("\n") if self.name in row and len(row) < 400)
        return any(pattern.search(row) and not _COMMENT.match(row) and "import " not in row for row in rows)

    def heir(self, before: bytes, after: bytes) -> str | None:
        """The new word that took its place in most of the lines that had it."""
        word = re.compile(rf"(?<![\w]){re.escape(self.name)}(?![\w])")
        old, new = before.decode(errors="replace"), after.decode(errors="replace")
        rows = [word.split(row.strip()) for row in old.split("\n") if len(row) < 400 and word.search(row)][:20]
        heirs = Counter[str]()
        for first, second, *rest in rows:
            form = rf"{re.escape(first)}(\w[\w-]*)" + r"(?:\1)".join(map(re.escape, (second, *rest)))
            found = {name for name in re.findall(rf"^[ \t]*{form}\s*$", new, re.MULTILINE) if name not in old}
            heirs.update(found if len(found) == 1 else ())
        # Any new function has a line like `def old():`, so one such line shows nothing by itself.
        is_told = len(rows) > 1 or any(len(re.findall(r"\w+", " ".join(row))) > 2 for row in rows)
        return next((name for name, count in heirs.most_common(1) if is_told and 2 * count > len(rows)), None)


def is_code(path: str) -> bool:
    return not _NO_CODE.search(path)


@lru_cache(maxsize=1 << 16)
def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path)) and not NOT_THE_PRODUCT.search(path)


@lru_cache(maxsize=512)
def _pattern(form: str, name: str) -> re.Pattern[str]:
    spelled = {"NAME": name, "SNAKE": name.replace("-", "_"), "PASCAL": name.title().replace("-", "")}
    return re.compile(re.sub("|".join(spelled), lambda key: re.escape(spelled[key[0]]), form), re.MULTILINE)
