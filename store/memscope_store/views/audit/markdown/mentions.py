"""The paths, commands and names in the code that a line names. Pure.

Most of what looks like a path is none, and that does no harm here: only one that git once held can be dead.
"""

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

# An entry is a path in a diagram.
Kind = Literal["path", "entry", "make", "script", "identifier", "flag", "subcommand"]

_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://\S+")
# Web frameworks name folders "(group)" and "[id]".
_WORD = re.compile(r"(?:[\w@.~$*{}<>/\\+-]|(?<=/)\([\w-]+\)(?=/)|(?<=/)\[[\w-]+\])+")
_MAY_HOLD_A_PATH = re.compile(r"/|\.\w|file")
_FILE = re.compile(r"[\w@+.-]*\w\.[A-Za-z]\w{0,9}|\.[a-z][\w.-]+|(?:Make|Docker|Just|just|Proc|Gem|Rake)file")
_NO_PATH = re.compile(r"[~$*{}<>\\]|\.\.\.|^(?:origin|upstream|refs)/")
_CODE_SPAN = re.compile(r"`([^`]+)`")
# A string in a piece of a program is sample data, or is relative to a file that is not named.
_IN_A_PROGRAM = re.compile(r"""(?:[(\[,:=]|om|^\s*) ?["'`]$""")
_COMMAND_START = r"(?:^|[;&|($] ?|\b[A-Z_]+=\S* )"
_NAME = r"(?P<name>\w[\w:./-]*)(?![\w:./=*<{-])"
_MAKE = re.compile(rf"{_COMMAND_START}(?P<call>make(?: -[sBk]| -j\d*| \w+=\S+)* {_NAME})")
_SCRIPT = re.compile(rf"{_COMMAND_START}(?P<call>(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|pnpm|yarn|npm) {_NAME})")
# Outside code, "make sure" and "npm package" are only English.
_SCRIPT_IN_PROSE = re.compile(rf"\b(?P<call>(?:npm|pnpm|yarn|bun) run {_NAME})")
_NPM_SHORTHANDS = ("test", "start", "stop", "restart")
_BUILT_IN = frozenset({"install", "add", "remove", "update", "publish", "pack", "link", "audit", "exec", "version"})
# Two or more words run together, as no English word is.
_IDENTIFIER = re.compile(
    r"(?<![\w/<{-])(?!mcp__)(?=\w*(?:[A-Za-z\d]_[A-Za-z]|[a-z][A-Z]))[A-Za-z_]\w{5,80}(?![\w/*>}{<-])", re.ASCII
)
_ONE_WORD = re.compile(r"(?<=`)(?!mcp__)[A-Za-z][\w-]{3,80}(?=`|\()", re.ASCII)
_MADE_UP = re.compile(r"(?i:my|your|foo|example)(?:_|[A-Z][a-z])")
_FLAG = re.compile(r"(?<![\w-])--([a-z][a-z\d]+(?:-[a-z\d]+)*)(?![\w*<{-])")
_CALL = re.compile(
    rf"{_COMMAND_START}(?:(?:uv|poetry|pdm) run |npx |uvx |[\w./]*/)?(?P<program>[\w-]+)(?P<rest> [^|;&#]*)"
)
_SUBCOMMANDS = re.compile(r"(?: [a-z][a-z-]*[a-z](?= |$)){1,2}")
_EXAMPLE = re.compile(
    r"\b(?:e\.g\b|eg\b|for (?:example|instance)|such as|(?<!see )examples?(?: \w+)?\W{0,3}:|like\b|say,|naming\b)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(?<!e\.g)(?<!eg)[.;!?] |\)")
