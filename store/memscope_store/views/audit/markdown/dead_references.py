"""Lines that send the agent to a path, a command or a note that is gone."""

import os
import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.base.quoting import python_string
from memscope_store.formats.markdown import inline, layouts
from memscope_store.formats.markdown.git import GitError, why_no_repository
from memscope_store.formats.markdown.projects import Project
from memscope_store.formats.records import text_of
from memscope_store.views.audit import DEAD_REFERENCE
from memscope_store.views.audit.markdown import gone
from memscope_store.views.audit.markdown.ancestry import Ancestry
from memscope_store.views.audit.markdown.gone import Citation, Gone
from memscope_store.views.audit.markdown.mentions import Mention, is_relied_on, mentions
from memscope_store.views.audit.markdown.tree import Paths, Tree
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import dated, quoted
from memscope_store.views.conflicts import lines
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.conflicts.reading import statements_of
from memscope_store.views.fixes import correction

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/~]", re.IGNORECASE)
# An entry of an index: one link, and perhaps a few words on what is behind it.
_ENTRY = re.compile(r"[*_]*(?:\[[^\]]*\]\([^)]*\)|\[\[[^\]]*\]\])[*_]*(?:\s*[-–—:]\s*(?P<words>[^\[]*))?")
_SHALLOW = "this is a shallow clone, which lacks what was removed before it begins (git fetch --unshallow gets that)"


def dead_references(survey: Survey) -> Iterator[Flaw]:
    workspace = Workspace.of(survey)
    if not (project := workspace.project):
        survey.could_not_run(DEAD_REFERENCE, "Dead references", workspace.why_no_project)
        return
    dead: defaultdict[int, list[Gone]] = defaultdict(list)
    try:
        for each in _from_git(survey, workspace, project):
            dead[each.citation.fact].append(each)
    except GitError as error:
        cause = str(error)[0].lower() + str(error)[1:].rstrip(".")
        if any(map(project.is_index, project.files)) and not workspace.repository:
            survey.could_not_run(DEAD_REFERENCE, "Dead references other than an index's links", cause)
        else:
            survey.could_not_run(DEAD_REFERENCE, "Dead references", cause)
    missing = dict(_missing_notes(workspace, project))
    for memory in survey.markdown:
        if memory.id in dead or memory.id in missing:
            yield _flaw(workspace, memory, dead.get(memory.id, []), missing.get(memory.id, []))


def _from_git(survey: Survey, workspace: Workspace, project: Project) -> Iterator[Gone]:
    if not (repository := workspace.repository):
        raise GitError(why_no_repository(project.root) or "Git gives no history.")
    if not (head := repository.head()):
        raise GitError("This git repository has no commits yet.")
    if repository.is_shallow:
        survey.could_not_run(DEAD_REFERENCE, "Most dead references", _SHALLOW)
    tree = Tree(repository, head)
    missing = list(_missing(survey, tree))
    yield from gone.gone_paths(tree, [each for each in missing if each.mention.kind == "path"])
    yield from gone.gone_commands(tree, [each for each in missing if each.mention.kind != "path"])


def _missing(survey: Survey, tree: Tree) -> Iterator[Citation]:
    commands = cache(lambda kind: gone.commands_today(tree, kind))
    has_path = cache(lambda name, folder: gone.is_present(tree, name, folder))
    ancestry = cache(lambda: Ancestry(survey.lens))
    heads = cache(lambda: gone.heads_by_time(tree))

    def is_present(mention: Mention, folder: str) -> bool:
        if mention.kind == "path":
            return has_path(mention.name, folder)
        # A Makefile with a rule for "%" makes any target.
        return not commands(mention.kind).isdisjoint((mention.name, "%"))

    def head_at(instant: int) -> str:
        """For a line that no commit wrote: what was checked out then."""
        return heads()[max(bisect_right(heads(), instant, key=lambda head: head[0]) - 1, 0)][1]

    for memory in (memory for memory in survey.markdown if not lines.is_record(memory)):
        folder = tree.repository.prefix + "".join(lines.file_of(memory).rpartition("/")[:2])
        named = mentions(memory.text, is_code=lines.shape_of(memory) == "code")
        absent = [each for each in named if not is_present(each, folder) and is_relied_on(each, memory.text)]
        if absent and not lines.is_example(survey.lens, memory):
            for mention in {each[:2]: each for each in absent}.values():
                births = (commit or head_at(since) for commit, since in ancestry().of(memory.id, mention.name))
                yield Citation(memory.id, mention, folder, tuple(dict.fromkeys(births)))


