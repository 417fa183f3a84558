"""Preview a request, and carry it out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memscope_store.base.errors import InputError, StoreError
from memscope_store.base.progress import Progress, unwatched
from memscope_store.database import Database
from memscope_store.log.appender import Appender, Scope
from memscope_store.log.slot_history import observation_row, users_turns_in
from memscope_store.metabolism import moment
from memscope_store.model.answers import Event, Forgotten, Remains
from memscope_store.model.state import PRUNED
from memscope_store.repair import erasing, planning, remainder_bytes, remainder_search, whole_scope
from memscope_store.repair.planning import Repair, Step
from memscope_store.repair.remainders import Cause, Remainder
from memscope_store.repair.requests import NothingNamedError, Request, resolve
from memscope_store.repair.setting import Setting
from memscope_store.repair.whole_scope import ScopeErasure
from memscope_store.views.events import events_between
from memscope_store.views.facts import slot_facts
from memscope_store.views.lens import Lens
from memscope_store.views.search.turns import forgotten_sessions
from memscope_store.views.successors import has_only_faded

_NOTHING_TO_DO = {
    planning.REVERT: "there is nothing to revert: no supersession or prune of this slot is still in force",
    planning.CONFIRM: "there is nothing to confirm: that is not a current fact",
    planning.SETTLE: "there is nothing to settle: the slot is not contested, or not by that value",
    planning.ACCEPT: "there is nothing to accept: that is not a current fact flagged possibly-outdated",
    planning.DISMISS: "there is nothing to dismiss: that is not a current fact flagged possibly-outdated",
    planning.MANY: "only a slot that holds one stated value can be marked as many-valued",
    planning.FORGET: "there is nothing to forget: no current fact rests on that. An erase removes its history too",
}


@dataclass(frozen=True)
class Preview:
    scope: str
    steps: tuple[Step, ...]
    erasure: erasing.Reach | None
    # A slot that is forgotten whole: how many values it holds. A session: how many turns stop giving passages.
    every_value: int = 0
    passage_turns: int = 0
    # What an erasure will leave, if that was asked for.
    remainders: tuple[Remainder, ...] = ()

    @property
    def effects(self) -> list[tuple[object, ...]]:
        return [(step.slot, step.decision.rule, step.decision.fact) for step in self.steps]


@dataclass(frozen=True)
class Outcome:
    events: list[Event]
    # What a search of the file found after an erasure. None after any other repair.
    remainders: tuple[Remainder, ...] | None = None

    def has(self, cause: Cause) -> bool:
        return any(remainder.cause is cause for remainder in self.remainders or ())


def preview(database: Database, request: Request, *, foresee: bool = True) -> Preview:
    """Writes nothing. To `foresee` what an erasure leaves takes a search of the whole log."""
    with database.viewing() as lens:
        shown, _, erasure = _prepare(Appender(lens.connection), request)
        if not (erasure and foresee):
            return shown
        if isinstance(erasure, ScopeErasure):
            return replace(shown, remainders=tuple(erasure.remainders(foreseen=True)))
        return replace(shown, remainders=tuple(remainder_search.foreseen(erasure)))


def apply(
    database: Database, request: Request, agreed: Preview | None = None, progress: Progress = unwatched
) -> Outcome:
    """With `agreed`, the request is refused if it would now do something else than that."""
    with database.writing() as writer:
        log, before = writer.log, writer.log.seq
        shown, repairs, erasure = _prepare(log, request)
        if agreed and agreed.effects != shown.effects:
            raise InputError("the memory changed after the preview, so nothing was done; ask again")
        scope = log.scope(shown.scope)
        at = moment(scope, request.at)
        for repair in repairs:
            if isinstance(repair, Setting):
                repair.record(scope, at)
            else:
                planning.record(log, scope, repair, at)
        if request.everything and not erasure:
            whole_scope.silence(log, scope, at)
        log.flush()
        writer.spent |= request.everything or request.erase
        if isinstance(erasure, ScopeErasure):
            erasure.carry_out(log, progress)
        elif erasure:
            erasure.carry_out(log, scope, progress)
        events = events_between(Lens(log.connection), before, log.seq)
    return Outcome(events, _scrub_and_search(database, erasure, log, progress) if erasure else None)


def _scrub_and_search(
    database: Database, erasure: erasing.Erasure | ScopeErasure, log: Appender, progress: Progress
) -> tuple[Remainder, ...]:
    scrubbed = erasing.scrub(database)
    progress("Searching the file for what was erased", 0, None)
    with database.viewing() as lens:
        if isinstance(erasure, ScopeErasure):
            found, stems, texts = erasure.remainders(), erasure.stems, erasure.texts
        else:
            found, words = remainder_search.in_tables(erasure, log.seq, log.last_source), erasure.words
            stems, texts = words.stems, words.values | words.quotes | words.sentences
        found += remainder_bytes.in_indexes(lens.connection, stems)
        if not scrubbed:
            return (*found, Remainder(Cause.HELD_OPEN, "the file and its WAL"))
        return (*found, *remainder_bytes.in_files(lens.connection, texts))


def forget(database: Database, request: Request) -> Forgotten:
    """For a program, which is asked nothing."""
    if finishes_erasure(database, request):
        return Forgotten([], [], complete=True)
    outcome = apply(database, request)
    if outcome.has(Cause.HELD_OPEN):
        raise held_open(database)
    remains = [
        Remains(cause.name.lower().replace("_", "-"), cause.value, place, not elsewhere)
        for cause, place, _, elsewhere in outcome.remainders or ()
    ]
    return Forgotten(outcome.events, remains, complete=not outcome.has(Cause.UNEXPLAINED))


def held_open(database: Database) -> StoreError:
    return StoreError(
        f"{database.name}: the text is erased, but another program is still reading the old pages, so they "
        "remain on disk. Run the same command again when it has finished"
    )


def finishes_erasure(database: Database, request: Request) -> bool:
    """An erase that was cut short has already lost its names, so asking again finds nothing: it finishes the job."""
    if not (request.erase and erasing.awaits_scrub(database)):
        return False
    if not erasing.scrub(database):
        raise held_open(database)
    try:
        preview(database, request, foresee=False)
    except NothingNamedError:
        return True
    return False


def _prepare(
    log: Appender, request: Request
) -> tuple[Preview, Sequence[Repair | Setting], erasing.Erasure | ScopeErasure | None]:
    if request.everything:
        return _prepare_scope(log, request)
    if request.action == planning.SET:
        setting = Setting(log, request)
        scope = log.scope(setting.scope)
        return Preview(scope.name, setting.steps(scope, moment(scope, request.at)), None), [setting], None
    name, repairs = resolve(log, request)
    scope = log.scope(name)
    at = moment(scope, request.at)
    steps = tuple(step for repair in repairs for step in planning.plan(log, scope, repair, at))
    erasure = erasing.Erasure(log.connection, scope.id, repairs) if request.erase else None
    passage_turns = 0 if erasure else _passage_turns(log, scope, repairs)
    if not (steps or erasure or passage_turns):
        raise InputError(_NOTHING_TO_DO[request.action])
    is_whole_slot = request.action == planning.FORGET and request.slot is not None and request.value is None
    every_value = sum(step.decision.decision == PRUNED for step in steps) if is_whole_slot else 0
    return Preview(name, steps, erasure.reach() if erasure else None, every_value, passage_turns), repairs, erasure


def _prepare_scope(log: Appender, request: Request) -> tuple[Preview, list[Repair], ScopeErasure | None]:
    scope = whole_scope.named_scope(log, request)
    if request.erase:
        erasure = ScopeErasure(log.connection, scope)
        return Preview(scope.name, (), erasure.reach()), [], erasure
    repairs, roles = whole_scope.every_slot(log, scope), list(whole_scope.counting_turns(log, scope).values())
    if not (repairs or roles):
        raise InputError(_NOTHING_TO_DO[planning.FORGET])
    steps = tuple(step for each in repairs for step in planning.plan(log, scope, each, moment(scope, request.at)))
    return Preview(scope.name, steps, None, passage_turns=roles.count("user")), repairs, None


def _passage_turns(log: Appender, scope: Scope, repairs: list[Repair]) -> int:
    lens = Lens(log.connection, scope=scope.name)
    if (session := repairs[0].session if repairs else None) is None:
        return sum(_faded_facts(lens, repair) for repair in repairs if repair.action == planning.FORGET)
    return 0 if session in forgotten_sessions(lens) else users_turns_in(log.connection, scope.id, session)


def _faded_facts(lens: Lens, repair: Repair) -> int:
    """How many that it names can still be recalled by their sentences."""
    if not (said := observation_row(lens.connection, repair.observation or 0)) or said.slot is None:
        return 0
    facts = slot_facts(lens, said.slot, retired=True, receipts=False)
    return sum(has_only_faded(lens, fact) for fact in facts if not repair.one_value or fact.value == said.value)
