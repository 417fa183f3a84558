"""Leave out the findings that an earlier audit already had."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from memscope_store.base.errors import InputError
from memscope_store.base.text_files import read_text
from memscope_store.views.audit import BROKEN_RULE, NOT_LOADED
from memscope_store.views.audit.identity import STAGED, member, member_of
from memscope_store.views.audit.report import Finding, Report

_GROUPED = ("conflict", "duplicate", NOT_LOADED)


class Baseline:
    """The output of an earlier `audit --json`."""

    def __init__(self, path: Path) -> None:
        # Each with whether it lists facts.
        self._ids: dict[str, bool] = {}
        # By check, scope and member: the findings that had it.
        self._groups: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        remedy = "write one with: memscope audit STORE --json"
        try:
            document = json.loads(read_text(path))
        except (ValueError, RecursionError) as error:
            raise InputError(f"the baseline {path} is not JSON ({error}); {remedy}") from None
        if not isinstance(document, dict) or not isinstance(document.get("findings"), list):
            raise InputError(f'the baseline {path} has no list of "findings"; {remedy}')
        for number, finding in enumerate(document["findings"], 1):
            try:
                self._add(finding)
            except (KeyError, TypeError, AttributeError) as error:
                fault = f"has no {error}" if isinstance(error, KeyError) else "is not a finding"
                raise InputError(f"the baseline {path}: entry {number} {fault}; {remedy}") from None

    def applied_to(self, report: Report) -> Report:
        new = tuple(finding for finding in report.findings if not self._has(finding))
        return replace(report, findings=new, known=report.known + len(report.findings) - len(new))

    def _add(self, finding: Any) -> None:
        self._ids[finding["id"]] = bool(finding.get("facts"))
        for fact in finding.get("facts", ()) if finding.get("check") in _GROUPED else ():
            origin = fact.get("origin") or {}
            name = member(origin.get("format"), origin.get("id"), fact["slot"], fact["value"])
            self._groups[finding["check"], finding["scope"], name].add(finding["id"])

    def _has(self, finding: Finding) -> bool:
        if finding.id.startswith(STAGED) or finding.check == BROKEN_RULE:
            return False
        # A file keeps its id as more of its lines go unloaded, so where it lists them they decide.
        if finding.id in self._ids and not (finding.check == NOT_LOADED and self._ids[finding.id]):
            return True
        if finding.check not in _GROUPED or not finding.facts:
            return False
        earlier = [self._groups.get((finding.check, finding.scope, member_of(fact)), set()) for fact in finding.facts]
        # What is left of a conflict that was partly mended is not new.
        return bool(set.intersection(*earlier)) if finding.check != "duplicate" else any(earlier)
