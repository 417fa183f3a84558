"""Look for rot, and fail a build on it."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console
from rich.text import Text

from memscope.cli import tables
from memscope.cli.language_model import ExtractorUrl, ModelName, reached
from memscope.cli.options import AnyStore, AsOf, Json, Scope, Vectors, looking
from memscope.cli.output import console, print_json, progress
from memscope.render import findings, marks, safe
from memscope.render.palette import TERMINAL
from memscope_store.base import times
from memscope_store.base.errors import InputError, excerpt
from memscope_store.model.answers import Fact
from memscope_store.views.audit import BROKEN_RULE, CHECKS, POSSIBLE

if TYPE_CHECKING:
    from memscope_store.views.audit.report import Finding, Report, Sessions

commands = typer.Typer()
_SHOWN_FINDINGS, _SHOWN_FACTS = 20, 4
FailOn = Annotated[
    list[str] | None,
    typer.Option(metavar="CHECKS", help=f"Exit 1 only for these, with commas between: {', '.join(CHECKS)}; or none."),
]


@commands.command(rich_help_panel="Ask", epilog="Example: memscope audit ~/.mem0/history.db --fail-on secret,conflict")
def audit(
    store: AnyStore,
    fail_on: FailOn = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier audit --json. Only findings not in it count.")
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="A git revision. Only what this branch brought counts."),
    ] = None,
    form: Annotated[
        Literal["text", "github", "sarif"], typer.Option("--format", help="Workflow annotations, or SARIF 2.1.0.")
    ] = "text",
    everything: Annotated[bool, typer.Option("--all", help="Print every finding and fact, as --json does.")] = False,
    possible: Annotated[bool, typer.Option("--possible", help="Also list conflicts whose ground is not sure.")] = False,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    extractor: ExtractorUrl = None,
    model: ModelName = None,
    as_json: Json = False,
) -> None:
    """Look for rot: secrets, instructions, conflicts, stale facts and duplicates. Exits 1 if it finds any."""
    from memscope.cli.process_pool import collecting_early, spread
    from memscope_store.branch.sharing import Sharing
    from memscope_store.views.audit.baseline import Baseline
    from memscope_store.views.audit.report import audit as run_audit

    failing, earlier = _failing(fail_on), Baseline(baseline) if baseline else None
    possible = possible or POSSIBLE in failing
    if as_json and form != "text":
        raise InputError(f"--json and --format {form} are two formats; give one")
    review = None
    if base is not None or form != "text":
        from memscope.cli.branch import Review

        review = Review(store, base, as_of, form)
    # Transcripts are personal: CI's output is shared, and JSON is kept as a baseline.
    sessions: Sessions = "ignore" if review else "count" if as_json and BROKEN_RULE not in failing else "quote"
    with reached(extractor, model) as judge:
        with looking(store, as_of, scope, vectors) as lens, progress() as advance, collecting_early():
            report = run_audit(lens, advance, possible=possible or judge is not None, spread=spread, sessions=sessions)
            if review:
                report = review.narrowed(lens, report, possible=possible or judge is not None)
            sharing = Sharing.of(lens) if as_json else None
            scopes, nothing = tables.shows_scopes(lens), tables.why_empty(lens, findings.NOTHING_FOUND)
            today = times.local_day(lens.now)
        # A pair that a model confirms is a `conflict`, and must still fail a build that fails on possible ones.
        unsure = {finding.id for finding in report.findings if finding.check == POSSIBLE and POSSIBLE in failing}
        if judge:
            from memscope_store.client.judging import judged

            with progress() as advance:
                report = judged(report, judge, advance, possible=possible)
    if earlier:
        report = earlier.applied_to(report)

    def fails(finding: "Finding") -> bool:
        return finding.check in failing or finding.id in unsure

    if as_json:
        print_json(sharing.discreet(report) if sharing else report)
    elif review and form != "text":
        review.print(report, fails)
    else:
        known_where = "in the baseline" if earlier else "at the base"
        _print(report, nothing, known_where, today, scopes=scopes, everything=everything)
    if fail_on and (idle := next((check for check in CHECKS if check in failing and check in report.not_run), None)):
        raise InputError(f"--fail-on names {idle}, which could not run: {report.not_run[idle]}")
    if any(map(fails, report.findings)):
        raise typer.Exit(1)


def _failing(given: list[str] | None) -> set[str]:
    names = {
        name.strip().lower() for names in given or set(CHECKS) - {POSSIBLE, BROKEN_RULE} for name in names.split(",")
    }
    if unknown := sorted(names - {*CHECKS, "none"}):
        raise InputError(f"--fail-on {excerpt(unknown[0])} is not a check; choose from {', '.join(CHECKS)} or none")
    return names


def _print(report: "Report", nothing: str, known_where: str, today: date, *, scopes: bool, everything: bool) -> None:
    out, seen = console(), Counter[str]()
    for finding in report.findings:
        seen[finding.check] += 1
        if seen[finding.check] > _SHOWN_FINDINGS and not everything:
            continue
        owner = (f"  {safe.line(finding.scope, 60)}" if scopes else "", TERMINAL.accent)
        shown = finding.facts if everything else finding.facts[:_SHOWN_FACTS]
        lines = [Text(safe.line(finding.reason)), *map(_fact_line, shown)]
        if more := len(finding.facts) - len(shown):
            lines.append(Text(f"and {more:,} more", TERMINAL.muted))
        if finding.since:
            lines.append(Text(findings.wrong_for(finding.since, today)))
        out.print(Text.assemble(findings.badge(finding.check, TERMINAL), owner))
        for row in Text("\n").join(lines).wrap(out, max(out.width - 2, 10), overflow="fold"):
            out.print(Text.assemble("  ", row), soft_wrap=True)
        _print_fix(out, finding.fix, everything=everything)
        out.print()
    if seen:
        total = marks.count(seen.total(), "new finding" if report.known else "finding")
        out.print(Text.assemble((f"{total}: ", "bold"), findings.tally(seen, TERMINAL)))
    else:
        out.print("No new findings." if report.known else nothing)
    if report.known:
        out.print(f"{marks.count(report.known, 'known finding')} {known_where}, not shown.")
    if max(seen.values(), default=0) > _SHOWN_FINDINGS and not everything:
        out.print(Text(f"The worst {_SHOWN_FINDINGS} of each check are shown; --all shows the rest.", TERMINAL.muted))
    out.print(Text("\nNot checked", "bold"))
    out.print(findings.bullets(report.not_checked, TERMINAL))


def _fact_line(fact: Fact) -> Text:
    own_id = findings.own_id(fact)
    return Text.assemble(findings.fact_line(fact, TERMINAL), (f"  id {own_id}" if own_id else "", TERMINAL.muted))


def _print_fix(out: Console, fix: str | None, *, everything: bool) -> None:
    from memscope_store.views.fixes import is_patch

    steps = fix.replace("\r\n", "\n").removesuffix("\n").split("\n") if fix else []
    shown = steps if everything or is_patch(fix or "") else steps[: _SHOWN_FACTS + 1]
    for number, step in enumerate(shown):
        # Not wrapped, so that a line can be copied whole.
        label = "       " if number else "  Fix: "
        out.print(Text.assemble((label, "bold"), (safe.line(step), TERMINAL.accent)), soft_wrap=True)
    if more := len(steps) - len(shown):
        out.print(Text(f"       and {more:,} more, with --all", TERMINAL.muted))
