"""What capture knows of English words, by class. Words are compared by lemma."""

from functools import cache, lru_cache

from memscope_store.base.words import stem

_IRREGULAR_TEXT = """
be: am is are was were been being 'm 're | have: has had having 've | do: does did done doing
go: goes went gone going
get: got gotten | take: took taken | make: made | choose: chose chosen | keep: kept | send: sent | build: built
write: wrote written | rewrite: rewrote rewritten | rebuild: rebuilt | run: ran | buy: bought | sell: sold | pay: paid
leave: left | give: gave given | come: came | bring: brought | begin: began begun | become: became
drive: drove driven
ride: rode | speak: spoke | eat: ate eaten | drink: drank | meet: met | hold: held | lead: led | teach: taught
say: said | think: thought | tell: told | hear: heard | see: saw seen | know: knew known | find: found | lose: lost
rise: rose risen | fall: fell fallen | grow: grew grown | shrink: shrank shrunk | break: broke broken | wear: wore
stick: stuck | sit: sat | sleep: slept | spend: spent | wake: woke | fly: flew | throw: threw thrown | mean: meant
win: won | withdraw: withdrew withdrawn | forget: forgot forgotten | feel: felt | catch: caught | swim: swam
tear: tore
stand: stood | outgrow: outgrew outgrown | overtake: overtook overtaken | tear: torn | steal: stolen | agree: agreed
axe: axed | dye: dyed | owe: owed | feed: fed | sing: sang | shoot: shot | wear: worn | throw: threw
redo: redid redone
cancel: cancelled cancelling | add: added adding | child: children | person: people | die: died | use: using used
up: upped upping | hide: hid hidden | rewrite: rewriting | forbid: forbade forbidden | lay: laid
creep: crept | swear: swore sworn | slide: slid | sink: sank sunk | swing: swung | blow: blew blown | draw: drew drawn
"""
_IRREGULAR = {
    form: stem(base.strip())
    for base, forms in (entry.split(":") for entry in _IRREGULAR_TEXT.strip().replace("\n", "|").split("|"))
    for form in forms.split()
}
IRREGULAR_FORMS = frozenset(_IRREGULAR)
# Stemming would make these sit, plan and car.
_DISTINCT = {form: word for word in ("site", "plane", "care") for form in (word, f"{word}s")}


@lru_cache(maxsize=20_000)
def lemma(word: str) -> str:
    return _IRREGULAR.get(word) or _DISTINCT.get(word) or stem(word)


@cache
def lemmas(text: str) -> frozenset[str]:
    return frozenset(map(lemma, text.split()))


def forms(text: str) -> frozenset[str]:
    return frozenset(text.split())


def classes(text: str) -> dict[str, str]:
    """From lines of "class: word word", the class of each lemma."""
    lines = (line.split(":", 1) for line in text.strip().replace("\n ", " ").splitlines())
    return {lemma(word): name for name, words in lines for word in words.split()}


FIRST_PERSON = forms("i we")
THIRD_PERSON = forms("he she it they")
VAGUE_SUBJECTS = forms("that this these those here what which who nothing something anything nobody someone one you")
PRONOUNS = (
    FIRST_PERSON | THIRD_PERSON | forms("you me us them him myself ourselves mine ours everyone everybody everything")
)
DEFINITE = forms("the my our your his her their its this that these those")
DETERMINERS = DEFINITE | forms("a an some any all each every both")
BE = forms("am is are was were be been being 'm 're")
MODALS = forms("will 'll shall must should can could would 'd might may")
AUXILIARIES = BE | MODALS | forms("has have had 've do does did")
PREPOSITIONS = forms(
    "starting following in on at to into onto from for as with without by via through of under over about after "
    "before until since during "
    "near behind between within across against per inside outside around off out till called named than versus "
    "favouring besides among"
)
CONJUNCTIONS = forms("and but so because since although though while whereas which then yet as cos coz or when")
PARTICLES = forms("up down back away forward together along ahead")
QUESTION_WORDS = forms("what why how when where who whom whose which")
FUNCTION_WORDS = (
    PRONOUNS | DETERMINERS | AUXILIARIES | PREPOSITIONS | CONJUNCTIONS | PARTICLES | QUESTION_WORDS | VAGUE_SUBJECTS
) | forms("not no never 's there if more much many very own other same such like")

