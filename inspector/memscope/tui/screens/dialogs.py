"""Small questions: pick from a list, type a line, or say yes or no."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from memscope.render import safe

_LISTED = 200


class Dialog(Vertical):
    def __init__(self, title: str, subtitle: str = "esc to close") -> None:
        super().__init__(classes="dialog")
        self.border_title, self.border_subtitle = Text(title), Text(subtitle)


class Picker(ModalScreen[int]):
    """Typing narrows the choices. Gives the position of the one that was picked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("down", "move('cursor_down')"),
        Binding("up", "move('cursor_up')"),
        Binding("pagedown", "move('page_down')"),
        Binding("pageup", "move('page_up')"),
    ]

    def __init__(self, title: str, choices: Sequence[str | Text]) -> None:
        super().__init__()
        self._title = title
        self._choices = [choice if isinstance(choice, Text) else Text(safe.line(choice)) for choice in choices]
        self._matching: list[int] = []
        self._options = OptionList()
        self._options.can_focus = False

    def compose(self) -> ComposeResult:
        with Dialog(self._title, "↑↓ move · enter pick · esc close"):
            yield Input(placeholder="Type to search")
            yield self._options

    def on_mount(self) -> None:
        self._narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def on_input_submitted(self) -> None:
        self._options.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active and event.option_index < len(self._matching):
            self.dismiss(self._matching[event.option_index])

    async def action_move(self, action: str) -> None:
        await self._options.run_action(action)

    def _narrow(self, typed: str) -> None:
        words = typed.casefold().split()
        found = (n for n, choice in enumerate(self._choices) if all(word in choice.plain.casefold() for word in words))
        # One that is typed in full comes first: "shop" means shop, though it is in bookshop too.
        self._matching = sorted(found, key=lambda n: self._choices[n].plain.casefold().split() != words)[:_LISTED]
        self._options.set_options([self._choices[n] for n in self._matching] or [Text("Nothing matches.", "dim")])
        self._options.highlighted = 0


class Prompt(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, title: str, placeholder: str, draft: str = "", *, replace_draft: bool = False) -> None:
        """With `replace_draft` the draft starts out selected, so that typing replaces it."""
        super().__init__()
        self._title, self._placeholder, self._draft, self._replace_draft = title, placeholder, draft, replace_draft

    def compose(self) -> ComposeResult:
        with Dialog(self._title):
            yield Input(self._draft, placeholder=self._placeholder, select_on_focus=self._replace_draft)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(event.value.strip())


class YesOrNo(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,n,q", "dismiss(False)"), Binding("y", "dismiss(True)")]
    DEFAULT_CSS = "YesOrNo Static { padding: 1 0; }"

    def __init__(self, title: str, words: str, yes: str) -> None:
        super().__init__()
        self._title, self._words, self._yes = title, words, yes

    def compose(self) -> ComposeResult:
        with Dialog(self._title, f"y {self._yes} · esc leave it"):
            yield Static(Text(self._words))
