"""Shell commands in the project's sessions that broke a rule which was in force at the time."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.base.private import hide_private
from memscope_store.formats.markdown.agents.planning import GIVEN
from memscope_store.formats.markdown.agents.reach import Reach
from memscope_store.formats.markdown.inline import gist
from memscope_store.formats.markdown.strangers import posix
from memscope_store.formats.markdown.tool_history import is_outside_any_project
from memscope_store.formats.sessions.finding import Session
from memscope_store.formats.sessions.model import Run
from memscope_store.model.phrases import short
from memscope_store.views.audit import BROKEN_RULE
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import counted, dated, quoted
from memscope_store.views.house_rules.breaking import breach_by_command, endorsed_in
from memscope_store.views.house_rules.reading import Rule, rule_in
from memscope_store.views.house_rules.shell import Command, commands_in
from memscope_store.views.loading import Loading
from memscope_store.views.sessions.loadings import Loadings
from memscope_store.views.sessions.rule_index import RuleIndex
from memscope_store.views.sessions.wordings import Wording, wordings

_MOST_SHOWN = 3
# Where a file held, by its name alone: it may be gone by now, or hidden by another.
_STANDING = re.compile(r"((?:[^/]+/)*?)(?:\.claude/)?(?:CLAUDE|AGENTS)(?:\.local|\.override)?\.md")
# A command does not show whether the user asked for it.
_UNLESS_ASKED = re.compile(
    r"\b(?:unless|without|except|until)\b.{0,60}?\b(?:ask|request|told|tell|say|instruct|approv|permi|explicit|confirm)",
    re.IGNORECASE,
)
_CHANGES_FOLDER = ("cd", "pushd", "popd", "set-location")


class _Break(NamedTuple):
    run: Run
    command: Command
    session: Session
    rule: Wording
    # None where the session does not record what it loaded.
    was_given: bool | None


def broken_rules(survey: Survey) -> Iterator[Flaw]:
    loadings = Loadings.of(survey.lens)
    if not (loadings and loadings.sessions):
        survey.not_run[BROKEN_RULE] = "no session of Claude Code or Codex was found for this project"
        return
    judge = _Judge(loadings, Loading.of(survey.lens).reach, wordings(survey.lens))
    by_slot: dict[int, list[_Break]] = defaultdict(list)
    for each in sorted(judge.breaks(survey.lens.until), key=lambda each: each.run.at):
        by_slot[each.rule.slot].append(each)
    # One rule is often copied into each agent's file.
    by_rule: dict[str, list[_Break]] = defaultdict(list)
    for breaks in by_slot.values():
        by_rule[gist(breaks[-1].rule.text)] += breaks
    for line, breaks in by_rule.items():
        ordered = sorted(breaks, key=lambda each: (each.run.at, bool(each.was_given)))
        distinct = list({each.run.id: each for each in ordered}.values())
        facts = tuple({each.rule.slot: each.rule.fact for each in ordered}.values())
        reason = _reason(distinct) + (_latest(distinct) if survey.quotes_sessions else "")
        yield Flaw(BROKEN_RULE, survey.markdown_scope, reason, facts, len(distinct), (line,), _fix(distinct))


class _Judge:
    def __init__(self, loadings: Loadings, reach: Reach, lines: Sequence[Wording]) -> None:
        self._reach = reach
        self._loadings, self._binds_everywhere = loadings, is_outside_any_project(loadings.root)
        self._rules: dict[Rule, list[Wording]] = defaultdict(list)
        self._endorsed: dict[str, list[tuple[Wording, Command]]] = defaultdict(list)
        for each in lines:
            rule = rule_in(each.text, each.heading)
            if (rule.bans or rule.demands) and not _UNLESS_ASKED.search(each.text):
                self._rules[rule].append(each)
            for command in endorsed_in([(rule, each.shape == "code")]):
                self._endorsed[command.program].append((each, command))
        self._index = RuleIndex(self._rules)
        self._broken_by, self._given_at = cache(self._rules_broken_by), cache(self._first_given)

    def breaks(self, until: int) -> Iterator[_Break]:
        seen: set[str] = set()
        for session in self._loadings.sessions if self._rules else ():
            for run in session.transcript.runs:
                if run.at <= until and run.id not in seen:
                    seen.add(run.id)
                    yield from self._breaks_in(session, run)

    def _breaks_in(self, session: Session, run: Run) -> Iterator[_Break]:
        for command, folders in _placed(run):
            for reading, rule in ((each, rule) for each in self._broken_by(command) for rule in self._rules[each]):
                was_given = self._was_given(rule, session, run.at)
                # A line is in force before its commit, if the session was given it.
                holds = run.at < rule.until and (rule.since <= run.at or was_given)
                binds = holds and all(self._binds(rule, session, folder, was_given) for folder in folders)
                if binds and _breaks(reading, command, self._endorsed_at(command.program, max(run.at, rule.since))):
                    yield _Break(run, command, session, rule, was_given)

    def _rules_broken_by(self, command: Command) -> list[Rule]:
        return sorted(rule for rule in self._index.rules_for(command) if _breaks(rule, command))

    def _endorsed_at(self, program: str, at: int) -> list[Command]:
        return [command for line, command in self._endorsed.get(program, ()) if line.since <= at < line.until]

    def _binds(self, rule: Wording, session: Session, folder: str, was_given: bool | None) -> bool:
        """A skill, a note or a rule for some paths binds only the sessions that were given it."""
        if self._binds_everywhere or rule.file.startswith(("~", "/")):
            return bool(was_given)
        if (inside := session.inside(folder)) is None:
            return False
        entries = [each for each in self._reach.by_file.get(rule.file, ()) if each.load == GIVEN]
        under = [each.folder for each in entries if was_given or not each.globs]
        if not entries and (named := _STANDING.fullmatch(rule.file)):
            under = [named[1]]
        return f"{inside}/".startswith(tuple(under)) if under else bool(was_given)

    def _first_given(self, file: str, line: str) -> dict[Session, int]:
        loadings = sorted(self._loadings.of_line(file, line), key=lambda each: -each.at)
        return {each.session: each.at for each in loadings}

    def _was_given(self, rule: Wording, session: Session, at: int) -> bool | None:
        if self._given_at(rule.file, rule.text).get(session, times.FOREVER) <= at:
            return True
        return False if any(each.at <= at and not each.is_on_demand for each in session.transcript.loaded) else None


def _breaks(rule: Rule, command: Command, endorsed: Sequence[Command] = ()) -> bool:
    breach = breach_by_command(rule, command, endorsed)
    return bool(breach and breach.is_sure)


def _placed(run: Run) -> Iterator[tuple[Command, set[str]]]:
    """Each command, with the folders that it may have run in. None after a move to a folder that is not spelled out."""
    folder, has_just_moved = run.cwd, False
    is_in_brackets = re.search(r"\(\s*cd\s", run.command)
    for command in commands_in(run.command):
        if command.program not in _CHANGES_FOLDER:
            yield command, {folder, run.cwd} if is_in_brackets and not has_just_moved else {folder}
        elif len(command.words) != 2 or re.search(r"^[-~]|[$`*]", target := command.words[1]):
            return
        else:
            folder = posix(target if target[1:2] == ":" else posixpath.join(folder, target))
        has_just_moved = command.program in _CHANGES_FOLDER


def _reason(breaks: Sequence[_Break]) -> str:
    rule, given = breaks[-1].rule, Counter(each.was_given for each in breaks)
    place = (
        f"{rule.file}, line {rule.line}" if rule.until == times.FOREVER else f"{rule.file} until {dated(rule.until)}"
    )
    tellings = (
        (True, "The rule had been loaded for {}."),
        (False, "The rule had not been loaded for {}."),
        (None, "Whether the rule had been loaded was not recorded for {}."),
    )
    whole = "it" if len(breaks) == 1 else "all of them" if given[True] else "any of them"
    loaded = (text.format(f"{given[key]:,}" if len(given) > 1 else whole) for key, text in tellings if given[key])
    return (
        f"{quoted(rule.text)} ({place}) was broken by {counted(len(breaks), 'command', 'commands')}. {' '.join(loaded)}"
    )


def _latest(breaks: Sequence[_Break]) -> str:
    shown = (
        f"`{_shown(each)}` on {dated(each.run.at)} in session {each.session.id}"
        for each in breaks[: -_MOST_SHOWN - 1 : -1]
    )
    return f" The latest: {'; '.join(shown)}."


def _shown(broken: _Break) -> str:
    """From where the deed begins. Masked first: a credential that is cut short is no longer known for one."""
    line = " ".join(mask(hide_private(broken.run.command)).split())
    deed = re.search(r"\S*\s+".join(map(re.escape, broken.command.words[:2])), line) if len(line) > 100 else None
    return short(f"…{line[deed.start() :]}" if deed and deed.start() else line, 100)


def _fix(breaks: Sequence[_Break]) -> str:
    if breaks[-1].rule.until != times.FOREVER:
        return "# The rule has changed since. Check that what those commands did can stand."
    if breaks[-1].was_given is False:
        return "# Put the rule in a file that this agent loads: `memscope brief` lists them."
    return "# If the rule still holds, enforce it with a hook or a permission rule. If not, remove it."
