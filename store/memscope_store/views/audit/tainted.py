"""Markdown lines whose words came from a page or another outside source, and that no prompt said."""

from collections.abc import Iterator

from memscope_store.model.phrases import short
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import dated, quoted
from memscope_store.views.traces import is_tainted, place_of, source_of


def tainted(survey: Survey) -> Iterator[Flaw]:
    if not any("trace" in memory.detail.get("markdown", {}) for memory in survey.markdown):
        survey.could_not_run("tainted", "Lines taken from tool output", "no transcript shows a line being written")
    for memory in survey.outside:
        trace = memory.detail.get("markdown", {}).get("trace", {})
        for fact in survey.facts([memory.id]) if is_tainted(trace) else ():
            when = f" on {dated(trace['source_at'])}" if trace.get("source_at") else ""
            source = source_of(trace if survey.quotes_sessions else {"source_tool": trace["source_tool"]})
            reason = f"{quoted(memory.text)} ({place_of(fact)}) was taken{when} from {source};"
            reason += " the user never said it in that session."
            if survey.quotes_sessions:
                reason += f" The source reads: “{short(trace['source_quote'], 200)}”"
            yield Flaw("tainted", memory.scope, reason, (memory.id,))
