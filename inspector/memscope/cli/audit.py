"""Look for rot, and fail a build on it."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from memscope.cli import tables
from memscope.cli.options import AnyStore, AsOf, Json, Scope, Vectors, looking
from memscope.cli.output import console, print_json, progress
from memscope.render import findings, marks, safe
from memscope.render.palette import TERMINAL
from memscope_store.base.errors import InputError, excerpt
from memscope_store.views.audit import CHECKS, POSSIBLE

if TYPE_CHECKING:
    from memscope_store.views.audit.report import Report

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
    everything: Annotated[bool, typer.Option("--all", help="Print every finding and fact, as --json does.")] = False,
    possible: Annotated[bool, typer.Option("--possible", help="Also list conflicts whose ground is not sure.")] = False,
    scope: Scope = None,
    as_of: AsOf = None,
    vectors: Vectors = None,
    as_json: Json = False,
) -> None:
    """Look for rot: secrets, instructions, conflicts, stale facts and duplicates. Exits 1 if it finds any."""
    from memscope_store.views.audit.report import audit as run_audit

    failing = _failing(fail_on)
    with looking(store, as_of, scope, vectors) as lens, progress() as advance:
        report = run_audit(lens, advance, possible=possible or POSSIBLE in failing)
        scopes, nothing = tables.shows_scopes(lens), tables.why_empty(lens, findings.NOTHING_FOUND)
    if as_json:
        print_json(report)
    else:
        _print(report, nothing, scopes=scopes, everything=everything)
    if any(finding.check in failing for finding in report.findings):
        raise typer.Exit(1)


def _failing(given: list[str] | None) -> set[str]:
    names = {name.strip().lower() for names in given or set(CHECKS) - {POSSIBLE} for name in names.split(",")}
    if unknown := sorted(names - {*CHECKS, "none"}):
        raise InputError(f"--fail-on {excerpt(unknown[0])} is not a check; choose from {', '.join(CHECKS)} or none")
    return names


def _print(report: "Report", nothing: str, *, scopes: bool, everything: bool) -> None:
    out, seen = console(), Counter[str]()
    for finding in report.findings:
        seen[finding.check] += 1
        if seen[finding.check] > _SHOWN_FINDINGS and not everything:
            continue
        owner = (f"  {safe.line(finding.scope, 60)}" * scopes, TERMINAL.accent)
        shown = finding.facts if everything else finding.facts[:_SHOWN_FACTS]
        lines = [Text(safe.line(finding.reason)), *(findings.fact_line(fact, TERMINAL) for fact in shown)]
        if more := len(finding.facts) - len(shown):
            lines.append(Text(f"and {more:,} more", TERMINAL.muted))
        out.print(Text.assemble(findings.badge(finding.check, TERMINAL), owner))
        for row in Text("\n").join(lines).wrap(out, max(out.width - 2, 10), overflow="fold"):
            out.print(Text.assemble("  ", row), soft_wrap=True)
        out.print()
    if seen:
        out.print(Text.assemble((f"{marks.count(seen.total(), 'finding')}: ", "bold"), findings.tally(seen, TERMINAL)))
    else:
        out.print(nothing)
    if max(seen.values(), default=0) > _SHOWN_FINDINGS and not everything:
        out.print(Text(f"The worst {_SHOWN_FINDINGS} of each check are shown; --all shows the rest.", TERMINAL.muted))
    out.print(Text("\nNot checked", "bold"))
    out.print(findings.bullets(report.not_checked, TERMINAL))
