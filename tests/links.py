"""Links between slots, made by hand so that tests of repairs do not depend on what capture makes of a sentence."""

from helpers import day
from memscope_store.base import times
from memscope_store.database import Database
from memscope_store.model.turns import NOTE, Claim, Turn


def note(path, number, text, *, doubts=None, retires=None):
    """Keep a sentence whole, as a statement that doubts or retires an older fact. Gives the fact's id."""
    claims = [Claim(text, text, 0, len(text), NOTE)]
    if old := doubts or retires:
        detail = {"link": f"“{text.split()[-1]}” rivals “{old.value}”", "newer": True}
        link = Claim(old.slot, old.value, 0, len(text), detail=detail)
        claims.append(link._replace(suspects=bool(doubts), retract=bool(retires)))
    turn = Turn(text.encode(), times.parse_instant(day(number)), session=f"day {number}", claims=tuple(claims))
    with Database.open(path, durable=False) as database, database.writing() as writer:
        return writer.take(turn)[0].fact
