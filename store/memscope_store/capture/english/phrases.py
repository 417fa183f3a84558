"""Fixed phrases: cues that colour a statement, and several words that act as one."""

from memscope_store.capture.english.verbs import VERBS

# A cue is noted, and taken out of its clause.
_CUES = """
now: now | these days | nowadays | as of today | as of now | as of this week | starting today | from today
 | effective immediately | starting this week | starting this month | starting now | from next quarter | from next year
 | from next sprint | starting next sprint | from this quarter | from next week | from next month | starting next week
 | starting next month | after all | in the end | officially | ever since | since then | from this week
 | from this month | from tomorrow | starting tomorrow | from tonight | from this sprint | since last week
 | since last month | since yesterday | this term | this semester | this season
onward: from now on | from here on | going forward | henceforth | in future | in the future | from here | from now
 | from here on out | from this point on | moving forward | from this release on
switch: instead | for good | permanently | in its place
fix: actually | correction | i meant | scratch that | typo | make that | i misspoke | change of plan | change of plans
 | on second thought | i was wrong | changed my mind | strike that | no wait | i got that wrong | i mixed that up
 | that should be | that should have been
news: update | quick update | small update | heads up | heads-up | news | big news | good news | bad news | small change
also: also | as well | additionally | on top of that | plus | another | either | in addition | one more | a second
 | a third | our other | my other | to go with it
still: still | as before | same as before | as always | as usual | as i said | as you know | as mentioned | like i said
 | unchanged
ended: no longer | any more | anymore | any longer | no more
hedge: i think | i believe | i guess | i suspect | i reckon | i assume | probably | presumably | apparently | iirc
 | afaik | if i remember | if i remember right | if i remember correctly | if i recall | if memory serves | not sure
 | i am not sure | i am not certain | not certain | i am pretty sure | i am fairly sure | pretty sure | fairly sure
 | likely | as far as i know | as far as i can tell | do not quote me | do not hold me to it | i could be wrong
 | i may be wrong | i might be wrong | from memory | tentatively | i hear | unconfirmed
soon: next week | this weekend | this afternoon | this evening
today: today | this week | this morning
once: this time | this once | just once | for once | temporarily | for the day | for the week | for the weekend
 | locally | for a test | for testing purposes | as a test | as an experiment | for a second | for a moment
 | for a minute | for a day | for a night | for a sec | sometimes | occasionally | one-off | one off | just for
 | just this week | only this week | just today | today only | for today | for tonight
status: currently | right now | at the moment | at present | for now | so far | for the time being | presently | atm
 | for the next few days
when: yesterday | last week | last month | last night | last weekend | last sprint | this month | this year | recently
 | lately | next month | this quarter | this sprint | over the weekend | at the weekend | the other day | earlier
 | overnight | finally
past: used to | back then | formerly | previously | originally | at the time | as a child | as a kid | as a student
 | growing up | grew up | as a teenager | as a teen | in my youth | in the old days | back when | in the past | at first
 | initially | historically | back in the day | years ago | once upon a time | last year
undone: put it back | changed it back | switched back again | rolled it back | reverted it | undid it | set it back
 | switched it back | moved it back | turned it back on | restored it | reinstalled it | by accident | by mistake
 | accidentally | but did not | but i said no | but we said no
rule: always | by default | as a rule | make sure to | make sure | remember to | be sure to | in general | every time
 | any time | do not forget to | at all times | by policy
maybe: maybe | perhaps | possibly | someday | some day | one day | hypothetically | in theory | ideally | almost
 | nearly | at some point | for example | for instance | e.g. | in an ideal world | eventually | allegedly | supposedly
 | according to | rumour has it | rumor has it | just a thought | just an idea | what if | sooner or later | worst case
 | best case | chances are | with luck | thinking out loud | whether | in case | no way | a chance | one option
 | the plan to | i doubt | i dreamt | in my opinion | pushing for | hypothetical
joke: just kidding | only joking | just joking | jk | i am joking | i am kidding
note: for the record | for reference | for future reference | for context | note that | remember that | please note
 | keep in mind that | bear in mind that | keep in mind | bear in mind | just so you know | so you know | fyi | psa
 | you should know that | be aware that | a reminder that | reminder that | as a reminder | do not forget that
 | in case it comes up | in case i ask later | just so you have it | before i forget | btw | by the way
filler: fwiw | tbh | ok | okay | alright | for years | for ages | once more | once again | lol | haha | ugh | just
 | really | already | basically | honestly | definitely | simply | please | anyway | to be clear | of course | mostly
 | mainly | usually | normally | generally | typically | only | exclusively | completely | entirely | fully | totally
 | altogether | even | roughly | approximately | exactly | again | unfortunately | sadly | happily | successfully
 | quite | pretty | rather | turns out | it turns out | at all | at last | in fact | all the way | i learned that
 | i found out that | i found out | we found out that | i realised that | i realized that | i noticed that | absolutely
 | strictly | often | regularly | oh | yeah | yep | ya | hey | hi | hello | wow | sorry | oops | my bad | my mistake
 | you know | never mind | kind of | kinda | sort of | literally | super | truly | seriously | hmm | nope | yes
"""

