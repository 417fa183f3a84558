"""Have a model judge the pairs that an audit is not sure of."""

from dataclasses import dataclass, replace

from memscope_store.base.masking import mask
from memscope_store.base.private import hide_private
from memscope_store.base.progress import Progress, unwatched
from memscope_store.client.extractor import ModelExtractor
from memscope_store.log.rows import INFERRED
from memscope_store.model.answers import Fact
from memscope_store.model.extraction import ExtractorError
from memscope_store.model.phrases import short
from memscope_store.model.turns import ERASED, NOTE, show_value
from memscope_store.views.audit import CHECKS, POSSIBLE, TAINTED
from memscope_store.views.audit.report import Finding, Report
from memscope_store.views.audit.wording import counted, quoted

_LONGEST_REASON = 300
# A memory with one of these findings is never sent.
_WITHHELD = ("secret", "instruction", TAINTED)


@dataclass(frozen=True, slots=True)
class Judged(Finding):
    basis: str = INFERRED
    model: str = ""
    why: str = ""


def judged(report: Report, model: ModelExtractor, progress: Progress = unwatched, *, possible: bool = False) -> Report:
    """A pair that the model finds in conflict becomes a `conflict`. The others stay listed only with `possible`."""
    withheld = {fact.id for finding in report.findings if finding.check in _WITHHELD for fact in finding.facts}
    pairs = [finding for finding in report.findings if finding.check == POSSIBLE]
    findings = [finding for finding in report.findings if finding.check != POSSIBLE]
    notes, cleared = [], 0
    for done, pair in enumerate(pairs):
        progress("Judging pairs", done, len(pairs))
        try:
            pair = _judge(pair, model, withheld)
            cleared += pair.check == POSSIBLE
        except ExtractorError as error:
            texts = " against ".join(quoted(show_value(fact.value)) for fact in pair.facts)
            notes.append(f"{model.name} did not judge {texts}: {error}.")
        if possible or pair.check != POSSIBLE:
            findings.append(pair)
    if cleared and not possible:
        count = counted(cleared, "possible conflict", "possible conflicts")
        notes.append(f"{count} that {model.name} judged compatible: --possible lists them.")
    findings.sort(key=lambda finding: CHECKS.index(finding.check))
    return replace(report, findings=tuple(findings), not_checked=(*notes, *report.not_checked))


def _judge(pair: Finding, model: ModelExtractor, withheld: set[int]) -> Judged:
    if len(pair.facts) != 2:
        raise ExtractorError("it is not a pair of memories")
    if any(fact.id in withheld or _is_never_sent(fact) for fact in pair.facts):
        raise ExtractorError("tool output, credentials, planted instructions and erased text are never sent")
    newer, older = pair.facts
    verdict = model.judge(_shown(older), _shown(newer))
    why = short(mask(verdict.why), _LONGEST_REASON)
    check, outcome = ("conflict", "a conflict") if verdict.conflict else (POSSIBLE, "compatible")
    reason = f"{pair.reason} Inferred by {model.name} to be {outcome}: “{why}”"
    return Judged(check, pair.scope, reason, pair.facts, pair.id, pair.fix, model=model.name, why=why)


def _is_never_sent(fact: Fact) -> bool:
    return fact.value == ERASED or bool(fact.receipt and fact.receipt.role == "tool")


def _shown(fact: Fact) -> dict[str, str]:
    # Another program's slot is only its id for the memory.
    has_slot = fact.origin is None and fact.kind != NOTE
    text = f"{fact.slot}: " * has_slot + show_value(fact.value)
    dated = {"date": f"{fact.confirmed_at:%Y-%m-%d}"} if fact.confirmed_at else {}
    return {**dated, "text": mask(hide_private(text))}
