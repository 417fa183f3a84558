"""The one judge of texts: each is weighed against the earlier ones, as capture would have when it was said. Pure."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memscope_store.capture import diary_lines, link
from memscope_store.capture.comparison import Known
from memscope_store.capture.frames import Frame
from memscope_store.capture.link import DOUBTS, REPEATS, RETIRES
from memscope_store.capture.statements import LONGEST_PARSED, Statement, frame_of_all
from memscope_store.views.conflicts.index import Entry, Index
from memscope_store.views.conflicts.reading import MOST_KEPT, field_claims, passages_of, read_once, statements_of
from memscope_store.views.conflicts.stances import are_opposed
from memscope_store.views.json_fields import fields_of


class Verdict(NamedTuple):
    earlier: int
    effect: str
    ground: str


@dataclass(slots=True)
class Heard:
    verdicts: list[Verdict] = field(default_factory=list)
    understood: bool = False
    has_pair: bool = False
    cut_short: bool = False


def contradicts(newer: str, older: str, owner: str = "") -> bool | None:
    """True if it surely does, False if it may, and None if it does not."""
    judge = Judge(owner)
    judge.hear(0, older)
    effects = {verdict.effect for verdict in judge.hear(1, newer).verdicts} - {REPEATS}
    if effects:
        return RETIRES in effects
    # Capture reads no orders, and a line of instructions often is one.
    return True if are_opposed(newer, older) and not fields_of(older) else None


class Judge:
    """Hears one owner's memories, the earliest first."""

    def __init__(self, owner: str, memories: int = 0) -> None:
        # Keeping the last few of many would only leave them for a later, slower round of the garbage collector.
        self._read = read_once if memories > MOST_KEPT else statements_of
        self._owner, self._index = owner, Index[int]()
        # The memories that are JSON objects.
        self._objects: set[int] = set()

    def hear(self, number: int, text: str, speaker: str | None = None) -> Heard:
        heard, standing = Heard(), []
        # A record may tell of a change, and so contradict what stood before. Nothing later makes it untrue.
        is_record = diary_lines.is_diary_line(text) or diary_lines.is_deed(text)
        if fields := field_claims(text, self._owner):
            self._objects.add(number)
        for passage in fields or passages_of(text):
            statements = self._read(passage, self._owner)
            heard.cut_short |= len(passage) > LONGEST_PARSED
            whole = None
            for said in statements:
                heard.understood |= said.clause.verb_token is not None and bool(said.frame.values or said.frame.negated)
                heard.has_pair |= bool(said.pair)
                if said.mood is not None or said.rejected:
                    continue
                verdicts = self._weigh(said, number, speaker)
                heard.verdicts += [each for each in verdicts if not (is_record and each.effect == DOUBTS)]
                if not (is_record or said.tells_an_event or any(each.effect == REPEATS for each in verdicts)):
                    # A clean statement stands by itself. Any other may depend on those around it.
                    standing.append((said, said.frame if said.pair else (whole := whole or frame_of_all(statements))))
        for n, (said, frame) in enumerate(standing):
            known = Known(hash((number, n)), f"{number}/{n}", text, frame, speaker, hedged="hedge" in said.cues)
            self._index.add(known, number)
        heard.verdicts = list(dict.fromkeys(each for each in heard.verdicts if each.earlier != number))
        return heard

    def _weigh(self, said: Statement, number: int, speaker: str | None) -> list[Verdict]:
        near, verdicts = {entry.known.id: entry for entry in self._index.near(said)}, []
        if self._objects:
            near = {key: entry for key, entry in near.items() if self._may_meet(said.frame, number, entry)}
        for each in link.best_links(said, speaker, [entry.known for entry in near.values()]) if near else ():
            entry = near[each.fact.id]
            makers = entry.memories if each.effect == RETIRES else entry.memories[-1:]
            verdicts += [Verdict(earlier, each.effect, each.ground) for earlier in makers]
            if each.effect == REPEATS:
                entry.memories.append(number)
            elif each.effect == RETIRES:
                self._index.remove(entry)
        return verdicts

    def _may_meet(self, new: Frame, number: int, entry: Entry[int]) -> bool:
        """Two objects are two items. A field meets only a sentence that names it."""
        is_field, meets_field = number in self._objects, entry.memories[0] in self._objects
        if is_field == meets_field:
            return not is_field
        named, other = (new, entry.known.frame) if is_field else (entry.known.frame, new)
        return named.terms.difference(*(value.terms for value in named.values)) <= other.terms | other.subject
