"""Text that an agent is never shown: a file that none loads, lines past a cut-off, an import that leads nowhere."""

import os
import posixpath
from collections.abc import Iterator

from memscope_store.base.masking import mask
from memscope_store.base.quoting import python_string
from memscope_store.formats.markdown import layouts, passed_over
from memscope_store.formats.markdown.agents.planning import NEVER, Cause, Import
from memscope_store.formats.markdown.agents.reach import Reach, is_readme
from memscope_store.formats.markdown.git import GitError
from memscope_store.formats.records import text_of
from memscope_store.views.audit import NOT_LOADED
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import counted
from memscope_store.views.conflicts.lines import line_of
from memscope_store.views.conflicts.memories import Memory


def not_loaded(survey: Survey) -> Iterator[Flaw]:
    workspace = Workspace.of(survey)
    if not workspace.project:
        survey.could_not_run(NOT_LOADED, "Lines that are not loaded", workspace.why_no_project)
        return
    if unread := workspace.project.unread:
        what = "Commands, workflows and other documents in agents' folders, which are not memory"
        survey.not_checked.append(mask(text_of(f"{what}: {passed_over.listed(unread)}.")))
    reach = workspace.project.reach
    for file, memories in workspace.by_file.items():
        if not (never := reach.never(file)):
            yield from _cut_off(reach, file, memories)
        # Someone meant it to be left out.
        elif never.cause != Cause.EXCLUDED and not is_readme(file):
            yield _flaw(f"No agent in use loads {file}", never.reason, never.cause, file, memories)
    yield from _lost_imports(survey, workspace, reach)


def _cut_off(reach: Reach, file: str, memories: list[Memory]) -> Iterator[Flaw]:
    """One finding a file, for the agent that loses most of it."""
    if not any(entry.cut for entry in reach.by_file.get(file, ())):
        return
    cuts = []
    for agent, entries in reach.in_use.items():
        live = [entry for entry in entries if entry.file == file and entry.load != NEVER]
        if all(entry.cut for entry in live):
            cuts += [(entry.cut, agent.name, entry.cut_reason) for entry in live if entry.cut]
    for (first, last, has_digest), reader, why in sorted(cuts)[:1]:
        if hidden := [memory for memory in memories if first <= line_of(memory) <= last]:
            span = f"line {first}" if first == last else f"lines {first} to {last}"
            shown = "shown only part of" if has_digest else "never shown"
            yield _flaw(f"{reader} is {shown} {span} of {file}", why, Cause.CUT, file, hidden)


def _flaw(what: str, why: str, cause: Cause, file: str, hidden: list[Memory]) -> Flaw:
    reason = mask(text_of(f"{what} ({counted(len(hidden), 'memory', 'memories')}). {why}"))
    facts, fix = tuple(memory.id for memory in hidden), f"# {cause.value.format(python_string(file))}"
    return Flaw(NOT_LOADED, hidden[0].scope, reason, facts, len(hidden), (file,), fix)


def _lost_imports(survey: Survey, workspace: Workspace, reach: Reach) -> Iterator[Flaw]:
    root = reach.files.setup.root
    lost: dict[str, tuple[str, Import]] = {}
    for agent, entries in reach.in_use.items():
        for found in reach.plan(agent).unread:
            name, file = os.path.relpath(found.path, root), found.importer.file
            is_ours = not name.startswith("..") and file not in reach.files.personal and found.importer in entries
            if is_ours and layouts.is_markdown(name) and not os.path.lexists(found.path):
                lost.setdefault(name, (agent.name, found))
    for name, (reader, (importer, line, target, _)) in lost.items():
        if _is_known_to_git(workspace, name):
            continue
        reason = f"{importer.file}:{line} imports {target}, and {reader} finds nothing at {name}."
        fix = "# Correct the import, or remove it."
        if os.path.isfile(root / target) and not os.path.isabs(target):
            right = posixpath.relpath(target, posixpath.dirname(importer.file) or ".")
            reason += " An import starts from the folder of the file that it is in."
            fix = mask(text_of(f"# Write {python_string(f'@{right}')} in its place."))
        file = mask(text_of(importer.file))
        about, place = (file, mask(text_of(name))), (file, line)
        yield Flaw(NOT_LOADED, survey.markdown_scope, mask(text_of(reason)), (), 1, about, fix, place=place)


def _is_known_to_git(workspace: Workspace, name: str) -> bool:
    """What was once there is a dead reference. What git ignores, or leaves to a submodule, may be there for others."""
    if not (repository := workspace.repository):
        return False
    path = repository.prefix + name
    try:
        if repository.run("check-ignore", "-z", "--stdin", stdin=os.fsencode(f"./{path}\0")):
            return True
        return bool(repository.head() and repository.run("log", "-1", "--format=%H", "--", f":(literal){path}"))
    except GitError:
        return True
