"""What is and what would be under another policy, side by side at the cursor."""

from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from memscope.render import marks, receipts, safe, whatif
from memscope.render.palette import Palette
from memscope.tui.background import Background
from memscope.tui.messages import DecisionChosen, Outdated
from memscope.tui.session import Cursor, Read, Show
from memscope.tui.tabs.base import Tab, why_empty
from memscope.tui.themes import palette_of
from memscope.tui.widgets.row_list import ShortList
from memscope.tui.widgets.text_pane import TextPane
from memscope.tui.window import listed, window
from memscope_store.formats.readers import holds_messages
from memscope_store.formats.records import TURN_FILE
from memscope_store.model.answers import Event
from memscope_store.operators.tuning import OPERATORS
from memscope_store.policy.loading import PRESETS, load_policy, settings_of
from memscope_store.views.lens import Lens
from memscope_store.views.overview import provenance, scope_names
from memscope_store.whatif.compare import Difference, Parting
from memscope_store.whatif.trial import Trial

# Each completes "What if this memory were to…".
_MEANINGS = {
    "metabolism": "replace, fade and prune",
    "warehouse": "keep everything for ever",
    "unguarded": "take any two statements as rivals",
    "overcautious": "protect established facts",
    "supersession.enabled=false": "never replace a fact",
    "supersession.enabled=true": "let a new value replace the old",
    "supersession.snapshot_guard=false": "replace a value within one sitting",
    "supersession.snapshot_guard=true": "keep both values of one sitting",
    "supersession.rejections_compete=true": "take a rejected option as a value",
    "supersession.rejections_compete=false": "keep rejected options apart",
    "trust.gate_tool_output=false": "believe tools and web pages",
    "trust.gate_tool_output=true": "refuse what tools and web pages say",
    "trust.gate_echo=false": "count its own words as confirmation",
    "trust.gate_echo=true": "ignore its own words coming back",
    "trust.gate_laundered=false": "believe tool output that the agent repeats",
    "trust.gate_laundered=true": "refuse tool output that the agent repeats",
    "trust.gate_weaker_source=false": "let others overrule the user",
    "trust.gate_weaker_source=true": "put the user's word above others'",
    "fading.enabled=false": "never let a fact fade",
    "fading.enabled=true": "let unused facts fade",
    "brief.strengthens=true": "keep alive whatever a brief mentions",
    "brief.strengthens=false": "let a fact fade though briefs mention it",
    "recall.meaning=true": "recall by meaning as well as by words",
    "recall.meaning=false": "recall by words alone",
    "reading.operator=confirm": "believe a jump after three readings",
    "reading.operator=quorum": "believe a jump that two sensors report",
    "reading.operator=cusum": "add up small shifts in readings",
    "reading.operator=median": "take the median of recent readings",
    "reading.operator=ewma": "blend in every reading, spikes too",
    "reading.operator=mean": "average all readings",
    "reading.operator=gate": "blend in only readings that have company",
    "reading.operator=two-channel": "keep a slow and a fast estimate",
}


class Choice(NamedTuple):
    label: str
    meaning: str
    policy: str | None = None
    settings: tuple[str, ...] = ()


def choices(lens: Lens) -> list[Choice]:
    """Each preset, with the one in force last; each switch turned the other way; and each other operator."""
    policy = lens.policy(lens.scope)
    flipped = [f"{key}={str(not on).lower()}" for key, on in settings_of(policy).items() if isinstance(on, bool)]
    operators = [f"reading.operator={name}" for name in OPERATORS if name != policy.reading.operator]
    # Another program's memories were never decided by a policy of ours, so every preset is a change to them.
    ours = all(holds_messages(origin.format) or origin.format == TURN_FILE.name for origin in provenance(lens))
    in_force = [name for name in PRESETS if ours and load_policy(name) == policy]
    presets = [Choice(name, _MEANINGS[name], name) for name in PRESETS if name not in in_force]
    presets += [Choice(name, f"{_MEANINGS[name]} (current policy)", name) for name in in_force]
    return presets + [Choice(setting, _MEANINGS[setting], settings=(setting,)) for setting in flipped + operators]


