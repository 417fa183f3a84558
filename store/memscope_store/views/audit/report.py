"""Run every check, and put the worst first."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from memscope_store.base import times
from memscope_store.base.progress import Progress, unwatched
from memscope_store.model.answers import Fact
from memscope_store.views.audit import CHECKS, POSSIBLE, conflicts, instructions, planted, records, staleness
from memscope_store.views.audit.drift import drift
from memscope_store.views.audit.fixing import fix_for
from memscope_store.views.audit.identity import STAGED, finding_id
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.tainted import tainted
from memscope_store.views.audit.wording import counted
from memscope_store.views.conflicts.memories import Spread
from memscope_store.views.fixes import ANY_STORE
from memscope_store.views.lens import HOLDS, NO_SUCH_SCOPE, Lens
from memscope_store.views.markdown import opened_path
from memscope_store.views.origins import store_path
from memscope_store.views.overview import provenance

# What an audit does with the commands in the project's transcripts.
Sessions = Literal["ignore", "count", "quote"]
_LAST_WRITTEN = """
SELECT coalesce(at, known_at) FROM events
WHERE slot = :slot AND fact = :fact AND decision = 'accepted' AND known_at <= :until ORDER BY seq DESC LIMIT 1
"""


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    scope: str
    reason: str
    facts: tuple[Fact, ...]
    # The same from run to run.
    id: str = ""
    # What to do, in the terms of the program that owns the memory.
    fix: str | None = None
    # As in its `Flaw`. Only CI uses these.
    weight: float = field(default=0, repr=False, kw_only=True)
    place: tuple[str, int] | None = field(default=None, repr=False, kw_only=True)
    # When the line became wrong, where its history tells.
    since: datetime | None = None


@dataclass(frozen=True, slots=True)
class Report:
    findings: tuple[Finding, ...]
    not_checked: tuple[str, ...]
    # Each check that could not run, and why.
    not_run: Mapping[str, str] = field(default_factory=dict)
    # How many findings were left out because a baseline has them.
    known: int = 0


def audit(
    lens: Lens,
    progress: Progress = unwatched,
    *,
    possible: bool = False,
    spread: Spread | None = None,
    sessions: Sessions = "ignore",
) -> Report:
    """With `possible`, conflicts whose ground is not sure are listed too."""
    survey = Survey(lens, progress, spread, quotes_sessions=sessions == "quote")
    checks = (
        conflicts.between_memories,
        conflicts.within_slots,
        staleness.stale,
        instructions.instructions,
        planted.planted_orders,
        records.secrets,
        records.bad_times,
        drift,
    )
    found: list[Flaw] = []
    for check in (*checks, *_markdown_checks(survey), *_session_checks(survey, sessions)):
        found += check(survey)
        progress("Comparing memories", len(survey.outside), len(survey.outside))
    if not possible and (unsure := sum(one.check == POSSIBLE for one in found)):
        found = [one for one in found if one.check != POSSIBLE]
        count = counted(unsure, "possible conflict", "possible conflicts")
        survey.not_checked.insert(0, f"{count}, whose ground is not sure: --possible lists them.")
    found.sort(key=lambda one: (CHECKS.index(one.check), -one.weight, -max(one.facts, default=0)))
    if lens.scope == NO_SUCH_SCOPE:
        survey.not_run = dict.fromkeys(CHECKS, f"there is no scope {lens.scope_name!r}")
    return Report(tuple(_findings(survey, found)), (*survey.not_checked, *_limits(survey)), survey.not_run)


def _markdown_checks(survey: Survey) -> tuple[Callable[[Survey], Iterator[Flaw]], ...]:
    if not (survey.markdown or opened_path(survey.lens)):
        return ()
    # Imported here, since they bring the Markdown parser with them.
    from memscope_store.views.audit.markdown import dead_references, mismatches, not_loaded, one_line, staged

    if not survey.markdown:
        return (
            ()
            if survey.lens.scope == NO_SUCH_SCOPE
            else (not_loaded.not_loaded, one_line.outside_memories, staged.staged)
        )
    return (
        tainted,
        dead_references.dead_references,
        mismatches.mismatches,
        not_loaded.not_loaded,
        one_line.hostile_lines,
        one_line.passed_dates,
        one_line.outside_memories,
        staged.staged,
    )


def _session_checks(survey: Survey, sessions: Sessions) -> tuple[Callable[[Survey], Iterator[Flaw]], ...]:
    if sessions == "ignore" or not opened_path(survey.lens):
        return ()
    from memscope_store.views.audit.markdown.broken_rules import broken_rules

    return (broken_rules,)


def _findings(survey: Survey, flaws: list[Flaw]) -> Iterator[Finding]:
    store, seen = store_path(survey.lens) or ANY_STORE, Counter[str]()
    for flaw in flaws:
        scope, facts = survey.lens.name_of(flaw.scope), survey.facts(flaw.facts)
        edition = _edition(survey, flaw, facts) if flaw.check == "secret" else None
        name = finding_id(flaw.check, scope, facts, flaw.about, edition)
        seen[name] += 1
        name += f"-{seen[name]}" * (seen[name] > 1)
        fix = flaw.fix or fix_for(survey.lens, flaw.check, facts, rivals=flaw.rivals, store=store)
        since = times.maybe_datetime(flaw.since)
        yield Finding(flaw.check, scope, flaw.reason, facts, name, fix, since, weight=flaw.weight, place=flaw.place)


def _edition(survey: Survey, flaw: Flaw, facts: tuple[Fact, ...]) -> object:
    """Masked, a new credential looks like the one that it replaced, so its history has to tell them apart."""
    origin = facts[0].origin if facts else None
    if opened_path(survey.lens) and flaw.about[:1] != (STAGED,):
        from memscope_store.views.audit.markdown.editions import edition

        file, *masked = (origin.file, facts[0].value) if origin else flaw.about or ("",)
        return edition(survey, str(file), " ".join(map(str, masked)))
    # Where a memory has no time, this is when its file was last written.
    return survey.lens.scalar(_LAST_WRITTEN, slot=facts[0].slot_id, fact=facts[0].id) if origin else None


def _limits(survey: Survey) -> list[str]:
    lens, limits = survey.lens, []
    if len(survey.outside) < len(survey.memories):
        limits.append("Conflicts and duplicates across slots: facts were weighed once, when they were said.")
    sql = f"SELECT count(*) FROM versions v WHERE {lens.in_scope('v')} AND {HOLDS} AND typeof(v.value) != 'text'"
    if numbers := lens.scalar(sql):
        limits.append(f"{counted(numbers, 'reading', 'readings')}: a reading's operator judges it.")
    limits += [limit for origin in provenance(lens) for limit in origin.limits]
    return [*limits, "Whether any fact is true; credentials and instructions of a shape that is not known."]
