"""The findings that a branch brought: the same audit is run on its base, and what that has too is left out."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from memscope_store.branch.base import Base
from memscope_store.model.turns import fold
from memscope_store.views.audit import TAINTED
from memscope_store.views.audit.identity import STAGED
from memscope_store.views.audit.report import Finding, Report, audit
from memscope_store.views.facts import list_facts

# Tells apart findings with the same words, by an order that a new one upsets.
_REPEAT = re.compile(r"-\d{1,9}$")


def brought(report: Report, base: Base, *, possible: bool) -> Report:
    if not report.findings:
        return report
    with base.viewing() as lens:
        if lens is None:
            return report
        earlier = _Earlier(audit(lens, possible=possible))
        # No transcript is about the base's checkout, so only a line's own age tells whether its taint is new.
        has_taint = any(finding.check == TAINTED for finding in report.findings)
        old_lines = {fold(str(fact.value)) for fact in list_facts(lens)} if has_taint else set()

    def is_known(finding: Finding) -> bool:
        return _subjects(finding).keys() <= old_lines if finding.check == TAINTED else earlier.accounts_for(finding)

    # Of a line and its new copy, the older is the one that the base had.
    oldest_first = sorted(report.findings, key=lambda finding: max((fact.id for fact in finding.facts), default=0))
    known = {finding.id for finding in oldest_first if is_known(finding)}
    new = tuple(finding for finding in report.findings if finding.id not in known)
    return replace(report, findings=new, known=report.known + len(known))


class _Earlier:
    """The base's findings. Each line of one accounts for one line today, wherever it has moved."""

    def __init__(self, report: Report) -> None:
        self._by_subject: defaultdict[tuple[str, str], list[tuple[float, Counter[str]]]] = defaultdict(list)
        for finding in report.findings:
            for subject in (subjects := _subjects(finding)):
                self._by_subject[finding.check, subject].append((finding.weight, subjects))

    def accounts_for(self, finding: Finding) -> bool:
        if finding.id.startswith(STAGED):
            return False
        subjects = _subjects(finding)
        for weight, left in self._by_subject[finding.check, next(iter(subjects))]:
            # What is left of a partly mended finding is not new. One that grew worse is.
            if finding.weight <= weight and all(left[subject] >= count for subject, count in subjects.items()):
                left.subtract(subjects)
                return True
        return False


def _subjects(finding: Finding) -> Counter[str]:
    # Masked, two credentials look alike, and only the id tells them apart.
    if finding.check == "secret" or not finding.facts:
        return Counter([_REPEAT.sub("", finding.id)])
    return Counter(fold(str(fact.value)) for fact in finding.facts)