# light: says nothing of its own. choose, change, replace, stop and reject say what happens to a slot.
# one: holds a single value. many: collects values. open: holds one value when the words say that it changed.
VERBS = classes("""
light: be get become make put set stay remain happen fall sit stand equal schedule book fix configure default point
 locate base cap limit pin land come look seem turn enter
choose: use choose pick select adopt prefer standardise standardize decide agree appoint name assign elect rely
 mandate nominate designate
change: change move switch migrate shift bump raise increase lower reduce decrease cut extend shorten push slip
 postpone delay reschedule upgrade downgrade update rename relocate transfer port convert rewrite rebuild scale resize
 grow shrink rise jump double halve promote demote revert rotate reassign hand bring trim tighten relax widen up slash
 lengthen escalate ramp graduate stretch boost adjust revise flip redo repaint rebrand rebook climb expand lift
 dye refinance reallocate redirect repoint reroute retune relicense rehost consolidate
replace: replace swap trade succeed supersede exchange overtake displace oust
stop: stop drop quit cancel remove delete retire ditch scrap abandon discontinue deprecate decommission sunset leave
 sell kill axe uninstall unsubscribe disband resign terminate withdraw revoke abolish dump shelve bin lose die rehome
 forget ignore disregard outgrow fire dissolve suspend lapse churn steal scratch nix
 totaled totalled wreck demolish evict repeal rescind unenroll unfollow deactivate disconnect unplug purge eliminate
 mothball archive unpublish forgo heal
reject: reject veto decline dismiss discard
one: live reside work drive cost charge earn weigh pay report own lead manage maintain head host write store keep
 retain start begin end finish open close expire renew last launch ship release deploy run go listen send meet bank
 rent wake arrive depart log save serve power handle call spend measure park commute sleep publish license build track
 attend study target allow aim retry rotate refresh trigger hold route forward code style format indent
many: like love enjoy hate dislike support speak know need depend include contain require accept offer have visit
 collect avoid provide integrate cover follow understand test feature import export expose want add
open: play take drink eat wear ride read watch teach learn train practise practice swim walk cycle shop buy order
 subscribe see do cook brew fly travel volunteer coach join review approve monitor sign deliver feed bill invoice
 communicate talk chat sync connect authenticate install enable disable plan mean answer reply respond address smoke
 sing paint give hire apply pull merge commit check lint cache encrypt return print post email text receive supply
 tag chair babysit design show date owe heat wipe grant diagnose let force retry expect generate produce bundle hash
 rate tune
""")
# The opposite stance on the same thing retires it.
STANCES = classes("likes: like love enjoy\ndislikes: hate dislike")
# Verbs that say only where or how something is done, so that one may stand for another.
LOOSE_VERBS = lemmas(
    "run go host store keep send ship deploy write build handle manage power serve do take hold meet log save route "
    "track live have see retain allow code style format indent publish buy order shop attend release launch call get"
)
# With these the subject is the value: "Priya owns billing".
ROLE_VERBS = lemmas("own lead manage maintain head handle run coach teach approve review power host serve cover")
REPORTING = lemmas(
    "say suggest propose recommend think claim mention argue reckon insist believe hear wonder ask advise joke dream "
    "assume guess predict pitch float tell urge"
)
WISHING = lemmas(
    "wish hope consider contemplate evaluate explore imagine suppose pretend debate tempt intend fancy "
    "daydream muse ponder toy brainstorm research investigate compare benchmark trial try experiment threaten refuse"
)
REQUESTS = lemmas(
    "write tell show give explain describe compare translate summarise summarize list find search look check help "
    "draft create generate make fix debug review read open run try imagine pretend suppose say quote remind let add "
    "print calculate convert proofread rewrite edit suggest recommend send see have take go hold wait carry continue "
    "define outline plan draw book order buy get put refactor implement test build commit push install think leave "
    "sketch role-play roleplay act rephrase spell correct complete finish start keep talk catch delete remove update"
)

