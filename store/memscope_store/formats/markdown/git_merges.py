"""Puts a branch's own commits in the place of the merge that brought them in, where that keeps history one line."""

from collections.abc import Mapping, Sequence

from memscope_store.formats.markdown.git_log import Commit, Edit

# A merge nested deeper than this is credited as it stands.
_DEEPEST = 100
_SUBJECTS_QUOTED = 3


def branches(parents: Mapping[str, Sequence[str]], tip: str) -> dict[str, list[str]]:
    """For each merge, the commits that it was first to bring in, along their own first parents, oldest first."""
    brought: dict[str, list[str]] = {}
    claimed: set[str] = set()

    def claim(commit: str) -> list[str]:
        line = []
        while commit in parents and commit not in claimed:
            claimed.add(commit)
            line.append(commit)
            commit = next(iter(parents[commit]), "")
        return line[::-1]

    waiting = claim(tip)[::-1]
    while waiting:
        commit = waiting.pop()
        if len(parents[commit]) > 1:
            brought[commit] = [each for parent in parents[commit][1:] for each in claim(parent)]
            waiting += reversed(brought[commit])
    return brought


def brought_in(merges: Sequence[str], brought: Mapping[str, Sequence[str]]) -> list[str]:
    """Every commit behind these merges, with those of merges within them."""
    found: list[str] = []
    waiting = list(merges)
    while waiting:
        branch = brought.get(waiting.pop(), ())
        found += branch
        waiting += branch
    return found


def unfolded(
    commit: Commit, brought: Mapping[str, Sequence[str]], known: Mapping[str, Commit], depth: int = 0
) -> list[Commit]:
    """Commits that together make the same edits as this one, and name who really made them."""
    if depth > _DEEPEST:
        return [commit]
    branch = [known[name] for name in brought.get(commit.id, ()) if name in known]
    # A merge of the main line into the branch only repeats what the main line has already told.
    own = [each for each in branch if len(each.parents) < 2 or brought.get(each.id)]
    steps = [step for each in own for step in unfolded(each, brought, known, depth + 1)]
    if steps and _net_edits(steps) == commit.edits:
        return steps
    return [_credited(commit, [step for step in steps if step.edits.keys() & commit.edits.keys()])]


def _net_edits(steps: Sequence[Commit]) -> dict[str, Edit] | None:
    """None if one of the steps does not start where the last one ended."""
    net: dict[str, Edit] = {}
    for step in steps:
        for path, edit in step.edits.items():
            so_far = net.get(path, Edit(edit.before, edit.before))
            if so_far.after != edit.before:
                return None
            net[path] = Edit(so_far.before, edit.after)
    return {path: edit for path, edit in net.items() if edit.before != edit.after}


def _credited(merge: Commit, writers: Sequence[Commit]) -> Commit:
    """Both sides changed a file, so only the merge has the result. The branch still says who wrote it, and why."""
    if not writers:
        return merge
    authors = dict.fromkeys(writer.author for writer in writers)
    subjects = list(dict.fromkeys(writer.subject for writer in writers))
    if len(subjects) > _SUBJECTS_QUOTED:
        subjects = [merge.subject]
    return merge._replace(
        id=writers[0].id if len(writers) == 1 else merge.id,
        author=next(iter(authors)) if len(authors) == 1 else merge.author,
        subject="; ".join(subjects),
    )
