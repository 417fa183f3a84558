"""Lines that give a version or a package manager that the project's manifests and lock files contradict."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.formats.markdown import git_log
from memscope_store.formats.markdown.git import GitError
from memscope_store.formats.records import text_of
from memscope_store.model.phrases import short
from memscope_store.views.audit import MISMATCH
from memscope_store.views.audit.markdown import claims, manifests
from memscope_store.views.audit.markdown.citations import SHALLOW
from memscope_store.views.audit.markdown.claims import Claim
from memscope_store.views.audit.markdown.dead_references import UNCOMMITTED, told_commit
from memscope_store.views.audit.markdown.gone import places
from memscope_store.views.audit.markdown.manifests import OWN
from memscope_store.views.audit.markdown.tree import Removal, Tree
from memscope_store.views.audit.markdown.workspace import Workspace, cause_of
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.conflicts import lines
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.fixes import correction

_WHAT = "Versions and package managers"


class _Wrong(NamedTuple):
    memory: Memory
    said: str
    truth: str
    # The commit after which the line no longer held, if it ever did and that is committed.
    change: Removal | None
    # A pattern, and what to put in its place.
    mend: tuple[str, str] | None = None
    is_uncommitted: bool = False


def mismatches(survey: Survey) -> Iterator[Flaw]:
    workspace = Workspace.of(survey)
    if not workspace.project:
        survey.could_not_run(MISMATCH, _WHAT, workspace.why_no_project)
        return
    found: defaultdict[int, dict[str, _Wrong]] = defaultdict(dict)
    standing = [memory for memory in survey.markdown if not (lines.is_history(memory) or lines.is_in_a_skill(memory))]
    try:
        if workspace.tree.repository.is_shallow:
            survey.could_not_run(MISMATCH, "Most versions and package managers", SHALLOW)
        for wrong in (*_versions(workspace, standing), *_managers(survey, workspace, standing)):
            if not lines.is_example(survey.lens, wrong.memory):
                found[wrong.memory.id][wrong.said] = wrong
    except GitError as error:
        survey.could_not_run(MISMATCH, _WHAT, cause_of(error))
    yield from (_flaw(workspace, list(each.values())) for each in found.values())


def _versions(workspace: Workspace, memories: Sequence[Memory]) -> Iterator[_Wrong]:
    tree, declared = workspace.tree, defaultdict[str, list[tuple[str, str]]](list)
    for path in sorted(filter(manifests.has_versions, tree.files), key=lambda path: (path.count("/"), path)):
        for name, wanted in manifests.versions(path, tree.read(path)):
            if name == OWN or claims.key(name):
                declared[claims.key(name)].append((path, wanted))
    history = cache(lambda path: _history(tree, path))
    for memory in memories:
        folder, settled, said = workspace.folder_of(memory), set[int](), list(claims.version_claims(memory.text))
        for claim in said:
            is_a_sample = claim.name == OWN and lines.shape_of(memory) == "code"
            if claim.start in settled or is_a_sample or claim.name not in declared:
                continue
            settled.add(claim.start)
            bearing = _bearing(claim, folder, declared[claim.name])
            # A line that also gives the right version compares the two.
            numbers = {each.number for each in said if each.name == claim.name}
            if not any(claims.allows(wanted, number) for _, wanted in bearing for number in numbers):
                judged = (_judged(memory, claim, path, wanted, history(path)) for path, wanted in bearing[:3])
                yield from islice(filter(None, judged), 1)


def _bearing(claim: Claim, folder: str, declared: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """The manifests of the line's own folder and those above it, the nearest first; then those below."""
    above = [each for each in reversed(declared) if folder.startswith(_folder(each[0]))]
    below = [each for each in declared if each[0].startswith(folder) and _folder(each[0]) != folder]
    if claim.is_least:
        # "18+" is wrong only where the project turns 18 away, which a pin or a dependency's range does not.
        return [each for each in above + below if claim.name in claims.RUNTIMES and each[1].startswith(">")]
    return above + below if above or claim.name != OWN else []


def _folder(path: str) -> str:
    return "".join(path.rpartition("/")[:2])


_History = list[tuple[git_log.Commit, list[tuple[str, str]]]]


def _history(tree: Tree, path: str) -> _History:
    """What the manifest asked for after each commit, the latest first."""
    commits = git_log.main_line(tree.repository, tree.head, [f":(literal){path}"])
    edited = [(commit, commit.edits[path].after or "") for commit in reversed(commits) if path in commit.edits]
    blobs = git_log.blobs(tree.repository, {blob for _, blob in edited if blob})
    return [(commit, manifests.versions(path, blobs.get(blob, b""))) for commit, blob in edited]


