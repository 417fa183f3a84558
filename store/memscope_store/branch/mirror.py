"""What a branch changed in the agent's instructions, and in their cost."""

from dataclasses import dataclass
from typing import NamedTuple

from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.branch.base import Base, memory_at
from memscope_store.branch.sharing import Sharing
from memscope_store.formats.markdown.model import Placed, Step
from memscope_store.formats.markdown.pairing import Tracker
from memscope_store.formats.markdown.reasons import slot_name
from memscope_store.formats.markdown.version_masking import as_stored, hide
from memscope_store.formats.records import text_of
from memscope_store.model.phrases import closed
from memscope_store.views.lens import Lens
from memscope_store.views.loading import Loading, tokens_given
from memscope_store.views.search.recall import sole_scope


@dataclass(frozen=True, slots=True)
class Edit:
    """One line of the Mirror, with the fields of a `Change` that hold outside a log."""

    scope: str
    slot: str
    kind: str
    now: str | None
    was: str | None
    line: str
    # From the repository's top. A removed line's number is the one that it had.
    file: str
    line_number: int


class Mirror(NamedTuple):
    edits: list[Edit]
    # Files that differ in no memory: in a heading, a comment, front matter, their order or their name.
    otherwise_changed: list[str]
    tokens_before: int
    tokens_now: int


class _Side(NamedTuple):
    scope: str
    # By their path from the repository's top.
    files: dict[str, bytes]
    tokens: int


def mirror(base: Base) -> Mirror:
    with memory_at(base.path) as lens:
        now = _side(lens)
    with base.viewing() as lens:
        before = _side(lens)
    if not (scope := now.scope or before.scope):
        raise InputError(f"--base compares Markdown memory, and {base.path} has none, now or at the base")
    tracker = Tracker()
    tracker.advance(Step(0, {name: hide(data).parsed for name, data in before.files.items()}))
    differing = {name for name in before.files | now.files if before.files.get(name) != now.files.get(name)}
    files = {name: hide(now.files[name]).parsed if name in now.files else None for name in differing}
    changes = [change for change in tracker.advance(Step(1, files)) if not change.copy_of]
    edits = [_edit(scope, change.before, change.after) for change in changes]
    told = {placed.file for change in changes for placed in (change.before, change.after) if placed}
    edits.sort(key=lambda edit: (edit.file, edit.line_number))
    return Mirror(edits, [mask(text_of(name)) for name in sorted(differing - told)], before.tokens, now.tokens)


def _side(lens: Lens | None) -> _Side:
    if not (lens and (project := Loading.of(lens).project)):
        return _Side("", {}, 0)
    sharing = Sharing(project.root)
    files = {
        sharing.path_of(name) or name: data for name, data in project.files.items() if not sharing.is_personal(name)
    }
    return _Side(sole_scope(lens), files, tokens_given(lens))


def _edit(scope: str, before: Placed | None, after: Placed | None) -> Edit:
    was, now = (as_stored(placed.block.text) if placed else None for placed in (before, after))
    placed = after or before
    assert placed
    if before and after:
        kind, line = "updated", f"Updated: now “{now}”, was “{was}”"
    else:
        kind, line = ("new", f"New: “{now}”") if after else ("pruned", f"Pruned: “{was}”")
    slot = as_stored(slot_name(placed, [each.block.text for each in (before, after) if each]))
    return Edit(scope, slot, kind, now, was, closed(line), mask(text_of(placed.file)), placed.block.line)
