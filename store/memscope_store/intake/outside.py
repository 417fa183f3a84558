"""Log what an outside store recorded. Our rules play no part: the history is theirs."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
from itertools import chain
from typing import Any

from memscope_store.base import times
from memscope_store.base.credentials import credential_kind
from memscope_store.base.locations import is_url
from memscope_store.base.masking import find_secrets, mask
from memscope_store.base.masking.labels import stored_label
from memscope_store.base.masking.recurring import could_be_ordinary
from memscope_store.base.private import differ_only_in_stars, hide_private
from memscope_store.formats.records import (
    DELETE,
    REPLACE,
    WRITE,
    Contents,
    Place,
    Record,
    Utterance,
    plausible,
    role_of,
    text_of,
)
from memscope_store.intake import outside_traits
from memscope_store.intake.erased import ErasedWords
from memscope_store.intake.project_scopes import scope_of_file
from memscope_store.intake.repaired import Repaired
from memscope_store.log.appender import Appender
from memscope_store.log.lone_facts import LoneFacts, can_stand_alone
from memscope_store.log.repaired_copies import erased_copies, erased_prints
from memscope_store.log.rows import INFERRED, RECORDED
from memscope_store.log.scope_history import has_input, outside_slots_from, outside_slots_last_decided_by
from memscope_store.log.scope_names import held_scope
from memscope_store.log.slot_history import slot_variant
from memscope_store.model.phrases import closed, named, short
from memscope_store.model.state import ACCEPTED, DRIFTS, GATED, PRUNED, SUPERSEDED, Decision, Held, SlotState
from memscope_store.model.turns import DEFAULT_SCOPE, ERASED, NOTE, Claim, Turn
from memscope_store.turns.parsing import MOST_NAME_CHARACTERS, identity_of
from memscope_store.turns.repeated_secrets import RepeatedSecrets
from memscope_store.write.writer import Writer

_RESET = "reset"
_TEXTS = "text", "name", "words", "reason", "succession"
_NOW_ERASED = "Its new text is one that was erased here."
_NO_WORDS = Utterance("")
_MOST_SEARCHED_CHARACTERS = 4000


class Importer:
    """Takes one pass over one file. Besides `file` and `words`, it leaves these in an observation's detail:

    secret      the kind of credential that was masked; with `secret_in: "source"` if only the words behind it had one
    bad_time    a phrase, such as "dated 2999-01-01, which is in the future"
    expires_at  the instant from which the store counts the memory as expired
    rivals      the store's reason, by the key of each memory that it judged to conflict with this one
    origin      the parts of the record's place that it has
    owner       "unknown", where the file does not tell whose memory it is
    """

    def __init__(self, contents: Contents, told: RepeatedSecrets) -> None:
        """`told` keeps the credentials of earlier memories, which a later one may repeat with nothing to name them."""
        assert contents.format
        self._told = told
        self._contents, self._format = contents, contents.format
        self._on_server = is_url(contents.path)
        self.file = identity_of(contents.path if self._on_server else os.path.abspath(contents.path)).hex()[:12]
        self._now = times.now()
        # While we are the only writer that the store has had, a key that we have not met needs no look-up.
        self._sole_writer: Writer | None = None
        self._met: set[str] = set()
        # Where this pass begins a draft, the memories that have one record only are taken in bulk.
        self._lone: LoneFacts | None = None
        self._lone_keys: set[str] = set()
        self._repaired: Repaired | None = None
        self._erased: dict[str, ErasedWords] = {}
        self._ownerless: str | None = None
        self._modified_at = min(contents.modified_at or self._now, self._now)
        # A row without a time borrows that of the row before, and the first row that of the next.
        nearest = chain(reversed(contents.records[: contents.settled]), contents.records[contents.settled :])
        self._previous_at = next((at for record in nearest if (at := plausible(record.at))), None)

    def take(self, writer: Writer, record: Record, *, overtaken: bool = False) -> list[Decision] | None:
        """An `overtaken` record arrives after a later one of the same memory. It is logged, and changes nothing."""
        at, bad_time = outside_traits.dated(record, self._now)
        self._previous_at = at or self._previous_at
        given, (record, detail) = record, _masked(record)
        variant = self._variant(record)
        identity = None if record.mark is None else identity_of(variant, record.action, record.mark, record.text)
        # After the identity, which must not depend on what came before.
        if self._told.knows_any or "secret" in detail:
            record, detail = self._without_repeats(writer.log, given)
        if not writer.log.last_source:
            self._begin_store(writer)
        is_new = writer is self._sole_writer and variant not in self._met
        self._met.add(variant)
        if identity and not is_new and writer.log.has_seen(identity):
            return None
        if bad_time:
            detail["bad_time"] = bad_time
        slot = None if is_new else writer.log.slots.find_outside(variant)
        return self._log(writer, slot, variant, record, detail, at, identity, overtaken=overtaken)

    def stored_text(self, record: Record) -> str | None:
        return _masked(record)[0].text

    def _without_repeats(self, log: Appender, record: Record) -> tuple[Record, dict[str, Any]]:
        scope, said = self.scope_name(log, record), _all_words(record)
        # A plain word has its everyday use in other memories.
        repeated = [each for each in self._told.in_scope(scope) if each in said and not could_be_ordinary(each)]
        masked, detail = _masked(record, repeated)
        if "secret" in detail:
            self._told.masked(Turn(said.encode(errors="replace"), None, scope, secrets=tuple(find_secrets(said))))
        return masked, detail

    def note_format(self, log: Appender) -> None:
        log.flush()
        if not has_input(log.connection, "import", evidence := asdict(self._format)):
            log.input(log.everywhere, "import", None, f"Read from {self._format.name}.", evidence)

    def _begin_store(self, writer: Writer) -> None:
        self._sole_writer = writer
        if writer.log.is_draft and not self._lone:
            records = self._contents.records
            counts = Counter(record.key for record in records)
            self._lone_keys = {record.key for record in records if counts[record.key] == 1 and record.action == WRITE}
            self._lone = LoneFacts(writer.log)

    def finish(self, writer: Writer, *, whole: bool = True) -> Iterator[list[Decision]]:
        """Note the format's limits and, if the whole file could be read, what has changed in it without a trace."""
        log, name = writer.log, self._format.name
        self.note_format(log)
        # A store that this pass began has nothing earlier to compare the file with.
        if self._format.resets and whole and writer is not self._sole_writer:
            yield from self._unrecorded_changes(writer)
        if not (self._format.forgets and whole):
            return
        self._previous_at = None
        holder, when = ("table", "this was noticed") if self._on_server else ("file", "the file changed")
        unsaid = f"{name} keeps no trace of that, so the time is when {when}."
        last = {self._variant(record): record for record in self._contents.records}
        for variant in outside_slots_from(log.connection, name, self.file):
            if variant not in last:
                reason = f"It is no longer in the {holder}. {unsaid}"
                last[variant] = Record("", DELETE, None, rule="gone", reason=reason)
        for variant, record in last.items():
            if record.key in self._lone_keys:
                continue
            # A record that was seen before can hold again, say after a backup is restored.
            if record.action == WRITE:
                record = record._replace(reason=f"The {holder} holds this text again. {unsaid}", succession=None)
            record, detail = self._without_repeats(log, record._replace(at=None, inferred=True))
            if decisions := self._log(writer, log.slots.find_outside(variant), variant, record, detail, None, None):
                yield decisions

    def _unrecorded_changes(self, writer: Writer) -> Iterator[list[Decision]]:
        """What a reset took from a history, and what is back in it or has stopped drifting."""
        log, name, self._previous_at = writer.log, self._format.name, None
        last = {self._variant(record): record for record in self._contents.records}
        unsaid = f"{name} keeps no trace of that, so the time is when the file changed."
        reason = f"Its rows have left the history, as they do when {name} is reset. {unsaid}"
        wiped = Record("", DELETE, None, rule=_RESET, reason=reason)
        changes = {key: wiped for key in outside_slots_from(log.connection, name, self.file) if key not in last}
        drifted = outside_slots_last_decided_by(log.connection, DRIFTS)
        # These may never have had a row, so only the vector store can tell that they have gone.
        for variant in changes.keys() & drifted:
            changes[variant] = wiped._replace(rule="gone", reason=f"It has left the vector store. {unsaid}")
            if not self._format.served:
                del changes[variant]
        for variant in outside_slots_last_decided_by(log.connection, [_RESET]) + drifted * self._format.served:
            if (record := last.get(variant)) and record.rule not in DRIFTS:
                changes[variant] = record._replace(rule="restored", reason=f"It is as its history says again. {unsaid}")
        for variant, record in changes.items():
            record, detail = self._without_repeats(log, record._replace(at=None, inferred=True))
            if decisions := self._log(writer, log.slots.find_outside(variant), variant, record, detail, None, None):
                yield decisions

    def _variant(self, record: Record) -> str:
        return f"{self._format.name}:{record.key}"

    def scope_name(self, log: Appender, record: Record) -> str:
        if name := _name(record.scope):
            return held_scope(log.connection, name)
        if self._ownerless is None:
            self._ownerless, records = DEFAULT_SCOPE, self._contents.records
            is_one_owners = not (self._on_server or self._format.several_owners or any(each.scope for each in records))
            if self._format.forgets and is_one_owners and log.last_source:
                log.flush()
                ids = [*outside_slots_from(log.connection, self._format.name, self.file), *map(self._variant, records)]
                self._ownerless = scope_of_file(log.connection, self._format.name, self._contents.path, ids)
        return self._ownerless

    def _catch_up(self, log: Appender) -> Repaired:
        """Someone may repair or erase between two batches."""
        if self._repaired and self._repaired.log is log:
            return self._repaired
        self._repaired = Repaired(log)
        if not (prints := erased_prints(log.connection)):
            return self._repaired
        gone = erased_copies(log.connection)
        known, rest, messages = (defaultdict[str, list[str]](list) for _ in range(3))
        for record in self._contents.records:
            if scope := gone.get(self._variant(record)):
                record, _ = _masked(record)
                known[scope] += [_whole_text(record), record.words]
                rest[scope].append(_whole_text(record))
                messages[scope].append(record.utterance.text if record.utterance else "")
            elif (scope := self.scope_name(log, record)) in prints:
                rest[scope].append(_whole_text(record))
        self._erased = {
            scope: ErasedWords(log.connection, scope, digests, filter(None, known[scope]), rest[scope], messages[scope])
            for scope, digests in prints.items()
        }
        return self._repaired

    def _log(
        self,
        writer: Writer,
        slot: SlotState | None,
        variant: str,
        record: Record,
        detail: dict[str, Any],
        at: int | None,
        identity: bytes | None,
        *,
        overtaken: bool = False,
    ) -> list[Decision] | None:
        log, text = writer.log, record.text or ""
        held = next(iter(slot.held.values()), None) if slot else None
        if identity is None and (is_held(text, held) if record.action == WRITE else not held):
            return None
        # Whatever the file says under an erased id may be the erased words, or a rewording of them.
        if slot and slot.name == ERASED and not held:
            return None
        repaired = self._catch_up(log)
        scope = log.scope_of(slot.scope) if slot else log.scope(self.scope_name(log, record))
        if erased := self._erased.get(scope.name):
            if erased.is_erased(_whole_text(record)) and not (held and held.value == text):
                if not held:
                    return None
                record = record._replace(action=DELETE, text=None, reason=_NOW_ERASED)
            record, detail = _without_erased(record, detail, erased, held)
            text = record.text or ""
            if identity is None and is_held(text, held):
                return None
        standing = slot if repaired.overrules(slot, text if record.action == WRITE else None) else None
        if not slot and record.action == WRITE:
            standing = repaired.elsewhere(scope.id, short(record.name, 120) if record.name else None, text)
        if standing:
            # A record of a history is logged all the same, or it would be taken later, out of its order.
            if identity is None:
                return None
            slot, variant = standing, slot_variant(log.connection, standing.id)
        scope.clock = max(scope.clock, self._previous_at or self._modified_at)
        utterance = record.utterance or _NO_WORDS
        body = utterance.text.encode()
        session, speaker = _label(utterance.session), _label(utterance.speaker)
        turn = Turn(body, at, scope.name, session, role_of(utterance.role), speaker, (), identity)
        heard_basis = INFERRED if utterance.inferred else RECORDED
        value = text or (held.value if held and record.action != WRITE else None)
        name = slot.name if slot else short(record.name or value or "(empty)", 120)
        if self._format.forgets or self._format.resets:
            detail["file"] = self.file
        if scope.name == DEFAULT_SCOPE and record.scope != DEFAULT_SCOPE:
            detail["owner"] = "unknown"
        lane = record.lane or outside_traits.lane_of(text)
        claim = Claim(name, value, 0, len(body), "one" if record.name else NOTE, lane, detail=detail)
        decisions = self._decisions(record, text, held, log.last_observation + 1)
        if standing:
            deed = "wrote a text that it had before" if record.action == WRITE else "deleted this memory"
            reason = f"{self._format.name} {deed}. A person has repaired this copy, and that stands."
            decisions = [Decision(GATED, "repair-stands", reason, value)]
        elif overtaken:
            deed = "wrote this text" if record.action == WRITE else "deleted this memory"
            reason = f"{self._format.name} {deed} before a later change, which reached the record first."
            decisions = [Decision(GATED, "overtaken", reason, value)]
        if self._lone and record.key in self._lone_keys and at and can_stand_alone(turn, claim):
            self._lone.add(
                scope, turn, claim, variant, decisions[0], heard_basis, INFERRED if record.inferred else RECORDED
            )
            return decisions
        heard = log.source(turn, kept=bool(body), basis=heard_basis)
        log.observation(heard, claim, slot.id if slot else log.slots.last_id + 1, variant)
        remark = self._remark_on_time(detail.get("bad_time")) if at is None else ""
        for decision in decisions:
            inferred = record.inferred or remark or (record.succession and decision.decision == SUPERSEDED)
            explained = decision._replace(reason=decision.reason + remark) if remark else decision
            log.decided(heard, explained, INFERRED if inferred else RECORDED)
        return decisions

    def _remark_on_time(self, bad_time: str | None) -> str:
        if self._previous_at is None:
            return f" The row is {bad_time}." if bad_time else ""
        return f" The row {f'is {bad_time}' if bad_time else 'has no time'}; it follows the row before."

    def _decisions(self, record: Record, text: str, held: Held | None, observation: int) -> list[Decision]:
        store = self._format.name

        def decided(decision: str, rule: str, deed: str, about: Held | None = None) -> Decision:
            reason = record.reason or f"{store} {closed(deed)} It recorded no reason."
            fact, prior = (about.fact, about.observation) if about else (observation, held and held.observation)
            return Decision(decision, record.rule or rule, reason, about.value if about else text, fact, prior or None)

        if record.action != WRITE:
            if held or text:
                ending = SUPERSEDED if record.action == REPLACE else PRUNED
                return [decided(ending, "deleted", "deleted this memory", held)]
            reason = f"{store} deleted a memory that the file never showed."
            return [Decision(GATED, "nothing-to-retract", reason, None)]
        if not held:
            return [decided(ACCEPTED, "added", "added this memory")]
        if held.value == text:
            reason = f"{store} wrote this memory again, with the same text."
            return [Decision(ACCEPTED, "rewritten", reason, text, held.fact, held.observation)]
        deed = f"replaced {named(held.value)} with {named(text)}"
        accepted, retired = decided(ACCEPTED, "updated", deed), decided(SUPERSEDED, "updated", deed, held)
        if record.succession:
            retired = retired._replace(rule="invalidated", reason=record.succession)
        elif self._format.forgets:
            reason = f"{store} {deed}, in place. Only this log has both."
            retired = retired._replace(rule="overwritten", reason=reason)
            accepted = accepted if record.inferred else accepted._replace(reason=reason)
        return [accepted, retired]


