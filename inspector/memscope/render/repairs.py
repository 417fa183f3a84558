"""A repair's preview and an erasure's report, for the command and the inspector."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from memscope.render import marks, safe
from memscope.render.palette import Palette
from memscope_store.base.quoting import shell_word
from memscope_store.repair.applying import Preview
from memscope_store.repair.erasing import Reach
from memscope_store.repair.remainders import Cause, Remainder

_LISTED, _LISTED_PLACES, _LISTED_COMMANDS = 12, 8, 3
_LOUD = Cause.UNEXPLAINED, Cause.HELD_OPEN
_NOT_SOUGHT = "It cannot find the same thing in other words or encodings, nor a short value in another scope."
_IRREVERSIBLE = (
    "This cannot be undone. A tombstone stays, with each turn's time, session and speaker, so that the same turn is "
    "not imported again; it can still confirm an exact guess of that turn."
)
_SCOPE_GOES = (
    "This cannot be undone. The scope's name goes too, and only the number of its rows stays. So nothing keeps the "
    "same turns or memories from being ingested again: remove them where they came from."
)


def preview_lines(preview: Preview, palette: Palette, store: Path) -> list[Text]:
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
    lines += notes(preview, palette)
    if reach := preview.erasure:
        lines += _reach_lines(reach, palette)
        lines.append(Text(_SCOPE_GOES if reach.is_whole_scope else _IRREVERSIBLE, f"bold {palette.warning}"))
        if preview.remainders:
            lines += [Text("This will remain:", "bold"), *_remainder_lines(preview.remainders, palette, store)]
    return lines


def notes(preview: Preview, palette: Palette) -> list[Text]:
    """What the decisions alone do not make plain."""
    if preview.every_value > 1:
        return [Text(f"This takes all {preview.every_value:,} values of the slot. --value takes one.", palette.warning)]
    if preview.passage_turns:
        return [Text(f"Recall stops giving passages from the user's {marks.count(preview.passage_turns, 'turn')}.")]
    return []


def report_lines(remainders: Sequence[Remainder], palette: Palette, store: Path) -> list[Text]:
    if not remainders:
        return [Text("Erased. A search of the whole file found none of it."), Text(_NOT_SOUGHT, palette.muted)]
    failed = any(remainder.cause in _LOUD for remainder in remainders)
    heading = "The erase is incomplete. A search of the file found:" if failed else "Erased, but this remains:"
    return [Text(heading, "bold"), *_remainder_lines(remainders, palette, store)]


def _reach_lines(reach: Reach, palette: Palette) -> Iterator[Text]:
    observations, turns = marks.count(reach.observations, "observation"), marks.count(reach.sources, "turn")
    copies = {
        "other turn": reach.mentions,
        "recorded brief": reach.briefs,
        "recorded recall": reach.recalls,
        "session or speaker name": reach.names,
    }
    elsewhere = ", ".join(marks.count(number, noun) for noun, number in copies.items() if number)
    also = f"; and {'' if reach.is_whole_scope else 'copies in '}{elsewhere}" if elsewhere else ""
    yield Text(f"Erases {observations} in {turns}, with their reasons{also}.")
    if reach.marred:
        yield Text(f"These slots stay, but have words masked in a receipt: {_listed(reach.marred)}", palette.warning)


def _remainder_lines(remainders: Sequence[Remainder], palette: Palette, store: Path) -> Iterator[Text]:
    for cause in Cause:
        if not (found := [remainder for remainder in remainders if remainder.cause is cause]):
            continue
        places = _listed(remainder.place for remainder in found)
        line = Text(f"- {cause.value}: {places}", "bold red" if cause in _LOUD else palette.warning)
        commands = list(dict.fromkeys(remainder.options for remainder in found if remainder.options))
        for options in commands[:_LISTED_COMMANDS]:
            words = "memscope", "forget", str(store), *options, "--erase"
            line.append(f"\n    {' '.join(map(shell_word, words))}", palette.muted)
        if (more := len(commands) - _LISTED_COMMANDS) > 0:
            line.append(f"\n    …and {marks.count(more, 'more command')} of that kind", palette.muted)
        if any("--session" in options for options in commands[:_LISTED_COMMANDS]):
            line.append("\n    --session takes all of that session, and not only these words.", palette.muted)
        yield line


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _LISTED_PLACES
    return ", ".join(safe.line(name, 60) for name in distinct[:_LISTED_PLACES]) + (
        f" and {more:,} more" if more > 0 else ""
    )
