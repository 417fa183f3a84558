"""A format's caveats, where they bear on an answer."""

from collections.abc import Sequence

from memscope_store.model.answers import Explanation
from memscope_store.views.lens import Lens
from memscope_store.views.overview import provenance


def limits_that_bear(lens: Lens, found: Sequence[Explanation]) -> list[str]:
    """What the file cannot show may be why nothing was found, or why the first line has no age. A gap bears on all."""
    first = found[0].facts[0] if found and found[0].facts else None
    all_bear = all(each.weak for each in found) or (first and first.since is None)
    return [limit for origin in provenance(lens) if all_bear or origin.is_gap for limit in origin.limits]
