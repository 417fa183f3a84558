"""Where a report may go, and saving it as privately as a store."""

import os
import tempfile
from pathlib import Path

from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location, file_of, is_same_file

SUFFIXES = (".md", ".html")


def check_destination(path: Path, memory: Location) -> None:
    from memscope_store.formats.markdown.destinations import would_be_memory

    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} must end in {' or '.join(SUFFIXES)}, to say which kind of report to write")
    if is_same_file(memory, path) or would_be_memory(path, file_of(memory)):
        raise InputError(f"{path} would be read as memory. Choose another place for the report, or .html")


def save(path: Path, text: str) -> None:
    """Whole or not at all. A file or link of that name is replaced, and never written through."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".memscope-") as folder:
            draft = Path(folder, "report")
            draft.touch(0o600)
            draft.write_text(text, "utf-8")
            os.replace(draft, path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
