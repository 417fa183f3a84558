"""Log the history of files whose parts are memories. Each version is one source, and receipts point into it."""

import os
from collections import defaultdict
from dataclasses import asdict
from urllib.parse import quote

from memscope_store.base import times
from memscope_store.base.private import differ_only_in_stars
from memscope_store.formats.records import UNKNOWN_ROLE, Contents, Entry, Version
from memscope_store.intake.erased import BETWEEN, ErasedWords
from memscope_store.intake.project_scopes import place_key, scope_of_project
from memscope_store.intake.repaired import Repaired
from memscope_store.log.appender import Appender, Heard
from memscope_store.log.repaired_copies import erased_copies, erased_prints
from memscope_store.log.rows import INFERRED, RECORDED
from memscope_store.log.scope_history import has_input, outside_slots_from
from memscope_store.model.phrases import short
from memscope_store.model.state import ACCEPTED, PRUNED, SUPERSEDED, Decision, Held, SlotState
from memscope_store.model.turns import ERASED, NOTE, Claim, Turn
from memscope_store.turns.parsing import identity_of
from memscope_store.write.writer import Writer

# An instruction holds until someone removes it.
_LANE = "standing"
_GONE = "It is no longer in the files, and their history does not show it going."

_Story = list[tuple[Version, Entry]]