# The phrase becomes the word before the colon, and keeps the tense of its first word.
_JOINED = """
choose: go with | settle on | opt for | decide on | stick with | stick to | land on | agree on | sign with
 | sign up with | standardise on | standardize on | lock in | go for | stay with | rely on | make use of | renew with
 | stay on
stop: give up on | give up | get rid of | call off | shut down | turn off | switch off | phase out | move off of
 | move off | move away from | migrate off | migrate away from | switch away from | done with | come off
 | drop out of | drop out | rip out | tear down | do away with | step down as | step down from | step down
 | break up with | split up with | break up | split up | cut out | give away | pass away | close down | wind down
 | pull out of | back out of | part with | fall through | move out of | move out | take down | throw out
 | part ways with | grow out of | finish with | put an end to | say goodbye to | stand down from | stand down
 | wean off | get off | hand back | tear out | hand in | walk away from | opt out of
 | move on from | pack in | shave off | sell off | write off | lay off | break off | strip out | kill off | swear off
 | pay back | take offline | fizzle out
 | part ways
change: go up | go down | come down | bring forward | bump up | pull forward | cut over | roll back | go back | go over
 | hand over | hand off | flip over | scale up | scale down | top up | bring down | knock down | put up | change over
 | jump ship | make the jump | make the switch | make the move
replace: swap out | trade in | switch out | take the place of
takeover: take over | take charge of | step in
reject: rule out | say no | decide against | turn down | passed on | passed over | say no to | vote against | vote down
 | shoot down | opt against | not make the cut
own: in charge of | responsible for | look after | take care of | head up
dislike: can not stand | can not bear | fed up with | sick of
call: go by | prefer to be called | like to be called | want to be called
collect: pick up | take up
among: one of | on the list of
like: a fan of | a big fan of | a huge fan of | keen on | fond of
happen: take place | go out | go live | kick off
versus: instead of | rather than | in place of | as opposed to | in preference to
favouring: in favour of | in favor of
with: along with | together with | by way of
besides: in addition to | on top of | as well as | alongside
as: known as | in the role of
for: when it comes to | in terms of | regarding | as for
from: away from
near: next to
progress: in progress | under way
paused: on hold
stand-up: stand up | standup
frontend: front end | front-end
backend: back end | back-end
on-call: on call | oncall
"""

Table = dict[str, list[tuple[tuple[str, ...], str]]]


def _table(text: str) -> Table:
    """The words that must follow each first word, the longest phrase first."""
    table: Table = {}
    for line in text.strip().replace("\n ", " ").splitlines():
        name, phrases = line.split(":", 1)
        for first, *rest in map(str.split, phrases.split("|")):
            table.setdefault(first, []).append((tuple(rest), name))
    return {first: sorted(found, key=lambda entry: -len(entry[0])) for first, found in table.items()}


CUES = _table(_CUES)
_BY_BASE = _table(_JOINED)
JOINED = _BY_BASE | {
    word: [*_BY_BASE.get(word, ()), *_BY_BASE[verb.base]]
    for word, verb in VERBS.items()
    if verb.base in _BY_BASE and word != verb.base
}
