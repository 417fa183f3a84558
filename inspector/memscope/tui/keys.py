"""Every key, once: the bindings, the help and the command palette are all made from this."""

from typing import NamedTuple


class Key(NamedTuple):
    keys: str
    label: str
    action: str
    does: str


SCREEN_KEYS = (
    Key("a", "a", "ask", "Ask why: paste a wrong reply, and see the memory behind it"),
    Key("left", "←", "step(-1)", "Back a day"),
    Key("right", "→", "step(1)", "Forward a day"),
    Key("shift+left,H", "H", "step(-7)", "Back a week"),
    Key("shift+right,L", "L", "step(7)", "Forward a week"),
    Key("home", "home", "first_day", "Go to the first day"),
    Key("end", "end", "last_day", "Go to the end of the log, and follow it live"),
    Key("d", "d", "pick_date", "Jump to a date"),
    Key("e", "e", "next_change(True)", "Go to the next change"),
    Key("E", "E", "next_change(False)", "Go to the previous change"),
    Key("m", "m", "mark", "Mark this day, to compare any other with it; or clear the mark"),
    Key("space", "space", "play", "Play or pause the replay"),
    Key("plus,equals_sign", "+", "speed(1)", "Play faster"),
    Key("minus", "-", "speed(-1)", "Play slower"),
    Key("1", "1", "tab('memory')", "Memory tab: slots, timelines and reasons"),
    Key("2", "2", "tab('log')", "Log tab: every decision"),
    Key("3", "3", "tab('brief')", "Brief tab: what the agent would be told, and was"),
    Key("4", "4", "tab('audit')", "Audit tab: conflicts, duplicates, secrets and stale facts"),
    Key("5", "5", "tab('rot')", "Rot tab: how the memory ages"),
    Key("w", "w", "what_if", "What if: see the memory under another policy"),
    Key("r", "r", "repair", "Repair: revert, confirm, settle, forget or erase; or show the fix"),
    Key("c", "c", "set_value", "Correct the slot: state its right value"),
    Key("u", "u", "judge('accept')", "Accept that a possibly outdated fact is outdated"),
    Key("x", "x", "judge('dismiss')", "Dismiss the doubt on a possibly outdated fact"),
    Key("slash", "/", "filter", "Filter the list; !word leaves rows out"),
    Key("f", "f", "pick_filter", "Pick a filter: a flag, decision, rule or role"),
    Key("o", "o", "order", "Sort slots by name, recent change or oldest"),
    Key("s", "s", "pick_scope", "Pick a scope"),
    Key("A", "A", "pick_agent", "Brief tab, on Markdown: pick the agent"),
    Key("p", "p", "pick_path", "Brief tab, on Markdown: pick the path that it works on"),
    Key("enter", "enter", "open", "Open the selected row: its decision, or its verbatim source"),
    Key("escape", "esc", "back", "Go back, or clear the filter"),
    Key("y", "y", "copy", "Copy the selected value or words"),
    Key("z", "z", "zoom", "Enlarge this pane, or put it back"),
    Key("i", "i", "expand_notice", "Read the whole caveat on this file's format, or bring back a hidden line"),
    Key("X", "X", "hide_notice", "Hide the format's caveat, or the demo's tour"),
    Key("t", "t", "app.switch_theme", "Switch between light and dark"),
    Key("question_mark,f1", "?", "help", "Show this help"),
    Key("colon", ": ctrl+p", "app.command_palette", "Find a command by name"),
    Key("q", "q ctrl+c", "app.quit", "Quit"),
)

LIST_KEYS = (
    Key("down,j", "j ↓", "move(1)", "Next row"),
    Key("up,k", "k ↑", "move(-1)", "Previous row"),
    Key("pagedown,ctrl+d", "pgdn", "page(1)", "Next page"),
    Key("pageup,ctrl+u", "pgup", "page(-1)", "Previous page"),
    Key("g", "g", "edge(False)", "First row"),
    Key("G", "G", "edge(True)", "Last row"),
)

OTHER_KEYS = (
    Key("tab", "tab", "", "Next pane"),
    Key("v", "v", "", "On a reading: overlay what the other operators would have believed"),
    Key("b", "b", "", "In a source: switch between its text and its bytes"),
)
