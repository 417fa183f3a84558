"""Where another program keeps a fact, in a few words."""

from memscope_store.model.answers import Fact
from memscope_store.views.fixes import is_spoken


def place_of(fact: Fact) -> str:
    """Where the owning program keeps it."""
    if not (origin := fact.origin) or is_spoken(fact):
        return ""
    if origin.file:
        return f"{origin.file}:{origin.line}" if origin.line else origin.file
    return " ".join(filter(None, (origin.format, origin.id)))


def origin_of(fact: Fact) -> str:
    """The same with its program and its commit, for a pane that says nothing else of them."""
    if not (origin := fact.origin):
        return ""
    place = f"{origin.format} {place_of(fact)}" if origin.file or is_spoken(fact) else place_of(fact)
    return f"{place}, written in commit {origin.commit[:7]}" if origin.commit else place.strip()
