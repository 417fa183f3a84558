"""The files behind Markdown memory, read again so that opening them does not pay for the audit."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from memscope_store.base import times
from memscope_store.formats.markdown.blocks import parse
from memscope_store.formats.markdown.git import GitError, Repository, why_no_repository
from memscope_store.formats.markdown.inline import gist
from memscope_store.formats.markdown.model import Block
from memscope_store.formats.markdown.version_masking import as_stored
from memscope_store.views.audit.markdown.patches import File, patch
from memscope_store.views.audit.markdown.tree import Tree
from memscope_store.views.audit.memories import Survey
from memscope_store.views.conflicts.lines import file_of, line_of, shape_of
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.loading import Loading
from memscope_store.views.markdown import opened_path


def cause_of(error: GitError) -> str:
    """Its sentence, as a clause."""
    return str(error)[0].lower() + str(error)[1:].rstrip(".")


class Workspace:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._blocks: dict[str, dict[int, Block]] = {}
        self._files: dict[str, File] = {}
        as_of, path = survey.lens.as_of, opened_path(survey.lens)
        is_past = as_of is not None and as_of < times.now()
        project = Loading.of(survey.lens).project
        self.project = project.without_personal() if project else None
        self.why_no_project = "the files are no longer there"
        if not path:
            self.why_no_project = "this is an ingested copy; audit the project's own folder"
        elif is_past:
            self.why_no_project = "it looks at the files as they are now, and the audit is of an earlier time"

    @classmethod
    def of(cls, survey: Survey) -> "Workspace":
        if cls not in survey.lens.worked_out:
            survey.lens.worked_out[cls] = cls(survey)
        found: Workspace = survey.lens.worked_out[cls]
        return found

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.around(self.project.root) if self.project else None

    @cached_property
    def tree(self) -> Tree:
        """Raises GitError, with the cause, where git has nothing to tell."""
        if not self.repository:
            raise GitError((self.project and why_no_repository(self.project.root)) or "Git gives no history.")
        if not (head := self.repository.head()):
            raise GitError("This git repository has no commits yet.")
        return Tree(self.repository, head)

    def folder_of(self, memory: Memory) -> str:
        """That of its file, under the repository's top, with its last slash."""
        return self.tree.repository.prefix + "".join(file_of(memory).rpartition("/")[:2])

    @cached_property
    def code_blocks(self) -> list[list[Memory]]:
        found: list[list[Memory]] = []
        for name, memories in self.by_file.items():
            last = None
            for memory in (memory for memory in memories if shape_of(memory) == "code"):
                if last is None or any(map(bytes.strip, self._file(name).lines[last : line_of(memory) - 1])):
                    found.append([])
                found[-1].append(memory)
                last = line_of(memory)
        return found

    def row_of(self, memory: Memory) -> str:
        """Its first line, with the indent."""
        rows = self._file(file_of(memory)).lines[line_of(memory) - 1 : line_of(memory)]
        return b"".join(rows).decode(errors="replace")

    @cached_property
    def by_file(self) -> dict[str, list[Memory]]:
        """Each file's memories, from its top."""
        found = defaultdict(list)
        for memory in sorted(self._survey.markdown, key=line_of):
            found[file_of(memory)].append(memory)
        return dict(found)

    def deletion(self, *memories: Memory) -> str | None:
        """A patch that takes their lines out, unless something is nested in one."""
        return None if any(map(self._has_nested, memories)) else self.patch(memories, lambda _: None)

    def patch(self, memories: Sequence[Memory], change: Callable[[bytes], bytes | None]) -> str | None:
        changes: dict[str, dict[int, bytes | None]] = defaultdict(dict)
        for memory in memories:
            if not (block := self._block(memory)):
                return None
            own = enumerate(self._file(file_of(memory)).lines[block.line - 1 : block.last_line], block.line)
            changes[file_of(memory)] |= {number: new for number, line in own if (new := change(line)) != line}
        prefix = self.repository.prefix if self.repository else ""
        parts = [patch(prefix + name, self._file(name), changed) for name, changed in sorted(changes.items())]
        return "".join(filter(None, parts)) if all(parts) else None

    def _has_nested(self, memory: Memory) -> bool:
        if not (block := self._block(memory)):
            return False
        lines = self._file(file_of(memory)).lines
        following = next((lines[n] for n in range(block.last_line, len(lines)) if lines[n].strip()), b"")
        return len(following) - len(following.lstrip()) > len(own := lines[block.line - 1]) - len(own.lstrip())

    def _file(self, name: str) -> File:
        if name not in self._files:
            self._files[name] = File(self.project.files.get(name, b"") if self.project else b"")
        return self._files[name]

    def _block(self, memory: Memory) -> Block | None:
        """None if the file has changed there since it was opened."""
        if (name := file_of(memory)) not in self._blocks:
            self._blocks[name] = {block.line: block for block in parse(self._file(name).hidden.parsed).blocks}
        block = self._blocks[name].get(line_of(memory))
        return block if block and gist(as_stored(block.text)) == gist(memory.text) else None
