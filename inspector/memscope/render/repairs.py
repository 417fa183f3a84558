"""A repair's preview, for the command and the inspector."""

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope_store.repair.applying import Preview

_LISTED = 12
_IRREVERSIBLE = (
    "This cannot be undone. A tombstone stays, so that the same turn is not imported again; "
    "it can still confirm an exact guess of that turn."
)


def preview_lines(preview: Preview, palette: Palette) -> list[Text]:
    lines = [
        Text.assemble(
            marks.decision(decision.decision, palette),
            (f"  {safe.line(name, 40)}  ", "bold"),
            safe.line(decision.reason, 400),
        )
        for _, name, decision in preview.steps[:_LISTED]
    ]
    if (more := len(preview.steps) - _LISTED) > 0:
        lines.append(Text(f"…and {marks.count(more, 'more decision')}.", palette.muted))
    if reach := preview.erasure:
        masked = f", and masks the value in {marks.count(reach.mentions, 'other turn')}" * bool(reach.mentions)
        lines.append(
            Text(
                f"Erases {marks.count(reach.observations, 'observation')} in {marks.count(reach.sources, 'turn')}, "
                f"with their reasons and their lines in recorded briefs{masked}."
            )
        )
        if reach.left:
            names = ", ".join(safe.line(name, 40) for name in reach.left[:_LISTED]) + ", …" * (
                len(reach.left) > _LISTED
            )
            lines.append(Text(f"These slots have the same words as their own, and keep them: {names}", palette.warning))
        lines.append(Text(_IRREVERSIBLE, f"bold {palette.warning}"))
    return lines
