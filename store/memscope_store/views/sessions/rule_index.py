"""Find the few rules that a command could break, so that no command is tried on every rule."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memscope_store.views.house_rules.reading import JOBS, Rule
from memscope_store.views.house_rules.shell import Command, commands_in
from memscope_store.views.search.bm25 import plain_terms

_TOKEN = re.compile(r"(?<!\S)--?[\w-]+|\w+")


class RuleIndex:
    def __init__(self, rules: Iterable[Rule]) -> None:
        # By the programs, subcommands and flags that a rule names; and by the files and the text that it bans.
        self._by_name: dict[str, set[Rule]] = defaultdict(set)
        self._by_file: dict[str, set[Rule]] = defaultdict(set)
        self._by_text: dict[str, set[Rule]] = defaultdict(set)
        for rule in rules:
            deeds, items = [ban.deed for ban in rule.bans], [item for ban in rule.bans for item in ban.items]
            spans = [*items, *rule.shown] if rule.demands else items
            programs = {command.program for span in (*spans, *deeds) for command in commands_in(span)}
            for key in _with_jobs(programs | _keys(*deeds, *rule.demands)):
                self._by_name[key].add(rule)
            for key in _keys(*deeds):
                self._by_file[key].add(rule)
            for item in items:
                self._by_text[max(re.findall(r"\w+", item.lower()), key=len, default="")].add(rule)

    def rules_for(self, command: Command) -> set[Rule]:
        flags = (word.partition("=")[0] for word in command.words[1:] if word.startswith("-"))
        names = _with_jobs({command.program}) | _keys(*command.words[:2], *flags)
        # A ban in words may name neither program nor flag: "avoid lodash", "never skip hooks".
        if command.words[1:2] in (("add",), ("install",)):
            names |= _keys(*command.words[2:])
        if "--no-verify" in command.words:
            names |= _keys("skip bypass hooks")
        written = " ".join([*command.words, command.fed]) if command.message_of else command.written_text
        lookups = (
            (self._by_name, names),
            (self._by_file, _keys(*command.written_files)),
            (self._by_text, {"", *re.findall(r"\w+", written.lower())} if written else set()),
        )
        return {rule for index, keys in lookups for key in keys for rule in index.get(key, ())}


def _keys(*texts: str) -> set[str]:
    text = " ".join(texts)
    return {*_TOKEN.findall(text.lower()), *plain_terms(text)}


def _with_jobs(names: set[str]) -> set[str]:
    return names | {f"job {JOBS[name]}" for name in names if name in JOBS}