def is_held(text: str, held: Held | None) -> bool:
    """How much of a text is masked depends on what came before it."""
    return held is not None and (held.value == text or differ_only_in_stars(text.encode(), str(held.value).encode()))


def _all_words(record: Record) -> str:
    return "\n".join(filter(None, (record.name, record.text, record.words, record.utterance and record.utterance.text)))


def _masked(record: Record, repeated: Sequence[str] = ()) -> tuple[Record, dict[str, Any]]:
    """The record as it may be stored, and the detail that goes with it."""
    record = _without_private(record)
    text, utterance = (record.text or "").strip(), record.utterance
    own = f"{record.name}: {text}\n{record.words}" if record.name or record.words else text
    detail: dict[str, Any] = {}
    secrets, behind = find_secrets(own), find_secrets(utterance.text) if utterance else []
    if secrets:
        detail["secret"] = credential_kind(secrets[0], own)
    elif utterance and behind:
        detail["secret"] = credential_kind(behind[0], utterance.text)
        if not any(secret in own for secret in behind):
            detail["secret_in"] = "source"
    if secrets := [*secrets, *behind, *repeated]:
        record = record._replace(
            text=mask(text, secrets),
            name=record.name and mask(record.name, secrets),
            words=mask(record.words, secrets),
            utterance=utterance and utterance._replace(text=mask(utterance.text, secrets)),
        )
    elif text != record.text:
        record = record._replace(text=text)
    if record.words:
        detail["words"] = record.words[:_MOST_SEARCHED_CHARACTERS]
    if record.rivals:
        detail["rivals"] = {key: mask(reason, secrets) for key, reason in record.rivals}
    if record.expires_at:
        detail["expires_at"] = record.expires_at
    if record.place and (origin := _storable_place(record.place, secrets)):
        detail["origin"] = origin
    return record, detail


