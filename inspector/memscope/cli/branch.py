"""What `audit` and `mirror` do for a pull request."""

from collections.abc import Callable
from pathlib import Path

from rich.text import Text

from memscope.cli.markdown_tables import print_change
from memscope.cli.output import console, palette_for, print_json, print_json_list, say
from memscope.cli.signals import tidying_on_signals
from memscope.render import ci, markdown
from memscope.render.palette import TERMINAL
from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location
from memscope_store.branch.base import Base
from memscope_store.branch.findings import brought
from memscope_store.branch.mirror import mirror
from memscope_store.branch.sharing import FROM_SESSIONS, Place, Sharing
from memscope_store.views.audit import BROKEN_RULE
from memscope_store.views.audit.report import Finding, Report
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens
from memscope_store.views.loading import Loading
from memscope_store.views.markdown import Spot
from memscope_store.views.markdown_lines import Deed


class Review:
    """An audit that others will read, or that is held against a base."""

    def __init__(self, store: Location, ref: str | None, as_of: str | None, form: str) -> None:
        if as_of is not None:
            raise InputError("--base and --format go by the files as they are now, and take no --as-of")
        self._form, self._base = form, None if ref is None else Base.of(store, ref)
        self._file = store if isinstance(store, Path) and store.is_file() else None
        self._sharing = Sharing(self._file.parent if self._file else Path.cwd())

    def narrowed(self, lens: Lens, report: Report, *, possible: bool) -> Report:
        if lens.scope == NO_SUCH_SCOPE:
            raise InputError("nothing was audited, since that scope does not exist")
        if project := Loading.of(lens).project:
            self._sharing, self._file = Sharing(project.root), None
            report = self._sharing.shared(report, (BROKEN_RULE,) if self._form == "text" else FROM_SESSIONS)
        elif self._base:
            raise InputError("--base compares Markdown memory. For any other store, use --baseline")
        with tidying_on_signals():
            return brought(report, self._base, possible=possible) if self._base else report

    def print(self, report: Report, fails: Callable[[Finding], bool]) -> None:
        found = [ci.Located(finding, self._places(finding), fails(finding)) for finding in report.findings]
        if self._form == "sarif":
            print_json(ci.sarif(found))
        else:
            for line in ci.annotations(found):
                print(line)
        say(f"Findings: {len(found):,}." + (f" Known before, and not shown: {report.known:,}." if report.known else ""))
        for check, cause in report.not_run.items():
            if check not in FROM_SESSIONS:
                say(f"{check} could not run: {cause}")

    def _places(self, finding: Finding) -> list[Place]:
        """A store that is not Markdown has no lines, so its findings stand on its file."""
        if not self._file:
            return self._sharing.places(finding)
        return [Place(path, None)] if (path := self._sharing.path_of(self._file.name)) else []


def print_mirror(store: Location, ref: str, form: str) -> None:
    base = Base.of(store, ref)
    with tidying_on_signals():
        found = mirror(base)
    if form == "json":
        print_json_list(found.edits)
        say(ci.cost(found))
    elif form == "markdown":
        print(ci.summary(found))
    else:
        out, since = console(), f"since {base.commit[:7]}" if base.commit else "before the first commit"
        out.print(Text(f"{markdown.WHAT_CHANGED} {since}:", "bold"))
        for edit in found.edits:
            badge = markdown.badge(markdown.decision_of(edit.was, edit.now), TERMINAL)
            print_change(
                badge,
                markdown.wording(edit.was, edit.now, palette_for(console())),
                Deed(Spot(edit.file, edit.line_number)),
            )
        for file in found.otherwise_changed:
            out.print(f"  {ci.otherwise_changed(file)}", soft_wrap=True)
        if not (found.edits or found.otherwise_changed):
            out.print("  Nothing.")
        out.print(f"\n{ci.cost(found)}")