class VersionImporter:
    """Takes one reading of one project. Give `take` each of `versions`, then call `finish`.

    A store may hold an earlier reading that went another way: an edit has been committed since, or undone, or the
    branch has changed. So each memory goes on from what the store holds, and ends as the files have it.
    """

    def __init__(self, contents: Contents, writer: Writer) -> None:
        assert contents.format
        assert contents.history
        self._format, self._scope = contents.format, contents.history.scope
        self._path = os.path.abspath(contents.path)
        self._file = place_key(os.path.realpath(self._path))
        self._modified_at = min(contents.modified_at or times.now(), times.now())
        self.versions = contents.history.versions
        # Memories that an earlier reading stored under another key, and those that this reading does not know.
        self._adopted: dict[str, str] = {}
        self._orphans: list[str] = []
        self._whole_history = contents.history.versions
        # A copy in a file outlives the files, and keeps only the place where each wording last stood.
        self._is_in_memory = not writer.log.connection.execute("PRAGMA database_list").fetchone()[2]
        self.outlines = contents.history.outlines if self._is_in_memory else ()
        self._repaired: Repaired | None = None
        self._erased: ErasedWords | None = None
        if writer.log.last_source:
            writer.log.flush()
            self._scope = scope_of_project(writer.log.connection, self._format.name, self._path, self._scope)
            self._leave_out_what_is_stored(writer.log)

    def take(self, writer: Writer, version: Version) -> list[Decision] | None:
        log, heard, decisions = writer.log, None, []
        repaired = self._catch_up(log)
        for given in version.entries:
            variant = self._variant(given.key)
            slot = log.slots.find_outside(variant)
            if _text_in(slot) == given.text or repaired.overrules(slot, given.text):
                continue
            if not slot and given.text and repaired.elsewhere(log.scope(self._scope).id, None, given.text):
                continue
            if entry := self._without_erased(given, slot):
                heard = heard or self._source(log, version)
                decisions += self._log(log, heard, entry, slot, variant)
        return decisions or None

    def finish(self, writer: Writer) -> list[Decision]:
        """Note the format's limits, and prune what an earlier reading had and this one knows nothing of."""
        log = writer.log
        log.flush()
        evidence = asdict(self._format)
        if self._is_in_memory:
            evidence["opened"] = quote(os.fsencode(self._path))
        if not has_input(log.connection, "import", evidence):
            log.input(log.everywhere, "import", None, f"Read from {self._format.name}.", evidence)
        self._adopted = {variant: variant for variant in self._orphans}
        gone = tuple(Entry(variant, None, "", "gone", _GONE, inferred=True) for variant in self._orphans)
        return self.take(writer, Version((), None, self._modified_at, gone)) or []

    def _catch_up(self, log: Appender) -> Repaired:
        """Someone may repair or erase between two batches."""
        if self._repaired and self._repaired.log is log:
            return self._repaired
        self._repaired = Repaired(log)
        if (prints := erased_prints(log.connection).get(self._scope)) is not None:
            gone = erased_copies(log.connection)
            texts = [(each.key, each.text) for version in self._whole_history for each in version.entries if each.text]
            known = (text for key, text in texts if self._variant(key) in gone)
            written = (BETWEEN.join(each.text or "" for each in version.entries) for version in self._whole_history)
            self._erased = ErasedWords(log.connection, self._scope, prints, known, written)
        return self._repaired

    def _without_erased(self, entry: Entry, slot: SlotState | None) -> Entry | None:
        """None if that leaves nothing to log."""
        if not (erased := self._erased):
            return entry
        held = _text_in(slot)
        text = None if entry.text is None or erased.is_erased(entry.text) else erased.text(entry.text)
        if text == held or (text and held and differ_only_in_stars(text.encode(), held.encode())):
            return None
        # A name is the opening of the text, and may end in the middle of the erased words.
        name = short(text, 90) if text and text != entry.text else erased.text(entry.name)
        return entry._replace(text=text, name=name, reason=erased.text(entry.reason), detail=erased.data(entry.detail))

    def _variant(self, key: str) -> str:
        return self._adopted.get(key) or f"{self._format.name}:{self._file}:{key}"

    def _identity(self, version: Version) -> bytes:
        return identity_of(self._format.name, self._file, *version.mark)

    def _leave_out_what_is_stored(self, log: Appender) -> None:
        log.flush()
        stories: defaultdict[str, _Story] = defaultdict(list)
        for version in self.versions:
            for entry in version.entries:
                stories[entry.key].append((version, entry))
        self._adopt(log, stories)
        stored = {version.mark for version in self.versions if log.has_seen(self._identity(version))}
        due = {
            (version.mark, key)
            for key, story in stories.items()
            for version, _ in _still_due(story, log.slots.find_outside(self._variant(key)), stored)
        }
        self.versions = [
            version._replace(entries=tuple(entry for entry in version.entries if (version.mark, entry.key) in due))
            for version in self.versions
        ]

    def _adopt(self, log: Appender, stories: dict[str, _Story]) -> None:
        known = set(map(self._variant, stories))
        strays: defaultdict[str | None, list[str]] = defaultdict(list)
        for variant in outside_slots_from(log.connection, self._format.name, self._file):
            if variant not in known:
                strays[_text_in(log.slots.find_outside(variant))].append(variant)
        for key, story in stories.items():
            text = next((entry.text for _, entry in reversed(story) if strays.get(entry.text)), None)
            if text and not log.slots.find_outside(self._variant(key)):
                self._adopted[key] = strays[text].pop(0)
        self._orphans = [variant for variants in strays.values() for variant in variants]

    def _source(self, log: Appender, version: Version) -> Heard:
        scope = log.scope(self._scope)
        if version.at is None and not scope.clock:
            scope.clock = self._modified_at
        identity = self._identity(version)
        # A version can hold again, after a change of branch.
        unique = None if log.has_seen(identity) else identity
        body = version.body or b""
        if self._erased:
            body = self._erased.body(body)
        turn = Turn(body, version.at, scope.name, version.session, UNKNOWN_ROLE, version.speaker, (), unique)
        heard = log.source(turn, kept=version.body is not None)
        # Each line is found as a fact, and the versions together may be a hundred times the files.
        if log.is_draft:
            log.projector.leave_unindexed(heard.source.id)
        return heard

    def _log(self, log: Appender, heard: Heard, entry: Entry, slot: SlotState | None, variant: str) -> list[Decision]:
        held = _held_in(slot)
        detail = {**(entry.detail or {}), "file": self._file}
        name, value = slot.name if slot else entry.name, entry.text or _text_in(slot)
        claim = Claim(name, value, entry.start, entry.end, NOTE, _LANE, detail=detail)
        observation = log.observation(heard, claim, slot.id if slot else log.slots.last_id + 1, variant)
        basis, decisions = INFERRED if entry.inferred else RECORDED, []
        if entry.text is not None:
            prior = held.observation if held else None
            decisions.append(Decision(ACCEPTED, entry.rule, entry.reason, entry.text, observation, prior))
            log.decided(heard, decisions[-1], basis)
        if held:
            ending = PRUNED if entry.text is None else SUPERSEDED
            decisions.append(Decision(ending, entry.rule, entry.reason, held.value, held.fact, held.observation))
            # That the new text is an edit of the old one is our pairing. No file records it.
            log.decided(heard, decisions[-1], INFERRED if ending == SUPERSEDED else basis)
        return decisions


def _still_due(story: _Story, slot: SlotState | None, stored: set[tuple[object, ...]]) -> _Story:
    """The part of a memory's story that the store lacks. The end is always due, and changes nothing if it holds."""
    if not slot:
        return story
    # The file still has what was erased here, and that is no reason to take it in again.
    if slot.name == ERASED:
        return []
    start = max((place + 1 for place, (version, _) in enumerate(story) if version.mark in stored), default=0)
    held = _held_in(slot)
    known_until = (held.confirmed_at if held else slot.closed_at) or 0
    return [*(told for told in story[start:-1] if (told[0].at or 0) >= known_until), story[-1]]


def _held_in(slot: SlotState | None) -> Held | None:
    return next(iter(slot.held.values()), None) if slot else None


def _text_in(slot: SlotState | None) -> str | None:
    return str(held.value) if (held := _held_in(slot)) else None
