"""A project's memory files through its commits, as one line of steps."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memscope_store.base.times import DAY, SECOND, now
from memscope_store.formats.markdown import git_log, git_merges
from memscope_store.formats.markdown.git import GitError, Repository
from memscope_store.formats.markdown.git_log import Commit
from memscope_store.formats.markdown.model import Step

if TYPE_CHECKING:
    from memscope_store.formats.markdown.projects import Project

_MAGIC = re.compile(r":\([^)]*\)|:[!^]")
_MOST_RENAMES = 20
# A commit dated outside these had no clock.
_EARLIEST, _LATEST = 366 * DAY, 1000 * 365 * DAY


class History(NamedTuple):
    steps: list[Step]
    # Sentences that say what is missing from the steps, and why.
    notes: tuple[str, ...] = ()


def commits(repository: Repository, project: "Project") -> list[Step]:
    """Oldest first, with names relative to the project's root. `history` also says what could not be read."""
    return history(repository, project).steps


def history(repository: Repository, project: "Project") -> History:
    try:
        head = repository.head()
        if head is None:
            return History([], ("This git repository has no commits yet.",))
        line = _line_of(repository, project, head)
        wanted = {edit.after for commit in line for edit in commit.edits.values() if edit.after}
        contents = git_log.blobs(repository, wanted)
    except GitError as error:
        return History([], (str(error),))
    notes = []
    if repository.is_shallow:
        notes.append(
            "This is a shallow clone, so a line may be older than it looks; git fetch --unshallow gets the rest."
        )
    if lacking := len(wanted) - len(contents):
        notes.append(
            f"This clone lacks {lacking} of the {len(wanted)} versions of the memory files, and memscope fetches "
            "nothing, so a line may be older than it looks."
        )
    return History(list(_steps(line, contents, repository.is_shallow)), tuple(notes))


def _line_of(repository: Repository, project: "Project", head: str) -> list[Commit]:
    """The commits that changed a memory file, with only those edits, named as the project names them."""
    prefix = repository.prefix
    if not project.pathspecs:
        return []

    def name_of(path: str) -> str | None:
        name = path.removeprefix(prefix)
        return name if path.startswith(prefix) and project.holds(name) else None

    line = _touching(repository, head, [_under(prefix, spec) for spec in project.pathspecs], name_of)
    if project.kind == "file":
        for name in project.files:
            line = _with_former_names(repository, line, name)
    return line


def _under(prefix: str, pathspec: str) -> str:
    magic = found.group() if (found := _MAGIC.match(pathspec)) else ""
    folder = prefix if "literal" in magic else re.sub(r"[][*?\\]", r"\\\g<0>", prefix)
    return f"{magic}{folder}{pathspec.removeprefix(magic)}"


def _touching(
    repository: Repository, tip: str, pathspecs: Sequence[str], name_of: Callable[[str], str | None]
) -> list[Commit]:
    def named(found: Sequence[Commit]) -> list[Commit]:
        renamed = (
            commit._replace(edits={name: edit for path, edit in commit.edits.items() if (name := name_of(path))})
            for commit in found
        )
        return [commit for commit in renamed if commit.edits]

    line = named(git_log.main_line(repository, tip, pathspecs))
    merges = [commit.id for commit in line if len(commit.parents) > 1]
    if not merges:
        return line
    brought = git_merges.branches(git_log.parents_of_all(repository, tip), tip)
    behind = git_log.these_commits(repository, git_merges.brought_in(merges, brought), pathspecs)
    known = {commit.id: commit for commit in named(list(behind.values()))}
    return [step for commit in line for step in git_merges.unfolded(commit, brought, known)]


def _with_former_names(repository: Repository, line: list[Commit], name: str) -> list[Commit]:
    """Put the file's life under earlier names before its own, all under today's name."""
    path = repository.prefix + name
    for _ in range(_MOST_RENAMES):
        birth = next((commit for commit in line if name in commit.edits), None)
        if birth is None or birth is not line[0] or not birth.parents:
            break
        try:
            former = git_log.former_name(repository, birth, path)
        except GitError:
            # Telling a rename takes blobs, which a partial clone may lack.
            break
        if former is None:
            break
        path = former
        earlier = _touching(repository, birth.parents[0], [f":(literal){path}"], {path: name}.get)
        if not earlier:
            break
        line = earlier + line
    return line


def _steps(line: Sequence[Commit], contents: dict[str, bytes], is_shallow: bool) -> Iterator[Step]:
    unread: dict[str, str | None] = {}
    for commit, at in zip(line, _times(line), strict=True):
        follows_gap = bool(unread)
        unread |= {name: edit.after for name, edit in commit.edits.items()}
        # Half of a commit would turn a move into a removal, so it waits until every file can be read.
        if any(blob and blob not in contents for blob in unread.values()):
            continue
        files = {name: contents[blob] if blob else None for name, blob in unread.items()}
        unread = {}
        found = follows_gap or (is_shallow and not commit.parents)
        yield Step(at, files, commit=commit.id, author=commit.author, message=commit.subject, found=found)


def _times(line: Sequence[Commit]) -> Iterator[int]:
    """When each was written or, if that would run backwards, when it was committed, or with the one before it."""
    present = now()
    # One commit from a clock that ran ahead must not drag all later ones with it.
    latest = min(max(present, line[-1].committed * SECOND), _LATEST) if line else present
    plausible = [
        [at for at in (commit.authored * SECOND, commit.committed * SECOND) if _EARLIEST <= at <= latest]
        for commit in line
    ]
    clock = next((times[0] for times in plausible if times), present)
    for times in plausible:
        clock = next((at for at in times if at >= clock), clock)
        yield clock