def _judged(memory: Memory, claim: Claim, path: str, wanted: str, history: _History) -> _Wrong | None:
    claimed, lowest = claims.parsed(claim.number), claims.least(wanted)
    if not any(lowest):
        return None
    change, held, was_named = None, False, False
    for commit, asked in history:
        ranges = [each for name, each in asked if claims.key(name) == claim.name]
        held = held or any(claims.allows(each, claim.number) for each in ranges)
        if was_named := any(claims.least(each)[: len(claimed)] == claimed for each in ranges):
            break
        if not held:
            change = Removal.of(commit)
    # A number that the manifest never had may be a count, a file's own version, or when a feature came.
    if not was_named:
        is_near = abs(claimed[0] - lowest[0]) <= 2 and lines.shape_of(memory) != "code"
        is_a_version = (
            "current" in memory.text[: claim.start].lower() or (claimed[:1] == lowest[:1] and any(claimed[2:]))
            if claim.name == OWN
            else "." in claim.number or claim.written[0].isupper()
        )
        if not (is_near and is_a_version):
            return None
    new = ".".join(map(str, lowest[: len(claimed)]))
    # What follows a release's number describes that release.
    is_plain = claim.name != OWN or len(memory.text) - claim.start < len(claim.number) + 5
    lead = memory.text[max(claim.start - 4, 0) : claim.start]
    mended = (re.escape(lead + claim.number) + r"(?!\.?\d)", lead + new) if is_plain else None
    truth = f"{path} has {short(wanted)}"
    return _Wrong(memory, claim.written, truth, change if held else None, mended, held and not change)


def _managers(survey: Survey, workspace: Workspace, memories: Sequence[Memory]) -> Iterator[_Wrong]:
    tree, replaced = workspace.tree, cache(lambda folder, manager: _replaced(workspace.tree, folder, manager))
    after_a_cd = set()
    for block in workspace.code_blocks:
        moves = next((place for place, memory in enumerate(block) if re.search(r"\bcd ", memory.text)), len(block))
        after_a_cd |= {memory.id for memory in block[moves:]}
    for memory in (memory for memory in memories if memory.id not in after_a_cd):
        for mention in claims.manager_claims(memory.text):
            found = replaced(workspace.folder_of(memory), mention.name)
            if not found or claims.ELSEWHERE.search(memory.text):
                continue
            old, new, rival, change = found
            # A sentence written after the change knows of it, and is about another project or the package's users.
            if change and (memory.since or 0) > change.at * times.SECOND and lines.shape_of(memory) != "code":
                continue
            # The words around it may name a part of the project that still has this manager.
            around = " ".join((memory.text, lines.lead_in(survey.lens, memory), *lines.headings_of(memory))).lower()
            parts = [
                path.lower().split("/")[-2] for path in tree.paths.ending_in(posixpath.basename(old)) if "/" in path
            ]
            if re.search(rf"\b{rival}\b", memory.text.lower()) or any(part in around for part in parts):
                continue
            calls = re.findall(rf"\b{mention.written}\b( run | install(?! *[\w-]))?", memory.text)
            mend = (rf"\b{mention.written}\b", rival) if all(calls) and rival in claims.LOCKS[0].values() else None
            yield _Wrong(
                memory, mention.name, f"{new}, which is {rival}'s, took the place of {old}", change, mend, not change
            )


def _replaced(tree: Tree, folder: str, manager: str) -> tuple[str, str, str, Removal | None] | None:
    """The manager's lock file, the one in its place and whose that is, and the commit that took the first."""
    locks = next(family for family in claims.LOCKS if manager in family.values())
    for place in places("lock", folder):
        base = _folder(place)
        if not (present := {name: file for file, name in locks.items() if tree.has(base + file)}):
            continue
        own = [base + file for file, name in locks.items() if name == manager]
        if manager in present or len(present) > 1:
            return None
        commits = git_log.main_line(tree.repository, tree.head, [f":(literal){path}" for path in own])
        if not (commits and commits[-1].edits):
            return None
        (old, edit), *_ = (last := commits[-1]).edits.items()
        [(rival, file)] = present.items()
        return old, base + file, rival, None if edit.after else Removal.of(last)
    return None


def _flaw(workspace: Workspace, found: Sequence[_Wrong]) -> Flaw:
    memory, told = found[0].memory, []
    for each in found:
        when = UNCOMMITTED if each.is_uncommitted else ""
        if each.change:
            when = f". They have disagreed since {told_commit(each.change)}"
        told.append(f"says {each.said}, but {each.truth}{when}")
    reason = mask(text_of(f"{lines.place_of(memory)} {'. It also '.join(told)}."))

    def mended(line: bytes) -> bytes:
        text = line.decode(errors="surrogateescape")
        for pattern, new in filter(None, (each.mend for each in found)):
            text = re.sub(pattern, new.replace("\\", r"\\"), text)
        return text.encode(errors="surrogateescape")

    fix = workspace.patch([memory], mended) if all(each.mend for each in found) else None
    began = [
        max(each.change.at * times.SECOND if each.change else 0, memory.since or 0)
        for each in found
        if not each.is_uncommitted
    ]
    about = (memory.text, sorted(each.said for each in found))
    fix = fix or correction(lines.file_of(memory), lines.line_of(memory))
    return Flaw(
        MISMATCH, memory.scope, reason, (memory.id,), len(told), about, fix, since=min(began, default=0) or None
    )
