"""Preview a request, and carry it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from memscope_store.base.errors import InputError
from memscope_store.base.progress import Progress, unwatched
from memscope_store.database import Database
from memscope_store.log.appender import Appender
from memscope_store.metabolism import moment
from memscope_store.model.answers import Event
from memscope_store.repair import erasing, planning
from memscope_store.repair.planning import Repair, Step
from memscope_store.repair.requests import NothingNamedError, Request, resolve
from memscope_store.repair.setting import Setting
from memscope_store.views.events import events_between
from memscope_store.views.lens import Lens

_NOTHING_TO_DO = {
    planning.REVERT: "there is nothing to revert: no supersession or prune of this slot is still in force",
    planning.CONFIRM: "there is nothing to confirm: that is not a current fact",
    planning.SETTLE: "there is nothing to settle: the slot is not contested, or not by that value",
    planning.ACCEPT: "there is nothing to accept: that is not a current fact flagged possibly-outdated",
    planning.DISMISS: "there is nothing to dismiss: that is not a current fact flagged possibly-outdated",
    planning.MANY: "only a slot that holds one stated value can be marked as many-valued",
    planning.FORGET: "there is nothing to forget: no current fact rests on that. --erase removes its history too",
}


@dataclass(frozen=True)
class Preview:
    scope: str
    steps: tuple[Step, ...]
    erasure: erasing.Reach | None

    @property
    def effects(self) -> list[tuple[object, ...]]:
        return [(step.slot, step.decision.rule, step.decision.fact) for step in self.steps]


def preview(database: Database, request: Request) -> Preview:
    """Writes nothing."""
    with database.viewing() as lens:
        return _prepare(Appender(lens.connection), request)[0]


def apply(
    database: Database, request: Request, agreed: Preview | None = None, progress: Progress = unwatched
) -> list[Event]:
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
        log.flush()
        if erasure:
            writer.spent = True
            erasure.carry_out(log, scope, progress)
        events = events_between(Lens(log.connection), before, log.seq)
    if erasure:
        erasing.scrub(database)
    return events


def finishes_erasure(database: Database, request: Request) -> bool:
    """An erase that was cut short has already lost its names, so asking again finds nothing: it finishes the job."""
    if not (request.erase and erasing.scrub(database)):
        return False
    try:
        preview(database, request)
    except NothingNamedError:
        return True
    return False


def _prepare(log: Appender, request: Request) -> tuple[Preview, Sequence[Repair | Setting], erasing.Erasure | None]:
    if request.action == planning.SET:
        setting = Setting(log, request)
        scope = log.scope(setting.scope)
        return Preview(scope.name, setting.steps(scope, moment(scope, request.at)), None), [setting], None
    name, repairs = resolve(log, request)
    scope = log.scope(name)
    at = moment(scope, request.at)
    steps = tuple(step for repair in repairs for step in planning.plan(log, scope, repair, at))
    erasure = erasing.Erasure(log.connection, scope.id, repairs) if request.erase else None
    if not steps and not erasure:
        raise InputError(_NOTHING_TO_DO[request.action])
    return Preview(name, steps, erasure.reach() if erasure else None), repairs, erasure
