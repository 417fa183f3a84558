"""Lines past an agent's cut-off, which it is never shown."""

from collections.abc import Iterator

from memscope_store.base.quoting import python_string
from memscope_store.formats.markdown.loading import cut_offs
from memscope_store.views.audit import NOT_LOADED
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import counted
from memscope_store.views.conflicts.lines import line_of


def not_loaded(survey: Survey) -> Iterator[Flaw]:
    workspace = Workspace.of(survey)
    if not workspace.project:
        survey.could_not_run(NOT_LOADED, "Lines that are not loaded", workspace.why_no_project)
        return
    for file, first, last, limit in cut_offs(workspace.project):
        if hidden := [memory for memory in workspace.by_file.get(file, ()) if first <= line_of(memory) <= last]:
            span = f"line {first}" if first == last else f"lines {first} to {last}"
            reason = (
                f"The agent is never shown {span} of {file} ({counted(len(hidden), 'memory', 'memories')}). {limit}"
            )
            fix = f"# Shorten {python_string(file)}: move detail to other files, and link to them."
            facts = tuple(memory.id for memory in hidden)
            yield Flaw(NOT_LOADED, hidden[0].scope, reason, facts, len(hidden), (file,), fix)
