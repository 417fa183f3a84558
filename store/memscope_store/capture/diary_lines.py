"""Lines that record or hold a place, and so state nothing that could go out of date."""

import re

MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"\d{{4}}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::[\d.]+)?z?)?|\d\d?[/.]\d\d?[/.]\d{{4}}"
    rf"|(?:{_DAY} )?(?:{MONTH})\.?(?: {_DAY},?)? \d{{4}}|(?:{MONTH})\.? {_DAY}|{_DAY} (?:{MONTH})"
)
_STAMP = re.compile(rf"\W{{0,4}}(?:{_DATE})(?:[\])]|\** ?: | [-–—|] )")
# Verbs of work. "Booked", "moved" and "switched" are left out, because they leave something standing.
_WORK = (
    "added|built|completed|created|deleted|deployed|documented|enhanced|finished|fixed|implemented|improved|initiated"
    "|merged|refactored|released|removed|resolved|reviewed|shipped|tested|updated|wrote"
)
_DEED = re.compile(
    rf"\W{{0,4}}(?:v\d[\d.]*:? )?(?:successfully )?(?:(?:{_WORK})\b(?! (?:with|on|in|using|to)\b)|done:)"
)
_DONE = re.compile(rf"(?<!\bbe )(?<!\bget )\b(?:{_WORK})(?: on| in|:)? \(?(?:{_DATE})")
_PLACEHOLDER = re.compile(
    r"(?:^|[:=] ?|\b(?:is|are) )"
    r"(?:tb[adc]|todo|n/a|unknown|not (?:yet )?(?:set|known|specified)|to be (?:decided|determined|confirmed)"
    r"|placeholder|\?+|\.\.\.|…|<[a-z _-]+>|\{\{[^{}]+\}\}|\[(?:your|insert) [^\]]+\])\.?$"
)
_LONGEST_READ = 600


def is_diary_line(text: str) -> bool:
    """It opens with the day on which it was so: "3 April 2026: Weight is 80 kg"."""
    return bool(_STAMP.match(text[:60].lower()))


def is_deed(text: str) -> bool:
    """It opens with work that was done: "Fixed the login page"."""
    return bool(_DEED.match(text[:60].lower()))


def dates_a_deed(text: str) -> bool:
    """A date in it says when work was done: "The upcoming-orders page shipped on 3 March"."""
    return bool(_DONE.search(text[:_LONGEST_READ].lower()))


def is_placeholder(text: str) -> bool:
    """One short statement whose value is still to be filled in: "Owner: TBD"."""
    return len(text) < 80 and ". " not in text and bool(_PLACEHOLDER.search(text.lower()))
