"""What is left in the file after an erasure, and why."""

from enum import Enum
from typing import NamedTuple


class Cause(Enum):
    """In the order of their weight."""

    UNEXPLAINED = "NOT ERASED, and memscope cannot say why. The words are still in"
    HELD_OPEN = "NOT YET ERASED: another program is reading the old pages, so the words are still in"
    OTHER_SLOT = "These slots have the same words as their own, and keep them"
    STATED_ELSEWHERE = "These slots keep a value that was also stated outside the session"
    OTHER_SCOPE = "Another scope has the same words, and an erase stays within one"
    WRITTEN_SINCE = "The words were written again while the erase ran"
    REWORDED = "The value was said in other words, and other facts rest on parts of the turn that may hold them"
    REPLIED = "The value was said in other words, and a reply has some of them"
    PART = "A part of the value is still there, and may be said of something else"
    BLENDED = "Erased readings are still blended into an estimate"
    OTHER_TURN = "The words of an erased turn were also said elsewhere"
    UNSOUGHT = "These erased turns were long, and only their first sentences were sought elsewhere"
    NAME = "A name holds the words, and what stays is filed under it"
    FOREIGN_ID = "Another program's id holds the words, and stays so that the memory is not imported again"
    UNTIED = "Recalls were made while the session ran, but nothing ties their queries to it"
    BY_CHANCE = "A short value, a reading or a part of a word may be there by chance, so it was kept"
    KEY = "The slot's key is mentioned, without its value"
    REASON = "The same words are in the reasons or settings of other events"


class Remainder(NamedTuple):
    cause: Cause
    place: str
    # The options with which `forget --erase` would remove it, if any would.
    options: tuple[str, ...] = ()
    # Whether it lies outside the erased scope, where a caller held to that scope may not look.
    elsewhere: bool = False
