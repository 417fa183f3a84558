"""Signs in the wording of a statement or a question, for recall and `why`. They order results, and decide nothing."""

import re
from collections.abc import Callable

from memscope_store.views.search.bm25 import plain_terms


def _has_any(*phrases: str) -> Callable[[str], bool]:
    pattern = re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)
    return lambda text: bool(pattern.search(text))


# In a short history these look rare, but two statements that share one are no nearer for it.
LIGHT = frozenset(
    plain_terms(
        "go get want make take keep use put say know think need like let try give come look see help include thing way "
        "time only always never ever no not yes yeah ok okay oh um out up down over back off one some more very really "
        "everything anything something because actually right well good current currently new recent latest"
    )
)
tells_of_a_change = _has_any(
    "(?<!not )(?<!for )(?<!right )now|these days|nowadays|going forward|as of|no longer|any ?more|instead|scratch that",
    "switch(?:ed|ing)?|moved|moving (?:to|from)|migrat(?:ed|ing)|replac(?:ed|ing)|took over|make it",
    "chang(?:ed|ing) (?:to|from)|(?:up|down|went back|going back) to|pushed|rescheduled|postponed",
    "cancell?ed|stopped|quit|gave up|dropp(?:ed|ing)|sold|retired|(?:up|down)graded|bump(?:ed)?",
    r"(?:in|de)creased|reduced|lowered|raised(?=.{0,60} to \W?\d)|extended|updated|adjusted|revised",
)
ends_or_adds = _has_any("no longer|any ?more|stopped|quit|gave up|cancell?ed|sold|as well|includes?|add(?:ed)?|another")
points_back = _has_any("it|its|that|thats|this|they|them|those|these|there|she|he|her|him|us|instead|no|nope|actually")
is_one_off = _has_any(
    "(?:just|only) (?:for )?(?:today|tonight|this (?:once|time|one|week|weekend|morning|afternoon|month))",
    "(?:today|tonight|this time|this week) only|one[- ]off|hypothetical(?:ly)?|what if|imagine|pretend",
)
asks_about_the_past = _has_any(
    "used to|did \\w+ use to|before|previous(?:ly)?|original(?:ly)?|initial(?:ly)?|former(?:ly)?",
    r"at first|earlier|back then|when did|(?:in|on|during) (?:\w+,? ){0,2}(?:19|20)\d\d",
)
asks_what_happened = _has_any("did|was|were|(?:has|have) (?:\\w+ ){1,3}(?:been|\\w+ed)")
asks_for_a_figure = _has_any(
    "how (?:many|much|long|often|old|big|far)|what (?:time|date)",
    "percentage|version|budget|rate|score|price|deadline|limit|level|cost",
)
_has_a_yes = _has_any("yes|yeah|yep|ye|sure|ok(?:ay)?|fine|agreed|do it|go ahead|sounds good")
_LONGEST_ASSENT = 30
_OPENS_A_QUESTION = re.compile(
    r"\W*(?:\w+\W+)?(?:wh(?:at|en|ere|ich|o|y)|how|is|are|do|does|did|[cw]ould|should|can)\b"
)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FIGURE = re.compile(rf"(?:([$£€])|\b({_MONTHS})[a-z]{{0,6}} )?(?<![\w.])(\d++(?:[.,:]\d++)*+)[ -]?(%|[a-z]*)")


def is_assent(sentence: str) -> bool:
    return len(sentence) <= _LONGEST_ASSENT and _has_a_yes(sentence) and not figures(sentence)


def only_asks(sentence: str) -> bool:
    """Many a statement runs on into a question: "I have moved, is that a problem?"."""
    return sentence.endswith(("?", "？")) and bool("," not in sentence or _OPENS_A_QUESTION.match(sentence.lower()))


def figures(text: str) -> set[tuple[str, str]]:
    """Each after its unit: a currency, a date, or else the word that follows it."""
    found = _FIGURE.findall(text.lower())
    return {
        (sign or ("date" if month else unit.removesuffix("s")), month + number) for sign, month, number, unit in found
    }
