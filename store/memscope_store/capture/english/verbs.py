"""Verbs, by what they say of a fact."""

from collections.abc import Iterator
from typing import NamedTuple

from memscope_store.base.words import IRREGULAR
from memscope_store.capture.english.lists import classes, forms

BASE, THIRD, PAST, ING = "base", "third", "past", "ing"
# light: says nothing of its own. place: says where, when or how something is done, which is one way at a time.
# role: its subject is the value. collect: its values add up. report and wish: what follows is not so.
LIGHT, CHOOSE, CHANGE, REPLACE, STOP, REJECT, PLACE, ROLE, COLLECT, REPORT, WISH, OTHER = (
    "light", "choose", "change", "replace", "stop", "reject", "place", "role", "collect", "report", "wish", "other",
)  # fmt: skip
CHANGING = (CHANGE, REPLACE, STOP)
_CLASSES = classes("""
light: be become make put set stay remain happen equal schedule book configure default point locate base cap limit pin
 land fall stand
choose: use choose pick select adopt prefer standardise standardize decide agree appoint name assign elect rely mandate
 nominate designate settle
change: change move switch migrate shift bump raise increase lower reduce decrease cut extend shorten push slip postpone
 delay reschedule upgrade downgrade update rename relocate transfer port convert rewrite rebuild scale resize grow
 shrink rise jump double halve promote demote revert reassign trim tighten relax widen up slash lengthen ramp boost
 adjust revise flip redo repaint rebrand rebook expand dye refinance redirect repoint reroute rehost consolidate
 renegotiate relicense reshuffle
replace: replace swap trade succeed supersede exchange displace takeover overtake
stop: stop drop quit cancel remove delete retire ditch scrap abandon discontinue deprecate decommission sunset leave
 sell kill axe uninstall unsubscribe disband resign terminate withdraw revoke abolish dump shelve bin die rehome forget
 ignore disregard outgrow fire dissolve suspend lapse scratch nix total demolish repeal rescind deactivate disconnect
 eliminate archive lift shut
reject: reject veto decline dismiss discard
place: live reside work drive cost charge earn weigh pay report host write store keep retain start begin end finish open
 close expire renew last launch ship release deploy run go listen send meet bank rent wake arrive depart log save call
 spend measure park commute sleep publish license build track attend study target allow aim retry rotate refresh trigger
 hold route forward format indent sit shop insure rehearse supervise register bill heat define deliver come get take
 wear process authenticate sign generate
role: own lead manage maintain head handle power serve cover approve coach chair supply
collect: like love enjoy hate dislike support speak know need depend include contain require accept offer have visit
 collect avoid provide integrate follow understand feature import export expose add adore
report: say suggest propose recommend claim mention argue reckon insist ask advise joke predict pitch float tell urge
 swear rave warn state
wish: wish hope consider contemplate evaluate explore imagine suppose pretend debate tempt intend fancy dream daydream
 muse ponder toy brainstorm research investigate compare benchmark trial try experiment threaten wonder think want plan
 expect miss
other: play drink eat ride read watch teach learn train practise practice swim walk cycle buy order subscribe see do
 cook brew fly travel volunteer join review monitor feed invoice communicate talk chat sync connect install enable
 disable mean answer reply respond address smoke sing paint give hire apply pull merge commit check lint cache encrypt
 return print post email text receive tag design show owe wipe grant diagnose let force produce bundle rate tune test
 help find look seem feel sound turn bring break fix debug create draft explain describe translate summarise summarize
 list search quote remind calculate proofread edit wait carry continue outline draw refactor implement complete catch
 lose win share remember believe hear guess realise realize notice appreciate thank bet care worry hang hike camp bake
 dance graduate marry enrol enroll qualify pass fail crash hit throw stick copy paste squash rebase document validate
 sort mix ring phone contact page ping notify alert block ban forbid protect prioritise prioritize focus inspire
 motivate encourage express matter cherish struggle decorate plant grab finalise finalize confirm discuss present reach
 arrange organise organize prepare clean wash shoot score race sail climb knit sew repair steal hurt injure belong
 involve cause bother mind touch skip assume count treat wrap fetch load restart reset rerun rephrase spell correct act
 sketch roll slide fit suit hand lock type code mentor match opt donate phase rip tear step split part wind wean pack
 shave lay strip clear fizzle rule vote knock kick top
""")
# Verbs that stand for one another where only the place or the means is at issue.
LOOSE = forms(
    "run go host store keep send ship deploy do take hold meet log save route track live have see retain allow publish "
    "come get sit handle last process use serve happen"
)
# "We sold it" ends something, and "we sell candles" is a habit.
ALSO_HABITS = forms("sell leave grow push convert scale trade transfer drop remove delete ignore cut lift archive fire")
# The next verb carries the meaning: "decided to use", "started taking".
LEADING = forms("decide agree choose go start begin end finish continue keep have need manage get")
# A request with one of these is followed by text to work on.
QUOTING = forms("translate proofread rephrase rewrite paraphrase summarise summarize quote spell")
_UNCHANGED_IN_PAST = forms("put quit cut set hit hurt")


class Verb(NamedTuple):
    base: str
    form: str
    kind: str


NO_VERB = Verb("", "", "")


def _inflected(base: str) -> Iterator[tuple[str, str]]:
    """More spellings than exist, which costs nothing."""
    root = base[:-1] if base.endswith("e") else base
    consonant_y = base.endswith("y") and base[-2] not in "aeiou"
    for doubled in (root, base + base[-1], base):
        yield f"{doubled}ing", ING
        yield f"{doubled}ed", PAST
    if consonant_y:
        yield f"{base[:-1]}ies", THIRD
        yield f"{base[:-1]}ied", PAST
    else:
        yield f"{base}es" if base.endswith(("s", "h", "x", "o")) else f"{base}s", THIRD
    yield base, PAST if base in _UNCHANGED_IN_PAST else BASE


VERBS = {word: Verb(base, form, kind) for base, kind in _CLASSES.items() for word, form in _inflected(base)}
VERBS |= {word: Verb(base, PAST, _CLASSES[base]) for word, base in IRREGULAR.items() if base in _CLASSES}
VERBS |= {word: Verb(base, form, _CLASSES[base]) for words, base, form in (
    ("am are be", "be", BASE), ("is", "be", THIRD), ("was were been", "be", PAST),
    ("has", "have", THIRD), ("had", "have", PAST), ("did done", "do", PAST),
) for word in words.split()}  # fmt: skip
for _not_a_verb in ("bed", "seed", "ups", "sting", "thing", "evening", "dying"):
    VERBS.pop(_not_a_verb, None)
