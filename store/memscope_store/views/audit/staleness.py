"""Facts that time has overtaken. Age alone is weak evidence, so old facts share one finding."""

from collections import defaultdict
from collections.abc import Iterator

from memscope_store.base import times
from memscope_store.capture.dates import lapse
from memscope_store.model.turns import NOTE
from memscope_store.rules.rejections import REJECTED
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import counted, dated, quoted
from memscope_store.views.conflicts.memories import Memory

_EXPIRED, _LAPSED, _STATUS, _OLD = 4, 3, 2, 1


def stale(survey: Survey) -> Iterator[Flaw]:
    aged: dict[tuple[int, bool, bool], list[Memory]] = defaultdict(list)
    undated = 0
    for memory in (memory for memory in survey.memories if not memory.is_markdown):
        if found := _expired(survey, memory) or _lapsed(survey, memory):
            yield found
        elif memory.since is None or memory.confirmed_at is None:
            undated += 1
        elif (memory.stale_at or times.FOREVER) <= survey.lens.now and not memory.name.endswith(REJECTED):
            aged[memory.scope, memory.lane == "status", memory.outside].append(memory)
    for (scope, is_status, outside), memories in aged.items():
        memories.sort(key=lambda memory: memory.confirmed_at or 0)
        reason = _aged(survey, memories, is_status, outside)
        # The group grows as days pass, and is the same finding still.
        about = "aged", is_status, outside
        yield Flaw("stale", scope, reason, tuple(m.id for m in memories), _STATUS if is_status else _OLD, about)
    if undated:
        count = counted(undated, "memory", "memories")
        survey.not_checked.append(f"The age of {count}: the file does not give it.")
        which = "no memory a time" if undated == len(survey.memories) else f"{count} no time"
        survey.not_run["stale"] = f"the file gives {which}"
    if len(survey.outside) > len(survey.markdown):
        survey.not_checked.append("Whether an old memory was confirmed since: outside stores seldom record a repeat.")


def _expired(survey: Survey, memory: Memory) -> Flaw | None:
    expiry = memory.detail.get("expires_at")
    if expiry is None or expiry > survey.lens.now:
        return None
    reason = f"{quoted(memory.text)} expired on {dated(expiry - 1)}, and is still in the file."
    return Flaw("stale", memory.scope, reason, (memory.id,), _EXPIRED)


def _lapsed(survey: Survey, memory: Memory) -> Flaw | None:
    if memory.name.endswith(REJECTED):
        return None
    text = memory.text if memory.outside or memory.kind == NOTE else f"{memory.name}: {memory.text}"
    said = None if memory.confirmed_at is None else times.local_day(memory.confirmed_at)
    last_day = lapse(text, said)
    if last_day is None or last_day >= times.local_day(survey.lens.now):
        return None
    reason = f"{quoted(text)} looks ahead to a time that ended on {last_day}."
    return Flaw("stale", memory.scope, reason, (memory.id,), _LAPSED)


def _aged(survey: Survey, memories: list[Memory], is_status: bool, outside: bool) -> str:
    oldest, youngest = (survey.lens.now - (memory.confirmed_at or 0) for memory in (memories[0], memories[-1]))
    touched = "written" if outside else "confirmed"
    if len(memories) == 1:
        text = memories[0].text if outside or memories[0].kind == NOTE else f"{memories[0].name}: {memories[0].text}"
        kind = "tells what was going on at the time" if is_status else "may be stale"
        return f"{quoted(text)} {kind}: it was last {touched} {times.duration(oldest)} ago."
    kind = "tell what was going on at the time" if is_status else "may be stale"
    return (
        f"{len(memories):,} facts {kind}: none was {touched} in the last {times.duration(youngest)},"
        f" and the oldest not for {times.duration(oldest)}."
    )
