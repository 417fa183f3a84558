"""One what-if question, which can be asked at any cursor and kept up with a growing log."""

from collections.abc import Sequence
from typing import Self

from memscope_store.base.progress import Progress, unwatched
from memscope_store.policy.loading import PolicyLike, load_policy
from memscope_store.policy.values import Policy
from memscope_store.views.lens import Lens
from memscope_store.whatif import compare
from memscope_store.whatif.compare import Difference, Parting
from memscope_store.whatif.rerun import Rerun


class Trial:
    """`policy` stands in for every policy that the store recorded. `settings` change it, or else each of those."""

    def __init__(self, policy: PolicyLike | None = None, settings: Sequence[str] = (), *, native: bool = True) -> None:
        self._policy = None if policy is None else load_policy(policy)
        self._settings = settings
        # With no change, memories that were imported into a store of ours stay as their own store had them.
        self._judges_outside = not native or policy is not None or bool(settings)
        # A wrong setting is refused now, not in the middle of the run.
        load_policy(self._policy, settings)
        self._rerun = Rerun(self._vary)
        self._ran_on: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._rerun.close()

    @property
    def erased_slots(self) -> int:
        return len(self._rerun.erased)

    def differences(self, lens: Lens, progress: Progress = unwatched) -> list[Difference]:
        if self._ran_on != (basis := _basis(lens)):
            self._rerun, self._ran_on = Rerun(self._vary), basis
        self._rerun.catch_up(lens, progress)
        found = compare.differences(lens, self._rerun)
        if self._judges_outside:
            found += compare.outside_differences(lens, self._vary(lens.policy(lens.scope)))
        return found

    def parting(self, lens: Lens, difference: Difference) -> Parting:
        return compare.parting(lens, self._rerun, difference)

    def _vary(self, recorded: Policy) -> Policy:
        return load_policy(self._policy, self._settings, base=recorded)


def _basis(lens: Lens) -> object:
    """What must stay the same for a run to be continued: the scope, the file, and what was erased from it."""
    erased = "SELECT max(seq) FROM events INDEXED BY inputs_by_rule WHERE decision IS NULL AND rule = 'erase'"
    return lens.scope, lens.scalar(erased), lens.scalar("SELECT chain FROM events WHERE seq = 1")
