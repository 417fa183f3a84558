"""Recall, briefs and sleep: the reads that can be recorded, and the pruning that follows from them."""

from collections.abc import Sequence

from memscope_store.base import times
from memscope_store.base.errors import InputError
from memscope_store.base.masking import mask
from memscope_store.database import Database
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.scope_history import idle_facts, last_slept
from memscope_store.log.scope_names import held_scope
from memscope_store.model.answers import Brief, Event, Fact, Recalled
from memscope_store.model.phrases import short
from memscope_store.rules.fading import fade, is_spared, shortest_fade
from memscope_store.views.brief import compose
from memscope_store.views.events import events_between
from memscope_store.views.lens import Lens, storable
from memscope_store.views.search import recall as recalls
from memscope_store.views.search.passages import PASSAGE

# A recorded recall also notes the next few, so that `why` can tell what was outranked.
_RUNNERS_UP = 5


def recall(
    database: Database,
    query: str,
    scope: str | None,
    k: int,
    as_of: int | None,
    *,
    record: bool,
    passages: bool = False,
    secrets: Sequence[str] = (),
) -> list[Recalled]:
    """`secrets` from the turns before are kept out of the query that is recorded."""
    if not record:
        with database.viewing(as_of, scope) as lens:
            return recalls.recall(lens.within(recalls.sole_scope(lens)), query, k, passages=passages)
    _prepare_vectors(database, query, scope, passages=passages)
    # An agent recalls before each reply, and a note of use is not worth a wait for the disk.
    with database.writing(waits_for_disk=False) as writer:
        log = writer.log
        name = storable(recalls.sole_scope(Lens(log.connection, scope=scope)))
        if not log.has_scope(name):
            return recalls.recall(Lens(log.connection, scope=name), query, k)
        at = moment(target := log.scope(name), as_of, "as_of")
        lens = Lens(log.connection, scope=name, now=at, kept=database.kept)
        found, outranked = recalls.recall_with_runners_up(lens, query, k, _RUNNERS_UP, passages=passages)
        asked = storable(query[:10_000])
        asked = mask(asked, [*secrets, *writer.secrets.in_query(name, asked)])[:2000]
        facts = [fact for fact in found if fact.kind != PASSAGE]
        evidence = {"query": asked, **_given(facts, used=True), "outranked": outranked}
        # By place and not by text, so that erasing a turn leaves no copy here.
        if said := [fact.receipt for fact in found if fact.kind == PASSAGE and fact.receipt]:
            evidence["passages"] = [[receipt.source, receipt.start, receipt.end] for receipt in said]
            evidence["ranks"] = [rank for rank, fact in enumerate(found, 1) if fact.kind != PASSAGE]
        log.input(target, "recall", at, f"The agent asked “{short(asked)}”, and was given this.", evidence)
        return found


def _prepare_vectors(database: Database, query: str, scope: str | None, *, passages: bool) -> None:
    """The first recall by meaning is slow, and must not keep other writers waiting for the store."""
    if (scope, passages) in database.kept.prepared:
        return
    database.store_vectors()
    with database.viewing(None, scope) as whole:
        if (lens := whole.within(recalls.sole_scope(whole))).by_meaning:
            recalls.recall(lens, query, passages=passages)
        database.kept.prepared.add((scope, passages))


def brief(
    database: Database,
    scope: str | None,
    as_of: int | None,
    budget: int | None,
    *,
    record: bool,
    agent: str | None = None,
    path: str | None = None,
) -> Brief:
    """On Markdown it is what `agent` is given when it works on `path`."""
    if (agent or path is not None) and (record or not database.kept.markdown):
        raise InputError("an agent and a path choose among Markdown files, and this is no folder or file of them")
    if not record:
        with database.viewing(as_of, scope) as lens:
            if database.kept.markdown:
                # Imported here, since it brings the Markdown parser with it.
                from memscope_store.views import given_files

                return given_files.brief(lens, agent, path)
            return compose(lens.within(recalls.sole_scope(lens)), budget)
    with database.writing() as writer:
        log = writer.log
        name = storable(recalls.sole_scope(Lens(log.connection, scope=scope)))
        # With nothing told there is nothing to record, and a new scope's clock stays free for its first turns.
        if not log.has_scope(name):
            return compose(Lens(log.connection, scope=name), budget)
        at = moment(target := log.scope(name), as_of, "as_of")
        if at - last_slept(log, target.id) >= target.policy.fading.sleep_every_hours * times.HOUR:
            sleep_scope(log, target, at)
            log.flush()
        told = compose(Lens(log.connection, scope=name, now=at), budget)
        given = _given(told.facts, used=target.policy.brief.strengthens)
        evidence = {
            "text": told.text,
            **given,
            "changes": [change.seq for change in told.mirror],
            "omitted": told.omitted,
        }
        log.input(target, "brief", at, "A new session was told this in its brief.", evidence)
        return told


def sleep(database: Database, scope: str | None, at: int | None) -> list[Event]:
    with database.writing() as writer:
        log, before = writer.log, writer.log.seq
        scope = scope and held_scope(log.connection, storable(scope))
        if scope is not None and not log.has_scope(scope):
            raise InputError(f"there is no scope {scope!r}", "scope")
        for target in map(log.scope, log.scope_names() if scope is None else [scope]):
            sleep_scope(log, target, moment(target, at))
        log.flush()
        return events_between(Lens(log.connection), before, log.seq)


def sleep_scope(log: Appender, scope: Scope, at: int) -> None:
    log.input(scope, "sleep", at, "The scope slept.")
    if (shortest := shortest_fade(scope.policy)) is None:
        return
    lens = Lens(log.connection)
    # The oldest first, so that the newer of two linked facts may follow the older in one sleep.
    for slot_id, fact, touched_at in idle_facts(log, scope.id, at - shortest):
        held = (slot := log.slots.get(slot_id)).held[fact]
        if not (decision := fade(held, at - touched_at, scope.policy)):
            continue
        quote = receipt.quote if (receipt := lens.receipt(held.observation)) else ""
        if not (is_spared(slot, held, quote) or log.slots.doubted_by(fact)):
            log.ruled(scope, slot_id, decision)


def moment(scope: Scope, at: int | None, field: str = "at") -> int:
    """When to log something that happens at `at`, or now. The log only grows, so its past takes nothing new."""
    now = times.now()
    if at is None:
        return max(now, scope.clock)
    if at < scope.clock:
        when, clock = (times.iso(times.to_datetime(instant)) for instant in (at, scope.clock))
        raise InputError(
            f"{when} is before the clock of scope {scope.name!r} ({clock}), so nothing can be recorded then", field
        )
    if at > now + times.DAY:
        raise InputError("that time is more than a day ahead, and would move the scope's clock", field)
    return at


def _given(facts: Sequence[Fact], *, used: bool) -> dict[str, object]:
    return {"facts": [fact.id for fact in facts], "used": [[fact.slot_id, fact.id] for fact in facts if used]}
