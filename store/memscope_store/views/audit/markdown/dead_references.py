"""Lines that send the agent to a path, a command, a name in the code or a note that is gone."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from memscope_store.base import times
from memscope_store.base.masking import mask
from memscope_store.base.quoting import python_string
from memscope_store.formats.markdown import inline, layouts
from memscope_store.formats.markdown.git import GitError
from memscope_store.formats.markdown.projects import Project
from memscope_store.formats.records import text_of
from memscope_store.views.audit import DEAD_REFERENCE
from memscope_store.views.audit.markdown.citations import gone_references
from memscope_store.views.audit.markdown.gone import Gone
from memscope_store.views.audit.markdown.mentions import Mention, is_relied_on
from memscope_store.views.audit.markdown.tree import Paths, Removal
from memscope_store.views.audit.markdown.workspace import Workspace, cause_of
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import dated, quoted
from memscope_store.views.conflicts import lines
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.conflicts.reading import statements_of
from memscope_store.views.fixes import correction

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/~]", re.IGNORECASE)
# An entry of an index: one link, and perhaps a few words on what is behind it.
_ENTRY = re.compile(r"[*_]*(?:\[[^\]]*\]\([^)]*\)|\[\[[^\]]*\]\])[*_]*(?:\s*[-–—:]\s*(?P<words>[^\[]*))?")
UNCOMMITTED = ", by a change that is not yet committed"
# An index may name its note with no link.
_NOTE = re.compile(r"(?:\b(?:in|see|at|read)|[:→—>-]) +`?((?:[\w-]+/)*[\w-]+\.md)(?![\w/-]|\.\w)", re.IGNORECASE)


def dead_references(survey: Survey) -> Iterator[Flaw]:
    workspace = Workspace.of(survey)
    if not (project := workspace.project):
        survey.could_not_run(DEAD_REFERENCE, "Dead references", workspace.why_no_project)
        return
    dead: defaultdict[int, list[Gone]] = defaultdict(list)
    try:
        for each in gone_references(survey, workspace):
            dead[each.citation.fact].append(each)
    except GitError as error:
        has_links = any(map(project.is_index, project.files)) and not workspace.repository
        what = "Dead references other than an index's links" if has_links else "Dead references"
        survey.could_not_run(DEAD_REFERENCE, what, cause_of(error))
    missing = dict(_missing_notes(workspace, project))
    for memory in survey.markdown:
        if memory.id in dead or memory.id in missing:
            yield _flaw(workspace, memory, dead.get(memory.id, []), missing.get(memory.id, []))


def _missing_notes(workspace: Workspace, project: Project) -> Iterator[tuple[int, list[str]]]:
    notes = Paths(name.lower() for name in project.files)
    for name in filter(project.is_index, workspace.by_file):
        for memory in (memory for memory in workspace.by_file[name] if lines.shape_of(memory) != "code"):
            links = [link for link in inline.references(memory.text, 1) if link.kind != "import"]
            links = links or _plainly_named(project, memory, notes)
            if missing := [link.target for link in links if _is_missing(project, name, link, notes)]:
                yield memory.id, missing


def _plainly_named(project: Project, memory: Memory, notes: Paths) -> list[inline.Reference]:
    """A name in capitals, or in a folder that is not here, is as likely one of the project's own papers."""
    named = (Mention("path", note[1], note[1], note.start(1)) for note in _NOTE.finditer(memory.text))
    return [
        inline.Reference(each.name, 1, "link")
        for each in named
        if each.name.islower()
        and (project.root / each.name).parent.is_dir()
        and not notes.ending_in(each.name)
        and is_relied_on(each, memory.text)
        and not lines.is_history(memory)
    ]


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
    distinct = {(each.path, _is_a_file(each) or each.citation.mention.name): each for each in reversed(dead)}
    drawn = {each.path for each in dead if each.citation.mention.kind == "entry"}
    dead = [each for each in dead if each.citation.mention.kind == "entry" or each.path not in drawn]
    told = [*map(_told, reversed(distinct.values())), *(f"links to {note}, which is missing" for note in unexplained)]
    reason = mask(text_of(f"{lines.place_of(memory)} {'. It also '.join(told)}."))
    renamed = {each.citation.mention.written: _respelled(each) for each in dead}
    fix = None
    if dead and all(renamed.values()) and not unexplained:
        fix = workspace.patch([memory], lambda line: _replaced(line, renamed))
    elif notes and (entry := _ENTRY.fullmatch(memory.text)):
        fix = _keeping(memory, entry["words"]) if _is_a_statement(entry["words"] or "") else workspace.deletion(memory)
    fix = fix or correction(lines.file_of(memory), lines.line_of(memory))
    since = min(filter(None, (_since(each, memory) for each in dead)), default=None)
    # One more dead reference on a known line is a new finding.
    names = sorted({mask(each.citation.mention.name) for each in distinct.values()}.union(map(mask, unexplained)))
    about = (memory.text, names) if len(told) > 1 else ()
    return Flaw(DEAD_REFERENCE, memory.scope, reason, (memory.id,), len(told), about, fix, since=since)