_REPORTS_A_REMOVAL = re.compile(
    r"\b(?:removed|deleted|renamed|(?<!be )moved|replace[ds]|superseded|retired|dropped|migrated|formerly|previously"
    r"|no longer|used to (?:be|live)|(?:is|are) gone|(?:does|do)(?: not|n't) exist|merged into|split (?:into|from)"
    r"|extracted from|(?:not|never|don't) (?:re-?create|restore|reintroduce)|deprecated|obsolete|originally"
    r"|(?:which|that|was|were) once|used to (?:have|hold|sit)"
    r"|eliminad[oa]s?|removid[oa]s?|renombrad[oa]s?|supprimée?s?|renommée?s?|entfernt|gelöscht|umbenannt|rimoss[oaie]"
    r"|удал[её]н\w*|переименован\w*)\b|删除|刪除|移除|废弃|廢棄|弃用|不再|改名|重命名|削除|廃止|삭제|제거",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)[*_]* |。")
_UNWANTED = re.compile(
    r"\b(?:old|former|was|instead of|rather than|not|no|(?:never|not|don't) (?:use|run|create|add|commit))"
    # The word also governs the rest of a list.
    r"(?: `[^`]+`(?:,|,? or|,? and))*\W{1,4}$",
    re.IGNORECASE,
)
_TO_BE_MADE = re.compile(
    r"\b(?:creat(?:es?|ed|ing)|generat(?:es?|ed|ing)|writes?|outputs?|saves?|saved|written|store [\w ]{0,60} in"
    r"|drop|touch|mkdir(?: -p)?|add an?)"
    r"(?: (?:an?|the|new|it|to|in|at|file|folder|directory|called|named|your|own))*\W{1,4}$",
    re.IGNORECASE,
)
_WRITTEN_BY_A_COMMAND = re.compile(r"(?:\w\S* +>>? ?|\b(?:cp|mv|ln)(?: +-\w+)* +[^\s-]\S* +|\btee(?: -a)? +)[\"']?$")
_OPTIONAL = re.compile(
    r"\W{0,4}(?:if (?:it |they |one )?(?:exists?|present|is present|available)\b|optional\b|exists(?:[.,?]|$))"
)
_LONGEST_READ, _LOOK_BACK, _NEARBY = 4000, 200, 30


class Mention(NamedTuple):
    kind: Kind
    # The path, less "./" and a last slash; or the name of the target or the script.
    name: str
    written: str
    start: int


def mentions(text: str, programs: Collection[str] = (), *, is_code: bool, bare_names: bool = True) -> list[Mention]:
    """`programs` are the project's own commands. A bare name is an identifier, or a file without its folder."""
    plain = text[:_LONGEST_READ]
    if "://" in plain:
        plain = _URL.sub(lambda url: " " * len(url[0]), plain)
    words = _WORD.finditer(plain) if _MAY_HOLD_A_PATH.search(plain) else ()
    found = [path for word in words if (path := _path(word))]
    if is_code:
        found = [path for path in found if not _IN_A_PROGRAM.search(plain, max(path.start - 4, 0), path.start)]
    code = [(0, plain)] if is_code else [(span.start(1), span[1]) for span in _CODE_SPAN.finditer(plain)]
    for offset, command in code:
        found += [_command("make", call, offset) for call in _MAKE.finditer(command)]
        found += [_command("script", call, offset) for call in _SCRIPT.finditer(command) if _runs_a_script(call)]
        found += _options(command, offset, programs)
    if " run " in plain:
        found += [_command("script", call, 0) for call in _SCRIPT_IN_PROSE.finditer(plain)]
    if bare_names:
        found += _identifiers(plain, found, is_code=is_code)
    else:
        found = [each for each in found if each.kind != "path" or "/" in each.name]
    return sorted(set(found), key=lambda mention: mention.start)


def _identifiers(plain: str, others: Collection[Mention], *, is_code: bool) -> Iterator[Mention]:
    paths = [(each.start, each.start + len(each.written)) for each in others if _is_surely_a_path(each)]
    for name in (*_IDENTIFIER.finditer(plain), *_ONE_WORD.finditer(plain)):
        # Sample code has variables and keys of its own.
        is_local = is_code and name[0][0].islower() and not plain.startswith("(", name.end())
        if not (is_local or _MADE_UP.match(name[0]) or any(start <= name.start() < end for start, end in paths)):
            yield Mention("identifier", name[0], name[0], name.start())