def _whole_text(record: Record) -> str:
    return f"{short(record.name, 120)} {record.text or ''}" if record.name else record.text or ""


def _without_erased(
    record: Record, detail: dict[str, Any], erased: ErasedWords, held: Held | None
) -> tuple[Record, dict[str, Any]]:
    texts: dict[str, Any] = {name: erased.text(text) for name in _TEXTS if (text := getattr(record, name))}
    # The erasure left it, and said so.
    if held and held.value == record.text:
        texts["text"] = record.text
    if said := record.utterance:
        texts["utterance"] = said._replace(text=erased.message(said.text))
    return record._replace(**texts), erased.data(detail)


def _storable_place(place: Place, secrets: list[str]) -> dict[str, Any]:
    """An id or an address with a masked part would find nothing, so it is left out."""
    if any(mask(part, secrets) != part for part in place.address):
        place = place._replace(address=())
    if place.id and mask(place.id, secrets) != place.id:
        place = place._replace(id=None)
    return {name: part for name, part in zip(place._fields, place, strict=True) if part}


def _without_private(record: Record) -> Record:
    if "<" in f"{record.text}{record.name}{record.words}{record.reason}{record.succession}":
        texts: dict[str, Any] = {name: hide_private(text) for name in _TEXTS if (text := getattr(record, name))}
        record = record._replace(**texts)
    if record.utterance and "<" in record.utterance.text:
        record = record._replace(utterance=record.utterance._replace(text=hide_private(record.utterance.text)))
    return record


@lru_cache(maxsize=4096)
def _name(given: str | None) -> str:
    return text_of(given).strip()[:MOST_NAME_CHARACTERS]


@lru_cache(maxsize=4096)
def _label(given: str | None) -> str | None:
    return stored_label(_name(given)) or None
