"""What an erasure takes from briefs: those that were recorded, and those that came back in a turn."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memscope_store.capture.own_words import echoes
from memscope_store.model.phrases import short
from memscope_store.model.turns import ERASED
from memscope_store.redaction.spellings import Span, as_text, in_bytes, plain, spellings
from memscope_store.repair.erasing_marks import Marks
from memscope_store.repair.erasing_words import Words

# A brief cuts a key to the one length, and a Mirror line to the other.
_KEY_LENGTHS = 120, 600
_LINE = re.compile(r"^[ \t]*(?:- )?(?:(?:Updated|Pruned): )?([^\n\r]+)", re.MULTILINE)
_AFTER_KEY = re.compile(": | — ")
# A Mirror line names the slot of a successor after its value.
_SUCCESSOR = re.compile(r"now (.{1,600}?) \((.{1,600}?)\), was ")


class Briefs:
    def __init__(self, marks: Marks, words: Words) -> None:
        self._marks, self._words = marks, words
        self._slot_of = {row.id: row.slot for row in marks.of_slots}
        self._keys: defaultdict[str, set[int | None]] = defaultdict(set)
        for name, slot in {(row.name, row.slot) for row in marks.of_slots}:
            for length in _KEY_LENGTHS:
                self._keys[plain(short(name, length))].add(slot)

    def recorded(self, text: str, erased_changes: Iterable[bool], facts: Iterable[int]) -> str:
        """Its lines come in the order of its changes and of its facts."""
        lines, of_changes, of_facts = text.split("\n"), iter(erased_changes), iter(facts)
        for n, line in enumerate(lines):
            if line.startswith("- "):
                # The line of a fact that stays may give the value that contested it.
                rest = self._words.of_slot(self._slot_of.get(fact := next(of_facts, 0)))
                lines[n] = f"- {ERASED}" if fact in self._marks.gone else rest.text(line)
            elif line.startswith(("Updated: ", "Pruned: ")):
                label, _, change = line.partition(": ")
                lines[n] = f"{label}: {ERASED}" if next(of_changes, False) or self._is_erased(change) else line
        return self._words.anywhere.text("\n".join(lines))

    def echoed(self, body: bytes) -> list[Span]:
        """The lines of an echoed brief that tell of something erased."""
        text, spans = as_text(body), []
        for spelling in spellings(text):
            lines = (line for span in echoes(spelling.text) for line in _LINE.finditer(spelling.text, *span))
            erased = [line.span(1) for line in lines if self._is_erased(line[1]) or self._words.retold.finds(line[1])]
            # Under an escape, what looks like one line may be many.
            spans += spelling.origins([span for span in erased if "\\n" not in spelling.text[slice(*span)]])
        return in_bytes(text, spans)

    def _is_erased(self, line: str) -> bool:
        ends = _AFTER_KEY.finditer(line, 0, max(_KEY_LENGTHS))
        told = [(line[: end.start()], line[end.end() :]) for end in ends]
        told += [(key, value) for value, key in _SUCCESSOR.findall(line[: 2 * max(_KEY_LENGTHS)])]
        return any(
            slot in self._marks.nameless or self._words.of_slot(slot).finds(value)
            for key, value in told
            for slot in self._keys.get(plain(key), ())
        )
