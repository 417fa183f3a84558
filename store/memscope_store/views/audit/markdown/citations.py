"""Gather what the lines name, and ask git which of those things are gone."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from memscope_store.views.audit import DEAD_REFERENCE
from memscope_store.views.audit.markdown import diagrams, gone, manifests
from memscope_store.views.audit.markdown.ancestry import Ancestry, Writing
from memscope_store.views.audit.markdown.gone import Citation, Gone
from memscope_store.views.audit.markdown.gone_symbols import absent, gone_symbols
from memscope_store.views.audit.markdown.mentions import Kind, Mention, is_relied_on, is_retold, is_to_be_made, mentions
from memscope_store.views.audit.markdown.symbols import Symbol, is_source
from memscope_store.views.audit.markdown.tree import Death, Tree
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Survey
from memscope_store.views.conflicts import lines
from memscope_store.views.conflicts.memories import Memory
from memscope_store.views.lens import Lens

_IN_CODE: tuple[Kind, ...] = ("identifier", "flag", "subcommand")
# Where less of a diagram is there, it is a plan or a template.
_LEAST_FIT = 0.4
_A_PLAN = re.compile(r"\b(?:recommended|proposed|suggested|planned|future|target|should|will|creat)", re.IGNORECASE)
# Over a table's column.
_NOT_TODAYS = re.compile(
    r"\b(?:old|legacy|before|former|previous|equivalent|deprecated|removed|was|instead|avoid|don't|bad|example)",
    re.IGNORECASE,
)
_STAND_IN = re.compile(
    r"(?:^|[/_.-])(?:my|your|new|foo|bar|xxx+|yyyy|nnn*|name|example|feature|other|some)[/_.A-Z-]", re.IGNORECASE
)
_DATA = re.compile(r"\.(?:json|ya?ml|toml|txt|db|log)$|^[^/]+\.md$|^\.[^/]+$")
SHALLOW = "this is a shallow clone, which lacks what was removed before it begins (git fetch --unshallow gets that)"


def gone_references(survey: Survey, workspace: Workspace) -> Iterator[Gone]:
    tree, ancestry = workspace.tree, cache(lambda: Ancestry(survey.lens))
    if tree.repository.is_shallow:
        survey.could_not_run(DEAD_REFERENCE, "Most dead references", SHALLOW)
    elif tree.is_sparse:
        survey.could_not_run(DEAD_REFERENCE, "Dead names in the code", "this sparse checkout lacks some of it")
    heads = cache(lambda: gone.heads_by_time(tree))

    def head_at(instant: int) -> str:
        """For a line that no commit wrote: what was checked out then."""
        return heads()[max(bisect_right(heads(), instant, key=lambda head: head[0]) - 1, 0)][1]

    def writings(fact: int, mention: Mention) -> list[Writing]:
        return ancestry().of(fact, mention.written if mention.kind in ("entry", "subcommand") else mention.name)

    def cited(named: Iterable[tuple[Memory, Mention]]) -> Iterator[Citation]:
        for memory, mention in _counted(survey.lens, named):
            births = dict.fromkeys(each.commit or head_at(each.at) for each in writings(memory.id, mention))
            yield Citation(memory.id, mention, workspace.folder_of(memory), tuple(births))

    drawn = _drawn(survey.lens, workspace)
    named = list(_named(survey, tree, drawn))
    missing: defaultdict[Kind, list[Citation]] = defaultdict(list)
    for citation in cited(_missing_files_and_commands(workspace, named, drawn)):
        missing[citation.mention.kind].append(citation)
    # Git reads the history of files while the code is searched for names.
    with ThreadPoolExecutor() as pool:
        paths = pool.submit(gone.gone_paths, tree, missing["entry"] + missing["path"])
        commands = pool.submit(list, gone.gone_commands(tree, missing["make"] + missing["script"]))
        lost = set() if tree.is_sparse else absent(tree, {Symbol(*m[:2]) for _, m in named if m.kind in _IN_CODE})
        names = cited(each for kind in _IN_CODE for each in named if each[1].kind == kind and each[1][:2] in lost)
        symbols = list(gone_symbols(tree, list(names)))
        found = [*paths.result(), *commands.result(), *symbols]
    # A program may read or write a file of that name wherever it runs.
    data = {each: Symbol("identifier", each.citation.mention.name) for each in found if _is_data(each)}
    unnamed = absent(tree, set(data.values()), in_source=True)
    for each in (each for each in found if each not in data or data[each] in unnamed):
        last, *earlier = writings(each.citation.fact, each.citation.mention)
        # The commit that took the thing also reworded the line about it, which in any language is a note of that.
        is_a_note = each.death.removal and each.death.removal.commit == last.commit
        if not (is_a_note and all(is_retold(each.citation.mention, last.text, one.text) for one in earlier[:1])):
            yield each
    explained = {each.citation.fact for each in found}
    if not tree.is_sparse:
        unexplained = [each for each in missing["entry"] if each.fact not in explained]
        yield from _never_there(tree, [each for each in unexplained if drawn[each.fact].fit >= _LEAST_FIT])


def _drawn(lens: Lens, workspace: Workspace) -> dict[int, diagrams.Entry]:
    found: dict[int, diagrams.Entry] = {}
    for block in workspace.code_blocks:
        rows = {memory.id: workspace.row_of(memory) for memory in block}
        if not _A_PLAN.search(" ".join((*lines.headings_of(block[0])[-1:], lines.lead_in(lens, block[0])))):
            found |= diagrams.entries(rows, workspace.folder_of(block[0]), workspace.tree)
    return found


def _named(survey: Survey, tree: Tree, drawn: Mapping[int, diagrams.Entry]) -> Iterator[tuple[Memory, Mention]]:
    programs = {name for path in tree.files for name in manifests.programs(path, tree.read)}
    for memory in (memory for memory in survey.markdown if not lines.is_history(memory)):
        if entry := drawn.get(memory.id):
            yield memory, Mention("entry", entry.path, entry.written, max(memory.text.find(entry.written), 0))
        is_code, bare = lines.shape_of(memory) == "code", not lines.is_in_a_skill(memory)
        for mention in mentions(memory.text, programs, is_code=is_code, bare_names=bare):
            yield memory, mention


def _missing_files_and_commands(
    workspace: Workspace, named: Iterable[tuple[Memory, Mention]], drawn: Mapping[int, diagrams.Entry]
) -> Iterator[tuple[Memory, Mention]]:
    tree, commands = workspace.tree, cache(lambda kind: gone.commands_today(workspace.tree, kind))
    has_path = cache(lambda name, folder: any(map(tree.has, gone.places(name, folder))))

    def is_present(memory: Memory, mention: Mention) -> bool:
        if mention.kind == "entry":
            return tree.has(mention.name)
        if mention.kind == "path":
            entry = drawn.get(memory.id)
            is_drawn = entry and entry.written == mention.written and tree.has(entry.path)
            return bool(is_drawn) or has_path(mention.name, workspace.folder_of(memory))
        # A Makefile with a rule for "%" makes any target.
        return not commands(mention.kind).isdisjoint((mention.name, "%"))

    missing = [(memory, each) for memory, each in named if each.kind not in _IN_CODE and not is_present(memory, each)]
    # What one step of a procedure makes, its other steps may name.
    made = {(lines.file_of(memory), each.name) for memory, each in missing if is_to_be_made(each, memory.text)}
    return ((m, each) for m, each in missing if each.kind != "path" or (lines.file_of(m), each.name) not in made)


def _counted(lens: Lens, missing: Iterable[tuple[Memory, Mention]]) -> Iterator[tuple[Memory, Mention]]:
    """Of each name in a line, the first mention that counts."""
    seen = set()
    for memory, mention in missing:
        if (key := (memory.id, mention[:2])) not in seen and _counts(lens, memory, mention):
            seen.add(key)
            yield memory, mention


def _counts(lens: Lens, memory: Memory, mention: Mention) -> bool:
    if not is_relied_on(mention, memory.text) or _NOT_TODAYS.search(lines.column_of(lens, memory, mention.start)):
        return False
    # Under a heading, the lists and the code are the examples, and a paragraph tells about them.
    return not lines.is_example(lens, memory, by_heading=lines.shape_of(memory) != "paragraph")


def _never_there(tree: Tree, missing: Sequence[Citation]) -> Iterator[Gone]:
    """A diagram's files. One that git ignores, or that the code names, may be made when the program runs."""
    stems = {}
    for each in missing:
        name = posixpath.basename(each.mention.name)
        stem, extension = posixpath.splitext(name)
        # A diagram may leave out the folders between.
        is_deeper = any(path.startswith(each.mention.name.removesuffix(name)) for path in tree.paths.ending_in(name))
        if extension[1:].isalpha() and not is_deeper and not _STAND_IN.search(each.mention.name):
            stems[each] = Symbol("identifier", name if is_source(name) else stem)
    unnamed, ignored = absent(tree, set(stems.values())), tree.ignored({each.mention.name for each in stems})
    for each, symbol in stems.items():
        is_elsewhere = is_source(each.mention.name) and tree.paths.ending_in(symbol.name)
        if (is_elsewhere or symbol in unnamed) and each.mention.name not in ignored:
            yield Gone(each, each.mention.name, Death(None), never_was=True)


def _is_data(found: Gone) -> bool:
    return found.citation.mention.kind == "path" and bool(_DATA.search(found.citation.mention.name))