def _is_a_file(found: Gone) -> bool:
    return found.citation.mention.kind in ("path", "entry")


def _since(found: Gone, memory: Memory) -> int | None:
    if found.never_was:
        return memory.since
    return found.death.removal.at * times.SECOND if found.death.removal else None


def _is_a_statement(words: str) -> bool:
    """Unlike "on billing", "allergic to peanuts" is worth keeping without its note."""
    return any(said.clause.verb_token or said.frame.values for said in statements_of(words, ""))


def _keeping(memory: Memory, words: str) -> str:
    place = f"line {lines.line_of(memory):d} in {python_string(lines.file_of(memory))}"
    return f"# Correct the link on {place}. Deleting the line would lose {python_string(words)}."


def _told(found: Gone) -> str:
    mention, (removal, heir) = found.citation.mention, found.death
    named, source = f"names {mention.written}", f" from {found.path}"
    if _is_a_file(found):
        is_whole = found.path == (mention.name if mention.kind == "path" else mention.written.strip("/"))
        named, source = named if is_whole else f"{named} ({found.path})", ""
    if found.never_was:
        return f"{named}, which is not there, and was not when the line was written"
    if not removal:
        return f"{named}, which is gone{source}{UNCOMMITTED if found.is_uncommitted else ''}"
    commit = told_commit(removal)
    return f"{named}, which was {f'renamed to {heir}' if heir else f'removed{source}'} in {commit}"


def told_commit(removal: Removal) -> str:
    return f"{removal.commit[:7]} ({dated(removal.at * times.SECOND)}, {quoted(mask(removal.subject))})"


def _respelled(found: Gone) -> str | None:
    """The new name, from the same folder as the line gave the old one."""
    mention, heir = found.citation.mention, found.death.heir
    # A folder's files may have gone several ways, and a diagram or a bare name does not say which are meant.
    if not heir or (mention.written.endswith("/") and mention.written.count("/") == 1 and found.path != mention.name):
        return None
    if mention.kind == "entry":
        # In another folder, it belongs on another branch of the diagram.
        base = mention.name.removesuffix(own := mention.written.strip("/"))
        if posixpath.dirname(heir) != posixpath.dirname(mention.name) or mention.written.endswith("/"):
            return None
        mention, heir = mention._replace(name=own), heir.removeprefix(base)
    elif mention.kind == "path" and mention.name.startswith("../"):
        heir = posixpath.relpath(f"/{heir}", f"/{found.citation.folder}")
    elif mention.kind == "path":
        base, folder = found.path.removesuffix(mention.name), found.citation.folder
        # The memory file may have moved into a folder together with what it names.
        if heir.startswith(folder) and not found.path.startswith(folder):
            base = folder
        is_relative = base and base == folder
        # An import's alias reaches only what is under its base.
        if mention.written.startswith("@/") and not heir.startswith(base):
            return None
        heir = posixpath.relpath(f"/{heir}", f"/{base}") if is_relative else heir.removeprefix(base)
    if not re.fullmatch(r"[][\w()@.:/+-]+", heir) or mask(heir) != heir:
        return None
    start, _, end = mention.written.rpartition(mention.name)
    # Only a few scripts can be run without "run".
    return f"{'npm run ' if start == 'npm ' else start}{heir}{end}"


def _replaced(line: bytes, renamed: dict[str, str | None]) -> bytes:
    names = "|".join(map(re.escape, sorted(renamed, key=len, reverse=True)))
    text = line.decode(errors="surrogateescape")
    # A dot joins an identifier to its owner, but makes another path of a path.
    are_words = all(name.isidentifier() for name in renamed)
    whole = rf"(?<![\w/-])(?:{names})(?![\w/-])" if are_words else rf"(?<![\w./-])(?:{names})(?![\w/-]|\.\w|:[a-z])"
    changed = re.sub(whole, lambda old: renamed[old[0]] or old[0], text)
    return changed.encode(errors="surrogateescape")