def _missing_notes(workspace: Workspace, project: Project) -> Iterator[tuple[int, list[str]]]:
    notes = Paths(name.lower() for name in project.files)
    for name in filter(project.is_index, workspace.by_file):
        for memory in (memory for memory in workspace.by_file[name] if lines.shape_of(memory) != "code"):
            links = (link for link in inline.references(memory.text, 1) if link.kind != "import")
            if missing := [link.target for link in links if _is_missing(project, name, link, notes)]:
                yield memory.id, missing


def _is_missing(project: Project, index: str, link: inline.Reference, notes: Paths) -> bool:
    target = link.target
    if link.kind == "wiki" and not layouts.is_markdown(target):
        target += ".md"
    path = posixpath.normpath(posixpath.join(posixpath.dirname(index), target))
    if _ELSEWHERE.match(target) or path.startswith("../") or "*" in target or not layouts.is_markdown(target):
        return False
    if any(os.path.lexists(project.root / place) for place in (path, link.target, target)):
        return False
    # A wiki link may give a note's title, in any folder.
    spellings = (target.lower().replace(" ", gap) for gap in " -_")
    return link.kind != "wiki" or not any(map(notes.ending_in, spellings))


def _flaw(workspace: Workspace, memory: Memory, dead: list[Gone], notes: list[str]) -> Flaw:
    explained = {each.citation.mention.name for each in dead}
    unexplained = [note for note in notes if note.removeprefix("./") not in explained]
    # A link may name one file twice, in its label and in its target.
    distinct = {(each.path, each.citation.mention.kind == "path" or each.citation.mention): each for each in dead}
    told = [*map(_told, distinct.values()), *(f"links to {note}, which is missing" for note in unexplained)]
    reason = mask(text_of(f"{lines.place_of(memory)} {'. It also '.join(told)}."))
    renamed = {each.citation.mention.written: _respelled(each) for each in dead}
    fix = None
    if dead and all(renamed.values()) and not unexplained:
        fix = workspace.patch([memory], lambda line: _replaced(line, renamed))
    elif notes and (entry := _ENTRY.fullmatch(memory.text)):
        fix = _keeping(memory, entry["words"]) if _is_a_statement(entry["words"] or "") else workspace.deletion(memory)
    fix = fix or correction(lines.file_of(memory), lines.line_of(memory))
    since = min((each.death.removal.at * times.SECOND for each in dead if each.death.removal), default=None)
    return Flaw(DEAD_REFERENCE, memory.scope, reason, (memory.id,), len(told), fix=fix, since=since)


def _is_a_statement(words: str) -> bool:
    """Unlike "on billing", "allergic to peanuts" is worth keeping without its note."""
    return any(said.clause.verb_token or said.frame.values for said in statements_of(words, ""))


def _keeping(memory: Memory, words: str) -> str:
    place = f"line {lines.line_of(memory):d} in {python_string(lines.file_of(memory))}"
    return f"# Correct the link on {place}. Deleting the line would lose {python_string(words)}."


def _told(found: Gone) -> str:
    mention, (removal, heir) = found.citation.mention, found.death
    named, source = f"names {mention.written}", f" from {found.path}"
    if mention.kind == "path":
        named, source = named + f" ({found.path})" * (found.path != mention.name), ""
    if not removal:
        return f"{named}, which is gone{source}" + ", by a change that is not yet committed" * found.is_uncommitted
    commit = f"{removal.commit[:7]} ({dated(removal.at * times.SECOND)}, {quoted(mask(removal.subject))})"
    return f"{named}, which was {f'renamed to {heir}' if heir else f'removed{source}'} in {commit}"


def _respelled(found: Gone) -> str | None:
    """The new name, from the same folder as the line gave the old one."""
    mention, heir = found.citation.mention, found.death.heir
    if not heir:
        return None
    if mention.kind == "path" and mention.name.startswith("../"):
        heir = posixpath.relpath(f"/{heir}", f"/{found.citation.folder}")
    elif mention.kind == "path":
        base = found.path.removesuffix(mention.name)
        is_relative = base and base == found.citation.folder
        heir = posixpath.relpath(f"/{heir}", f"/{base}") if is_relative else heir.removeprefix(base)
    if not re.fullmatch(r"[][\w()@.:/+-]+", heir) or mask(heir) != heir:
        return None
    start, _, end = mention.written.rpartition(mention.name)
    # Only a few scripts can be run without "run".
    return f"{'npm run ' if start == 'npm ' else start}{heir}{end}"


def _replaced(line: bytes, renamed: dict[str, str | None]) -> bytes:
    names = "|".join(map(re.escape, sorted(renamed, key=len, reverse=True)))
    text = line.decode(errors="surrogateescape")
    changed = re.sub(rf"(?<![\w./-])(?:{names})(?![\w/-]|\.\w|:[a-z])", lambda old: renamed[old[0]] or old[0], text)
    return changed.encode(errors="surrogateescape")
