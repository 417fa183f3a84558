"""A project's memory files through its commits, as one line of steps."""

import heapq
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memscope_store.base.times import DAY, SECOND, now
from memscope_store.formats.markdown import git_log, git_merges
from memscope_store.formats.markdown.blocks import parse
from memscope_store.formats.markdown.git import GitError, Repository
from memscope_store.formats.markdown.git_log import Commit, Edit, Naming
from memscope_store.formats.markdown.layouts import WHOLE_FOLDER
from memscope_store.formats.markdown.model import Step
from memscope_store.formats.markdown.projects import Project

_MAGIC = re.compile(r":\([^)]*\)|:[!^]")
_MOST_RENAMES, _MOST_DONORS = 20, 100
_MAY_HAVE_BEEN_MEMORY = (":(icase)*.md", "*.mdc", "*.markdown", "*.txt", "*rules")
# Of the lines of the larger file, as git has it.
_RENAMED_SHARE = 0.5
# A commit dated outside these had no clock.
_EARLIEST, _LATEST = 366 * DAY, 1000 * 365 * DAY


class History(NamedTuple):
    steps: list[Step]
    # Sentences that say what is missing from the steps, and why.
    notes: tuple[str, ...] = ()


def commits(repository: Repository, project: Project) -> list[Step]:
    """Oldest first, with names relative to the project's root. `history` also says what could not be read."""
    return history(repository, project).steps


def history(repository: Repository, project: Project) -> History:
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


def _line_of(repository: Repository, project: Project, head: str) -> list[Commit]:
    """The commits that changed a memory file, with only those edits, named as the project names them."""
    prefix = repository.prefix
    if not project.pathspecs:
        return []

    def name_of(path: str) -> str | None:
        name = path.removeprefix(prefix)
        return name if path.startswith(prefix) and project.holds(name) else None

    is_all = not prefix and WHOLE_FOLDER in project.pathspecs
    line = _touching(repository, head, [] if is_all else [_under(prefix, spec) for spec in project.pathspecs], name_of)
    if project.kind == "file":
        for name in project.files:
            line = _with_former_names(repository, line, name, name_of)
    return line


def _under(prefix: str, pathspec: str) -> str:
    magic = found.group() if (found := _MAGIC.match(pathspec)) else ""
    folder = prefix if "literal" in magic else re.sub(r"[][*?\\]", r"\\\g<0>", prefix)
    return f"{magic}{folder}{pathspec.removeprefix(magic)}"


def _touching(repository: Repository, tip: str, pathspecs: Sequence[str], name_of: Naming) -> list[Commit]:
    line = git_log.main_line(repository, tip, pathspecs, name_of)
    merges = [commit.id for commit in line if len(commit.parents) > 1]
    if not merges:
        return line
    brought = git_merges.branches(git_log.parents_of_all(repository, tip), tip)
    known = git_log.these_commits(repository, git_merges.brought_in(merges, brought), pathspecs, name_of)
    return [step for commit in line for step in git_merges.unfolded(commit, brought, known)]


def _with_former_names(repository: Repository, line: list[Commit], name: str, name_of: Naming) -> list[Commit]:
    """Put the file's life under earlier names before its own, all under today's name."""
    end = len(line)
    for _ in range(_MOST_RENAMES):
        births = [at for at in range(end) if name in line[at].edits and line[at].edits[name].before is None]
        if not births or not (birth := line[births[-1]]).parents:
            break
        former = _former_name(repository, birth, name)
        # Another of the project's files has its history told already.
        if former is None or name_of(former) not in (None, name):
            break
        earlier = _touching(repository, birth.parents[0], [f":(literal){former}"], {former: name}.get)
        others = [_without(commit, name) for commit in line[: births[-1]] if commit.edits.keys() != {name}]
        before = list(heapq.merge(earlier, others, key=lambda commit: commit.committed))
        line, end = before + line[births[-1] :], len(before)
    return line


def _former_name(repository: Repository, birth: Commit, name: str) -> str | None:
    """The file that gave up most of this one's lines. Git would miss a rename that also changed every bullet."""
    born = birth.edits[name].after
    whole = git_log.these_commits(repository, [birth.id], _MAY_HAVE_BEEN_MEMORY).get(birth.id, birth)
    donors = sorted(whole.edits.items(), key=lambda each: each[1].after is not None)
    donors = [(path, edit) for path, edit in donors if edit.before][:_MOST_DONORS]
    contents = git_log.blobs(repository, {blob for _, edit in donors for blob in (*edit, born) if blob})

    def gists(blob: str | None) -> set[str]:
        return {block.gist for block in parse(contents.get(blob or "", b"")).blocks}

    def share(edit: Edit) -> float:
        lost = gists(edit.before) - gists(edit.after)
        return len(lost & now_says) / max(len(gists(edit.before)), len(now_says), 1)

    now_says = gists(born)
    best, path = max(((share(edit), path) for path, edit in donors), default=(0.0, ""))
    return path if best >= _RENAMED_SHARE else None


def _without(commit: Commit, name: str) -> Commit:
    return commit._replace(edits={other: edit for other, edit in commit.edits.items() if other != name})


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
