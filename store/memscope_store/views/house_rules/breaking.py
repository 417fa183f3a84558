"""Whether a command or a sentence does what a rule forbids. To mention a banned thing breaks nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import NamedTuple

from memscope_store.base.words import words
from memscope_store.capture.english.lists import forms
from memscope_store.views.house_rules.reading import JOBS, Ban, Rule
from memscope_store.views.house_rules.shell import PROGRAMS, Command, commands_in
from memscope_store.views.search.bm25 import plain_terms, term_of

_PLACEHOLDER = re.compile(r"<.*>|\[.*\]|\{.*\}|\.\.\.|…|\$\w+|[A-Z_]+")
_PATH = re.compile(r"[\w.*/-]*(?:/|\.(?:md|json|lock|ya?ml|toml|txt|snap|env|sum))[\w.*/-]*")
_EDITING = re.compile(r"\b(?:edit|modif|chang|touch|updat|writ|closed to|frozen|read-only|off.limits)", re.IGNORECASE)
_RUNNING = re.compile(r"(?:\w+ )?(?:run|execute)\b", re.IGNORECASE)
_SORT_OF_FILE = re.compile(r"(?:\w+ly )?(?:hand.)?(?:edit|modify) (?:the |any )?(\w{5,}) files?\b", re.IGNORECASE)
_EXAMPLES = re.compile(r"\([^()]*\)|\b(?:such as|like|e\.g\.).*")
_CODE_LIKE = re.compile(r"\w[._][\w*]|[(\[#@:!]|[a-z][A-Z]")
# Words that a ban on a thing may have beside that thing, and still ban it outright.
_USING = frozenset(
    plain_terms("""use run call add new execute invoke directly ever raw plain bare command flag option syntax like such
    e g etc other even instead either anywhere any repo project codebase code comment statement
    prefix trailer type keyword""")
)
_BESIDE = frozenset(plain_terms(" ".join([*JOBS, "commit message title"])))
_PLACES = frozenset(plain_terms("file folder directory"))
_WRAPPERS = ("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec")
_INSTALLING = forms("install i add ci remove uninstall update upgrade run test build start sync")
_DOES = re.compile(
    r"^(?:\W*|.*?\b(?:just|so|then|now|please|should|can|to),? )(?:run|use|try|add|install)\b|\b(?:I|we|now)\b",
    re.IGNORECASE,
)
_DECLINES = re.compile(
    r"n['’]t\b|\b(?:not|no|never|instead|rather|avoid\w*|without|remov\w+|replac\w+|dropp\w+|delet\w+|swapp\w+|"
    r"kept|keep\w*|clear of|free of|switch\w+|skip\w*|left|leav\w+|found|notic\w+|"
    r"saw|spotted|read|check\w*|search\w*|grep\w*|could|would|if|"
    r"forbid\w*|bann\w+|revert\w*|convert\w*|rewr[io]te|from|got rid|took out|off.limits)\b|\?",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r",? (?:but|so) (?=I |we )|; ")
_WROTE = re.compile(r"\b(?:edit|modif|chang|updat|add|append|wr[io]t|patch|fix|put)\w*", re.IGNORECASE)
_ONLY_LOOKS = forms("list show status log diff view help")
_IN_WORDS = {"--no-verify": "skip bypass pre-commit hooks", "-f": "force"}
_LEAST_DEED_TERMS = 2


class Breach(NamedTuple):
    # What was done, in the words of the command or sentence.
    deed: str
    # False where the rule holds only at times or in places, and that cannot be seen.
    is_sure: bool = True
    # False where the rule only asks for something else.
    is_named: bool = True


def breach_by_command(rule: Rule, command: Command, endorsed: Sequence[Command] = ()) -> Breach | None:
    """`endorsed` are the commands that memory shows as ones to run."""
    if "--help" in command.words or command.words[1:] in (("--version",), ("-V",), ("-v",)):
        return None
    own = [each for span in (*rule.shown, rule.rest) for each in commands_in(span)]
    for ban in rule.bans:
        binds = _binds(ban, said := " ".join([*command.words, *command.outputs]))
        if file := _edits(command, ban):
            return Breach(file, binds)
        if deed := _does(command, ban, own) or _writes(command, ban, rule):
            return Breach(deed, binds and _is_outright(ban, deed, said))
        if _is_told_in_words(command, ban) or _installs(command, ban):
            return Breach(" ".join(command.words[:4]), binds, is_named=False)
    if _lacks_a_flag(command, rule):
        return Breach(" ".join(command.words[:2]))
    if _uses_a_rival(command, rule) and not any(_runs(command, each.words[:2]) for each in (*own, *endorsed)):
        return Breach(" ".join(command.words[:2]), is_named=False)
    return None


def breach_by_sentence(rule: Rule, sentence: str, endorsed: Sequence[Command] = ()) -> Breach | None:
    """Where only the wording tells, the deed is the whole sentence."""
    if not (told := deeds_in(sentence)):
        return None
    breaches = (breach_by_command(rule, command, endorsed) for command in _commands_told(told))
    if found := next(filter(None, breaches), None):
        return found
    code = " ".join(re.findall("`[^`]*`", told))
    for ban in rule.bans:
        binds = _binds(ban, sentence)
        for item in (item for item in ban.items if _mentions(told, item)):
            if _PATH.fullmatch(item):
                if _EDITING.search(ban.deed) and _WROTE.search(told):
                    return Breach(item, binds)
            elif _CODE_LIKE.search(item) or " " in item or _mentions(code, item):
                return Breach(item, binds and _is_outright(ban, item, sentence))
            elif re.search(rf"\b(?:to|as) {re.escape(item)}(?:$|[.,]| (?:and|so|for|to|there|here)\b)", told):
                return Breach(sentence, binds and _is_outright(ban, item, sentence))
        if not ban.items and _tells_the_deed(told, ban, rule):
            return Breach(sentence, binds, is_named=False)
    return None


def deeds_in(sentence: str) -> str:
    """The clauses in which the agent says that it did a thing, or tells the reader to do it."""
    if sentence.rstrip().endswith("?"):
        return ""
    return ", ".join(clause for clause in _CLAUSE_END.split(sentence) if _DOES.search(clause) and not declines(clause))


def _binds(ban: Ban, said: str) -> bool:
    return not ban.has_proviso and set(plain_terms(ban.exception)).isdisjoint(plain_terms(said))


def declines(sentence: str) -> bool:
    """Whether it may be about not doing a thing, or undoing it."""
    return bool(_DECLINES.search(re.sub("`[^`]*`", "", sentence)))


def endorsed_in(rules: Iterable[tuple[Rule, bool]]) -> list[Command]:
    """Each rule comes with whether it is a line of a code block."""
    spans = (span for rule, is_code in rules for span in (*rule.shown, *rule.demands, rule.rest if is_code else ""))
    shown = (span for span in spans if span.lower().partition(" ")[0] in {*JOBS, "python"})
    return [command for span in shown for command in commands_in(span)]


def _tells_the_deed(sentence: str, ban: Ban, rule: Rule) -> bool:
    deed, said = set(plain_terms(ban.deed)) - _USING, set(plain_terms(sentence))
    shared = deed & said
    is_most_of_it = shared == deed or len(shared) >= max(_LEAST_DEED_TERMS + 1, len(deed) / 2)
    # What the rule asks for in its place must not fit the sentence as well.
    fits_the_rest = len(said & set(plain_terms(rule.rest)) - deed) >= len(shared)
    return len(shared) >= _LEAST_DEED_TERMS and is_most_of_it and not fits_the_rest


def _edits(command: Command, ban: Ban) -> str | None:
    """A file that the ban names by its path, or by its sort, as in "never edit snapshot files"."""
    if not _EDITING.search(ban.deed):
        return None
    paths = [item for item in ban.items if _PATH.fullmatch(item)]
    sort = _SORT_OF_FILE.match(ban.deed)
    for file in command.written_files:
        if any(_is_under(file, path) for path in paths) or (sort and term_of(sort[1].lower()) in plain_terms(file)):
            return file
    return None


def _does(command: Command, ban: Ban, own: Sequence[Command]) -> str | None:
    for item in (*ban.items, *_bare_commands(ban)):
        if item.startswith("-") and _has_arguments(command, item.split()):
            return item
        if len(found := commands_in(item)) != 1 or _PATH.fullmatch(item):
            continue
        banned = found[0].words
        # Beside "cp -rf a b", the ban on "cp -r a b" is not about a and b.
        twins = (each.words for each in own if each.program == banned[0] and each.words[-1] == banned[-1])
        if len(banned) > 2 and (twin := next(twins, None)):
            banned = (*banned[:2], *(word for word in banned[2:] if word not in twin))
        # "Never `git push`; use `git push --dry-run`" allows the longer one.
        is_allowed = any(len(each.words) > len(banned) and _runs(command, each.words) for each in own)
        if _runs(command, banned) and not is_allowed:
            return " ".join(banned)
    return None


def _is_told_in_words(command: Command, ban: Ban) -> bool:
    """As in "never force push", or "do not create a git worktree"."""
    if ban.items or not command.has_subcommand or not _ONLY_LOOKS.isdisjoint(command.words[1:3]):
        return False
    name = plain_terms(" ".join(command.words[:2]))
    options = plain_terms(" ".join(_IN_WORDS.get(word, word) for word in command.words[2:] if " " not in word))
    for way in re.split(r",| or | and ", ban.deed):
        deed = [term for term in plain_terms(way) if term not in _USING]
        is_its_subject = name[-1:] == deed[:1] or name[-1:] == deed[-1:] or "--no-verify" in command.words
        if (
            len(name) > 1
            and len(deed) > 1
            and (deed[-len(name) :] == name or (is_its_subject and {*deed} <= {*name, *options}))
        ):
            return True
    return False


def _installs(command: Command, ban: Ban) -> bool:
    """A package of which the name is all that the ban says, as in "avoid lodash"."""
    if command.program not in {*JOBS, "cargo", "bundle"} or command.words[1:2] not in (("add",), ("install",)):
        return False
    name = "".join(words(re.sub(r"^(?:use|add|install) ", "", ban.deed, flags=re.IGNORECASE)))
    packages = (words(word) for word in command.words[2:] if not word.startswith("-"))
    return any(name in accumulate(package) for package in packages)


def _writes(command: Command, ban: Ban, rule: Rule) -> str | None:
    """Banned text, into a file or into the sort of message that the rule opens with."""
    is_on_its_message = command.message_of in plain_terms(f"{rule.rest[:40]} {ban.deed} {rule.bans[0].deed}")
    text = " ".join([*command.words[2:], command.fed]) if is_on_its_message else command.written_text
    is_code = is_on_its_message or not any(file.endswith((".md", ".txt")) for file in command.written_files)
    # To write a command down is not to run it.
    items = (item for item in ban.items if not (_RUNNING.match(ban.deed) or item.partition(" ")[0] in PROGRAMS))
    return next((item for item in items if (is_code or _CODE_LIKE.search(item)) and _mentions(text, item)), None)


def _lacks_a_flag(command: Command, rule: Rule) -> bool:
    """The rule names just this command, and asks for just one flag."""
    flags = [span for span in rule.shown if re.fullmatch(r"--?[\w-]+", span)]
    named = [each for span in rule.shown if span not in flags for each in commands_in(span)]
    if len(flags) != 1 or len(named) != 1 or not any(demand.startswith(flags[0]) for demand in rule.demands):
        return False
    is_for_a_purpose = any(re.match(r"\S+ (?:flag |option )?(?:to|for)\b", demand) for demand in rule.demands)
    wanted = [word for word in named[0].words if word != flags[0]]
    has_it = any(
        word == flags[0] or (len(flags[0]) == 2 and re.match(rf"-\w*{flags[0][1]}", word)) for word in command.words
    )
    return _runs(command, wanted) and not (has_it or is_for_a_purpose)


def _bare_commands(ban: Ban) -> Iterator[str]:
    """Those written with no backticks, as in "never pip" or "not npm or yarn"."""
    for piece in () if ban.items else re.split(r",|/| or | and ", ban.deed):
        if (piece := re.sub(r"^\s*(?:use |run )?|\s+directly$", "", piece, flags=re.I).strip()).partition(" ")[
            0
        ] in PROGRAMS:
            yield piece


def _runs(command: Command, wanted: Sequence[str]) -> bool:
    """The same program and subcommand, and each further word among its arguments."""
    program, *rest = wanted
    rest = [word for word in rest if not _PLACEHOLDER.fullmatch(word) or word.startswith("-")]
    if program != command.program:
        return False
    if rest and rest[0].isalpha() and rest[0] != next((word for word in command.words[1:] if word[:1] != "-"), None):
        return False
    return _has_arguments(command, rest)


def _has_arguments(command: Command, wanted: Iterable[str]) -> bool:
    return set(wanted) <= {form for word in command.words[1:] for form in (word, word.partition("=")[0])}


def _is_under(file: str, pattern: str) -> bool:
    pattern = pattern.strip("/").removeprefix("./")
    return any(fnmatchcase(f"/{file}", form) for form in (f"*/{pattern}", f"*/{pattern}/*"))


def _mentions(text: str, item: str) -> bool:
    """`f("a")` stands for any call of f, and `console.*` for any of its members."""
    core = re.sub(r"""\(\)\]?$|\(?\.\.\.\)?$|(?<=\()["'].*""", "", item).strip()
    pattern = re.escape(core).replace(r"\.\*", r"\.\w+")
    return len(core) > 2 and bool(re.search(rf"(?<![\w-]){pattern}(?:(?<!\w)|(?![\w-]))", text))


def _is_outright(ban: Ban, deed: str, said: str) -> bool:
    """A ban on `make` in the docs folder binds only what names that folder."""
    if any(deed in examples for examples in _EXAMPLES.findall(ban.deed)):
        return True
    rest = ban.deed
    for item in sorted((*ban.items, *_bare_commands(ban)), key=len, reverse=True):
        rest = rest.replace(item, "\0")
    # What is banned beside them, in words alone, sets them no bound.
    ways = [way for way in re.split(r",| or | and ", _EXAMPLES.sub("", rest)) if "\0" in way]
    bounds = set(plain_terms(" ".join(ways))) - _USING - _BESIDE - _PLACES
    return bounds <= set(plain_terms(said))


def _uses_a_rival(command: Command, rule: Rule) -> bool:
    """Of the tool that the rule asks for; or no wrapper, where it asks for one."""
    for demand in rule.demands:
        named = {word for word in words(demand) if word in JOBS} if next(iter(words(demand)), "") in JOBS else set()
        if command.program in JOBS and not _INSTALLING.isdisjoint(command.words[1:2]):
            of_the_job = {tool for tool in named if JOBS[tool] == JOBS[command.program]}
            is_global = not {"-g", "--global", "--user"}.isdisjoint(command.words)
            if len(of_the_job) == 1 and command.program not in of_the_job and not is_global:
                return True
        elif command.program in words(demand) and any(wrapper in demand for wrapper in _WRAPPERS):
            return command.program in ("python", "pytest", "ruff", "mypy", "rspec", "rake")
    return False


def _commands_told(sentence: str) -> Iterator[Command]:
    """In backticks, or after a verb of running."""
    for found in re.finditer(r"`([^`]+)`|\b(?:[Rr][au]n|[Uu]sed?|with|via) (?=([a-z][^,;`]*?)(?:\.?$|[,;]))", sentence):
        yield from commands_in(found[1] or found[2])
