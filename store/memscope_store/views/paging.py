"""Pages are found by key, never by offset, so that their cost does not grow and new rows do not shift them."""

from typing import Any, NamedTuple

Key = tuple[Any, int]


class Seek(NamedTuple):
    """Rows from `key` onwards, or backwards. Without a key, from that end of the list."""

    key: Key | None = None
    forward: bool = True
    inclusive: bool = True
    limit: int = -1

    def sql(self, first: str, second: str, *, descending: bool = False) -> tuple[str, str]:
        """The WHERE condition and the ORDER BY ... LIMIT tail, for a list sorted by two columns."""
        sign, direction = (">", "ASC") if self.forward != descending else ("<", "DESC")
        last = sign + "=" * self.inclusive
        where = f"{first} {sign}= :first AND ({first} {sign} :first OR {second} {last} :second)" if self.key else "1"
        return where, f"ORDER BY {first} {direction}, {second} {direction} LIMIT {self.limit:d}"

    @property
    def values(self) -> dict[str, Any]:
        return {"first": self.key[0], "second": self.key[1]} if self.key else {}


EVERYTHING = Seek()
