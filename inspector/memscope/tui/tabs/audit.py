"""What has rotted, as of the cursor: the findings, the selected one's reason, and its facts."""

from collections import Counter

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from memscope.render import findings, marks, patches, safe
from memscope.render.palette import Palette
from memscope.tui.background import Background
from memscope.tui.messages import DecisionChosen, Outdated
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Tab, why_empty
from memscope.tui.themes import palette_of
from memscope.tui.widgets.row_list import ShortList
from memscope.tui.widgets.text_pane import TextPane
from memscope.tui.window import Place, Window, listed, window
from memscope_store.base.progress import Progress
from memscope_store.model.answers import Fact
from memscope_store.views.audit import CHECKS, POSSIBLE
from memscope_store.views.audit.report import Finding, Report, audit
from memscope_store.views.events import receipt_event
from memscope_store.views.fixes import is_patch
from memscope_store.views.lens import Lens
from memscope_store.views.markdown_lines import is_markdown
from memscope_store.views.overview import scope_names

_IN_THE_PAST = "Only some checks can run on an earlier day, and they pass. Press end for all of them."


class FindingList(ShortList[Finding]):
    shows_scopes = False

    def draw_item(self, item: Finding, width: int, palette: Palette) -> Text:
        scope_width = (12 if width > 100 else 8) if self.shows_scopes else 0
        return marks.columns(
            (findings.badge(item.check, palette, brief=True), 13, ""),
            (safe.line(item.scope), scope_width, palette.muted),
            (safe.line(item.reason, 400), width - 14 - scope_width - self.shows_scopes, ""),
        )


class FactList(ShortList[Fact]):
    def draw_item(self, item: Fact, width: int, palette: Palette) -> Text:
        return findings.fact_line(item, palette)


