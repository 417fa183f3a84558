"""Why does the agent believe that, or why does it not?

Search comes first: `lines` gathers what memory holds and held, and `ranking` orders it against the `reply`. Each
answer is a lead, unless `verdicts` finds a sure ground for the first.
"""

from collections.abc import Iterator

from memscope_store.model.answers import Explanation
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.why import answers
from memscope_store.views.why.handed import Proof, proof_for
from memscope_store.views.why.later import later_lines
from memscope_store.views.why.lines import lines_for
from memscope_store.views.why.ranking import MOST_EMBEDDED, Embed, Index, Match
from memscope_store.views.why.reply import parts_of
from memscope_store.views.why.verdicts import Judge
from memscope_store.views.why.written import without_repeats

# A rule that may be broken is shown if it is anywhere near the best match, and so is what was in the brief.
_NEAR_THE_BEST = 0.5


def why(
    lens: Lens, reply: str, most: int = 5, *, embed: Embed | None = None, look_elsewhere: bool = True
) -> list[Explanation]:
    """Best first. Without `embed` it goes by words alone.

    With `look_elsewhere`, a scope that has no good match is told which others have one, and nothing of what they hold.
    """
    found = without_repeats(list(_answers(lens, reply, most, embed)))
    if not (look_elsewhere and lens.scope_name is not None and all(each.weak for each in found)):
        return found
    if not (others := sorted({each.scope for each in _answers(lens.within(None), reply, most, None) if not each.weak})):
        return found
    ground = f"This scope has no good match, and another has: {', '.join(others)}. Scopes never share memory."
    return [Explanation(lens.scope_name, None, "other-scope", ground, (), (), ground=ground), *found][:most]


def _answers(lens: Lens, reply: str, most: int, embed: Embed | None) -> Iterator[Explanation]:
    if not (parts := parts_of(reply)):
        return
    proof = proof_for(lens, reply)
    handed = (*proof.recalled, *proof.briefed) if proof else ()
    index = Index(lines_for(lens, reply, handed, MOST_EMBEDDED if embed else 0), embed)
    matches = _handed_first(index.matches(parts), proof)
    judge = Judge(lens, index, parts, matches)
    verdict = judge.verdict()
    first = [match for match, _ in judge.breaches if match.score >= _NEAR_THE_BEST * matches[0].score][:1]
    for match in index.varied(matches, [verdict.match] if verdict else first, most):
        sure = verdict if verdict and match is verdict.match else None
        if verdict and not sure and match.is_weak:
            continue
        if match.line.fact is None:
            yield answers.of_words(lens, match, sure)
        elif fact := fact_by_id(lens, match.line.fact):
            later = [] if sure else later_lines(index, match)
            yield answers.of_fact(lens, match, fact, judge.rivals(fact), later, sure, proof)


def _handed_first(matches: list[Match], proof: Proof | None) -> list[Match]:
    """What the agent was handed explains its reply better than a line that it may never have seen."""
    if not (proof and matches):
        return matches
    best = matches[0].score

    def lifted(match: Match) -> Match:
        is_briefed = match.line.fact in proof.briefed and match.score >= _NEAR_THE_BEST * best
        return (
            match._replace(score=match.score + 2 * best) if is_briefed or match.line.fact in proof.recalled else match
        )

    return sorted(map(lifted, matches), key=lambda match: -match.score)
