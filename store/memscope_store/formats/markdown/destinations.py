"""Whether a file that is about to be written would be read as memory."""

from pathlib import Path

from memscope_store.formats.markdown import layouts
from memscope_store.formats.markdown.projects import find_project


def would_be_memory(file: Path, opened: Path | None) -> bool:
    """To an agent, by its name and place; or as a part of the memory at `opened`."""
    project = find_project(opened) if opened and layouts.is_markdown(file.name) else None
    # A link is read under its own name and under its target's.
    for path in {file.parent.resolve() / file.name, file.resolve()}:
        if project and path.is_relative_to(project.root) and project.holds(path.relative_to(project.root).as_posix()):
            return True
        for root in path.parents:
            name, kept = path.relative_to(root).as_posix(), layouts.program_layout(root)
            if layouts.project_layout(root).holds(name) or (kept and kept.holds(name)):
                return True
    return False
