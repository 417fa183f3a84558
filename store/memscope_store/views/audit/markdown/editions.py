"""Tell a credential from another of the same length in its place, by nothing that is made from either.

A baseline is committed, and any digest in it would let a weak password be guessed offline.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from memscope_store.formats.markdown.git import GitError, Repository
from memscope_store.formats.markdown.version_masking import hide
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Survey

_STARS = re.compile(rb"\*{4,}")


def edition(survey: Survey, file: str, masked: str) -> object:
    """How many values of that length git has seen in the file. For one that it has not, when the file was saved."""
    workspace = Workspace.of(survey)
    if not workspace.project:
        return None
    if (key := (edition, file)) not in survey.lens.worked_out:
        now = _hidden_in([workspace.project.files.get(file, b"")])
        survey.lens.worked_out[key] = now, _hidden_in(_committed(workspace.repository, file))
    lengths = set(map(len, _STARS.findall(masked.encode())))
    now, committed = (
        {value for value in values if len(value) in lengths or lengths.isdisjoint(map(len, values))}
        for values in survey.lens.worked_out[key]
    )
    if not now <= committed:
        with suppress(OSError):
            return "saved", (workspace.project.root / file).stat().st_mtime_ns
    return len(committed) if len(committed) > 1 else None


def _committed(repository: Repository | None, file: str) -> list[bytes]:
    """A shallow clone cannot tell what stood there before."""
    if not repository or repository.is_shallow:
        return []
    path = repository.prefix + file
    try:
        commits = repository.run("rev-list", "--full-history", "HEAD", "--", f":(literal){path}").decode().split()
        return repository.blobs([f"{commit}:{path}" for commit in commits])
    except GitError:
        return []


def _hidden_in(versions: Sequence[bytes]) -> set[bytes]:
    found = set()
    for data in dict.fromkeys(versions):
        # Without its NULs, a wide encoding's stars are a run too.
        plain, stored = (each.replace(b"\0", b"") for each in (data, hide(data).stored))
        found |= {value for run in _STARS.finditer(stored) if (value := plain[run.start() : run.end()]) != run[0]}
    return found
