"""What one file held before and after each call that wrote it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memscope_store.formats.chats.memory_writes import edits_in
from memscope_store.formats.markdown.transcripts import Writing
from memscope_store.formats.records import text_of


class Rewrite(NamedTuple):
    writing: Writing
    before: str | None
    after: str


class _Edit(NamedTuple):
    old: str
    new: str
    everywhere: bool


def versions(writings: Sequence[Writing], today: str | None) -> Iterator[Rewrite]:
    """An edit is left out if neither an earlier nor a later version shows what it was made to."""
    known = None
    for writing, worked_back in zip(writings, _worked_back(writings, today), strict=True):
        if writing.call.tool == "Write":
            known = text_of(writing.given.get("content"))
            yield Rewrite(writing, writing.original, known)
            continue
        for before in (writing.original, known, worked_back, ""):
            if before is not None and (after := _applied(_edits(writing), before)) is not None:
                yield Rewrite(writing, before, after)
                known = after
                break


def _worked_back(writings: Sequence[Writing], today: str | None) -> list[str | None]:
    """A subagent's calls do not record the file that they found. Undoing them from the next known version gives it."""
    found, text = [], today
    for writing in reversed(writings):
        if writing.original is not None or writing.call.tool == "Write":
            text = writing.original
        elif text is not None:
            undoing = [_Edit(new, old, everywhere) for old, new, everywhere in reversed(_edits(writing))]
            text = _applied(undoing, text)
        found.append(text)
    return found[::-1]


def _edits(writing: Writing) -> list[_Edit]:
    return [
        _Edit(
            text_of(edit.get("old_string")), text_of(edit.get("new_string")), edit.get("replace_all") in (True, "true")
        )
        for edit in edits_in(writing.given)
    ]


def _applied(edits: Sequence[_Edit], text: str) -> str | None:
    """None if an edit does not fit. An empty old string makes a new file."""
    for old, new, everywhere in edits:
        if old not in text:
            text = text.replace("\r\n", "\n")
        if old not in text or (text and not old):
            return None
        text = text.replace(old, new, -1 if everywhere else 1)
    return text