class AuditTab(Tab):
    HINTS = ("enter go to fact", "r fix", "y copy", "f pick check", "/ filter", "tab pane", "s scope")
    PROMPT = "Filter by any word, or by a check such as conflict; !word leaves out"
    SCOPED_CSS = False
    DEFAULT_CSS = """
    #findings { layout: grid; grid-size: 2 4; grid-columns: 3fr 2fr; grid-rows: 1fr 4 6 3; height: 1fr; }
    #findings FindingList, #findings FactList, #findings #fix { column-span: 2; }
    .-tall #findings { grid-columns: 1fr 1fr; grid-rows: 2fr 1fr 10 5; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.findings, self.facts = FindingList("Findings"), FactList("Facts")
        self.reason, self.limits = TextPane("Why"), TextPane("Not checked")
        self.fix = TextPane("Fix")
        self.fix.id, self.fix.can_focus = "fix", False
        self._auditor: Background[Report] | None = None
        self._report: Report | None = None
        # The findings that pass the filter, and the one whose facts are listed.
        self._listed: tuple[Report | None, str, list[Finding]] = None, "", []
        self._opened: Finding | None = None
        self._lead: DecisionChosen | None = None

    def compose(self) -> ComposeResult:
        yield Container(self.findings, self.facts, self.reason, self.limits, self.fix, id="findings")

    def on_unmount(self) -> None:
        if self._auditor:
            self._auditor.stop()

    def filter_choices(self) -> list[str]:
        return list(CHECKS)

    def set_needle(self, needle: str) -> None:
        self.needle = needle
        self.findings.jump()

    def follow_link(self) -> bool:
        if self._lead:
            self.post_message(DecisionChosen(self._lead.slot, self._lead.seq))
        elif self.findings.item:
            self.notify("This finding has no fact to go to.")
        return True

    def copied(self) -> str | None:
        if self.facts.has_focus and self.facts.item:
            return str(self.facts.item.value)
        return (finding.fix or finding.reason) if (finding := self.findings.item) else None

    def reader(self, cursor: Cursor) -> Read:
        auditor = self._auditor = self._auditor or Background(
            self.loader, _whole_audit, lambda: self.post_message(Outdated())
        )
        place, fact_place, needle = self.findings.take_place(), self.facts.take_place(), self.needle

        def read(lens: Lens) -> Show:
            answer, busy = auditor.answer(cursor, lens), auditor.busy("Auditing")
            report = answer.result if answer else None
            rows = window(listed(self._filtered(report, needle)), self._kept(place, report, needle))
            finding = rows.selected[1] if rows.selected else None
            aim = fact_place if finding == self._opened else Place(height=fact_place.height)
            facts = window(listed(finding.facts if finding else ()), aim)
            fact = facts.selected[1] if facts.selected else None
            event = receipt_event(lens, fact.slot_id, fact.id) if fact else None
            scopes = cursor.scope is None and len(scope_names(lens, 2)) > 1
            empty = busy if not answer else answer.trouble or _why_none(lens, needle, report)

            def show() -> None:
                self._report, self._opened, self.findings.shows_scopes = report, finding, scopes
                self._lead = DecisionChosen(fact.slot_id, event.seq if event else None) if fact else None
                self.findings.show(rows, safe.line(empty))
                self.findings.caption(
                    _title(report, palette_of(self)),
                    f"/{safe.line(needle, 20)}" if needle else "",
                    busy if answer else "",
                )
                self._show_details(report, finding, facts)

            return show

        return read

    def _filtered(self, report: Report | None, needle: str) -> list[Finding]:
        if self._listed[0] is not report or self._listed[1] != needle:
            words = needle.casefold().split()
            found = [one for one in report.findings if one.check != POSSIBLE or POSSIBLE in words] if report else ()
            self._listed = report, needle, [one for one in found if all(_has(one, word) for word in words)]
        return self._listed[2]

    def _kept(self, place: Place, report: Report | None, needle: str) -> Place:
        """A fresh audit must not move the selection off the finding that is being read."""
        was = self._opened
        if report is self._report or not (was and place.anchor):
            return place
        ids = {fact.id for fact in was.facts}
        for n, finding in enumerate(self._filtered(report, needle)):
            if finding.check == was.check and any(fact.id in ids for fact in finding.facts):
                return Place((0, n), line=place.line, move=place.move, height=place.height)
        return place

    def _show_details(self, report: Report | None, finding: Finding | None, facts: Window[tuple[int, Fact]]) -> None:
        palette = palette_of(self)
        self.reason.write(finding and finding.reason, Text(safe.line(finding.reason) if finding else ""))
        self._show_fix(finding, palette)
        self.reason.border_subtitle = findings.badge(finding.check, palette) if finding else Text()
        self.facts.show(facts, "No fact was made of it." if finding else "")
        self.facts.caption("Facts", marks.count(len(finding.facts), "fact") if finding else "")
        self.limits.write(None, findings.bullets(report.not_checked if report else (), palette))

    def _show_fix(self, finding: Finding | None, palette: Palette) -> None:
        fix = finding.fix if finding else None
        without = Text("memscope knows of no fix for this." if finding else "", palette.muted)
        if fix and not self.screen.has_class("-tall"):
            # The pane has one row, which wrapping would leave with a command's first words.
            gist = "A patch for `git apply`." if is_patch(fix) else safe.line(fix, 400)
            self.fix.write(fix, Text(gist, "bold", no_wrap=True, overflow="ellipsis"))
        else:
            self.fix.write(fix, patches.shown(fix, palette) if fix else without)
        self.fix.border_subtitle = Text("r show all · y copy" if fix else "")


def _whole_audit(lens: Lens, progress: Progress) -> Report:
    """Possible conflicts are counted in the title, and listed when their filter is picked."""
    return audit(lens, progress, possible=True, sessions="quote")


def _why_none(lens: Lens, needle: str, report: Report | None) -> str:
    if report and report.findings and not needle:
        unsure = marks.count(len(report.findings), "possible conflict")
        return f"No finding is sure. To see the {unsure}, press f and pick {POSSIBLE}."
    partly = report and report.not_run and lens.as_of is not None and is_markdown(lens)
    return why_empty(lens, needle, _IN_THE_PAST if partly else findings.NOTHING_FOUND)


def _title(report: Report | None, palette: Palette) -> Text:
    counts = Counter(one.check for one in report.findings) if report else None
    return Text.assemble("Findings: ", findings.tally(counts, palette)) if counts else Text("Findings")


def _has(finding: Finding, word: str) -> bool:
    if len(word) > 1 and word[0] == "!":
        return not _has(finding, word[1:].lstrip("!"))
    if word in CHECKS:
        return finding.check == word
    texts = (finding.check, finding.scope, finding.reason, *(f"{fact.slot} {fact.value}" for fact in finding.facts))
    return any(word in text.casefold() for text in texts)
