"""The later memories that may bear on a line. Those that surely contradict it come from the conflict finder."""

from memscope_store.views.search.wording import tells_of_a_change
from memscope_store.views.why.ranking import Index, Match
from memscope_store.views.why.reply import Part

# A Markdown file is mostly lines on neighbouring subjects, so there a later one has to be much nearer.
_LEAST, _LEAST_IN_MARKDOWN = 0.5, 2.4
_CHANGE, _SHARE_OF_THE_BEST = 1.25, 0.6


def later_lines(index: Index, match: Match) -> list[Match]:
    """The nearest first."""
    line = match.line
    if line.at is None:
        return []
    found = [
        each._replace(score=each.score * (_CHANGE if tells_of_a_change(each.line.text) else 1))
        for each in index.matches([Part(line.text)], among=index.later_than(line))
    ]
    least = _LEAST_IN_MARKDOWN if line.shape else _LEAST
    least = max(least, _SHARE_OF_THE_BEST * max((each.score for each in found), default=0))
    return sorted((each for each in found if each.score >= least), key=lambda each: -each.score)
