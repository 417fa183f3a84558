"""Gather what the lines name, and ask git which of those things are gone."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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

    drawn = _drawn(survey.lens, workspace)
    missing: defaultdict[Kind, list[Citation]] = defaultdict(list)
    for memory, mention in _missing(survey, workspace, drawn):
        births = dict.fromkeys(each.commit or head_at(each.at) for each in writings(memory.id, mention))
        missing[mention.kind].append(Citation(memory.id, mention, workspace.folder_of(memory), tuple(births)))
    found = [
        *gone.gone_paths(tree, missing["entry"] + missing["path"]),
        *gone.gone_commands(tree, missing["make"] + missing["script"]),
        *gone_symbols(tree, [each for kind in _IN_CODE for each in missing[kind]]),
    ]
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


def _missing(
    survey: Survey, workspace: Workspace, drawn: Mapping[int, diagrams.Entry]
) -> Iterator[tuple[Memory, Mention]]:
    tree, commands = workspace.tree, cache(lambda kind: gone.commands_today(workspace.tree, kind))
    has_path = cache(lambda name, folder: any(map(tree.has, gone.places(name, folder))))
    programs = {name for path in tree.files for name in manifests.programs(path, tree.read)}
    named: list[tuple[Memory, Mention]] = []
    for memory in (memory for memory in survey.markdown if not lines.is_history(memory)):
        own = mentions(memory.text, programs, is_code=lines.shape_of(memory) == "code")
        if entry := drawn.get(memory.id):
            own.insert(0, Mention("entry", entry.path, entry.written, max(memory.text.find(entry.written), 0)))
        named += [(memory, each) for each in own]
    symbols = {Symbol(*each[:2]) for _, each in named if each.kind in _IN_CODE}
    lost = set() if tree.is_sparse else absent(tree, symbols)

    def is_present(mention: Mention, memory: Memory) -> bool:
        if mention.kind in _IN_CODE:
            return mention[:2] not in lost
        if mention.kind == "entry":
            return tree.has(mention.name)
        if mention.kind == "path":
            entry = drawn.get(memory.id)
            is_drawn = entry and entry.written == mention.written and tree.has(entry.path)
            return bool(is_drawn) or has_path(mention.name, workspace.folder_of(memory))
        # A Makefile with a rule for "%" makes any target.
        return not commands(mention.kind).isdisjoint((mention.name, "%"))

    named = [(memory, each) for memory, each in named if not is_present(each, memory)]
    # What one step of a procedure makes, its other steps may name.
    made = {(lines.file_of(memory), each.name) for memory, each in named if is_to_be_made(each, memory.text)}
    seen = set()
    for memory, mention in named:
        is_made = mention.kind == "path" and (lines.file_of(memory), mention.name) in made
        if not is_made and (key := (memory.id, mention[:2])) not in seen and _counts(survey.lens, memory, mention):
            seen.add(key)
            yield memory, mention


def _counts(lens: Lens, memory: Memory, mention: Mention) -> bool:
    if not is_relied_on(mention, memory.text) or _NOT_TODAYS.search(lines.column_of(lens, memory, mention.start)):
        return False
    is_bare = mention.kind == "identifier" or (mention.kind == "path" and "/" not in mention.name)
    if is_bare and lines.is_in_a_skill(memory):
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
