"""Of the things that lines name, those that existed when the line was written and are gone."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memscope_store.base.times import SECOND
from memscope_store.formats.markdown import git_log
from memscope_store.formats.markdown.agents.planning import folders_down_to
from memscope_store.views.audit.markdown import manifests
from memscope_store.views.audit.markdown.mentions import Kind, Mention
from memscope_store.views.audit.markdown.tree import Death, Paths, Removal, Tree


class Citation(NamedTuple):
    fact: int
    mention: Mention
    # The folder of the line's file, under the repository's top, with its last slash.
    folder: str
    # Each commit that wrote the line, back through the edits that kept this mention. The latest first.
    births: tuple[str, ...]


class Gone(NamedTuple):
    citation: Citation
    # The path that was meant, or the manifest that had the command.
    path: str
    death: Death
    is_uncommitted: bool = False
    # A diagram shows it, and it was not there even then.
    never_was: bool = False


def places(name: str, folder: str) -> list[str]:
    """Where a path may be meant: from the file's folder, or one above it. The nearest first."""
    found = (posixpath.normpath(above + name) for above in reversed(list(folders_down_to(folder))))
    return [path for path in dict.fromkeys(found) if path.partition("/")[0] not in ("..", ".", ".git")]


def meant_exactly(citation: Citation) -> list[str]:
    mention = citation.mention
    return [mention.name] if mention.kind == "entry" else places(mention.name, citation.folder)


def gone_paths(tree: Tree, missing: Sequence[Citation]) -> list[Gone]:
    """`missing` are not where they would be if written in full. A line may give only the end of a path, though."""
    alike = {
        each: list(filter(tree.has, tree.paths.ending_in(each.mention.name))) if each.mention.kind == "path" else []
        for each in missing
    }
    exact = tree.objects((birth, path) for each in missing for path in meant_exactly(each) for birth in each.births)
    was_exact = {each for each in missing for path in meant_exactly(each) for b in each.births if (b, path) in exact}
    if not (missing := [each for each in missing if each in was_exact or not alike[each]]):
        return []
    removals = tree.removals({birth for citation in missing for birth in citation.births})
    removed = Paths(removals)

    def meanings(citation: Citation) -> list[str]:
        if alike[citation] or citation.mention.kind == "entry":
            return meant_exactly(citation)
        name = citation.mention.name
        # The last to go comes first.
        once_held = [*tree.committed.ending_in(name), *removed.ending_in(name)]
        nearby_first = sorted(once_held, key=lambda path: not path.startswith(citation.folder))
        return [*meant_exactly(citation), *nearby_first]

    meant = {citation: meanings(citation) for citation in missing}
    others = {each: {*paths, *alike[each]}.difference(meant_exactly(each)) for each, paths in meant.items()}
    existed = exact | tree.objects((b, path) for each, paths in others.items() for path in paths for b in each.births)
    dead = {}
    for each, paths in meant.items():
        # What the line meant when it last held.
        birth, path = next(((b, path) for b in each.births for path in paths if (b, path) in existed), ("", ""))
        # A bare name says nothing of its folder, so it follows a file that moves.
        has_moved = "/" not in each.mention.name and any((birth, other) not in existed for other in alike[each])
        # A name that many files had is a convention.
        is_a_kind = each not in was_exact and len({other for other in paths if (birth, other) in existed}) > 2
        if path and not (has_moved or is_a_kind):
            dead[each] = path
    ignored = tree.ignored(set(dead.values()))
    deaths = tree.deaths(set(dead.values()) - ignored, removals) if dead else {}
    return [
        Gone(citation, path, deaths[path], path in tree.committed.ending_in(path))
        for citation, path in dead.items()
        if path in deaths
    ]


def commands_today(tree: Tree, kind: Kind) -> set[str]:
    """From every manifest, since a line need not say in which folder to run its command."""
    read = [tree.read(path) for path in tree.files if manifests.is_manifest(kind, posixpath.basename(path))]
    # Rules from a submodule or a download may make any target.
    if not all(tree.paths.ending_in(name) for data in read for name in manifests.included(data)):
        return {"%"}
    return {name for data in read for name in manifests.runnable(kind, data)}


def gone_commands(tree: Tree, missing: Sequence[Citation]) -> Iterator[Gone]:
    def sources(citation: Citation) -> list[tuple[str, str]]:
        files = manifests.FILES[citation.mention.kind]
        return [(birth, path) for file in files for path in places(file, citation.folder) for birth in citation.births]

    existed = tree.objects(place for citation in missing for place in sources(citation))
    versions = _Versions(tree)
    versions.load(set(existed.values()))
    by_manifest: defaultdict[str, list[Citation]] = defaultdict(list)
    for citation in missing:
        kind, name = citation.mention[:2]
        had = (place[1] for place in sources(citation) if name in versions.commands(kind, existed.get(place)))
        if path := next(had, None):
            by_manifest[path].append(citation)
    if not by_manifest:
        return
    commits = git_log.main_line(tree.repository, tree.head, [f":(literal){path}" for path in by_manifest])
    versions.load({blob for commit in commits for edit in commit.edits.values() for blob in edit if blob})
    for path, citations in by_manifest.items():
        latest_first = [commit for commit in reversed(commits) if path in commit.edits]
        for citation in citations:
            yield _end_of_command(citation, path, latest_first, versions)


class _Versions:
    """What each version of a manifest defines, read once."""

    def __init__(self, tree: Tree) -> None:
        self._repository = tree.repository
        self._blobs: dict[str, bytes] = {}
        self._read: dict[tuple[Kind, str | None], dict[str, str]] = {}

    def load(self, blobs: set[str]) -> None:
        self._blobs |= git_log.blobs(self._repository, blobs - self._blobs.keys())

    def commands(self, kind: Kind, blob: str | None) -> dict[str, str]:
        if (kind, blob) not in self._read:
            self._read[kind, blob] = manifests.defined(kind, self._blobs.get(blob or "", b""))
        return self._read[kind, blob]


def _end_of_command(citation: Citation, path: str, commits: Sequence[git_log.Commit], versions: _Versions) -> Gone:
    kind, name = citation.mention[:2]
    today = versions.commands(kind, commits[0].edits[path].after if commits else None)
    if name in today:
        return Gone(citation, path, Death(None), is_uncommitted=True)
    for commit in commits:
        before, after = (versions.commands(kind, blob) for blob in commit.edits[path])
        if name in before:
            added = (new for new, body in after.items() if new not in before and new in today and body == before[name])
            return Gone(citation, path, Death(Removal.of(commit), next(added, None) if before[name] else None))
    return Gone(citation, path, Death(None))


def heads_by_time(tree: Tree) -> list[tuple[int, str]]:
    """The instant and the id of each commit on the main line, the earliest first."""
    rows = tree.repository.run("rev-list", "--first-parent", "--timestamp", tree.head, "--").decode().splitlines()
    return sorted(((int(at) * SECOND, commit) for at, commit in map(str.split, reversed(rows))), key=lambda row: row[0])
