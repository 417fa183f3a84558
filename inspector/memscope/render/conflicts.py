"""Two facts at odds: which is the later, and the words behind each."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from memscope.render import marks, receipts, safe
from memscope.render.palette import Palette
from memscope_store.model.answers import Fact
from memscope_store.model.phrases import closed
from memscope_store.views.conflicts.recorded import CONTESTED, CONTRADICTED, DOUBTED, Conflict, words_alike
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.sources import excerpt

_VERDICTS = {
    CONTRADICTED: "The later memory contradicts the earlier, and never replaced it.",
    DOUBTED: "The later statement may replace the earlier. Nothing was retired.",
    CONTESTED: "Both were said in one conversation, so neither replaced the other.",
}
_INDENT = " " * len("earlier ")


def account(lens: Lens, conflict: Conflict, palette: Palette, *, roomy: bool) -> list[Text]:
    """The verdict, then each side with its receipt."""
    lines = [_headline(conflict, _VERDICTS[conflict.kind], palette)]
    for label, party in (("earlier", conflict.earlier), ("later", conflict.later)):
        if fact := fact_by_id(lens, party.fact):
            lines += [Text()] * roomy + _side(lens, label, fact, palette, roomy=roomy)
    if conflict.ground:
        ground = f"memscope inferred this from the later one's words: {safe.line(conflict.ground)}."
        lines += [Text()] * roomy + [Text(ground, palette.muted)]
    return lines


def summary(lens: Lens, conflict: Conflict, palette: Palette) -> list[Text]:
    """One sentence, for a pane that is explaining something else."""
    earlier, later = (fact_by_id(lens, party.fact, receipts=False) for party in (conflict.earlier, conflict.later))
    if not (earlier and later):
        return []
    verb = {CONTRADICTED: "contradicts", DOUBTED: "may replace", CONTESTED: "contests"}[conflict.kind]
    words = closed(f"The later “{safe.line(later.value, 200)}” {verb} the earlier “{safe.line(earlier.value, 200)}”")
    return [_headline(conflict, words, palette)]


def told_apart(values: Sequence[str], width: int) -> list[str]:
    """Where sentences do not fit, the words that they all open with give way to those that differ."""
    shared = words_alike(values)
    if len(set(values)) < 2 or not shared or max(map(cell_len, values)) <= width:
        return list(values)
    return [f"…{value.split(' ', shared)[-1]}" for value in values]


def keeping_difference(value: str, alike: int, width: int) -> str:
    """A sentence that does not fit loses the end of its first `alike` words, which its rival has too."""
    *opening, rest = value.split(" ", alike)
    differing = rest.partition(" ")[0]
    if cell_len(value) <= width or not opening or cell_len(" ".join([*opening, differing])) < width - 2:
        return value
    room = max(width - cell_len(rest) - len("… "), width // 3)
    return f"{set_cell_size(' '.join(opening), room).rstrip()}… {rest}"


def _headline(conflict: Conflict, words: str, palette: Palette) -> Text:
    if conflict.kind == CONTRADICTED:
        return Text.assemble((f"{marks.CONFLICT} ", f"bold {palette.gated}"), words)
    return Text.assemble(("? ", f"bold {palette.warning}"), words)


def _side(lens: Lens, label: str, fact: Fact, palette: Palette, *, roomy: bool) -> list[Text]:
    name = f"{slot}: " if (slot := marks.slot_name(fact)) else ""
    stated = Text.assemble(
        (label.ljust(len(_INDENT)), f"bold {palette.accent}"),
        (f"{marks.when(fact.since, '%Y-%m-%d')}  {name}", palette.muted),
        (safe.line(fact.value, 600), "bold"),
    )
    if not (fact.receipt and (found := excerpt(lens, fact.receipt, 60 if roomy else 0))):
        return [stated, Text(f"{_INDENT}No receipt: the file kept no source for this.", palette.muted)]
    inferred = " · link inferred" * (fact.receipt.basis == "inferred")
    origin = Text.assemble(
        (f"{_INDENT}{fact.receipt.role} · source {fact.receipt.source} ", palette.muted),
        receipts.hash_check(found.intact, palette),
        (inferred, palette.warning),
    )
    quote = Text(safe.line(found.quote), palette.span)
    if not roomy:
        # One line, so that the other side stays in sight.
        return [stated, Text.assemble(origin, " “", quote, "”", no_wrap=True, overflow="ellipsis")]
    before, after = ((safe.line(text), palette.muted) for text in (found.before, found.after))
    return [stated, origin, Text.assemble(_INDENT, before, quote, after)]