def is_relied_on(mention: Mention, text: str) -> bool:
    """False where the line holds whether or not the thing exists: it is an example, or is said to be gone."""
    before = _before(mention, text)
    after = text[mention.start : _LONGEST_READ]
    # In a long paragraph, another sentence is about something else.
    told = (
        text
        if len(text) < _LOOK_BACK
        else _SENTENCE_END.split(text[: mention.start])[-1] + _SENTENCE_END.split(after)[0]
    )
    if _REPORTS_A_REMOVAL.search(_CODE_SPAN.sub("", told)):
        return False
    if _EXAMPLE.search(_CLAUSE_END.split(before)[-1]) or _OPTIONAL.match(text, mention.start + len(mention.written)):
        return False
    return not (_UNWANTED.search(before) or is_to_be_made(mention, text))


def is_to_be_made(mention: Mention, text: str) -> bool:
    command = text[max(mention.start - _LOOK_BACK, 0) : mention.start]
    return bool(_TO_BE_MADE.search(_before(mention, text)) or _WRITTEN_BY_A_COMMAND.search(command))


def _before(mention: Mention, text: str) -> str:
    """The words that govern a name stand before its code span."""
    before = text[max(mention.start - _LOOK_BACK, 0) : mention.start]
    return before[: before.rindex("`") + 1] if before.count("`") % 2 else before


def is_retold(mention: Mention, text: str, earlier: str) -> bool:
    """Whether an edit changed the words next to it."""
    return text[max(mention.start - _NEARBY, 0) : mention.start + len(mention.written) + _NEARBY] not in earlier


def _is_surely_a_path(mention: Mention) -> bool:
    return mention.kind == "path" and bool(re.search(r"/|\.[a-z]{1,4}$", mention.written))


def _options(command: str, offset: int, programs: Collection[str]) -> Iterator[Mention]:
    """A flag by itself, and what follows the project's own program. Another program's flags are not in its code."""
    stretches = [(0, command)] if command.startswith("--") else []
    for call in (call for call in _CALL.finditer(command) if call["program"] in programs):
        stretches.append((call.start("rest"), call["rest"]))
        words = _SUBCOMMANDS.match(call["rest"])
        for word in re.finditer(r"\S+", words[0] if words else ""):
            written = call["program"] + call["rest"][: word.end()]
            yield Mention("subcommand", word[0], written, offset + call.start("program"))
    for start, stretch in stretches:
        yield from (
            Mention("flag", flag[1], flag[0], offset + start + flag.start()) for flag in _FLAG.finditer(stretch)
        )


def _path(word: re.Match[str]) -> Mention | None:
    written = word[0].rstrip(".")
    # Stars on both sides are emphasis. On one side they are a glob.
    if written.startswith("*") and written.endswith("*"):
        written = written.strip("*")
    if "." not in written and "/" not in written and not written.endswith("file"):
        return None
    # `Cart.load()` is a call.
    if "/" not in written and word.string.startswith("(", word.end()):
        return None
    name = written.removeprefix("@").removeprefix("./").strip("/")
    if _NO_PATH.search(name) or not name.strip("./") or not ("/" in written or _FILE.fullmatch(name)):
        return None
    return Mention("path", name, written, word.start() + word[0].index(written))


def _runs_a_script(call: re.Match[str]) -> bool:
    tool, verb, *rest = call["call"].split()
    return bool(rest) or (verb in _NPM_SHORTHANDS if tool == "npm" else verb not in _BUILT_IN and verb != "run")


def _command(kind: Kind, call: re.Match[str], offset: int) -> Mention:
    return Mention(kind, call["name"].rstrip(".:"), call["call"].rstrip(".:"), offset + call.start("call"))