# Words of one concept name the same attribute.
CONCEPTS = classes("""
home: live reside home address flat apartment house residence
employer: work job employer company firm employ workplace
manager: manager boss supervisor report
owner: own owner lead maintain maintainer head ownership
car: drive car vehicle
price: cost price charge fee pay priced
salary: earn salary wage income raise
mortgage: mortgage refinance
weight: weigh weight
deadline: deadline due
database: database db datastore
hosting: host hosting
start: start begin
end: end finish
keep: keep retain retention
doctor: doctor gp physician
phone: phone mobile cell cellphone
email: email e-mail
repo: repo repository
production: production prod
development: development dev
config: config configuration
docs: docs documentation doc
mother: mother mum mom
father: father dad
kid: kid child
favourite: favourite favorite fave preferred
colour: colour color
maximum: maximum max
licence: licence license
deploy: deploy deployment
linter: lint linter
indent: indent indentation
auth: auth authentication authenticate
password: password passphrase
app: app application
site: site website
holiday: holiday vacation
subscription: subscription subscribe membership member
allergy: allergy allergic
name: name call
old: old legacy
infrastructure: infrastructure infra
study: study major
limit: limit cap
need: need require
depart: depart leave
ide: ide editor
""")
# These say what sort of value a subject takes, so "stand-up time" is "stand-up".
GENERIC_NOUNS = lemmas(
    "time day date size count number provider tool tooling vendor supplier version value amount setting system "
    "solution "
    "platform framework library engine software stack choice location venue place length level period window duration "
    "limit status state thing stuff one slot schedule language layer runner rate frequency service plan "
    "project side work process session class lesson appointment dose dosage usual regular main daily weekly"
    " monthly cadence suite path term rule policy balance spot permanent account routine type method option trip name"
    " final total"
)
PEOPLE = lemmas(
    "sister brother mother father mum mom dad wife husband partner son daughter friend colleague coworker neighbour "
    "neighbor cousin aunt uncle grandma grandpa grandmother grandfather parent boyfriend girlfriend roommate flatmate "
    "niece nephew kid child client customer competitor boss manager landlord teammate intern"
)
OFFICES = lemmas(
    "manager lead owner master chair captain president treasurer secretary ceo cto cfo commander head director"
)
# They decide things for us, and are not what the thing is about.
AUTHORITIES = lemmas("management leadership board legal finance security council doctor hr")
# One can have several of these at once.
SEVERAL = PEOPLE - lemmas(
    "mother father mum mom dad wife husband partner boyfriend girlfriend boss manager landlord"
) | lemmas(
    "hobby goal interest passion skill pet sibling grandchild grandson granddaughter sponsor investor mentee student"
)
# "The Sentry integration" is Sentry, but "the Terraform module" is not Terraform.
WHOLES = lemmas(
    "support subscription membership integration sdk dependency requirement contract habit app server cluster instance "
    "deployment setup job role position diet course club team gig medication pill tablet program programme package "
    "feature build pipeline plugin card loan idea requirement restriction promotion deal agent"
)
DEVICES = lemmas(
    "phone laptop battery computer car engine server process job connection wifi internet screen build pod"
)
# What is so "in the tutorial" or "in my dream" is not so here.
FICTIONS = lemmas(
    "tutorial example novel story book film movie game dream sample article post blog video talk course textbook paper "
    "scenario exercise screenshot simulation script play essay theory template manual guide"
)
CHATTER = lemmas(
    "hi hello hey thanks thank cheers bye goodbye morning evening afternoon ok okay sure yes yeah yep no nope great "
    "good nice cool fine perfect awesome lovely brilliant lol haha hmm oh wow please welcome sorry help helpful "
    "heartbeat ping pong alive noted understood done ready glad happy tired busy bored hungry sleepy excited confused "
    "curious right wrong sound sense problem worry luck later soon talk today tomorrow night weekend moment minute "
    "second idea point question thing stuff way lot bit anything nothing everything all enough kidding mind rest "
    "catch mean meeting hurry dash chat interesting funny true well fair look see let else exactly indeed break "
    "lunch coffee weather"
)
# "For reference," and "as a reminder," speak of the message, not of its subject.
MESSAGE_NOUNS = lemmas(
    "reminder reference record note info information context background clarity sake aside start case"
)
ADJECTIVES = lemmas(
    "slow fast big small large old new good bad great nice hard easy long short high low cheap fine late early better "
    "worse best worst simple huge tiny quick clean hot cold warm loud quiet full empty safe weird strange tough far "
    "bigger smaller cheaper nicer faster slower easier harder lovely awful terrible horrible crowded messy fun "
    "close important different stable mature modern complex popular rich poor strong weak cute smart sick ill"
)
# A request with one of these is followed by text to work on, which is nobody's claim.
QUOTING = lemmas("translate proofread rephrase rewrite paraphrase summarise summarize quote spell")
DISREGARDING = lemmas("forget ignore disregard scratch")
# What is not renewed has ended.
RENEWING = lemmas("renew extend resubscribe")
ACQUIRING = lemmas(
    "buy add get adopt diagnose grant find start join learn book order install paint win open sign become"
)
# "Brazilian", "Danish" and "Catholic" describe, though they look like names.
ORIGIN_ENDINGS = ("ian", "can", "ean", "ish", "ese", "ic")
_DERIVED = ("ment", "ation", "ion", "ist", "ier", "er", "or", "y")


@lru_cache(maxsize=20_000)
def concept(word: str) -> str:
    """A lemma's concept, or else its root, so that "supplier" meets "supplies" and "expiry" meets "expires"."""
    if word in CONCEPTS:
        return CONCEPTS[word]
    for ending in _DERIVED if word.isalpha() else ():
        if word.endswith(ending) and len(root := word.removesuffix(ending)) > 4:
            return root[:-1] if root[-1] == root[-2] != "l" or root[-1] == "e" else root
    return word


def concepts(words: frozenset[str]) -> frozenset[str]:
    return frozenset(map(concept, words))
