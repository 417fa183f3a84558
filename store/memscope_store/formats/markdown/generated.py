"""The lines that a program rewrites, as claude-mem does. An agent is given them, so today's can be searched.

They have no history, since every rewriting would be news, and no audit, since no one can mend them there.
"""

from collections.abc import Iterator
from hashlib import sha256

from memscope_store.base.masking import mask
from memscope_store.formats.markdown import reasons
from memscope_store.formats.markdown.blocks import parse
from memscope_store.formats.markdown.model import Placed
from memscope_store.formats.markdown.projects import Project
from memscope_store.formats.markdown.version_masking import as_stored, hide
from memscope_store.formats.records import Entry, Version, text_of


def versions(project: Project, at: int | None) -> Iterator[Version]:
    for name, data in project.files.items():
        if not parse(data).generated:
            continue
        hidden, file, entries = hide(data), mask(text_of(name)), {}
        reason = f"A program wrote this in a generated block of {file}, and may rewrite it at any time."
        for block in parse(hidden.parsed).generated:
            headings = list(map(as_stored, block.headings))
            marks = {"headings": headings, "shape": block.shape, "last_line": block.last_line, "generated": True}
            origin = {"file": file, "line": block.line, "commit": None}
            detail = {"markdown": marks | project.marks_of(name, block), "origin": origin}
            key, text = sha256(ascii(("generated", name, block.gist)).encode()).hexdigest()[:16], as_stored(block.text)
            slot = as_stored(reasons.slot_name(Placed(name, block), [block.text]))
            entries[key] = Entry(key, text, slot, reasons.UNAGED, reason, block.start, block.end, detail, True)
        yield Version(("generated", name, sha256(hidden.stored).hexdigest()), hidden.stored, at, (*entries.values(),))
