"""Fixed phrases: cues that colour a statement, and several words that act as one."""

from memscope_store.capture.lexicon import lemma

# A cue is noted and taken out of its clause.
_CUES = """
now: now | these days | nowadays | lately | recently | from now on | from here on | going forward | henceforth
 | as of today | as of now | as of this week | starting today | from today | effective immediately | in future
 | from here | starting this week | starting this month | starting now | from next quarter | from next year
 | from next sprint | starting next sprint | starting next year | from this quarter | from next week | from next month
 | starting next week | starting next month | after all | in the end | finally | officially | ever since | since then
 | from this week | from this month | from tomorrow | starting tomorrow | from tonight | starting tonight
 | from here on out | from this point on | moving forward | from this release on | from this release
 | from this sprint | since last week | since last month | since yesterday
switch: instead | from scratch | for good | permanently
fix: actually | correction | i meant | scratch that | my mistake | my bad | oops | typo | make that | i misspoke
 | change of plan | change of plans | on second thought | i was wrong | changed my mind | to correct myself
 | strike that | no wait | i got that wrong | i mixed that up | slip of the tongue | that should be
 | that should have been
news: update | quick update | small update | heads up | heads-up | news | big news | good news | bad news | small change
also: also | as well | additionally | on top of that | plus | another | either
still: still | as before | as always | as usual | as i said | as you know | as mentioned | like i said | unchanged
ended: no longer | any more | anymore | any longer | no more
hedge: i think | i believe | i guess | i suspect | i reckon | i assume | probably | presumably | apparently | iirc
 | afaik | if i remember | if i recall | if memory serves | not sure | not certain | pretty sure | fairly sure
 | likely | as far as i know | as far as i can tell | don't quote me | do n't quote me | i could be wrong
 | i may be wrong | i might be wrong | from memory | tentatively | not 100% sure | i hear | unconfirmed
once: today | tonight | tomorrow | this week | this weekend | this morning | this afternoon | this evening | this time
 | this once | just once | for once | temporarily | next week | for the day | for the week | for the weekend | locally
 | for a test | for testing purposes | as a test | as an experiment | for a second | for a moment | for a minute
 | for a day | for a night | for a sec | sometimes | occasionally | one-off
status: currently | right now | at the moment | at present | for now | so far | for the time being | presently
when: yesterday | last week | last month | last night | last weekend | last sprint | this month | this year
 | next month | this quarter | this sprint | in its place | in full | this term | this semester | this season
 | over the weekend | at the weekend | on a whim | the other day | earlier | overnight
past: used to | back then | formerly | previously | originally | at the time | as a child | as a kid | as a student
 | growing up | grew up | as a teenager | as a teen | in my youth | in the old days | back when | in the past
 | at first | initially | historically | back in the day | years ago | once upon a time
undone: put it back | changed it back | switched back again | rolled it back | reverted it | undid it | set it back
 | switched back | switched it back | moved it back | turned it back on | restarted it | restored it | reinstalled it
 | by accident | by mistake | accidentally
rule: always | by default | as a rule | make sure to | make sure | remember to | be sure to
maybe: maybe | perhaps | possibly | someday | some day | one day | hypothetically | in theory | ideally | almost
 | nearly | at some point | for example | for instance | e.g. | in an ideal world | eventually | allegedly
 | supposedly | according to | rumour has it | rumor has it | in my opinion | just a thought | just an idea | what if
 | sooner or later | worst case | best case | worst-case | practically | virtually | chances are | with luck
joke: just kidding | only joking | just joking | jk | i'm joking | i 'm joking | i 'm kidding
filler: fwiw | tbh | psa | ok | okay | alright | for years | for ages | once more | once again | please note | lol
 | haha | ugh | just | really | already | basically | honestly | definitely | simply | please | fyi | btw | by the way
 | anyway | for the record | for reference | for context | note that | remember that | keep in mind that
 | bear in mind that | keep in mind | bear in mind | just so you know | so you know | to be clear | of course | mostly
 | mainly | usually | normally | generally | typically | only | exclusively | completely | entirely | fully | totally
 | altogether | even | roughly | approximately | exactly | again | unfortunately | sadly | happily | successfully
 | quite | pretty | rather | turns out | it turns out | at all | at last | in fact | if that helps | if you must know
 | first thing | all the way | know that | you should know that | be aware that | a reminder that | reminder that
 | do n't forget that | do n't forget | heads up that | quick heads up | just a heads up | heads-up that
 | i learned that | i learnt that | i found out that | i found out | we found out that | i realised that
 | i realized that | i noticed that | i can confirm that | we wish to inform you that | this is to confirm that
 | let it be known that | absolutely | strictly | often | regularly
"""

# The phrase becomes the word before the colon, and keeps the tense of its first word.
_JOINED = """
choose: go with | settle on | opt for | decide on | stick with | stick to | land on | agree on | sign with
 | sign up with | standardise on | standardize on | commit to using | lock in | go for | stay with | rely on
 | make use of
stop: give up on | give up | get rid of | call off | shut down | turn off | switch off | phase out | move off of
 | move off | move away from | migrate off | migrate away from | switch away from | done with | come off | go off
 | drop out of | drop out | rip out | tear down | do away with | step down as | step down from | step down
 | break up with | split up with | break up | split up | cut out | give away | pass away | close down | wind down
 | pull out of | back out of | part with | fall through | move out of | move out | pay off | take down | throw out
 | take out | part ways with | grow out of | finish with | wrap up | cash out | get over | put an end to
 | say goodbye to | stand down from | stand down | wean off | get off | pull from | hand back | check out of
 | tear out | pull off | cut off | hand in | walk away from | opt out of | step back from | take off | move on from
 | pack in | stand down as | shave off | chop off | sell off | write off | lay off | break off | strip out | kill off
 | swear off | clear up | discharge from | kick the habit of | pay back | give back | close out | pull out
 | take offline | back out | step off | come to an end | let go of | bow out | fizzle out | die out | walk out
 | weed out | fall apart | call it quits with
change: go up | go down | come down | bring forward | pull forward | pull in | put back | cut over | roll back
 | go back | go over | hand over | hand off | flip over | scale up | scale down | top up | bring down | knock down
 | put up | change over | turn up | jump ship | make the jump | make the switch | make the move | make the leap
replace: swap out | trade in | switch out | take the place of | stand in for
takeover: take over as | take over | take charge of | inherit
reject: rule out | say no | decide against | turn down | pass on | pass over | lose out | say no to | vote against
 | vote down | shoot down | opt against
own: in charge of | responsible for | look after | take care of | head up
dislike: ca n't stand | can not stand | ca n't bear | fed up with | sick of
call: go by | prefer to be called | like to be called | want to be called
collect: pick up
among: one of | part of the list of | on the list of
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
timeout: time out
year: full year | whole year
month: full month | whole month
week: full week | whole week
side-project: side project | pet project | hobby project
"""


def _table(text: str) -> dict[str, list[tuple[tuple[str, ...], str]]]:
    """By first lemma, the longest phrase first."""
    table: dict[str, list[tuple[tuple[str, ...], str]]] = {}
    for line in text.strip().replace("\n ", " ").splitlines():
        name, phrases = line.split(":", 1)
        for words in (tuple(phrase.split()) for phrase in phrases.split("|")):
            table.setdefault(lemma(words[0]), []).append((words, name))
    return {first: sorted(found, key=lambda entry: -len(entry[0])) for first, found in table.items()}


CUES = _table(_CUES)
JOINED = _table(_JOINED)