class DifferenceList(ShortList[Difference]):
    shows_scopes = False

    def draw_item(self, item: Difference, width: int, palette: Palette) -> Text:
        scope, name = 10 * (self.shows_scopes and width > 100), min(width // 4, 34)
        free = width - scope - bool(scope) - name - 4
        widest = max(
            cell_len(" / ".join(safe.line(value, 200) for value in row.actual[:8])) for _, row in self.window.rows
        )
        value = min(max(widest, 10), free // 2)
        return marks.columns(
            (safe.line(item.scope), scope, palette.muted),
            (safe.line(item.slot), name, ""),
            (whatif.side(item.actual, item.would_be, palette.accepted, palette), value, ""),
            ("→", 1, palette.muted),
            (whatif.side(item.would_be, item.actual, palette.warning, palette), free - value, ""),
        )


class WhatifTab(Tab):
    HINTS = ("w other policy", "enter go to slot", "/ filter", "s scope", "y copy", "tab pane")
    PROMPT = "Filter by key or value"
    DEFAULT_CSS = """
    WhatifTab #partings { layout: horizontal; height: 11; }
    WhatifTab TextPane { width: 1fr; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.actual, self.would_be = (
            DifferenceList("What if"),
            TextPane("Where they part: actual"),
            TextPane("Would be"),
        )
        self._trial: tuple[Choice, Trial, Background[list[Difference]]] | None = None
        self._parting = Parting(None, None)

    def compose(self) -> ComposeResult:
        yield self.rows
        yield Container(self.actual, self.would_be, id="partings")

    def choose(self, choice: Choice) -> None:
        self.on_unmount()
        trial = Trial(choice.policy, choice.settings)
        self._trial = choice, trial, Background(self.loader, trial.differences, lambda: self.post_message(Outdated()))
        self.rows.jump()

    def on_unmount(self) -> None:
        if self._trial:
            self._trial[2].stop()

    def set_needle(self, needle: str) -> None:
        self.needle = needle
        self.rows.jump()

    def decision(self) -> Event | None:
        return self._parting.actual

    def follow_link(self) -> bool:
        if (event := self._parting.actual) and event.slot_id:
            self.post_message(DecisionChosen(event.slot_id, event.seq))
        elif self.rows.item:
            self.notify("The store itself decided nothing at that point.")
        return True

    def copied(self) -> str | None:
        if not (found := self.rows.item):
            return None
        return f"{found.slot}: {', '.join(map(str, found.actual))} → {', '.join(map(str, found.would_be))}"

    def reader(self, cursor: Cursor) -> Read:
        assert self._trial
        (choice, trial, work), place, needle, palette = (
            self._trial,
            self.rows.take_place(),
            self.needle,
            palette_of(self),
        )

        def read(lens: Lens) -> Show:
            answer, busy = work.answer(cursor, lens), work.busy("Running the log again")
            found = [each for each in (answer and answer.result) or () if _matches(each, needle)]
            rows = window(listed(found), place)
            parting = trial.parting(lens, rows.selected[1]) if rows.selected else Parting(None, None)
            # Both runs heard the same turns, so the store has the words of either side.
            told = [(event, receipts.witnesses(lens, event, 30) if event else []) for event in parting]
            nothing = f"{whatif.NO_DIFFERENCE[:-1]} on this day. Press → for a later one, or w for another policy."
            empty = (answer.trouble or why_empty(lens, needle, nothing)) if answer else busy
            scopes = cursor.scope is None and len(scope_names(lens, 2)) > 1

            def show() -> None:
                self._parting, self.rows.shows_scopes = parting, scopes
                self.rows.show(rows, safe.line(empty), anchor=bool(answer))
                notes = [f"/{safe.line(needle, 20)}"] if needle else []
                if answer:
                    notes += [f"{marks.count(len(found), 'slot')} would differ", busy]
                self.rows.caption(
                    f"What if {choice.label}: actual → would be", *notes, whatif.not_rerun(trial.erased_slots)
                )
                for pane, (event, witnesses) in zip((self.actual, self.would_be), told, strict=True):
                    _explain(pane, event, witnesses, palette, any(parting))

            return show

        return read


def _explain(
    pane: TextPane, event: Event | None, witnesses: list[receipts.Witness], palette: Palette, parted: bool
) -> None:
    pane.border_subtitle = receipts.heading(event, palette) if event else Text()
    if event:
        pane.write(
            event.seq,
            receipts.reason(event, palette),
            receipts.testimony(witnesses[-1:], palette, spaced=pane.size.width > 60),
        )
    else:
        pane.write(None, Text("This run decided nothing at that point." if parted else "", palette.muted))


def _matches(found: Difference, needle: str) -> bool:
    text = f"{found.scope} {found.slot} {found.actual} {found.would_be}".casefold() if needle else ""
    return all(word in text for word in needle.casefold().split())
