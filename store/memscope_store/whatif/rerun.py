"""Feed a store's logged inputs to a scratch store. Sources and observations keep their ids."""

from collections.abc import Callable

from memscope_store.base.progress import Progress, unwatched
from memscope_store.database import Database
from memscope_store.log.appender import CLAIM_MARKS, Appender, Heard
from memscope_store.log.entries import Entry, entries
from memscope_store.log.rewinds import REWIND
from memscope_store.log.rows import ALL_SCOPES, ObservationRow, unpack
from memscope_store.log.slot_history import observation_row
from memscope_store.metabolism import sleep_scope
from memscope_store.model.state import ACCEPTED
from memscope_store.model.turns import CONSOLIDATED, Claim, Turn
from memscope_store.policy.loading import recorded_policy
from memscope_store.policy.values import Policy
from memscope_store.repair.planning import Repair, record
from memscope_store.rules.rejections import unfiled
from memscope_store.views.lens import NO_SUCH_SCOPE, Lens
from memscope_store.views.overview import head
from memscope_store.write.taking_back import rewind
from memscope_store.write.writer import Writer

# Takes each policy that the store recorded, and gives the one to run in its place.
Variation = Callable[[Policy], Policy]
_BATCH = 2000


class Rerun:
    def __init__(self, vary: Variation) -> None:
        self.scratch = Database.draft("the what-if run", may_spill=True)
        self.seq = 0
        # The store's slots whose claims are gone, so that they cannot be run again.
        self.erased: set[int] = set()
        self._vary = vary
        self._heard: Heard | None = None
        self._observation = 0

    def close(self) -> None:
        self.scratch.close()

    def catch_up(self, lens: Lens, progress: Progress = unwatched) -> None:
        """Take in what the log has gained, in the lens's scope, whatever its cursor."""
        total = head(lens)
        in_scope = "1" if lens.scope == ALL_SCOPES else f"+e.scope IN ({ALL_SCOPES}, {lens.scope})"
        while self.seq < total and lens.scope != NO_SUCH_SCOPE:
            last = min(self.seq + _BATCH, total)
            with self.scratch.writing() as writer:
                writer.log.projector.indexes_words = False
                for entry in entries(lens.connection, f"e.seq > ? AND e.seq <= ? AND {in_scope}", (self.seq, last)):
                    if entry.event.decision:
                        self._claim(writer, entry)
                    else:
                        self._input(writer.log, entry)
            self.seq = last
            progress("Running again", last, total)

    def _claim(self, writer: Writer, entry: Entry) -> None:
        said, source, log = entry.said, entry.source, writer.log
        if not said or not source or said.id == self._observation:
            return
        self._observation = said.id
        if not self._heard or self._heard.source.id != source.id:
            scope = log.scope(entry.scope_name)
            scope.clock, log.last_source = max(scope.clock, source.known_at), source.id - 1
            turn = Turn(
                entry.body or b"", source.at or scope.clock, scope.name, source.session, source.role, source.speaker
            )
            self._heard = writer.hear(turn)
        if said.slot is None or said.variant not in ("", *CONSOLIDATED):
            return
        if (claim := _as_it_came(said)).detail and "erased" in claim.detail:
            self.erased.add(said.slot)
            # Its links to other slots were not erased, and are run again.
            if entry.event.decision == ACCEPTED:
                self._heard.stated = entry.event.fact
        else:
            log.last_observation = said.id - 1
            writer.decide(self._heard, claim)

    def _input(self, log: Appender, entry: Entry) -> None:
        event = entry.event
        if event.scope == ALL_SCOPES:
            if event.rule == "policy":
                log.set_policy(self._vary(recorded_policy(event.evidence)))
            return
        scope = log.scope(entry.scope_name)
        scope.clock = max(scope.clock, event.known_at)
        if event.rule == "sleep":
            sleep_scope(log, scope, event.known_at)
        elif event.rule == "repair":
            record(log, scope, Repair(**unpack(event.evidence)), event.known_at)
        elif event.rule == REWIND:
            evidence = unpack(event.evidence)
            rewind(log, scope, set(evidence["sources"]), evidence["why"])
        elif event.rule == "recall" or (event.rule == "brief" and scope.policy.brief.strengthens):
            used = [found for fact in unpack(event.evidence).get("facts", ()) if (found := _counterpart(log, fact))]
            log.input(scope, event.rule, event.known_at, "", {"used": used})


def _as_it_came(said: ObservationRow) -> Claim:
    detail = unpack(said.detail)
    marks = {name: detail.pop(name) for name in CLAIM_MARKS if name in detail}
    claim = Claim(
        said.name, said.value, said.start, said.end, said.kind, said.lane, said.confidence, detail=detail, **marks
    )
    return unfiled(claim) if claim.rejected else claim


def _counterpart(log: Appender, fact: int) -> tuple[int, int] | None:
    """The (slot, fact) that holds, in this run, the value that an observation first stated."""
    log.flush()
    if not (said := observation_row(log.connection, fact)) or said.slot is None:
        return None
    slot = log.slots.get(said.slot)
    held = next(iter(slot.held.values()), None) if said.variant else slot.held.get(fact) or slot.holding(said.value)
    return (slot.id, held.fact) if held else None
